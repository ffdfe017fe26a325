//! From stored numbers to heights in metres.

use perilune_frames::MOON_RADIUS_M;

/// No lunar height, above or below the sphere, comes near this.
pub(crate) const RELIEF_M: f64 = 25_000.0;

/// A band's scale, offset and nodata value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Calibration {
    pub scale: f64,
    pub offset: f64,
    /// As stored; NaN if there is none.
    pub nodata: f64,
}

impl Calibration {
    /// Radii become heights here, in f64: an f32 radius is only good to an eighth of a metre.
    #[inline]
    pub fn height(self, stored: f64) -> f32 {
        let value = stored * self.scale + self.offset;
        let height = if (value - MOON_RADIUS_M).abs() < RELIEF_M { value - MOON_RADIUS_M } else { value };
        // ISIS marks missing pixels with several values near the least f32, and declares only one.
        if stored != self.nodata && stored.abs() < 1e30 { height as f32 } else { f32::NAN }
    }

    /// A warning if the heights may stand on a sphere other than ours. An offset of a radius makes them
    /// radii, which need no sphere, and `remedy` says how to give them such an offset.
    pub fn other_sphere_warning(self, radius_m: f64, remedy: impl FnOnce(f64) -> String) -> Option<String> {
        ((radius_m - MOON_RADIUS_M).abs() > 1.0 && self.offset < radius_m / 2.0).then(|| {
            let remedy = remedy(self.offset + radius_m);
            format!("is mapped on a {radius_m} m sphere, but its heights are taken as above 1,737,400 m; if they are above its own, {remedy}")
        })
    }
}

/// Metres in a unit of length, if it is one that DEMs use.
pub(super) fn metres_in(unit: &str) -> Option<f64> {
    match unit.trim().to_lowercase().trim_end_matches('s') {
        "m" | "meter" | "metre" => Some(1.0),
        "km" | "kilometer" | "kilometre" => Some(1000.0),
        _ => None,
    }
}

/// A number as GDAL prints it. Its builds for Windows spell those that are not finite like `-1.#INF`.
pub(super) fn gdal_number(text: &str) -> Option<f64> {
    if text.contains("1.#") { Some(f64::NAN) } else { text.trim().replace(',', ".").parse().ok() }
}
