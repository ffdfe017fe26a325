//! Runs one case, and keeps its figures.

use std::collections::BTreeMap;

use perilune_scene::Asset;
use perilune_sim::{Mission, Signals, Simulation};
use perilune_survey::SkyReading;
use serde::{Deserialize, Serialize};

use super::plan::Case;
use crate::cli::{Failure, Outcome, launch, summary, terminal};

/// How a case ended.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Ok,
    /// An assertion failed or the simulation faulted.
    Failed,
    /// Its input was bad.
    Error,
}

/// What the table shows of a case.
#[derive(Default, Serialize, Deserialize)]
pub struct CaseResult {
    pub status: Status,
    /// Why it did not finish, or else its own warnings.
    pub message: String,
    pub figures: BTreeMap<String, f64>,
}

/// Only an interruption is an error here: any other failure is the case's result.
pub fn run(base: &Mission, case: &Case, script: Option<&Asset>) -> Outcome<CaseResult> {
    terminal::check_interrupt()?;
    let mut result = CaseResult::default();
    match simulate(base, case, script, &mut result) {
        Ok(()) => Ok(result),
        Err(Failure::Verdict(message)) => Ok(CaseResult { status: Status::Failed, message, ..result }),
        Err(Failure::Input(message)) => Ok(CaseResult { status: Status::Error, message, ..result }),
        Err(stopped) => Err(stopped),
    }
}

fn simulate(base: &Mission, case: &Case, script: Option<&Asset>, result: &mut CaseResult) -> Outcome {
    let mut options = base.options.clone();
    options.epoch = case.epoch.or(options.epoch);
    options.site =
        case.site.map(|site| site.place.clone()).transpose().map_err(Failure::Input)?.or(options.site);
    options.scene.overrides.extend(case.overrides.iter().copied().cloned());
    let mut simulation = launch::start(base.reload(&options)?, script, |_| {}, |_| {})?;
    simulation.run(|_| terminal::check_interrupt())?;

    let own = simulation.warnings().iter().filter(|warning| !base.warnings.contains(warning));
    result.message =
        own.map(String::as_str).chain(launch::cut_short(&simulation)).collect::<Vec<_>>().join(" | ");
    result.figures = figures(&simulation);
    launch::verdict(&simulation)
}

/// The summary's figures, and the last value of every signal but the sky's.
fn figures(simulation: &Simulation) -> BTreeMap<String, f64> {
    let mut figures: BTreeMap<_, _> = summary::figures(simulation).into_iter().collect();
    figures.extend(simulation.mission().site.map(|site| ("height_m".to_owned(), site.origin.height_m)));
    let signals = simulation.world().resource::<Signals>();
    let of_sky = |name: &str| {
        name.rsplit_once('.').is_some_and(|(_, quantity)| SkyReading::COLUMNS.contains(&quantity))
    };
    let last = signals.names().iter().zip(signals.values()).filter(|(name, _)| !of_sky(name));
    figures.extend(last.map(|(name, value)| (name.clone(), *value)));
    // JSON has no NaN, so it is an empty cell whether or not it passed through the journal.
    figures.retain(|_, value| value.is_finite());
    figures
}
