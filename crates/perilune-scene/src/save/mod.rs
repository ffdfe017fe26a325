//! Writes edits and recorded motion as a new layer over a scene's own, which are never touched.

mod draft;
mod edits;
mod entity;
mod placement;
mod writer;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use perilune_frames::StagedFile;

use self::draft::Draft;
pub use self::edits::{Edits, Spawned, Track};
use self::writer::HEADER;
use crate::{Scene, SceneError};

impl Scene {
    /// Writes a usda file that is this scene with `edits` applied, whole or not at all.
    ///
    /// It refuses to replace a file that the scene read, or one that it did not write.
    pub fn save_edits(&self, edits: &Edits<'_>, destination: &Path) -> Result<(), SceneError> {
        self.export_motion(edits, &[], destination).map(drop)
    }

    /// Like [`Self::save_edits`], with `tracks` as time samples. World time 0 is the stage's
    /// `startTimeCode`. Physics and the script are switched off in it, so that it plays as recorded.
    ///
    /// It returns warnings of what other programs will miss.
    pub fn export_motion(
        &self,
        edits: &Edits<'_>,
        tracks: &[Track],
        destination: &Path,
    ) -> Result<Vec<String>, SceneError> {
        let cannot_write = |reason: &dyn std::fmt::Display| SceneError {
            file: destination.display().to_string(),
            prim: None,
            message: format!("it cannot be written: {reason}"),
        };
        self.check_destination(edits, destination).map_err(|reason| cannot_write(&reason))?;
        let mut draft = Draft::new(self, edits, destination);
        draft.add_edits()?;
        let mut warnings = draft.add_tracks(tracks)?;
        if !tracks.is_empty() {
            draft.stop_simulation()?;
        }
        if self.uses_bundle || edits.spawned.iter().any(|spawned| spawned.entity.uses_bundle) {
            warnings.push(format!(
                "{}: other programs cannot open the built-in `perilune://` files that it uses; copy them from Perilune's scenes/ folder and name the copies",
                destination.display()
            ));
        }
        StagedFile::write_whole(destination, draft.into_text()).map_err(|error| cannot_write(&error))?;
        Ok(warnings)
    }

    /// A name for this scene's edits that no file has yet: `NAME.edits.usda`, `NAME.edits2.usda`
    /// and so on, beside the scene or, for a built-in one, in the working folder.
    pub fn unused_edits_path(&self) -> PathBuf {
        let name = self.source.name().file_stem().unwrap_or_default().to_string_lossy();
        let name = name.split(".edits").next().unwrap_or_default();
        let beside = self.source.backing_file().unwrap_or(Path::new(""));
        let numbers = [String::new()].into_iter().chain((2_u32..).map(|number| number.to_string()));
        numbers
            .map(|number| beside.with_file_name(format!("{name}.edits{number}.usda")))
            .find(|path| path.symlink_metadata().is_err())
            .unwrap_or_default()
    }

    /// Refuses, before any work is done, a name that [`Self::export_motion`] would refuse.
    #[doc(hidden)]
    pub fn check_layer_name(&self, destination: &Path) -> Result<(), perilune_frames::Diagnostic> {
        self.check_destination(&Edits::default(), destination).map_err(|reason| {
            let problem = format!("it cannot be written: {reason}");
            perilune_frames::Diagnostic::new(perilune_frames::Code::Unwritable, problem)
                .in_file(destination.display())
        })
    }

    fn check_destination(&self, edits: &Edits<'_>, destination: &Path) -> Result<(), String> {
        let extension = destination.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "usda" && extension != "usd" {
            return Err("a saved layer is text, so its name must end in .usda".to_owned());
        }
        if self.source.is_model() {
            return Err(format!(
                "{} is not USD; name it in a USD scene with `perilune:model`, and edit that",
                self.source
            ));
        }
        let Ok(real_path) = fs::canonicalize(destination) else { return Ok(()) };
        let mut sources =
            self.files.iter().chain(edits.spawned.iter().flat_map(|spawned| &spawned.entity.files));
        if sources.any(|source| fs::canonicalize(source).is_ok_and(|source| source == real_path)) {
            return Err("the scene is read from it; save under another name".to_owned());
        }
        let start =
            File::open(destination).and_then(|file| io::read_to_string(file.take(HEADER.len() as u64)));
        match start {
            Ok(start) if start.is_empty() || start == HEADER => Ok(()),
            _ => {
                Err("a file that Perilune did not write has that name; choose another, or delete it"
                    .to_owned())
            }
        }
    }
}
