//! The sky columns.

use serde::Serialize;

/// The Sun and the Earth from one place at one epoch. Directions are apparent, in the place's own horizon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct SkyReading {
    /// The Sun's azimuth, clockwise from north.
    pub sun_az_deg: f64,
    /// The elevation of the Sun's centre above the horizontal.
    pub sun_el_deg: f64,
    /// The distance to the Sun's centre.
    pub sun_distance_m: f64,
    /// The share of the Sun's disc, by area, that terrain and other bodies leave clear.
    pub sun_visible: f64,
    /// The Earth's azimuth, clockwise from north.
    pub earth_az_deg: f64,
    /// The elevation of the Earth's centre above the horizontal.
    pub earth_el_deg: f64,
    /// The distance to the Earth's centre.
    pub earth_distance_m: f64,
    /// The share of the Earth's disc, by area, that terrain and other bodies leave clear.
    pub earth_visible: f64,
}

impl SkyReading {
    /// The fields' names, in the order of [`values`](Self::values).
    pub const COLUMNS: [&str; 8] = [
        "sun_az_deg",
        "sun_el_deg",
        "sun_distance_m",
        "sun_visible",
        "earth_az_deg",
        "earth_el_deg",
        "earth_distance_m",
        "earth_visible",
    ];

    /// The fields, in the order of [`COLUMNS`](Self::COLUMNS).
    pub fn values(&self) -> [f64; 8] {
        [
            self.sun_az_deg,
            self.sun_el_deg,
            self.sun_distance_m,
            self.sun_visible,
            self.earth_az_deg,
            self.earth_el_deg,
            self.earth_distance_m,
            self.earth_visible,
        ]
    }
}
