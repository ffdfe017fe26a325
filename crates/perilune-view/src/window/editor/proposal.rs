//! A pose and scale that the user has in mind, in f64 in the active physics frame.

use bevy::prelude::*;
use glam::{DAffine3, DVec3};
use perilune_core::assembly_pose;
use perilune_frames::{FrameId, Pose};
use perilune_sim::{
    FramePose, Frames, Mission, SimulationPresentationTime, edit::TransformEntity,
    physics::ActivePhysicsFrame,
};

use crate::{Lens, ViewPoint};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Proposal {
    pub frame: FrameId,
    pub pose: Pose,
    pub scale: DVec3,
    /// Only what has changed is sent, so that turning a prim leaves its authored position alone.
    original: (Pose, DVec3),
}

/// The camera as drawn, in a proposal's frame. It is taken afresh for each use, so the floating
/// origin may shift and the camera change grids during a drag.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub pose: Pose,
    pub lens: Lens,
}

impl Proposal {
    /// A prim as it stands, or the vehicle that it stands for.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let (frames, placed) = (world.resource::<Frames>(), assembly_pose(world, entity)?);
        let frame = world.resource::<ActivePhysicsFrame>().get(frames);
        let pose = frames.express(FramePose { frame: frames.site, pose: placed.now.pose }, frame).ok()?;
        Some(Self {
            frame,
            pose,
            scale: placed.stretch.diagonal(),
            original: (pose, placed.stretch.diagonal()),
        })
    }

    /// Its frame's pose in the site frame.
    fn frame_in_site(&self, world: &World) -> Option<Pose> {
        let frames = world.resource::<Frames>();
        frames.express(FramePose { frame: self.frame, pose: Pose::IDENTITY }, frames.site).ok()
    }

    pub fn in_site(&self, world: &World) -> Option<Pose> {
        Some(self.frame_in_site(world)? * self.pose)
    }

    pub fn view(&self, world: &World) -> Option<Eye> {
        let view = world.get_resource::<ViewPoint>()?;
        Some(Eye { pose: view.in_site.relative_to(self.frame_in_site(world)?), lens: view.lens })
    }

    /// The same, as far above the ground as `other` is. Where there is no ground it stays.
    pub fn at_clearance_of(self, world: &World, other: &Self) -> Self {
        let mission = world.resource::<Mission>();
        let grounded = || {
            let (point_m, clearance_m) =
                (self.in_site(world)?.translation, mission.clearance_m(other.in_site(world)?.translation)?);
            Some(self.frame_in_site(world)?.inverse_transform_point(mission.on_ground(
                point_m.x,
                point_m.z,
                clearance_m,
            )?))
        };
        Self { pose: Pose { translation: grounded().unwrap_or(self.pose.translation), ..self.pose }, ..self }
    }

    /// What carries the prim, as it is drawn, to here, in the site frame.
    pub fn shift(&self, world: &World, entity: Entity) -> Option<DAffine3> {
        let placed = assembly_pose(world, entity)?;
        let drawn = placed.at(world.resource::<SimulationPresentationTime>().share);
        let growth = DAffine3::from_scale(self.scale / placed.stretch.diagonal());
        Some(self.in_site(world)?.to_affine() * growth * drawn.inverse().to_affine())
            .filter(DAffine3::is_finite)
    }

    /// The command that makes it so, unless nothing has changed.
    pub fn command(&self, world: &World, path: String) -> Option<TransformEntity> {
        let (placed, (pose, scale)) = (self.in_site(world)?, self.original);
        ((self.pose, self.scale) != self.original).then(|| TransformEntity {
            path,
            position_m: (self.pose.translation != pose.translation).then_some(placed.translation.to_array()),
            rotation: (self.pose.rotation != pose.rotation).then_some(placed.rotation.to_array()),
            scale: (self.scale != scale).then_some(self.scale.to_array()),
            ..TransformEntity::default()
        })
    }
}
