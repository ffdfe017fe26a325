//! Lines that explain a picture. Each is converted into one frame before it is built.

use bevy::prelude::*;
use perilune_frames::{BodyId, Pose};
use perilune_render::Line;
use perilune_sim::{FramePose, Frames};

use crate::ViewPoint;

const EARTH_LINE: [f32; 4] = [0.2, 0.55, 1.0, 0.9];

/// Which lines are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guides {
    /// Each spacecraft's path, in the frame that it names.
    pub paths: bool,
    /// The line from the site to the Earth's centre.
    pub earth_line: bool,
}

impl Default for Guides {
    fn default() -> Self {
        Self { paths: true, earth_line: false }
    }
}

impl Guides {
    pub(crate) fn lines(self, world: &mut World, view: &ViewPoint) -> Vec<Line> {
        self.earth_line.then(|| earth_line(world, view)).flatten().into_iter().collect()
    }
}

fn earth_line(world: &World, view: &ViewPoint) -> Option<Line> {
    let frames = world.resource::<Frames>();
    let origin_of = |frame| {
        let pose = frames.express(FramePose { frame, pose: Pose::IDENTITY }, view.placed.frame).ok()?;
        Some(view.placed.pose.inverse_transform_point(pose.translation))
    };
    Some(Line {
        points: vec![origin_of(frames.site)?, origin_of(frames.fixed(BodyId::EARTH).ok()?)?],
        colour: EARTH_LINE,
    })
}
