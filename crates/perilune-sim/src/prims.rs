//! An entity for each prim, and the index that finds them by path.

use std::{ops::Deref, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use glam::DAffine3;
use perilune_frames::text::did_you_mean;
use perilune_scene::{Prim, PrimId, Scene};

use crate::{
    Adopt, Animated, Clock, OnGround, Placement, SceneEntity, SimAppExt, SimError, SitePose, animation,
    diagnostics::Refusal, settle_poses,
};

/// The prim that an entity stands for. It dereferences to the [`Prim`].
#[derive(Component, Clone)]
#[require(SceneEntity, Placement, SitePose, Transform)]
pub struct PrimRef {
    /// The mission's scene, or that of an asset spawned into it.
    pub scene: Arc<Scene>,
    /// The prim in that scene.
    pub id: PrimId,
    /// What scripts call it. For a spawned asset this is the prim's own path, after a prefix.
    pub path: Arc<str>,
}

impl PrimRef {
    /// What scripts call another prim of the same scene, such as a relationship's target.
    pub fn resolve(&self, path: &str) -> String {
        let prefix = self.path.strip_suffix(&*self.scene.prim(self.id).path).unwrap_or_default();
        format!("{prefix}{path}")
    }
}

impl Deref for PrimRef {
    type Target = Prim;

    fn deref(&self) -> &Prim {
        self.scene.prim(self.id)
    }
}

/// The prim that this one's [`Placement`] counts from. Without one, it counts from the site frame.
#[derive(Component, Debug)]
#[relationship(relationship_target = PrimChildren)]
pub struct PrimParent(pub Entity);

/// The prims whose [`PrimParent`] this is.
#[derive(Component, Debug, Deref)]
#[relationship_target(relationship = PrimParent)]
pub struct PrimChildren(Vec<Entity>);

/// Finds a prim's entity by its path.
#[derive(Resource, Default)]
pub struct PrimIndex(HashMap<Arc<str>, Entity>);

impl PrimIndex {
    /// The entity, if there is such a prim.
    pub fn get(&self, path: &str) -> Option<Entity> {
        self.0.get(path).copied()
    }

    /// The entity, or an error that offers the nearest path.
    pub fn find(&self, path: &str) -> Result<Entity, SimError> {
        self.get(path).ok_or_else(|| {
            SimError::new(format!("there is no prim at `{path}`{}", did_you_mean(path, self.paths())))
        })
    }

    /// Every path, in order.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths: Vec<&str> = self.0.keys().map(|path| &**path).collect();
        paths.sort_unstable();
        paths
    }
}

pub(crate) fn spawn_scene(world: &mut World, scene: &Arc<Scene>) -> Result<(), SimError> {
    spawn_beneath(world, scene, "", None)?;
    adopt(world)
}

/// Adds an asset's prims to a loaded scene, beneath a new root that stands at `placement` in the
/// site frame. The root is called `path`, has no [`PrimRef`], and is returned. An error adds nothing.
pub fn spawn_prims(
    world: &mut World,
    asset: &Arc<Scene>,
    path: &str,
    placement: DAffine3,
) -> Result<Entity, SimError> {
    if world.resource::<PrimIndex>().get(path).is_some() {
        return Err(SimError::new(format!("there is already a prim at `{path}`; choose another name")));
    }
    let root =
        world.spawn((SceneEntity, Placement(placement), SitePose::default(), Transform::IDENTITY)).id();
    world.resource_mut::<PrimIndex>().0.insert(path.into(), root);
    spawn_beneath(world, asset, path, Some(root))
        .and_then(|()| adopt(world))
        .inspect_err(|_| despawn_prim(world, path))?;
    Ok(root)
}

/// Removes the prim at `path` and every prim beneath it.
pub fn despawn_prim(world: &mut World, path: &str) {
    let beneath =
        |other: &str| other.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let mut index = world.resource_mut::<PrimIndex>();
    let mut removed: Vec<_> = index.0.extract_if(|other, _| beneath(other)).collect();
    // Children first, in an order that hashing does not decide.
    removed.sort_unstable_by(|a, b| b.0.cmp(&a.0));
    for (_, entity) in removed {
        let _ = world.try_despawn(entity);
    }
}

fn spawn_beneath(
    world: &mut World,
    scene: &Arc<Scene>,
    prefix: &str,
    root: Option<Entity>,
) -> Result<(), SimError> {
    let time_code = animation::time_code(scene, world.resource::<Clock>().world.seconds());
    let mut entities = Vec::with_capacity(scene.prims.len());
    for (index, prim) in scene.prims.iter().enumerate() {
        let (id, path) = (PrimId(index), Arc::<str>::from(format!("{prefix}{}", prim.path)));
        let on_ground = prim.flag("perilune:onGround")? == Some(true);
        let placement = Placement(scene.local_transform(id, Some(time_code)));
        let mut entity = world.spawn((PrimRef { scene: scene.clone(), id, path: path.clone() }, placement));
        if let Some(parent) = scene.transform_parent(id).map(|parent| entities[parent.0]).or(root) {
            entity.insert(PrimParent(parent));
        }
        if on_ground {
            entity.insert(OnGround::default());
        }
        if scene.is_animated(id) {
            entity.insert(Animated);
        }
        entities.push(entity.id());
        world.resource_mut::<PrimIndex>().0.insert(path, entities[index]);
    }
    Ok(())
}

fn adopt(world: &mut World) -> Result<(), SimError> {
    settle_poses(world);
    world.run_schedule(Adopt);
    Refusal::take(world)
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<PrimIndex>().declare_attributes(&["perilune:onGround"]).add_query(
        "prims",
        |world, ()| {
            Ok(world.resource::<PrimIndex>().paths().into_iter().map(String::from).collect::<Vec<_>>())
        },
    );
}
