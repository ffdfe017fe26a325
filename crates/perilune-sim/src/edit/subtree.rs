//! Prims outside the world: those about to be spawned, and those removed but not forgotten.

use std::sync::Arc;

use bevy::prelude::*;
use perilune_core::{
    Animated, Cause, Mission, PrimIndex, PrimParent, PrimRef, PrimSpawn, adopt, despawn_prim, visit_now,
};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::{PrimId, Scene};

use super::placing::Edited;

/// A tree of prims, root first, with what edits have made of each.
pub(super) type Subtree = Vec<(PrimSpawn, Option<Edited>)>;

pub(super) fn is_spawned_root(world: &World, prim: &PrimRef) -> bool {
    is_root_spawned_into(&world.resource::<Mission>().scene, prim)
}

pub(super) fn is_root_spawned_into(home: &Arc<Scene>, prim: &PrimRef) -> bool {
    prim.id == PrimId(0) && !Arc::ptr_eq(&prim.scene, home)
}

/// Adds the prims, and gives the root's path. An error adds nothing.
pub(super) fn insert(world: &mut World, subtree: &Subtree) -> Result<Arc<str>, Diagnostic> {
    let root = subtree
        .first()
        .ok_or_else(|| Diagnostic::new(Code::Missing, "the asset has no prims"))?
        .0
        .prim
        .path
        .clone();
    visit_now(world, Cause::BeforeEdit);
    let inserted = subtree.iter().try_for_each(|(spawn, edited)| {
        spawn.clone().spawn(world).map(|entity| Edited::set(world, entity, *edited))
    });
    inserted.and_then(|()| adopt(world)).inspect_err(|_| despawn_prim(world, &root))?;
    Ok(root)
}

/// Takes a tree of prims out of the world.
pub(super) fn remove(world: &mut World, path: &str) -> Subtree {
    visit_now(world, Cause::BeforeEdit);
    let spawn = |entity| {
        let parent = world.get::<PrimParent>(entity).and_then(|parent| world.get::<PrimRef>(parent.0));
        let spawn = PrimSpawn {
            prim: world.get::<PrimRef>(entity)?.clone(),
            parent: parent.map(|parent| parent.path.clone()),
            placement: *world.get(entity)?,
            is_animated: world.get::<Animated>(entity).is_some(),
        };
        Some((spawn, world.get(entity).copied()))
    };
    let subtree = world.resource::<PrimIndex>().subtree(path).into_iter().filter_map(spawn).collect();
    despawn_prim(world, path);
    subtree
}
