//! The frames that a body can be in: the site's, its body's inertial one, and those that prims carry.

use std::sync::Arc;

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{Frames, Mission, TICK_S};
use perilune_frames::{Code, Diagnostic, FrameId, Motion, Pose};

use super::gravity::Gravity;

/// How far above the site contacts reach, unless the scene says otherwise.
const DEFAULT_CEILING_M: f64 = 20_000.0;
/// How far from the site they reach. Beyond this its grid leans too far from the ground.
pub const RANGE_M: f64 = 200_000.0;
/// A body leaves a frame this many times as far out as it enters.
const HYSTERESIS: f64 = 1.1;

/// The frame in which bodies touch. Those in any other coast.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct ActivePhysicsFrame(pub(super) Option<FrameId>);

impl ActivePhysicsFrame {
    /// The frame, which is the site's until [`SetPhysicsFrame`](super::SetPhysicsFrame) picks another.
    pub fn get(&self, frames: &Frames) -> FrameId {
        self.0.unwrap_or(frames.site)
    }
}

/// A prim that carries a frame, such as a ship.
pub struct Carrier {
    pub prim: Entity,
    pub path: Arc<str>,
    pub frame: FrameId,
    radius_m: f64,
    /// In the site frame, at the end of the step.
    motion: Motion,
    acceleration: DVec3,
    angular_acceleration: DVec3,
}

pub struct Spaces {
    pub site: FrameId,
    pub active: FrameId,
    /// Whether the active frame has changed since the followers were last placed in it.
    pub switched: bool,
    pub carriers: Vec<Carrier>,
    pub gravity: Gravity,
    inertial: Option<FrameId>,
    /// The spin of the site's body, in the site's axes.
    spin: DVec3,
    ceiling_m: f64,
}

impl Spaces {
    pub fn new(mission: &Mission, frames: &Frames) -> Result<Self, Diagnostic> {
        let gravity = Gravity::new(mission)?;
        let inertial = mission
            .site
            .filter(|_| gravity.is_natural())
            .map(|site| frames.inertial(site.body))
            .transpose()?;
        let root = mission.scene.site.as_ref().map(|site| mission.scene.prim(site.prim));
        let ceiling_m = root
            .map(|root| root.number("perilune:physics:ceiling"))
            .transpose()?
            .flatten()
            .unwrap_or(DEFAULT_CEILING_M);
        if let Some(root) = root.filter(|_| ceiling_m <= 0.0) {
            let problem =
                format!("`perilune:physics:ceiling` is {ceiling_m}; give a height above 0, in metres");
            let error = root.diagnostic(Code::InvalidValue, problem);
            return Err(error.clone().at_attribute("perilune:physics:ceiling").worded(error));
        }
        let spin = inertial
            .map(|inertial| frames.tree.convert(Motion::IDENTITY, inertial, frames.site))
            .transpose()?;
        let spin = spin.map_or(DVec3::ZERO, |seen| -seen.angular_velocity);
        Ok(Self {
            site: frames.site,
            active: frames.site,
            switched: false,
            carriers: Vec::new(),
            gravity,
            inertial,
            spin,
            ceiling_m,
        })
    }

    pub fn add_carrier(
        &mut self,
        frames: &mut Frames,
        prim: Entity,
        path: Arc<str>,
        radius_m: f64,
        motion: Motion,
    ) -> Result<(), Diagnostic> {
        let (frame, none) = (frames.tree.insert(self.site, motion)?, DVec3::ZERO);
        self.carriers.push(Carrier {
            prim,
            path,
            frame,
            radius_m,
            motion,
            acceleration: none,
            angular_acceleration: none,
        });
        Ok(())
    }

    pub fn carrier(&self, frame: FrameId) -> Option<&Carrier> {
        self.carriers.iter().find(|carrier| carrier.frame == frame)
    }

    /// Moves each carried frame on to the step's end, from its prim's motion at the start.
    pub fn advance(&mut self, frames: &mut Frames, rate: f64, motion_of: impl Fn(Entity) -> Option<Motion>) {
        for carrier in &mut self.carriers {
            let Some(start) = motion_of(carrier.prim) else { continue };
            carrier.acceleration = (start.velocity - carrier.motion.velocity) / TICK_S;
            carrier.angular_acceleration =
                (start.angular_velocity - carrier.motion.angular_velocity) / TICK_S;
            let turned =
                (DQuat::from_scaled_axis(start.angular_velocity * TICK_S) * start.pose.rotation).normalize();
            carrier.motion =
                Motion { pose: Pose::new(start.pose.translation + start.velocity * TICK_S, turned), ..start };
            // The tree's velocities are per celestial second.
            let per_second = if rate > 0.0 { rate.recip() } else { 0.0 };
            let (velocity, angular_velocity) =
                (start.velocity * per_second, start.angular_velocity * per_second);
            let _ = frames
                .tree
                .set_motion(carrier.frame, Motion { velocity, angular_velocity, ..carrier.motion });
        }
    }

    /// The frame that something at this point of the site frame belongs in, given the one it is in.
    pub fn frame_at(&self, point_m: DVec3, present: FrameId) -> FrameId {
        let slack = |frame| if frame == present { HYSTERESIS } else { 1.0 };
        let holds = |carrier: &&Carrier| {
            carrier.motion.pose.translation.distance(point_m) < carrier.radius_m * slack(carrier.frame)
        };
        if let Some(carrier) =
            self.carrier(present).filter(holds).or_else(|| self.carriers.iter().find(holds))
        {
            return carrier.frame;
        }
        let (Some(inertial), Some(centre_m)) = (self.inertial, self.gravity.centre_m) else {
            return self.site;
        };
        let (altitude_m, slack) = (point_m.distance(centre_m) - centre_m.length(), slack(self.site));
        if altitude_m < self.ceiling_m * slack && point_m.length() < RANGE_M.max(self.ceiling_m) * slack {
            self.site
        } else {
            inertial
        }
    }

    /// The acceleration of a free point, and of a free body's spin, as a frame sees them.
    pub fn field(&self, frame: FrameId, point_m: DVec3, velocity: DVec3, body_spin: DVec3) -> (DVec3, DVec3) {
        let Some(carrier) = self.carrier(frame) else {
            return (
                if frame == self.site { self.gravity.at(point_m) } else { self.gravity.point_mass(point_m) },
                DVec3::ZERO,
            );
        };
        let Motion { pose, velocity: ship_velocity, angular_velocity } = carrier.motion;
        let (inward, from_centre) =
            (pose.rotation.conjugate(), pose.translation - self.gravity.centre_m.unwrap_or_default());
        // A ship in orbit owes much of its path in the site frame to that frame's own turning.
        let ship = carrier.acceleration + self.spin.cross(2.0 * ship_velocity + self.spin.cross(from_centre));
        let (spin, spin_up) =
            (inward * (angular_velocity + self.spin), inward * carrier.angular_acceleration);
        let apparent = spin.cross(2.0 * velocity + spin.cross(point_m)) + spin_up.cross(point_m);
        (
            inward * (self.gravity.at(pose.transform_point(point_m)) - ship) - apparent,
            -spin_up - spin.cross(body_spin),
        )
    }

    /// What scripts call a frame.
    pub fn name(&self, frame: FrameId) -> &str {
        self.carrier(frame)
            .map_or(if frame == self.site { "site" } else { "inertial" }, |carrier| &carrier.path)
    }
}

/// A motion in another frame, with both frames' own velocities and spins.
pub fn convert(frames: &Frames, motion: Motion, from: FrameId, to: FrameId) -> Motion {
    // Every frame here came from this tree, which never loses one.
    if from == to { motion } else { frames.tree.convert(motion, from, to).unwrap_or(motion) }
}
