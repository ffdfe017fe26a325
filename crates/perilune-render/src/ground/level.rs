//! Squares of heights around the camera, each half as wide as the one before.

use std::sync::Arc;

use glam::{DVec3, I64Vec2};
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{Chart, GroundRequest, rocks};
use crate::Model;

/// As many as the shaders hold.
pub(crate) const MOST_LEVELS: usize = 22;
/// The coarsest level's side in radii, which spans all that a distant camera sees.
const WIDEST: f64 = 8.0;
/// Synthetic ground has nothing smaller.
const FINEST_SYNTHETIC_M: f64 = 0.02;
/// Stands for missing ground: rays pass over it.
const GAP_M: f32 = -1e9;

/// Where a level lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LevelPlan {
    pub chart: Chart,
    /// The chart's length of one texel.
    pub spacing: f64,
    /// In texels from the chart's origin.
    pub centre: I64Vec2,
    pub texels: usize,
}

impl LevelPlan {
    /// The levels, coarsest first, down to one whose texels are about a pixel at `focus_m`.
    pub fn around(terrain: &Terrain, request: &GroundRequest, focus_m: DVec3) -> Vec<Self> {
        let (camera, detail, radius_m) = (request.camera, request.detail, terrain.radius_m());
        let up = focus_m.normalize_or(DVec3::Z);
        let finest_m = if terrain.is_synthetic() {
            FINEST_SYNTHETIC_M
        } else {
            (terrain.resolution_m(up) / 16.0).min(0.5)
        };
        let wanted_m = request.lens.pixel_m(focus_m.distance(camera.translation)).max(finest_m);
        let chart = Chart::nearest(up);
        // A still spends its texels ahead of the camera; a live view may turn at any moment.
        let ahead = if detail.live {
            DVec3::ZERO
        } else {
            (camera.rotation * DVec3::NEG_Z).reject_from_normalized(up)
        };
        let snap = (detail.texels / 16) as f64;
        let spacings = (0..MOST_LEVELS).map(|index| (index, WIDEST / (detail.texels << index) as f64));
        spacings
            .take_while(|&(index, spacing)| index == 0 || spacing * radius_m > 0.6 * wanted_m)
            .map(|(_, spacing)| {
                let lead = (0.25 * spacing * detail.texels as f64).min(0.1);
                let centre = chart.point((up + ahead * lead).normalize()) / spacing;
                Self {
                    chart,
                    spacing,
                    centre: ((centre / snap).round() * snap).as_i64vec2(),
                    texels: detail.texels,
                }
            })
            .collect()
    }

    pub fn centre_up(&self) -> DVec3 {
        self.chart.up(self.centre.as_dvec2() * self.spacing)
    }

    /// Whether this level can stay in place of `wanted`. Stills take no slack, so that they repeat.
    pub fn serves_for(&self, wanted: &Self, live: bool) -> bool {
        let drift = self.chart.point(wanted.centre_up()) / self.spacing - self.centre.as_dvec2();
        self == wanted || live && drift.abs().max_element() < self.texels as f64 / 7.0
    }
}

/// The heights of one square, and the rocks that are a few of its texels across.
pub(crate) struct Level {
    pub plan: LevelPlan,
    /// Heights count from this sphere, which passes through the ground, so that f32 keeps millimetres.
    pub radius_m: f64,
    /// Row by row; the texel at `texels / 2` each way is the centre.
    pub heights_m: Vec<f32>,
    /// Likewise, from 0 on mature soil to 255 on a young crater.
    pub freshness: Vec<u8>,
    /// In the body's axes, about [`Level::centre_m`].
    pub rocks: Arc<Model>,
}

impl Level {
    /// Samples the terrain, except where an `earlier` level overlaps.
    pub fn sample(terrain: &Terrain, plan: LevelPlan, earlier: Option<&Self>) -> Self {
        let (side, spacing_m) = (plan.texels as i64, plan.spacing * terrain.radius_m());
        let overlaps = |old: &&Self| {
            old.plan.chart == plan.chart && (plan.centre - old.plan.centre).abs().max_element() < side
        };
        let earlier = earlier.filter(overlaps);
        let central_m =
            || terrain.height_filtered(plan.centre_up(), spacing_m).unwrap_or(terrain.height_range_m().0);
        let radius_m = earlier.map_or_else(|| terrain.radius_m() + central_m().round(), |old| old.radius_m);
        let datum_m = radius_m - terrain.radius_m();

        let texel_at = |index: usize| {
            let texel = plan.centre + I64Vec2::new(index as i64 % side, index as i64 / side) - side / 2;
            earlier.and_then(|old| old.texel_at(texel)).unwrap_or_else(|| {
                let point = texel.as_dvec2() * plan.spacing;
                let surface = terrain.surface(plan.chart.up(point), spacing_m / Chart::stretch(point));
                surface.map_or((GAP_M, 0), |soil| {
                    ((soil.height_m - datum_m) as f32, (255.0 * soil.freshness) as u8)
                })
            })
        };
        let (heights_m, freshness) =
            (0..plan.texels * plan.texels).into_par_iter().with_min_len(plan.texels).map(texel_at).unzip();
        let rocks =
            rocks::scatter(terrain, plan.centre_up() * radius_m, spacing_m, 0.5 * spacing_m * side as f64);
        Self { plan, radius_m, heights_m, freshness, rocks: Arc::new(rocks) }
    }

    pub fn centre_m(&self) -> DVec3 {
        self.plan.centre_up() * self.radius_m
    }

    fn texel_at(&self, texel: I64Vec2) -> Option<(f32, u8)> {
        let side = self.plan.texels as i64;
        let within = texel - self.plan.centre + side / 2;
        let index = (within.min_element() >= 0 && within.max_element() < side)
            .then(|| (within.y * side + within.x) as usize)?;
        Some((self.heights_m[index], self.freshness[index]))
    }
}
