//! Pictures of a scene: one, or a numbered series.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_scene::Asset;
use perilune_sim::{
    Mission, MissionOptions, Run, RunMode, SetClockRate, Simulation, Stride, TICK_S, Tick, TickSet,
};
use perilune_view::{Photograph, Picture, Shot, photograph};
use serde::Serialize;

use super::{
    context::Context,
    launch,
    monitor::Monitor,
    outputs::{Reserved, aside_note, name_aside, unwritable},
    verdict::{Status, Verdict},
};

/// Past this the time between frames was mistyped.
const MOST_FRAMES: u64 = 100_000;

/// Draws a scene without a window.
///
/// It draws one picture of the start, unless it is given a script, a duration in its options, `every_s` or
/// `fps`. It then runs the mission and writes `F_00000.png` and on, or with `last` just the end.
#[derive(Clone)]
#[non_exhaustive]
pub struct RenderJob {
    /// The scene.
    pub scene: Asset,
    /// What overrides or adds to the scene's own settings.
    pub options: MissionOptions,
    /// A script to run in place of the scene's.
    pub script: Option<Asset>,
    /// The camera, the size and the layer.
    pub shot: Shot,
    /// The picture, whose extension gives its format. Its folder is made if need be.
    pub out: PathBuf,
    /// Whether to write the epoch, intrinsics and pose beside it. Frames, depths and prims always have them.
    pub caption: bool,
    /// The celestial time between frames.
    pub every_s: Option<f64>,
    /// The frames for each second of world time, if there is no `every_s`: a divisor of 60, and by default 30.
    pub fps: Option<u32>,
    /// Whether to write just one picture, when the script or the duration ends.
    pub last: bool,
}

/// What a [`RenderJob`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RenderOutcome {
    /// Whether the simulation faulted or its script failed.
    pub verdict: Verdict,
    /// The pictures, in order.
    pub pictures: Vec<String>,
    /// Whether they are numbered frames.
    pub is_series: bool,
    /// Whether the ground in them has synthetic craters and rocks.
    pub is_synthetic: bool,
    /// What could not be honoured in full.
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read or that the scene names.
    pub inputs: Vec<String>,
}

impl RenderJob {
    /// One colour picture of this scene's start, through its active camera.
    pub fn new(scene: Asset, out: impl Into<PathBuf>) -> Self {
        let (options, shot, out) = (MissionOptions::default(), Shot::default(), out.into());
        Self {
            scene,
            options,
            script: None,
            shot,
            out,
            caption: false,
            every_s: None,
            fps: None,
            last: false,
        }
    }

    /// Draws and writes the pictures. Progress is in frames.
    pub fn run(&self, monitor: &Monitor) -> Result<RenderOutcome, Diagnostic> {
        Picture::format_for(self.shot.layer, &self.out)?;
        let context = Context::new(monitor);
        let mission = Mission::open(&self.scene, &self.options)?;
        let is_timed = self.options.duration_s.is_some() || self.every_s.is_some() || self.fps.is_some();
        let runs = self.script.is_some() || is_timed || self.last;
        let script = self.script.clone().or_else(|| mission.scene.script.clone()).filter(|_| runs);
        launch::note_named_files(&context.inputs, &mission.scene, script.as_ref());
        let mut simulation = launch::start_simulation(mission, script.as_ref(), monitor, |app| {
            app.add_systems(Tick, take_opening_frame.after(TickSet::Scripts).before(TickSet::Plan));
        })?;
        perilune_view::frame_bare_asset(simulation.world_mut())?;

        let (mut film, is_series) = (Film { job: self, context, pictures: Vec::new() }, runs && !self.last);
        let verdict =
            if is_series { film.roll(&mut simulation)? } else { film.still(&mut simulation, runs)? };
        let Film { mut context, pictures, .. } = film;
        context.warn(launch::cut_short(&simulation));
        let is_synthetic = simulation.mission().terrain.is_synthetic();
        let inputs = context.input_names();
        Ok(RenderOutcome { verdict, pictures, is_series, is_synthetic, inputs, warnings: context.warnings })
    }
}

/// A film's first frame, which is taken after the script's first turn and before any time has passed.
#[derive(Resource)]
enum OpeningFrame {
    Wanted(Shot),
    Taken(Box<Result<Photograph, Diagnostic>>),
}

fn take_opening_frame(world: &mut World) {
    if let Some(OpeningFrame::Wanted(shot)) = world.get_resource::<OpeningFrame>() {
        let taken = photograph(world, &shot.clone()).map_err(Diagnostic::from);
        world.insert_resource(OpeningFrame::Taken(Box::new(taken)));
    }
}

/// When numbered frames are taken.
#[derive(Clone, Copy)]
enum Timing {
    Celestial { every_s: f64 },
    World { every_ticks: u64 },
}

impl Timing {
    /// The ticks until a frame is due: none while the clock that it follows is stopped.
    fn ticks_until(self, frame: u64, simulation: &Simulation) -> Option<u64> {
        let clock = simulation.clock();
        match self {
            Self::Celestial { every_s } if clock.has_reached(frame as f64 * every_s) => Some(0),
            Self::Celestial { every_s } => {
                clock.ticks_until(frame as f64 * every_s).map(|ticks| ticks.max(1))
            }
            Self::World { every_ticks } => Some((frame * every_ticks).saturating_sub(clock.total_ticks())),
        }
    }
}

struct Film<'a> {
    job: &'a RenderJob,
    context: Context<'a>,
    pictures: Vec<String>,
}

impl Film<'_> {
    /// Takes one picture, at the end of the run if there is one.
    fn still(&mut self, simulation: &mut Simulation, runs: bool) -> Result<Verdict, Diagnostic> {
        let (out, monitor) = (&self.job.out, self.context.monitor);
        self.check(out)?;
        if runs {
            let _reserved = Reserved::new(&self.context.inputs, out)?;
            simulation.run_to_end(RunMode::Batch, |_| monitor.check())?;
        }
        let mut verdict = Verdict::of(simulation);
        let kept = if verdict.status == Status::Error { name_aside(out) } else { out.clone() };
        if kept != *out {
            verdict.add_note(aside_note("the picture", out, &kept));
        }
        let taken = photograph(simulation.world_mut(), &self.job.shot).map_err(Diagnostic::from);
        self.save(simulation, taken, &kept, self.job.caption)?;
        Ok(verdict)
    }

    fn roll(&mut self, simulation: &mut Simulation) -> Result<Verdict, Diagnostic> {
        let (timing, expected) = self.timing(simulation)?;
        let (job, monitor) = (self.job, self.context.monitor);
        self.check(&numbered(&job.out, 0))?;
        // A frame that is not there yet can be neither an input nor unwritable.
        let mut later = (1..expected).map(|frame| numbered(&job.out, frame)).filter(|path| path.exists());
        later.try_for_each(|path| self.check(&path))?;

        simulation.world_mut().insert_resource(OpeningFrame::Wanted(job.shot.clone()));
        let stop_at_frame = |frame, simulation: &mut Simulation| {
            if let Some(ticks) = timing.ticks_until(frame, simulation) {
                simulation.world_mut().resource_mut::<Stride>().limit(ticks);
            }
        };
        let is_past_end =
            |frame| matches!(timing, Timing::Celestial { .. }) && expected > 0 && frame >= expected;
        let total = (expected > 0).then_some(expected as f64);
        stop_at_frame(1, simulation);
        simulation.run_to_end(RunMode::Batch, |simulation| {
            // A script that has a mistake in its first lines must not spoil an earlier film.
            if let Some(OpeningFrame::Taken(taken)) = simulation.world_mut().remove_resource::<OpeningFrame>()
            {
                if Verdict::of(simulation).status == Status::Error {
                    return Ok(());
                }
                self.save(simulation, *taken, &numbered(&job.out, 0), true)?;
            }
            loop {
                let frame = self.pictures.len() as u64;
                monitor.progress(frame as f64, total)?;
                if timing.ticks_until(frame, simulation) != Some(0) || is_past_end(frame) {
                    stop_at_frame(frame, simulation);
                    return Ok(());
                }
                if frame == MOST_FRAMES {
                    let remedy = format!("give a {}, or end the script", Setting::Duration);
                    return Err(Diagnostic::new(
                        Code::Limit,
                        format!("stopped after {frame} frames; {remedy}"),
                    ));
                }
                let taken = photograph(simulation.world_mut(), &job.shot).map_err(Diagnostic::from);
                self.save(simulation, taken, &numbered(&job.out, frame), true)?;
            }
        })?;
        Ok(Verdict::of(simulation))
    }

    /// When frames are due and, if there is a duration, how many it holds.
    fn timing(&self, simulation: &mut Simulation) -> Result<(Timing, u64), Diagnostic> {
        let (run, rate) = (simulation.world().resource::<Run>(), simulation.clock().celestial.rate());
        if run.until_s.is_none() && !run.script_running {
            let problem =
                format!("nothing would end these frames; give {} or {}", Setting::Duration, Setting::Script);
            return Err(Diagnostic::new(Code::Missing, problem));
        }
        let fps = self.job.fps.unwrap_or(30);
        if !60_u32.is_multiple_of(fps) {
            let remedy = "the simulation ticks at 60 Hz, so choose a divisor of 60, such as 30, 10 or 1";
            return Err(Diagnostic::new(Code::InvalidValue, format!("{} is {fps}; {remedy}", Setting::Fps)));
        }
        let every_ticks = 60 / u64::from(fps);
        let every_s = self.job.every_s.unwrap_or(every_ticks as f64 * TICK_S * rate);
        let count = run.until_s.map_or(0.0, |duration_s| (duration_s / every_s + 1e-9).floor() + 1.0);
        if !(count <= MOST_FRAMES as f64 && (every_s > 0.0 || self.job.every_s.is_none())) {
            let remedy = format!("give a longer {}, or a higher {}", Setting::Every, Setting::Rate);
            return Err(Diagnostic::new(
                Code::Limit,
                format!("that would write over {MOST_FRAMES} frames; {remedy}"),
            ));
        }
        if self.job.every_s.is_none() {
            return Ok((Timing::World { every_ticks }, count as u64));
        }
        // Pictures are taken at ticks, so the rate drops to the nearest that lands one on each frame.
        let ticks = (every_s / (rate * TICK_S) - 1e-9).ceil().max(1.0);
        if ticks.is_finite() && (ticks * TICK_S * rate - every_s).abs() > 1e-9 * every_s {
            simulation.send(SetClockRate { rate: every_s / (ticks * TICK_S) })?;
        }
        Ok((Timing::Celestial { every_s }, count as u64))
    }

    /// Makes a picture's folder, and fails if the picture or its caption could not be written.
    fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable(path))?;
        let _picture = Reserved::new(&self.context.inputs, path)?;
        Reserved::new(&self.context.inputs, &path.with_added_extension("json")).map(drop)
    }

    fn save(
        &mut self,
        simulation: &Simulation,
        taken: Result<Photograph, Diagnostic>,
        path: &Path,
        captioned: bool,
    ) -> Result<(), Diagnostic> {
        self.context.relay(simulation);
        let taken = taken?;
        taken.save(path, captioned || taken.caption.is_essential())?;
        self.pictures.push(path.display().to_string());
        Ok(())
    }
}

fn numbered(out: &Path, frame: u64) -> PathBuf {
    let mut name = out.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:05}."));
    name.push(out.extension().unwrap_or_default());
    out.with_file_name(name)
}
