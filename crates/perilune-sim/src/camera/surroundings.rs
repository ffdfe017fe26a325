//! What a camera moves among: bodies, their ground, and prims.

use bevy::prelude::World;
use glam::DVec3;
use perilune_core::{Assemblies, FramePose, Frames, Mission, PrimIndex, SitePose, assembly_pose};
use perilune_frames::{BodyId, Diagnostic, FrameId, Pose};

use super::CameraInputSettings;

/// The nearest that a rig comes to the ground.
pub(super) const LOWEST_M: f64 = 0.1;

/// A body that a camera can be at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Globe {
    pub id: BodyId,
    pub fixed: FrameId,
    pub inertial: FrameId,
    pub radius_m: f64,
}

pub(super) struct Surroundings<'w> {
    pub world: &'w World,
    pub mission: &'w Mission,
    pub frames: &'w Frames,
    pub settings: &'w CameraInputSettings,
}

impl<'w> Surroundings<'w> {
    pub fn of(world: &'w World) -> Self {
        Self { world, mission: world.resource(), frames: world.resource(), settings: world.resource() }
    }

    pub fn globe(&self, id: BodyId) -> Result<Globe, Diagnostic> {
        let (fixed, inertial) = (self.frames.fixed(id)?, self.frames.inertial(id)?);
        let known_m = self.mission.ephemeris.body(id).map(|body| body.radius_m);
        let radius_m = known_m.filter(|_| !self.is_home(id)).unwrap_or(self.mission.terrain.radius_m());
        Ok(Globe { id, fixed, inertial, radius_m })
    }

    /// The body that the site stands on.
    pub fn home(&self) -> Option<Globe> {
        self.globe(self.mission.site?.body).ok()
    }

    fn is_home(&self, id: BodyId) -> bool {
        self.mission.site.is_some_and(|site| site.body == id)
    }

    /// The frame in which the ground stands still.
    pub fn ground_frame(&self, globe: Option<Globe>) -> FrameId {
        globe.map_or(self.frames.site, |globe| globe.fixed)
    }

    pub fn express(&self, placed: FramePose, frame: FrameId) -> Pose {
        // Every frame that a rig names came from this tree.
        self.frames.express(placed, frame).unwrap_or(placed.pose)
    }

    /// The distance from a body's centre to its ground, along a vector of one of its own frames.
    pub fn ground_radius_m(&self, globe: Globe, frame: FrameId, along: DVec3) -> f64 {
        let fixed =
            self.express(FramePose { frame, pose: Pose::from_translation(along) }, globe.fixed).translation;
        let up = fixed.try_normalize().filter(|_| self.is_home(globe.id));
        globe.radius_m + up.and_then(|up| self.mission.terrain.height_along(up)).unwrap_or(0.0)
    }

    /// The height above the ground or, in a scene with no site, above its origin.
    pub fn clearance_m(&self, globe: Option<Globe>, placed: FramePose) -> f64 {
        let point_m = self.express(placed, self.ground_frame(globe)).translation;
        globe.map_or(point_m.y, |globe| point_m.length() - self.ground_radius_m(globe, globe.fixed, point_m))
    }

    /// The same pose, raised along the vertical if it is too low.
    pub fn above_ground(&self, globe: Option<Globe>, placed: FramePose) -> FramePose {
        let Some(body) = globe else { return placed };
        let lack_m = LOWEST_M - self.clearance_m(globe, placed);
        if lack_m <= 0.0 {
            return placed;
        }
        let mut pose = self.express(placed, body.fixed);
        pose.translation += pose.translation.normalize_or(DVec3::Z) * lack_m;
        FramePose { pose: self.express(FramePose { frame: body.fixed, pose }, placed.frame), ..placed }
    }

    pub fn prim_pose(&self, path: &str) -> Option<&'w SitePose> {
        self.world.get(self.world.resource::<PrimIndex>().get(path)?)
    }

    /// The pose of a prim, or of the vehicle that it stands for, and the axis of it that points ahead.
    pub fn followed(&self, path: &str) -> Option<(Pose, DVec3)> {
        let prim = self.world.resource::<PrimIndex>().get(path)?;
        let vehicle = self.world.resource::<Assemblies>().0.get(&prim).filter(|assembly| assembly.is_whole);
        let forward =
            vehicle.and_then(|assembly| Some(assembly.offset.rotation.conjugate() * assembly.forward?));
        // The -Z of a vehicle that was modelled Z-up points at the ground, and gives no heading.
        let is_z_up = vehicle
            .is_some_and(|assembly| (assembly.offset.rotation.conjugate() * assembly.up).z.abs() > 0.7);
        Some((assembly_pose(self.world, prim)?.now.pose, forward.filter(|_| is_z_up).unwrap_or(DVec3::NEG_Z)))
    }

    pub fn at_site(&self, pose: Pose) -> FramePose {
        FramePose { frame: self.frames.site, pose }
    }
}
