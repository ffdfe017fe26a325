//! The battery model: a store of energy with limits and losses, integrated exactly under a power
//! that changes linearly.

use std::fmt;

/// A battery that has left a limit by less than this share of its range has not yet left it, so
/// that one hovering there does not fill the log.
pub(super) const HYSTERESIS: f64 = 0.01;

/// What happened to a battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatteryEventKind {
    /// It reached its least charge.
    Empty,
    /// It has regained 1% of its usable range since it was empty.
    Recharging,
    /// It reached its greatest charge.
    Full,
}

impl fmt::Display for BatteryEventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Empty => "empty",
            Self::Recharging => "recharging",
            Self::Full => "full",
        })
    }
}

/// What a battery is.
#[derive(Clone, Copy)]
pub(super) struct Rating {
    pub capacity_j: f64,
    pub floor_j: f64,
    pub ceiling_j: f64,
    pub charge_efficiency: f64,
    pub discharge_efficiency: f64,
    /// At the terminals.
    pub most_charge_w: f64,
    pub most_discharge_w: f64,
}

/// What it holds, and has been through.
#[derive(Clone, Copy)]
pub(super) struct Store {
    pub stored_j: f64,
    pub lowest_j: f64,
    pub highest_j: f64,
    /// How far below its last peak it would be, if it could not run empty.
    drawdown_j: f64,
    /// The greatest of those, which is the least store that would have met the demand: the sequent-peak
    /// method, by which reservoirs are sized.
    pub deepest_j: f64,
    /// What the loads asked for and did not get.
    pub unmet_j: f64,
    /// The limit that it was last at, until it is clear of it.
    limit: Option<BatteryEventKind>,
}

impl Rating {
    pub(super) fn holding(&self, stored_j: f64) -> Store {
        let limit = (stored_j >= self.ceiling_j).then_some(BatteryEventKind::Full);
        let (lowest_j, highest_j) = (stored_j, stored_j);
        Store { stored_j, lowest_j, highest_j, drawdown_j: 0.0, deepest_j: 0.0, unmet_j: 0.0, limit }
    }

    /// The power that enters the terminals, of a surplus (or, if negative, a shortfall).
    pub(super) fn accepted_w(&self, store: &Store, surplus_w: f64) -> f64 {
        let most_w = if store.stored_j < self.ceiling_j { self.most_charge_w } else { 0.0 };
        let least_w = if store.stored_j > self.floor_j { -self.most_discharge_w } else { 0.0 };
        surplus_w.clamp(least_w, most_w)
    }

    /// Runs for `length_s` while the surplus goes from one power to another. Events are reported
    /// with their seconds into that time.
    pub(super) fn run(
        &self,
        store: &mut Store,
        surplus_w: [f64; 2],
        length_s: f64,
        mut report: impl FnMut(f64, BatteryEventKind),
    ) {
        let [start_w, end_w] = surplus_w;
        let crossing = |level_w: f64| {
            Some((level_w - start_w) / (end_w - start_w)).filter(|share| *share > 0.0 && *share < 1.0)
        };
        let mut cuts =
            [-self.most_discharge_w, 0.0, self.most_charge_w].map(|level_w| crossing(level_w).unwrap_or(1.0));
        cuts.sort_by(f64::total_cmp);
        let mut from = 0.0;
        for to in cuts.into_iter().chain([1.0]) {
            if to > from {
                let piece_w = [from, to].map(|share| start_w + (end_w - start_w) * share);
                self.run_one_way(store, piece_w, (to - from) * length_s, |into_s, kind| {
                    report(from * length_s + into_s, kind)
                });
            }
            from = to;
        }
    }

    /// Runs on a surplus that crosses neither zero nor a limit.
    fn run_one_way(
        &self,
        store: &mut Store,
        surplus_w: [f64; 2],
        length_s: f64,
        mut report: impl FnMut(f64, BatteryEventKind),
    ) {
        let asked_j = (surplus_w[0] + surplus_w[1]) / 2.0 * length_s;
        let gain = if asked_j > 0.0 { self.charge_efficiency } else { 1.0 / self.discharge_efficiency };
        let flow_w =
            surplus_w.map(|power_w| power_w.clamp(-self.most_discharge_w, self.most_charge_w) * gain);
        let (before_j, change_j) = (store.stored_j, (flow_w[0] + flow_w[1]) / 2.0 * length_s);
        let mut passes =
            |level_j: f64, kind| report(seconds_to_move(level_j - before_j, flow_w, length_s), kind);
        let margin_j = HYSTERESIS * (self.ceiling_j - self.floor_j);
        let unbounded_j = before_j + change_j;
        store.stored_j = unbounded_j.clamp(self.floor_j, self.ceiling_j);
        store.lowest_j = store.lowest_j.min(store.stored_j);
        store.highest_j = store.highest_j.max(store.stored_j);
        store.drawdown_j = (store.drawdown_j - change_j).max(0.0);
        store.deepest_j = store.deepest_j.max(store.drawdown_j);

        if asked_j > 0.0 {
            if store.limit == Some(BatteryEventKind::Empty) && store.stored_j >= self.floor_j + margin_j {
                store.limit = None;
                passes(self.floor_j + margin_j, BatteryEventKind::Recharging);
            }
            if store.limit.is_none() && store.stored_j >= self.ceiling_j {
                store.limit = Some(BatteryEventKind::Full);
                passes(self.ceiling_j, BatteryEventKind::Full);
            }
        } else if asked_j < 0.0 {
            let beyond_limit_w = surplus_w.map(|power_w| (-power_w - self.most_discharge_w).max(0.0));
            store.unmet_j += (beyond_limit_w[0] + beyond_limit_w[1]) / 2.0 * length_s
                + (store.stored_j - unbounded_j) / gain;
            if store.limit == Some(BatteryEventKind::Full) && store.stored_j <= self.ceiling_j - margin_j {
                store.limit = None;
            }
            if store.limit.is_none() && store.stored_j <= self.floor_j {
                store.limit = Some(BatteryEventKind::Empty);
                passes(self.floor_j, BatteryEventKind::Empty);
            }
        }
    }
}

/// When a flow that changes linearly, and keeps its sign, has moved `energy_j`.
fn seconds_to_move(energy_j: f64, flow_w: [f64; 2], length_s: f64) -> f64 {
    let (energy_j, [start_w, end_w]) = (energy_j.abs(), flow_w.map(f64::abs));
    let arriving_w = (start_w * start_w + 2.0 * (end_w - start_w) / length_s * energy_j).max(0.0).sqrt();
    if energy_j > 0.0 { (2.0 * energy_j / (start_w + arriving_w)).min(length_s) } else { 0.0 }
}
