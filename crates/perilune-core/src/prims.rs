//! An entity for each prim, and the index that finds them by path.

use std::{fmt::Display, ops::Deref, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use perilune_scene::{Prim, PrimId, Scene};

use crate::{
    Adopt, Animated, Clock, OnGround, Placement, SceneEntity, SimAppExt, SitePose, animation,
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
    /// What scripts call it. In a spawned asset this is the prim's own path, with the root renamed.
    pub path: Arc<str>,
}

impl PrimRef {
    /// What scripts call another prim of the same scene, such as a relationship's target.
    pub fn resolve(&self, path: &str) -> String {
        let root = self.scene.prim(PrimId(0)).path.as_str();
        let own = self.scene.prim(self.id).path.strip_prefix(root);
        match (own.and_then(|inner| self.path.strip_suffix(inner)), path.strip_prefix(root)) {
            (Some(renamed_root), Some(inner)) => format!("{renamed_root}{inner}"),
            _ => path.to_owned(),
        }
    }

    /// A problem with this prim, from text of the form `cause; remedy`.
    pub fn diagnostic(&self, code: Code, text: impl Display) -> Diagnostic {
        Diagnostic::new(code, text).in_file(&self.scene.source).at_prim(&self.path)
    }

    /// A problem with one of this prim's attributes, from text that already names the attribute.
    pub fn attribute_diagnostic(&self, code: Code, attribute: &str, text: impl Display) -> Diagnostic {
        let diagnostic = self.diagnostic(code, text);
        let line = diagnostic.to_string();
        diagnostic.at_attribute(attribute).worded(line)
    }

    /// Whether it has `perilune:onGround`.
    #[doc(hidden)]
    pub fn is_on_ground(&self) -> Result<bool, Diagnostic> {
        Ok(self.flag("perilune:onGround")? == Some(true))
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
    /// The entity of the prim at `path`, if there is one.
    pub fn get(&self, path: &str) -> Option<Entity> {
        self.0.get(path).copied()
    }

    /// The entity of the prim at `path`, or an error that offers the nearest path.
    pub fn require(&self, path: &str) -> Result<Entity, Diagnostic> {
        self.get(path).ok_or_else(|| {
            Diagnostic::new(
                Code::UnknownName,
                format!("there is no prim at `{path}`{}", did_you_mean(path, self.paths())),
            )
        })
    }

    /// The prim at `root` and all that lie in it, parents first.
    pub fn subtree(&self, root: &str) -> Vec<Entity> {
        let mut found: Vec<_> = self.0.iter().filter(|(path, _)| lies_in(path, root)).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, entity)| *entity).collect()
    }

    /// How many prims there are.
    #[doc(hidden)]
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Every path, in order.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths: Vec<&str> = self.0.keys().map(|path| &**path).collect();
        paths.sort_unstable();
        paths
    }
}

fn lies_in(path: &str, root: &str) -> bool {
    path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Removes the prim at `path` and every prim beneath it.
pub fn despawn_prim(world: &mut World, path: &str) {
    let mut index = world.resource_mut::<PrimIndex>();
    let mut removed: Vec<_> = index.0.extract_if(|other, _| lies_in(other, path)).collect();
    // Children first, in an order that hashing does not decide.
    removed.sort_unstable_by(|a, b| b.0.cmp(&a.0));
    for (_, entity) in removed {
        let _ = world.try_despawn(entity);
    }
}

/// All that it takes to put one prim in the world.
#[derive(Clone)]
pub struct PrimSpawn {
    /// The prim.
    pub prim: PrimRef,
    /// The path of its [`PrimParent`].
    pub parent: Option<Arc<str>>,
    /// Its transform within that parent.
    pub placement: Placement,
    /// Whether its own time samples move it.
    pub is_animated: bool,
}

impl PrimSpawn {
    /// A scene's prims as they are authored at `world_s`, parents first, under the paths that `rename` gives.
    pub fn all(
        scene: &Arc<Scene>,
        world_s: f64,
        rename: impl Fn(&str) -> Arc<str>,
    ) -> impl Iterator<Item = Self> {
        let time_code = animation::time_code(scene, world_s);
        scene.ids().map(move |id| Self {
            prim: PrimRef { scene: scene.clone(), id, path: rename(&scene.prim(id).path) },
            parent: scene.transform_parent(id).map(|parent| rename(&scene.prim(parent).path)),
            placement: Placement(scene.local_transform(id, Some(time_code))),
            is_animated: scene.is_animated(id),
        })
    }

    /// Spawns it. The plugins meet it at the next [`adopt`].
    pub fn spawn(self, world: &mut World) -> Result<Entity, Diagnostic> {
        let parent = self.parent.map(|path| world.resource::<PrimIndex>().require(&path)).transpose()?;
        let (path, on_ground) = (self.prim.path.clone(), self.prim.is_on_ground()?);
        let mut entity = world.spawn((self.prim, self.placement));
        if let Some(parent) = parent {
            entity.insert(PrimParent(parent));
        }
        if on_ground {
            entity.insert(OnGround::default());
        }
        if self.is_animated {
            entity.insert(Animated);
        }
        let entity = entity.id();
        world.resource_mut::<PrimIndex>().0.insert(path, entity);
        Ok(entity)
    }
}

pub(crate) fn spawn_scene(world: &mut World, scene: &Arc<Scene>) -> Result<(), Diagnostic> {
    for prim in PrimSpawn::all(scene, world.resource::<Clock>().world.seconds(), |path| path.into()) {
        prim.spawn(world)?;
    }
    adopt(world)
}

/// Places the prims that have just been spawned, and shows them to the plugins.
pub fn adopt(world: &mut World) -> Result<(), Diagnostic> {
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
