//! Whatever draws power.

use bevy::prelude::*;
use perilune_core::{Instant, PrimIndex, PrimPoses, SignalId, Signals, SitePose, TypedCommand, visit_change};
use perilune_frames::{Code, Diagnostic};
use perilune_physics::Motors;
use serde::Deserialize;

use super::{Battery, Circuit, JOULES_PER_WH};

/// More than any load, and far from overflow.
pub(super) const MOST_POWER_W: f64 = 1e12;
/// Slower than both of these, a vehicle is standing.
const MOVING_MPS: f64 = 0.02;
const TURNING_DPS: f64 = 1.0;

/// A prim with `perilune:load:power`. It is as of the last [`Instant`] visited.
#[derive(Component)]
pub struct Load {
    demand: Demand,
    on: bool,
    /// What a halt has switched it to, for as long as the halt lasts.
    held_on: Option<bool>,
    /// For a load that draws only on the move, whether it is.
    moving: Option<bool>,
    signals: [SignalId; 2],
    drawing_w: f64,
    /// When it began to draw that, and the joules drawn by then.
    since: (f64, f64),
    energy_j: f64,
}

/// What a load draws while it is on.
#[derive(Clone, Copy)]
pub(super) enum Demand {
    Steady {
        power_w: f64,
    },
    /// A model's output.
    Following(SignalId),
    /// What a thermostat last asked for.
    Regulated {
        power_w: f64,
    },
}

impl Load {
    pub(super) const QUANTITIES: [&str; 2] = ["load_w", "load_wh"];

    pub(super) fn new(
        demand: Demand,
        on: bool,
        while_moving: bool,
        signals: [SignalId; 2],
        elapsed_s: f64,
    ) -> Self {
        let moving = while_moving.then_some(false);
        let drawing_w = match demand {
            Demand::Steady { power_w } if on && !while_moving => power_w,
            _ => 0.0,
        };
        Self { demand, on, held_on: None, moving, signals, drawing_w, since: (elapsed_s, 0.0), energy_j: 0.0 }
    }

    /// Whether it is switched on.
    pub fn is_on(&self) -> bool {
        self.held_on.unwrap_or(self.on)
    }

    /// Holds it on or off from the instant that is being visited, or with `None` puts it back as it was.
    #[doc(hidden)]
    pub fn hold(&mut self, on: Option<bool>) {
        self.held_on = on;
    }

    /// The power that it asks for, whether or not its battery can give it.
    pub fn power_w(&self) -> f64 {
        self.drawing_w
    }

    /// The energy that it has asked for.
    pub fn energy_wh(&self) -> f64 {
        self.energy_j / JOULES_PER_WH
    }

    /// What it draws while it is on, unless that follows a model.
    #[doc(hidden)]
    pub fn steady_w(&self) -> Option<f64> {
        match self.demand {
            Demand::Steady { power_w } => Some(power_w),
            Demand::Following(_) | Demand::Regulated { .. } => None,
        }
    }

    /// Whether it draws only on the move.
    #[doc(hidden)]
    pub fn is_for_moving(&self) -> bool {
        self.moving.is_some()
    }

    /// Has a heater draw this from the instant that is being visited, unless a command has fixed its power.
    pub(crate) fn regulate(&mut self, wanted_w: f64) {
        if let Demand::Regulated { power_w } = &mut self.demand {
            *power_w = wanted_w;
        }
    }

    fn wanted_w(&self, signals: &Signals) -> f64 {
        match self.demand {
            _ if !self.is_on() || self.moving == Some(false) => 0.0,
            Demand::Steady { power_w } | Demand::Regulated { power_w } => power_w,
            Demand::Following(signal) => signals.get(signal).clamp(0.0, MOST_POWER_W),
        }
    }
}

/// Switches a load, changes what it draws, or both.
#[derive(Clone, Debug, Deserialize)]
pub struct SetLoad {
    /// The load.
    pub path: String,
    /// Whether it is on.
    pub on: Option<bool>,
    /// What it draws while on. This replaces a connection to a model, or a thermostat.
    pub power_w: Option<f64>,
}

impl TypedCommand for SetLoad {
    const NAME: &'static str = "SetLoad";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        if let Some(power_w) = self.power_w.filter(|power_w| !(0.0..=MOST_POWER_W).contains(power_w)) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("power_w is {power_w}; give a value from 0 to {MOST_POWER_W:e}"),
            ));
        }
        if self.on.is_none() && self.power_w.is_none() {
            return Err(Diagnostic::new(Code::Missing, "give `on`, `power_w` or both"));
        }
        let entity = world.resource::<PrimIndex>().require(&self.path)?;
        let not_a_load = || {
            Diagnostic::new(
                Code::WrongKind,
                format!("{} is not a load; give it perilune:load:power", self.path),
            )
        };
        let mut load = world.get_mut::<Load>(entity).ok_or_else(not_a_load)?;
        (load.on, load.held_on) = (self.on.unwrap_or(load.on), load.held_on.filter(|_| self.on.is_none()));
        load.demand = self.power_w.map_or(load.demand, |power_w| Demand::Steady { power_w });
        visit_change(world);
        Ok(())
    }
}

/// What a battery's loads ask for together.
pub(super) fn demand_w(circuit: Option<&Circuit>, drawing_w: impl Fn(Entity) -> Option<f64>) -> f64 {
    circuit.into_iter().flat_map(|circuit| circuit.iter()).filter_map(drawing_w).sum()
}

/// On a route, motors draw a steady power, as loads do.
fn routes_w(circuit: Option<&Circuit>, motors: &Query<&Motors>) -> f64 {
    demand_w(circuit, |part| motors.get(part).ok().map(Motors::route_w))
}

pub(super) fn integrate(mut loads: Query<&mut Load>, instant: Res<Instant>, mut signals: ResMut<Signals>) {
    for mut load in &mut loads {
        load.energy_j = load.since.1 + load.drawing_w * (instant.elapsed_s - load.since.0).max(0.0);
        signals.set(load.signals[0], load.drawing_w);
        signals.set(load.signals[1], load.energy_wh());
    }
}

/// Starts what the loads draw from this instant on, now that all before it is counted.
pub(super) fn switch(
    mut loads: Query<(Entity, &mut Load)>,
    mut batteries: Query<(&mut Battery, Option<&Circuit>)>,
    motors: Query<&Motors>,
    (instant, signals, poses): (Res<Instant>, Res<Signals>, PrimPoses),
) {
    for (entity, mut load) in &mut loads {
        if load.moving.is_some() && poses.vehicle(entity).is_some() {
            load.moving = Some(poses.stage(entity, instant.epoch()).is_some());
        }
        let wanted_w = load.wanted_w(&signals);
        if wanted_w != load.drawing_w {
            (load.drawing_w, load.since) = (wanted_w, (instant.elapsed_s, load.energy_j));
        }
    }
    for (mut battery, circuit) in &mut batteries {
        let loads_w = demand_w(circuit, |part| loads.get(part).ok().map(|(_, load)| load.power_w()));
        battery.supply(loads_w + routes_w(circuit, &motors));
    }
}

/// Whether a load has started or stopped moving, or has been added or removed.
pub(super) fn note_changes(
    mut loads: Query<(&mut Load, &SitePose, Entity)>,
    batteries: Query<(&Battery, Option<&Circuit>)>,
    motors: Query<&Motors>,
    (signals, poses): (Res<Signals>, PrimPoses),
) -> bool {
    let mut any = false;
    for (mut load, pose, entity) in &mut loads {
        let moving = pose.now.velocity.length() > MOVING_MPS
            || pose.now.angular_velocity.length().to_degrees() > TURNING_DPS;
        // On a route, it starts and stops at instants of its own.
        if load.moving.is_some() && poses.vehicle(entity).is_none() {
            load.moving = Some(moving);
        }
        any |= load.wanted_w(&signals) != load.drawing_w;
    }
    let drawing_w = |part| loads.get(part).ok().map(|(load, ..)| load.drawing_w);
    any || batteries.iter().any(|(battery, circuit)| {
        battery.demand_w() != demand_w(circuit, drawing_w) + routes_w(circuit, &motors)
    })
}
