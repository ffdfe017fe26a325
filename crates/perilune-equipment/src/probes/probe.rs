//! The component that marks a probe.

use bevy::prelude::Component;
use perilune_core::SignalId;
use perilune_survey::SkyReading;

use crate::Vantage;

/// A prim with `perilune:probe`, which records the sky columns and keeps a [`ProbeLog`](super::ProbeLog).
#[derive(Component)]
#[require(Vantage)]
pub struct Probe {
    pub(super) signals: [SignalId; SkyReading::COLUMNS.len()],
}
