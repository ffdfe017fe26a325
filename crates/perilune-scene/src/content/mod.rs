//! What a prim shows: geometry, a camera or a light, in the prim's converted axes (Y-up metres).

mod camera;
mod intrinsics;
mod light;
mod material;
mod mesh;

use std::sync::Arc;

use glam::{DAffine3, DVec3};

pub use camera::{Camera, CameraProjection};
pub use intrinsics::{Distortion, Intrinsics};
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Channel, Image, Material, Texture, Wrap};
pub use mesh::{Mesh, Subset};

use crate::PrimId;

/// What a prim holds besides its transform.
#[derive(Clone, Debug, Default)]
pub enum Content {
    /// Nothing to draw.
    #[default]
    None,
    /// A mesh or an intrinsic shape.
    Geometry(Geometry),
    /// Many copies of a few geometries.
    Instancer(Instancer),
    /// A camera.
    Camera(Camera),
    /// A light.
    Light(Light),
}

/// A shape and what it is made of.
#[derive(Clone, Debug)]
pub struct Geometry {
    /// The surface.
    pub shape: Shape,
    /// One material for each of a mesh's [`Mesh::subsets`], or just one for an intrinsic shape.
    /// Equal materials share one allocation.
    pub materials: Vec<Arc<Material>>,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
}

/// A surface, centred on its prim's origin unless it is a mesh. Axes are unit vectors.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are named by their variants' docs")]
pub enum Shape {
    /// Triangles. Instances of one source share the allocation, so `Arc::as_ptr` identifies it.
    Mesh(Arc<Mesh>),
    /// A cube with edges `size_m` long.
    Cube { size_m: f64 },
    /// A sphere.
    Sphere { radius_m: f64 },
    /// A closed cylinder along `axis`.
    Cylinder { radius_m: f64, height_m: f64, axis: DVec3 },
    /// A cone whose apex lies at `axis * height_m / 2`.
    Cone { radius_m: f64, height_m: f64, axis: DVec3 },
    /// A cylinder `height_m` long with a hemisphere added at each end.
    Capsule { radius_m: f64, height_m: f64, axis: DVec3 },
    /// A rectangle facing `axis`, `width_m` along `width_axis` and `length_m` across it.
    Plane { width_m: f64, length_m: f64, axis: DVec3, width_axis: DVec3 },
}

/// A `PointInstancer`, flattened: nested instancers are expanded and hidden instances left out.
/// The prototype prims stay in the scene, but are not [`visible`](crate::Prim::visible).
#[derive(Clone, Debug, Default)]
pub struct Instancer {
    /// One batch for each geometry found in the prototypes.
    pub batches: Vec<InstanceBatch>,
}

/// Every copy of one geometry.
#[derive(Clone, Debug)]
pub struct InstanceBatch {
    /// The prim that the geometry comes from, or the instancer if that prim is not defined.
    pub source: PrimId,
    /// The shape and materials of each copy.
    pub geometry: Geometry,
    /// From the geometry's axes to the instancer's, one for each copy.
    pub transforms: Vec<DAffine3>,
}
