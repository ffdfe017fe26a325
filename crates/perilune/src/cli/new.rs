//! `perilune new`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use perilune_frames::StagedFile;

use super::{Failure, Outcome, terminal};

const STARTER: [(&str, &str); 4] = [
    ("mission.usda", include_str!("../../starter/mission.usda")),
    ("drive.rhai", include_str!("../../starter/drive.rhai")),
    ("assets/rover.usda", include_str!("../../../../scenes/assets/rover.usda")),
    ("tests/first_light.rhai", include_str!("../../starter/tests/first_light.rhai")),
];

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
    let files = STARTER.map(|(name, text)| (args.folder.join(name), text));
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(Failure::input(format!("{} is already there; choose another folder", taken.display())));
    }
    // No file takes its name until all are written, so that a full disk leaves no half of a mission.
    let stage = |path: &Path, text: &str| -> io::Result<StagedFile> {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = StagedFile::create(path)?;
        file.write_all(text.as_bytes()).and_then(|()| file.flush())?;
        Ok(file)
    };
    let staged = files.iter().map(|(path, text)| stage(path, text).map_err(Failure::writing(path)));
    for file in staged.collect::<Outcome<Vec<_>>>()? {
        file.commit().map_err(Failure::writing(&args.folder))?;
    }
    let names = STARTER.map(|(name, _)| name).join(", ");
    Ok(writeln!(terminal::Stdout, "Wrote {names} in {}\n\n{NEXT_STEPS}", args.folder.display())?)
}
