//! `perilune view`.

use std::{
    io::{self, Write},
    num::NonZeroU32,
    path::PathBuf,
};

use crate::{
    Mission,
    frames::{StagedFile, inputs::Inputs},
    jobs::{Status, Verdict, check_output, scene_asset},
    view::window::{self, Closed, Level, ViewerOptions},
};
use glam::UVec2;
use perilune_ros::Bridge;

use super::{
    Failure, Outcome,
    failure::judge,
    options::{MissionArgs, RosArgs, RuleArgs, script},
    render, signals, terminal,
};

const EXAMPLES: &str = "\
Examples:
  perilune view
  perilune view lander.usda --dem site.tif --epoch 2027-03-01T12:00
  perilune view --script builtin:descent

In the window, F1 lists the keys.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A USD file, or builtin:NAME for a shipped scene
    #[arg(default_value = "builtin:ridge")]
    scene: PathBuf,
    /// A Rhai script, or builtin:NAME, to run in place of the scene's
    #[arg(long, value_name = "F.rhai")]
    script: Option<PathBuf>,
    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = render::size)]
    size: UVec2,
    /// Samples of the scene along a pixel's edge, from 0.1 to 2 [default: 1, or less without a GPU]
    #[arg(long, value_name = "S", value_parser = resolution_scale, allow_negative_numbers = true)]
    resolution_scale: Option<f32>,
    /// Close where `run` would end, and with its exit status. Otherwise the clock runs on
    #[arg(long)]
    quit: bool,
    /// Save the window, HUD and all, and close it: once the ground has loaded, or with --quit at the end
    #[arg(long, value_name = "F.png")]
    screenshot: Option<PathBuf>,
    /// Time this many frames, print their cost as JSON, and close
    #[arg(long, value_name = "FRAMES", conflicts_with_all = ["quit", "screenshot"])]
    benchmark: Option<NonZeroU32>,
    /// Print each command that the mouse, the keys and the HUD send
    #[arg(long)]
    log_commands: bool,
    #[command(flatten)]
    ros: RosArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    mission: MissionArgs,
}

fn resolution_scale(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|scale| (0.1..=2.0).contains(scale))
        .ok_or("expected a number from 0.1 to 2")
}

pub fn run(args: Args) -> Outcome {
    if args
        .screenshot
        .as_ref()
        .is_some_and(|path| !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")))
    {
        return Err(Failure::input("--screenshot writes a PNG; give a name that ends in .png"));
    }
    let inputs = Inputs::default();
    let entered = inputs.enter();
    let (mut mission, script) =
        (Mission::open(&scene_asset(&args.scene)?, &args.mission.options())?, script(args.script)?);
    mission.add_limits(&args.rules.limits);
    let mut outputs = args.screenshot.iter().chain(&args.ros.record);
    outputs.try_for_each(|path| check_output(path, &inputs, &mission, script.as_ref()))?;
    drop(entered);
    let (RosArgs { record, ros }, bridge) = (args.ros, Bridge::default());
    record.iter().try_for_each(|path| bridge.record(path, &mission))?;
    if ros {
        bridge.go_live(Box::new(window::restart))?;
    }
    let options = ViewerOptions {
        size: args.size,
        resolution_scale: args.resolution_scale,
        script,
        ends_with_run: args.quit,
        screenshot: args.screenshot,
        benchmark_frames: args.benchmark.map(NonZeroU32::get),
        report: if args.log_commands { report_with_commands } else { report },
        is_interrupted: signals::poll,
        ..ViewerOptions::default()
    };
    let (closed, rules) = window::open_with(mission, options, |app| {
        if ros || record.is_some() {
            bridge.join(app);
        }
    })?;
    let committed = bridge.finish().and_then(|file| file.map_or(Ok(()), StagedFile::commit));
    committed.map_err(|error| Failure::input(format!("cannot write the recording: {error}")))?;
    if signals::poll() {
        return Err(Failure::Interrupted);
    }
    if let Some(measurements) = &closed.measurements {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(measurements)?)?;
    }
    match closed.screenshot_error {
        Some(error) => Err(Failure::Input(error)),
        None if args.quit => verdict(&closed).and_then(|()| judge(Verdict::default().with_rules(&rules))),
        None => Ok(()),
    }
}

/// Each cause was printed as it arose.
fn verdict(closed: &Closed) -> Outcome {
    match Verdict::from_parts(&closed.faults, closed.script_error.clone()).status {
        Status::Ok => Ok(()),
        Status::Failed if closed.script_error.is_some() => {
            Err(Failure::Verdict("an assertion failed".into()))
        }
        Status::Failed => Err(Failure::Verdict("the simulation faulted".into())),
        _ => Err(Failure::input("the script failed")),
    }
}

fn report(level: Level, text: &str) {
    match level {
        Level::Command => {}
        // A closed pipe is no reason to close the window.
        Level::Print => _ = writeln!(io::stdout(), "{text}"),
        Level::Note => terminal::note(text),
        Level::Warning => terminal::warn([text]),
        Level::Error => terminal::note(format_args!("error: {text}")),
    }
}

fn report_with_commands(level: Level, text: &str) {
    match level {
        Level::Command => terminal::note(format_args!("command: {text}")),
        _ => report(level, text),
    }
}
