//! Wheeled vehicles: turning a speed and a turn rate into joint targets.

use std::{collections::VecDeque, f64::consts::FRAC_PI_2};

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::TICK_S;
use perilune_frames::{Motion, Pose};

use super::{
    engine::Engine,
    joint::Motor,
    wheels::{Layout, Pivot},
};

/// How quickly the speed and the turn rate follow a command, so that the wheels keep their grip.
const ACCELERATION_MPS2: f64 = 0.5;
const TURN_ACCELERATION_RAD_S2: f64 = 0.5;
/// The fastest turn toward a waypoint, and the turn rate for each radian off course.
const ROUTE_TURN_RAD_S: f64 = 0.25;
const ROUTE_GAIN_PER_S: f64 = 0.8;
/// Wheels slip in a turn, so they are asked for more of one: this much more each second for each unit
/// of turn rate still lacking, up to a multiple that is larger where none of them steers.
const TRIM_GAIN_PER_S: f64 = 2.0;
const MOST_TRIM: f64 = 0.25;
const MOST_SKID_TRIM: f64 = 4.0;

/// Marks the chassis of a wheeled vehicle, which takes [`Drive`](super::Drive).
#[derive(Component, Debug)]
pub struct Vehicle;

/// Points of the site frame to drive through.
pub struct Route {
    pub points_m: VecDeque<DVec3>,
    pub speed_mps: f64,
    pub radius_m: f64,
}

pub struct Wheeled {
    pub layout: Layout,
    /// The speed and the turn rate asked for. Until there are any, the authored drives act.
    pub wanted: Option<[f64; 2]>,
    pub route: Option<Route>,
    pub odometer_m: f64,
    eased: [f64; 2],
    trim_rad_s: f64,
}

impl Wheeled {
    pub fn new(layout: Layout) -> Self {
        Self { layout, wanted: None, route: None, odometer_m: 0.0, eased: [0.0; 2], trim_rad_s: 0.0 }
    }

    /// Brakes the wheels if they are all authored to stand still, on drives that reach their greatest
    /// torque below 1 rad/s. Dampers alone would let the vehicle creep down any slope.
    pub fn park(&self, engine: &mut Engine) {
        let holds = |motor: &Motor| {
            motor.velocity == 0.0 && motor.stiffness == 0.0 && motor.damping >= motor.most_effort
        };
        if self
            .layout
            .wheels
            .iter()
            .all(|wheel| wheel.axle.motor(engine).is_some_and(|(motor, _)| holds(motor)))
        {
            for wheel in &self.layout.wheels {
                wheel.axle.motor(engine).into_iter().for_each(|(motor, _)| motor.braked = true);
            }
        }
    }

    /// Forgets what it was asked to do, and brakes at once.
    pub fn stop(&mut self) {
        (self.wanted, self.route, self.eased, self.trim_rad_s) = (Some([0.0; 2]), None, [0.0; 2], 0.0);
    }

    /// Stops setting its joints' targets, if this is one of them.
    pub fn release(&mut self, joint: Entity) {
        let mut pivots =
            self.layout.wheels.iter().flat_map(|wheel| wheel.steering.into_iter().chain([wheel.axle]));
        if pivots.any(|pivot| pivot.joint == joint) {
            (self.wanted, self.route) = (None, None);
        }
    }

    /// The speed along its heading, and the turn rate to the left.
    pub fn rates(&self, motion: Motion) -> [f64; 2] {
        let turn = motion.pose.rotation;
        let velocity = motion.velocity + motion.angular_velocity.cross(turn * self.layout.middle_m);
        [velocity.dot(turn * self.layout.forward), motion.angular_velocity.dot(turn * self.layout.up)]
    }

    /// The level vector from the vehicle to its next waypoint.
    pub fn to_waypoint(&self, site_pose: Pose, vertical: DVec3) -> Option<DVec3> {
        Some(
            (*self.route.as_ref()?.points_m.front()? - site_pose.transform_point(self.layout.middle_m))
                .reject_from_normalized(vertical),
        )
    }

    pub fn navigate(&mut self, site_pose: Pose, vertical: DVec3) {
        while let (Some(ahead), Some(route)) = (self.to_waypoint(site_pose, vertical), &mut self.route) {
            if ahead.length() <= route.radius_m {
                route.points_m.pop_front();
                self.wanted = Some([0.0; 2]);
                continue;
            }
            let heading = site_pose.rotation * self.layout.forward;
            let off_course = heading.cross(ahead).dot(vertical).atan2(heading.dot(ahead));
            // It slows to turn sharply, and to stop at the end.
            let stopping = if route.points_m.len() == 1 {
                (ACCELERATION_MPS2 * ahead.length()).sqrt()
            } else {
                f64::INFINITY
            };
            let speed_mps = route.speed_mps.min(stopping) * (1.5 * off_course.abs()).min(FRAC_PI_2).cos();
            self.wanted =
                Some([speed_mps, (ROUTE_GAIN_PER_S * off_course).clamp(-ROUTE_TURN_RAD_S, ROUTE_TURN_RAD_S)]);
            return;
        }
    }

    pub fn set_targets(&mut self, engine: &mut Engine, motion: Motion, wanted: [f64; 2]) {
        // One share for both keeps the path's curvature as they change.
        let change = [wanted[0] - self.eased[0], wanted[1] - self.eased[1]];
        let ticks =
            (change[0].abs() / ACCELERATION_MPS2).max(change[1].abs() / TURN_ACCELERATION_RAD_S2) / TICK_S;
        self.eased =
            if ticks > 1.0 { [0, 1].map(|part| self.eased[part] + change[part] / ticks) } else { wanted };
        let [speed_mps, turn_rad_s] = self.eased;
        let skids = self.layout.wheels.iter().all(|wheel| wheel.steering.is_none());
        let (lacking, most) = (
            turn_rad_s - self.rates(motion)[1],
            turn_rad_s.abs() * if skids { MOST_SKID_TRIM } else { MOST_TRIM },
        );
        self.trim_rad_s = (self.trim_rad_s + TRIM_GAIN_PER_S * lacking * TICK_S).clamp(-most, most);
        let (turn, left) = (motion.pose.rotation, self.layout.up.cross(self.layout.forward));
        for wheel in &self.layout.wheels {
            let velocity = self.layout.forward * speed_mps
                + self.layout.up.cross(wheel.hub_m - self.layout.middle_m) * (turn_rad_s + self.trim_rad_s);
            let axis = |pivot: Pivot| {
                pivot.pose(engine).map(|pose| turn.conjugate() * pose.rotation * DVec3::X * pivot.sign())
            };
            let (axle, kingpin) = (axis(wheel.axle), wheel.steering.and_then(axis));
            if let (Some(axle), Some((motor, _))) = (axle, wheel.axle.motor(engine)) {
                // The wheel gives what it can along the way that it points now.
                motor.velocity =
                    velocity.dot(axle.cross(self.layout.up).normalize_or_zero()) / wheel.radius_m;
                (motor.braked, motor.stiffness) = (self.eased == [0.0; 2], 0.0);
            }
            let steering =
                wheel.steering.filter(|_| velocity.length() > 1e-6).and_then(|pivot| pivot.motor(engine));
            if let (Some(kingpin), Some((motor, limit))) = (kingpin, steering) {
                let [low, high] = limit.unwrap_or([-FRAC_PI_2, FRAC_PI_2]);
                motor.position = ((velocity.dot(left) / velocity.dot(self.layout.forward)).atan()
                    * kingpin.dot(self.layout.up).signum())
                .clamp(low, high);
            }
        }
    }
}
