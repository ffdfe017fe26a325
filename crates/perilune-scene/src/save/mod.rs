//! Writes edits and recorded motion as a new layer over a scene's own, which are never touched.

mod draft;
mod edits;
mod entity;
mod parent;
mod placement;
mod recording;
mod spool;
mod writer;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use perilune_frames::{Code, Diagnostic};

use self::draft::Draft;
pub use self::edits::{Edits, Spawned, Track};
pub use self::recording::Recording;
use self::spool::cannot_spool;
use self::writer::HEADER;
use crate::error::{Problem, untyped};
use crate::{Prim, Scene, SceneError};

impl Scene {
    /// Writes a usda file that is this scene with `edits` applied, whole or not at all.
    ///
    /// It refuses to replace a file that the scene read, or one that it did not write.
    pub fn save_edits(&self, edits: &Edits<'_>, destination: &Path) -> Result<(), SceneError> {
        self.save_edit_layer(edits, &[], destination).map_err(untyped)
    }

    /// Writes a layer of edits as [`Scene::save_edits`] does, with an error that has a code. `attributes` are prims'
    /// paths, each with a line from [`Prim::spelling`](crate::Prim::spelling).
    #[doc(hidden)]
    pub fn save_edit_layer(
        &self,
        edits: &Edits<'_>,
        attributes: &[(String, String)],
        destination: &Path,
    ) -> Result<(), Diagnostic> {
        self.check_layer_destination(edits, destination)?;
        let mut draft = Draft::new(self, edits, destination);
        draft.add_edits()?;
        attributes.iter().try_for_each(|(path, line)| draft.add_attribute(path, line))?;
        draft.save().map_err(|error| cannot_write(destination, error))
    }

    /// Writes a usda file that is this scene with `edits` applied and `tracks` as time samples, whole
    /// or not at all. World time 0 is the stage's `startTimeCode`. Physics and the script are
    /// switched off in it, so that it plays as recorded.
    ///
    /// It refuses the destinations that [`Scene::save_edits`] does, and returns warnings of what
    /// other programs will miss.
    pub fn export_motion(
        &self,
        edits: &Edits<'_>,
        tracks: &[Track],
        destination: &Path,
    ) -> Result<Vec<String>, SceneError> {
        let filled = tracks.iter().filter(|track| !track.samples.is_empty());
        let last_by_path: BTreeMap<_, _> = filled.map(|track| (&track.path, &track.samples)).collect();
        let mut recording = Recording::default();
        let spool_track = |(path, samples): (&String, &Vec<_>)| {
            samples.iter().try_for_each(|&sample| recording.spool.push(path, sample))
        };
        recording.failure = last_by_path.into_iter().try_for_each(spool_track).err();
        let warnings = self.save_layer(edits, &recording, |_| true, destination).map_err(untyped)?;
        Ok(warnings.iter().map(ToString::to_string).collect())
    }

    /// Writes a layer as [`Scene::export_motion`] does, from the tracks of `recording` whose paths
    /// `is_wanted` accepts. With none it is the layer of [`Scene::save_edits`].
    #[doc(hidden)]
    pub fn save_layer(
        &self,
        edits: &Edits<'_>,
        recording: &Recording,
        is_wanted: impl Fn(&str) -> bool,
        destination: &Path,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        self.check_layer_destination(edits, destination)?;
        if let Some(error) = &recording.failure {
            return Err(cannot_spool(error).in_file(destination.display()));
        }
        let mut draft = Draft::new(self, edits, destination);
        draft.add_edits()?;
        let mut warnings = draft.add_tracks(&recording.spool, &is_wanted)?;
        if recording.spool.paths().any(is_wanted) {
            draft.stop_simulation()?;
        }
        if self.uses_bundle || edits.spawned.iter().any(|spawned| spawned.entity.uses_bundle) {
            let text = "other programs cannot open the built-in `perilune://` files that it uses; copy them from Perilune's scenes/ folder and name the copies";
            warnings.push(Diagnostic::new(Code::Doubtful, text).in_file(destination.display()));
        }
        draft.save().map_err(|error| cannot_write(destination, error))?;
        Ok(warnings)
    }

    /// Refuses a name under which no layer of this scene would be saved, so that a run can be refused
    /// before it starts.
    #[doc(hidden)]
    pub fn check_layer_destination(&self, edits: &Edits<'_>, destination: &Path) -> Result<(), Diagnostic> {
        self.check_destination(edits, destination).map_err(|reason| cannot_write(destination, reason))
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

impl Prim {
    /// An attribute's type and its value as a usda file spells them, if it is a flag, numbers or text.
    #[doc(hidden)]
    pub fn spelling(&self, name: &str) -> Option<(&str, String)> {
        let kind = &*self
            .properties
            .iter()
            .find(|property| *property.name == *name && !property.animated)?
            .type_name;
        let listed = |items: Vec<String>| items.join(", ");
        let numbers = || Some(listed(self.numbers(name).ok()??.iter().map(f64::to_string).collect()));
        let value = match kind {
            "bool" => self.flag(name).ok()??.to_string(),
            "string" | "token" => writer::quoted(self.text(name).ok()??),
            "string[]" | "token[]" => {
                format!("[{}]", listed(self.texts(name).ok()??.iter().map(|it| writer::quoted(it)).collect()))
            }
            "double[]" | "float[]" | "int[]" => format!("[{}]", numbers()?),
            _ if kind.ends_with("[]") || kind.starts_with("quat") || kind.starts_with("matrix") => {
                return None;
            }
            _ => self
                .number(name)
                .ok()
                .flatten()
                .map(|it| it.to_string())
                .or_else(|| Some(format!("({})", numbers()?)))?,
        };
        Some((kind, value))
    }
}

fn cannot_write(destination: &Path, reason: impl Display) -> Diagnostic {
    Problem::new(Code::Unwritable, format!("it cannot be written: {reason}")).in_file(destination.display())
}
