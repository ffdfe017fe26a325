//! Some layers over a base.

use glam::{DVec2, DVec3};

use super::{Layer, headroom_m};
use crate::{
    Base, GroundSource,
    dem::Interpolation,
    global::{self, Global},
};

/// The ground at a point, before synthetic detail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    /// NaN where there is no ground.
    pub height_m: f64,
    pub source: GroundSource,
    /// Whose pixels shape the ground here: 0 for the base, then each layer.
    pub lattice: usize,
    /// In that lattice.
    pub pixel: DVec2,
    /// The pixel size, which changes gradually from one model to the next.
    pub resolution_m: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Stack<'a> {
    pub base: Base,
    /// Coarsest first.
    pub layers: &'a [Layer],
    pub interpolation: Interpolation,
}

impl Stack<'_> {
    pub fn sample(self, up: DVec3) -> Sample {
        if let Some((finest, layers)) = self.layers.split_last() {
            return finest.sample(up, Stack { layers, ..self });
        }
        let ((pixel, height_m), source) = match self.base {
            Base::Global => (Global::sample(up, self.interpolation), GroundSource::Global),
            Base::Sphere => ((DVec2::ZERO, 0.0), GroundSource::Sphere),
            Base::None => ((DVec2::ZERO, f64::NAN), GroundSource::Nothing),
        };
        Sample { height_m, source, lattice: 0, pixel, resolution_m: global::PIXEL_M }
    }

    /// No ground within `radius_rad` of a unit vector is higher.
    pub fn ceiling_m(self, up: DVec3, radius_rad: f64) -> f64 {
        if let Some((finest, layers)) = self.layers.split_last() {
            return finest.ceiling_m(up, radius_rad, Stack { layers, ..self });
        }
        headroom_m(global::PIXEL_M, self.interpolation)
            + match self.base {
                Base::Global => Global::ceiling_m(up, radius_rad, self.interpolation),
                Base::Sphere => 0.0,
                Base::None => f64::NEG_INFINITY,
            }
    }

    /// Bounds on every height, synthetic detail included.
    pub fn height_range_m(self) -> (f64, f64) {
        let base = match self.base {
            Base::Global => global::HEIGHT_RANGE_M,
            Base::Sphere => (0.0, 0.0),
            Base::None => (f64::INFINITY, f64::NEG_INFINITY),
        };
        let (lowest_m, highest_m) = self.layers.iter().fold(base, |range, layer| layer.height_range_m(range));
        let pixels_m = self.layers.iter().map(|layer| layer.dem.grid().pixel_m());
        let coarsest_m = pixels_m.fold(if self.base == Base::None { 0.0 } else { global::PIXEL_M }, f64::max);
        let headroom_m = headroom_m(coarsest_m, self.interpolation);
        // Craters are deeper than their rims are high.
        (lowest_m - 3.0 * headroom_m, highest_m + headroom_m)
    }
}
