//! The command line. The doc comments on its types and fields are the `--help` text.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand, ValueEnum, value_parser};
use octacull::{Depth, OcclusionBuffer, SimdLevel};

use crate::terminal::Escaped;

const MAX_THREADS: i64 = 1024;

const CULL_EXAMPLES: &str = "\
Examples:
  octacull cull pak1-maps.pk3 --map oa_dm1 --spawn 2
  octacull cull baseoa --map oa_dm1 --no-pvs --back-faces drop --json
  octacull cull baseoa --map oa_dm1 --occlusion 640x360
  octacull cull boxes.csv --eye -10,2,5 --forward 1,0,0 --far 500 --json
  octacull cull boxes.csv --matrix 1,0,0,0,0,1,0,0,0,0,0,-1,0,0,0.125,0 --depth zero-to-one";

/// Says what a camera can see. With no command, culls a built-in city of a million boxes.
#[derive(Parser)]
#[command(name = "octacull", bin_name = "octacull", version)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Cull a Quake 3 map's faces, or a CSV's boxes, against a camera
    #[command(after_help = CULL_EXAMPLES)]
    Cull(Box<CullArgs>),
    /// Count what each map holds
    Info(InfoArgs),
}

#[derive(clap::Args)]
pub(crate) struct CullArgs {
    /// A .bsp, a .pk3, a game folder, or a CSV of min_x,min_y,min_z,max_x,max_y,max_z
    pub(crate) input: PathBuf,
    /// The map to take from a .pk3 or a folder that has several
    #[arg(long, value_name = "NAME")]
    pub(crate) map: Option<String>,
    /// scalar, sse2, sse4.2, avx2, avx512, neon or simd128 [default: the processor's best]
    #[arg(long, value_name = "LEVEL")]
    pub(crate) simd: Option<SimdLevel>,
    /// Cull a CSV in a pool of N threads
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    pub(crate) threads: Option<u16>,
    /// Also drop what is behind a map's opaque faces, or behind the boxes with 1 in a CSV's occluder
    /// column, in a depth buffer of this size
    #[arg(long, value_name = "WIDTHxHEIGHT", allow_hyphen_values = true, value_parser = size)]
    pub(crate) occlusion: Option<[u32; 2]>,
    /// Print one JSON object, whose "visible" lists the ids
    #[arg(long)]
    pub(crate) json: bool,

    #[command(flatten)]
    pub(crate) level: LevelArgs,
    #[command(flatten)]
    pub(crate) pose: PoseArgs,
    #[command(flatten)]
    pub(crate) lens: LensArgs,
    #[command(flatten)]
    pub(crate) matrix: Option<MatrixArgs>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Maps")]
pub(crate) struct LevelArgs {
    /// Ignore the map's potentially visible sets
    #[arg(long)]
    pub(crate) no_pvs: bool,
    /// What to do with one-sided flat faces that are seen from behind
    #[arg(long, value_name = "WHAT", value_enum, default_value = "keep")]
    pub(crate) back_faces: BackFaces,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum BackFaces {
    Keep,
    Drop,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub(crate) struct PoseArgs {
    /// Stand at the map's spawn point N [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = spawn)]
    #[arg(conflicts_with_all = ["eye", "forward", "up"])]
    pub(crate) spawn: Option<usize>,
    /// Stand here [default for a CSV: the origin, looking down -Z]
    #[arg(
        long,
        value_name = "X,Y,Z",
        allow_hyphen_values = true,
        requires = "forward"
    )]
    #[arg(value_parser = numbers::<f32, 3>)]
    pub(crate) eye: Option<[f32; 3]>,
    /// Look in this direction
    #[arg(
        long,
        value_name = "X,Y,Z",
        allow_hyphen_values = true,
        requires = "eye"
    )]
    #[arg(value_parser = numbers::<f32, 3>)]
    pub(crate) forward: Option<[f32; 3]>,
    /// Which way is up [default: Z in a map, Y in a CSV]
    #[arg(
        long,
        value_name = "X,Y,Z",
        allow_hyphen_values = true,
        requires = "eye"
    )]
    #[arg(value_parser = numbers::<f32, 3>)]
    pub(crate) up: Option<[f32; 3]>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub(crate) struct LensArgs {
    /// The whole vertical angle of view
    #[arg(long, value_name = "DEGREES", default_value = "60")]
    #[arg(allow_hyphen_values = true, value_parser = number::<f32>)]
    pub(crate) fov_y: f32,
    /// Width over height, as a number or a ratio
    #[arg(long, value_name = "A", default_value = "16:9")]
    #[arg(allow_hyphen_values = true, value_parser = ratio)]
    pub(crate) aspect: f32,
    /// The distance to the near plane
    #[arg(long, value_name = "N", default_value = "0.1")]
    #[arg(allow_hyphen_values = true, value_parser = number::<f32>)]
    pub(crate) near: f32,
    /// The distance to the far plane
    #[arg(long, value_name = "F", default_value = "inf")]
    #[arg(allow_hyphen_values = true, value_parser = number::<f32>)]
    pub(crate) far: f32,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Matrix, in place of a camera")]
pub(crate) struct MatrixArgs {
    /// A view-projection matrix: 16 comma-separated numbers, column-major
    #[arg(long, value_name = "M", required = false, requires = "depth")]
    #[arg(allow_hyphen_values = true, value_parser = numbers::<f64, 16>)]
    #[arg(conflicts_with_all = CAMERA_OPTIONS)]
    pub(crate) matrix: [f64; 16],
    /// Its range of depth in clip space
    #[arg(long, value_name = "RANGE", required = false, requires = "matrix")]
    #[arg(value_parser = depth(), conflicts_with_all = CAMERA_OPTIONS)]
    pub(crate) depth: Depth,
    /// Its depth falls with distance. Only --occlusion with an orthographic matrix needs to be told
    #[arg(long, requires = "matrix")]
    pub(crate) reversed_depth: bool,
}

const CAMERA_OPTIONS: [&str; 8] = [
    "spawn", "eye", "forward", "up", "fov_y", "aspect", "near", "far",
];

#[derive(clap::Args)]
pub(crate) struct InfoArgs {
    /// A .bsp, a .pk3 or a game folder
    pub(crate) input: PathBuf,
    /// Only this map of a .pk3 or a folder
    #[arg(long, value_name = "NAME")]
    pub(crate) map: Option<String>,
    /// Print a JSON array with one object a map
    #[arg(long)]
    pub(crate) json: bool,
}

fn spawn(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .map_err(|_| "spawn points are numbered 0, 1, 2 and so on")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let most = OcclusionBuffer::MAX_SIDE;
    let side = |text: &str| number(text).ok().filter(|side| (1..=most).contains(side));
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("expected a width and a height of 1 to {most}, such as 640x360"))
}

fn depth() -> impl TypedValueParser<Value = Depth> {
    PossibleValuesParser::new(["zero-to-one", "minus-one-to-one"]).map(|name| match &*name {
        "zero-to-one" => Depth::ZeroToOne,
        _ => Depth::MinusOneToOne,
    })
}

fn number<T: FromStr>(text: &str) -> Result<T, String> {
    let text = text.trim();
    text.parse()
        .map_err(|_| format!("'{}' is not a number", Escaped(text)))
}

fn numbers<T: FromStr, const N: usize>(text: &str) -> Result<[T; N], String> {
    let numbers: Vec<T> = text.split(',').map(number).collect::<Result<_, _>>()?;
    let found = numbers.len();
    numbers
        .try_into()
        .map_err(|_| format!("expected {N} numbers separated by commas, found {found}"))
}

fn ratio(text: &str) -> Result<f32, String> {
    match text.split_once([':', '/']) {
        Some((width, height)) => Ok(number::<f32>(width)? / number::<f32>(height)?),
        None => number(text),
    }
}

/// Clap's message and tips, which it spreads over several lines, without the usage that follows.
pub(crate) fn one_line(mut error: clap::Error) -> String {
    error.remove(ContextKind::Usage);
    // It would offer `--` for passing a mistyped option as INPUT.
    error.remove(ContextKind::Suggested);
    // With the quoted arguments escaped first, every line break left is clap's own.
    for kind in [
        ContextKind::InvalidArg,
        ContextKind::InvalidSubcommand,
        ContextKind::InvalidValue,
    ] {
        if let Some(ContextValue::String(text)) = error.get(kind) {
            error.insert(kind, ContextValue::String(Escaped(text).to_string()));
        }
    }
    let text = error.to_string();
    let paragraphs: Vec<_> = text
        .trim_start_matches("error: ")
        .split("\n\n")
        .filter(|paragraph| !paragraph.starts_with("For more information"))
        .map(|paragraph| {
            paragraph
                .lines()
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    paragraphs.join("; ")
}
