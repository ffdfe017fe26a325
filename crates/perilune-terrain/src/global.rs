//! The built-in global LOLA grid.

use std::{
    f64::consts::PI,
    sync::{Arc, LazyLock},
};

use glam::{DVec2, DVec3};

use crate::{
    Dem,
    ceiling::Ceiling,
    dem::Interpolation,
    formats::{self, InMemory},
};

/// Its pixel along a meridian: an eighth of a degree.
pub(crate) const PIXEL_M: f64 = perilune_frames::MOON_RADIUS_M * PI / 1440.0;

/// Its lowest and highest pixels.
pub(crate) const HEIGHT_RANGE_M: (f64, f64) = (-8729.0, 10552.5);

pub(crate) const CREDIT: &str = "built-in global grid: LRO LOLA through NASA SVS, 8 pixels a degree (3.8 km)";

pub(crate) struct Global {
    dem: Dem,
    ceiling: Ceiling,
}

/// Decoded on first use, and on one thread: a thread pool could deadlock with callers waiting here.
static GLOBAL: LazyLock<Global> = LazyLock::new(|| {
    let bytes = include_bytes!("../../../scenes/bodies/moon_lola_8ppd.tif");
    let read = |band: formats::Band| Ok((band.source.read(0, band.grid.all())?, band.grid));
    let (pixels, grid) = (formats::open_alone(Arc::new(InMemory(&bytes[..])), None).and_then(read))
        .expect("the built-in grid is a valid GeoTIFF");
    let dem = Dem::new(String::new(), grid, pixels.values);
    Global { ceiling: Ceiling::new(&dem), dem }
});

/// The same with round pixels, to lie under synthetic detail. Near a pole the grid's own pixels are
/// slivers, which a low Sun shows as streaks along the meridians.
static ROUNDED: LazyLock<Global> = LazyLock::new(|| {
    let (grid, mut heights) = (GLOBAL.dem.grid(), GLOBAL.dem.heights().to_vec());
    for (row, line) in heights.chunks_mut(grid.width()).enumerate() {
        let cos_latitude = ((row as f64 + 0.5) * PI / grid.height() as f64).sin();
        let reach = (0.45 / cos_latitude) as usize;
        if reach > 0 {
            blur_round(line, reach);
            blur_round(line, reach);
        }
    }
    let dem = Dem::new(String::new(), grid.clone(), heights);
    Global { ceiling: Ceiling::new(&dem), dem }
});

/// Replaces each value on a circle by the mean of those within `reach` of it.
fn blur_round(line: &mut [f32], reach: usize) {
    let wrapped = [&line[line.len() - reach..], line, &line[..=reach]].concat();
    let mut sum: f64 = wrapped[..=2 * reach].iter().copied().map(f64::from).sum();
    for (index, value) in line.iter_mut().enumerate() {
        *value = (sum / (2 * reach + 1) as f64) as f32;
        sum += f64::from(wrapped[index + 2 * reach + 1]) - f64::from(wrapped[index]);
    }
}

impl Global {
    #[inline]
    fn get(interpolation: Interpolation) -> &'static Self {
        match interpolation {
            Interpolation::Bilinear => &GLOBAL,
            Interpolation::Bicubic => &ROUNDED,
        }
    }

    /// The pixel coordinate and height along a unit vector.
    #[inline]
    pub fn sample(up: DVec3, interpolation: Interpolation) -> (DVec2, f64) {
        let dem = &Self::get(interpolation).dem;
        let pixel = dem.grid().pixel_at(up).unwrap_or(DVec2::NAN);
        (pixel, dem.height_at(pixel, interpolation))
    }

    /// No pixel within `radius_rad` of a unit vector is higher.
    pub fn ceiling_m(up: DVec3, radius_rad: f64, interpolation: Interpolation) -> f64 {
        let global = Self::get(interpolation);
        global.ceiling.over(global.dem.grid().cap_box(up, radius_rad))
    }
}
