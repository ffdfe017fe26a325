//! The one conversion from a stage's axes and units to Y-up metres.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fmt;

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// The axis that a stage calls up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpAxis {
    /// +X east, +Y up, -Z north, as in the site frame.
    #[default]
    Y,
    /// +X east, +Y north, +Z up.
    Z,
}

impl UpAxis {
    /// Up, in the stage's own axes.
    pub(crate) fn direction(self) -> DVec3 {
        match self {
            Self::Y => DVec3::Y,
            Self::Z => DVec3::Z,
        }
    }
}

impl fmt::Display for UpAxis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A stage's axes and units. Axes convert by swapping components, which loses nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StageAxes {
    pub up: UpAxis,
    pub meters_per_unit: f64,
}

impl StageAxes {
    pub const SITE: Self = Self { up: UpAxis::Y, meters_per_unit: 1.0 };

    pub fn direction(self, v: DVec3) -> DVec3 {
        match self.up {
            UpAxis::Y => v,
            UpAxis::Z => DVec3::new(v.x, v.z, 0.0 - v.y),
        }
    }

    pub fn point(self, v: DVec3) -> DVec3 {
        self.direction(v) * self.meters_per_unit
    }

    pub fn rotation(self, q: DQuat) -> DQuat {
        DQuat::from_vec4(self.direction(q.xyz()).extend(q.w))
    }

    /// Turns the stage's axes onto the converted ones.
    pub fn turn(self) -> DQuat {
        match self.up {
            UpAxis::Y => DQuat::IDENTITY,
            UpAxis::Z => DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
        }
    }

    /// The same transform between converted axes: C L C⁻¹.
    pub fn convert(self, stage: DAffine3) -> DAffine3 {
        let basis = self.basis();
        DAffine3::from_mat3_translation(
            basis * stage.matrix3 * basis.transpose(),
            self.point(stage.translation),
        )
    }

    /// Undoes [`Self::convert`].
    pub fn unconvert(self, converted: DAffine3) -> DAffine3 {
        let back = self.basis().transpose();
        let translation = back * converted.translation / self.meters_per_unit;
        DAffine3::from_mat3_translation(back * converted.matrix3 * back.transpose(), translation)
    }

    /// Takes a point from one stage's axes and units to another's.
    pub fn between(from: Self, to: Self) -> DAffine3 {
        DAffine3::from_mat3(
            to.basis().transpose() * from.basis() * (from.meters_per_unit / to.meters_per_unit),
        )
    }

    fn basis(self) -> DMat3 {
        DMat3::from_cols(DVec3::X, self.direction(DVec3::Y), self.direction(DVec3::Z))
    }
}
