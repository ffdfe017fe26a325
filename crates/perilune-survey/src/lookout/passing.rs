//! The skyline of an eye on the move, from those of two fixed eyes behind and ahead of it.
//!
//! A fixed eye casts each ray once, but a moving one would cast some thirty for every reading. So it
//! borrows its neighbours' rays, takes fewer of them, and takes just one where a disc is far from the skyline.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use perilune_frames::AzEl;

use super::{Lookout, rays::SPACING_DEG};

/// A disc this many radii from a ray is wholly on one side of a skyline that slopes by up to 48 degrees.
const CLEAR_RADII: f64 = 1.5;
/// The Sun's radius is less than this, and the Earth's is more.
const SMALL_DISC_DEG: f64 = 0.5;

pub(super) struct Passing {
    /// Each eye, with the azimuth at which it has the moving eye's north. Near a pole that is far from 0.
    ends: [(Arc<Lookout>, f64); 2],
    share: f64,
}

/// How closely a stretch of skyline is looked at.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    /// The spacings between the rays that are read.
    pub stride: i32,
    /// The one elevation that stands for the whole stretch, if that is enough.
    level_deg: Option<f64>,
}

impl Detail {
    pub const EVERY_RAY: Self = Self { stride: 1, level_deg: None };
    /// Puts three rays across the Sun.
    const FINE: Self = Self { stride: 2, level_deg: None };
    /// Puts five across the Earth.
    pub const COARSE: Self = Self { stride: 4, level_deg: None };
}

impl Passing {
    pub fn new(ends: [Arc<Lookout>; 2], share: f64, to_local: DMat3) -> Self {
        let north = to_local.transpose() * DVec3::NEG_Z;
        let with_north = |end: Arc<Lookout>| {
            let north_deg = end.az_el(north).azimuth_deg;
            (end, north_deg)
        };
        Self { ends: ends.map(with_north), share }
    }

    /// The detail that a disc needs.
    pub fn detail(&self, centre: AzEl, radius_deg: f64) -> Detail {
        let Detail { stride, .. } = Detail::COARSE;
        let step_deg = SPACING_DEG * f64::from(stride);
        let nearest_deg = self.blend(centre.azimuth_deg, |end, azimuth_deg| {
            end.rays.elevation_deg((azimuth_deg / step_deg).round() as i32 * stride)
        });
        if (nearest_deg - centre.elevation_deg).abs() > CLEAR_RADII * radius_deg + step_deg / 2.0 {
            Detail { stride, level_deg: Some(nearest_deg) }
        } else if radius_deg < SMALL_DISC_DEG {
            Detail::FINE
        } else {
            Detail::COARSE
        }
    }

    pub fn elevation_deg(&self, azimuth_deg: f64, detail: Detail) -> f64 {
        let of_end = |end: &Lookout, azimuth_deg| end.rays.between(azimuth_deg, detail.stride);
        detail.level_deg.unwrap_or_else(|| self.blend(azimuth_deg, of_end))
    }

    fn blend(&self, azimuth_deg: f64, elevation_deg: impl Fn(&Lookout, f64) -> f64) -> f64 {
        let [behind, ahead] =
            self.ends.each_ref().map(|(end, north_deg)| elevation_deg(end, azimuth_deg + north_deg));
        behind + (ahead - behind) * self.share
    }
}
