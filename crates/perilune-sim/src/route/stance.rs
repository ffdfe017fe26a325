//! How a vehicle stands on the ground.

use bevy::prelude::*;
use glam::{DMat2, DVec2, DVec3};
use perilune_core::{Mission, Placement, PrimParent, PrimRef, SitePose};
use perilune_frames::{Diagnostic, Pose, split_affine};
use perilune_physics::RunningGear;
use perilune_terrain::Terrain;

/// Where a prim with no wheels meets the ground: the corners of a square metre.
const CORNERS_M: [DVec2; 4] =
    [DVec2::new(-0.5, -0.5), DVec2::new(0.5, -0.5), DVec2::new(-0.5, 0.5), DVec2::new(0.5, 0.5)];

/// A vehicle within its footprint: the frame on the ground beneath its origin, with +Y square to the ground
/// and -Z ahead.
#[derive(Clone)]
pub(super) struct Stance {
    /// The prim's pose in that frame.
    pub offset: Pose,
    /// Where it meets the ground: to the right, and ahead.
    contacts_m: Vec<DVec2>,
}

impl Stance {
    /// Of a vehicle that has wheels, and whose prim is at `pose`.
    pub fn on_wheels(pose: Pose, gear: &RunningGear) -> Self {
        let above_m =
            gear.wheels.iter().map(|wheel| (pose.translation - wheel.hub_m).dot(gear.up) + wheel.radius_m);
        let origin_m = pose.translation - gear.up * (above_m.sum::<f64>() / gear.wheels.len() as f64);
        let footprint = Pose::looking_to(origin_m, gear.forward, gear.up);
        let hubs_m = gear.wheels.iter().map(|wheel| footprint.inverse_transform_point(wheel.hub_m));
        let mut contacts_m: Vec<_> = hubs_m.map(|hub_m| DVec2::new(hub_m.x, -hub_m.z)).collect();
        // Two wheels, or any in one line, fix no plane.
        if spread(&contacts_m).1.determinant() < 1e-6 {
            contacts_m.extend(CORNERS_M);
        }
        Self { offset: pose.relative_to(footprint), contacts_m }
    }

    /// Of any other prim, which keeps its height above the ground and any tilt that it was authored with.
    pub fn as_authored(world: &World, entity: Entity, prim: &PrimRef) -> Result<Self, Diagnostic> {
        let pose_of = |entity| world.get::<SitePose>(entity).copied().unwrap_or_default();
        let parent =
            world.get::<PrimParent>(entity).map_or_else(SitePose::default, |parent| pose_of(parent.0));
        let (authored, _) =
            split_affine(parent.affine() * world.get::<Placement>(entity).copied().unwrap_or_default().0);
        let own_forward = prim.vector("perilune:drive:forward")?.map(|raw| prim.scene.convert_direction(raw));
        let level = |own: DVec3| {
            Some((authored.rotation * own).with_y(0.0)).filter(|level| level.length() > 0.1 * own.length())
        };
        let forward =
            own_forward.into_iter().chain([DVec3::NEG_Z, DVec3::X]).find_map(level).unwrap_or(DVec3::NEG_Z);
        let clearance_m = world.resource::<Mission>().clearance_m(pose_of(entity).now.pose.translation);
        let footprint = Pose::looking_to(DVec3::ZERO, forward, DVec3::Y);
        let above = Pose::new(DVec3::Y * clearance_m.unwrap_or(0.0).max(0.0), authored.rotation);
        Ok(Self { offset: above.relative_to(footprint), contacts_m: CORNERS_M.into() })
    }

    /// The distance from its front wheels to its back ones.
    pub fn wheelbase_m(&self) -> f64 {
        let ahead_m = || self.contacts_m.iter().map(|contact_m| contact_m.y);
        ahead_m().fold(f64::MIN, f64::max) - ahead_m().fold(f64::MAX, f64::min)
    }

    /// The footprint, in the body-fixed frame, at a unit vector and facing along a level one. It lies in the
    /// plane that best fits the soil beneath the contacts, by least squares. Rocks are left to full physics.
    pub fn footprint(&self, terrain: &Terrain, up: DVec3, heading: DVec3) -> Option<Pose> {
        let (radius_m, right) = (terrain.radius_m(), heading.cross(up));
        let height_m = |at_m: DVec2| {
            terrain.height_filtered((up * radius_m + right * at_m.x + heading * at_m.y).normalize(), 0.0)
        };
        let (base_m, (middle_m, spread)) = (height_m(DVec2::ZERO)?, spread(&self.contacts_m));
        let (mut mean_m, mut moment) = (0.0, DVec2::ZERO);
        for contact_m in &self.contacts_m {
            let rise_m = height_m(*contact_m).map_or(0.0, |height_m| height_m - base_m);
            mean_m += rise_m / self.contacts_m.len() as f64;
            moment += (*contact_m - middle_m) * rise_m;
        }
        let slope = spread.inverse() * moment;
        let origin_m = up * (radius_m + base_m + mean_m - slope.dot(middle_m));
        Some(Pose::looking_to(origin_m, heading + up * slope.y, up - right * slope.x - heading * slope.y))
    }
}

/// The middle of some points, and their scatter matrix about it.
fn spread(points_m: &[DVec2]) -> (DVec2, DMat2) {
    let middle_m = points_m.iter().sum::<DVec2>() / points_m.len() as f64;
    let offsets_m = points_m.iter().map(|point_m| *point_m - middle_m);
    (middle_m, offsets_m.map(|offset_m| DMat2::from_cols(offset_m * offset_m.x, offset_m * offset_m.y)).sum())
}
