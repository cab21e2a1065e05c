//! parry3d's BVH. It has no frustum query, so it is given the best box test that we can write.
#![allow(unsafe_code)]

use octacull_reference::scenes::Scene;
use parry3d::bounding_volume::Aabb;
pub use parry3d::partitioning::BvhBuildStrategy as Strategy;
use parry3d::partitioning::{Bvh, BvhNode, TraversalAction};

use super::Contender;
use crate::workload;

/// `Bvh::traverse`, pruning by a branch-free test of all six planes.
#[derive(Debug)]
pub struct Parry {
    bvh: Bvh,
    frusta: Vec<Frustum>,
    visible: Vec<u32>,
}

impl Parry {
    /// Builds the BVH.
    #[must_use]
    pub fn new(scene: &Scene, strategy: Strategy) -> Self {
        let leaves = scene
            .boxes
            .iter()
            .map(|bounds| Aabb::new(bounds.min.into(), bounds.max.into()));
        Self {
            bvh: Bvh::from_iter(strategy, leaves.enumerate()),
            frusta: workload::frusta(scene)
                .into_iter()
                .map(Frustum::new)
                .collect(),
            visible: Vec::new(),
        }
    }
}

impl Contender for Parry {
    fn cull(&mut self, camera: usize) -> &[u32] {
        let frustum = &self.frusta[camera];
        self.visible.clear();
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            // SAFETY: both of the function's features were just detected.
            unsafe { traverse_avx2(&self.bvh, frustum, &mut self.visible) };
            return &self.visible;
        }
        traverse(&self.bvh, &mut self.visible, |node| frustum.touches(node));
        &self.visible
    }
}

/// A plane in each lane. Normals are split by sign, so that no corner has to be chosen.
#[derive(Debug, Default)]
struct Frustum {
    of_max: [[f32; 8]; 3],
    of_min: [[f32; 8]; 3],
    d: [f32; 8],
}

impl Frustum {
    fn new(planes: [[f32; 4]; 6]) -> Self {
        let mut frustum = Self::default();
        for (lane, [normal @ .., d]) in planes.into_iter().enumerate() {
            frustum.d[lane] = d;
            for (axis, n) in normal.into_iter().enumerate() {
                frustum.of_max[axis][lane] = n.max(0.0);
                frustum.of_min[axis][lane] = n.min(0.0);
            }
        }
        frustum
    }

    /// For processors without AVX2, as well as the compiler can vectorise it.
    fn touches(&self, node: &BvhNode) -> bool {
        let mut distances = self.d;
        for axis in 0..3 {
            for (lane, distance) in distances.iter_mut().enumerate() {
                *distance += self.of_max[axis][lane] * node.maxs()[axis]
                    + self.of_min[axis][lane] * node.mins()[axis];
            }
        }
        distances
            .iter()
            .fold(true, |inside, &distance| inside & (distance >= 0.0))
    }
}

#[inline(always)]
fn traverse(bvh: &Bvh, visible: &mut Vec<u32>, touches: impl Fn(&BvhNode) -> bool) {
    bvh.traverse(|node| {
        if !touches(node) {
            return TraversalAction::Prune;
        }
        if let Some(id) = node.leaf_data() {
            visible.push(id);
        }
        TraversalAction::Continue
    });
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn traverse_avx2(bvh: &Bvh, frustum: &Frustum, visible: &mut Vec<u32>) {
    use std::arch::x86_64::{
        _mm256_add_ps, _mm256_fmadd_ps, _mm256_movemask_ps, _mm256_mul_ps, _mm256_set1_ps,
        _mm256_setr_ps,
    };

    let load = |[a, b, c, d, e, f, g, h]: [f32; 8]| _mm256_setr_ps(a, b, c, d, e, f, g, h);
    let (of_max, of_min, d) = (
        frustum.of_max.map(load),
        frustum.of_min.map(load),
        load(frustum.d),
    );
    traverse(bvh, visible, |node| {
        let (min, max) = (node.mins(), node.maxs());
        let high = _mm256_fmadd_ps(of_max[0], _mm256_set1_ps(max.x), d);
        let high = _mm256_fmadd_ps(of_max[1], _mm256_set1_ps(max.y), high);
        let high = _mm256_fmadd_ps(of_max[2], _mm256_set1_ps(max.z), high);
        let low = _mm256_mul_ps(of_min[0], _mm256_set1_ps(min.x));
        let low = _mm256_fmadd_ps(of_min[1], _mm256_set1_ps(min.y), low);
        let low = _mm256_fmadd_ps(of_min[2], _mm256_set1_ps(min.z), low);
        _mm256_movemask_ps(_mm256_add_ps(high, low)) == 0
    });
}
