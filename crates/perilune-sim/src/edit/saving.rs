//! Saving the edits as a layer over the scene.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use glam::DAffine3;
use perilune_core::{Mission, Placement, PrimIndex, PrimRef, SimError, TypedCommand};
use perilune_frames::Diagnostic;
use perilune_scene::{Scene, Spawned};
use serde::Deserialize;

use super::{Edits, placing::Edited, subtree::is_spawned_root};

/// Saves the edits to [`layer_path`]. It names no file, so a script can write no other.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SaveEdits {}

impl TypedCommand for SaveEdits {
    const NAME: &'static str = "SaveEdits";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        // Other simulations of this scene may be choosing a name too, so an empty file takes it first.
        while world.resource::<Edits>().layer.is_none() {
            let path = layer_path(world);
            match File::create_new(&path) {
                Ok(_) => return save_layer(world, &path).inspect_err(|_| _ = fs::remove_file(&path)),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                // Saving says why the folder cannot be written to.
                Err(_) => break,
            }
        }
        save_layer(world, &layer_path(world))
    }
}

/// Where [`SaveEdits`] writes: the file last saved or else, beside the scene, a `NAME.edits.usda`
/// numbered so that it replaces nothing.
pub fn layer_path(world: &World) -> PathBuf {
    world
        .resource::<Edits>()
        .layer
        .clone()
        .unwrap_or_else(|| world.resource::<Mission>().scene.unused_edits_path())
}

/// Writes a usda file that is the scene with its edits, whole or not at all.
pub fn save(world: &mut World, destination: &Path) -> Result<(), SimError> {
    Ok(save_layer(world, destination)?)
}

/// Does what [`save`] does, and fails with a [`Diagnostic`].
#[doc(hidden)]
pub fn save_layer(world: &mut World, destination: &Path) -> Result<(), Diagnostic> {
    let attributes = world.resource::<Edits>().attribute_lines();
    world.resource::<Mission>().scene.save_edit_layer(&differences(world), &attributes, destination)?;
    let mut edits = world.resource_mut::<Edits>();
    edits.layer = Some(destination.to_owned());
    edits.mark_saved();
    Ok(())
}

/// The edits as they stood at one moment, which can be saved once the world is gone.
pub struct EditLayer {
    scene: Arc<Scene>,
    edits: perilune_scene::Edits<'static>,
    attributes: Vec<(String, String)>,
    spawned: Vec<(String, Arc<Scene>, DAffine3)>,
}

impl EditLayer {
    /// Copies the edits of a world that has a scene loaded.
    pub fn of(world: &World) -> Self {
        let perilune_scene::Edits { moved, removed, spawned } = differences(world);
        let owned = |Spawned { path, transform, .. }| {
            let scene = world.get::<PrimRef>(world.resource::<PrimIndex>().get(&path)?)?.scene.clone();
            Some((path, scene, transform))
        };
        Self {
            scene: world.resource::<Mission>().scene.clone(),
            edits: perilune_scene::Edits { moved, removed, spawned: Vec::new() },
            attributes: world.resource::<Edits>().attribute_lines(),
            spawned: spawned.into_iter().filter_map(owned).collect(),
        }
    }

    /// Writes them beside the scene under a name that replaces nothing, and gives that name.
    pub fn save_apart(self) -> Result<PathBuf, Diagnostic> {
        let spawned = (self.spawned.iter()).map(|(path, entity, transform)| Spawned {
            path: path.clone(),
            entity,
            transform: *transform,
        });
        let (edits, path) = (
            perilune_scene::Edits { spawned: spawned.collect(), ..self.edits },
            self.scene.unused_edits_path(),
        );
        self.scene.save_edit_layer(&edits, &self.attributes, &path)?;
        Ok(path)
    }
}

/// How the world differs from the scene, but for glTF nodes, which no layer can reach.
pub(super) fn differences(world: &World) -> perilune_scene::Edits<'_> {
    let (index, scene) = (world.resource::<PrimIndex>(), &world.resource::<Mission>().scene);
    let mut edits = perilune_scene::Edits::default();
    let top_level = scene.prims.iter().filter(|prim| prim.parent.is_none());
    edits.removed.extend(top_level.map(|prim| prim.path.clone()).filter(|path| index.get(path).is_none()));
    for entity in index.paths().into_iter().filter_map(|path| index.get(path)) {
        let (Some(prim), Some(placement)) = (world.get::<PrimRef>(entity), world.get::<Placement>(entity))
        else {
            continue;
        };
        let (path, edited) =
            (prim.path.to_string(), world.get::<Edited>(entity).map(|edited| edited.placement));
        if is_spawned_root(world, prim) {
            edits.spawned.push(Spawned {
                path,
                entity: &prim.scene,
                transform: edited.unwrap_or(placement.0),
            });
        } else if let Some(placement) = edited.filter(|_| !prim.imported) {
            edits.moved.push((path, placement));
        }
        let children = prim.scene.children(prim.id).iter().map(|child| prim.scene.prim(*child));
        let paths =
            children.filter(|child| !child.imported).map(|child| format!("{}/{}", prim.path, child.name()));
        edits.removed.extend(paths.filter(|path| index.get(path).is_none()));
    }
    edits
}
