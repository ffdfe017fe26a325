//! A battery between its panels and its loads.

use bevy::prelude::*;
use perilune_core::{Cause, Extremes, Instant, PrimIndex, SignalId, Signals, refresh_signals};
use perilune_frames::{Code, Diagnostic};
use perilune_physics::Motors;
use perilune_sky::Epoch;
use serde_json::{Value, json};

use super::{
    BatteryEventKind, Circuit, JOULES_PER_WH, Load, Panel,
    cell::{HYSTERESIS, Rating, Store},
    load::demand_w,
    motor::Meter,
};

/// A battery's reaching or leaving a limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BatteryEvent {
    /// When it happened.
    pub epoch: Epoch,
    /// When it happened, in celestial seconds run.
    pub elapsed_s: f64,
    /// What happened.
    pub kind: BatteryEventKind,
}

/// A prim with `perilune:battery:capacityWh`. It is as of the last [`Instant`] visited.
#[derive(Component)]
pub struct Battery {
    rating: Rating,
    signals: [SignalId; 4],
    /// What its loads have asked for since the last node.
    demand_w: f64,
    net_w: f64,
    events: Vec<BatteryEvent>,
    at_node: Ledger,
    now: Ledger,
    /// Its motors' meter as the last step began, whether they were running then, and whether they want a node.
    motors: (Meter, bool, bool),
}

#[derive(Clone, Copy)]
struct Ledger {
    elapsed_s: f64,
    store: Store,
    events: usize,
    meter: Meter,
}

impl Battery {
    pub(super) const QUANTITIES: [&str; 4] = ["charge", "stored_wh", "net_w", "unmet_wh"];

    pub(super) fn new(rating: Rating, charge: f64, signals: [SignalId; 4], elapsed_s: f64) -> Self {
        let now = Ledger {
            elapsed_s,
            store: rating.holding(charge * rating.capacity_j),
            events: 0,
            meter: Meter::default(),
        };
        Self {
            rating,
            signals,
            demand_w: 0.0,
            net_w: 0.0,
            events: Vec::new(),
            at_node: now,
            now,
            motors: Default::default(),
        }
    }

    /// Its state of charge, from 0 to 1.
    pub fn charge(&self) -> f64 {
        self.now.store.stored_j / self.rating.capacity_j
    }

    /// The lowest state of charge so far.
    pub fn lowest_charge(&self) -> f64 {
        self.now.store.lowest_j / self.rating.capacity_j
    }

    /// The most energy that has been drawn from it since it last peaked, with whatever it lacked while it
    /// was empty. A battery that starts full needs this much between its least and greatest charge.
    pub fn deepest_discharge_wh(&self) -> f64 {
        self.now.store.deepest_j / JOULES_PER_WH
    }

    /// The energy that it holds.
    pub fn stored_wh(&self) -> f64 {
        self.now.store.stored_j / JOULES_PER_WH
    }

    /// What it holds at a state of charge of 1.
    pub fn capacity_wh(&self) -> f64 {
        self.rating.capacity_j / JOULES_PER_WH
    }

    /// The power at its terminals, positive while it charges.
    pub fn net_w(&self) -> f64 {
        self.net_w
    }

    /// What its loads have asked for and not had.
    pub fn unmet_wh(&self) -> f64 {
        self.now.store.unmet_j / JOULES_PER_WH
    }

    /// Whether it is at its least charge.
    pub fn is_empty(&self) -> bool {
        self.now.store.stored_j <= self.rating.floor_j
    }

    /// How long it could meet the present demand with no sunlight.
    #[doc(hidden)]
    pub fn endurance_s(&self) -> f64 {
        let usable_j = (self.now.store.stored_j - self.rating.floor_j) * self.rating.discharge_efficiency;
        usable_j / self.demand_w.max(f64::MIN_POSITIVE)
    }

    /// What has happened to it, oldest first.
    pub fn events(&self) -> &[BatteryEvent] {
        &self.events
    }

    /// What its loads ask for, from the last instant onward.
    #[doc(hidden)]
    pub fn demand_w(&self) -> f64 {
        self.demand_w
    }

    pub(super) fn rating(&self) -> Rating {
        self.rating
    }

    /// Takes on a demand from the last instant onward.
    pub(super) fn supply(&mut self, demand_w: f64) {
        if demand_w != self.demand_w {
            (self.demand_w, self.at_node) = (demand_w, self.now);
        }
    }

    /// Hears its motors' meter between two steps, and says whether the present should be a node.
    pub(super) fn note_motors(&mut self, meter: Meter, is_due: bool) -> bool {
        let (earlier, were_running, _) = self.motors;
        let is_node = meter != self.at_node.meter && (is_due || !were_running);
        self.motors = (meter, meter != earlier, is_node);
        is_node
    }

    /// Whether motors that do or do not have power should have it now.
    pub(super) fn can_run(&self, is_powered: bool) -> bool {
        let Rating { floor_j, ceiling_j, .. } = self.rating;
        self.at_node.store.stored_j
            > floor_j + if is_powered { 0.0 } else { HYSTERESIS * (ceiling_j - floor_j) }
    }

    fn visit(&mut self, instant: &Instant, panels: &[&Panel], meter: Meter) {
        let Ledger { elapsed_s: node_s, mut store, events, meter: at_node } = self.at_node;
        // Motors work on world time. Their joules are spread over the celestial time since the node, and
        // stay owed while none passes.
        let (owed_j, span_s) = (meter.since_j(at_node), instant.elapsed_s - node_s);
        let (motors_w, meter) = if span_s > 0.0 {
            (owed_j / span_s, meter)
        } else {
            (0.0, if owed_j > 0.0 { at_node } else { meter })
        };
        self.events.truncate(events);
        let bends = panels.iter().flat_map(|panel| panel.bends_s()).filter(|bend_s| *bend_s > node_s);
        let mut times_s: Vec<f64> = bends.chain([node_s, instant.elapsed_s.max(node_s)]).collect();
        times_s.sort_by(f64::total_cmp);
        times_s.dedup();
        for &[from_s, to_s] in times_s.array_windows() {
            let supplies_w = panels.iter().map(|panel| panel.power_across_w(from_s, to_s));
            let surplus_w = supplies_w
                .fold([-self.demand_w - motors_w; 2], |sum, power| [sum[0] + power[0], sum[1] + power[1]]);
            self.rating.run(&mut store, surplus_w, to_s - from_s, |into_s, kind| {
                let elapsed_s = from_s + into_s;
                self.events.push(BatteryEvent {
                    epoch: instant.epoch().plus_s(elapsed_s - instant.elapsed_s),
                    elapsed_s,
                    kind,
                });
            });
        }
        self.now =
            Ledger { elapsed_s: instant.elapsed_s.max(node_s), store, events: self.events.len(), meter };
        if std::mem::take(&mut self.motors.2)
            || instant.cause == Cause::BeforeJump
            || panels.iter().any(|panel| panel.on_node)
        {
            self.at_node = self.now;
        }
    }
}

pub(super) fn integrate(
    mut batteries: Query<(&mut Battery, Option<&Circuit>)>,
    (panels, loads, motors): (Query<&Panel>, Query<&Load>, Query<&Motors>),
    instant: Res<Instant>,
    (mut signals, mut extremes): (ResMut<Signals>, ResMut<Extremes>),
) {
    for (mut battery, circuit) in &mut batteries {
        let feeding: Vec<&Panel> =
            panels.iter_many(circuit.into_iter().flat_map(|circuit| circuit.iter())).collect();
        battery.visit(&instant, &feeding, Meter::read(circuit, &motors, instant.share));
        let supply_w: f64 = feeding.iter().map(|panel| panel.power_w()).sum();
        let surplus_w = supply_w
            - demand_w(circuit, |part| loads.get(part).ok().map(Load::power_w))
            - demand_w(circuit, |part| motors.get(part).ok().map(Motors::power_w));
        // Adding zero turns -0 into 0.
        battery.net_w = battery.rating.accepted_w(&battery.now.store, surplus_w) + 0.0;
        let values = [battery.charge(), battery.stored_wh(), battery.net_w, battery.unmet_wh()];
        for (signal, value) in battery.signals.into_iter().zip(values) {
            signals.set(signal, value);
        }
        let ([charge, stored, ..], store) = (battery.signals, battery.now.store);
        for (signal, unit_j) in [(charge, battery.rating.capacity_j), (stored, JOULES_PER_WH)] {
            extremes.set_exact(signal, [store.lowest_j / unit_j, store.highest_j / unit_j]);
        }
    }
}

pub(super) fn query(world: &mut World, (path,): (String,), wants_events: bool) -> Result<Value, Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(&path)?;
    refresh_signals(world);
    let not_a_battery = || {
        Diagnostic::new(
            Code::WrongKind,
            format!("{path} is not a battery; give it perilune:battery:capacityWh"),
        )
    };
    let battery = world.get::<Battery>(entity).ok_or_else(not_a_battery)?;
    let event = |event: &BatteryEvent| json!({ "kind": event.kind.to_string(), "utc": event.epoch.to_string(), "elapsed_s": event.elapsed_s });
    Ok(json!({
        "charge": battery.charge(),
        "lowest_charge": battery.lowest_charge(),
        "deepest_discharge_wh": battery.deepest_discharge_wh(),
        "stored_wh": battery.stored_wh(),
        "net_w": battery.net_w,
        "unmet_wh": battery.unmet_wh(),
        "empty": battery.is_empty(),
        "events": battery.events.iter().take_while(|_| wants_events).map(event).collect::<Vec<_>>(),
    }))
}
