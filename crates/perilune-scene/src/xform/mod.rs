//! The one decoder: `xformOpOrder` and the ops it names, to a matrix in f64.
//!
//! No other module reads an `xformOp:*` attribute. openusd's own helper is not used, because it
//! leaves `orient` unnormalised, refuses a reset in mid-list and interpolates too coarsely.

mod animation;
mod op;
mod spline;

use glam::{DAffine3, DMat4};

pub(crate) use animation::{Animation, Curve, Sample, Timing};
pub(crate) use op::{Op, OpKind, unit_quaternion};
pub(crate) use spline::{Extrapolation, Knot, Segment, Spline, Tangent};

use crate::error::Warnings;
use crate::value::Value;
use crate::{Prim, SceneError};

pub(crate) const ORDER: &str = "xformOpOrder";
pub(crate) const OP_PREFIX: &str = "xformOp:";
pub(crate) const RESET: &str = "!resetXformStack!";
pub(crate) const INVERT: &str = "!invert!";

/// The concrete schemas that derive from `UsdGeomXformable`, commonest first.
#[rustfmt::skip]
const XFORMABLE_TYPES: [&str; 39] = [
    "Xform", "Mesh", "Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Plane", "Camera", "PointInstancer",
    "Cylinder_1", "Capsule_1", "Points", "BasisCurves", "HermiteCurves", "NurbsCurves", "NurbsPatch", "TetMesh",
    "DistantLight", "SphereLight", "DiskLight", "RectLight", "CylinderLight", "DomeLight", "DomeLight_1",
    "GeometryLight", "PortalLight", "PluginLight", "LightFilter", "PluginLightFilter", "SkelRoot", "Skeleton",
    "Volume", "OpenVDBAsset", "Field3DAsset", "SpatialAudio", "GenerativeProcedural", "ParticleField",
    "ParticleField3DGaussianSplat",
];

pub(crate) fn is_xformable(type_name: &str) -> bool {
    XFORMABLE_TYPES.contains(&type_name)
}

/// What the layers say about one op's attribute.
#[derive(Default)]
pub(crate) struct OpOpinion {
    pub default: Option<Value>,
    pub animation: Option<Animation>,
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

    /// Decodes the stack of `prim`, asking `opinion` for each op's attribute by name.
    pub fn decode(
        prim: &Prim,
        mut opinion: impl FnMut(&str) -> OpOpinion,
        warnings: &mut Warnings,
    ) -> Result<Self, SceneError> {
        let Some(order) = prim.texts(ORDER)? else {
            if prim
                .properties
                .iter()
                .any(|property| property.name.starts_with(OP_PREFIX) && property.value.is_some())
            {
                warnings.add(
                    &prim.path,
                    "its `xformOp` attributes have no effect until `xformOpOrder` lists them",
                );
            }
            return Ok(Self::default());
        };
        if !prim.is_xformable() {
            if !order.is_empty() {
                warnings.add(
                    &prim.path,
                    "its type takes no transform, so its ops are ignored; make it an `Xform`",
                );
            }
            return Ok(Self::default());
        }

        let reset_at = order.iter().rposition(|entry| entry == RESET);
        let mut ops: Vec<Op> = Vec::with_capacity(order.len());
        for entry in order.iter().skip(reset_at.map_or(0, |index| index + 1)) {
            ops.push(Op::decode(prim, entry, &mut opinion)?);
        }
        let stack = Self { resets: reset_at.is_some(), ops, overridden: false };
        if let Some(op) = stack.effective_ops().find(|op| !op.is_finite()) {
            let cause = if op.inverted { "is not finite or has no inverse" } else { "is not finite" };
            return Err(prim.error(format!("`{}` {cause}; correct its value", op.name)));
        }
        if stack.ops.iter().any(Op::is_projective) {
            warnings.add(
                &prim.path,
                "its matrix does not end in the column (0, 0, 0, 1); the perspective part is not simulated",
            );
        }
        if stack.ops.iter().any(Op::has_stretched_quaternion) {
            warnings.add(&prim.path, "its `orient` is not of unit length, so as in USD its real part alone sets the angle; normalise it");
        }
        Ok(stack)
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
    fn effective_ops(&self) -> impl Iterator<Item = &Op> {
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
