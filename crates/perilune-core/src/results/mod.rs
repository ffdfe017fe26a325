//! What each feature has measured, described once, as data.
//!
//! The summary, the report, the HUD, the table of events and a sweep's table all draw on [`PrimResults`], so a
//! feature that implements [`Describe`] appears in each of them with no further code.

mod history;
mod quantity;

use bevy::prelude::*;
use perilune_survey::report::Topic;
use serde::Serialize;

pub(crate) use self::history::{as_optional_utc, as_utc};
pub use self::{
    history::{Availability, History, Lane, Occurrence},
    quantity::{Quantity, Role, Unit, significant},
};
use crate::{Clock, PrimRef, Run, rules};

/// A component that has results to show. [`AppExt::add_results`](crate::AppExt::add_results) registers it.
pub trait Describe: Component {
    /// What it is, as a heading: `Battery`.
    const KIND: &'static str;
    /// What it is about, which gives it a colour and a card in the HUD.
    const TOPIC: Topic;

    /// Whether it has anything to show.
    fn is_shown(&self) -> bool {
        true
    }

    /// Its state now. The HUD asks often, so this must not grow with the length of the run.
    fn readings(&self) -> Vec<Quantity>;

    /// What has happened in a run of `run_s` celestial seconds.
    fn history(&self, run_s: f64) -> History;
}

/// The results of one feature of one prim, such as its battery.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PrimResults {
    /// The prim's path.
    pub prim: String,
    /// What the feature is: such as `Probe`, `Battery`, `Drive` or `Rule`.
    pub kind: &'static str,
    /// What it is about.
    pub topic: Topic,
    /// Its state at the last instant visited.
    pub readings: Vec<Quantity>,
    /// Its totals, spans and events over the run.
    pub history: History,
}

type Describer = fn(&World, Option<f64>) -> Vec<PrimResults>;

#[derive(Resource, Default)]
pub(crate) struct Describers(Vec<Describer>);

impl Describers {
    pub fn add<C: Describe>(&mut self) {
        self.0.push(|world, run_s| {
            let Some(mut prims) = world.try_query::<(&PrimRef, &C)>() else { return Vec::new() };
            let describe = |(prim, part): (&PrimRef, &C)| PrimResults {
                prim: prim.path.to_string(),
                kind: C::KIND,
                topic: C::TOPIC,
                readings: part.readings(),
                history: run_s.map(|run_s| part.history(run_s)).unwrap_or_default(),
            };
            let mut results: Vec<_> =
                prims.iter(world).filter(|(_, part)| part.is_shown()).map(describe).collect();
            results.sort_by(|a, b| a.prim.cmp(&b.prim));
            results
        });
    }
}

fn describe(world: &World, run_s: Option<f64>) -> Vec<PrimResults> {
    let describers = world.get_resource::<Describers>().into_iter().flat_map(|describers| &describers.0);
    describers.flat_map(|describe| describe(world, run_s)).chain(rules::describe(world, run_s)).collect()
}

/// Every feature's results, by kind and then by path. They are whole once the run has ended.
pub fn results(world: &World) -> Vec<PrimResults> {
    describe(world, world.get_resource::<Clock>().map(|clock| world.resource::<Run>().counted_s(clock)))
}

/// Every feature's present readings, by kind and then by path, with the histories left empty.
pub fn readings(world: &World) -> Vec<PrimResults> {
    describe(world, None)
}
