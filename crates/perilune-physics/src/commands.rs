//! The commands that act on bodies, joints and avatars.
//!
//! Each `path` of a body may name the body, any prim in it, or a prim that holds one assembly of jointed bodies.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Clock, Frames, Mission, TypedCommand};
use perilune_frames::{Code, Diagnostic, Motion};
use serde::Deserialize;

use super::{
    bridge,
    target::{bounded, bounded_vector, with_target},
};

pub(crate) const FASTEST_TURN_DPS: f64 = 720.0;
const FASTEST_WALK_MPS: f64 = 20.0;
const LARGEST_EFFORT: f64 = 1e15;

/// Pushes a body at its centre of mass until told otherwise. The force turns with the body.
#[derive(Clone, Debug, Deserialize)]
pub struct Thrust {
    /// The path of the body, of a prim in it, or of a prim that holds one assembly.
    pub path: String,
    /// The force, in the body's own axes.
    pub force_n: [f64; 3],
}

impl TypedCommand for Thrust {
    const NAME: &'static str = "Thrust";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        exert(world, &self.path, 0, bounded_vector("force_n", self.force_n, LARGEST_EFFORT)?)
    }
}

/// Twists a body until told otherwise. The torque turns with the body.
#[derive(Clone, Debug, Deserialize)]
pub struct Torque {
    /// The path of the body, of a prim in it, or of a prim that holds one assembly.
    pub path: String,
    /// The torque, about the body's own axes.
    pub torque_nm: [f64; 3],
}

impl TypedCommand for Torque {
    const NAME: &'static str = "Torque";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        exert(world, &self.path, 1, bounded_vector("torque_nm", self.torque_nm, LARGEST_EFFORT)?)
    }
}

fn exert(world: &mut World, path: &str, part: usize, effort: DVec3) -> Result<(), Diagnostic> {
    with_target(world, path, |target| {
        target.require_free()?;
        let place = target.body()?;
        if std::mem::replace(&mut target.dynamics.bodies[place].thrust[part], effort) != effort {
            target.dynamics.rest.wake();
        }
        Ok(())
    })
}

/// Sets the velocity of a body's centre of mass. All that is jointed to it moves with it, rigidly.
#[derive(Clone, Debug, Deserialize)]
pub struct SetVelocity {
    /// The path of the body, of a prim in it, or of a prim that holds one assembly.
    pub path: String,
    /// The velocity of the centre of mass, in the site frame.
    pub velocity_mps: [f64; 3],
    /// The spin, in the site frame: zero unless given.
    pub angular_velocity_dps: Option<[f64; 3]>,
}

impl TypedCommand for SetVelocity {
    const NAME: &'static str = "SetVelocity";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let velocity = bounded_vector("velocity_mps", self.velocity_mps, 5e4)?;
        let spin =
            bounded_vector("angular_velocity_dps", self.angular_velocity_dps.unwrap_or_default(), 1e5)?
                .map(f64::to_radians);
        with_target(world, &self.path, |target| {
            target.require_free()?;
            let (body, frames) = (&target.dynamics.bodies[target.body()?], target.world.resource::<Frames>());
            let centre_m = target.dynamics.site_motion(frames, body).pose.transform_point(body.mass.centre_m);
            let rigid = |Motion { pose, .. }| Motion {
                pose,
                velocity: velocity + spin.cross(pose.translation - centre_m),
                angular_velocity: spin,
            };
            target.dynamics.change_motion(frames, body.group, frames.site, rigid);
            Ok(())
        })?;
        bridge::settle(world);
        Ok(())
    }
}

/// Changes the targets of a joint's drive, in degrees or metres whatever the stage's units.
#[derive(Clone, Debug, Deserialize)]
pub struct SetJointTarget {
    /// The path of the joint.
    pub path: String,
    /// The position that the drive's stiffness pulls toward.
    pub position: Option<f64>,
    /// The velocity that the drive's damping pulls toward, per second.
    pub velocity: Option<f64>,
    /// The axis to drive, such as `rotZ`, for a joint that has several.
    pub axis: Option<String>,
}

impl TypedCommand for SetJointTarget {
    const NAME: &'static str = "SetJointTarget";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let position = self.position.map(|position| bounded("position", position, 1e9)).transpose()?;
        let velocity = self.velocity.map(|velocity| bounded("velocity", velocity, 1e5)).transpose()?;
        with_target(world, &self.path, |target| {
            let place = target
                .freedom(self.axis.as_deref())?
                .ok_or_else(|| target.refusal(Code::Missing, "does not have one free axis; give `axis`"))?;
            let undriven = target.error("has no drive on that axis; add PhysicsDriveAPI");
            let freedom = target
                .dynamics
                .engine
                .joints_mut()
                .get_mut(target.prim)
                .map(|joint| &mut joint.freedoms[place]);
            let (angular, motor) = freedom
                .and_then(|freedom| Some((freedom.coordinate.is_angular(), freedom.motor.as_mut()?)))
                .ok_or(undriven)?;
            let convert = |value: f64| if angular { value.to_radians() } else { value };
            (motor.position, motor.velocity) =
                (position.map_or(motor.position, convert), velocity.map_or(motor.velocity, convert));
            motor.braked = false;
            target.dynamics.vehicles.iter_mut().for_each(|vehicle| vehicle.release(target.prim));
            target.dynamics.rest.wake();
            Ok(())
        })
    }
}

/// Walks an avatar until told otherwise.
#[derive(Clone, Debug, Deserialize)]
pub struct Walk {
    /// The path of the avatar.
    pub path: String,
    /// The speed ahead, which is negative to go back.
    pub forward_mps: f64,
    /// The speed to the right, which is negative to step left.
    #[serde(default)]
    pub right_mps: f64,
    /// The turn rate, which is positive to the left.
    #[serde(default)]
    pub turn_dps: f64,
}

impl TypedCommand for Walk {
    const NAME: &'static str = "Walk";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (forward, right) = (
            bounded("forward_mps", self.forward_mps, FASTEST_WALK_MPS)?,
            bounded("right_mps", self.right_mps, FASTEST_WALK_MPS)?,
        );
        let turn_rad_s = bounded("turn_dps", self.turn_dps, FASTEST_TURN_DPS)?.to_radians();
        with_target(world, &self.path, |target| {
            let index = target.walker()?;
            target.dynamics.walkers[index].gait = (DVec3::new(right, 0.0, -forward), turn_rad_s);
            Ok(())
        })
    }
}

/// Makes an avatar jump, if it is on its feet.
#[derive(Clone, Debug, Deserialize)]
pub struct Jump {
    /// The path of the avatar.
    pub path: String,
    /// The upward speed as the avatar leaves the ground.
    pub speed_mps: f64,
}

impl TypedCommand for Jump {
    const NAME: &'static str = "Jump";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let speed_mps = bounded("speed_mps", self.speed_mps, FASTEST_WALK_MPS)?;
        with_target(world, &self.path, |target| {
            let index = target.walker()?;
            target.dynamics.walkers[index].rise_mps.get_or_insert(speed_mps);
            Ok(())
        })
    }
}

/// Chooses the frame in which bodies touch. Every body stays where it is.
#[derive(Clone, Debug, Deserialize)]
pub struct SetPhysicsFrame {
    /// The path of a prim with `perilune:frame:radius`, or the site root, or `site`.
    pub path: String,
}

impl TypedCommand for SetPhysicsFrame {
    const NAME: &'static str = "SetPhysicsFrame";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let scene = world.resource::<Mission>().scene.clone();
        let root = scene
            .site
            .as_ref()
            .map(|site| scene.prim(site.prim))
            .or(scene.prims.first())
            .map_or("", |root| &root.path);
        let to_site = self.path == "site" || (scene.site.is_some() && self.path == root);
        with_target(world, if to_site { root } else { &self.path }, |target| {
            let carried = target
                .dynamics
                .spaces
                .carriers
                .iter()
                .find(|carrier| carrier.prim == target.prim)
                .map(|carrier| carrier.frame);
            let frame = if to_site { Some(target.dynamics.spaces.site) } else { carried };
            let frame =
                frame.ok_or_else(|| target.error("carries no frame; set perilune:frame:radius on it"))?;
            if !to_site && target.world.resource::<Clock>().celestial.rate() != 1.0 {
                return Err(Diagnostic::new(
                    Code::Conflict,
                    "physics can leave the site frame only at a rate of 1",
                ));
            }
            target.dynamics.activate(target.world.resource(), target.world.resource(), frame);
            Ok(())
        })?;
        bridge::settle(world);
        Ok(())
    }
}
