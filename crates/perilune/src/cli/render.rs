//! `perilune render`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use glam::UVec2;
use perilune_sim::{Mission, Run, SetClockRate, Simulation, Stride, TICK_S};
use perilune_sky::parse_duration;
use perilune_view::{Guides, Layer, Picture, Shot, photograph};

use super::{
    Failure, Outcome, launch,
    options::{MissionArgs, scene_source, script_source},
    outputs, terminal,
};

const EXAMPLES: &str = "\
Examples:
  perilune render builtin:ridge --out ridge.png
  perilune render site.usda --camera /Site/Navcam --layer depth --out depth.tif
  perilune render site.usda --duration 29.5d --every 6h --out month/sun.png --layer sun
  perilune render site.usda --script flyover.rhai --fps 30 --out film/frame.png";

/// Past this `--every` was mistyped.
const MOST_FRAMES: u64 = 100_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    #[arg(default_value = "builtin:ridge")]
    scene: PathBuf,
    /// The picture: .png, .jpg for colour, or .tif for a sun or depth layer in floats. Frames are F_00000.png and on
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// The Camera prim to look through [default: the scene's active camera]
    #[arg(long, value_name = "PRIM")]
    camera: Option<String>,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    /// What to draw: the picture, the share of the Sun's disc seen, metres of depth, or a colour for each prim
    #[arg(long, value_name = "colour|sun|depth|prim", default_value = "colour")]
    layer: Layer,
    /// Samples along each side of a colour pixel
    #[arg(long, value_name = "1..4", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=4))]
    samples: u32,
    /// Stops above the automatic exposure
    #[arg(long, value_name = "EV", default_value_t = 0.0, allow_negative_numbers = true, value_parser = stops)]
    exposure: f32,
    /// Leave out the stars, as a camera exposed for sunlight would
    #[arg(long)]
    no_stars: bool,
    /// Leave out spacecraft paths
    #[arg(long)]
    no_paths: bool,
    /// Draw the line from the site to the Earth
    #[arg(long)]
    earth_line: bool,
    /// Write the epoch, intrinsics and pose to F.png.json. Frames and the depth and prim layers always have them
    #[arg(long)]
    caption: bool,
    /// Run this script instead of the scene's, and write numbered frames until it ends
    #[arg(long, value_name = "F.rhai")]
    script: Option<PathBuf>,
    /// Celestial time between numbered frames, over the duration
    #[arg(long, value_name = "S", value_parser = parse_duration, allow_hyphen_values = true)]
    every: Option<f64>,
    /// Numbered frames for each second of world time: a divisor of 60 [default: 30, with --script or --duration]
    #[arg(long, value_name = "N", conflicts_with = "every", value_parser = frames_per_second)]
    fps: Option<u32>,
    /// Write just one picture, when the script or the duration ends
    #[arg(long, conflicts_with_all = ["every", "fps"])]
    last: bool,
    #[command(flatten)]
    mission: MissionArgs,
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

/// When numbered frames are taken.
#[derive(Clone, Copy)]
enum Cadence {
    Celestial { every_s: f64 },
    World { every_ticks: u64 },
}

impl Cadence {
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

pub fn run(args: Args) -> Outcome {
    Picture::format_for(args.layer, &args.out)?;
    let mission = Mission::load(&scene_source(&args.scene)?, &args.mission.options())?;
    let is_timed = args.mission.duration.is_some() || args.every.is_some() || args.fps.is_some();
    let runs = args.script.is_some() || is_timed || args.last;
    let script = script_source(args.script.as_deref(), &mission)?.filter(|_| runs);
    outputs::spare(&args.out, &outputs::inputs(&mission, script.as_ref()))?;
    let print = |line: &str| _ = writeln!(io::stdout(), "{line}");
    let mut simulation = launch::start(mission, script.as_ref(), print, |_| {})?;
    perilune_view::frame_bare_asset(simulation.world_mut())?;
    let mut film = Film { args: &args, warned: 0 };
    if !runs {
        return film.expose(&mut simulation, &args.out, args.caption);
    }
    terminal::catch_interrupts()?;
    if args.last {
        simulation.run(|_| terminal::check_interrupt())?;
        film.expose(&mut simulation, &args.out, args.caption)?;
    } else {
        film.roll(&mut simulation)?;
    }
    terminal::warn(launch::cut_short(&simulation));
    launch::verdict(&simulation)
}

struct Film<'a> {
    args: &'a Args,
    warned: usize,
}

impl Film<'_> {
    fn expose(&mut self, simulation: &mut Simulation, path: &Path, captioned: bool) -> Outcome {
        let Args { size, layer, samples, .. } = *self.args;
        let guides = Guides { paths: !self.args.no_paths, earth_line: self.args.earth_line };
        let (camera, exposure_ev, stars) =
            (self.args.camera.clone(), self.args.exposure, !self.args.no_stars);
        let taken = photograph(
            simulation.world_mut(),
            &Shot { camera, size, layer, samples, exposure_ev, stars, guides },
        );
        terminal::warn(simulation.warnings().iter().skip(self.warned));
        self.warned = simulation.warnings().len();
        let taken = taken?;
        path.parent().map(std::fs::create_dir_all).transpose().map_err(Failure::writing(path))?;
        taken.save(path, captioned || taken.caption.is_essential())?;
        if path == self.args.out {
            terminal::note(format_args!("wrote {}{}", path.display(), synthetic_note(simulation)));
        }
        Ok(())
    }

    fn roll(&mut self, simulation: &mut Simulation) -> Outcome {
        let (cadence, expected) = self.cadence(simulation)?;
        let (progress, out) = (terminal::progress(expected), &self.args.out);
        let mut frames = 0;
        let mut take_due = |simulation: &mut Simulation| -> Outcome {
            let is_past_end =
                |frame| matches!(cadence, Cadence::Celestial { .. }) && expected > 0 && frame >= expected;
            while cadence.ticks_until(frames, simulation) == Some(0) && !is_past_end(frames) {
                if frames == MOST_FRAMES {
                    return Err(Failure::input(format!(
                        "stopped after {MOST_FRAMES} frames; give a --duration, or end the script"
                    )));
                }
                self.expose(simulation, &numbered(out, frames), true)?;
                frames += 1;
                progress.set_position(frames);
                terminal::check_interrupt()?;
            }
            if let Some(ticks) = cadence.ticks_until(frames, simulation) {
                simulation.world_mut().resource_mut::<Stride>().limit(ticks);
            }
            terminal::check_interrupt()
        };
        take_due(simulation)?;
        simulation.run(take_due)?;
        drop(progress);
        let (first, last) = (numbered(out, 0), numbered(out, frames.saturating_sub(1)));
        terminal::note(format_args!(
            "wrote {frames} frames, {} to {}{}",
            first.display(),
            last.display(),
            synthetic_note(simulation)
        ));
        Ok(())
    }

    /// The cadence and, if there is a duration, how many frames it holds.
    fn cadence(&self, simulation: &mut Simulation) -> Outcome<(Cadence, u64)> {
        let (run, rate) = (simulation.world().resource::<Run>(), simulation.clock().celestial.rate());
        if run.until_s.is_none() && !run.script_running {
            return Err(Failure::input("nothing would end these frames; give --duration or --script"));
        }
        let every_ticks = 60 / u64::from(self.args.fps.unwrap_or(30));
        let every_s = self.args.every.unwrap_or(every_ticks as f64 * TICK_S * rate);
        let count = run.until_s.map_or(0.0, |duration_s| (duration_s / every_s + 1e-9).floor() + 1.0);
        if !(count <= MOST_FRAMES as f64 && (every_s > 0.0 || self.args.every.is_none())) {
            return Err(Failure::input(format!(
                "that would write over {MOST_FRAMES} frames; give a longer --every, or a higher --rate"
            )));
        }
        if self.args.every.is_none() {
            return Ok((Cadence::World { every_ticks }, count as u64));
        }
        // Pictures are taken at ticks, so the rate drops to the nearest that lands one on each frame.
        let ticks = (every_s / (rate * TICK_S) - 1e-9).ceil().max(1.0);
        if ticks.is_finite() && (ticks * TICK_S * rate - every_s).abs() > 1e-9 * every_s {
            simulation.send(SetClockRate { rate: every_s / (ticks * TICK_S) })?;
        }
        Ok((Cadence::Celestial { every_s }, count as u64))
    }
}

fn synthetic_note(simulation: &Simulation) -> &'static str {
    if simulation.mission().terrain.is_synthetic() {
        " (its small craters and rocks are synthetic)"
    } else {
        ""
    }
}

fn numbered(out: &Path, frame: u64) -> PathBuf {
    let mut name = out.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:05}."));
    name.push(out.extension().unwrap_or_default());
    out.with_file_name(name)
}
