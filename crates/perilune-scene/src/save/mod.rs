//! Writes edits and recorded motion as a new layer over a scene's own, which are never touched.

mod entity;
mod placement;
mod writer;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat4};
use perilune_frames::StagedFile;

use self::writer::{HEADER, LayerWriter};
use crate::axes::StageAxes;
use crate::{Prim, PrimId, Scene, SceneError};

/// What has changed since a scene was loaded.
#[derive(Clone, Debug, Default)]
pub struct Edits<'a> {
    /// Prims by path, with their new converted local transforms. A moved prim is no longer animated.
    pub moved: Vec<(String, DAffine3)>,
    /// The paths of prims that are gone.
    pub removed: Vec<String>,
    /// New entities. The other two lists may name prims inside them.
    pub spawned: Vec<Spawned<'a>>,
}

/// An entity that was added to a scene.
#[derive(Clone, Debug)]
pub struct Spawned<'a> {
    /// The path of its root.
    pub path: String,
    /// What it is made of, from [`Scene::load_entity`] or [`Scene::from_shape`].
    pub entity: &'a Scene,
    /// Its root's converted local transform, in place of the root's own.
    pub transform: DAffine3,
}

/// How one prim moved in a run.
#[derive(Clone, Debug, Default)]
pub struct Track {
    /// The prim's path.
    pub path: String,
    /// World seconds, rising, and its transform to the site frame then.
    pub samples: Vec<(f64, DAffine3)>,
}

impl Scene {
    /// Writes a usda file that is this scene with `edits` applied, whole or not at all.
    ///
    /// It refuses to replace a file that the scene read, or one that it did not write.
    pub fn save_edits(&self, edits: &Edits<'_>, destination: &Path) -> Result<(), SceneError> {
        self.export_motion(edits, &[], destination).map(drop)
    }

    /// Like [`Self::save_edits`], with `tracks` as time samples. World time 0 is the stage's
    /// `startTimeCode`. It returns a warning for each track that USD has no prim for.
    pub fn export_motion(
        &self,
        edits: &Edits<'_>,
        tracks: &[Track],
        destination: &Path,
    ) -> Result<Vec<String>, SceneError> {
        let cannot_write = |reason: &dyn std::fmt::Display| {
            SceneError::in_file(destination.display(), format!("it cannot be written: {reason}"))
        };
        self.check_destination(edits, destination).map_err(|reason| cannot_write(&reason))?;
        let mut draft =
            Draft { scene: self, edits, layer: LayerWriter::new(destination), locals: HashMap::new() };
        draft.add_edits()?;
        let warnings = draft.add_tracks(tracks)?;
        let end_time_code = draft
            .locals
            .values()
            .filter(|_| !tracks.is_empty())
            .filter_map(|samples| samples.last())
            .map(|sample| sample.0);
        let text = draft.layer.finish(self, end_time_code.reduce(f64::max));
        StagedFile::write_whole(destination, text).map_err(|error| cannot_write(&error))?;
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
            .find(|path| !path.exists())
            .unwrap_or_default()
    }

    fn check_destination(&self, edits: &Edits<'_>, destination: &Path) -> Result<(), String> {
        let extension = destination.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "usda" && extension != "usd" {
            return Err("a saved layer is text, so its name must end in .usda".to_owned());
        }
        if crate::model::is_model(&self.source) {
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

/// A layer in the making.
struct Draft<'a> {
    scene: &'a Scene,
    edits: &'a Edits<'a>,
    layer: LayerWriter,
    /// The local matrices written so far, by path and time code, as USD will read them.
    locals: HashMap<String, Vec<(f64, DMat4)>>,
}

/// A prim of the scene, or of a spawned entity, which may have other axes and units.
#[derive(Clone, Copy)]
struct Target<'a> {
    owner: &'a Scene,
    id: PrimId,
    is_spawned_root: bool,
}

impl<'a> Target<'a> {
    fn prim(self) -> &'a Prim {
        self.owner.prim(self.id)
    }
}

impl<'a> Draft<'a> {
    fn find(&self, path: &str) -> Option<Target<'a>> {
        let in_entity = |spawned: &Spawned<'a>| {
            let rest =
                path.strip_prefix(&spawned.path).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            let id = spawned.entity.find(&format!("{}{rest}", spawned.entity.prims.first()?.path))?;
            Some(Target { owner: spawned.entity, id, is_spawned_root: rest.is_empty() })
        };
        let in_scene =
            || self.scene.find(path).map(|id| Target { owner: self.scene, id, is_spawned_root: false });
        self.edits.spawned.iter().find_map(in_entity).or_else(in_scene)
    }

    fn error(&self, path: &str, message: &str) -> SceneError {
        SceneError { prim: Some(path.to_owned()), ..SceneError::in_file(&self.scene.source, message) }
    }

    /// Readies the prim at `path` for a stronger opinion.
    fn open(&mut self, path: &str) -> Result<Target<'a>, SceneError> {
        let target = self.find(path).ok_or_else(|| self.error(path, "the scene has no such prim"))?;
        if target.prim().imported {
            return Err(self.error(path, "a glTF node cannot be saved in USD; change the prim that has `perilune:model`, or the model itself"));
        }
        // USD ignores opinions inside an instance.
        let mut inner = path;
        while self.find(inner).is_some_and(|inner| inner.prim().instance_proxy) {
            inner = parent_path(inner);
            self.layer.prim(inner).metadata.insert("instanceable = false".to_owned());
        }
        Ok(target)
    }

    fn add_edits(&mut self) -> Result<(), SceneError> {
        for Spawned { path, entity, transform } in &self.edits.spawned {
            let (parent, name) = path.rsplit_once('/').unwrap_or_default();
            if !crate::usd::is_prim_name(name) || self.scene.find(path).is_some() {
                return Err(self.error(
                    path,
                    "a spawned entity needs a name of letters, digits and `_` that no prim has",
                ));
            }
            if !parent.is_empty() {
                self.open(parent)?;
            }
            entity::define(&mut self.layer, path, entity, self.scene.axes());
            self.place(path, *transform)?;
        }
        for (path, transform) in &self.edits.moved {
            self.place(path, *transform)?;
        }
        for path in &self.edits.removed {
            self.open(path)?;
            self.layer.prim(path).metadata.insert("active = false".to_owned());
        }
        Ok(())
    }

    fn place(&mut self, path: &str, transform: DAffine3) -> Result<(), SceneError> {
        let target = self.open(path)?;
        if !transform.is_finite() {
            return Err(self.error(path, "its transform is not finite"));
        }
        let (ops, local) = if target.is_spawned_root {
            let (placement, correction) = (self.scene.axes().unconvert(transform), self.correction(target));
            (placement::of_entity(target.prim(), placement, correction), placement * correction)
        } else if target.prim().is_xformable() {
            let local = target.owner.axes().unconvert(transform);
            (placement::edited(target.prim(), local), local)
        } else {
            return Err(
                self.error(path, "its type takes no transform; move a prim inside it, or make it an `Xform`")
            );
        };
        self.layer.prim(path).ops = ops;
        self.locals.insert(path.to_owned(), vec![(f64::NEG_INFINITY, local.into())]);
        Ok(())
    }

    /// From the axes and units that a prim is authored in to the stage's. Only a referenced USD
    /// file keeps its own.
    fn correction(&self, target: Target<'_>) -> DAffine3 {
        let own = if entity::is_referenced(target.owner) { target.owner.axes() } else { self.scene.axes() };
        StageAxes::between(own, self.scene.axes())
    }

    fn add_tracks(&mut self, tracks: &[Track]) -> Result<Vec<String>, SceneError> {
        let mut parents_first: Vec<_> = tracks.iter().filter(|track| !track.samples.is_empty()).collect();
        parents_first.sort_by_key(|track| &track.path);
        let mut warnings = Vec::new();
        for Track { path, samples } in parents_first {
            let is_placeable = |target: Target<'_>| {
                target.is_spawned_root || target.prim().is_xformable() && !target.prim().imported
            };
            if !self.find(path).is_some_and(is_placeable) {
                warnings.push(format!(
                    "{path}: its motion is left out, as it is not a USD prim that takes a transform"
                ));
                continue;
            }
            let target = self.open(path)?;
            let correction = self.correction(target);
            let local_sample = |&(world_s, site_transform): &(f64, DAffine3)| {
                let time_code =
                    self.scene.start_time_code.unwrap_or(0.0) + world_s * self.scene.time_codes_per_second;
                let world = self.scene.axes().unconvert(site_transform) * correction;
                (
                    time_code,
                    DMat4::from(DAffine3::from_mat4(self.parent_world(path, time_code)).inverse() * world),
                )
            };
            let locals: Vec<_> = samples.iter().map(local_sample).collect();
            if !(locals.iter().all(|(time_code, local)| time_code.is_finite() && local.is_finite())
                && locals.is_sorted_by(|a, b| a.0 <= b.0))
            {
                return Err(
                    self.error(path, "its motion is out of order or not finite, or its parent has no size")
                );
            }
            self.layer.prim(path).ops = placement::sampled(target.prim(), self.resets(path), &locals);
            self.locals.insert(path.clone(), locals);
        }
        Ok(warnings)
    }

    fn resets(&self, path: &str) -> bool {
        self.find(path).is_some_and(|target| target.prim().ops.resets && !target.is_spawned_root)
    }

    /// Where USD will put the axes that the prim's local matrix leads to.
    fn parent_world(&self, path: &str, time_code: f64) -> DMat4 {
        let parent = parent_path(path);
        let Some(target) = self.find(parent).filter(|_| !self.resets(path)) else { return DMat4::IDENTITY };
        let local = match self.locals.get(parent) {
            Some(samples) => interpolate(samples, time_code),
            None => target.prim().ops.matrix(Some(time_code)),
        };
        self.parent_world(parent, time_code) * local
    }
}

fn parent_path(path: &str) -> &str {
    path.rsplit_once('/').unwrap_or_default().0
}

/// USD blends matrices entry by entry.
fn interpolate(samples: &[(f64, DMat4)], time_code: f64) -> DMat4 {
    let (earlier, later) = samples.split_at(samples.partition_point(|sample| sample.0 <= time_code));
    match (earlier.last(), later.first()) {
        (Some(from), Some(to)) => from.1 + (to.1 - from.1) * ((time_code - from.0) / (to.0 - from.0)),
        (end, other_end) => end.or(other_end).map_or(DMat4::IDENTITY, |end| end.1),
    }
}
