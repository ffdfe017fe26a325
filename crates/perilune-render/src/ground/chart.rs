//! Flat coordinates for a part of a globe.

use glam::{DVec2, DVec3};

/// A stereographic chart, in radii of the body. It keeps angles, has no pole, and reaches well past
/// a hemisphere. There are only 26, so that neighbouring viewpoints share their samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chart {
    pub axis: DVec3,
    pub u: DVec3,
    pub v: DVec3,
}

impl Chart {
    /// The chart whose axis, through a face, edge or corner of a cube, is within 31 degrees of `up`.
    pub fn nearest(up: DVec3) -> Self {
        let axis = (up / up.abs().max_element() * 1.1).round().normalize_or(DVec3::Z);
        let (u, v) = axis.any_orthonormal_pair();
        Self { axis, u, v }
    }

    pub fn point(&self, up: DVec3) -> DVec2 {
        2.0 * DVec2::new(up.dot(self.u), up.dot(self.v)) / (1.0 + up.dot(self.axis))
    }

    #[inline]
    pub fn up(&self, point: DVec2) -> DVec3 {
        let stretch = Self::stretch(point);
        (self.u * point.x + self.v * point.y + self.axis * (2.0 - stretch)) / stretch
    }

    /// The chart's length for a unit length on the ground.
    #[inline]
    pub fn stretch(point: DVec2) -> f64 {
        1.0 + 0.25 * point.length_squared()
    }
}
