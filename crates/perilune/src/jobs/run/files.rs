//! The files of a run, which replace earlier ones only if the run ends without an error.

use std::path::{Path, PathBuf};

use perilune_frames::{Diagnostic, inputs::Inputs};
use perilune_ros::Bridge;
use perilune_sim::{Simulation, Telemetry, Warnings, edit};

use super::{
    RunJob, events,
    rows::{Table, Thinned},
    track,
};
use crate::jobs::{
    outputs::{Output, Reserved, aside_note, name_aside, unwritable},
    report,
    verdict::{Status, Verdict},
};

const ROWS: &str = "the rows so far";

pub(super) struct Files<'a> {
    table: Option<Table<'a>>,
    events: Option<Reserved<'a>>,
    track: Option<Reserved<'a>>,
    report: Option<Reserved<'a>>,
    export: Option<Reserved<'a>>,
    recording: Option<(&'a Path, Bridge)>,
    plotted: Thinned,
}

/// Files that are whole but have no name yet, each with what a message calls it.
type Staged<'a> = Vec<(&'static str, Output<'a>)>;

impl<'a> Files<'a> {
    /// Refuses any name that would otherwise fail when the run is over.
    pub fn open(
        job: &'a RunJob,
        inputs: &Inputs,
        simulation: &Simulation,
        bridge: Option<Bridge>,
    ) -> Result<Self, Diagnostic> {
        let telemetry = Reserved::optional(inputs, job.telemetry.as_ref())?;
        let events = Reserved::optional(inputs, job.events.as_ref())?;
        let track = Reserved::optional(inputs, job.track.as_ref())?;
        let report = Reserved::optional(inputs, job.report.as_ref())?;
        let export = Reserved::optional(inputs, job.export.as_ref())?;
        if let Some(export) = &export {
            simulation.mission().scene.check_layer_name(export.path)?;
        }
        let recording = Reserved::optional(inputs, job.record.as_ref())?.map(Reserved::release).zip(bridge);
        recording.iter().try_for_each(|(path, bridge)| bridge.record(path, simulation.mission()))?;
        let table = telemetry.map(|name| Table::create(name, simulation)).transpose()?;
        Ok(Self { table, events, track, report, export, recording, plotted: Thinned::default() })
    }

    pub fn take_rows(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        let (clock, has_ended) = (simulation.clock(), simulation.has_ended());
        let mut telemetry = simulation.world_mut().resource_mut::<Telemetry>();
        let rows = if has_ended { telemetry.take_rows() } else { telemetry.take_settled_rows(&clock) };
        if let Some(warning) = self.table.as_mut().and_then(|table| table.widen(telemetry.columns())) {
            simulation.world_mut().resource_mut::<Warnings>().add(warning);
        }
        self.table.as_mut().map(|table| table.write(&rows)).transpose()?;
        rows.into_iter().for_each(|row| self.plotted.push(row));
        Ok(())
    }

    /// Keeps the rows of a run that `problem` stopped, and adds to it where they are.
    pub fn abandon(self, problem: Diagnostic) -> Diagnostic {
        let table = self.table.and_then(|table| table.finish().ok());
        let recording = end_recording(self.recording).ok().flatten();
        rescue(table.map(|table| (ROWS, table)).into_iter().chain(recording).collect(), problem)
    }

    /// Writes the rest, and gives every file its name. After a script's error, `verdict` says which.
    pub fn finish(
        self,
        simulation: &mut Simulation,
        sources: &report::Sources,
        verdict: &mut Verdict,
    ) -> Result<Vec<PathBuf>, Diagnostic> {
        let is_sound = verdict.status != Status::Error;
        let mut staged: Staged =
            self.table.map(Table::finish).transpose()?.map(|table| (ROWS, table)).into_iter().collect();
        let stage_the_rest = || -> Result<_, Diagnostic> {
            staged.extend(end_recording(self.recording)?);
            if let Some(name) = self.events {
                let table = events::table(simulation).map_err(unwritable(name.path))?;
                staged.push(("the events", name.stage(table)?));
            }
            if let Some(name) = self.track {
                staged.push(("the track", name.stage(track::geojson(simulation))?));
            }
            if let Some(name) = self.report {
                staged.push((
                    "the report",
                    name.stage(report::page(simulation, &self.plotted.rows, sources)?)?,
                ));
            }
            staged.iter_mut().try_for_each(|(_, output)| output.prepare())?;
            // The export takes its name as soon as it is written, so it comes after all else that can fail.
            let Some(wanted) = self.export.map(Reserved::release) else { return Ok(None) };
            let kept = if is_sound { wanted.to_owned() } else { name_aside(wanted) };
            edit::export_motion(simulation.world_mut(), &kept)?;
            Ok(Some((wanted, kept)))
        };
        let exported = match stage_the_rest() {
            Ok(exported) => exported,
            Err(problem) => {
                return Err(rescue(staged, verdict.problems.iter().fold(problem, Diagnostic::with_note)));
            }
        };

        let mut written = Vec::new();
        for (what, output) in staged {
            let wanted = output.path;
            let kept =
                if is_sound { output.commit().map(|()| wanted.to_owned()) } else { output.set_aside() };
            written.push((what, wanted, kept?));
        }
        written.extend(exported.map(|(wanted, kept)| ("the export", wanted, kept)));
        for (what, wanted, kept) in written.iter().filter(|_| !is_sound) {
            verdict.add_note(aside_note(what, wanted, kept));
        }
        Ok(written.into_iter().map(|(.., kept)| kept).collect())
    }
}

fn end_recording(
    recording: Option<(&Path, Bridge)>,
) -> Result<Option<(&'static str, Output<'_>)>, Diagnostic> {
    let Some((path, bridge)) = recording else { return Ok(None) };
    Ok(bridge.finish().map_err(unwritable(path))?.map(|file| ("the recording", Output::of(path, file))))
}

/// Sets aside whichever files can still be kept, and notes them on the problem.
fn rescue(staged: Staged, problem: Diagnostic) -> Diagnostic {
    let notes = staged.into_iter().filter_map(|(what, output)| {
        let wanted = output.path;
        Some(aside_note(what, wanted, &output.set_aside().ok()?))
    });
    notes.fold(problem, Diagnostic::with_note)
}
