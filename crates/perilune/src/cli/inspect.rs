//! `perilune inspect`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use crate::jobs::{InspectJob, scene_asset};

use super::{Outcome, options::SceneArgs, terminal};

const EXAMPLES: &str = "Examples:
  perilune inspect builtin:malapert
  perilune inspect mission.usda --time 48 --json
  perilune inspect rover.urdf";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A usda, usdc, usdz, glTF, GLB, URDF or xacro file, or builtin:NAME
    #[arg(value_name = "SCENE")]
    file: PathBuf,
    /// The time code to look at [default: USD's default time]
    #[arg(long, value_name = "CODE", allow_negative_numbers = true, value_parser = time_code)]
    time: Option<f64>,
    /// Print JSON, with each prim's world matrix in the stage's own axes and units
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

fn time_code(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|code: &f64| code.is_finite())
        .ok_or("expected a time code, such as 24 or 3.5")
}

pub fn run(args: Args) -> Outcome {
    let mut job = InspectJob::new(scene_asset(&args.file)?);
    (job.options, job.time_code) = (args.scene.load_options(), args.time);
    let inspection = job.run()?;
    terminal::warn(&inspection.diagnostics);
    let mut out = BufWriter::new(terminal::Stdout);
    if args.json {
        serde_json::to_writer(&mut out, &inspection).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{inspection}")?;
    }
    Ok(out.flush()?)
}
