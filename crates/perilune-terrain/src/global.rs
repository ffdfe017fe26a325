//! The built-in global LOLA grid.

use std::sync::LazyLock;

use crate::{Dem, ceiling::Ceiling, dem::Interpolation, formats};

/// Its pixel along a meridian: an eighth of a degree.
pub(crate) const PIXEL_M: f64 = perilune_frames::MOON_RADIUS_M * std::f64::consts::PI / 1440.0;

/// Its lowest and highest pixels.
pub(crate) const HEIGHT_RANGE_M: (f64, f64) = (-8729.0, 10552.5);

pub(crate) const CREDIT: &str = "built-in global grid: LRO LOLA through NASA SVS, 8 pixels a degree (3.8 km)";

pub(crate) struct Global {
    pub dem: Dem,
    pub ceiling: Ceiling,
}

/// Decoded on first use, and on one thread: a thread pool could deadlock with callers waiting here.
pub(crate) static GLOBAL: LazyLock<Global> = LazyLock::new(|| {
    let bytes = include_bytes!("../../../scenes/bodies/moon_lola_8ppd.tif");
    let dem = formats::embedded(bytes).expect("the built-in grid is a valid GeoTIFF");
    Global { ceiling: Ceiling::new(&dem), dem }
});

impl Global {
    /// The pixel coordinate and height along a unit vector.
    #[inline]
    pub fn sample(&self, up: glam::DVec3, interpolation: Interpolation) -> (glam::DVec2, f64) {
        let pixel = self.dem.grid().pixel_at(up).unwrap_or(glam::DVec2::NAN);
        (pixel, self.dem.height_at(pixel, interpolation))
    }
}
