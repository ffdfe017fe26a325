//! What a mission carries: probes of the sky, power systems, thermal nodes, radio links and FMI models.
//!
//! Each is read from a prim's attributes, sampled on the celestial clock, and published as signals and
//! results. Each asks [`PrimPoses`](perilune_core::PrimPoses) where it is, and so works alike on a
//! mast, a rover or a spacecraft. Programs use these through the `perilune` crate.

pub mod fmu;
pub mod link;
pub mod power;
pub mod thermal;

mod mounting;
mod probes;
mod vantage;

use bevy::prelude::App;
#[doc(hidden)]
pub use probes::read_sky;
pub use probes::{Probe, ProbeLog};
pub use vantage::Vantage;

/// Adds every kind of equipment to an app that has the core and physics.
#[doc(hidden)]
pub fn plugin(app: &mut App) {
    app.add_plugins((
        probes::plugin,
        power::plugin,
        thermal::plugin,
        link::plugin,
        fmu::plugin,
        mounting::plugin,
    ));
}
