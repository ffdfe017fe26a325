//! Gathers edits and tracks into a layer, following what USD will make of it.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use glam::DAffine3;
use perilune_frames::{Code, Diagnostic, StagedFile};

use super::edits::{Edits, Spawned};
use super::parent::{self, Local, Playhead};
use super::spool::{Samples, Spool, cannot_spool};
use super::writer::{LayerWriter, parent_path};
use super::{entity, placement};
use crate::attributes::SCRIPT;
use crate::axes::StageAxes;
use crate::error::Problem;
use crate::{Prim, PrimId, Scene};

/// A layer in the making.
pub(super) struct Draft<'a> {
    scene: &'a Scene,
    edits: &'a Edits<'a>,
    layer: LayerWriter,
    destination: &'a Path,
    spawned_by_path: HashMap<&'a str, &'a Spawned<'a>>,
    /// The local matrices that edits have set, by path.
    edited: HashMap<&'a str, DAffine3>,
    /// The local matrices of the tracks added so far, by time code. They replace an edit's.
    locals: Spool,
    end_of_motion: Option<f64>,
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
    pub fn new(scene: &'a Scene, edits: &'a Edits<'a>, destination: &'a Path) -> Self {
        Self {
            scene,
            edits,
            layer: LayerWriter::new(destination),
            destination,
            spawned_by_path: edits.spawned.iter().map(|spawned| (&*spawned.path, spawned)).collect(),
            edited: HashMap::new(),
            locals: Spool::default(),
            end_of_motion: None,
        }
    }

    /// Writes the layer to its destination, whole or not at all.
    pub fn save(self) -> io::Result<()> {
        let mut file = StagedFile::create(self.destination)?;
        self.layer.write(&mut file, self.scene, &self.locals, self.end_of_motion)?;
        file.commit()
    }

    fn find(&self, path: &str) -> Option<Target<'a>> {
        let in_entity = |root: &str| {
            let (entity, rest) = (self.spawned_by_path.get(root)?.entity, &path[root.len()..]);
            let id = entity.find(&format!("{}{rest}", entity.prims.first()?.path))?;
            Some(Target { owner: entity, id, is_spawned_root: rest.is_empty() })
        };
        let in_scene =
            || self.scene.find(path).map(|id| Target { owner: self.scene, id, is_spawned_root: false });
        let outwards = std::iter::successors(Some(path), |path| Some(parent_path(path)));
        outwards.take_while(|path| !path.is_empty()).find_map(in_entity).or_else(in_scene)
    }

    fn error(&self, code: Code, path: &str, text: &str) -> Diagnostic {
        Problem::new(code, text).at_prim(&self.scene.source, path)
    }

    /// Readies the prim at `path` for a stronger opinion.
    fn open(&mut self, path: &str) -> Result<Target<'a>, Diagnostic> {
        let target = self
            .find(path)
            .ok_or_else(|| self.error(Code::UnknownName, path, "the scene has no such prim"))?;
        if target.prim().imported {
            return Err(self.error(Code::Unsupported, path, "a glTF node cannot be saved in USD; change the prim that has `perilune:model`, or the model itself"));
        }
        // USD ignores opinions inside an instance.
        let mut inner = path;
        while self.find(inner).is_some_and(|inner| inner.prim().instance_proxy) {
            inner = parent_path(inner);
            self.layer.prim(inner).metadata.insert("instanceable = false".to_owned());
        }
        Ok(target)
    }

    pub fn add_edits(&mut self) -> Result<(), Diagnostic> {
        for Spawned { path, entity, transform } in &self.edits.spawned {
            let (parent, name) = path.rsplit_once('/').unwrap_or_default();
            if !crate::usd::is_prim_name(name) || self.scene.is_path_taken(path) {
                return Err(self.error(Code::Conflict, path,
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

    pub fn add_attribute(&mut self, path: &str, line: &str) -> Result<(), Diagnostic> {
        self.open(path).map(|_| self.layer.prim(path).attributes.push(line.to_owned()))
    }

    fn place(&mut self, path: &'a str, transform: DAffine3) -> Result<(), Diagnostic> {
        let target = self.open(path)?;
        if !transform.is_finite() {
            return Err(self.error(Code::InvalidValue, path, "its transform is not finite"));
        }
        let (ops, local) = if target.is_spawned_root {
            let (placement, correction) = (self.scene.axes().unconvert(transform), self.correction(target));
            (placement::of_entity(target.prim(), placement, correction), placement * correction)
        } else if target.prim().is_xformable() {
            let local = target.owner.axes().unconvert(transform);
            (placement::edited(target.prim(), local), local)
        } else {
            return Err(self.error(
                Code::WrongKind,
                path,
                "its type takes no transform; move a prim inside it, or make it an `Xform`",
            ));
        };
        self.layer.prim(path).ops = ops;
        self.edited.insert(path, local);
        Ok(())
    }

    /// From the axes and units that a prim is authored in to the stage's. Only a referenced USD
    /// file keeps its own.
    fn correction(&self, target: Target<'_>) -> DAffine3 {
        let own = if entity::is_referenced(target.owner) { target.owner.axes() } else { self.scene.axes() };
        StageAxes::between(own, self.scene.axes())
    }

    /// Adds the tracks of the prims that `is_wanted` accepts, and warns of those that USD cannot hold.
    pub fn add_tracks(
        &mut self,
        tracks: &Spool,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Diagnostic>, Diagnostic> {
        let mut warnings = Vec::new();
        for path in tracks.paths().filter(|path| is_wanted(path)) {
            let is_placeable = |target: Target<'_>| {
                target.is_spawned_root || target.prim().is_xformable() && !target.prim().imported
            };
            if !self.find(path).is_some_and(is_placeable) {
                let text = "its motion is left out, as it is not a USD prim that takes a transform";
                warnings.push(Diagnostic::new(Code::Unsupported, text).at_prim(path));
                continue;
            }
            let target = self.open(path)?;
            let is_sound = self.add_locals(path, target, tracks.read(path));
            if !is_sound.map_err(|error| cannot_spool(&error).in_file(self.destination.display()))? {
                let text = "its motion is out of order or not finite, or its parent has no size";
                return Err(self.error(Code::InvalidValue, path, text));
            }
            let (name, order) = placement::sampled(target.prim(), self.resets(path));
            let prim = self.layer.prim(path);
            (prim.sampled_op, prim.ops) = (Some(name), vec![order]);
        }
        Ok(warnings)
    }

    /// Turns a track into local matrices, and says whether they were all finite and in order.
    fn add_locals(&mut self, path: &str, target: Target<'_>, mut track: Samples) -> io::Result<bool> {
        let (scene, correction) = (self.scene, self.correction(target));
        let mut ancestors = self.ancestors(path)?;
        let mut last = f64::NEG_INFINITY;
        while let Some((world_s, site_transform)) = track.next()? {
            let time_code = scene.start_time_code.unwrap_or(0.0) + world_s * scene.time_codes_per_second;
            let world = scene.axes().unconvert(site_transform) * correction;
            let local = DAffine3::from_mat4(parent::to_world(&mut ancestors, time_code)?).inverse() * world;
            if !(time_code.is_finite() && time_code >= last && local.is_finite()) {
                return Ok(false);
            }
            self.locals.push(path, (time_code, local))?;
            last = time_code;
        }
        self.end_of_motion = Some(self.end_of_motion.map_or(last, |end| end.max(last)));
        Ok(true)
    }

    /// Switches off whatever would move the prims again, so that the layer plays as it was recorded.
    pub fn stop_simulation(&mut self) -> Result<(), Diagnostic> {
        let in_entities = self.edits.spawned.iter().flat_map(|spawned| {
            let root_length = spawned.entity.prims.first().map_or(0, |root| root.path.len());
            spawned
                .entity
                .prims
                .iter()
                .map(move |prim| ([&spawned.path, &prim.path[root_length..]].concat(), prim))
        });
        for (path, prim) in self.scene.prims.iter().map(|prim| (prim.path.clone(), prim)).chain(in_entities) {
            let is_recorded = self.locals.contains(&path);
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
                self.add_attribute(&path, line)?;
            }
        }
        Ok(())
    }

    fn resets(&self, path: &str) -> bool {
        self.find(path).is_some_and(|target| target.prim().ops.resets && !target.is_spawned_root)
    }

    /// The local matrices above a prim, outermost first, as far as its own leads.
    fn ancestors(&self, mut path: &str) -> io::Result<Vec<Local<'a>>> {
        let mut ancestors = Vec::new();
        while let Some(parent) = self.find(parent_path(path)).filter(|_| !self.resets(path)) {
            path = parent_path(path);
            ancestors.push(match self.edited.get(path) {
                _ if self.locals.contains(path) => {
                    Local::Recorded(Box::new(Playhead::new(self.locals.read(path))?))
                }
                Some(&local) => Local::Edited(local),
                None => Local::Authored(&parent.prim().ops),
            });
        }
        ancestors.reverse();
        Ok(ancestors)
    }
}
