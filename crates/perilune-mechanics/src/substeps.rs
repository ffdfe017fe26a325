//! The substep, and what Avian's contact solver and the joint solver must agree on within it.

use bevy::prelude::SystemSet;
use perilune_core::TICK_S;

pub const SUBSTEPS: u32 = 6;
pub const SUBSTEP_S: f64 = TICK_S / SUBSTEPS as f64;
/// How fast overlapping shapes are pushed apart. Avian's 4 m/s would throw a body metres high here.
pub const FASTEST_SEPARATION_MPS: f64 = 0.5;

/// Follows each of Avian's two contact passes in a substep.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImpactPasses {
    Correct,
    Relax,
}
