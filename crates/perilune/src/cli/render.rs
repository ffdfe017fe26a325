//! `perilune render`.

use std::path::PathBuf;

use crate::{
    jobs::{RenderJob, scene_asset},
    sky::parse_duration,
    view::{Channel, Guides, Shot},
};
use glam::UVec2;

use super::{
    Outcome,
    failure::judge,
    options::{MissionArgs, script},
    terminal::{self, Progress},
};

const EXAMPLES: &str = "\
Examples:
  perilune render builtin:ridge --out ridge.png
  perilune render site.usda --camera /Site/Navcam --layer depth --out depth.tif
  perilune render site.usda --duration 29.5d --every 6h --out month/sun.png --layer sun
  perilune render builtin:ridge --layer colour,class,normal --coco labels.json --out ridge.png
  perilune render builtin:ridge --script builtin:descent --utc --out descent.mp4";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    #[arg(default_value = "builtin:ridge")]
    scene: PathBuf,
    /// The picture: .png, .jpg for colour, or .tif for floats. Frames are F_00000.png and on. A film is .mp4, .webm or .gif, and needs ffmpeg
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    #[command(flatten)]
    shot: ShotArgs,
    /// Leave out spacecraft paths and routes
    #[arg(long)]
    no_paths: bool,
    /// Draw the line from the site to the Earth
    #[arg(long)]
    earth_line: bool,
    /// Write the epoch, intrinsics and pose to F.png.json. Frames always have them, as does any layer but colour and sun
    #[arg(long)]
    caption: bool,
    /// Burn the UTC into colour pictures and films
    #[arg(long)]
    utc: bool,
    /// Write the boxes and masks of labelled prims, rocks and craters, in COCO's format
    #[arg(long, value_name = "F.json")]
    coco: Option<PathBuf>,
    /// Run this script instead of the scene's, and write numbered frames until it ends
    #[arg(long, value_name = "F.rhai")]
    script: Option<PathBuf>,
    /// Celestial time between numbered frames, over the duration
    #[arg(long, value_name = "S", value_parser = parse_duration, allow_hyphen_values = true)]
    every: Option<f64>,
    /// Frames for each second of world time, or with --every for each second of a film: a divisor of 60 [default: 30, with --script or --duration]
    #[arg(long, value_name = "N", value_parser = frames_per_second)]
    fps: Option<u32>,
    /// Write just one picture, when the script or the duration ends
    #[arg(long, conflicts_with_all = ["every", "fps"])]
    last: bool,
    #[command(flatten)]
    mission: MissionArgs,
}

/// The camera and what it draws.
#[derive(clap::Args)]
pub(super) struct ShotArgs {
    /// The Camera prim to look through [default: the scene's active camera]
    #[arg(long, value_name = "PRIM")]
    camera: Option<String>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    /// What to draw: colour, sun, depth, prim, class, instance, normal, radiance or raw. Several are written as F.LAYER.png
    #[arg(long = "layer", value_name = "LAYER,...", default_value = "colour", value_delimiter = ',')]
    pub layers: Vec<Channel>,
    /// Samples along each side of a colour pixel
    #[arg(long, value_name = "1..4", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=4))]
    samples: u32,
    /// Stops above the automatic exposure
    #[arg(long, value_name = "EV", default_value_t = 0.0, allow_negative_numbers = true, value_parser = stops)]
    exposure: f32,
    /// Leave out the stars, as a camera exposed for sunlight would
    #[arg(long)]
    no_stars: bool,
}

impl ShotArgs {
    pub fn shot(&self, guides: Guides) -> Shot {
        let Self { size, samples, exposure: exposure_ev, no_stars, .. } = *self;
        Shot {
            camera: self.camera.clone(),
            size,
            samples,
            exposure_ev,
            stars: !no_stars,
            guides,
            ..Shot::default()
        }
    }
}

pub(super) fn size(text: &str) -> Result<UVec2, &'static str> {
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
        Some(UVec2::new(width.trim().parse().ok()?, height.trim().parse().ok()?))
    });
    sides.ok_or("expected a width and a height in pixels, such as 1920x1080")
}

fn stops(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|stops: &f32| stops.abs() <= 20.0)
        .ok_or("expected a number from -20 to 20")
}

fn frames_per_second(text: &str) -> Result<u32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|&fps| 60_u32.is_multiple_of(fps))
        .ok_or("the simulation ticks at 60 Hz, so choose a divisor of 60, such as 30, 10 or 1")
}

pub fn run(args: Args) -> Outcome {
    let mut job = RenderJob::new(scene_asset(&args.scene)?, args.out);
    (job.options, job.script) = (args.mission.options(), script(args.script)?);
    (job.caption, job.every_s, job.fps, job.last) = (args.caption, args.every, args.fps, args.last);
    job.shot = args.shot.shot(Guides { paths: !args.no_paths, earth_line: args.earth_line });
    (job.layers, job.shows_utc, job.coco) = (args.shot.layers, args.utc, args.coco);
    let outcome = Progress::counting("frames").follow(|monitor| job.run(monitor))?;
    let ground = if outcome.is_synthetic { " (its small craters and rocks are synthetic)" } else { "" };
    if let Some((first, last)) = outcome.pictures.first().zip(outcome.pictures.last()) {
        terminal::note(match outcome.is_series {
            true => format!("wrote {} frames, {first} to {last}{ground}", outcome.frames),
            false if outcome.frames > 1 => {
                format!("wrote {first}, a film of {} frames{ground}", outcome.frames)
            }
            false => format!("wrote {}{ground}", outcome.pictures.join(", ")),
        });
    }
    judge(outcome.verdict)
}
