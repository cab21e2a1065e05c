//! From the camera options and the scene's conventions to a view.

use anyhow::{Context, Result, bail, ensure};
use bsp_format::SpawnPoint;
use glam::Vec3;
use octacull::{Camera, View, ViewError};

use crate::args::{CullArgs, LensArgs, PoseArgs};
use crate::scene::{Content, Scene};

const MINUS_Z: [f32; 3] = [0.0, 0.0, -1.0];

/// A view, and what it was made from, defaults included, for a person to read.
pub(crate) struct Viewpoint {
    pub(crate) view: View,
    pub(crate) description: Vec<String>,
}

struct Pose {
    /// Why the camera stands here.
    source: String,
    eye: [f32; 3],
    forward: [f32; 3],
    up: [f32; 3],
}

impl Viewpoint {
    pub(crate) fn new(args: &CullArgs, scene: &Scene) -> Result<Self> {
        match &args.matrix {
            Some(given) => {
                let view = View::from_matrix_f64(given.matrix, given.depth)?;
                let needs_direction = args.occlusion.is_some() && view.eye().is_none();
                let mut description = vec!["the given matrix".to_owned()];
                if needs_direction && !given.reversed_depth {
                    let note =
                        "its depth is taken to grow with distance; if not, give --reversed-depth";
                    description.push(note.to_owned());
                }
                Ok(Self { view, description })
            }
            None => Self::perspective(Pose::new(&args.pose, scene, scene.up(args))?, &args.lens),
        }
    }

    fn perspective(pose: Pose, lens: &LensArgs) -> Result<Self> {
        let Pose {
            source,
            eye,
            forward,
            up,
        } = pose;
        let &LensArgs {
            fov_y,
            aspect,
            near,
            far,
        } = lens;
        let camera =
            Camera::perspective(fov_y.to_radians(), aspect, near, far).looking_to(eye, forward, up);

        let [eye, forward, up] =
            [eye, without_noise(forward), up].map(|vector| vector.map(exact).join(","));
        let [fov_y, aspect, near, far] = [fov_y, aspect, near, far].map(exact);
        let view = match View::from_camera(&camera) {
            // Either may be a default that the user has not seen.
            Err(error @ ViewError::UpAlongForward { .. }) => {
                bail!("{error}: give an --up other than {up}")
            }
            Err(error @ ViewError::NearBeyondFar { .. }) => {
                bail!("{error}: --near is {near}, --far {far}")
            }
            result => result?,
        };
        let description = vec![
            format!("{source}: eye {eye}, forward {forward}, up {up}"),
            format!("fov-y {fov_y}, aspect {aspect}, near {near}, far {far}"),
        ];
        Ok(Self { view, description })
    }
}

impl Pose {
    fn new(args: &PoseArgs, scene: &Scene, world_up: [f32; 3]) -> Result<Self> {
        let up = args.up.unwrap_or(world_up);
        let (source, eye, forward) = match (args.eye.zip(args.forward), &scene.content) {
            (Some((eye, forward)), _) => ("as given".to_owned(), eye, forward),
            (None, Content::Level(level)) => {
                let spawns = Vec::from_iter(level.map().entities().spawn_points());
                let number = args.spawn.unwrap_or(0);
                let spawn = pick_spawn(&spawns, number, &scene.name)?;
                (format!("spawn {number}"), spawn.eye(), spawn.forward())
            }
            (None, Content::Boxes(_)) => {
                ensure!(
                    args.spawn.is_none(),
                    "--spawn needs a map; for a CSV, give --eye and --forward"
                );
                ("the default".to_owned(), [0.0; 3], MINUS_Z)
            }
        };
        Ok(Self {
            source,
            eye,
            forward,
            up,
        })
    }
}

fn pick_spawn<'a>(spawns: &'a [SpawnPoint], number: usize, map: &str) -> Result<&'a SpawnPoint> {
    spawns.get(number).with_context(|| match spawns.len() {
        0 => format!("{map} has no spawn points; give --eye and --forward"),
        1 => format!("{map} has no spawn {number}, only spawn 0"),
        count => format!("{map} has no spawn {number}, only 0 to {}", count - 1),
    })
}

/// Parts under a millionth of the largest are zero, so that the cosine of a right angle reads 0.
fn without_noise(direction: [f32; 3]) -> [f32; 3] {
    let least = Vec3::from(direction).abs().max_element() * 1e-6;
    direction.map(|part| if part.abs() < least { 0.0 } else { part })
}

/// The shortest text that reads back as the value.
fn exact(value: f32) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-5..1e10 => value.to_string(),
        _ => format!("{value:e}"),
    }
}
