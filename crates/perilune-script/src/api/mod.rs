//! The functions that a script can call.

mod assertions;
mod events;
mod registered;
mod waiting;

use std::sync::Arc;

use bevy::prelude::World;
use rhai::Engine;

use self::{assertions::Asserter, waiting::Waiter};
use crate::{lockstep::Session, modules::Sources};

pub(crate) fn register(engine: &mut Engine, world: &World, session: &Arc<Session>, sources: &Sources) {
    let asserter = Asserter { session: session.clone(), sources: sources.clone() };
    let waiter = Waiter { session: session.clone() };
    registered::register(engine, world, &asserter);
    assertions::register(engine, &asserter);
    waiting::register(engine, &waiter);
    events::register(engine, &waiter);
}

/// The name of every function that Perilune adds to Rhai in this world, in order.
pub fn function_names(world: &World) -> Vec<String> {
    let own = [assertions::NAMES, waiting::NAMES].concat().into_iter().map(String::from);
    let mut names: Vec<String> = own.chain(events::names()).chain(registered::names(world)).collect();
    names.sort();
    names
}
