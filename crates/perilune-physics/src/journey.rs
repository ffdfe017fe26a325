//! What a vehicle's wheels are doing, and what its journey has cost.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Clock, Describe, History, Occurrence, PrimRef, Quantity, TICK_S, Topic, Unit};
use perilune_terrain::soil::MOST_SLIP;
use serde::Serialize;

use crate::{
    motors::Motorised,
    soil::SiteSoil,
    state::{Body, Dynamics, Physics},
    wheels::{Layout, Wheel},
};

/// A wheel that is slower than this has no slip to speak of.
const CRAWL_MPS: f64 = 1e-4;
/// Slip is judged over each stretch in which the rims turn through this many radii, so that one bump or the
/// first push does not count as the worst.
const STRETCH_RADII: f64 = 4.0;
/// Over less than this, energy for each kilometre says nothing.
const SHORTEST_JOURNEY_M: f64 = 0.1;
const JOULES_PER_WH: f64 = 3600.0;

/// One wheel as of the last tick.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct WheelReading {
    /// The rim's speed less the hub's, over the greater of the two: positive in a spin, negative in a skid.
    pub slip: f64,
    pub sinkage_m: f64,
    pub load_n: f64,
    /// From its drive, and positive forward.
    pub torque_nm: f64,
    /// How far its rim has turned, and how far its hub has truly gone, whichever way.
    pub encoder_m: f64,
    pub distance_m: f64,
    pub saturated: bool,
}

/// On a vehicle's chassis.
#[derive(Component, Default)]
pub(super) struct Journey {
    /// In the order of the layout's wheels, with each one's encoder and distance.
    travelled_m: Vec<[f64; 2]>,
    /// How far the rims and the hubs have gone in the present stretch, summed over the wheels.
    stretch_m: [f64; 2],
    /// Over the last whole stretch.
    pub slip: f64,
    worst_slip: f64,
    worst_tilt_deg: f64,
    odometer_m: f64,
    /// What its motors have drawn or, where a drive is no motor, the work that it has done.
    energy_j: f64,
    has_motors: bool,
    is_on_soil: bool,
    events: Vec<Occurrence>,
}

impl Journey {
    pub fn is_stuck(&self) -> bool {
        self.slip > MOST_SLIP
    }

    /// The distance that the wheels' encoders give, on average.
    pub fn encoder_m(&self) -> f64 {
        self.travelled_m.iter().fold(0.0, |sum_m, [encoder_m, _]| sum_m + encoder_m)
            / self.travelled_m.len().max(1) as f64
    }

    fn end_stretch(&mut self, clock: &Clock) {
        let ([rims_m, hubs_m], was_stuck) = (std::mem::take(&mut self.stretch_m), self.is_stuck());
        self.slip = (1.0 - hubs_m / rims_m).clamp(-1.0, 1.0);
        self.worst_slip = self.worst_slip.max(self.slip.abs());
        if self.is_stuck() && !was_stuck {
            let mut event = Occurrence::new("stuck", Topic::Alert, clock.epoch());
            event.label = "Stuck, with its wheels spinning".to_owned();
            self.events.push(event);
        }
    }
}

impl Describe for Journey {
    const KIND: &'static str = "Drive";
    const TOPIC: Topic = Topic::Other;

    fn is_shown(&self) -> bool {
        self.is_on_soil || self.has_motors
    }

    fn readings(&self) -> Vec<Quantity> {
        Vec::new()
    }

    fn history(&self, _: f64) -> History {
        let per_km = Quantity::new(
            "wh_per_km",
            self.energy_j / JOULES_PER_WH / (self.odometer_m / 1e3),
            Unit::WattHoursPerKilometre,
        );
        let totals = [
            Some(
                Quantity::new("distance_m", self.odometer_m, Unit::Metres)
                    .worded("", " driven")
                    .headline("Distance driven"),
            ),
            (self.odometer_m > SHORTEST_JOURNEY_M)
                .then(|| per_km.worded("", if self.has_motors { "" } else { " at the shafts" })),
            Some(Quantity::new("worst_slip", self.worst_slip, Unit::Share).worded("worst slip ", "")),
            Some(
                Quantity::new("worst_tilt_deg", self.worst_tilt_deg, Unit::Degrees).worded("worst tilt ", ""),
            ),
        ];
        let mut history =
            History::of_totals(totals.into_iter().flatten().map(Quantity::column).collect::<Vec<_>>());
        history.events.clone_from(&self.events);
        history
    }
}

impl Dynamics {
    /// The speeds of a wheel's rim and of its hub, and 1 or -1 for the way that its axle drives it forward.
    fn wheel_speeds_mps(&self, layout: &Layout, wheel: &Wheel) -> Option<([f64; 2], f64)> {
        let (joint, chassis) =
            (self.engine.joints().get(wheel.axle.joint)?, self.body_of(layout.chassis)?.motion.pose.rotation);
        let (motion, frame) = (self.body_of(wheel.body)?.motion, wheel.axle.outer_frame(joint));
        let heading =
            (motion.pose.rotation * frame.rotation * DVec3::X * wheel.axle.sign()).cross(chassis * layout.up);
        let hub_mps =
            motion.velocity + motion.angular_velocity.cross(motion.pose.rotation * frame.translation);
        let sign = heading.dot(chassis * layout.forward).signum();
        let rim_mps = if joint.is_measured && !self.rest.is_resting() {
            joint.hinge()?.velocity * wheel.radius_m
        } else {
            0.0
        };
        Some(([rim_mps * sign, hub_mps.dot(heading.normalize_or_zero()) * sign], sign))
    }

    /// Each of a vehicle's wheels that it still has.
    pub(super) fn read_wheels<'a>(
        &'a self,
        layout: &'a Layout,
        journey: &'a Journey,
    ) -> impl Iterator<Item = (&'a Body, WheelReading)> {
        layout.wheels.iter().enumerate().filter_map(move |(place, wheel)| {
            let (body, hinge) =
                (self.body_of(wheel.body)?, self.engine.joints().get(wheel.axle.joint)?.hinge()?);
            let ([rim_mps, hub_mps], sign) = self.wheel_speeds_mps(layout, wheel)?;
            let faster_mps = if rim_mps.abs() > hub_mps.abs() { rim_mps } else { hub_mps };
            let footing = self.engine.footings().iter().find(|footing| footing.body == body.id);
            let up = footing
                .and_then(|footing| footing.surface)
                .map_or(self.body_of(layout.chassis)?.motion.pose.rotation * layout.up, |surface| {
                    surface.normal
                });
            let [encoder_m, distance_m] = journey.travelled_m.get(place).copied().unwrap_or_default();
            let reading = WheelReading {
                slip: if faster_mps.abs() > CRAWL_MPS {
                    ((rim_mps - hub_mps) / faster_mps).clamp(-1.0, 1.0)
                } else {
                    0.0
                },
                sinkage_m: footing.map_or(0.0, |footing| footing.sinkage_m.max(0.0)),
                load_n: self.engine.touches(body.id).fold(0.0, |sum_n, (_, force_n)| sum_n + force_n.dot(up)),
                torque_nm: hinge.effort() * sign,
                encoder_m,
                distance_m,
                saturated: hinge.supply.is_saturated,
            };
            Some((body, reading))
        })
    }
}

/// Adds the last tick to each vehicle's journey.
pub(super) fn update(
    mut journeys: Query<&mut Journey>,
    motorised: Query<&Motorised>,
    (physics, soil, clock): (Res<Physics>, Res<SiteSoil>, Res<Clock>),
) {
    let Some(dynamics) = physics.0.as_deref().filter(|dynamics| dynamics.has_stepped) else { return };
    for vehicle in &dynamics.vehicles {
        let layout = &vehicle.layout;
        let (Ok(mut journey), Some(chassis)) =
            (journeys.get_mut(layout.chassis), dynamics.body_of(layout.chassis))
        else {
            continue;
        };
        journey.travelled_m.resize(layout.wheels.len(), [0.0; 2]);
        for (place, wheel) in layout.wheels.iter().enumerate() {
            let Some(([rim_mps, hub_mps], _)) = dynamics.wheel_speeds_mps(layout, wheel) else { continue };
            let ([encoder_m, distance_m], [rims_m, hubs_m]) = (journey.travelled_m[place], journey.stretch_m);
            journey.travelled_m[place] =
                [encoder_m + rim_mps.abs() * TICK_S, distance_m + hub_mps.abs() * TICK_S];
            if rim_mps.abs() > CRAWL_MPS {
                journey.stretch_m =
                    [rims_m + rim_mps.abs() * TICK_S, hubs_m + hub_mps * rim_mps.signum() * TICK_S];
            }
            for prim in wheel.steering.iter().chain([&wheel.axle]).map(|pivot| pivot.joint) {
                let work_j = || Some(dynamics.engine.joints().get(prim)?.hinge()?.supply.work_j);
                journey.has_motors |= motorised.contains(prim);
                journey.energy_j +=
                    motorised.get(prim).ok().map(|joint| joint.drawn_j).or_else(work_j).unwrap_or(0.0);
            }
        }
        if journey.stretch_m[0] > layout.wheels.iter().map(|wheel| STRETCH_RADII * wheel.radius_m).sum() {
            journey.end_stretch(&clock);
        }
        if chassis.frame == dynamics.spaces.site {
            journey.worst_tilt_deg =
                journey.worst_tilt_deg.max(dynamics.tilt_deg(chassis, chassis.motion.pose));
        }
        (journey.odometer_m, journey.is_on_soil) = (vehicle.odometer_m, soil.0.is_some());
    }
}

/// A line on the state of each vehicle, and one on each of its drives that is at its limit or has no power.
pub fn vehicle_states(world: &World) -> Vec<String> {
    let Some(dynamics) = world.get_resource::<Physics>().and_then(|physics| physics.0.as_deref()) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for vehicle in &dynamics.vehicles {
        let chassis = vehicle.layout.chassis;
        let (Some(body), Some(journey)) = (dynamics.body_of(chassis), world.get::<Journey>(chassis)) else {
            continue;
        };
        let pose = dynamics.site_motion(world.resource(), body).pose;
        let (DVec3 { x, y, z }, tilt_deg) = (pose.translation, dynamics.tilt_deg(body, pose));
        let rates = |[speed_mps, turn_rad_s]: [f64; 2]| {
            format!("{speed_mps:.2} m/s and {:.1} degrees a second", turn_rad_s.to_degrees())
        };
        let asked = vehicle.wanted.map(|wanted| format!(", asked for {}", rates(wanted))).unwrap_or_default();
        let stuck = if journey.is_stuck() { ", stuck" } else { "" };
        lines.push(format!(
            "{} is at ({x:.2}, {y:.2}, {z:.2}), going {}{asked}; tilt {tilt_deg:.1} degrees, slip {:.0}%{stuck}",
            body.path,
            rates(vehicle.rates(body.motion)),
            100.0 * journey.slip
        ));
        let ids = dynamics.ids(body.group);
        for joint in dynamics
            .engine
            .joints()
            .all
            .iter()
            .filter(|joint| joint.bodies.iter().any(|end| ids.contains(end)))
        {
            let path = world.get::<PrimRef>(joint.prim).map_or("", |prim| &prim.path);
            lines.extend(joint.freedoms.iter().filter_map(|freedom| {
                let (motor, unit) =
                    (freedom.motor?, if freedom.coordinate.is_angular() { "N m" } else { "N" });
                match freedom.supply {
                    supply if supply.is_cut => {
                        Some(format!("  {path} has no power, as its battery is empty"))
                    }
                    supply if supply.is_saturated => {
                        Some(format!("  {path} is saturated at {:.1} {unit}", freedom.effort().abs()))
                    }
                    _ if motor.stiffness + motor.damping == 0.0 && !motor.braked => {
                        Some(format!("  {path} has a drive with no gain"))
                    }
                    _ => None,
                }
            }));
        }
    }
    lines
}
