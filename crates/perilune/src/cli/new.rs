//! `perilune new`.

use std::{io::Write, path::PathBuf};

use crate::jobs::write_starter;

use super::{Outcome, terminal};

const NEXT_STEPS: &str = "\
In that folder:
  perilune run mission.usda     runs the scene and its script
  perilune view mission.usda    shows them in a window
  perilune test                 runs the test";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  perilune new mission && cd mission && perilune run mission.usda")]
pub struct Args {
    /// The folder, which is made if need be. No file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    let names = write_starter(&args.folder)?.join(", ");
    Ok(writeln!(terminal::Stdout, "Wrote {names} in {}\n\n{NEXT_STEPS}", args.folder.display())?)
}
