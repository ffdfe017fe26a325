//! Pictures of a scene: one, a numbered series, a film, or a data set.

mod coco;
mod dataset;
mod film;
mod timing;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, RunMode, Simulation, Stride, Tick, TickSet};
use perilune_view::{Channel, Shot, Still, Take};
use serde::Serialize;

pub use self::dataset::{DatasetJob, DatasetOutcome};
use self::{
    coco::Coco,
    film::Film,
    timing::{MOST_FRAMES, Timing},
};
use super::{
    context::Context,
    launch,
    monitor::Monitor,
    outputs::{Reserved, aside_note, name_aside, unwritable},
    verdict::{Status, Verdict},
};

/// Draws a scene without a window.
///
/// It draws one picture of the start, unless it is given a script, a duration in its options, `every_s` or
/// `fps`. It then runs the mission and writes `F_00000.png` and on, or with `last` just the end. If `out` ends
/// in `.mp4`, `.webm` or `.gif`, the frames go to ffmpeg and make a film.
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
    /// Layers to draw in place of the shot's own. Several are written as `F.colour.png`, `F.depth.png` and so on.
    pub layers: Vec<Channel>,
    /// The picture, whose extension gives its format. Its folder is made if need be.
    pub out: PathBuf,
    /// Whether to write the epoch, intrinsics and pose beside it. Frames always have them, as does any layer
    /// but colour and the Sun. A film's are one list.
    pub caption: bool,
    /// The celestial time between frames.
    pub every_s: Option<f64>,
    /// The frames for each second of world time, if there is no `every_s`, and for each second of a film: a divisor
    /// of 60, and by default 30.
    pub fps: Option<u32>,
    /// Whether to write just one picture, when the script or the duration ends.
    pub last: bool,
    /// Whether the UTC is burnt into colour pictures and films.
    pub shows_utc: bool,
    /// A JSON file for the boxes and masks of what the pictures show, in COCO's format.
    pub coco: Option<PathBuf>,
}

/// What a [`RenderJob`] wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RenderOutcome {
    /// Whether the simulation faulted or its script failed.
    pub verdict: Verdict,
    /// The pictures in order, or the film.
    pub pictures: Vec<String>,
    /// How many moments were drawn.
    pub frames: u64,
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
            layers: Vec::new(),
            shows_utc: false,
            coco: None,
        }
    }

    /// Draws and writes the pictures. Progress is in frames.
    pub fn run(&self, monitor: &Monitor) -> Result<RenderOutcome, Diagnostic> {
        let (layers, is_film) = (self.layers(), Film::is_named(&self.out));
        if is_film {
            Film::check(self, &layers)?;
        } else {
            layers
                .iter()
                .try_for_each(|layer| layer.format_for(&path_of(&self.out, *layer, &layers)).map(drop))?;
        }
        let mut context = Context::new(monitor);
        if self.every_s.and(self.fps).is_some() && !is_film {
            context.warn([Diagnostic::new(
                Code::Ignored,
                format!("with {}, {} is only for a film", Setting::Every, Setting::Fps),
            )]);
        }
        if self.shows_utc && !is_film && !layers.contains(&Channel::Colour) {
            context.warn([Diagnostic::new(
                Code::Ignored,
                "the UTC is burnt only into colour pictures and films",
            )]);
        }
        let mut mission = Mission::open(&self.scene, &self.options)?;
        // A film of a camera's script is over when that is, however long the scene's own mission lasts.
        if is_film && self.script.is_some() {
            mission.duration_s = self.options.duration_s;
        }
        let is_timed = self.options.duration_s.is_some() || self.every_s.is_some() || self.fps.is_some();
        let runs = self.script.is_some() || is_timed || self.last || is_film;
        let script = self.script.clone().or_else(|| mission.scene.script.clone()).filter(|_| runs);
        launch::note_named_files(&context.inputs, &mission.scene, script.as_ref());
        let mut simulation = launch::start_simulation(mission, script.as_ref(), monitor, |app| {
            app.add_systems(Tick, take_opening_frame.after(TickSet::Scripts).before(TickSet::Plan));
        })?;
        perilune_view::frame_bare_asset(simulation.world_mut())?;

        let coco =
            self.coco.as_deref().map(|path| Coco::reserve(&context, path, simulation.world())).transpose()?;
        let film = is_film.then(|| Film::start(self, &context)).transpose()?;
        let mut take = Take::new(
            self.shot.clone(),
            layers.iter().copied().chain(coco.as_ref().map(|_| Channel::Instance)),
        );
        take.shows_utc = self.shows_utc && !is_film;
        let mut shoot =
            Shoot { job: self, take, layers, context, film, coco, pictures: Vec::new(), frames: 0 };
        let is_series = runs && !self.last;
        let mut verdict =
            if is_series { shoot.roll(&mut simulation)? } else { shoot.still(&mut simulation, runs)? };

        let Shoot { mut context, mut pictures, film, coco, frames, .. } = shoot;
        let kept = film.filter(|_| frames > 0).map(|film| film.finish(&mut verdict)).transpose()?;
        pictures.extend(kept.map(|path| path.display().to_string()));
        coco.filter(|_| verdict.status != Status::Error).map(Coco::commit).transpose()?;
        context.warn(launch::cut_short(&simulation));
        let (is_synthetic, inputs) = (simulation.mission().terrain.is_synthetic(), context.input_names());
        let is_series = is_series && !is_film;
        Ok(RenderOutcome {
            verdict,
            pictures,
            frames,
            is_series,
            is_synthetic,
            inputs,
            warnings: context.warnings,
        })
    }

    fn layers(&self) -> Vec<Channel> {
        distinct(&self.layers, &self.shot)
    }

    fn frame_rate(&self) -> u32 {
        self.fps.unwrap_or(30)
    }
}

/// Each layer that is asked for, once, or else the shot's own.
fn distinct(layers: &[Channel], shot: &Shot) -> Vec<Channel> {
    let firsts = layers
        .iter()
        .enumerate()
        .filter(|(place, layer)| !layers[..*place].contains(layer))
        .map(|(_, layer)| *layer);
    firsts.chain(layers.is_empty().then(|| shot.layer.into())).collect()
}

/// The file of one of a picture's layers.
fn path_of(path: &Path, layer: Channel, layers: &[Channel]) -> PathBuf {
    if layers.len() > 1 { layer.path_among_several(path) } else { path.to_owned() }
}

/// The first frame, which is taken after the script's first turn and before any time has passed.
#[derive(Resource)]
enum OpeningFrame {
    Wanted(Take),
    Taken(Result<Vec<Still>, Diagnostic>),
}

fn take_opening_frame(world: &mut World) {
    if let Some(OpeningFrame::Wanted(take)) = world.get_resource::<OpeningFrame>() {
        let taken = take.clone().stills(world);
        world.insert_resource(OpeningFrame::Taken(taken));
    }
}

/// A job under way.
struct Shoot<'a> {
    job: &'a RenderJob,
    /// Its layers are those that are saved, and then instances if COCO needs them.
    take: Take,
    layers: Vec<Channel>,
    context: Context<'a>,
    film: Option<Film<'a>>,
    coco: Option<Coco<'a>>,
    pictures: Vec<String>,
    frames: u64,
}

impl Shoot<'_> {
    /// Takes one picture, at the end of the run if there is one.
    fn still(&mut self, simulation: &mut Simulation, runs: bool) -> Result<Verdict, Diagnostic> {
        let (out, monitor) = (&self.job.out, self.context.monitor);
        self.check(out)?;
        if runs {
            let paths: Vec<_> = self.layers.iter().map(|layer| path_of(out, *layer, &self.layers)).collect();
            let _reserved = paths
                .iter()
                .map(|path| Reserved::new(&self.context.inputs, path))
                .collect::<Result<Vec<_>, _>>()?;
            simulation.run_to_end(RunMode::Batch, |_| monitor.check())?;
        }
        let (mut verdict, taken) = (Verdict::of(simulation), self.take.stills(simulation.world_mut()));
        let has_failed = verdict.status == Status::Error;
        let keep = |wanted: PathBuf| {
            let kept = if has_failed { name_aside(&wanted) } else { wanted.clone() };
            if kept != wanted {
                verdict.add_note(aside_note("the picture", &wanted, &kept));
            }
            kept
        };
        self.save(simulation, taken, out, self.job.caption, keep)?;
        Ok(verdict)
    }

    fn roll(&mut self, simulation: &mut Simulation) -> Result<Verdict, Diagnostic> {
        let (job, monitor) = (self.job, self.context.monitor);
        let (timing, expected) = Timing::of(job, simulation)?;
        // A frame that is not there yet can be neither an input nor unwritable.
        let exists =
            |path: &PathBuf| self.layers.iter().any(|layer| path_of(path, *layer, &self.layers).exists());
        let later = (1..expected).map(|frame| numbered(&job.out, frame)).filter(exists);
        let mut named = [numbered(&job.out, 0)].into_iter().chain(later).filter(|_| self.film.is_none());
        named.try_for_each(|path| self.check(&path))?;

        simulation.world_mut().insert_resource(OpeningFrame::Wanted(self.take.clone()));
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
                self.save(simulation, taken, &numbered(&job.out, 0), true, |path| path)?;
            }
            loop {
                let frame = self.frames;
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
                let taken = self.take.stills(simulation.world_mut());
                self.save(simulation, taken, &numbered(&job.out, frame), true, |path| path)?;
            }
        })?;
        Ok(Verdict::of(simulation))
    }

    fn check(&self, path: &Path) -> Result<(), Diagnostic> {
        self.layers
            .iter()
            .try_for_each(|layer| check_picture(&self.context, &path_of(path, *layer, &self.layers)))
    }

    /// Writes one moment's layers, each under the name that `keep` gives it, or adds it to the film.
    fn save(
        &mut self,
        simulation: &Simulation,
        taken: Result<Vec<Still>, Diagnostic>,
        path: &Path,
        captioned: bool,
        mut keep: impl FnMut(PathBuf) -> PathBuf,
    ) -> Result<(), Diagnostic> {
        self.context.relay(simulation);
        let (stills, first) = (taken?, self.pictures.len());
        for still in &stills[..self.layers.len()] {
            match &mut self.film {
                Some(film) => film.add(still)?,
                None => {
                    let path = keep(path_of(path, still.channel(), &self.layers));
                    still.save(&path, captioned || self.layers.len() > 1)?;
                    self.pictures.push(path.display().to_string());
                }
            }
        }
        if let (Some(coco), Some(instances), Some(picture)) =
            (&mut self.coco, stills.last(), self.pictures.get(first))
        {
            coco.add(self.frames, Path::new(picture), instances);
        }
        self.frames += 1;
        Ok(())
    }
}

/// Makes a picture's folder, and fails if the picture or its caption could not be written.
fn check_picture(context: &Context, path: &Path) -> Result<(), Diagnostic> {
    path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable(path))?;
    let _picture = Reserved::new(&context.inputs, path)?;
    Reserved::new(&context.inputs, &path.with_added_extension("json")).map(drop)
}

fn numbered(out: &Path, frame: u64) -> PathBuf {
    let mut name = out.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:05}."));
    name.push(out.extension().unwrap_or_default());
    out.with_file_name(name)
}
