//! A prim's stack of transform ops, evaluated to a matrix in f64.
//!
//! openusd's own helper is not used, because it leaves `orient` unnormalised, refuses a reset in
//! mid-list and interpolates too coarsely.

mod animation;
mod op;
mod quaternion;
mod spline;

use glam::{DAffine3, DMat4};

pub(crate) use animation::{Animation, Curve, Sample, Timing};
pub(crate) use op::{Op, OpKind};
pub(crate) use quaternion::unit_quaternion;
pub(crate) use spline::{Extrapolation, Knot, Segment, Spline, Tangent};

pub(crate) const ORDER: &str = "xformOpOrder";
pub(crate) const OP_PREFIX: &str = "xformOp:";
pub(crate) const RESET: &str = "!resetXformStack!";
pub(crate) const INVERT: &str = "!invert!";

/// The concrete schemas that derive from `UsdGeomXformable`, commonest first.
#[rustfmt::skip]
const XFORMABLE_TYPES: [&str; 42] = [
    "Xform", "Mesh", "Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane", "Camera", "PointInstancer",
    "Cylinder_1", "Capsule_1", "Points", "BasisCurves", "HermiteCurves", "NurbsCurves", "NurbsPatch", "TetMesh",
    "DistantLight", "SphereLight", "DiskLight", "RectLight", "CylinderLight", "DomeLight", "DomeLight_1",
    "GeometryLight", "PortalLight", "PluginLight", "LightFilter", "PluginLightFilter", "SkelRoot", "Skeleton",
    "Volume", "OpenVDBAsset", "Field3DAsset", "SpatialAudio", "GenerativeProcedural", "ParticleField",
    "ParticleField3DGaussianSplat", "IsaacImuSensor", "Lidar", "OmniLidar",
];

pub(crate) fn is_xformable(type_name: &str) -> bool {
    XFORMABLE_TYPES.contains(&type_name)
}

/// A prim's ops, outermost first, in the stage's axes and units.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpStack {
    /// Whether it ignores the transforms above it.
    pub resets: bool,
    pub ops: Vec<Op>,
    /// Whether it differs from the layers', by an override in memory.
    pub overridden: bool,
}

impl OpStack {
    /// A stack of one fixed matrix.
    pub fn fixed(transform: DAffine3) -> Self {
        Self { ops: vec![Op::fixed(transform.into())], ..Self::default() }
    }

    /// The local matrix, for column vectors.
    pub fn matrix(&self, time_code: Option<f64>) -> DMat4 {
        self.effective_ops()
            .map(|op| op.matrix(time_code))
            .reduce(|outer, inner| outer * inner)
            .unwrap_or_default()
    }

    pub fn is_animated(&self) -> bool {
        self.ops.iter().any(|op| op.animation.is_some())
    }

    /// Whether every USD reader finds this very matrix in the layers, at every time.
    pub fn is_portable(&self) -> bool {
        // Pixar's OpenUSD negates an inverted scale along one axis.
        let is_misread = |op: &Op| op.inverted && matches!(op.kind, OpKind::ScaleAlong(_));
        !(self.overridden
            || self.is_animated()
            || self.ops.iter().any(|op| is_misread(op) || op.is_projective()))
    }

    /// The ops without those that stand beside their own inverse, which cancel even if singular.
    pub fn effective_ops(&self) -> impl Iterator<Item = &Op> {
        let mut rest = self.ops.as_slice();
        std::iter::from_fn(move || {
            while let [op, next, after @ ..] = rest
                && op.inverted != next.inverted
                && op.name == next.name
            {
                rest = after;
            }
            rest.split_off_first()
        })
    }
}
