//! USD layers to composed prims.
//!
//! openusd parses layers and works out composition arcs. The rest happens here, for speed and to
//! step around its traps: each layer becomes a tree of prim specs (`layer`), and a prim that authors
//! no arc takes its opinions straight from its parent's (`tree`). Only a prim with arcs goes to
//! openusd (`composer`), which sees skeletons of the layers, without their properties.

mod arc;
mod binary;
mod clips;
mod composer;
mod convert;
mod layer;
mod library;
mod lifted;
mod opinions;
mod overrides;
mod property;
mod skeleton;
mod stage;
mod stray;
mod text;
mod token;
mod traverse;
mod tree;

pub(crate) use layer::is_prim_name;
pub(crate) use traverse::compose;

/// The part of an asset to load as an entity.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// Its default prim, or a whole model.
    Default,
    /// A top-level prim, or a model's node or mesh.
    Named(&'a str),
}

impl<'a> Part<'a> {
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Default => None,
            Self::Named(name) => Some(name),
        }
    }
}
