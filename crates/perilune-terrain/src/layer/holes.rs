//! Fills a model's nodata with the coarser ground, bent to meet the measured pixels around it.

use glam::DVec2;
use rayon::prelude::*;

use super::{Gap, Stack, fade};
use crate::{Base, Dem};

/// A raster that holds the residual at each measured pixel beside nodata, and NaN elsewhere.
/// None if there are no holes, or nothing to fill them from.
pub(super) fn edge_residuals(dem: &Dem, below: Stack<'_>, gap: &mut Gap) -> Option<Vec<f32>> {
    let (heights, width, height) = (dem.heights(), dem.grid().width(), dem.grid().height());
    if (below.base == Base::None && below.layers.is_empty()) || !heights.iter().any(|height| height.is_nan())
    {
        return None;
    }
    let residuals = heights.iter().enumerate().map(|(index, value)| {
        let (column, row) = (index % width, index / width);
        let beside_hole =
            !value.is_nan() && neighbours(column, row, width, height).any(|at| heights[at].is_nan());
        let residual_m = beside_hole.then(|| gap.measure(dem, DVec2::new(column as f64, row as f64), below));
        residual_m.flatten().unwrap_or(f64::NAN) as f32
    });
    Some(residuals.collect())
}

pub(super) fn fill(dem: &mut Dem, mut residuals_m: Vec<f32>, below: Stack<'_>, taper_m: f64) {
    dem.fill_holes(|grid, heights| {
        let width = grid.width();
        let sides = grid.pixel_sides_m(grid.last_pixel() / 2.0).unwrap_or_default();
        let distances_m = distances(&residuals_m, width, sides.map(|side| side.length() as f32));
        spread(&mut residuals_m, width);
        heights.par_iter_mut().enumerate().filter(|(_, height)| height.is_nan()).for_each(
            |(index, height)| {
                if let Some(up) = grid.up_at(DVec2::new((index % width) as f64, (index / width) as f64)) {
                    let share = fade(f64::from(distances_m[index]) / taper_m);
                    let lift_m = if share > 0.0 { f64::from(residuals_m[index]) * share } else { 0.0 };
                    *height = (below.sample(up).height_m + lift_m) as f32;
                }
            },
        );
    });
}

fn neighbours(column: usize, row: usize, width: usize, height: usize) -> impl Iterator<Item = usize> {
    let index = row * width + column;
    [
        index - usize::from(column > 0),
        index + usize::from(column + 1 < width),
        if row > 0 { index - width } else { index },
        if row + 1 < height { index + width } else { index },
    ]
    .into_iter()
}

/// The distance to the nearest value that is not NaN, by two chamfer passes.
fn distances(values: &[f32], width: usize, [across, down]: [f32; 2]) -> Vec<f32> {
    let mut distances: Vec<f32> =
        values.iter().map(|value| if value.is_nan() { f32::INFINITY } else { 0.0 }).collect();
    let diagonal = across.hypot(down);
    for _ in 0..2 {
        for index in 0..distances.len() {
            let column = index % width;
            let earlier = [
                (column > 0, 1, across),
                (true, width, down),
                (column > 0, width + 1, diagonal),
                (column + 1 < width, width - 1, diagonal),
            ];
            for (_, back, step) in earlier.into_iter().filter(|&(exists, back, _)| exists && back <= index) {
                distances[index] = distances[index].min(distances[index - back] + step);
            }
        }
        distances.reverse();
    }
    distances
}

/// Replaces each NaN by a smooth blend of the known values: a half-size solution, then relaxation.
fn spread(values: &mut [f32], width: usize) {
    const RELAXATIONS: usize = 6;
    let height = values.len() / width;
    let unknown: Vec<u32> =
        (0..values.len() as u32).filter(|&index| values[index as usize].is_nan()).collect();
    if unknown.is_empty() || values.len() == 1 {
        return;
    }
    let half_width = width.div_ceil(2);
    let parent = |index: usize| index / width / 2 * half_width + index % width / 2;
    let mut sums = vec![(0.0_f32, 0.0_f32); half_width * height.div_ceil(2)];
    for (index, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        let (sum, count) = &mut sums[parent(index)];
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    let mut half: Vec<f32> = sums.into_iter().map(|(sum, count)| sum / count).collect();
    spread(&mut half, half_width);
    for &index in &unknown {
        values[index as usize] = half[parent(index as usize)];
    }
    for _ in 0..RELAXATIONS {
        for index in unknown.iter().map(|&index| index as usize) {
            values[index] =
                neighbours(index % width, index / width, width, height).map(|at| values[at]).sum::<f32>()
                    / 4.0;
        }
    }
}
