//! USD and glTF in, a plain [`Scene`] out.
//!
//! A scene is fully composed and owns its data: nothing above this crate meets a layer, an
//! `xformOp` or a glTF node. Axes and units convert once, here. Whatever the stage's `upAxis` and
//! `metersPerUnit`, transforms and geometry come out Y-up and in metres.
//!
//! ```
//! use perilune_scene::{Asset, Bundle, LoadOptions, Scene};
//!
//! const FILES: Bundle = &[("mast.usda", br#"#usda 1.0
//! (upAxis = "Z"; metersPerUnit = 0.01)
//! def Xform "Mast" {
//!     double3 xformOp:translate = (0, 300, 200)
//!     uniform token[] xformOpOrder = ["xformOp:translate"]
//! }"#)];
//!
//! let source = Asset::bundled(FILES, "mast.usda").ok_or("not in the bundle")?;
//! let scene = Scene::load(&source, &LoadOptions::default())?;
//! let mast = scene.find("/Mast").ok_or("no mast")?;
//! assert_eq!(scene.site_transform(mast, None).translation.to_array(), [0.0, 2.0, -3.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Loading runs in this order: `usd` composes layers into prims, `xform` evaluates their op stacks,
//! `describe` turns schemas into [`Content`], `model` adds glTF files, and `site` and `spawn` read
//! the mission's own attributes. `save` goes the other way.

mod anchors;
mod asset;
mod attributes;
mod axes;
mod content;
mod describe;
mod entity;
mod error;
pub mod limits;
mod load;
mod model;
mod options;
mod part;
mod prim;
mod prim_id;
mod save;
mod scene;
mod site;
mod spawn;
mod usd;
mod value;
mod xform;

pub use anchors::{SiteAnchor, SpawnPoint};
pub use asset::{Asset, Bundle};
pub use attributes::{ATTRIBUTES, PROPERTY_TYPES};
pub use axes::UpAxis;
pub use content::{
    AlphaMode, Camera, CameraProjection, Channel, Content, Distortion, Geometry, Image, InstanceBatch,
    Instancer, Intrinsics, Light, LightKind, Material, Mesh, Shape, Subset, Texture, Wrap,
};
pub use error::SceneError;
#[doc(hidden)]
pub use load::convert_robot;
pub use options::{LoadOptions, Override};
pub use prim::Prim;
pub use prim_id::PrimId;
pub use save::{Edits, Recording, Spawned, Track};
pub use scene::Scene;

/// The name that [`CameraProjection`] had in release 0.1.
//
// A re-export, which Rust does not yet warn of, and not a type alias: `use Projection::*` must compile.
#[deprecated(note = "renamed to `CameraProjection`")]
pub use content::CameraProjection as Projection;
