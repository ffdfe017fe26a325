//! A run that a program drives itself, one call at a time.

use std::{ops::ControlFlow, path::Path};

use bevy::app::App;
use perilune_frames::{Code, Diagnostic, Setting, inputs::Inputs};
use perilune_scene::Asset;
use perilune_script::Call;
use perilune_sim::{Mission, Run, RunMode, Simulation, Stride, TICK_S, Telemetry};
use perilune_sky::Cadence;
use serde_json::{Map, Value};

use super::{RunJob, round_cadence, rows::Thinned};
use crate::jobs::{
    launch,
    monitor::Monitor,
    outputs::{self, Reserved},
    report, trails,
    verdict::fault,
};

/// A [`RunJob`]'s mission, loaded and waiting at time zero. It gives the same bits as a script that makes the
/// same calls.
///
/// A call that lets time pass fails at a new fault, or at an error in the mission's script, and the run can
/// then still be asked about. Its progress is in celestial seconds, or in ticks for a [`wait`](Self::wait).
///
/// ```
/// use perilune::jobs::{Monitor, RunJob, SteppedRun, scene_asset};
///
/// let monitor = Monitor::default();
/// let mut run = SteppedRun::new(&RunJob::new(scene_asset("builtin:malapert")?), &monitor, |_| {})?;
/// let sunset = run.call("wait_for_sunset", vec!["/Site/Summit".into()], &monitor)?;
/// assert_eq!(run.query("sky", vec!["/Site/Summit".into()])?["sun_visible"], 0.0, "after {sunset}");
/// # Ok::<(), perilune::Diagnostic>(())
/// ```
pub struct SteppedRun {
    simulation: Simulation,
    script: Option<Asset>,
    inputs: Inputs,
    /// Hears what scripts print.
    listener: Monitor,
    told: Told,
}

/// What the caller has heard of.
#[derive(Default)]
struct Told {
    warnings: usize,
    faults: usize,
    script_error: bool,
}

impl SteppedRun {
    /// Loads the job's scene with its options, script, limits and step between rows, in an app to which
    /// `extend` has added plugins. None of the job's files is written. `listener` hears what scripts print.
    pub fn new(job: &RunJob, listener: &Monitor, extend: impl FnOnce(&mut App)) -> Result<Self, Diagnostic> {
        let inputs = Inputs::default();
        let _entered = inputs.enter();
        let mut mission = Mission::open(&job.scene, &job.options)?;
        mission.add_limits(&job.limits);
        let every = job.every.or(job.options.every_s.map(Cadence::of_seconds));
        if let Some(cadence) = every.or(mission.duration_s.map(round_cadence)) {
            outputs::check_rows(mission.duration_s.unwrap_or(0.0), cadence.nominal_s())?;
            mission.set_cadence(cadence);
        }
        let script = job.script_of(&mission);
        launch::note_named_files(&inputs, &mission.scene, script.as_ref());
        let simulation = launch::start_simulation(mission, script.as_ref(), listener, |app| {
            trails::record(app);
            extend(app);
        })?;
        Ok(Self { simulation, script, inputs, listener: listener.clone(), told: Told::default() })
    }

    /// Goes back to time zero, with the scene as it was first read and its script about to begin.
    pub fn reset(&mut self) -> Result<(), Diagnostic> {
        let _entered = self.inputs.enter();
        // The caller has had the warnings of loading, which come again.
        self.told = Told::default();
        self.simulation.load(self.simulation.mission().clone())?;
        self.told.warnings = self.simulation.diagnostics().len();
        let (world, print) = (self.simulation.world_mut(), self.listener.printer());
        Ok(self.script.as_ref().map_or(Ok(()), |script| perilune_script::start(world, script, print))?)
    }

    /// The simulation, to ask.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Works on the simulation, while the files that it reads or writes count as this run's.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Simulation) -> T) -> T {
        let _entered = self.inputs.enter();
        work(&mut self.simulation)
    }

    /// Applies a command by the name and fields that a script would give it.
    pub fn command(&mut self, name: &str, fields: Map<String, Value>) -> Result<(), Diagnostic> {
        self.with(|simulation| simulation.command(name, fields))
    }

    /// Answers one of the scripts' functions that let no time pass.
    pub fn query(&mut self, name: &str, arguments: Vec<Value>) -> Result<Value, Diagnostic> {
        self.with(|simulation| simulation.query(name, arguments))
    }

    /// The warnings that have come since this was last asked.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        let all = self.simulation.diagnostics();
        all.iter().skip(std::mem::replace(&mut self.told.warnings, all.len())).cloned().collect()
    }

    /// Lets the nearest whole number of ticks pass, and at least one for any time at all. It stops short
    /// if the run ends, and fails if the run has already ended.
    pub fn wait(&mut self, seconds: f64, monitor: &Monitor) -> Result<(), Diagnostic> {
        if !(0.0..=perilune_script::limits::LONGEST_WAIT_S).contains(&seconds) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("cannot wait {seconds} s; give a time of 0 or more"),
            ));
        }
        self.require_running()?;
        let ticks = ((seconds / TICK_S).round() as u64).max(u64::from(seconds > 0.0));
        let end = self.simulation.clock().total_ticks() + ticks;
        loop {
            let left = end.saturating_sub(self.simulation.clock().total_ticks());
            if left == 0 || self.simulation.has_ended() {
                return Ok(());
            }
            monitor.progress((ticks - left) as f64, Some(ticks as f64))?;
            self.step(left)?;
        }
    }

    /// Calls any function of scripts, such as `wait_for_sunrise`, and lets time pass until it returns.
    pub fn call(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        monitor: &Monitor,
    ) -> Result<Value, Diagnostic> {
        let call = Call::of_function(self.simulation.world(), name, arguments)?;
        self.serve(call, monitor)
    }

    /// Runs a script's file to its end, and gives the value of its last expression.
    pub fn run_script(&mut self, script: &Asset, monitor: &Monitor) -> Result<Value, Diagnostic> {
        let print = self.listener.printer();
        let call = self.with(|simulation| Call::of_script(simulation.world(), script, print))?;
        self.serve(call, monitor)
    }

    /// Runs Rhai text to its end, and gives the value of its last expression.
    pub fn evaluate(&mut self, text: &str, monitor: &Monitor) -> Result<Value, Diagnostic> {
        let print = self.listener.printer();
        let call = self.with(|simulation| Call::of_text(simulation.world(), text, print))?;
        self.serve(call, monitor)
    }

    /// Runs on to the end of the duration or, with none, of the mission's script.
    pub fn run_to_end(&mut self, monitor: &Monitor) -> Result<(), Diagnostic> {
        if self.simulation.has_ended() {
            return Ok(());
        }
        let duration_s = self.simulation.mission().duration_s;
        let tell = |simulation: &mut Simulation| monitor.progress(simulation.elapsed_s(), duration_s);
        let ran = self.with(|simulation| simulation.run_to_end(RunMode::Batch, tell));
        self.set_mode(RunMode::Stepped);
        ran.and_then(|()| self.check())
    }

    /// Ends the run where it stands. Only then are its [`Summary`](crate::jobs::Summary) and its report whole.
    pub fn finish(&mut self) {
        self.with(|simulation| {
            simulation.world_mut().resource_mut::<Run>().end();
            simulation.step();
        });
    }

    /// The rows so far, unless the run takes none.
    pub fn telemetry(&mut self) -> Result<&mut Telemetry, Diagnostic> {
        if self.simulation.mission().cadence().is_none() {
            let problem = format!("this run takes no rows; load it with {}", Setting::Every);
            return Err(Diagnostic::new(Code::Missing, problem));
        }
        Ok(self.simulation.world_mut().resource_mut::<Telemetry>().into_inner())
    }

    /// Ends the run and gives its report, which is also written to `out` if there is one.
    pub fn report(&mut self, out: Option<&Path>) -> Result<String, Diagnostic> {
        let name = out.map(|path| Reserved::new(&self.inputs, path)).transpose()?;
        self.finish();
        let mut plotted = Thinned::default();
        self.simulation
            .world()
            .resource::<Telemetry>()
            .rows()
            .iter()
            .for_each(|row| plotted.push(row.clone()));
        let sources = report::Sources { command: None, files: self.inputs.files() };
        let page = report::page(&self.simulation, &plotted.rows, &sources)?;
        name.map(|name| name.stage(&page)?.commit()).transpose()?;
        Ok(page)
    }

    fn serve(&mut self, mut call: Call, monitor: &Monitor) -> Result<Value, Diagnostic> {
        loop {
            // Nobody else can start a stopped clock, so a wait for it must fail as in a batch run.
            self.set_mode(RunMode::Batch);
            let turn = self.with(|simulation| call.take_turn(simulation.world_mut()));
            self.set_mode(RunMode::Stepped);
            match turn {
                ControlFlow::Break(value) => return Ok(value?),
                ControlFlow::Continue(ticks) => {
                    self.require_running()?;
                    monitor.progress(self.simulation.elapsed_s(), None)?;
                    self.step(ticks)?;
                }
            }
        }
    }

    fn set_mode(&mut self, mode: RunMode) {
        self.simulation.world_mut().resource_mut::<Run>().set_mode(mode);
    }

    fn step(&mut self, most_ticks: u64) -> Result<(), Diagnostic> {
        self.with(|simulation| {
            simulation.world_mut().resource_mut::<Run>().skip_idle_ticks(true);
            simulation.world_mut().resource_mut::<Stride>().limit(most_ticks);
            simulation.step();
        });
        self.check()
    }

    fn require_running(&self) -> Result<(), Diagnostic> {
        if !self.simulation.has_ended() {
            return Ok(());
        }
        let problem =
            format!("the run has ended; reset it, or load it with more time in {}", Setting::Duration);
        Err(Diagnostic::new(Code::Conflict, problem))
    }

    /// Fails once for each batch of faults, and once for an error of the mission's script.
    fn check(&mut self) -> Result<(), Diagnostic> {
        let faults = self.simulation.faults();
        if let Some(first) = faults.get(std::mem::replace(&mut self.told.faults, faults.len())) {
            return Err(fault(first));
        }
        let error = perilune_script::outcome(self.simulation.world()).and_then(|outcome| outcome.error);
        let is_new = |_: &_| !std::mem::replace(&mut self.told.script_error, true);
        error.filter(is_new).map_or(Ok(()), |error| Err(error.into()))
    }
}
