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
//! Loading runs in this order: `usd` composes layers into prims, `xform` decodes their op stacks,
//! `describe` turns schemas into [`Content`], `model` adds glTF files, and `site` and `spawn` read
//! the mission's own attributes. `save` goes the other way.

mod asset;
mod axes;
mod content;
mod describe;
mod entity;
mod error;
pub mod limits;
mod load;
mod model;
mod options;
mod prim;
mod save;
mod scene;
mod site;
mod spawn;
mod usd;
mod value;
mod xform;

pub use asset::{Asset, Bundle};
pub use axes::UpAxis;
pub use content::{
    AlphaMode, Camera, Channel, Content, Geometry, Image, InstanceBatch, Instancer, Light, LightKind,
    Material, Mesh, Projection, Shape, Subset, Texture, Wrap,
};
pub use error::SceneError;
pub use options::{LoadOptions, Override};
pub use prim::{Prim, PrimId};
pub use save::{Edits, Spawned, Track};
pub use scene::Scene;
pub use site::SiteAnchor;
pub use spawn::SpawnPoint;

/// The `perilune:*` attributes that this crate reads.
pub const ATTRIBUTES: &[&str] = &[
    site::LATITUDE,
    site::LONGITUDE,
    site::BODY,
    site::HEIGHT,
    site::EPOCH,
    site::DURATION,
    site::RATE,
    site::DEMS,
    site::BASE,
    site::DETAIL_SEED,
    site::SCRIPT,
    model::FILE,
    model::HANDEDNESS,
    spawn::SPAWN,
    spawn::ENTITY,
];
