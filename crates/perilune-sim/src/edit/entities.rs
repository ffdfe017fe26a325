//! Spawn points and entities, as they stand now.

use bevy::prelude::*;
use glam::DAffine3;
use perilune_core::{Adopt, AppExt, PrimIndex, PrimParent, PrimRef, SitePose, warn_if_left_behind};
use perilune_frames::{Code, Diagnostic, Pose, split_affine, text::did_you_mean};
use perilune_scene::SpawnPoint;
use serde_json::{Value, json};

use super::{Edits, subtree::is_spawned_root};

/// The name of a prim that is a spawn point.
#[derive(Component)]
struct SpawnName(String);

fn adopt_spawn_points(mut commands: Commands, prims: Query<(Entity, &PrimRef), Added<PrimRef>>) {
    for (entity, prim) in &prims {
        // They are listed in the order of their prims.
        let points = &prim.scene.spawn_points;
        if let Ok(found) = points.binary_search_by_key(&prim.id, |point| point.prim) {
            commands.entity(entity).insert(SpawnName(points[found].name.clone()));
        }
    }
}

/// Each spawn point's name, path and canonical pose: the scene's own first, in its order.
fn spawn_points(world: &mut World) -> Vec<(String, String, Pose)> {
    let mut query = world.query::<(&SpawnName, &PrimRef, &SitePose)>();
    let mut points: Vec<_> = query.iter(world).collect();
    let home = &world.resource::<perilune_core::Mission>().scene;
    points
        .sort_by_key(|(_, prim, _)| (!std::sync::Arc::ptr_eq(&prim.scene, home), prim.id, prim.path.clone()));
    let canonical = |pose: &SitePose| SpawnPoint::canonical_pose(pose.affine());
    points
        .into_iter()
        .map(|(name, prim, pose)| (name.0.clone(), prim.path.to_string(), canonical(pose)))
        .collect()
}

/// The pose of the spawn point with this name or path.
pub(super) fn spawn_pose(world: &mut World, wanted: &str) -> Result<Pose, Diagnostic> {
    let points = spawn_points(world);
    let found = points.iter().find(|(name, path, _)| name == wanted || path == wanted);
    found.map(|(.., pose)| *pose).ok_or_else(|| {
        let known = points.iter().flat_map(|(name, path, _)| [name, path]);
        let hint = if points.is_empty() {
            "; mark one with perilune:spawn".into()
        } else {
            did_you_mean(wanted, known)
        };
        Diagnostic::new(Code::UnknownName, format!("there is no spawn point `{wanted}`{hint}"))
    })
}

/// A prim's present transform within its parent.
fn local_pose(world: &World, entity: Entity) -> Value {
    let affine = |entity| world.get::<SitePose>(entity).map_or(DAffine3::IDENTITY, SitePose::affine);
    let parent = world.get::<PrimParent>(entity).map_or(DAffine3::IDENTITY, |parent| affine(parent.0));
    let (pose, stretch) = split_affine(parent.inverse() * affine(entity));
    json!({
        "position_m": pose.translation.to_array(),
        "rotation": pose.rotation.to_array(),
        "scale": stretch.diagonal().to_array(),
    })
}

fn entities(world: &mut World, (): ()) -> Result<Vec<Value>, Diagnostic> {
    let index = world.resource::<PrimIndex>();
    let describe = |path: &str| {
        let prim = world.get::<PrimRef>(index.get(path)?)?;
        let spawned = is_spawned_root(world, prim);
        let name = if spawned { path.rsplit('/').next() } else { prim.entity.as_deref() }?;
        Some(json!({ "name": name, "path": path, "spawned": spawned }))
    };
    Ok(index.paths().into_iter().filter_map(describe).collect())
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Adopt, adopt_spawn_points)
        .add_function("entities", entities)
        .add_function("local_pose", |world, (path,): (String,)| {
            let entity = world.resource::<PrimIndex>().require(&path)?;
            warn_if_left_behind(world, entity);
            Ok(local_pose(world, entity))
        })
        .add_function("spawn_points", |world, ()| {
            let describe = |(name, path, pose): (String, String, Pose)| {
                json!({ "name": name, "path": path, "position_m": pose.translation.to_array(), "rotation": pose.rotation.to_array() })
            };
            Ok(spawn_points(world).into_iter().map(describe).collect::<Vec<_>>())
        })
        .add_function("edits", |world, ()| {
            let edits = world.resource::<Edits>();
            Ok(json!({ "count": edits.count(), "can_redo": edits.can_redo(), "unsaved": edits.is_unsaved() }))
        });
}
