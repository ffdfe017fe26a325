//! Draws the Moon, its sky and the objects on it, with one shadow for all of them.
//!
//! A game engine's shadow maps end within a few hundred metres and smear under a polar Sun. Here
//! each pixel instead walks a ray toward the Sun through the same [`Terrain`](perilune_terrain::Terrain)
//! that probes and panels use, and takes the share of the disc above the skyline. Nothing about the
//! light is kept from one frame to the next, so shadows cannot lag at any clock rate.
//!
//! A [`Frame`] is everything in one picture, in the camera's own space. A [`GroundBuilder`], or a
//! [`GroundStream`] on its own thread, supplies its ground, and a [`ModelCache`] its objects. A
//! [`Renderer`] then draws it into a texture or reads it back as a [`Picture`].

mod error;
mod exposure;
mod frame;
mod gpu;
mod ground;
mod lens;
#[doc(hidden)]
pub mod measure;
mod model;
mod picture;
mod seeded;
mod sky;

pub use error::RenderError;
pub use frame::{Frame, GroundView, Lamp, Layer, Line, Look, Object, UnknownLayer};
pub use gpu::{Gpu, Renderer};
#[doc(hidden)]
pub use ground::Drape;
pub use ground::{Detail, Ground, GroundBuilder, GroundRequest, GroundStream, TILE_BUDGET, Tile, TileKey};
pub use lens::{Lens, LensProjection};
pub use model::{Model, ModelCache};
pub use picture::{Comparison, Picture, Subject};
pub use sky::{Globe, Sky, Sun};

/// The former name of [`GroundRequest`].
#[deprecated(note = "renamed to `GroundRequest`")]
pub type Viewpoint = GroundRequest;

// A type alias would not let `use Projection::Pinhole` compile.
/// The former name of [`LensProjection`].
#[deprecated(note = "renamed to `LensProjection`")]
pub use lens::LensProjection as Projection;
