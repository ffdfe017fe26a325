//! One run of a mission, with its telemetry, events, track, report, export and ROS topics.

mod events;
mod files;
mod ros;
mod rows;
mod stepped;
mod track;

use std::path::PathBuf;

use bevy::app::App;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_ros::Bridge;
use perilune_scene::Asset;
use perilune_sim::{Limit, Mission, MissionOptions, Run, RunMode, Simulation, camera, edit};
use perilune_sky::Cadence;
use serde::Serialize;

use self::files::Files;
pub use self::stepped::SteppedRun;
use super::{
    context::Context, launch, monitor::Monitor, outputs, report, summary::Summary, trails, verdict::Verdict,
};

/// Between the samples of an export: 30 a second, as film and editors expect.
const EXPORT_STEP_S: f64 = 1.0 / 30.0;

/// Simulates a scene without a window, to the end of its duration or, with none, of its script.
///
/// Its files take their names together, at the end. If the run ends in an error, they are kept under
/// other names wherever they would replace an earlier file, and a note on the error says where.
#[derive(Clone)]
#[non_exhaustive]
pub struct RunJob {
    /// The scene.
    pub scene: Asset,
    /// What overrides or adds to the scene's own settings.
    pub options: MissionOptions,
    /// A script to run in place of the scene's.
    pub script: Option<Asset>,
    /// Whether the scene's own script runs when no other is given, as it does at first.
    pub runs_own_script: bool,
    /// Flight rules, besides the scene's own. The run fails if one is ever broken.
    pub limits: Vec<Limit>,
    /// Whether to read the user's camera settings. Without them a run repeats anywhere.
    pub user_settings: bool,
    /// Whether a world second takes a second on the wall clock. The results are the same either way.
    pub real_time: bool,
    /// The celestial time between rows. By default it is a round step that gives 500 rows or more.
    pub every: Option<Cadence>,
    /// A CSV file for every recorded quantity.
    pub telemetry: Option<PathBuf>,
    /// A CSV file for what happened: risings and settings, contacts, batteries, halts and broken rules.
    pub events: Option<PathBuf>,
    /// A GeoJSON file for where each vehicle went.
    pub track: Option<PathBuf>,
    /// An HTML file for the report.
    pub report: Option<PathBuf>,
    /// A usda file for the scene with the run's motion.
    pub export: Option<PathBuf>,
    /// An MCAP file for the run's ROS 2 topics.
    pub record: Option<PathBuf>,
    /// Whether to publish those topics live, and take commands and service calls. The node listens on every network
    /// interface, with no authentication. Cancelling such a run ends it normally, with its files, and nothing else
    /// need end it.
    pub ros: bool,
    /// The command that the user gave, which the report records.
    pub command: Option<String>,
}

/// What a [`RunJob`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunOutcome {
    /// Whether the simulation faulted, its script failed or a flight rule was broken.
    pub verdict: Verdict,
    /// What each probe and piece of equipment measured.
    pub summary: Summary,
    /// What could not be honoured in full.
    pub warnings: Vec<Diagnostic>,
    /// Every file that the run read or that its scene names.
    pub inputs: Vec<String>,
    /// The files written, under the names that they were given.
    pub outputs: Vec<String>,
}

impl RunJob {
    /// A run of this scene with its own settings and script, which writes no file.
    pub fn new(scene: Asset) -> Self {
        Self {
            scene,
            options: MissionOptions::default(),
            script: None,
            runs_own_script: true,
            limits: Vec::new(),
            user_settings: false,
            real_time: false,
            every: None,
            telemetry: None,
            events: None,
            track: None,
            report: None,
            export: None,
            record: None,
            ros: false,
            command: None,
        }
    }

    /// Runs the mission to its end, and writes the files asked for. Progress is in celestial seconds.
    pub fn run(&self, monitor: &Monitor) -> Result<RunOutcome, Diagnostic> {
        self.run_with(monitor, |_| {})
    }

    /// Runs the mission to its end in an app to which `extend` has added plugins of its own, and writes the
    /// files asked for.
    pub fn run_with(
        &self,
        monitor: &Monitor,
        extend: impl FnOnce(&mut App),
    ) -> Result<RunOutcome, Diagnostic> {
        let mut context = Context::new(monitor);
        let bridge = (self.ros || self.record.is_some()).then(Bridge::default);
        let mut simulation = self.start(&mut context, |app| {
            bridge.iter().for_each(|bridge| bridge.join(app));
            extend(app);
        })?;
        let mut files = Files::open(self, &context.inputs, &simulation, bridge.clone())?;
        if let Some(bridge) = bridge.filter(|_| self.ros) {
            bridge.go_live(ros::restart(self, simulation.mission(), monitor))?;
            simulation.world_mut().resource_mut::<Run>().attend();
        }

        let duration_s = simulation.mission().duration_s;
        let mode = if self.real_time { RunMode::RealTime } else { RunMode::Batch };
        let ran = simulation.run_to_end(mode, |simulation| {
            context.relay(simulation);
            files.take_rows(simulation)?;
            let told = monitor.progress(simulation.elapsed_s(), duration_s);
            if told.is_err() && self.ros {
                simulation.world_mut().resource_mut::<Run>().end();
                return Ok(());
            }
            told
        });
        if let Err(problem) = ran {
            let has_rows_to_keep = simulation.elapsed_s() > 0.0
                && ![Code::Cancelled, Code::Unwritable].contains(&problem.code());
            return Err(if has_rows_to_keep { files.abandon(problem) } else { problem });
        }
        context.warn(launch::cut_short(&simulation));
        context.warn(self.track.as_ref().and_then(|_| track::warning(&simulation)));

        let mut verdict = Verdict::of(&simulation);
        let sources = report::Sources { command: self.command.as_deref(), files: context.inputs.files() };
        let written = files.finish(&mut simulation, &sources, &mut verdict)?;
        context.relay(&simulation);
        Ok(RunOutcome {
            verdict,
            summary: Summary::of(&simulation),
            inputs: context.input_names(),
            warnings: context.warnings,
            outputs: written.iter().map(|path| path.display().to_string()).collect(),
        })
    }

    fn script_of(&self, mission: &Mission) -> Option<Asset> {
        self.script.clone().or_else(|| mission.scene.script.clone().filter(|_| self.runs_own_script))
    }

    fn start(&self, context: &mut Context, extend: impl FnOnce(&mut App)) -> Result<Simulation, Diagnostic> {
        let mut mission = Mission::open(&self.scene, &self.options)?;
        mission.add_limits(&self.limits);
        self.track.iter().try_for_each(|_| track::check(&mission))?;
        let every = self.every.or(self.options.every_s.map(Cadence::of_seconds));
        if self.telemetry.is_some() || self.report.is_some() {
            let duration_s = mission.duration_s.unwrap_or(0.0);
            let cadence = every.unwrap_or_else(|| round_cadence(duration_s));
            outputs::check_rows(duration_s, cadence.nominal_s())?;
            mission.set_cadence(cadence);
        } else if every.is_some() {
            let (every, table, report) = (Setting::Every, Setting::Telemetry, Setting::Report);
            let problem = format!("{every} does nothing without {table} or {report}");
            context.warn([Diagnostic::new(Code::Ignored, problem)]);
        }
        let script = self.script_of(&mission);
        launch::note_named_files(&context.inputs, &mission.scene, script.as_ref());

        context.monitor.check()?;
        let mut simulation = launch::start_simulation(mission, script.as_ref(), context.monitor, |app| {
            if self.report.is_some() || self.track.is_some() {
                trails::record(app);
            }
            extend(app);
        })?;
        if self.user_settings {
            camera::load_settings(simulation.world_mut())?;
        }
        if self.export.is_some() {
            edit::record_motion(simulation.world_mut(), EXPORT_STEP_S);
        }
        Ok(simulation)
    }
}

fn round_cadence(duration_s: f64) -> Cadence {
    let round_steps_s = [86_400.0, 21_600.0, 3600.0, 600.0, 60.0, 10.0];
    Cadence::of_seconds(round_steps_s.into_iter().find(|step_s| duration_s >= 500.0 * step_s).unwrap_or(1.0))
}
