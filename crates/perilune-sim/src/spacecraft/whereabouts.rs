//! Where an instrument is between ticks.
//!
//! Most prims move on world time, and are interpolated. One aboard a spacecraft may cover a
//! quarter of an orbit in a tick, so it is placed from the trajectory at the epoch itself.

use bevy::{ecs::system::SystemParam, prelude::*};
use perilune_frames::Pose;
use perilune_sky::{Epoch, SkySample};

use super::Spacecraft;
use crate::{PrimParent, SitePose};

/// A pose this near the last one is the same, which keeps a parked vehicle's skyline.
const STILL_M: f64 = 1e-3;
const STILL_QUATERNION: f64 = 1e-5;
/// While an instrument moves on world time, it is sampled this many ticks apart.
const MOVING_NODE_TICKS: u64 = 15;

/// Finds prims' poses at any instant of the last step.
#[derive(SystemParam)]
pub struct Whereabouts<'w, 's> {
    poses: Query<'w, 's, &'static SitePose>,
    parents: Query<'w, 's, &'static PrimParent>,
    fleet: Query<'w, 's, (&'static Spacecraft, &'static SitePose)>,
}

impl Whereabouts<'_, '_> {
    /// A prim's pose in the site frame at a sample's epoch, which lies `share` through the last step.
    pub fn pose(&self, entity: Entity, sky: &SkySample, share: f64) -> Pose {
        self.pose_aboard(entity, sky).unwrap_or_else(|| self.site_pose(entity).at(share))
    }

    /// Whether a prim is a spacecraft or is carried by one.
    pub fn is_aboard(&self, entity: Entity) -> bool {
        self.carrier(entity).is_some()
    }

    /// False for a prim that has been removed, or whose trajectory does not cover the epoch.
    pub(crate) fn is_known(&self, entity: Entity, epoch: Epoch) -> bool {
        self.poses.contains(entity)
            && self.carrier(entity).is_none_or(|(spacecraft, _)| spacecraft.inertial(epoch).1)
    }

    pub(crate) fn site_pose(&self, entity: Entity) -> SitePose {
        self.poses.get(entity).copied().unwrap_or_default()
    }

    fn pose_aboard(&self, entity: Entity, sky: &SkySample) -> Option<Pose> {
        let (spacecraft, carrier) = self.carrier(entity)?;
        let mounting = self.site_pose(entity).now.pose.relative_to(carrier.now.pose);
        Some(spacecraft.to_site(spacecraft.inertial(sky.epoch()).0, sky).pose * mounting)
    }

    fn carrier(&self, entity: Entity) -> Option<(&Spacecraft, &SitePose)> {
        if self.fleet.is_empty() {
            return None;
        }
        std::iter::once(entity)
            .chain(self.parents.iter_ancestors(entity))
            .find_map(|link| self.fleet.get(link).ok())
    }
}

/// The pose that an instrument had when it was last sampled, and is taken to keep until the next time.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    entity: Entity,
    pose: Pose,
    /// The tick in which it was sampled.
    tick: u64,
}

impl Stance {
    pub(crate) fn new(entity: Entity, whereabouts: &Whereabouts) -> Self {
        Self { entity, pose: whereabouts.site_pose(entity).now.pose, tick: 0 }
    }

    pub(crate) fn entity(&self) -> Entity {
        self.entity
    }

    /// The stance `share` through the step that ended at `tick`.
    pub(crate) fn renewed(self, whereabouts: &Whereabouts, share: f64, tick: u64) -> Self {
        let pose = whereabouts.site_pose(self.entity).at(share);
        Self { pose: if self.matches(pose) { self.pose } else { pose }, tick, ..self }
    }

    /// The pose at a sample's epoch.
    pub(crate) fn pose(&self, whereabouts: &Whereabouts, sky: &SkySample) -> Pose {
        whereabouts.pose_aboard(self.entity, sky).unwrap_or(self.pose)
    }

    /// Whether the prim is still there.
    pub(crate) fn is_kept(&self, whereabouts: &Whereabouts) -> bool {
        self.matches(whereabouts.site_pose(self.entity).now.pose)
    }

    /// Whether the prim has left it on world time, and should be sampled now.
    pub(crate) fn is_left(&self, whereabouts: &Whereabouts, tick: u64) -> bool {
        let SitePose { now, before, .. } = whereabouts.site_pose(self.entity);
        // Once it rests, the next step may be a day long.
        let due = tick >= self.tick + MOVING_NODE_TICKS || before == now.pose;
        due && !self.matches(now.pose) && !whereabouts.is_aboard(self.entity)
    }

    fn matches(&self, pose: Pose) -> bool {
        self.pose.translation.abs_diff_eq(pose.translation, STILL_M)
            && self.pose.rotation.abs_diff_eq(pose.rotation, STILL_QUATERNION)
    }
}
