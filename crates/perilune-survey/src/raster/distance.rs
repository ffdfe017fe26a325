//! The distance from each pixel to the nearest that is marked.
//!
//! This is the separable distance transform of Felzenszwalb and Huttenlocher: the nearest mark in each
//! column, and then along each row the lower envelope of one parabola for each column. Each row uses its
//! own pixels' shape, which on a grid of longitudes narrows toward the pole.

use perilune_frames::MOON_RADIUS_M;
use perilune_terrain::Grid;
use rayon::prelude::*;

use super::tile::coordinate;

const NO_ROW: u32 = u32::MAX;

/// The metres over the reference sphere to the nearest pixel whose mark is 1. It is NaN where the mark is
/// NaN, and everywhere if none is 1.
pub(super) fn to_marked(grid: &Grid, marks: &[f32]) -> Vec<f32> {
    let width = grid.width();
    let (nearest_rows, mut distances_m) = (nearest_in_columns(marks, width), vec![f32::NAN; marks.len()]);
    let rows = distances_m.par_chunks_mut(width).zip(nearest_rows.par_chunks(width)).enumerate();
    rows.for_each(|(row, (distances_m, nearest_rows))| {
        let sides_m = grid.pixel_sides_m(coordinate(width / 2, row));
        let aspect = sides_m.map_or(1.0, |[across, down]| down.length() / across.length().max(1e-9));
        let candidates = nearest_rows.iter().enumerate().filter(|(_, marked)| **marked != NO_ROW);
        let envelope = lower_envelope(
            candidates.map(|(column, marked)| (column, (aspect * (f64::from(*marked) - row as f64)).powi(2))),
        );
        for (column, distance_m) in distances_m.iter_mut().enumerate() {
            let lowest = envelope.partition_point(|parabola| parabola.from <= column as f64).checked_sub(1);
            if let Some(lowest) = lowest.filter(|_| !marks[row * width + column].is_nan())
                && let marked = envelope[lowest].column
                && let Some(here) = grid.up_at(coordinate(column, row))
                && let Some(there) = grid.up_at(coordinate(marked, nearest_rows[marked] as usize))
            {
                *distance_m = (here.cross(there).length().atan2(here.dot(there)) * MOON_RADIUS_M) as f32;
            }
        }
    });
    distances_m
}

/// For each pixel, the row of the nearest mark in its own column.
fn nearest_in_columns(marks: &[f32], width: usize) -> Vec<u32> {
    let mut rows = vec![NO_ROW; marks.len()];
    for (index, mark) in marks.iter().enumerate() {
        let above = index.checked_sub(width).map_or(NO_ROW, |above| rows[above]);
        rows[index] = if *mark == 1.0 { (index / width) as u32 } else { above };
    }
    for index in (0..marks.len() - width).rev() {
        let (row, below) = ((index / width) as u32, rows[index + width]);
        if below.abs_diff(row) < rows[index].abs_diff(row) {
            rows[index] = below;
        }
    }
    rows
}

/// `(x - column)² + height`, which is the lowest of all from `from` on.
struct Parabola {
    column: usize,
    height: f64,
    from: f64,
}

/// Of parabolas in order of column, those that are the lowest somewhere.
fn lower_envelope(parabolas: impl Iterator<Item = (usize, f64)>) -> Vec<Parabola> {
    let mut envelope: Vec<Parabola> = Vec::new();
    for (column, height) in parabolas {
        let crossing = |earlier: &Parabola| {
            let (x, earlier_x) = (column as f64, earlier.column as f64);
            ((height - earlier.height) / (x - earlier_x) + x + earlier_x) / 2.0
        };
        while envelope.pop_if(|last| crossing(last) <= last.from).is_some() {}
        let from = envelope.last().map_or(f64::NEG_INFINITY, crossing);
        envelope.push(Parabola { column, height, from });
    }
    envelope
}
