//! Avatars: kinematic walkers, moved by one sweep of a capsule each tick.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{Mission, TICK_S};
use perilune_frames::{FrameId, Motion, Pose};

use super::engine::Engine;

pub const HEIGHT_M: f64 = 1.8;
const RADIUS_M: f64 = 0.3;
/// The cosine of the steepest slope that can be stood on, 40 degrees.
const FOOTING: f64 = 0.766;

/// Marks a prim with `perilune:avatar`, which takes [`Walk`](super::Walk) and [`Jump`](super::Jump).
/// Its origin is at its feet, and it faces its -Z.
#[derive(Component, Debug)]
pub struct Avatar;

pub struct Walker {
    pub prim: Entity,
    pub frame: FrameId,
    pub motion: Motion,
    /// The velocity asked for, in its own axes, and the turn rate to the left.
    pub gait: (DVec3, f64),
    /// Its upward speed while it is off the ground.
    pub rise_mps: Option<f64>,
}

/// One sweep, in the physics frame.
struct Sweep {
    centre: Pose,
    walk: DVec3,
    rise_mps: f64,
    up: DVec3,
}

impl Walker {
    pub fn new(prim: Entity, frame: FrameId, motion: Motion) -> Self {
        Self { prim, frame, motion, gait: (DVec3::ZERO, 0.0), rise_mps: Some(0.0) }
    }

    /// Puts it somewhere, from where it falls to its feet.
    pub fn place(&mut self, frame: FrameId, motion: Motion) {
        (self.frame, self.motion, self.rise_mps) = (frame, motion, Some(0.0));
    }

    /// Raises it out of the ground, through which it would fall for ever, and says by how much. It
    /// must be in the site frame.
    pub fn raise_above_ground(&mut self, mission: &Mission) -> f64 {
        let feet = self.motion.pose.translation;
        let is_buried = mission.clearance_m(feet).is_some_and(|above_m| above_m < 0.0);
        let raised = mission.on_ground(feet.x, feet.z, 0.0).filter(|_| is_buried).unwrap_or(feet);
        self.motion.pose.translation = raised;
        raised.y - feet.y
    }

    pub fn is_idle(&self) -> bool {
        self.gait == (DVec3::ZERO, 0.0)
            && self.rise_mps.is_none()
            && self.motion == Motion::at_rest(self.motion.pose)
    }

    pub fn step(&mut self, engine: &mut Engine, gravity: DVec3) {
        let Pose { translation: feet, rotation } = self.motion.pose;
        let up = (-gravity).try_normalize().unwrap_or(rotation * DVec3::Y);
        let upright = DQuat::from_rotation_arc(rotation * DVec3::Y, up) * rotation;
        let rotation = (DQuat::from_axis_angle(up, self.gait.1 * TICK_S) * upright).normalize();
        let walk = rotation * self.gait.0;
        let mut moved = feet;
        if walk != DVec3::ZERO || self.rise_mps.is_some() {
            // On foot it presses down hard enough to stay on any slope that it could stand on.
            let falling = self.rise_mps.map(|rise_mps| rise_mps - gravity.length() * TICK_S / 2.0);
            let sweep = Sweep {
                centre: Pose::new(feet + up * (HEIGHT_M / 2.0), rotation),
                walk,
                rise_mps: falling.unwrap_or(-walk.length() - 0.5),
                up,
            };
            let Ok((centre, velocity, landed)) = engine.world_mut().run_system_cached_with(slide, sweep)
            else {
                return;
            };
            moved = centre - up * (HEIGHT_M / 2.0);
            self.rise_mps = (!landed).then(|| {
                falling.map_or(0.0, |falling| falling.min(velocity.dot(up)) - gravity.length() * TICK_S / 2.0)
            });
        }
        let (velocity, angular_velocity) = ((moved - feet) / TICK_S, up * self.gait.1);
        self.motion = Motion { pose: Pose::new(moved, rotation), velocity, angular_velocity };
    }
}

/// Where a sweep ends, the velocity left, and whether it found footing.
fn slide(In(Sweep { centre, walk, rise_mps, up }): In<Sweep>, mover: MoveAndSlide) -> (DVec3, DVec3, bool) {
    let (shape, mut landed) = (Collider::capsule(RADIUS_M, HEIGHT_M - 2.0 * RADIUS_M), false);
    let (tick, config, filter) =
        (Duration::from_secs_f64(TICK_S), MoveAndSlideConfig::default(), SpatialQueryFilter::DEFAULT);
    let end = mover.move_and_slide(
        &shape,
        centre.translation,
        centre.rotation,
        walk + up * rise_mps,
        tick,
        &config,
        &filter,
        |hit| {
            let normal = hit.normal.as_dvec3();
            if normal.dot(up) >= FOOTING && rise_mps <= 0.0 {
                // It keeps its level speed and heading on a slope, rather than sliding down it.
                (*hit.velocity, landed) = (walk - up * (walk.dot(normal) / up.dot(normal)), true);
            } else if let Ok(wall) = Dir3::new(normal.reject_from_normalized(up).as_vec3())
                && normal.dot(walk) < 0.0
                && normal.dot(up) > 0.0
            {
                *hit.normal = wall;
            }
            MoveAndSlideHitResponse::Accept
        },
    );
    (end.position, end.projected_velocity, landed)
}
