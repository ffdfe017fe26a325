//! The projection of f64 poses onto big_space, for drawing. This module alone writes a parent, a
//! cell or a transform, and nothing reads a pose back from them.
//!
//! A prim's transform is rigid: whatever draws it applies [`SitePose::stretch`] beneath.

use std::collections::BTreeMap;

use bevy::prelude::*;
use big_space::{plugin::BigSpaceMinimalPlugins, prelude::*, stationary::BigSpaceStationaryPlugin};
use perilune_frames::{FrameId, Pose};

use crate::{
    ActiveCamera, Driven, FramePose, Frames, Mission, PrimParent, PrimRef, SceneEntity, SimAppExt,
    SimulationPresentationTime, SitePose, Tick, TickSet, is_loaded,
};

/// Offsets within a cell this size keep microns in f32.
const CELL_M: f32 = 100.0;

/// A prim further than this from its parent gets a cell of its own, as f32 would cost it 0.1 mm.
const LOW_PRECISION_REACH_M: f64 = 1000.0;

/// The systems that write the projection, in `PostUpdate` before big_space propagates it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct GridProjection;

/// The one entity with `FloatingOrigin`. It follows the active camera, in that camera's own grid.
#[derive(Component, Debug)]
#[require(FloatingOrigin, SceneEntity, Transform, CellCoord)]
pub struct OriginAnchor;

/// The active camera's pose as drawn, at the [`SimulationPresentationTime`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Presented(pub Option<FramePose>);

/// The active camera's pose before the last step.
#[derive(Resource, Default)]
struct CameraBefore(Option<FramePose>);

/// The one grid of each frame.
#[derive(Resource, Default, Debug)]
pub struct FrameGrids(BTreeMap<FrameId, Entity>);

impl FrameGrids {
    /// The frame's grid entity, which exists from the first projection after the frame does.
    pub fn get(&self, frame: FrameId) -> Option<Entity> {
        self.0.get(&frame).copied()
    }
}

fn grid() -> Grid {
    Grid::new(CELL_M, CELL_M / 100.0)
}

/// Splits an f64 pose once, and writes the parent, the cell and the transform together. What is
/// already right is not touched, so that an idle scene skips propagation.
fn migrate_to_grid(world: &mut World, entity: Entity, placed: FramePose) {
    let Some(parent) = world.resource::<FrameGrids>().get(placed.frame) else { return };
    let (cell, offset) = grid().translation_to_grid(placed.pose.translation);
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    match entity.get_mut::<CellCoord>() {
        Some(mut old) => _ = old.set_if_neq(cell),
        None => _ = entity.insert(cell),
    }
    attach(&mut entity, parent, offset, placed.pose);
}

fn attach(entity: &mut EntityWorldMut, parent: Entity, translation: Vec3, pose: Pose) {
    if entity.get::<ChildOf>().is_none_or(|old| old.parent() != parent) {
        entity.insert(ChildOf(parent));
    }
    if let Some(mut transform) = entity.get_mut::<Transform>() {
        let scale = transform.scale;
        transform.set_if_neq(Transform { translation, rotation: pose.rotation.as_quat(), scale });
    }
}

fn project_frames(world: &mut World) {
    let tree = world.resource::<Frames>().tree.clone();
    for frame in tree.ids() {
        if world.resource::<FrameGrids>().get(frame).is_none() {
            let entity = match tree.parent(frame) {
                Ok(Some(_)) => world.spawn((SceneEntity, BigGridBundle { grid: grid(), ..default() })).id(),
                _ => world.spawn((SceneEntity, BigSpaceRootBundle { grid: grid(), ..default() })).id(),
            };
            world.resource_mut::<FrameGrids>().0.insert(frame, entity);
        }
    }
    for (frame, entity) in world.resource::<FrameGrids>().0.clone() {
        if let (Ok(Some(parent)), Ok(motion)) = (tree.parent(frame), tree.motion(frame)) {
            migrate_to_grid(world, entity, FramePose { frame: parent, pose: motion.pose });
        }
    }
}

type PrimNode<'a> = (Entity, Ref<'a, SitePose>, Option<&'a PrimParent>, Has<Driven>);

/// Each prim that has moved, with the parent that its pose counts from unless it has its own cell.
fn moved_prims(
    prims: Query<PrimNode>,
    refs: Query<&PrimRef>,
    mission: Res<Mission>,
    time: Res<SimulationPresentationTime>,
) -> Vec<(Entity, Option<Entity>, Pose)> {
    let site_root = mission.scene.site.as_ref().map(|site| &*mission.scene.prim(site.prim).path);
    let moved = prims.iter().filter(|(_, pose, ..)| pose.is_changed() || pose.before != pose.now.pose);
    moved
        .map(|(entity, pose, parent, driven)| {
            let drawn = pose.at(time.share);
            // What stands directly on the site is top-level, and a driven body is its own root.
            let nested = parent
                .filter(|parent| {
                    !driven && refs.get(parent.0).map_or(true, |prim| Some(&*prim.path) != site_root)
                })
                .and_then(|parent| prims.get(parent.0).ok())
                .map(|(parent, parent_pose, ..)| (parent, drawn.relative_to(parent_pose.at(time.share))))
                .filter(|(_, local)| local.translation.length() < LOW_PRECISION_REACH_M);
            nested.map_or((entity, None, drawn), |(parent, local)| (entity, Some(parent), local))
        })
        .collect()
}

fn project_prims(In(moved): In<Vec<(Entity, Option<Entity>, Pose)>>, world: &mut World) {
    let frame = world.resource::<Frames>().site;
    for (entity, parent, pose) in moved {
        match parent {
            Some(parent) => attach(
                world.entity_mut(entity).remove::<CellCoord>(),
                parent,
                pose.translation.as_vec3(),
                pose,
            ),
            None => migrate_to_grid(world, entity, FramePose { frame, pose }),
        }
    }
}

type Replaced = (Changed<FramePose>, Without<ActiveCamera>);

fn project_placed(world: &mut World, placed: &mut QueryState<(Entity, &FramePose), Replaced>) {
    let placed: Vec<_> = placed.iter(world).map(|(entity, placed)| (entity, *placed)).collect();
    for (entity, placed) in placed {
        migrate_to_grid(world, entity, placed);
    }
}

fn project_camera(
    world: &mut World,
    camera: &mut QueryState<(Entity, &FramePose), With<ActiveCamera>>,
    anchor: &mut QueryState<Entity, With<OriginAnchor>>,
) {
    let share = world.resource::<SimulationPresentationTime>().share;
    let camera = camera.single(world).ok().map(|(entity, now)| {
        let before = world.resource::<CameraBefore>().0.filter(|before| before.frame == now.frame);
        let pose = before.map_or(now.pose, |before| before.pose.interpolate(now.pose, share));
        (entity, FramePose { pose, ..*now })
    });
    world.resource_mut::<Presented>().set_if_neq(Presented(camera.map(|(_, drawn)| drawn)));
    let mut origin = FramePose { frame: world.resource::<Frames>().site, pose: Pose::IDENTITY };
    if let Some((entity, drawn)) = camera {
        migrate_to_grid(world, entity, drawn);
        let (cell, _) = grid().translation_to_grid(drawn.pose.translation);
        origin = FramePose { pose: Pose::from_translation(grid().cell_to_float(&cell)), ..drawn };
    }
    let anchor = anchor.single(world).unwrap_or_else(|_| world.spawn(OriginAnchor).id());
    migrate_to_grid(world, anchor, origin);
}

fn remember_camera(camera: Query<&FramePose, With<ActiveCamera>>, mut before: ResMut<CameraBefore>) {
    before.0 = camera.single().ok().copied();
}

pub(crate) fn plugin(app: &mut App) {
    let project = (project_frames, moved_prims.pipe(project_prims), project_placed, project_camera).chain();
    let before_big_space = GridProjection
        .before(BigSpaceSystems::RecenterLargeTransforms)
        .before(TransformSystems::Propagate)
        .run_if(is_loaded);
    app.add_plugins((BigSpaceMinimalPlugins, BigSpaceStationaryPlugin))
        .init_scene_resource::<FrameGrids>()
        .init_scene_resource::<Presented>()
        .init_scene_resource::<CameraBefore>()
        .configure_sets(PostUpdate, before_big_space)
        .add_systems(PostUpdate, project.in_set(GridProjection))
        .add_systems(Tick, remember_camera.in_set(TickSet::Plan));
}
