//! Prims that follow a route over the ground, on celestial time.
//!
//! A route is one more [`PoseSource`](perilune_core::PoseSource), so all that the prim carries goes along,
//! and results are the same at any clock rate. The way is cut into stages of a few metres, each driven at one
//! speed and one power. The end of each is a node for every instrument.

mod authoring;
mod carriage;
mod commands;
mod course;
mod drivetrain;
mod handover;
mod log;
#[doc(hidden)]
pub mod planning;
mod stance;
mod tracks;
mod traverse;
mod visits;

use bevy::prelude::*;
use perilune_core::{Adopt, AdoptSet, AppExt, SimAppExt, Tick, TickSet, Visit, VisitSet, refuse};

pub use self::{
    commands::{FollowRoute, LeaveRoute, ResumeRoute},
    traverse::{RouteState, Traverse},
};

pub(crate) fn plugin(app: &mut App) {
    let tick = (visits::count_free_travel, tracks::lay).after(TickSet::Poses).before(TickSet::Instruments);
    // The batteries are up to date by then, and the loads have yet to be switched.
    let visit = (
        (visits::advance, visits::publish).chain().in_set(VisitSet::ModelOutputs),
        visits::appoint.after(VisitSet::ModelInputs),
    );
    let exists = any_with_component::<Traverse>;
    app.declare_attributes(authoring::ATTRIBUTES)
        .add_command::<FollowRoute>()
        .add_command::<LeaveRoute>()
        .add_command::<ResumeRoute>()
        .add_function("route", commands::query)
        .add_function("plan_route", planning::query)
        .add_results::<Traverse>()
        .add_systems(Adopt, authoring::adopt.pipe(refuse).in_set(AdoptSet::PoseSources))
        .add_systems(Tick, tick.run_if(exists))
        .add_systems(Visit, visit.run_if(exists));
}
