//! What every job keeps while it works: its record of inputs, and its warnings.

use perilune_frames::{
    Diagnostic,
    inputs::{Entered, Inputs},
};
use perilune_sim::Simulation;

use super::monitor::{Event, Monitor};

/// While it lives, what this thread reads is an input of the job.
pub(super) struct Context<'a> {
    pub monitor: &'a Monitor,
    pub inputs: Inputs,
    pub warnings: Vec<Diagnostic>,
    /// How many of the simulation's warnings have been passed on.
    relayed: usize,
    _entered: Entered,
}

impl<'a> Context<'a> {
    pub fn new(monitor: &'a Monitor) -> Self {
        Self::recording_in(Inputs::default(), monitor)
    }

    pub fn recording_in(inputs: Inputs, monitor: &'a Monitor) -> Self {
        Self { monitor, _entered: inputs.enter(), inputs, warnings: Vec::new(), relayed: 0 }
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        for warning in warnings {
            self.monitor.tell(Event::Warning(&warning));
            self.warnings.push(warning);
        }
    }

    /// Passes on the warnings that the simulation has given since this was last called.
    pub fn relay(&mut self, simulation: &Simulation) {
        let all = simulation.diagnostics();
        self.warn(all.iter().skip(self.relayed).cloned());
        self.relayed = all.len();
    }

    /// The files read, as text, since JSON cannot hold every path.
    pub fn input_names(&self) -> Vec<String> {
        self.inputs.files().iter().map(|file| file.display().to_string()).collect()
    }
}

/// For `serialize_with`: writes an epoch, a body or a kind as it prints.
pub(super) fn as_text<S: serde::Serializer>(
    value: &impl std::fmt::Display,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}
