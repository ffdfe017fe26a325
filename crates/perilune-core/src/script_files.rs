//! Where a script may write. A scene's script comes with the scene, so it may not write wherever it likes.

use std::path::{Component, Path, PathBuf};

use perilune_frames::{Code, Diagnostic};

/// The file called `name` beneath `folder`, unless the name leads elsewhere.
pub fn beneath(folder: &Path, name: &Path) -> Result<PathBuf, Diagnostic> {
    if !name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(Diagnostic::new(
            Code::Unwritable,
            format!("`{}` must be a relative path without `..`", name.display()),
        ));
    }
    Ok(folder.join(name))
}

/// Makes the folder that a file is to go in.
pub fn make_folder_for(path: &Path) -> Result<(), Diagnostic> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(|error| {
        Diagnostic::new(Code::Unwritable, format!("cannot write {}: {error}", path.display()))
    })
}
