//! Queries on a tree under edits, against a scan of its objects and against the Ogre-style octree.

use fastrand::Rng;
use linear_octree::{Aabb, PairQuery, Pairs, Query, Ray};
use octacull_reference::{ogre, spatial};

use crate::model::{Model, bounds};

/// Asks one query of each kind near `anchor`, with or without a layer filter.
pub(crate) fn check(model: &Model, anchor: Aabb, random: &mut Rng) {
    let filter = random.bool().then(|| random.u32(..8));
    let passes = |id: &u32| filter.is_none_or(|mask| model.objects[id].layers & mask != 0);
    let objects = model.objects.iter().filter(|(id, _)| passes(id));
    let objects: Vec<_> = objects
        .map(|(&id, object)| (id, bounds(object.aabb)))
        .collect();
    let assert_found = |mut found: Vec<u32>, shape: &ogre::Query| {
        let mut by_ogre = model.ogre.find_nodes_in(shape);
        by_ogre.retain(passes);
        by_ogre.sort_unstable();
        found.sort_unstable();
        assert_eq!(found, spatial::find(&objects, shape), "{shape:?}");
        assert_eq!(found, by_ogre, "{shape:?}");
    };

    // Odd offsets keep spheres and rays from grazing, where the judges' own rounding would decide.
    let centre = anchor
        .min()
        .map(|x| x.clamp(-1e6, 1e6) + 0.37 * random.f32());
    let radius = 300.0 * random.f32();
    let region = Aabb::new(
        centre.map(|x| x - radius),
        anchor.max().map(|x| x.max(-1e6) + radius + 1.0),
    );
    for (query, shape) in [
        (Query::aabb(region), ogre::Query::Box(bounds(region))),
        (
            Query::sphere(centre, radius),
            ogre::Query::Sphere { centre, radius },
        ),
    ] {
        let (query, mut found) = (query.unwrap(), Vec::new());
        model.tree.find(
            &filter.map_or(query, |mask| query.with_layers(mask)),
            &mut found,
        );
        assert_found(found, &shape);
    }

    let direction = [(); 3].map(|()| random.f32() - 0.5);
    let ray = Ray::new(centre, direction).unwrap();
    let (ray, mut hits) = (filter.map_or(ray, |mask| ray.with_layers(mask)), Vec::new());
    model.tree.find_hits(&ray, &mut hits);
    let nearest = model.tree.nearest_hit(&ray).map(|hit| hit.distance);
    assert_eq!(nearest, hits.first().map(|hit| hit.distance));
    let shape = ogre::Query::Ray {
        origin: centre,
        direction,
    };
    assert_found(hits.iter().map(|hit| hit.id).collect(), &shape);

    // The judge of pairs is quadratic.
    if objects.len() < 400 {
        let (query, mut pairs) = (PairQuery::new(), Pairs::new());
        let query = filter.map_or(query, |mask| query.with_layers(mask));
        model.tree.find_pairs(&query, &mut pairs).unwrap();
        let mut pairs = pairs.to_vec();
        pairs.sort_unstable();
        assert_eq!(pairs, spatial::pairs(&objects));
    }
}
