//! A convoy drives through a town: the graph, its culls, the render queue and a ray.

use glam::{Mat4, Vec3};
use octacull::{Aabb, Camera, OcclusionBuffer, Ray, View};
use octacull_scene::{
    Blend, DrawState, GraphCuller, GraphError, NodeId, Object, OccluderShape, RenderQueue,
    SceneGraph, Viewpoint,
};

const HOUSE: DrawState = DrawState::new(0, 0);
const HULL: DrawState = DrawState::new(1, 1);
const TURRET: DrawState = DrawState::new(1, 2);
const SMOKE: DrawState = DrawState::new(2, 3).with_blend(Blend::Transparent);
const MESH_NAMES: [&str; 4] = ["house", "hull", "turret", "smoke"];

const VEHICLES: u32 = 1 << 0;
const SCENERY: u32 = 1 << 1;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = SceneGraph::new();
    add_town(&mut graph)?;
    let convoy = add_convoy(&mut graph)?;
    graph.update();

    let (eye, forward) = (Vec3::new(2.0, 2.0, 30.0), Vec3::NEG_Z);
    let lens = Camera::perspective(60_f32.to_radians(), 16.0 / 9.0, 0.1, 1000.0);
    let view =
        View::from_camera(&lens.looking_to(eye, forward, Vec3::Y))?.with_distance_ranges()?;
    let sun = view.shadow_casters([1.0, -2.0, 0.5], 0.1..80.0)?;

    // These own a frame's memory, so they outlive it.
    let (mut culler, mut queue) = (GraphCuller::new(), RenderQueue::new());
    let mut buffer = OcclusionBuffer::new(640, 360)?;

    for frame in 1..=3 {
        graph.translate(convoy, 25.0 * forward)?;
        let scene = graph.update();
        let (moved, all) = (scene.moved().count(), scene.object_count());
        println!("frame {frame}: {moved} of {all} objects moved");

        let casters = culler.cull_shadow_casters(scene, &sun).len();
        let in_view = culler.cull(scene, &view).len();
        buffer.begin(&view)?;
        let visible = culler.cull_occluding(scene, &view, &mut buffer);
        let left = visible.len();
        println!("  {casters} cast shadows, {in_view} are in view, and {left} are not hidden");

        queue.refill(&visible, Viewpoint::Eye(eye.into()))?;
        for batch in queue.batches() {
            let mesh = MESH_NAMES[batch.draw_state().mesh() as usize];
            println!("  draw {mesh:6} instances {:?}", batch.range());
        }

        let sights = Ray::new(eye - Vec3::Y, forward)?.with_layers(VEHICLES);
        if let Some(hit) = scene.nearest_hit(&sights) {
            println!("  {:?} is {:.0} m ahead", hit.object, hit.distance);
        }
    }
    Ok(())
}

/// Blocks of solid houses, on both sides of a street that runs along Z.
fn add_town(graph: &mut SceneGraph) -> Result<(), GraphError> {
    let walls = Aabb::new([0.0; 3], [18.0, 12.0, 18.0]);
    let house = Object::new(walls)
        .with_draw_state(HOUSE)
        .with_layers(SCENERY)
        .with_occluder(OccluderShape::solid(walls));
    for x in -50..50 {
        for z in -50..50 {
            let node = graph.add_node(None, at(30.0 * x as f32 + 6.0, 0.0, 30.0 * z as f32))?;
            graph.attach(node, house.clone())?;
        }
    }
    Ok(())
}

/// Twenty tanks under one node, each with a turret, and with smoke that is drawn only from nearby.
fn add_convoy(graph: &mut SceneGraph) -> Result<NodeId, GraphError> {
    let part = |half_size: Vec3, state| {
        let object = Object::new(Aabb::new(-half_size, half_size));
        object.with_draw_state(state).with_layers(VEHICLES)
    };
    let smoke = part(Vec3::ONE, SMOKE)
        .with_layers(SCENERY)
        .with_casts_shadows(false)
        .with_distance_range(0.0..120.0);

    let convoy = graph.add_node(None, at(0.0, 0.0, 0.0))?;
    for place in 0..20 {
        let tank = graph.add_node(convoy, at(1.0, 0.8, -15.0 * place as f32))?;
        graph.attach(tank, part(Vec3::new(1.8, 0.8, 3.5), HULL))?;
        let turret = graph.add_node(tank, at(0.0, 1.2, 0.0))?;
        graph.attach(turret, part(Vec3::new(1.0, 0.4, 1.5), TURRET))?;
        let exhaust = graph.add_node(tank, at(0.0, 1.0, 4.5))?;
        graph.attach(exhaust, smoke.clone())?;
    }
    Ok(convoy)
}

fn at(x: f32, y: f32, z: f32) -> [f32; 16] {
    Mat4::from_translation(Vec3::new(x, y, z)).to_cols_array()
}
