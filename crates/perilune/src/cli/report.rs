//! Placeholder.

use std::path::Path;

use perilune_sim::{Row, Simulation};

use super::Outcome;

/// `rows` are the run's telemetry rows, evenly thinned to a few thousand at most.
pub fn write(_path: &Path, _simulation: &mut Simulation, _rows: &[Row]) -> Outcome {
    Err(super::Failure::input("not available yet"))
}
