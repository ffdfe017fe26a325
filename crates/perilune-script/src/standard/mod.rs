//! Replaces those of Rhai's standard functions that give a wrong answer in silence, or refuse an
//! integer. Each keeps the answers that were right.

mod arrays;
mod comparisons;
mod numbers;
mod predicates;
mod sorting;

use rhai::Engine;

use crate::modules::Sources;

/// An engine's own functions come before those of its packages.
pub(crate) fn register(engine: &mut Engine, sources: &Sources) {
    arrays::register(engine, sources);
    comparisons::register(engine);
    numbers::register(engine);
    predicates::register(engine);
    sorting::register(engine);
}
