//! Prims outside the world: those about to be spawned, and those removed but not forgotten.

use std::sync::Arc;

use bevy::prelude::*;
use perilune_scene::{PrimId, Scene};

use super::stance::Edited;
use crate::{
    Animated, Cause, Mission, PrimIndex, PrimParent, PrimRef, SimError, agenda, despawn_prim,
    prims::{self, Seed},
};

/// A tree of prims, root first, with what edits have made of each.
pub(super) type Seeds = Vec<(Seed, Option<Edited>)>;

pub(super) fn is_spawned_root(world: &World, prim: &PrimRef) -> bool {
    is_root_spawned_into(&world.resource::<Mission>().scene, prim)
}

pub(super) fn is_root_spawned_into(home: &Arc<Scene>, prim: &PrimRef) -> bool {
    prim.id == PrimId(0) && !Arc::ptr_eq(&prim.scene, home)
}

/// Adds the prims, and gives the root's path. An error adds nothing.
pub(super) fn plant(world: &mut World, seeds: &Seeds) -> Result<Arc<str>, SimError> {
    let root = seeds.first().ok_or_else(|| SimError::new("the asset has no prims"))?.0.prim.path.clone();
    agenda::visit_now(world, Cause::BeforeEdit);
    let planted = seeds.iter().try_for_each(|(seed, edited)| {
        seed.clone().plant(world).map(|entity| Edited::set(world, entity, *edited))
    });
    planted.and_then(|()| prims::adopt(world)).inspect_err(|_| despawn_prim(world, &root))?;
    Ok(root)
}

/// Takes a tree of prims out of the world.
pub(super) fn uproot(world: &mut World, path: &str) -> Seeds {
    agenda::visit_now(world, Cause::BeforeEdit);
    let seed = |entity| {
        let parent = world.get::<PrimParent>(entity).and_then(|parent| world.get::<PrimRef>(parent.0));
        let seed = Seed {
            prim: world.get::<PrimRef>(entity)?.clone(),
            parent: parent.map(|parent| parent.path.clone()),
            placement: *world.get(entity)?,
            is_animated: world.get::<Animated>(entity).is_some(),
        };
        Some((seed, world.get(entity).copied()))
    };
    let seeds = world.resource::<PrimIndex>().subtree(path).into_iter().filter_map(seed).collect();
    despawn_prim(world, path);
    seeds
}
