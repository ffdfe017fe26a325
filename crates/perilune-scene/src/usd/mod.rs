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
mod instancing;
mod layer;
mod library;
mod lifted;
mod op_stack;
mod opinions;
mod overrides;
mod property;
mod raw;
mod restated;
pub(crate) mod robot;
mod skeleton;
mod stage;
mod stray;
mod text;
mod token;
mod traverse;
mod tree;

pub(crate) use layer::is_prim_name;
pub(crate) use traverse::compose;
