//! Checks outputs before a long job starts.

use std::path::{Path, PathBuf};

use perilune_frames::StagedFile;
use perilune_scene::Asset;
use perilune_sim::Mission;
use perilune_terrain::{Dem, Terrain};

use super::{Failure, Outcome};

/// Past this a table is of no use to anyone, and `--every` was mistyped.
const MOST_ROWS: f64 = 1e8;

/// The files that a terrain was read from.
pub fn dems(terrain: &Terrain) -> Vec<PathBuf> {
    terrain.dems().map(Dem::path).collect()
}

/// The files that a mission and its script were read from.
pub fn inputs(mission: &Mission, script: Option<&Asset>) -> Vec<PathBuf> {
    let script = script.and_then(Asset::path).map(Path::to_owned);
    let files = mission.scene.files.iter().chain(&mission.options.kernels).cloned();
    files.chain(dems(&mission.terrain)).chain(script).collect()
}

/// Fails if an output would replace one of the files that are `taken`.
pub fn spare(output: &Path, taken: &[PathBuf]) -> Outcome {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    let place = resolved(output)?;
    if taken.iter().any(|path| resolved(path).is_ok_and(|path| path == place)) {
        return Err(Failure::input(format!(
            "{} is an input or another output of this command; choose another name",
            output.display()
        )));
    }
    Ok(())
}

/// Fails if an output cannot be written, or would replace an input or another output.
pub fn check<'a>(outputs: impl IntoIterator<Item = &'a Path>, inputs: Vec<PathBuf>) -> Outcome {
    let mut taken = inputs;
    // A device or a pipe is written in place, and opening one twice would end its reader's input.
    for output in outputs.into_iter().filter(|path| !path.exists() || path.is_file() || path.is_dir()) {
        if output == Path::new("-") {
            return Err(Failure::input(
                "`-` does not mean standard output here; give a file, or /dev/stdout",
            ));
        }
        spare(output, &taken)?;
        StagedFile::create(output).map_err(Failure::writing(output))?;
        taken.push(output.to_owned());
    }
    Ok(())
}

/// Fails if a table would have too many rows.
pub fn check_rows(duration_s: f64, every_s: f64) -> Outcome {
    if duration_s / every_s > MOST_ROWS {
        return Err(Failure::input(format!(
            "--every {every_s}s would write over {MOST_ROWS} rows; use a longer step"
        )));
    }
    Ok(())
}
