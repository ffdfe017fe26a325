//! A prim at one temperature, and its thermostat.

use bevy::prelude::*;
use perilune_core::{
    Cause, Describe, GridId, History, Instant, Mission, PrimParent, PrimPoses, Quantity, SignalId, Signals,
    Topic, Unit,
};

use super::{
    GroundGauge, NODE_S,
    balance::{Exposure, Lump, Sinks},
};
use crate::{
    Vantage,
    power::{JOULES_PER_WH, Load, Supplies},
};

/// A prim with `perilune:thermal:mass`: one lump at one temperature, which the Sun, the ground, the loads
/// on and beneath it, and its heater warm. It is as of the last [`Instant`] visited.
#[derive(Component)]
pub struct ThermalNode {
    lump: Lump,
    heater: Option<Heater>,
    grid: GridId,
    signal: SignalId,
    vantage: Vantage,
    at_node: Ledger,
    temperature_k: f64,
    /// Its least and greatest temperatures at the nodes.
    range_k: [f64; 2],
}

/// A thermostatic heater. Its cycling is averaged over the time between two nodes.
#[derive(Clone, Copy)]
pub(super) struct Heater {
    pub most_w: f64,
    pub setpoint_k: f64,
}

struct Ledger {
    elapsed_s: f64,
    temperature_k: f64,
    sinks: Option<Sinks>,
    meters: Vec<Meter>,
}

/// One of the loads that heat a node.
struct Meter {
    load: Entity,
    power_w: f64,
    asked_wh: f64,
    /// What its battery has failed to give to all its loads, and what they ask of it.
    unmet_wh: f64,
    demand_w: f64,
}

impl Meter {
    /// The mean power that the load has had since an earlier reading. A battery fails all its loads alike.
    fn supplied_w(&self, earlier: &Self, span_s: f64) -> f64 {
        let mean_w = |wh: f64| (wh * JOULES_PER_WH / span_s).max(0.0);
        let (asked_w, unmet_w) =
            (mean_w(self.asked_wh - earlier.asked_wh), mean_w(self.unmet_wh - earlier.unmet_wh));
        if asked_w > 0.0 { asked_w * (1.0 - unmet_w / self.demand_w.max(asked_w)).max(0.0) } else { 0.0 }
    }
}

impl ThermalNode {
    pub(super) fn new(
        (lump, heater): (Lump, Option<Heater>),
        temperature_k: f64,
        (grid, signal): (GridId, SignalId),
        elapsed_s: f64,
    ) -> Self {
        let at_node = Ledger { elapsed_s, temperature_k, sinks: None, meters: Vec::new() };
        let (vantage, range_k) = (Vantage::default(), [temperature_k; 2]);
        Self { lump, heater, grid, signal, vantage, at_node, temperature_k, range_k }
    }

    /// Its temperature.
    pub fn temperature_k(&self) -> f64 {
        self.temperature_k
    }

    /// Its lowest temperature so far.
    pub fn lowest_k(&self) -> f64 {
        self.range_k[0].min(self.temperature_k)
    }

    /// Its highest temperature so far.
    pub fn highest_k(&self) -> f64 {
        self.range_k[1].max(self.temperature_k)
    }

    fn sinks(
        &mut self,
        entity: Entity,
        gauge: &GroundGauge,
        (mission, instant, poses): Around,
    ) -> Option<Sinks> {
        let ((ground, normal), pose) = (gauge.now?, poses.pose(entity, &instant.sky, instant.share));
        let lookout = self.vantage.along(mission, pose.translation, poses.stage(entity, instant.epoch()))?;
        let (sun, visible) = lookout.sunlight(&instant.sky)?;
        let to_own = (mission.site?.pose.rotation * pose.rotation).conjugate();
        Some(self.lump.sinks(&Exposure {
            sun_w_m2: sun.irradiance_w_m2 * visible,
            to_sun: to_own * sun.direction,
            ground,
            ground_normal: to_own * normal,
        }))
    }

    /// Works out the temperature at an instant from that at the last node.
    fn visit(&mut self, elapsed_s: f64, sinks: Sinks, meters: &[Meter]) {
        let (node, span_s) = (&self.at_node, elapsed_s - self.at_node.elapsed_s);
        self.temperature_k = node.temperature_k;
        if span_s > 0.0 {
            // A load that is new since the node has counted from zero.
            let supplied_w =
                |meter: &Meter| match node.meters.iter().find(|earlier| earlier.load == meter.load) {
                    Some(earlier) => meter.supplied_w(earlier, span_s),
                    None => meter.supplied_w(&Meter { asked_wh: 0.0, ..*meter }, span_s),
                };
            let sinks = node.sinks.map_or(sinks, |earlier| earlier.mean(sinks));
            self.temperature_k =
                self.lump.after(node.temperature_k, meters.iter().map(supplied_w).sum(), sinks, span_s);
        }
    }
}

type Around<'a, 'w, 's> = (&'a Mission, &'a Instant, &'a PrimPoses<'w, 's>);

pub(super) fn integrate(
    mut nodes: Query<(Entity, &mut ThermalNode, &GroundGauge)>,
    (mut loads, supplies, parents): (Query<(Entity, &mut Load)>, Supplies, Query<&PrimParent>),
    (mission, instant, poses): (Res<Mission>, Res<Instant>, PrimPoses),
    mut signals: ResMut<Signals>,
) {
    if nodes.is_empty() {
        return;
    }
    // Each load heats the nearest node at or above it.
    let holder =
        |load| std::iter::once(load).chain(parents.iter_ancestors(load)).find(|prim| nodes.contains(*prim));
    let held: Vec<_> = loads.iter().filter_map(|(load, _)| Some((holder(load)?, load))).collect();
    for (entity, mut node, gauge) in &mut nodes {
        let meter = |(load, part): (Entity, &Load)| {
            let (unmet_wh, demand_w) =
                supplies.of(load).map_or((0.0, 0.0), |battery| (battery.unmet_wh(), battery.demand_w()));
            Meter { load, power_w: part.power_w(), asked_wh: part.energy_wh(), unmet_wh, demand_w }
        };
        let own = held.iter().filter(|(holder, _)| *holder == entity).map(|(_, load)| *load);
        let meters: Vec<_> = loads.iter_many(own).map(meter).collect();
        // With no ground, which is a fault, its surroundings stay as they last were.
        let Some(sinks) = node.sinks(entity, gauge, (&mission, &instant, &poses)).or(node.at_node.sinks)
        else {
            continue;
        };
        if instant.cause == Cause::AfterJump {
            node.at_node.sinks = None;
        }
        node.visit(instant.elapsed_s, sinks, &meters);
        let temperature_k = node.temperature_k;
        signals.set(node.signal, temperature_k);
        if !instant.is_node(node.grid) {
            continue;
        }
        if let (Some(Heater { most_w, setpoint_k }), Ok((_, mut load))) = (node.heater, loads.get_mut(entity))
        {
            let others_w: f64 =
                meters.iter().filter(|meter| meter.load != entity).map(|meter| meter.power_w).sum();
            let wanted_w = node.lump.heating_to_w(setpoint_k, temperature_k, sinks, NODE_S) - others_w;
            load.regulate(wanted_w.clamp(0.0, most_w));
        }
        node.range_k = [node.lowest_k(), node.highest_k()];
        node.at_node = Ledger { elapsed_s: instant.elapsed_s, temperature_k, sinks: Some(sinks), meters };
    }
}

impl Describe for ThermalNode {
    const KIND: &'static str = "Thermal node";
    const TOPIC: Topic = Topic::Power;

    fn readings(&self) -> Vec<Quantity> {
        vec![Quantity::new("temperature_k", self.temperature_k, Unit::Kelvins)]
    }

    fn history(&self, _: f64) -> History {
        History::of_totals([
            Quantity::new("temperature_k", self.temperature_k, Unit::Kelvins)
                .worded("temperature ends at ", ""),
            Quantity::new("lowest_k", self.lowest_k(), Unit::Kelvins)
                .worded("lowest ", "")
                .headline("Lowest temperature"),
            Quantity::new("highest_k", self.highest_k(), Unit::Kelvins).worded("highest ", ""),
        ])
    }
}
