//! How a job that was carried out has ended.

use std::fmt;

use perilune_frames::{Code, Diagnostic};
use perilune_script::ScriptError;
use perilune_sim::{RuntimeFault, Simulation, results::RuleResult};
use serde::{Deserialize, Serialize};

/// Whether a run, a case or a set of them went well. The command line exits with 0, 1 and 2 for these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Nothing went wrong.
    #[default]
    Ok,
    /// An assertion failed, a flight rule was broken, or the simulation faulted.
    Failed,
    /// The input was bad, as when a script has a mistake in it, so the results say little.
    Error,
}

/// A [`Status`], and the problems that led to it. It prints as those problems, each on a new line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// How it ended.
    pub status: Status,
    /// What went wrong. There are none if the status is [`Status::Ok`].
    pub problems: Vec<Diagnostic>,
}

impl Verdict {
    /// Judges a simulation by its faults and its broken flight rules so far, and by how its script has ended.
    pub fn of(simulation: &Simulation) -> Self {
        let error = perilune_script::outcome(simulation.world()).and_then(|outcome| outcome.error);
        Self::from_parts(simulation.faults(), error).with_rules(&simulation.rules())
    }

    /// Adds a problem for each of these flight rules that was broken, or that could not be judged.
    #[must_use]
    pub fn with_rules(mut self, rules: &[RuleResult]) -> Self {
        self.problems.splice(..0, rules.iter().filter_map(RuleResult::problem));
        if self.is_ok() && !self.problems.is_empty() {
            let is_bad_input = rules.iter().any(|rule| rule.unjudged.is_some());
            self.status = if is_bad_input { Status::Error } else { Status::Failed };
        }
        self
    }

    /// Judges a run by its faults and by the error that stopped its script, as a closed window gives them.
    pub fn from_parts(faults: &[RuntimeFault], script_error: Option<ScriptError>) -> Self {
        let status = match &script_error {
            Some(error) if !error.is_assertion => Status::Error,
            None if faults.is_empty() => Status::Ok,
            _ => Status::Failed,
        };
        Self { status, problems: faults.iter().map(fault).chain(script_error.map(Into::into)).collect() }
    }

    /// Whether nothing went wrong.
    pub fn is_ok(&self) -> bool {
        self.status == Status::Ok
    }

    pub(super) fn new(status: Status, problem: Diagnostic) -> Self {
        Self { status, problems: vec![problem] }
    }

    /// Adds a line beneath the last problem.
    pub(super) fn add_note(&mut self, note: String) {
        let noted = self.problems.pop().map(|problem| problem.with_note(note));
        self.problems.extend(noted);
    }
}

pub(super) fn fault(fault: &RuntimeFault) -> Diagnostic {
    let problem = Diagnostic::new(Code::Fault, &fault.message).worded(fault);
    if fault.prim.is_empty() { problem } else { problem.at_prim(&fault.prim) }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}
