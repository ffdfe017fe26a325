//! The handle by which prims refer to each other.

/// A prim's place in [`Scene::prims`](crate::Scene::prims).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrimId(pub usize);
