//! Shader scripts, as far as visibility and a simple renderer need them.

mod script;

use std::collections::BTreeMap;

use crate::path;
use crate::tokens::{SyntaxError, text_before_nul};

/// The shaders of a game's `.shader` scripts, by name.
///
/// A texture with no shader is a plain image of the same name: opaque and one-sided.
///
/// ```
/// let mut shaders = bsp_format::Shaders::new();
/// shaders.add_script(b"textures/base/grate {
///     cull none
///     { map textures/base/grate.tga
///       alphaFunc GE128 }
/// }")?;
/// let grate = shaders.get("textures/base/Grate").unwrap();
/// assert_eq!(grate.image(), Some("textures/base/grate.tga"));
/// assert!(grate.is_two_sided() && !grate.is_opaque());
/// # Ok::<(), bsp_format::ScriptError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shaders {
    by_name: BTreeMap<String, Shader>,
}

impl Shaders {
    /// No shaders.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a script's shaders, which replace those of the same name from earlier scripts. Within
    /// one script the first of a name wins. Unknown keywords are skipped.
    ///
    /// # Errors
    ///
    /// If its braces or quotes do not match. Then none of its shaders is added.
    pub fn add_script(&mut self, script: &[u8]) -> Result<(), ScriptError> {
        self.by_name
            .extend(script::parse(&text_before_nul(script)).map_err(ScriptError)?);
        Ok(())
    }

    /// The shader for a texture's name, ignoring ASCII case and any extension.
    #[must_use]
    pub fn get(&self, texture: &str) -> Option<&Shader> {
        let name = path::fold(texture);
        self.by_name
            .get(&name)
            .or_else(|| self.by_name.get(path::split_extension(&name).0))
    }

    /// All shaders, sorted by their names, which are in lower case.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Shader)> + Clone {
        self.by_name
            .iter()
            .map(|(name, shader)| (name.as_str(), shader))
    }
}

/// How the faces of one texture look.
///
/// A shader draws a face several times over, in stages. The first stage decides what shows through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shader {
    image: Option<String>,
    blend: Option<BlendFunc>,
    alpha_test: Option<AlphaTest>,
    has_stages: bool,
    two_sided: bool,
    back_only: bool,
    deformed: bool,
    sky: bool,
}

impl Shader {
    /// The one image that stands for it best, as the script spells it.
    ///
    /// That is the stage's image that the shader or its editor image is named after; or else the
    /// first that is neither a reflection nor a glow; or else the first; or else the editor image.
    #[must_use]
    pub fn image(&self) -> Option<&str> {
        self.image.as_deref()
    }

    /// Whether its faces hide all that is behind them: it is not blended, alpha-tested, sky or
    /// invisible. An occluder must also not be [deformed](Self::is_deformed).
    #[must_use]
    pub fn is_opaque(&self) -> bool {
        self.has_stages && !self.sky && self.blend.is_none() && self.alpha_test.is_none()
    }

    /// Whether its faces draw nothing of their own, as those of a volume of fog.
    #[must_use]
    pub fn is_invisible(&self) -> bool {
        !self.has_stages && !self.sky
    }

    /// How it mixes with what is behind it, if it does.
    #[must_use]
    pub fn blend(&self) -> Option<BlendFunc> {
        self.blend
    }

    /// Which pixels it keeps, if it has holes.
    #[must_use]
    pub fn alpha_test(&self) -> Option<AlphaTest> {
        self.alpha_test
    }

    /// Whether its faces are drawn from behind. That includes the few drawn only from behind.
    #[must_use]
    pub fn is_two_sided(&self) -> bool {
        self.two_sided
    }

    /// Whether its faces are drawn from behind, and not from the front.
    #[must_use]
    pub fn is_back_only(&self) -> bool {
        self.back_only
    }

    /// Whether it moves vertices, so that faces may leave their bounds.
    #[must_use]
    pub fn is_deformed(&self) -> bool {
        self.deformed
    }

    /// Whether its faces show the sky.
    #[must_use]
    pub fn is_sky(&self) -> bool {
        self.sky
    }
}

/// How a [`Shader`] mixes with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendFunc {
    /// By the image's alpha, like smoke.
    Alpha,
    /// By adding light, like a flame.
    Add,
    /// By multiplying, like stained glass.
    Multiply,
    /// By another pair of factors.
    Other,
}

/// Which pixels of its image a [`Shader`] keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AlphaTest {
    /// Those with any alpha: `GT0`.
    AboveZero,
    /// Those with an alpha under 128: `LT128`.
    BelowHalf,
    /// Those with an alpha of 128 or more: `GE128`, and any test that is not known.
    AtLeastHalf,
}

/// Why a shader script was refused. It prints as one line that names the line and the fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ScriptError(SyntaxError);
