//! Gathers edits and tracks into a layer, following what USD will make of it.

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine3, DMat4};

use super::edits::{Edits, Spawned, Track};
use super::writer::{LayerWriter, parent_path};
use super::{entity, placement};
use crate::attributes::SCRIPT;
use crate::axes::StageAxes;
use crate::{Prim, PrimId, Scene, SceneError};

/// A layer in the making.
pub(super) struct Draft<'a> {
    scene: &'a Scene,
    edits: &'a Edits<'a>,
    layer: LayerWriter,
    /// The local matrices written so far, by path and time code. A fixed one is at minus infinity.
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
    pub fn new(scene: &'a Scene, edits: &'a Edits<'a>, destination: &Path) -> Self {
        Self { scene, edits, layer: LayerWriter::new(destination), locals: HashMap::new() }
    }

    pub fn into_text(self) -> String {
        let ends = self.locals.values().filter_map(|samples| samples.last()).map(|sample| sample.0);
        self.layer.finish(self.scene, ends.filter(|end| end.is_finite()).reduce(f64::max))
    }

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
        SceneError {
            file: self.scene.source.to_string(),
            prim: Some(path.to_owned()),
            message: message.to_owned(),
        }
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

    pub fn add_edits(&mut self) -> Result<(), SceneError> {
        for Spawned { path, entity, transform } in &self.edits.spawned {
            let (parent, name) = path.rsplit_once('/').unwrap_or_default();
            if !crate::usd::is_prim_name(name) || self.scene.is_path_taken(path) {
                return Err(self.error(
                    path,
                    "a spawned entity needs a name of letters, digits and `_` that no prim has, not even a removed one",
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

    pub fn add_tracks(&mut self, tracks: &[Track]) -> Result<Vec<String>, SceneError> {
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

    /// Switches off whatever would move the prims again, so that the layer plays as it was recorded.
    pub fn stop_simulation(&mut self) -> Result<(), SceneError> {
        let in_entities = self.edits.spawned.iter().flat_map(|spawned| {
            let root_length = spawned.entity.prims.first().map_or(0, |root| root.path.len());
            spawned
                .entity
                .prims
                .iter()
                .map(move |prim| ([&spawned.path, &prim.path[root_length..]].concat(), prim))
        });
        for (path, prim) in self.scene.prims.iter().map(|prim| (prim.path.clone(), prim)).chain(in_entities) {
            let is_recorded = self
                .locals
                .get(&path)
                .and_then(|samples| samples.last())
                .is_some_and(|last| last.0.is_finite());
            let switches = [
                (prim.has_api("PhysicsRigidBodyAPI"), "bool physics:rigidBodyEnabled = 0"),
                (
                    prim.type_name.starts_with("Physics") && prim.type_name.ends_with("Joint"),
                    "bool physics:jointEnabled = 0",
                ),
                (is_recorded && prim.value("perilune:onGround").is_some(), "bool perilune:onGround = 0"),
                (prim.value(SCRIPT).is_some(), "asset perilune:script = None"),
            ];
            for (_, line) in switches.into_iter().filter(|(applies, _)| *applies) {
                self.open(&path)?;
                self.layer.prim(&path).attributes.push(line.to_owned());
            }
        }
        Ok(())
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

/// USD blends matrices entry by entry.
fn interpolate(samples: &[(f64, DMat4)], time_code: f64) -> DMat4 {
    let (earlier, later) = samples.split_at(samples.partition_point(|sample| sample.0 <= time_code));
    match (earlier.last(), later.first()) {
        (Some(from), Some(to)) => from.1 + (to.1 - from.1) * ((time_code - from.0) / (to.0 - from.0)),
        (end, other_end) => end.or(other_end).map_or(DMat4::IDENTITY, |end| end.1),
    }
}
