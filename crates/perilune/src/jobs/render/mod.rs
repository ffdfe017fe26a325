//! Pictures of a scene: one, a numbered series, a film, or a data set.

mod coco;
mod dataset;
mod film;
mod shoot;
mod timing;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, Tick, TickSet};
use perilune_view::{Channel, Shot, Take};
use serde::Serialize;

pub use self::dataset::{DatasetJob, DatasetOutcome};
use self::{
    coco::Coco,
    film::Film,
    shoot::{Shoot, take_opening_frame},
};
use super::{
    context::Context,
    launch,
    monitor::Monitor,
    outputs::{Reserved, unwritable},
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

/// Makes a picture's folder, and fails if the picture or its caption could not be written.
fn check_picture(context: &Context, path: &Path) -> Result<(), Diagnostic> {
    path.parent().map(std::fs::create_dir_all).transpose().map_err(unwritable(path))?;
    let _picture = Reserved::new(&context.inputs, path)?;
    Reserved::new(&context.inputs, &path.with_added_extension("json")).map(drop)
}
