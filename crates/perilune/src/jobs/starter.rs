//! A first mission, with a script and a passing test.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use perilune_frames::{Code, Diagnostic, StagedFile};

use super::outputs::unwritable;

const STARTER: [(&str, &str); 4] = [
    ("mission.usda", include_str!("../../starter/mission.usda")),
    ("drive.rhai", include_str!("../../starter/drive.rhai")),
    ("assets/rover.usda", include_str!("../../../../scenes/assets/rover.usda")),
    ("tests/first_light.rhai", include_str!("../../starter/tests/first_light.rhai")),
];

/// Writes a starter mission into `folder`, which is made if need be, and returns the files' names within
/// it. It writes nothing if any of them is already there.
pub fn write_starter(folder: &Path) -> Result<Vec<&'static str>, Diagnostic> {
    let files = STARTER.map(|(name, text)| (folder.join(name), text));
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let problem = format!("{} is already there; choose another folder", taken.display());
        return Err(Diagnostic::new(Code::Unwritable, &problem).in_file(taken.display()).worded(problem));
    }
    // No file takes its name until all are written, so that a full disk leaves no half of a mission.
    let stage = |path: &Path, text: &str| -> io::Result<StagedFile> {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = StagedFile::create(path)?;
        file.write_all(text.as_bytes()).and_then(|()| file.flush())?;
        Ok(file)
    };
    let staged = files.iter().map(|(path, text)| stage(path, text).map_err(unwritable(path)));
    for file in staged.collect::<Result<Vec<_>, _>>()? {
        file.commit().map_err(unwritable(folder))?;
    }
    Ok(STARTER.map(|(name, _)| name).into())
}
