//! The power that falls on a panel at one instant.

use bevy::{ecs::system::SystemParam, prelude::*};
use glam::DVec3;
use perilune_core::{Mission, MovementTracker, PrimPoses};
use perilune_frames::Pose;
use perilune_physics::GridSpatialQuery;
use perilune_sky::{Epoch, SkySample};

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
    epoch: Epoch,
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
        let stage = self.poses.stage(mount.entity(), sky.epoch());
        let seen =
            vantage.along(&self.mission, pose.translation, stage).and_then(|lookout| lookout.sunlight(sky));
        let Some(((sun, visible), site)) = seen.zip(self.mission.site) else { return Light::default() };
        let to_sun = (site.pose.rotation * pose.rotation).conjugate() * sun.direction;
        let light = Light {
            full_w: cells.area_m2 * cells.efficiency * sun.irradiance_w_m2,
            cosine: cells.normal(to_sun).dot(to_sun).max(0.0),
            visible,
            shaded: 0.0,
            to_sun,
            epoch: sky.epoch(),
        };
        Light { shaded: self.shaded(cells, mount.entity(), &light), ..light }
    }

    /// The share of a square panel that the colliders keep from this light. Those on a route count where they
    /// were at its epoch, and the rest where they are now.
    pub(super) fn shaded(&self, cells: &Cells, panel: Entity, light: &Light) -> f64 {
        if light.cosine * light.visible == 0.0 || self.colliders.is_empty() {
            return 0.0;
        }
        let now = |prim| self.poses.site_pose(prim).now.pose;
        let pose = self.poses.pose_on_route(panel, light.epoch).unwrap_or_else(|| now(panel));
        // A vehicle's colliders have gone on to the step's end, so a ray at them goes along too.
        let gone_on = |vehicle| {
            Some((Some(vehicle), now(vehicle) * self.poses.pose_on_route(vehicle, light.epoch)?.inverse()))
        };
        let vehicles: Vec<(_, Pose)> = self.poses.vehicles().filter_map(gone_on).collect();
        let (normal, side_m) = (cells.normal(light.to_sun), cells.area_m2.sqrt());
        let across = DVec3::Y.cross(normal).normalize_or(DVec3::X);
        let (up, to_sun) = (normal.cross(across), pose.rotation * light.to_sun);
        let points =
            SHADE_OFFSETS.iter().flat_map(|x| SHADE_OFFSETS.map(|y| (across * *x + up * y) * side_m));
        let blocked = |point: &DVec3| {
            let origin_m = pose.transform_point(*point + normal * STANDOFF_M);
            let is_blocked = |vehicle: Option<Entity>, origin_m, to_sun| {
                self.colliders
                    .is_blocked_by(origin_m, to_sun, panel, |prim| self.poses.vehicle(prim) == vehicle)
            };
            is_blocked(None, origin_m, to_sun)
                || (vehicles.iter()).any(|(vehicle, shift)| {
                    is_blocked(*vehicle, shift.transform_point(origin_m), shift.rotation * to_sun)
                })
        };
        points.filter(blocked).count() as f64 / SHADE_OFFSETS.len().pow(2) as f64
    }
}
