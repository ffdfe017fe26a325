//! The power that falls on a panel at one instant.

use bevy::{ecs::system::SystemParam, prelude::*};
use glam::DVec3;
use perilune_core::{Mission, MovementTracker, PrimPoses};
use perilune_physics::GridSpatialQuery;
use perilune_sky::SkySample;

use crate::Vantage;

/// Colliders shade a panel at a square of points, with these offsets in sides.
const SHADE_OFFSETS: [f64; 4] = [-0.375, -0.125, 0.125, 0.375];
/// Lifts the points off a hull that the panel lies flat on.
const STANDOFF_M: f64 = 0.002;

/// How a panel faces. Vectors are unit, in the axes of the prim's rigid pose.
#[derive(Clone, Copy)]
pub(super) enum Facing {
    Fixed {
        normal: DVec3,
    },
    /// It turns about one axis, to come as near the Sun as it can.
    AboutAxis {
        axis: DVec3,
    },
    Sun,
}

/// A panel's cells.
#[derive(Clone, Copy)]
pub(super) struct Cells {
    pub area_m2: f64,
    pub efficiency: f64,
    pub facing: Facing,
}

impl Cells {
    fn normal(&self, to_sun: DVec3) -> DVec3 {
        match self.facing {
            Facing::Fixed { normal } => normal,
            Facing::AboutAxis { axis } => {
                to_sun.reject_from_normalized(axis).normalize_or(axis.any_orthonormal_vector())
            }
            Facing::Sun => to_sun,
        }
    }
}

/// The light on a panel.
#[derive(Clone, Copy, Default)]
pub(super) struct Light {
    /// What it would give, square to the whole Sun.
    pub full_w: f64,
    pub cosine: f64,
    /// The share of the Sun that terrain and other bodies leave clear.
    pub visible: f64,
    /// The share of the panel that colliders shade.
    pub shaded: f64,
    /// In the prim's axes.
    to_sun: DVec3,
}

impl Light {
    pub(super) fn power_w(&self) -> f64 {
        self.full_w * self.cosine * self.visible * (1.0 - self.shaded)
    }
}

/// All that can stand between a panel and the Sun.
#[derive(SystemParam)]
pub(super) struct Surroundings<'w, 's> {
    pub mission: Res<'w, Mission>,
    pub poses: PrimPoses<'w, 's>,
    colliders: GridSpatialQuery<'w, 's>,
}

impl Surroundings<'_, '_> {
    pub(super) fn light(
        &self,
        cells: &Cells,
        mount: &MovementTracker,
        vantage: &mut Vantage,
        sky: &SkySample,
    ) -> Light {
        let pose = mount.pose(&self.poses, sky);
        let seen = vantage.at(&self.mission, pose.translation).and_then(|lookout| lookout.sunlight(sky));
        let Some(((sun, visible), site)) = seen.zip(self.mission.site) else { return Light::default() };
        let to_sun = (site.pose.rotation * pose.rotation).conjugate() * sun.direction;
        let light = Light {
            full_w: cells.area_m2 * cells.efficiency * sun.irradiance_w_m2,
            cosine: cells.normal(to_sun).dot(to_sun).max(0.0),
            visible,
            shaded: 0.0,
            to_sun,
        };
        Light { shaded: self.shaded(cells, mount.entity(), &light), ..light }
    }

    /// The share of a square panel that the colliders, where they are now, keep from this light.
    pub(super) fn shaded(&self, cells: &Cells, panel: Entity, light: &Light) -> f64 {
        if light.cosine * light.visible == 0.0 || self.colliders.is_empty() {
            return 0.0;
        }
        let pose = self.poses.site_pose(panel).now.pose;
        let (normal, side_m) = (cells.normal(light.to_sun), cells.area_m2.sqrt());
        let across = DVec3::Y.cross(normal).normalize_or(DVec3::X);
        let (up, to_sun) = (normal.cross(across), pose.rotation * light.to_sun);
        let points =
            SHADE_OFFSETS.iter().flat_map(|x| SHADE_OFFSETS.map(|y| (across * *x + up * y) * side_m));
        let blocked = |point: &DVec3| {
            self.colliders.is_blocked(pose.transform_point(*point + normal * STANDOFF_M), to_sun, panel)
        };
        points.filter(blocked).count() as f64 / SHADE_OFFSETS.len().pow(2) as f64
    }
}
