//! `perilune convert`.

use std::{io::Write, path::PathBuf};

use super::{
    Outcome,
    options::asset_root,
    terminal::{self, Progress},
};
use crate::jobs::ConvertJob;

const EXAMPLES: &str = "\
Examples:
  perilune convert rover.urdf --out rover.usda
  perilune convert rover.urdf.xacro --arg arm=true --asset-root rover_meshes=../meshes --out rover.usda";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A URDF or xacro file
    robot: PathBuf,
    /// The USD file to write
    #[arg(long, value_name = "F.usda")]
    out: PathBuf,
    /// A value for one of xacro's arguments
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = argument)]
    arguments: Vec<(String, String)>,
    /// Find the ROS package NAME in DIR
    #[arg(long = "asset-root", value_name = "NAME=DIR", value_parser = asset_root)]
    asset_roots: Vec<(String, PathBuf)>,
}

fn argument(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as arm=true")?;
    // xacro's own command line writes `arm:=true`.
    Ok((name.trim_end_matches(':').to_owned(), value.to_owned()))
}

pub fn run(args: Args) -> Outcome {
    let mut job = ConvertJob::new(args.robot, args.out);
    (job.arguments, job.asset_roots) = (args.arguments, args.asset_roots);
    let outcome = Progress::counting("files").follow(|monitor| job.run(monitor))?;
    terminal::note(format_args!("wrote {}", job.out.display()));
    Ok(outcome.inferred.iter().try_for_each(|sentence| writeln!(terminal::Stdout, "{sentence}"))?)
}
