//! Reads a shader script: `name { keywords { a stage's keywords } ... } ...`.
//!
//! Every game adds keywords of its own, so any word that is not known is passed over, and only
//! the braces must be right.

use std::collections::BTreeMap;

use super::{AlphaTest, BlendFunc, Shader};
use crate::path;
use crate::tokens::{SyntaxError, Token, Tokens};

/// All that Quake 3 allows. More would only cost memory.
const MOST_STAGES: usize = 8;

#[derive(Default)]
struct Stage<'a> {
    image: Option<&'a str>,
    blend: Option<BlendFunc>,
    alpha_test: Option<AlphaTest>,
    is_reflection: bool,
}

/// Gives the shaders by their folded names.
pub(super) fn parse(text: &str) -> Result<BTreeMap<String, Shader>, SyntaxError> {
    let mut tokens = Tokens::new(text);
    let mut shaders = BTreeMap::new();
    loop {
        let name = match tokens.next()? {
            Token::Word(name) => tokens.text(name),
            Token::End => return Ok(shaders),
            other => return Err(tokens.unexpected(&other, "a shader's name")),
        };
        match tokens.next()? {
            Token::Open => shaders
                .entry(path::fold(name))
                .or_insert(parse_shader(&mut tokens, name)?),
            other => return Err(tokens.unexpected(&other, "`{` after a shader's name")),
        };
    }
}

fn parse_shader<'a>(tokens: &mut Tokens<'a>, name: &'a str) -> Result<Shader, SyntaxError> {
    let mut shader = Shader::default();
    let mut editor_image = None;
    let mut stages = Stages::default();
    loop {
        let keyword = match tokens.next()? {
            Token::Word(keyword) => tokens.text(keyword).to_ascii_lowercase(),
            Token::Open => {
                stages.push(parse_stage(tokens, name)?);
                continue;
            }
            Token::Close => break,
            Token::End => return Err(tokens.unexpected(&Token::End, "the `}` of a shader")),
        };
        match keyword.as_str() {
            "cull" => {
                let sides = option(tokens);
                shader.back_only = sides.starts_with("back");
                shader.two_sided =
                    shader.back_only || matches!(sides.as_str(), "none" | "twosided" | "disable");
            }
            "deformvertexes" => shader.deformed = true,
            "skyparms" => shader.sky = true,
            "surfaceparm" => shader.sky |= option(tokens) == "sky",
            "qer_editorimage" => editor_image = tokens.word_on_this_line(),
            // Enemy Territory's short forms of the three commonest shaders.
            "implicitmap" | "implicitmask" | "implicitblend" => {
                shader.two_sided |= keyword != "implicitmap";
                stages.push(Stage {
                    image: Some(image_or(name, tokens)),
                    blend: (keyword == "implicitblend").then_some(BlendFunc::Alpha),
                    alpha_test: (keyword == "implicitmask").then_some(AlphaTest::AtLeastHalf),
                    is_reflection: false,
                });
            }
            _ => {}
        }
    }
    let image = main_image(&stages.0, name, editor_image).map(str::to_owned);
    Ok(match stages.0.first() {
        Some(&Stage {
            blend, alpha_test, ..
        }) => Shader {
            image,
            blend,
            alpha_test,
            has_stages: true,
            ..shader
        },
        None => Shader { image, ..shader },
    })
}

/// A shader's first [`MOST_STAGES`] stages.
#[derive(Default)]
struct Stages<'a>(Vec<Stage<'a>>);

impl<'a> Stages<'a> {
    fn push(&mut self, stage: Stage<'a>) {
        if self.0.len() < MOST_STAGES {
            self.0.push(stage);
        }
    }
}

fn parse_stage<'a>(tokens: &mut Tokens<'a>, name: &'a str) -> Result<Stage<'a>, SyntaxError> {
    let mut stage = Stage::default();
    loop {
        let keyword = match tokens.next()? {
            Token::Word(keyword) => tokens.text(keyword).to_ascii_lowercase(),
            Token::Close => return Ok(stage),
            other => return Err(tokens.unexpected(&other, "the `}` of a stage")),
        };
        match keyword.as_str() {
            // `$lightmap`, `*white` and their like are the engine's own, and not files.
            "map" | "clampmap" => {
                stage.image = tokens
                    .word_on_this_line()
                    .filter(|it| !it.starts_with(['$', '*']));
            }
            "animmap" | "clampanimmap" | "oneshotanimmap" => {
                let _frequency = tokens.word_on_this_line();
                stage.image = tokens.word_on_this_line();
            }
            // Qfusion's; the first of its images has the colour.
            "material" => stage.image = Some(image_or(name, tokens)),
            "blendfunc" => stage.blend = parse_blend(tokens),
            "alphafunc" => {
                stage.alpha_test = Some(match option(tokens).as_str() {
                    "gt0" => AlphaTest::AboveZero,
                    "lt128" => AlphaTest::BelowHalf,
                    _ => AlphaTest::AtLeastHalf,
                });
            }
            "tcgen" | "texgen" => stage.is_reflection = option(tokens) == "environment",
            _ => {}
        }
    }
}

fn parse_blend(tokens: &mut Tokens<'_>) -> Option<BlendFunc> {
    let source = option(tokens);
    let destination = if source.starts_with("gl_") {
        option(tokens)
    } else {
        String::new()
    };
    match (source.as_str(), destination.as_str()) {
        ("gl_one", "gl_zero") => None,
        ("blend", _) | ("gl_src_alpha", "gl_one_minus_src_alpha") => Some(BlendFunc::Alpha),
        ("add", _) | ("gl_one", "gl_one") => Some(BlendFunc::Add),
        ("filter", _) | ("gl_dst_color", "gl_zero") | ("gl_zero", "gl_src_color") => {
            Some(BlendFunc::Multiply)
        }
        _ => Some(BlendFunc::Other),
    }
}

/// A keyword's next argument in lower case, or nothing.
fn option(tokens: &mut Tokens<'_>) -> String {
    tokens
        .word_on_this_line()
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// An image argument, for which `-` or nothing means the shader's own name.
fn image_or<'a>(name: &'a str, tokens: &mut Tokens<'a>) -> &'a str {
    tokens
        .word_on_this_line()
        .filter(|&image| image != "-")
        .unwrap_or(name)
}

fn main_image<'a>(
    stages: &[Stage<'a>],
    name: &str,
    editor_image: Option<&'a str>,
) -> Option<&'a str> {
    let stem = |image| path::split_extension(&path::fold(image)).0.to_owned();
    let namesakes = [Some(path::fold(name)), editor_image.map(stem)];
    let ranked = stages.iter().filter_map(|stage| {
        let image = stage.image?;
        let is_stranger = !namesakes.contains(&Some(stem(image)));
        Some((
            (
                is_stranger,
                stage.is_reflection,
                stage.blend == Some(BlendFunc::Add),
            ),
            image,
        ))
    });
    ranked
        .min_by_key(|&(rank, _)| rank)
        .map(|(_, image)| image)
        .or(editor_image)
}
