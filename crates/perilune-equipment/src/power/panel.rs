//! A solar panel's power over time, and its integral.

use bevy::prelude::*;
use perilune_core::{Clock, GridId, Instant, MovementTracker, SignalId, Signals};

use super::{
    JOULES_PER_WH,
    sunlight::{Cells, Light, Surroundings},
};
use crate::Vantage;

/// A stretch of time is halved while the light changes by more than this share across it.
const WIDEST_CHANGE: f64 = 1.0 / 64.0;
/// But no further than this, which places the edge of a sharp shadow.
const SHORTEST_PIECE_S: f64 = 0.5;

/// A prim with `perilune:panel:area`. It is as of the last [`Instant`] visited.
#[derive(Component)]
pub struct Panel {
    cells: Cells,
    grid: GridId,
    signals: [SignalId; 2],
    vantage: Vantage,
    /// From the last node to the last instant. Between two of these, power is a straight line.
    trace: Vec<Moment>,
    at_node: Totals,
    now: Totals,
    /// Whether the last instant is a node.
    pub(super) on_node: bool,
    wants_node: bool,
}

#[derive(Clone, Copy)]
struct Moment {
    elapsed_s: f64,
    light: Light,
}

#[derive(Clone, Copy)]
struct Totals {
    energy_j: f64,
    peak_w: f64,
    mount: MovementTracker,
}

impl Panel {
    pub(super) const QUANTITIES: [&str; 2] = ["power_w", "energy_wh"];

    pub(super) fn new(cells: Cells, mount: MovementTracker, grid: GridId, signals: [SignalId; 2]) -> Self {
        let (now, vantage) = (Totals { energy_j: 0.0, peak_w: 0.0, mount }, Vantage::default());
        Self {
            cells,
            grid,
            signals,
            vantage,
            trace: Vec::new(),
            at_node: now,
            now,
            on_node: false,
            wants_node: true,
        }
    }

    /// The power that it gives.
    pub fn power_w(&self) -> f64 {
        self.light().power_w()
    }

    /// The energy that it has given.
    pub fn energy_wh(&self) -> f64 {
        self.now.energy_j / JOULES_PER_WH
    }

    /// The most power that it has given.
    pub fn peak_w(&self) -> f64 {
        self.now.peak_w
    }

    /// The share of the Sun's light that terrain, other bodies and colliders let through.
    pub fn visible(&self) -> f64 {
        self.light().visible * (1.0 - self.light().shaded)
    }

    pub(super) fn cells(&self) -> Cells {
        self.cells
    }

    /// The times since the last node at which its power bends.
    pub(super) fn bends_s(&self) -> impl Iterator<Item = f64> {
        self.trace.iter().map(|moment| moment.elapsed_s)
    }

    /// Its power at the two ends of a stretch that holds no bend.
    pub(super) fn power_across_w(&self, from_s: f64, to_s: f64) -> [f64; 2] {
        let holds = |[start, end]: &&[Moment; 2]| start.elapsed_s <= from_s && to_s <= end.elapsed_s;
        self.trace.array_windows().find(holds).map_or([0.0; 2], |[start, end]| {
            let slope = (end.light.power_w() - start.light.power_w()) / (end.elapsed_s - start.elapsed_s);
            [from_s, to_s].map(|time_s| start.light.power_w() + slope * (time_s - start.elapsed_s))
        })
    }

    fn light(&self) -> Light {
        self.trace.last().map(|moment| moment.light).unwrap_or_default()
    }

    fn visit(&mut self, instant: &Instant, tick: u64, around: &Surroundings) {
        if self.on_node {
            self.at_node = self.now;
            self.trace.drain(..self.trace.len().saturating_sub(1));
        }
        self.trace.truncate(1);
        let mount = self.at_node.mount.resampled(&around.poses, instant.share, tick);
        let light = around.light(&self.cells, &mount, &mut self.vantage, &instant.sky);
        self.trace_to(Moment { elapsed_s: instant.elapsed_s, light }, instant, around);

        self.now = Totals { mount, peak_w: self.at_node.peak_w.max(light.power_w()), ..self.at_node };
        for [start, end] in self.trace.array_windows() {
            self.now.energy_j +=
                (start.light.power_w() + end.light.power_w()) / 2.0 * (end.elapsed_s - start.elapsed_s);
        }
        self.on_node =
            (!instant.is_trial() && std::mem::take(&mut self.wants_node)) || instant.is_node(self.grid);
    }

    /// Extends the trace to `end`, through as many moments as the change in the light calls for.
    fn trace_to(&mut self, end: Moment, instant: &Instant, around: &Surroundings) {
        if let Some(&start) = self.trace.last()
            && end.elapsed_s - start.elapsed_s > SHORTEST_PIECE_S
            && differ(&start.light, &end.light)
            && let elapsed_s = (start.elapsed_s + end.elapsed_s) / 2.0
            && let Ok(sky) =
                around.mission.ephemeris.sample(instant.epoch().plus_s(elapsed_s - instant.elapsed_s))
        {
            let mut light = around.light(&self.cells, &self.at_node.mount, &mut self.vantage, &sky);
            // Only the colliders' present places are known, so one that has moved is taken to have just done so.
            if self.shade_has_moved(&start, around) {
                light.shaded = start.light.shaded;
            }
            self.trace_to(Moment { elapsed_s, light }, instant, around);
            return self.trace_to(end, instant, around);
        }
        self.trace.push(end);
    }

    fn shade_has_moved(&self, since: &Moment, around: &Surroundings) -> bool {
        around.shaded(&self.cells, self.now.mount.entity(), &since.light) != since.light.shaded
    }
}

fn differ(one: &Light, other: &Light) -> bool {
    (one.visible - other.visible).abs() > WIDEST_CHANGE
        || (one.power_w() - other.power_w()).abs() > WIDEST_CHANGE * one.full_w
}

pub(super) fn integrate(
    mut panels: Query<&mut Panel>,
    (instant, clock, around): (Res<Instant>, Res<Clock>, Surroundings),
    mut signals: ResMut<Signals>,
) {
    for mut panel in &mut panels {
        panel.visit(&instant, clock.world.ticks(), &around);
        signals.set(panel.signals[0], panel.power_w());
        signals.set(panel.signals[1], panel.energy_wh());
    }
}

/// Asks for a node at each panel that has moved, or that a moving collider's shadow has reached.
pub(super) fn note_movement(mut panels: Query<&mut Panel>, clock: Res<Clock>, around: Surroundings) -> bool {
    let (tick, mut any) = (clock.world.ticks(), false);
    for mut panel in &mut panels {
        let (mount, node) = match panel.on_node {
            true => (panel.now.mount, panel.trace.last()),
            false => (panel.at_node.mount, panel.trace.first()),
        };
        let moved = mount.needs_sample(&around.poses, tick)
            || (mount.is_unmoved(&around.poses)
                && node.is_some_and(|node| panel.shade_has_moved(node, &around)));
        panel.wants_node |= moved;
        any |= panel.wants_node;
    }
    any
}
