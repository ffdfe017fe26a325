//! DEMs of any surface, for the tests of every crate that needs one.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use perilune_frames::{LatLon, MOON_RADIUS_M};

/// A square raster in the south polar stereographic projection.
#[derive(Clone, Copy)]
pub struct PolarDem {
    pub centre_m: DVec2,
    pub side: usize,
    pub pixel_m: f64,
}

impl PolarDem {
    /// The map coordinates of a pixel's centre.
    pub fn point_m(self, column: usize, row: usize) -> DVec2 {
        let middle = (self.side - 1) as f64 / 2.0;
        self.centre_m + DVec2::new(column as f64 - middle, middle - row as f64) * self.pixel_m
    }

    /// Writes a PDS3 product of heights at map coordinates, NaN for nodata, and gives its label.
    pub fn write(self, folder: &Path, name: &str, height_m: impl Fn(DVec2) -> f64) -> PathBuf {
        let heights = (0..self.side * self.side)
            .map(|index| height_m(self.point_m(index % self.side, index / self.side)) as f32);
        let (Self { side, pixel_m, .. }, first) = (self, self.point_m(0, 0) / self.pixel_m);
        let label = format!(
            "PDS_VERSION_ID = PDS3\n^IMAGE = \"{name}.img\"\nOBJECT = IMAGE\nLINES = {side}\nLINE_SAMPLES = {side}\n\
             SAMPLE_TYPE = PC_REAL\nSAMPLE_BITS = 32\nUNIT = METER\nEND_OBJECT\nOBJECT = IMAGE_MAP_PROJECTION\n\
             MAP_PROJECTION_TYPE = \"POLAR STEREOGRAPHIC\"\nA_AXIS_RADIUS = 1737.4\nCENTER_LATITUDE = -90\n\
             CENTER_LONGITUDE = 0\nMAP_SCALE = {pixel_m} <M/PIX>\nSAMPLE_PROJECTION_OFFSET = {}\n\
             LINE_PROJECTION_OFFSET = {}\nEND_OBJECT\nEND\n",
            -first.x, first.y
        );
        let path = folder.join(format!("{name}.lbl"));
        std::fs::write(path.with_extension("img"), heights.flat_map(f32::to_le_bytes).collect::<Vec<_>>())
            .expect("the image");
        std::fs::write(&path, label).expect("the label");
        path
    }
}

/// The unit vector at map coordinates, by the textbook's formulas.
pub fn up_at(point_m: DVec2) -> DVec3 {
    let latitude_deg = 2.0 * (point_m.length() / (2.0 * MOON_RADIUS_M)).atan().to_degrees() - 90.0;
    LatLon { latitude_deg, longitude_deg: point_m.x.atan2(point_m.y).to_degrees() }.up()
}

/// Hills at five scales from about `widest_m` down, with slopes like the lunar highlands'.
pub fn hills_m(point_m: DVec2, widest_m: f64) -> f64 {
    let octave = |index: i32| {
        let size_m = widest_m / 2.3_f64.powi(index);
        let at = DVec2::from_angle(1.1 * f64::from(index) + 0.4).rotate(point_m)
            * (std::f64::consts::TAU / size_m);
        0.025 * 0.75_f64.powi(index) * size_m * (at.x + (0.6 * at.y).sin()).sin() * (at.y + 1.0).cos()
    };
    (0..5).map(octave).sum()
}
