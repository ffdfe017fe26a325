//! Six stereographic faces, on which circles stay circles, laid far apart on one plane.

use glam::{DVec2, DVec3};
use perilune_frames::MOON_RADIUS_M;

const DIAMETER_M: f64 = 2.0 * MOON_RADIUS_M;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Face {
    axis: usize,
    sign: f64,
}

impl Face {
    /// The face about an axis that is on the side of `up`.
    #[inline]
    pub fn towards(axis: usize, up: DVec3) -> Self {
        Self { axis, sign: 1.0_f64.copysign(up[axis]) }
    }

    #[inline]
    pub fn nearest(up: DVec3) -> Self {
        Self::towards(up.abs().max_position(), up)
    }

    /// Metres of ground in a metre of the plane: from 1 at the centre to 0.79 at a corner.
    #[inline]
    pub fn scale(self, up: DVec3) -> f64 {
        (1.0 + up[self.axis] * self.sign) / 2.0
    }

    #[inline]
    pub fn project(self, up: DVec3) -> DVec2 {
        let across = DVec2::new(up[(self.axis + 1) % 3], up[(self.axis + 2) % 3]);
        self.origin_m() + across * (MOON_RADIUS_M / self.scale(up))
    }

    pub fn unproject(self, point_m: DVec2) -> DVec3 {
        let plane = (point_m - self.origin_m()) / DIAMETER_M;
        let mut up = DVec3::ZERO;
        up[self.axis] = self.sign * (1.0 - plane.length_squared());
        (up[(self.axis + 1) % 3], up[(self.axis + 2) % 3]) = (2.0 * plane).into();
        up / (1.0 + plane.length_squared())
    }

    #[inline]
    fn origin_m(self) -> DVec2 {
        DVec2::new(self.axis as f64 - 1.0, self.sign) * DIAMETER_M
    }
}
