//! Wheeled vehicles: finding their wheels, and turning a speed and a turn rate into joint targets.

use std::{collections::VecDeque, f64::consts::FRAC_PI_2};

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Frames, TICK_S};
use perilune_frames::{Motion, Pose};

use super::{
    engine::Engine,
    joint::{Coordinate, Joint, Motor},
    state::Live,
    usd::to_parry,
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

/// A revolute joint, and which of its ends is the one away from the chassis.
#[derive(Clone, Copy)]
struct Pivot {
    joint: Entity,
    outer: usize,
}

struct Wheel {
    axle: Pivot,
    steering: Option<Pivot>,
    radius_m: f64,
    /// In the chassis's frame, at the start.
    hub_m: DVec3,
}

/// Points of the site frame to drive through.
pub struct Route {
    pub points_m: VecDeque<DVec3>,
    pub speed_mps: f64,
    pub radius_m: f64,
}

pub struct Wheeled {
    pub chassis: Entity,
    wheels: Vec<Wheel>,
    /// These three are in the chassis's frame. It turns about `middle_m`.
    pub forward: DVec3,
    pub up: DVec3,
    middle_m: DVec3,
    /// The speed and the turn rate asked for. Until there are any, the authored drives act.
    pub wanted: Option<[f64; 2]>,
    pub route: Option<Route>,
    pub odometer_m: f64,
    eased: [f64; 2],
    trim_rad_s: f64,
}

impl Pivot {
    fn sign(self) -> f64 {
        if self.outer == 1 { 1.0 } else { -1.0 }
    }

    /// The joint's frame on its inner body, whose X is the axis.
    fn pose(self, engine: &Engine) -> Option<Pose> {
        let joint = engine.joints().get(self.joint)?;
        Some(engine.motion(joint.bodies[1 - self.outer]).pose * joint.frames[1 - self.outer])
    }

    fn motor(self, engine: &mut Engine) -> Option<(&mut Motor, Option<[f64; 2]>)> {
        let freedoms = &mut engine.joints_mut().get_mut(self.joint)?.freedoms;
        let hinge = freedoms.iter_mut().find(|freedom| freedom.coordinate == Coordinate::Turn(0))?;
        Some((hinge.motor.as_mut()?, hinge.limit))
    }
}

/// The radius of a body that is round about the X axis of `frame`.
fn wheel_radius_m(engine: &Engine, body: Entity, frame: Pose) -> Option<f64> {
    let boxes =
        engine.shapes(body).map(|(offset, shape)| shape.compute_aabb(&to_parry(offset.relative_to(frame))));
    let (low, high) =
        boxes.map(|bounds| (bounds.mins, bounds.maxs)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let extents = [-low.y, high.y, -low.z, high.z];
    let radius_m = extents.iter().sum::<f64>() / 4.0;
    extents.iter().all(|extent| (extent - radius_m).abs() < 0.15 * radius_m).then_some(radius_m)
}

impl Wheeled {
    /// A wheel is a round body on a level revolute joint that has a drive and no limits. It steers
    /// if what it hangs from is on an upright revolute joint whose drive is stiff.
    pub(super) fn find(live: &Live, group: usize, forward: Option<DVec3>) -> Option<Self> {
        let (engine, chassis, members) = (&live.engine, live.root(group), &live.groups[group].bodies);
        if members.len() < 3 || live.groups[group].anchored {
            return None;
        }
        let (pose, rank) =
            (chassis.motion.pose, |id| members.iter().position(|place| live.bodies[*place].id == id));
        let nearest_axis =
            |to: DVec3| DVec3::AXES[to.abs().max_position()] * to[to.abs().max_position()].signum();
        let up = nearest_axis(pose.rotation.conjugate() * live.spaces.gravity.up(pose.translation));
        let pivots: Vec<(Pivot, &Joint, Pose)> = (engine.joints().all.iter())
            .filter(|joint| joint.hinge().is_some_and(|hinge| hinge.motor.is_some()))
            .filter_map(|joint| {
                let pivot = Pivot {
                    joint: joint.prim,
                    outer: usize::from(rank(joint.bodies[1])? > rank(joint.bodies[0])?),
                };
                Some((pivot, joint, pivot.pose(engine)?.relative_to(pose)))
            })
            .collect();
        let uprightness = |frame: &Pose| (frame.rotation * DVec3::X).dot(up).abs();
        let steering_of = |body: Entity| {
            let is_stiff = |joint: &Joint| {
                joint.hinge().and_then(|hinge| hinge.motor).is_some_and(|motor| motor.stiffness > 0.0)
            };
            let found = pivots.iter().find(|(pivot, joint, frame)| {
                joint.bodies[pivot.outer] == body && uprightness(frame) > 0.8 && is_stiff(joint)
            });
            found.map(|(pivot, ..)| *pivot)
        };
        let (mut wheels, mut across) = (Vec::new(), DVec3::X);
        for (axle, joint, frame) in pivots.iter().filter(|(_, joint, frame)| {
            uprightness(frame) < 0.5 && joint.hinge().is_some_and(|hinge| hinge.limit.is_none())
        }) {
            if let Some(radius_m) = wheel_radius_m(engine, joint.bodies[axle.outer], joint.frames[axle.outer])
            {
                wheels.push(Wheel {
                    axle: *axle,
                    steering: steering_of(joint.bodies[1 - axle.outer]),
                    radius_m,
                    hub_m: frame.translation,
                });
                across = frame.rotation * DVec3::X;
            }
        }
        if wheels.len() < 2 {
            return None;
        }
        // Of the two ways that the wheels roll, forward is the nearer to -Z, or else to +X.
        let (rolling, hint) = (across.cross(up).normalize(), forward.unwrap_or(DVec3::new(1.0, 0.1, -2.0)));
        let fixed: Vec<_> = wheels.iter().filter(|wheel| wheel.steering.is_none()).collect();
        let about = if fixed.is_empty() { wheels.iter().collect() } else { fixed };
        Some(Self {
            chassis: chassis.prim,
            forward: rolling * rolling.dot(hint).signum(),
            up,
            middle_m: about.iter().map(|wheel| wheel.hub_m).sum::<DVec3>() / about.len() as f64,
            wheels,
            wanted: None,
            route: None,
            odometer_m: 0.0,
            eased: [0.0; 2],
            trim_rad_s: 0.0,
        })
    }

    /// Brakes the wheels if they are all authored to stand still, on drives that reach their greatest
    /// torque below 1 rad/s. Dampers alone would let the vehicle creep down any slope.
    pub fn park(&self, engine: &mut Engine) {
        let holds = |motor: &Motor| {
            motor.velocity == 0.0 && motor.stiffness == 0.0 && motor.damping >= motor.most_effort
        };
        if self.wheels.iter().all(|wheel| wheel.axle.motor(engine).is_some_and(|(motor, _)| holds(motor))) {
            for wheel in &self.wheels {
                wheel.axle.motor(engine).into_iter().for_each(|(motor, _)| motor.braked = true);
            }
        }
    }

    /// Stops setting its joints' targets, if this is one of them.
    pub fn release(&mut self, joint: Entity) {
        let mut pivots = self.wheels.iter().flat_map(|wheel| wheel.steering.into_iter().chain([wheel.axle]));
        if pivots.any(|pivot| pivot.joint == joint) {
            (self.wanted, self.route) = (None, None);
        }
    }

    pub fn wheel_count(&self) -> usize {
        self.wheels.len()
    }

    /// The speed along its heading, and the turn rate to the left.
    pub fn rates(&self, motion: Motion) -> [f64; 2] {
        let turn = motion.pose.rotation;
        let velocity = motion.velocity + motion.angular_velocity.cross(turn * self.middle_m);
        [velocity.dot(turn * self.forward), motion.angular_velocity.dot(turn * self.up)]
    }

    /// The level vector from the vehicle to its next waypoint.
    pub fn to_waypoint(&self, site_pose: Pose, vertical: DVec3) -> Option<DVec3> {
        Some(
            (*self.route.as_ref()?.points_m.front()? - site_pose.transform_point(self.middle_m))
                .reject_from_normalized(vertical),
        )
    }

    fn navigate(&mut self, site_pose: Pose, vertical: DVec3) {
        while let (Some(ahead), Some(route)) = (self.to_waypoint(site_pose, vertical), &mut self.route) {
            if ahead.length() <= route.radius_m {
                route.points_m.pop_front();
                self.wanted = Some([0.0; 2]);
                continue;
            }
            let heading = site_pose.rotation * self.forward;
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

    fn set_targets(&mut self, engine: &mut Engine, motion: Motion, wanted: [f64; 2]) {
        // One share for both keeps the path's curvature as they change.
        let change = [wanted[0] - self.eased[0], wanted[1] - self.eased[1]];
        let ticks =
            (change[0].abs() / ACCELERATION_MPS2).max(change[1].abs() / TURN_ACCELERATION_RAD_S2) / TICK_S;
        self.eased =
            if ticks > 1.0 { [0, 1].map(|part| self.eased[part] + change[part] / ticks) } else { wanted };
        let [speed_mps, turn_rad_s] = self.eased;
        let skids = self.wheels.iter().all(|wheel| wheel.steering.is_none());
        let (lacking, most) = (
            turn_rad_s - self.rates(motion)[1],
            turn_rad_s.abs() * if skids { MOST_SKID_TRIM } else { MOST_TRIM },
        );
        self.trim_rad_s = (self.trim_rad_s + TRIM_GAIN_PER_S * lacking * TICK_S).clamp(-most, most);
        let (turn, left) = (motion.pose.rotation, self.up.cross(self.forward));
        for wheel in &self.wheels {
            let velocity = self.forward * speed_mps
                + self.up.cross(wheel.hub_m - self.middle_m) * (turn_rad_s + self.trim_rad_s);
            let axis = |pivot: Pivot| {
                pivot.pose(engine).map(|pose| turn.conjugate() * pose.rotation * DVec3::X * pivot.sign())
            };
            let (axle, kingpin) = (axis(wheel.axle), wheel.steering.and_then(axis));
            if let (Some(axle), Some((motor, _))) = (axle, wheel.axle.motor(engine)) {
                // The wheel gives what it can along the way that it points now.
                motor.velocity = velocity.dot(axle.cross(self.up).normalize_or_zero()) / wheel.radius_m;
                (motor.braked, motor.stiffness) = (self.eased == [0.0; 2], 0.0);
            }
            let steering =
                wheel.steering.filter(|_| velocity.length() > 1e-6).and_then(|pivot| pivot.motor(engine));
            if let (Some(kingpin), Some((motor, limit))) = (kingpin, steering) {
                let [low, high] = limit.unwrap_or([-FRAC_PI_2, FRAC_PI_2]);
                motor.position = ((velocity.dot(left) / velocity.dot(self.forward)).atan()
                    * kingpin.dot(self.up).signum())
                .clamp(low, high);
            }
        }
    }
}

impl Live {
    /// Sets each vehicle's joint targets for the coming step.
    pub fn steer(&mut self, frames: &Frames) {
        for vehicle in &mut self.vehicles {
            let Some(chassis) = self.places.get(&vehicle.chassis).map(|place| &self.bodies[*place]) else {
                continue;
            };
            vehicle.odometer_m += vehicle.rates(chassis.motion)[0].abs() * TICK_S;
            let pose = super::spaces::convert(frames, chassis.motion, chassis.frame, self.spaces.site).pose;
            vehicle.navigate(pose, self.spaces.gravity.up(pose.translation));
            if let Some(wanted) = vehicle.wanted {
                vehicle.set_targets(&mut self.engine, chassis.motion, wanted);
            }
        }
    }
}
