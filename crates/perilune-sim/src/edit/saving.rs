//! Saving the edits as a layer over the scene.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use perilune_scene::Spawned;
use serde::Deserialize;

use super::{Edits, seeds::is_spawned_root, stance::Edited};
use crate::{Mission, Placement, PrimIndex, PrimRef, SimCommand, SimError};

/// Saves the edits to [`layer_path`]. It names no file, so a script can write no other.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SaveEdits {}

impl SimCommand for SaveEdits {
    const NAME: &'static str = "SaveEdits";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        save(world, &layer_path(world))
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
    world.resource::<Mission>().scene.save_edits(&differences(world), destination)?;
    let mut edits = world.resource_mut::<Edits>();
    edits.layer = Some(destination.to_owned());
    edits.mark_saved();
    Ok(())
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
