//! One elevation model: heights on a grid.

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use perilune_frames::inputs;

use crate::Grid;

/// Projecting a pixel's centre there and back may miss it by this many pixels.
const SNAP: f64 = 1e-5;

/// How the ground runs between pixel centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Bilinear,
    /// Catmull-Rom: through the same centres, without creases. Part of the synthetic detail.
    Bicubic,
}

/// Heights in metres above the reference sphere, on a georeferenced grid.
#[derive(Debug)]
pub struct Dem {
    name: String,
    grid: Grid,
    /// By rows; NaN where there is no ground.
    heights: Vec<f32>,
    /// Which heights were filled in from coarser ground; empty if none were.
    filled: Vec<bool>,
    /// The mean of the first row and of the last, which stands for a pole beyond it.
    pole_heights: [f64; 2],
}

impl Dem {
    pub(crate) fn new(name: String, grid: Grid, heights: Vec<f32>) -> Self {
        let mut dem = Self { name, grid, heights, filled: Vec::new(), pole_heights: [0.0; 2] };
        dem.average_the_poles();
        dem
    }

    fn average_the_poles(&mut self) {
        let width = self.grid.width();
        self.pole_heights = [0, self.grid.height() - 1].map(|row| {
            self.heights[row * width..][..width].iter().map(|&height| f64::from(height)).sum::<f64>()
                / width as f64
        });
    }

    /// The model's file as the user named it, with any `#BAND`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path of the model's file, without any `#BAND`.
    pub fn path(&self) -> PathBuf {
        split_band(Path::new(&self.name)).0
    }

    /// The model's size and georeferencing.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The file's height at a pixel, unless that is nodata or outside it.
    pub fn measured_m(&self, column: usize, row: usize) -> Option<f32> {
        let index = row.checked_mul(self.grid.width())?.checked_add(column)?;
        let height = *self.heights.get(index).filter(|_| column < self.grid.width())?;
        (!height.is_nan() && self.filled.get(index) != Some(&true)).then_some(height)
    }

    /// The bilinear height along a body-fixed unit vector, where this model has one.
    pub fn height_along(&self, up: DVec3) -> Option<f64> {
        Some(self.height_at(self.grid.pixel_at(up)?, Interpolation::Bilinear))
            .filter(|height| !height.is_nan())
    }

    pub(crate) fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// Gives the nodata pixels the heights that `fill` writes, and remembers which they were.
    pub(crate) fn fill_holes(&mut self, fill: impl FnOnce(&Grid, &mut [f32])) {
        self.filled = self.heights.iter().map(|height| height.is_nan()).collect();
        fill(&self.grid, &mut self.heights);
        self.average_the_poles();
    }

    /// Whether the pixel nearest to a coordinate was filled in.
    #[inline]
    pub(crate) fn is_filled(&self, pixel: DVec2) -> bool {
        !self.filled.is_empty() && {
            let nearest = pixel.clamp(DVec2::ZERO, self.grid.last_pixel()) + 0.5;
            self.filled[nearest.y as usize * self.grid.width() + nearest.x as usize]
        }
    }

    /// The nearest coordinate at which there can be ground.
    #[inline]
    pub(crate) fn clamp(&self, pixel: DVec2) -> DVec2 {
        let (last, [first_pole, last_pole]) = (self.grid.last_pixel(), self.grid.pole_rows);
        let column = if self.grid.period.is_some() { pixel.x } else { pixel.x.clamp(0.0, last.x) };
        DVec2::new(column, pixel.y.clamp(first_pole.unwrap_or(0.0), last_pole.unwrap_or(last.y)))
    }

    /// NaN outside the pixel centres and beside nodata.
    #[inline]
    pub(crate) fn height_at(&self, pixel: DVec2, interpolation: Interpolation) -> f64 {
        let last = self.grid.last_pixel();
        if pixel.x >= 0.0 && pixel.y >= 0.0 && pixel.x <= last.x && pixel.y <= last.y {
            let height = self.interpolate(pixel, interpolation);
            if !height.is_nan() {
                return height;
            }
        }
        self.height_at_the_margins(pixel, interpolation)
    }

    /// Over the seam, over a pole, or exactly on the last measured line.
    fn height_at_the_margins(&self, pixel: DVec2, interpolation: Interpolation) -> f64 {
        let inside = self.clamp(pixel);
        if !inside.abs_diff_eq(pixel, SNAP) {
            return f64::NAN;
        }
        let snap = |value: f64| if (value - value.round()).abs() < SNAP { value.round() } else { value };
        let column =
            self.grid.period.map_or(snap(inside.x), |period| snap(inside.x).rem_euclid(period as f64));
        let row = snap(inside.y).clamp(0.0, self.grid.last_pixel().y);
        let on_row = self.interpolate(DVec2::new(column, row), interpolation);
        let end = usize::from(inside.y > row);
        match self.grid.pole_rows[end] {
            Some(pole_row) if (inside.y - row).abs() > SNAP => {
                on_row + (self.pole_heights[end] - on_row) * (inside.y - row) / (pole_row - row)
            }
            _ => on_row,
        }
    }

    #[inline]
    fn interpolate(&self, pixel: DVec2, interpolation: Interpolation) -> f64 {
        let (column, row) = (pixel.x as i32, pixel.y as i32);
        let (across, down) = (pixel.x - f64::from(column), pixel.y - f64::from(row));
        if interpolation == Interpolation::Bicubic {
            let columns = [-1, 0, 1, 2].map(|step| self.column_index(column + step));
            let weights = catmull_rom(across);
            let along = |step: i32| {
                let line = self.row(row + step);
                (0..4).map(|tap| weights[tap] * f64::from(line[columns[tap]])).sum::<f64>()
            };
            let height: f64 =
                catmull_rom(down).iter().zip(-1..).map(|(weight, step)| weight * along(step)).sum();
            if !height.is_nan() {
                return height;
            }
        }
        // A neighbour with no weight is not read, since it may be nodata.
        let (left, right) = (self.column_index(column), self.column_index(column + i32::from(across > 0.0)));
        let along = |line: &[f32]| f64::from(line[left]) * (1.0 - across) + f64::from(line[right]) * across;
        along(self.row(row)) * (1.0 - down) + along(self.row(row + i32::from(down > 0.0))) * down
    }

    #[inline]
    fn row(&self, row: i32) -> &[f32] {
        let width = self.grid.width();
        &self.heights[(row.max(0) as usize).min(self.grid.height() - 1) * width..][..width]
    }

    #[inline]
    fn column_index(&self, column: i32) -> usize {
        let last = self.grid.width() as i32 - 1;
        match self.grid.period {
            _ if (0..=last).contains(&column) => column as usize,
            Some(period) => column.rem_euclid(period as i32) as usize,
            None => column.clamp(0, last) as usize,
        }
    }
}

/// Splits `FILE#2`, unless a file has that very name.
pub(crate) fn split_band(named: &Path) -> (PathBuf, Option<usize>) {
    let parts = named.to_str().and_then(|text| text.rsplit_once('#')).filter(|_| !inputs::is_file(named));
    (parts.and_then(|(path, band)| Some((path.into(), Some(band.parse().ok()?)))))
        .unwrap_or((named.to_owned(), None))
}

/// The least and the greatest, passing over NaN.
pub(crate) fn range(values: &[f32]) -> (f64, f64) {
    let (low, high) = values.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    (low.into(), high.into())
}

#[inline]
fn catmull_rom(t: f64) -> [f64; 4] {
    [
        0.5 * t * ((2.0 - t) * t - 1.0),
        0.5 * (t * t * (3.0 * t - 5.0) + 2.0),
        0.5 * t * ((4.0 - 3.0 * t) * t + 1.0),
        0.5 * t * t * (t - 1.0),
    ]
}
