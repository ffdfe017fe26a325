//! Whether an instrument has moved far enough to be sampled afresh.

use bevy::prelude::Entity;
use perilune_frames::Pose;
use perilune_sky::SkySample;

use crate::{PrimPoses, SitePose};

/// While a prim moves on world time, it is sampled this many ticks apart.
const SAMPLE_TICKS: u64 = 15;

/// How far a prim may go and still count as unmoved, which keeps a parked vehicle's skyline.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    /// For what is aimed, such as a panel: 1 mm, and about a thousandth of a degree.
    Aimed,
    /// For what only looks out from a point, such as a probe: 5 cm, however it turns.
    Position,
}

/// The pose that a prim had when it was last sampled, and is taken to keep until the next time.
#[derive(Clone, Copy)]
pub struct MovementTracker {
    entity: Entity,
    tolerance: Tolerance,
    pose: Pose,
    /// The tick in which it was sampled.
    tick: u64,
}

impl MovementTracker {
    /// Starts from where the prim is now, which is at world tick `tick`.
    pub fn new(entity: Entity, poses: &PrimPoses, tolerance: Tolerance, tick: u64) -> Self {
        Self { entity, tolerance, pose: poses.site_pose(entity).now.pose, tick }
    }

    /// The prim that is tracked.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The tracker after a sample taken `share` through the step that ended at `tick`.
    pub fn resampled(self, poses: &PrimPoses, share: f64, tick: u64) -> Self {
        let pose = poses.site_pose(self.entity).at(share);
        Self { pose: if self.matches(pose) { self.pose } else { pose }, tick, ..self }
    }

    /// The pose as last sampled.
    pub fn held(&self) -> Pose {
        self.pose
    }

    /// The pose at a sample's epoch: the one held, unless the prim moves on celestial time.
    pub fn pose(&self, poses: &PrimPoses, sky: &SkySample) -> Pose {
        poses.pose_aboard(self.entity, sky).unwrap_or(self.pose)
    }

    /// Whether the prim is still where it was sampled.
    pub fn is_unmoved(&self, poses: &PrimPoses) -> bool {
        self.matches(poses.site_pose(self.entity).now.pose)
    }

    /// Whether the prim has moved on world time, and should be sampled now.
    pub fn needs_sample(&self, poses: &PrimPoses, tick: u64) -> bool {
        let SitePose { now, before, .. } = poses.site_pose(self.entity);
        // Once it rests, the next step may be a day long.
        let is_due = tick >= self.tick + SAMPLE_TICKS || before == now.pose;
        is_due && !self.matches(now.pose) && !poses.is_aboard(self.entity)
    }

    fn matches(&self, pose: Pose) -> bool {
        match self.tolerance {
            Tolerance::Aimed => {
                self.pose.translation.abs_diff_eq(pose.translation, 1e-3)
                    && self.pose.rotation.abs_diff_eq(pose.rotation, 1e-5)
            }
            Tolerance::Position => self.pose.translation.distance(pose.translation) < 0.05,
        }
    }
}
