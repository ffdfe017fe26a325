//! What drives draw from a battery, and what an empty one does to them.

use bevy::prelude::*;
use perilune_core::{
    Describe, History, Instant, PrimIndex, PrimRef, Quantity, SignalId, Signals, TICK_S, Topic, Unit,
    Warnings, number_within,
};
use perilune_frames::{Code, Diagnostic};

use crate::{joint::Freedom, state::Physics};

const EFFICIENCY: &str = "perilune:motor:efficiency";
const IDLE_POWER: &str = "perilune:motor:idlePower";
const NO_LOAD_SPEED: &str = "perilune:motor:noLoadSpeed";
const PASSIVE: &str = "perilune:motor:passive";
pub(super) const ATTRIBUTES: &[&str] = &[EFFICIENCY, IDLE_POWER, NO_LOAD_SPEED, PASSIVE];

const JOULES_PER_WH: f64 = 3600.0;
/// A drive that does less work than this is holding still, and the rest is the solver's noise.
const LEAST_WORK_W: f64 = 1e-6;
/// A drive that has not been told to move counts as running above this rate, in metres or radians a second.
const RUNNING: f64 = 0.01;

/// The driven joints at and beneath a prim that has `perilune:motor:efficiency`, as one electrical load.
#[derive(Component, Debug)]
pub struct Motors {
    efficiency: f64,
    signals: [SignalId; 2],
    /// What they had drawn before the last step, and after it.
    drawn_j: [f64; 2],
    on_route: RouteDraw,
    peak_w: f64,
    is_powered: bool,
}

/// What motors draw while a route carries their vehicle, which is on celestial time.
#[derive(Debug, Default)]
struct RouteDraw {
    power_w: f64,
    /// When they began to draw that, and the joules drawn by then.
    since: (f64, f64),
    /// As of the last instant visited.
    drawn_j: f64,
}

impl RouteDraw {
    fn drawn_by_j(&self, elapsed_s: f64) -> f64 {
        self.since.1 + self.power_w * (elapsed_s - self.since.0).max(0.0)
    }
}

impl Motors {
    /// The share of what they draw that reaches their shafts.
    pub fn efficiency(&self) -> f64 {
        self.efficiency
    }

    /// What they drew in the last tick, or draw on the present stage of a route.
    pub fn power_w(&self) -> f64 {
        (self.drawn_j[1] - self.drawn_j[0]) / TICK_S + self.on_route.power_w
    }

    /// What they draw on the present stage of a route.
    #[doc(hidden)]
    pub fn route_w(&self) -> f64 {
        self.on_route.power_w
    }

    /// Makes them draw a steady power for a route, from `elapsed_s` celestial seconds on.
    #[doc(hidden)]
    pub fn set_route_w(&mut self, elapsed_s: f64, power_w: f64) {
        if power_w != self.on_route.power_w {
            self.on_route.since = (elapsed_s, self.on_route.drawn_by_j(elapsed_s));
            (self.on_route.power_w, self.peak_w) = (power_w, self.peak_w.max(power_w));
        }
    }

    /// What they had drawn in physics by a `share` of the way through the last step.
    pub fn drawn_j(&self, share: f64) -> f64 {
        self.drawn_j[0] + share * (self.drawn_j[1] - self.drawn_j[0])
    }

    /// False while their battery is empty.
    pub fn is_powered(&self) -> bool {
        self.is_powered
    }

    /// Cuts their power, which puts on their brakes, or gives it back.
    #[doc(hidden)]
    pub fn set_powered(&mut self, is_powered: bool) {
        self.is_powered = is_powered;
    }
}

impl Describe for Motors {
    const KIND: &'static str = "Motor";
    const TOPIC: Topic = Topic::Power;

    fn readings(&self) -> Vec<Quantity> {
        vec![Quantity::new("motor_w", self.power_w(), Unit::Watts)]
    }

    fn history(&self, _: f64) -> History {
        let drawn_j = self.drawn_j[1] + self.on_route.drawn_j;
        History::of_totals([
            Quantity::new("motor_wh", drawn_j / JOULES_PER_WH, Unit::WattHours).worded("", " drawn"),
            Quantity::new("motor_peak_w", self.peak_w, Unit::Watts).worded("", " at the most"),
        ])
    }
}

/// On a driven joint: the [`Motors`] that it is one of.
#[derive(Component)]
pub struct Motorised {
    /// The prim that has them.
    pub motors: Entity,
    /// What each of its drives draws while it runs, besides its work.
    pub idle_w: f64,
    /// What it drew in the last tick.
    pub(super) drawn_j: f64,
}

pub(super) fn adopt(
    mut commands: Commands,
    added: Query<(Entity, &PrimRef), Added<PrimRef>>,
    prims: Query<&PrimRef>,
    (mut physics, index): (ResMut<Physics>, Res<PrimIndex>),
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    let mut used = Vec::new();
    for (entity, prim) in &added {
        if let Some(efficiency) = prim.number(EFFICIENCY)? {
            if !(efficiency > 0.0 && efficiency <= 1.0) {
                let problem =
                    format!("{EFFICIENCY} is {efficiency}; give it a share above 0 and up to 1, such as 0.7");
                return Err(prim.attribute_diagnostic(Code::InvalidValue, EFFICIENCY, problem));
            }
            let signals = ["motor_w", "motor_wh"].map(|quantity| signals.add(&prim.path, quantity));
            commands.entity(entity).insert(Motors {
                efficiency,
                signals,
                drawn_j: [0.0; 2],
                on_route: RouteDraw::default(),
                peak_w: 0.0,
                is_powered: true,
            });
        }
        let Some(joint) =
            physics.0.as_mut().and_then(|dynamics| dynamics.engine.joints_mut().get_mut(entity))
        else {
            continue;
        };
        // The joint itself, or the nearest prim above it, that has an attribute.
        let holder = |name: &'static str| {
            let lineage = prim
                .scene
                .ancestry(prim.id)
                .filter(|id| prim.scene.prim(*id).attribute_names().any(|it| it == name));
            let mut found = lineage.filter_map(|id| index.get(&prim.resolve(&prim.scene.prim(id).path)));
            found.find_map(|holder| Some((holder, prims.get(holder).ok()?)))
        };
        used.extend(holder(PASSIVE).map(|(holder, _)| (holder, PASSIVE)));
        let is_passive = holder(PASSIVE).map_or(Ok(None), |(_, prim)| prim.flag(PASSIVE))? == Some(true);
        if is_passive || joint.freedoms.iter().all(|freedom| freedom.motor.is_none()) {
            continue;
        }
        let mut read = |name, range| {
            used.extend(holder(name).map(|(holder, _)| (holder, name)));
            holder(name).map_or(Ok(None), |(_, prim)| number_within(prim, name, range))
        };
        if let Some(speed) = read(NO_LOAD_SPEED, 1e-6..=1e7)? {
            joint.freedoms.iter_mut().try_for_each(|freedom| limit_speed(freedom, speed, prim))?;
        }
        if let Some((motors, _)) = holder(EFFICIENCY) {
            let idle_w = read(IDLE_POWER, 0.0..=1e6)?.unwrap_or(0.0);
            used.push((motors, EFFICIENCY));
            commands.entity(entity).insert(Motorised { motors, idle_w, drawn_j: 0.0 });
        }
    }
    for (entity, prim) in &added {
        for name in prim
            .attribute_names()
            .filter(|name| ATTRIBUTES.contains(name) && !used.contains(&(entity, *name)))
        {
            let remedy = if name == IDLE_POWER {
                format!("put it above driven joints, along with {EFFICIENCY}")
            } else {
                "put it on a joint with a PhysicsDriveAPI, or on a prim above some".to_owned()
            };
            warnings.add(prim.attribute_diagnostic(
                Code::Ignored,
                name,
                format!("{name} applies to no motor; {remedy}"),
            ));
        }
    }
    Ok(())
}

fn limit_speed(freedom: &mut Freedom, speed: f64, joint: &PrimRef) -> Result<(), Diagnostic> {
    if freedom.motor.is_some_and(|motor| motor.most_effort.is_infinite()) {
        let problem =
            format!("{NO_LOAD_SPEED} needs the drive's effort at a stall; give the drive a maxForce");
        return Err(joint.diagnostic(Code::Missing, problem));
    }
    freedom.supply.no_load_speed =
        Some(if freedom.coordinate.is_angular() { speed.to_radians() } else { speed });
    Ok(())
}

/// Tells each drive whether its battery has power for it.
pub(super) fn supply(
    joints: Query<(Entity, &Motorised)>,
    motors: Query<&Motors>,
    mut physics: ResMut<Physics>,
) {
    let Some(dynamics) = physics.0.as_deref_mut() else { return };
    for (prim, motorised) in &joints {
        let is_cut = motors.get(motorised.motors).is_ok_and(|motors| !motors.is_powered);
        for freedom in
            dynamics.engine.joints_mut().get_mut(prim).into_iter().flat_map(|joint| &mut joint.freedoms)
        {
            if std::mem::replace(&mut freedom.supply.is_cut, is_cut) != is_cut {
                dynamics.rest.wake();
            }
        }
    }
}

/// Adds up what the drives have drawn in this step.
pub(super) fn meter(
    mut joints: Query<(Entity, &mut Motorised)>,
    mut all: Query<&mut Motors>,
    physics: Res<Physics>,
) {
    all.iter_mut().for_each(|mut motors| motors.drawn_j[0] = motors.drawn_j[1]);
    let Some(dynamics) = physics.0.as_deref().filter(|dynamics| dynamics.has_stepped) else { return };
    for (prim, mut motorised) in &mut joints {
        let (Some(joint), Ok(mut motors)) =
            (dynamics.engine.joints().get(prim), all.get_mut(motorised.motors))
        else {
            continue;
        };
        let drawn_j = |freedom: &Freedom| match freedom.motor {
            Some(motor) if !motor.braked && !freedom.supply.is_cut => {
                let is_running = freedom.is_driving() || freedom.velocity.abs() > RUNNING;
                let work_j = Some(freedom.supply.work_j).filter(|work_j| *work_j > LEAST_WORK_W * TICK_S);
                work_j.unwrap_or(0.0) / motors.efficiency
                    + if is_running { motorised.idle_w * TICK_S } else { 0.0 }
            }
            _ => 0.0,
        };
        let drawn_j = joint.freedoms.iter().map(drawn_j).sum();
        motorised.drawn_j = drawn_j;
        motors.drawn_j[1] += drawn_j;
        motors.peak_w = motors.peak_w.max(motors.power_w());
    }
}

pub(super) fn publish(mut all: Query<&mut Motors>, instant: Res<Instant>, mut signals: ResMut<Signals>) {
    for mut motors in &mut all {
        motors.on_route.drawn_j = motors.on_route.drawn_by_j(instant.elapsed_s);
        let drawn_j = motors.drawn_j(instant.share) + motors.on_route.drawn_j;
        signals.set(motors.signals[0], motors.power_w());
        signals.set(motors.signals[1], drawn_j / JOULES_PER_WH);
    }
}
