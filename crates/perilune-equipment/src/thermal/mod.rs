//! The temperature of the ground beneath a prim, and of the prim itself as one lump.
//!
//! Both are kept at the nodes of a grid, as power is. A visit between two nodes works from the last one and
//! keeps nothing, so rows, scripts and the rate change no result.

mod authoring;
mod balance;
mod ground;
mod node;

use bevy::prelude::*;
use perilune_core::{Adopt, AdoptSet, AppExt, SimAppExt, Visit, VisitSet, refuse};

pub use self::{ground::GroundGauge, node::ThermalNode};

/// The time between nodes, which is that of panels. A thermostat acts at each.
const NODE_S: f64 = 300.0;

pub(crate) fn plugin(app: &mut App) {
    // A heater is a load, so it must be there when loads are wired.
    let adopt = authoring::adopt.pipe(refuse).after(AdoptSet::Probes).before(AdoptSet::Power);
    app.declare_attributes(authoring::ATTRIBUTES)
        .add_results::<GroundGauge>()
        .add_results::<ThermalNode>()
        .add_systems(Adopt, adopt)
        .add_systems(Visit, ground::publish.in_set(VisitSet::Sky))
        .add_systems(Visit, node::integrate.in_set(VisitSet::ModelOutputs));
}
