//! How far the ground departs from a plane.

use glam::{DMat3, DVec3};
use perilune_terrain::Dem;
use rayon::prelude::*;

use super::relief::Relief;

/// For each pixel, the RMS height of the 3 x 3 pixels about it from the plane that fits them best, by least
/// squares. Beside an edge or a hole it is that of the pixels that there are, if there are four.
pub(super) fn roughness_m(dem: &Dem, relief: &Relief) -> Vec<f32> {
    let (width, height) = (relief.grid.width(), relief.grid.height());
    let roughness_m = |index: usize| {
        let (column, row) = (index % width, index / width);
        dem.measured_m(column, row)?;
        let (mut normal, mut moments, mut squares) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for y in row.saturating_sub(1)..height.min(row + 2) {
            for x in column.saturating_sub(1)..width.min(column + 2) {
                let rise_m = f64::from(relief.heights_m[y * width + x]) - f64::from(relief.heights_m[index]);
                if !rise_m.is_nan() {
                    let at = DVec3::new(1.0, x as f64 - column as f64, y as f64 - row as f64);
                    normal += DMat3::from_cols(at, at * at.y, at * at.z);
                    (moments, squares) = (moments + at * rise_m, squares + rise_m * rise_m);
                }
            }
        }
        let count = normal.x_axis.x;
        (count >= 4.0)
            .then(|| ((squares - moments.dot(normal.inverse() * moments)).max(0.0) / count).sqrt() as f32)
    };
    (0..width * height).into_par_iter().map(|index| roughness_m(index).unwrap_or(f32::NAN)).collect()
}
