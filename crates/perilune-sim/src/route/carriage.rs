//! The motion of one part of a vehicle along its course.

use std::sync::Arc;

use bevy::prelude::Entity;
use glam::{DQuat, DVec3};
use perilune_core::{CelestialMotion, GroundMotion, Stage};
use perilune_frames::{Motion, Pose};
use perilune_sky::{Epoch, SkySample};

use super::course::{Course, Progress, sunk};

/// Velocities are differences over this share of a stage.
const DIFFERENCE: f64 = 1e-3;

/// A wheel's axle, in its vehicle's footprint.
#[derive(Clone, Copy)]
pub(super) struct Axle {
    pub hub_m: DVec3,
    /// The wheel turns about this as it rolls forward.
    pub axis: DVec3,
    pub radius_m: f64,
}

/// A vehicle's own prim, or one of its bodies.
pub(super) struct Carriage {
    pub vehicle: Entity,
    pub course: Arc<Course>,
    /// Its pose in the footprint, before any wheel has turned.
    pub mounting: Pose,
    pub axle: Option<Axle>,
}

impl Carriage {
    fn pose_at(&self, progress: &Progress) -> Pose {
        let turned = self.axle.map_or(Pose::IDENTITY, |Axle { hub_m, axis, radius_m }| {
            let turn = DQuat::from_axis_angle(axis, progress.of(|station| station.rolled_m) / radius_m);
            Pose::new(hub_m, turn) * Pose::from_translation(-hub_m)
        });
        self.course.footprint(progress) * turned * self.mounting
    }
}

impl CelestialMotion for Carriage {
    fn motion(&self, sky: &SkySample) -> Motion {
        let now = self.course.progress(sky.epoch());
        let pose = self.pose_at(&now);
        if !now.is_moving {
            return Motion::at_rest(pose);
        }
        let share = now.share.min(1.0 - DIFFERENCE);
        let [from, to] = [share, share + DIFFERENCE].map(|share| self.pose_at(&Progress { share, ..now }));
        Motion {
            pose,
            ..Motion::between(from, to, DIFFERENCE * now.ends[1].epoch.since_s(now.ends[0].epoch))
        }
    }

    /// It waits at the first point before the route begins, and at the last after it ends.
    fn covers(&self, _: Epoch) -> bool {
        true
    }

    fn on_ground(&self) -> Option<&dyn GroundMotion> {
        Some(self)
    }
}

impl GroundMotion for Carriage {
    fn vehicle(&self) -> Entity {
        self.vehicle
    }

    fn pose(&self, epoch: Epoch) -> Pose {
        self.pose_at(&self.course.progress(epoch))
    }

    fn stage(&self, epoch: Epoch) -> Option<Stage> {
        let Progress { ends, share, is_moving, .. } = self.course.progress(epoch);
        is_moving.then(|| Stage {
            ends: ends.map(|end| sunk(end.footprint, end.sinkage_m) * self.mounting),
            share,
        })
    }
}
