//! Runs one case, and keeps its figures.

use std::{collections::BTreeMap, path::PathBuf};

use perilune_core::read_scene;
use perilune_frames::{Code, Diagnostic, inputs::Inputs};
use perilune_scene::Asset;
use perilune_sim::{
    Mission, RunMode, Signals, Simulation,
    results::{PrimResults, RuleResult},
};
use perilune_survey::SkyReading;
use serde::{Deserialize, Serialize};

use super::plan::{Case, Plan};
use crate::jobs::{
    launch,
    monitor::Monitor,
    verdict::{Status, Verdict},
};

/// How a case ended, as the journal stores it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct CaseResult {
    pub status: Status,
    /// Why it failed, or else its own warnings; and then whatever went amiss, such as an empty battery.
    pub message: String,
    pub figures: BTreeMap<String, f64>,
}

/// All that the cases of a sweep share.
pub(super) struct Study {
    pub plan: Plan,
    /// The mission with nothing varied. Cases reuse its kernels and its terrain.
    pub base: Mission,
    pub given_script: Option<Asset>,
    pub inputs: Inputs,
}

impl Study {
    /// Freezes, along with what has been read, every file that a case can be foreseen to read.
    pub fn new(plan: Plan, base: Mission, given_script: Option<Asset>, inputs: &Inputs) -> Self {
        launch::note_named_files(inputs, &base.scene, given_script.as_ref());
        let is_numeric = |value: &str| {
            value
                .split([',', ' ', '(', ')', '[', ']'])
                .all(|part| part.is_empty() || part.parse::<f64>().is_ok())
        };
        for varied in &plan.variations {
            for value in varied.values.iter().filter(|value| !is_numeric(value)) {
                let mut options = base.options.scene.clone();
                options.overrides.push(varied.set_to(value));
                // A value that is refused here is refused again in its cases, whose rows then say why.
                if let Ok(scene) = read_scene(&base.scene.source, &options) {
                    launch::note_named_files(inputs, &scene, None);
                }
            }
        }
        Self { plan, base, given_script, inputs: inputs.clone() }
    }

    /// The script of a case that does not vary it.
    pub fn script(&self) -> Option<&Asset> {
        self.given_script.as_ref().or(self.base.scene.script.as_ref())
    }

    /// Runs a case, and lists the files that it read. Whatever goes wrong in it is its result, so this
    /// fails only if the whole sweep must stop.
    pub fn run(&self, index: usize, monitor: &Monitor) -> Result<(CaseResult, Vec<PathBuf>), Diagnostic> {
        monitor.check()?;
        let own = self.inputs.part();
        let entered = own.enter();
        let result = match self.simulate(&self.plan.case(index), monitor) {
            Ok(result) => result,
            Err(problem) if problem.code() == Code::Cancelled => return Err(problem),
            Err(problem) => {
                CaseResult { status: Status::Error, message: problem.to_string(), ..CaseResult::default() }
            }
        };
        drop(entered);
        if let Some(file) = self.inputs.changed() {
            let problem =
                "it was saved during the sweep, which had no copy of it from the start; run the sweep again";
            return Err(Diagnostic::new(Code::Conflict, problem).in_file(file.display()));
        }
        Ok((result, own.files()))
    }

    /// A warning, if a clone leaves the ground of a site as it is.
    pub fn unreached_by_clones(&self) -> Option<Diagnostic> {
        let sampling = self.plan.sampling.as_ref()?;
        let listed = self.plan.sites.iter().filter_map(|site| site.place.clone().ok());
        sampling.unreached(listed.chain(self.plan.sites.is_empty().then_some(sampling.target)), &self.base)
    }

    /// Refuses a rule on no column before any case is run, since it would fail them all.
    pub fn check_limits(&self) -> Result<(), Diagnostic> {
        if self.base.limits().is_empty() {
            return Ok(());
        }
        // What is varied may be what makes the column, so a case is tried, and not the scene as it is.
        match self.start(&self.plan.case(0)).and_then(|simulation| simulation.check_rules()) {
            Err(problem) if problem.code() == Code::UnknownName => Err(problem),
            _ => Ok(()),
        }
    }

    fn start(&self, case: &Case) -> Result<Simulation, Diagnostic> {
        let mut options = self.base.options.clone();
        options.epoch = case.epoch.or(options.epoch);
        options.site = case.place()?.or(options.site);
        options.scene.overrides.extend(case.overrides.iter().cloned());
        // No case has a table of its own, so rows would only pile up.
        options.every_s = None;
        let mut mission = self.base.reopen(&options)?;
        if let Some(draw) = case.draw {
            mission = draw.ground(mission)?;
        }
        let script = self.given_script.clone().or_else(|| mission.scene.script.clone());
        launch::start_simulation(mission, script.as_ref(), &Monitor::default(), |_| {})
    }

    fn simulate(&self, case: &Case, monitor: &Monitor) -> Result<CaseResult, Diagnostic> {
        let mut simulation = self.start(case)?;
        simulation.run_to_end(RunMode::Batch, |_| monitor.check())?;

        let own =
            simulation.warnings().iter().filter(|warning| !self.base.warnings.contains(warning)).cloned();
        let cut_short = launch::cut_short(&simulation).map(|warning| warning.to_string());
        let (verdict, results) = (Verdict::of(&simulation), simulation.results());
        let mut lines =
            if verdict.is_ok() { own.chain(cut_short).collect() } else { vec![verdict.to_string()] };
        lines.extend(alerts(&results));
        Ok(CaseResult {
            status: verdict.status,
            message: lines.join(" | "),
            figures: figures(&simulation, &results),
        })
    }
}

/// What features say went wrong, as in `/Site/Battery: battery empty after 15 h`. The verdict tells of the rules.
fn alerts(results: &[PrimResults]) -> impl Iterator<Item = String> {
    results.iter().filter(|feature| feature.kind != RuleResult::KIND).flat_map(|feature| {
        let alerts = feature.history.totals.iter().filter(|total| total.is_alert);
        alerts.map(|alert| format!("{}: {} {}", feature.prim, feature.kind.to_lowercase(), alert.phrase()))
    })
}

/// A script's columns have no prim.
fn column(prim: &str, name: &str) -> String {
    if prim.is_empty() { name.to_owned() } else { format!("{prim}.{name}") }
}

/// The totals that features give a column, every signal's least and greatest value, and the last value of every
/// signal but the sky's.
fn figures(simulation: &Simulation, results: &[PrimResults]) -> BTreeMap<String, f64> {
    let mut figures = BTreeMap::new();
    for results in results {
        let columns = results.history.quantities().filter(|quantity| quantity.is_column);
        figures.extend(columns.map(|quantity| (column(&results.prim, &quantity.name), quantity.value)));
    }
    figures.extend(simulation.mission().site.map(|site| ("height_m".to_owned(), site.origin.height_m)));
    let signals = simulation.world().resource::<Signals>();
    let of_sky = |name: &str| {
        name.rsplit_once('.').is_some_and(|(_, quantity)| SkyReading::COLUMNS.contains(&quantity))
    };
    let last = signals.names().iter().zip(signals.values()).filter(|(name, _)| !of_sky(name));
    figures.extend(last.map(|(name, value)| (name.clone(), *value)));
    for range in simulation.ranges() {
        let (prim, quantity) = range.column.split_once('.').unwrap_or(("", &range.column));
        let named = |(end, value)| (column(prim, &format!("{end}({quantity})")), value);
        figures.extend([("min", range.least), ("max", range.greatest)].map(named));
    }
    // JSON has no NaN, so it is an empty cell whether or not it passed through the journal.
    figures.retain(|_, value| value.is_finite());
    figures
}
