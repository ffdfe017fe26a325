//! Ground stations on the spinning Earth.

use glam::DVec3;
use perilune_frames::LatLon;

use super::margin::Margin;

/// WGS 84, which stations' coordinates are published in.
const EQUATOR_M: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;

/// A dish, in the Earth's fixed frame.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub position_m: DVec3,
    up: DVec3,
    mask_sine: f64,
}

impl Station {
    /// From a geodetic latitude and longitude, a height above the ellipsoid and an elevation mask.
    pub(super) fn new(place: LatLon, height_m: f64, mask_deg: f64) -> Self {
        let (up, polar_ratio_squared) = (place.up(), (1.0 - FLATTENING).powi(2));
        let normal_m = EQUATOR_M / (1.0 - (1.0 - polar_ratio_squared) * up.z * up.z).sqrt();
        let position_m = up * DVec3::new(1.0, 1.0, polar_ratio_squared) * normal_m + up * height_m;
        Self { position_m, up, mask_sine: mask_deg.to_radians().sin() }
    }

    /// Whether a point of the Earth's fixed frame is above the mask, and by how much.
    pub(super) fn margin(&self, point_m: DVec3) -> Margin {
        let line_m = point_m - self.position_m;
        let sine = line_m.normalize_or_zero().dot(self.up);
        Margin::new(
            sine >= self.mask_sine,
            sine.clamp(-1.0, 1.0).asin() - self.mask_sine.asin(),
            [line_m, self.up],
        )
    }
}
