//! An entity for each tile of ground, in its body's grid.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use big_space::prelude::Stationary;
use glam::Affine3A;
use perilune_render::{Ground, TileKey};
use perilune_sim::{FramePose, Frames, Mission};

use super::CurrentGround;

#[derive(Resource, Default)]
pub(super) struct TileEntities {
    of: Option<Arc<Ground>>,
    entities: HashMap<TileKey, Entity>,
    /// As the ground lists its tiles, so that a frame need neither hash nor touch thousands of them.
    in_order: Vec<Entity>,
    unsettled: Vec<Entity>,
}

pub(super) fn spawn(
    mut commands: Commands,
    current: Res<CurrentGround>,
    mission: Res<Mission>,
    frames: Res<Frames>,
    mut tiles: ResMut<TileEntities>,
) {
    let is_new = |ground: &&Arc<Ground>| tiles.of.as_ref().is_none_or(|old| !Arc::ptr_eq(old, ground));
    let (Some(ground), Some(Ok(frame))) =
        (current.0.as_ref().filter(is_new), mission.site.map(|site| frames.fixed(site.body)))
    else {
        return;
    };
    let mut leaving = std::mem::take(&mut tiles.entities);
    tiles.in_order.clear();
    for tile in ground.tiles() {
        let entity = leaving.remove(&tile.key()).unwrap_or_else(|| {
            let entity = commands.spawn(FramePose { frame, pose: tile.pose() }).id();
            tiles.unsettled.push(entity);
            entity
        });
        tiles.entities.insert(tile.key(), entity);
        tiles.in_order.push(entity);
    }
    leaving.into_values().for_each(|entity| commands.entity(entity).despawn());
    tiles.of = Some(ground.clone());
}

/// big_space ignores edits to a `Stationary` entity, so a tile becomes one only once it has its cell.
pub(super) fn settle(mut commands: Commands, mut tiles: ResMut<TileEntities>) {
    for entity in tiles.unsettled.drain(..) {
        commands.entity(entity).try_insert(Stationary);
    }
}

/// The ground that has entities, and the transform of each of its tiles to the camera's space.
pub(super) fn placed(
    world: &World,
    transforms: &mut QueryState<&GlobalTransform>,
    into_camera: Affine3A,
) -> Option<(Arc<Ground>, Vec<Affine3A>)> {
    let tiles = world.resource::<TileEntities>();
    let mut placements = Vec::with_capacity(tiles.in_order.len());
    placements.extend(transforms.iter_many(world, &tiles.in_order).map(|tile| into_camera * tile.affine()));
    (placements.len() == tiles.in_order.len()).then_some((tiles.of.clone()?, placements))
}
