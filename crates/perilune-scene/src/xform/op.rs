//! One entry of `xformOpOrder`.

use std::sync::Arc;

use glam::{DMat4, DVec3, DVec4};

use super::animation::{Animation, Sample};
use super::quaternion::orientation;
use crate::value::{Precision, Value};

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

/// An op with its value and its animation.
#[derive(Clone, Debug)]
pub(crate) struct Op {
    /// The attribute's name, suffix included.
    pub name: Arc<str>,
    pub kind: OpKind,
    pub inverted: bool,
    pub precision: Precision,
    pub animation: Option<Animation>,
    pub default: Option<Value>,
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
