//! The simulation's frame tree, moved by the sky.

use bevy::prelude::*;
use big_space::prelude::CellCoord;
use perilune_frames::{
    BodyId, FrameError, FrameId, FrameTree, Motion, Pose, ReferenceFrame, ReferenceFrameIndex,
};
use perilune_sky::SkySample;

use crate::{Mission, SceneEntity, Sky, Tick, TickSet, clock};

/// Every frame, as of the committed sample. Frame velocities are per celestial second.
///
/// Beneath `World`, each body has an `EclipticJ2000` frame, and beneath that its `BodyFixed` one.
#[derive(Resource, Clone, Debug)]
pub struct Frames {
    /// The frames. Plugins may add their own, such as a ship's.
    pub tree: FrameTree,
    /// Finds the named ones.
    pub index: ReferenceFrameIndex<FrameId>,
    /// The frame of every prim: beneath the site's body-fixed frame, or `World` if there is no site.
    pub site: FrameId,
    bodies: Vec<(BodyId, FrameId, FrameId)>,
}

impl Frames {
    pub(crate) fn new(mission: &Mission, sky: &SkySample) -> Result<Self, FrameError> {
        let (mut tree, mut index, mut bodies) =
            (FrameTree::default(), ReferenceFrameIndex::default(), Vec::new());
        index.insert(ReferenceFrame::World, FrameTree::ROOT)?;
        let mut site = FrameTree::ROOT;
        if let Some(placed) = mission.site {
            for body in
                mission.ephemeris.bodies().iter().map(|body| body.id).filter(|id| sky.body(*id).is_some())
            {
                let inertial = tree.insert(FrameTree::ROOT, Motion::IDENTITY)?;
                let fixed = tree.insert(inertial, Motion::IDENTITY)?;
                index.insert(ReferenceFrame::EclipticJ2000 { center: body }, inertial)?;
                index.insert(ReferenceFrame::BodyFixed { body }, fixed)?;
                bodies.push((body, inertial, fixed));
            }
            let ground = index.get(ReferenceFrame::BodyFixed { body: placed.body })?;
            site = tree.insert(ground, Motion::at_rest(placed.pose))?;
        }
        let mut frames = Self { tree, index, site, bodies };
        frames.follow(sky);
        Ok(frames)
    }

    /// A body's `BodyFixed` frame.
    pub fn fixed(&self, body: BodyId) -> Result<FrameId, FrameError> {
        self.index.get(ReferenceFrame::BodyFixed { body })
    }

    /// A body's `EclipticJ2000` frame.
    pub fn inertial(&self, center: BodyId) -> Result<FrameId, FrameError> {
        self.index.get(ReferenceFrame::EclipticJ2000 { center })
    }

    /// A pose of any frame, in another.
    pub fn express(&self, placed: FramePose, frame: FrameId) -> Result<Pose, FrameError> {
        self.tree.convert_pose(placed.pose, placed.frame, frame)
    }

    /// Moves the bodies' frames to a sample's epoch. A body outside its kernel's span stays put.
    pub fn follow(&mut self, sky: &SkySample) {
        for &(body, inertial, fixed) in &self.bodies {
            let Some(Motion { pose, velocity, angular_velocity }) = sky.body(body) else { continue };
            let carried = Motion { velocity, ..Motion::at_rest(Pose::from_translation(pose.translation)) };
            let spinning = Motion { angular_velocity, ..Motion::at_rest(Pose::from_rotation(pose.rotation)) };
            // Both ids came from this tree.
            let _ = self.tree.set_motion(inertial, carried).and(self.tree.set_motion(fixed, spinning));
        }
    }
}

/// Places an entity that is not a prim, such as the camera or a terrain tile. Its parent, cell and
/// transform are derived from this, and change together when the frame does; its scale is its own.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(SceneEntity, Transform, CellCoord)]
pub struct FramePose {
    /// The frame that the pose is given in.
    pub frame: FrameId,
    /// The pose.
    pub pose: Pose,
}

/// Marks the one entity, with a [`FramePose`], that the scene is seen from.
#[derive(Component, Default, Debug)]
pub struct ActiveCamera;

fn follow_sky(sky: Res<Sky>, mut frames: ResMut<Frames>) {
    if sky.is_changed() {
        frames.follow(&sky);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Tick, follow_sky.in_set(TickSet::Clock).after(clock::advance));
}
