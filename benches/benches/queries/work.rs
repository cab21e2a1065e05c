//! The questions, and what answers them.

use std::hint::black_box;

use fastrand::Rng;
use glam::Vec3A;
use octacull_reference::Bounds;
use octacull_reference::scenes::Scene;

use crate::ours::Ours;

/// A convex region, as the peers test it: four lanes at once, and with no branch.
pub(crate) trait Region {
    fn touches(&self, min: Vec3A, max: Vec3A) -> bool;
    fn contains(&self, min: Vec3A, max: Vec3A) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) struct Cuboid {
    pub(crate) min: Vec3A,
    pub(crate) max: Vec3A,
}

#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub(crate) centre: Vec3A,
    pub(crate) radius: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub(crate) origin: Vec3A,
    /// Unit.
    pub(crate) direction: Vec3A,
}

impl Region for Cuboid {
    #[inline(always)]
    fn touches(&self, min: Vec3A, max: Vec3A) -> bool {
        (self.min.cmple(max) & min.cmple(self.max)).all()
    }

    #[inline(always)]
    fn contains(&self, min: Vec3A, max: Vec3A) -> bool {
        (self.min.cmple(min) & max.cmple(self.max)).all()
    }
}

impl Region for Sphere {
    #[inline(always)]
    fn touches(&self, min: Vec3A, max: Vec3A) -> bool {
        self.centre.max(min).min(max).distance_squared(self.centre) <= self.radius * self.radius
    }

    #[inline(always)]
    fn contains(&self, min: Vec3A, max: Vec3A) -> bool {
        (max - self.centre).max(self.centre - min).length_squared() <= self.radius * self.radius
    }
}

/// Each answer lies in a reused buffer. It is `None` if the index has no good way to give it.
pub(crate) trait Index {
    fn in_box(&mut self, cuboid: &Cuboid) -> Option<&[u32]>;
    fn in_sphere(&mut self, sphere: &Sphere) -> Option<&[u32]>;

    /// The id and distance of the nearest box: the distance is infinite for a miss.
    fn nearest(&mut self, _: &Ray) -> Option<(u32, f32)> {
        None
    }

    fn pairs(&mut self) -> Option<&[[u32; 2]]> {
        None
    }
}

pub(crate) enum Work {
    Boxes(Vec<Cuboid>),
    Spheres(Vec<Sphere>),
    Rays(Vec<Ray>),
    Pairs,
}

type Make = fn(&Scene, &Ours) -> Work;

pub(crate) const ROWS: [(&str, Make); 8] = [
    ("box 100", |scene, ours| boxes(scene, ours, 100, 8192)),
    ("box 10k", |scene, ours| boxes(scene, ours, 10_000, 256)),
    ("sphere 100", |scene, ours| spheres(scene, ours, 100, 8192)),
    ("sphere 10k", |scene, ours| {
        spheres(scene, ours, 10_000, 256)
    }),
    ("point", |scene, _| points(scene)),
    ("rays scattered", |scene, _| scattered_rays(scene)),
    ("rays fanned", |scene, _| fanned_rays(scene)),
    ("pairs", |_, _| Work::Pairs),
];

/// For each query, what it found, sorted: ids, pairs of ids, or the bits of a distance.
pub(crate) type Answers = Vec<Vec<u64>>;

impl Work {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Boxes(boxes) => boxes.len(),
            Self::Spheres(spheres) => spheres.len(),
            Self::Rays(rays) => rays.len(),
            Self::Pairs => 1,
        }
    }

    pub(crate) fn run(&self, index: &mut dyn Index) {
        for at in 0..self.len() {
            match self {
                Self::Boxes(boxes) => _ = black_box(index.in_box(&boxes[at])),
                Self::Spheres(spheres) => _ = black_box(index.in_sphere(&spheres[at])),
                Self::Rays(rays) => _ = black_box(index.nearest(&rays[at])),
                Self::Pairs => _ = black_box(index.pairs()),
            }
        }
    }

    pub(crate) fn answers(&self, index: &mut dyn Index) -> Option<Answers> {
        let ids = |ids: &[u32]| ids.iter().map(|&id| u64::from(id)).collect();
        let pair = |&[a, b]: &[u32; 2]| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
        let answer = |at: usize| {
            let mut found: Vec<_> = match self {
                Self::Boxes(boxes) => ids(index.in_box(&boxes[at])?),
                Self::Spheres(spheres) => ids(index.in_sphere(&spheres[at])?),
                Self::Rays(rays) => match index.nearest(&rays[at])? {
                    (_, f32::INFINITY) => vec![],
                    (_, distance) => ids(&[distance.to_bits()]),
                },
                Self::Pairs => index.pairs()?.iter().map(pair).collect(),
            };
            found.sort_unstable();
            Some(found)
        };
        (0..self.len()).map(answer).collect()
    }

    /// The peers test spheres and rays in f32, so now and then they judge a graze wrongly.
    pub(crate) fn agree(&self, ours: &Answers, theirs: &Answers) -> bool {
        let answers = ours.iter().zip(theirs);
        match self {
            Self::Boxes(_) | Self::Pairs => ours == theirs,
            Self::Spheres(_) => {
                let lacks = |a: &[u64], b: &[u64]| {
                    b.iter().filter(|id| a.binary_search(id).is_err()).count()
                };
                let wrong: usize = answers.map(|(a, b)| lacks(a, b) + lacks(b, a)).sum();
                wrong <= ours.iter().map(Vec::len).sum::<usize>() / 100_000
            }
            Self::Rays(_) => {
                let close = |(a, b): (&u64, &u64)| a.abs_diff(*b) <= 64;
                let same = |a: &[u64], b: &[u64]| a.len() == b.len() && a.iter().zip(b).all(close);
                answers.filter(|(a, b)| !same(a, b)).count() <= ours.len() / 10_000
            }
        }
    }
}

/// The centres of random objects, so that queries go where the objects are.
fn places(scene: &Scene, count: usize) -> impl Iterator<Item = Vec3A> {
    let mut random = Rng::with_seed(2);
    (0..count).map(move |_| {
        let Bounds { min, max } = scene.boxes[random.usize(..scene.boxes.len())];
        Vec3A::from(min).midpoint(max.into())
    })
}

/// A size at which `count` gives about `wanted`, by bisection.
fn size_for(wanted: usize, mut count: impl FnMut(f32) -> usize) -> f32 {
    let mut size = 1.0;
    while count(2.0 * size) < wanted {
        size *= 2.0;
    }
    let mut step = size;
    for _ in 0..7 {
        step /= 2.0;
        if count(size + step) <= wanted {
            size += step;
        }
    }
    size
}

fn boxes(scene: &Scene, ours: &Ours, wanted: usize, count: usize) -> Work {
    let mut ours = ours.clone();
    let fit = |centre: Vec3A| {
        let cube = |half: f32| Cuboid {
            min: centre - half,
            max: centre + half,
        };
        cube(size_for(wanted, |half| {
            ours.in_box(&cube(half)).map_or(0, <[_]>::len)
        }))
    };
    Work::Boxes(places(scene, count).map(fit).collect())
}

fn spheres(scene: &Scene, ours: &Ours, wanted: usize, count: usize) -> Work {
    let mut ours = ours.clone();
    let fit = |centre| {
        let radius = size_for(wanted, |radius| {
            (ours.in_sphere(&Sphere { centre, radius })).map_or(0, <[_]>::len)
        });
        Sphere { centre, radius }
    };
    Work::Spheres(places(scene, count).map(fit).collect())
}

fn points(scene: &Scene) -> Work {
    let point = |at| Cuboid { min: at, max: at };
    Work::Boxes(places(scene, 32_768).map(point).collect())
}

fn in_ball(random: &mut Rng) -> Vec3A {
    loop {
        let point = Vec3A::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        if (0.01..=1.0).contains(&point.length()) {
            return point;
        }
    }
}

/// From within 10 units of random objects, in any direction: each ray finds the caches cold.
fn scattered_rays(scene: &Scene) -> Work {
    let random = &mut Rng::with_seed(3);
    let ray = |place| Ray {
        origin: place + 10.0 * in_ball(random),
        direction: in_ball(random).normalize(),
    };
    Work::Rays(places(scene, 16_384).map(ray).collect())
}

/// 256 from each camera, within 30 degrees of its heading: the caches are mostly warm.
fn fanned_rays(scene: &Scene) -> Work {
    let random = &mut Rng::with_seed(4);
    let cameras = scene.cameras.iter().flat_map(|camera| [camera; 256]);
    let rays = cameras.map(|camera| Ray {
        origin: camera.eye.into(),
        direction: (Vec3A::from(camera.forward) + 0.5 * in_ball(random)).normalize(),
    });
    Work::Rays(rays.collect())
}
