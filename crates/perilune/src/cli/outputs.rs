//! Checks output paths before a long job starts.

use std::path::Path;

use perilune_frames::StagedFile;
use perilune_scene::Asset;
use perilune_sim::Mission;

use super::{Failure, Outcome};

/// The files that a mission and its script were read from.
pub fn inputs<'a>(mission: &'a Mission, script: Option<&'a Asset>) -> impl Iterator<Item = &'a Path> {
    let scene_dems = mission.scene.site.iter().flat_map(|site| &site.dems);
    let files = mission.scene.files.iter().chain(scene_dems).chain(&mission.options.dems);
    files.chain(&mission.options.kernels).map(AsRef::as_ref).chain(script.and_then(Asset::path))
}

/// Fails if an output cannot be written, or would replace an input or another output.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Outcome {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    let mut taken: Vec<_> = inputs.into_iter().flat_map(resolved).collect();
    // A device or a pipe is written in place, and opening one twice would end its reader's input.
    for output in outputs.into_iter().filter(|path| !path.exists() || path.is_file() || path.is_dir()) {
        let place = resolved(output)?;
        if taken.contains(&place) {
            let name = output.display();
            return Err(Failure::input(format!(
                "{name} is an input or another output of this command; choose another name"
            )));
        }
        StagedFile::create(output).map_err(Failure::writing(output))?;
        taken.push(place);
    }
    Ok(())
}
