//! One entry of `xformOpOrder`.

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3, DVec4};
use perilune_frames::text::did_you_mean;

use super::{Animation, INVERT, OP_PREFIX, OpOpinion, Sample};
use crate::value::{Precision, Value};
use crate::{Prim, SceneError};

/// What an op does. Axes are numbered from X.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OpKind {
    Translate,
    TranslateAlong(usize),
    Scale,
    ScaleAlong(usize),
    RotateAbout(usize),
    /// Turns about these axes, the first one first. The value is always (x, y, z).
    Euler([usize; 3]),
    Orient,
    Transform,
}

const KINDS: [(&str, OpKind); 19] = [
    ("translate", OpKind::Translate),
    ("scale", OpKind::Scale),
    ("orient", OpKind::Orient),
    ("transform", OpKind::Transform),
    ("rotateXYZ", OpKind::Euler([0, 1, 2])),
    ("rotateXZY", OpKind::Euler([0, 2, 1])),
    ("rotateYXZ", OpKind::Euler([1, 0, 2])),
    ("rotateYZX", OpKind::Euler([1, 2, 0])),
    ("rotateZXY", OpKind::Euler([2, 0, 1])),
    ("rotateZYX", OpKind::Euler([2, 1, 0])),
    ("rotateX", OpKind::RotateAbout(0)),
    ("rotateY", OpKind::RotateAbout(1)),
    ("rotateZ", OpKind::RotateAbout(2)),
    ("translateX", OpKind::TranslateAlong(0)),
    ("translateY", OpKind::TranslateAlong(1)),
    ("translateZ", OpKind::TranslateAlong(2)),
    ("scaleX", OpKind::ScaleAlong(0)),
    ("scaleY", OpKind::ScaleAlong(1)),
    ("scaleZ", OpKind::ScaleAlong(2)),
];

impl OpKind {
    /// How many numbers its value has, and the usual type for them.
    fn shape(self) -> (usize, &'static str) {
        match self {
            Self::TranslateAlong(_) | Self::ScaleAlong(_) | Self::RotateAbout(_) => (1, "double"),
            Self::Translate | Self::Scale | Self::Euler(_) => (3, "double3"),
            Self::Orient => (4, "quatd"),
            Self::Transform => (16, "matrix4d"),
        }
    }
}

/// An op with its value and its animation.
#[derive(Clone, Debug)]
pub(crate) struct Op {
    /// The attribute's name, suffix included.
    pub name: Arc<str>,
    pub kind: OpKind,
    pub inverted: bool,
    pub precision: Precision,
    pub animation: Option<Animation>,
    default: Option<Value>,
}

impl Op {
    pub fn fixed(matrix: DMat4) -> Self {
        Self {
            name: "xformOp:transform".into(),
            kind: OpKind::Transform,
            inverted: false,
            precision: Precision::Double,
            animation: None,
            default: Some(Value::Tuple(matrix.to_cols_array().into())),
        }
    }

    pub fn decode(
        prim: &Prim,
        entry: &str,
        opinion: impl FnOnce(&str) -> OpOpinion,
    ) -> Result<Self, SceneError> {
        let name = entry.strip_prefix(INVERT).unwrap_or(entry);
        let kind_name = name.strip_prefix(OP_PREFIX).and_then(|rest| rest.split(':').next());
        let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| Some(*known) == kind_name) else {
            let hint = did_you_mean(name, KINDS.map(|(known, _)| format!("{OP_PREFIX}{known}")));
            return Err(prim.error(format!("`xformOpOrder` lists `{entry}`, which is no kind of op{hint}")));
        };
        let Some(property) = prim.property(name) else {
            let hint = did_you_mean(name, prim.attribute_names().filter(|name| name.starts_with(OP_PREFIX)));
            let hint = if hint.is_empty() { "; author it or take it off the list" } else { &hint };
            return Err(
                prim.error(format!("`xformOpOrder` lists `{name}`, which the prim does not have{hint}"))
            );
        };

        let OpOpinion { default, animation } = opinion(name);
        let (width, usual_type) = kind.shape();
        let fits = |value: &Value| {
            !matches!(value, Value::Array { .. })
                && value.numbers().is_some_and(|numbers| numbers.len() == width)
        };
        let samples = animation.iter().flat_map(Animation::samples);
        let well_typed = default.iter().chain(samples.filter_map(|sample| sample.value.as_ref())).all(fits)
            && (kind == OpKind::Orient) == property.type_name.starts_with("quat")
            && animation.as_ref().is_none_or(|animation| width == 1 || !animation.is_spline());
        let Some(precision) = Precision::of(&property.type_name).filter(|_| well_typed) else {
            return Err(
                prim.error(format!("`{name}` is a `{}`; make it a `{usual_type}`", property.type_name))
            );
        };
        Ok(Self { name: property.name.clone(), kind, inverted: name != entry, precision, animation, default })
    }

    /// Its matrix, for column vectors. An op with no value at `time_code` does nothing.
    pub fn matrix(&self, time_code: Option<f64>) -> DMat4 {
        let mut buffer = [0.0; 16];
        let numbers = match (&self.animation, time_code) {
            (Some(animation), Some(time_code)) => animation.evaluate(time_code, self.precision, &mut buffer),
            _ => self.default.as_ref().and_then(Value::numbers),
        };
        numbers.map_or(DMat4::IDENTITY, |numbers| self.matrix_of(numbers))
    }

    /// Whether every authored value gives a finite matrix.
    pub fn is_finite(&self) -> bool {
        let usable = |numbers: &[f64]| {
            numbers.iter().all(|number| number.is_finite())
                && (!self.inverted || self.matrix_of(numbers).is_finite())
        };
        self.authored_values().all(usable) && self.animation.as_ref().is_none_or(Animation::is_finite)
    }

    pub fn is_projective(&self) -> bool {
        self.kind == OpKind::Transform
            && self
                .authored_values()
                .any(|numbers| !self.matrix_of(numbers).row(3).abs_diff_eq(DVec4::W, 1e-6))
    }

    pub fn has_stretched_quaternion(&self) -> bool {
        let is_stretched =
            |numbers: &[f64]| (numbers.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() > 0.01;
        self.kind == OpKind::Orient && self.authored_values().any(is_stretched)
    }

    fn authored_values(&self) -> impl Iterator<Item = &[f64]> {
        let samples = self.animation.iter().flat_map(Animation::samples);
        self.default
            .iter()
            .chain(samples.filter_map(|Sample { value, .. }| value.as_ref()))
            .filter_map(Value::numbers)
    }

    /// Rigid ops invert exactly, by their transpose, and scales by their reciprocal.
    fn matrix_of(&self, numbers: &[f64]) -> DMat4 {
        let translation = |by: DVec3| DMat4::from_translation(if self.inverted { -by } else { by });
        let scale = |by: DVec3| DMat4::from_diagonal(if self.inverted { by.recip() } else { by }.extend(1.0));
        let rotation = |turn: DMat4| if self.inverted { turn.transpose() } else { turn };
        let replacing = |mut vector: DVec3, axis: usize, number| {
            vector[axis] = number;
            vector
        };
        match (self.kind, numbers) {
            (OpKind::Translate, &[x, y, z]) => translation(DVec3::new(x, y, z)),
            (OpKind::TranslateAlong(axis), &[by]) => translation(replacing(DVec3::ZERO, axis, by)),
            (OpKind::Scale, &[x, y, z]) => scale(DVec3::new(x, y, z)),
            (OpKind::ScaleAlong(axis), &[by]) => scale(replacing(DVec3::ONE, axis, by)),
            (OpKind::RotateAbout(axis), &[angle_deg]) => rotation(turn_about(axis, angle_deg)),
            (OpKind::Euler(axes), &[x, y, z]) => {
                let [first, second, third] = axes.map(|axis| turn_about(axis, [x, y, z][axis]));
                rotation(third * second * first)
            }
            (OpKind::Orient, &[w, x, y, z]) => rotation(DMat4::from_quat(orientation([w, x, y, z]))),
            // USD's rows, for row vectors, are our columns.
            (_, rows) => match rows.try_into().map_or(DMat4::IDENTITY, DMat4::from_cols_array) {
                matrix if self.inverted => matrix.try_inverse().unwrap_or(DMat4::NAN),
                matrix => matrix,
            },
        }
    }
}

/// USD's (real, i, j, k) as a rotation. One of zero length is the identity.
pub(crate) fn unit_quaternion([w, x, y, z]: [f64; 4]) -> DQuat {
    DQuat::from_vec4(DVec4::new(x, y, z, w).normalize_or(DVec4::W))
}

/// The rotation of an `orient` op. USD takes the angle from the real part alone and only the axis
/// from the rest, which differs from normalising whenever a type has rounded the quaternion.
pub(super) fn orientation([w, x, y, z]: [f64; 4]) -> DQuat {
    let (axis, cos) = (DVec3::new(x, y, z), w.clamp(-1.0, 1.0));
    match axis.try_normalize() {
        // For a unit quaternion the two agree, and this keeps the smallest angles.
        _ if (axis.length_squared() + w * w - 1.0).abs() < 1e-14 => unit_quaternion([w, x, y, z]),
        Some(axis) => DQuat::from_vec4((axis * ((1.0 - cos) * (1.0 + cos)).sqrt()).extend(cos)),
        None => DQuat::IDENTITY,
    }
}

/// A rotation that is exact at every quarter turn.
fn turn_about(axis: usize, angle_deg: f64) -> DMat4 {
    let quarters = (angle_deg / 90.0).round();
    let (sin, cos) = (angle_deg - 90.0 * quarters).to_radians().sin_cos();
    let (sin, cos) = match quarters.rem_euclid(4.0) as u8 {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    };
    let (from, towards) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut columns = DMat4::IDENTITY.to_cols_array_2d();
    (columns[from][from], columns[from][towards]) = (cos, sin);
    (columns[towards][from], columns[towards][towards]) = (-sin, cos);
    DMat4::from_cols_array_2d(&columns)
}
