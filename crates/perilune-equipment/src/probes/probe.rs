//! The component that marks a probe.

use bevy::prelude::Component;
use perilune_core::{Extremes, SignalId};
use perilune_survey::SkyReading;

use crate::Vantage;

/// A prim with `perilune:probe`, which records the sky columns and keeps a [`ProbeLog`](super::ProbeLog).
#[derive(Component)]
#[require(Vantage)]
pub struct Probe {
    pub(super) signals: [SignalId; SkyReading::COLUMNS.len()],
}

impl Probe {
    /// Counts what the probe saw at some time toward its columns' least and greatest values.
    pub(super) fn include(&self, extremes: &mut Extremes, reading: SkyReading) {
        self.signals
            .into_iter()
            .zip(reading.values())
            .for_each(|(signal, value)| extremes.include(signal, value));
    }
}
