//! What a saved layer holds: edits, new entities and motion.

use glam::DAffine3;

use crate::Scene;

/// What has changed since a scene was loaded.
#[derive(Clone, Debug, Default)]
pub struct Edits<'a> {
    /// Prims by path, with their new converted local transforms. A moved prim is no longer animated.
    pub moved: Vec<(String, DAffine3)>,
    /// The paths of prims that are gone.
    pub removed: Vec<String>,
    /// New entities. `moved` and `removed` may name prims inside them.
    pub spawned: Vec<Spawned<'a>>,
}

/// An entity that was added to a scene.
#[derive(Clone, Debug)]
pub struct Spawned<'a> {
    /// The path at which the entity's root stands.
    pub path: String,
    /// What the entity is made of, from [`Scene::load_entity`] or [`Scene::from_shape`].
    pub entity: &'a Scene,
    /// The entity root's converted local transform, in place of the root's own.
    pub transform: DAffine3,
}

/// How one prim moved in a run.
#[derive(Clone, Debug, Default)]
pub struct Track {
    /// The path of the prim that moved.
    pub path: String,
    /// World seconds, rising, and the prim's transform to the site frame then.
    pub samples: Vec<(f64, DAffine3)>,
}
