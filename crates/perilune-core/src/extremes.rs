//! The least and greatest value that each signal has had.

use bevy::prelude::*;
use serde::Serialize;

use crate::{SignalId, Signals};

/// The least and greatest value of each signal so far.
///
/// Every signal is taken at each watched instant. A feature that knows more of its own signals says so here.
#[derive(Resource, Default, Debug)]
pub struct Extremes {
    signals: Vec<Record>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Record {
    taken: Option<[f64; 2]>,
    exact: Option<[f64; 2]>,
}

impl Extremes {
    /// Gives a signal's least and greatest value up to the instant that is being visited, for one whose
    /// feature follows it between visits. It must then be given at every visit, as the value is.
    pub fn set_exact(&mut self, signal: SignalId, range: [f64; 2]) {
        self.record(signal).exact = Some(range);
    }

    /// Counts a value that a signal has had at some time. Flight rules do not hear of it.
    pub fn include(&mut self, signal: SignalId, value: f64) {
        if !value.is_nan() {
            let [least, greatest] = self.record(signal).taken.get_or_insert([value; 2]);
            (*least, *greatest) = (least.min(value), greatest.max(value));
        }
    }

    pub(crate) fn exact(&self, signal: SignalId) -> Option<[f64; 2]> {
        self.signals.get(signal.index())?.exact
    }

    /// Counts every signal as it is at the instant last visited.
    pub(crate) fn take(&mut self, signals: &Signals) {
        for signal in signals.ids() {
            let values =
                signals.published(signal).into_iter().chain(self.exact(signal).into_iter().flatten());
            values.for_each(|value| self.include(signal, value));
        }
    }

    fn record(&mut self, signal: SignalId) -> &mut Record {
        if self.signals.len() <= signal.index() {
            self.signals.resize(signal.index() + 1, Record::default());
        }
        &mut self.signals[signal.index()]
    }
}

/// The values that one recorded quantity has had in a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnRange {
    /// Its `<prim path>.<quantity>`.
    pub column: String,
    /// Its least value.
    pub least: f64,
    /// Its greatest value.
    pub greatest: f64,
    /// Its value at the last instant visited.
    pub last: f64,
}

/// The range of each quantity that has had a value, by its prim's path. They are whole once the run has ended.
pub fn column_ranges(world: &World) -> Vec<ColumnRange> {
    let (signals, extremes) = (world.resource::<Signals>(), world.resource::<Extremes>());
    let range = |(signal, column): (SignalId, &String)| {
        let [least, greatest] = extremes.signals.get(signal.index())?.taken?;
        Some(ColumnRange { column: column.clone(), least, greatest, last: signals.get(signal) })
    };
    let mut ranges: Vec<_> = signals.ids().zip(signals.names()).filter_map(range).collect();
    ranges.sort_by(|a, b| a.column.split('.').next().cmp(&b.column.split('.').next()));
    ranges
}
