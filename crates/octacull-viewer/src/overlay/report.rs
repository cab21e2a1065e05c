//! The text on the screen: each switch with its key, and what it dropped.

use std::time::Duration;

use glam::Vec3;

use super::Status;

pub(super) fn lines(status: &Status<'_>) -> Vec<String> {
    let (settings, counts, about) = (status.settings, status.counts, &status.scene.about);
    let total = counts.total();
    let row = |label: &str, value: &str| format!("{label:<14}{value:>10}");
    let dropped = |is_on, count: usize| match is_on {
        true => format!("-{}", grouped(count)),
        false => "off".to_owned(),
    };
    let pvs = match counts.not_in_pvs {
        None if settings.pvs => "none here".to_owned(),
        count => dropped(settings.pvs, count.unwrap_or(0)),
    };
    let needs_frustum = match settings.occlusion && !settings.occludes() {
        true => " without the frustum",
        false => "",
    };
    let share = 100.0 * counts.drawn as f64 / total.max(1) as f64;
    let frame = (status.frame_time).map(|time| format!(", frame {}", brief(time)));
    let freeze = settings.frozen.map_or("freeze", |_| "thaw  ");
    let (eye, forward) = (
        rounded(settings.pose.eye, 1.0),
        rounded(settings.pose.forward, 100.0),
    );
    vec![
        about.name.clone(),
        row(&format!("  {}", about.unit), &grouped(total)),
        row("1 frustum", &dropped(settings.frustum, counts.outside)),
        row("2 PVS", &pvs),
        row(
            "3 occlusion",
            &dropped(settings.occludes(), counts.occluded),
        ) + needs_frustum,
        row("  drawn", &grouped(counts.drawn))
            + &format!(" {share:.1}%, {} draws", grouped(counts.draws)),
        row("  cull", &brief(counts.time)) + &frame.unwrap_or_default(),
        String::new(),
        format!("F {freeze} O octree  B buffer  N spawn  H hide"),
        "WASD Q E fly  drag or arrows look  Shift fast".to_owned(),
        format!("eye {eye}  forward {forward}"),
    ]
}

/// With commas between the thousands.
fn grouped(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

fn brief(time: Duration) -> String {
    match time.as_micros() {
        micros @ ..1000 => format!("{micros} us"),
        micros => format!("{:.1} ms", micros as f64 / 1000.0),
    }
}

/// As `--eye` and `--forward` take it, to the nearest of so many steps a unit.
fn rounded(vector: Vec3, steps: f32) -> String {
    // Adding zero turns -0 into 0.
    let Vec3 { x, y, z } = (vector * steps).round() / steps + 0.0;
    format!("{x},{y},{z}")
}
