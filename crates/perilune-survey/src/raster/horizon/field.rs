//! Heights on a lattice that covers a tile and a margin round it.

use glam::Vec2;
use rayon::prelude::*;

use super::stencil::WINDOW;

/// Cell (0, 0) is the tile's first pixel.
pub(super) struct Field {
    /// By rows, and then enough NaN for a stencil that starts on the last.
    pub values: Vec<f32>,
    pub stride: usize,
    rows: usize,
    margin: usize,
}

impl Field {
    /// `width` by `height` cells, and `margin` more on every side.
    pub fn new(
        [width, height]: [usize; 2],
        margin: usize,
        value: impl Fn(isize, isize) -> f32 + Sync,
    ) -> Self {
        // A stride near a multiple of 4 KiB would put every row in the same few cache sets.
        let (columns, rows) = (width + 2 * margin, height + 2 * margin);
        let stride = (columns.div_ceil(16) | 1) * 16;
        let mut values = vec![f32::NAN; stride * rows + WINDOW];
        values.par_chunks_exact_mut(stride).take(rows).enumerate().for_each(|(row, line)| {
            for (column, cell) in line[..columns].iter_mut().enumerate() {
                *cell = value(column as isize - margin as isize, row as isize - margin as isize);
            }
        });
        Self { values, stride, rows, margin }
    }

    #[inline(always)]
    pub fn index(&self, column: isize, row: isize) -> usize {
        ((row + self.margin as isize) * self.stride as isize + column + self.margin as isize) as usize
    }

    /// The height of a cell, if it has one.
    pub fn get(&self, column: isize, row: isize) -> Option<f32> {
        let is_within = |at: isize, cells: usize| (0..cells as isize).contains(&(at + self.margin as isize));
        let is_inside = is_within(column, self.stride) && is_within(row, self.rows);
        is_inside.then(|| self.values[self.index(column, row)]).filter(|height| !height.is_nan())
    }

    /// NaN outside.
    #[inline(always)]
    pub fn bilinear(&self, cell: Vec2) -> f32 {
        let at = cell + self.margin as f32;
        let (column, row) = (at.x as i32, at.y as i32);
        if at.min_element() < 0.0 || column as usize + 1 >= self.stride || row as usize + 1 >= self.rows {
            return f32::NAN;
        }
        let (index, across, down) =
            (row as usize * self.stride + column as usize, at.x - column as f32, at.y - row as f32);
        let along =
            |index: usize| self.values[index] + (self.values[index + 1] - self.values[index]) * across;
        let above = along(index);
        above + (along(index + self.stride) - above) * down
    }
}

/// Fills `to`, whose rows are the columns of `from`.
#[inline(always)]
pub(super) fn transpose(from: &[f32], from_stride: usize, to: &mut [f32], to_width: usize) {
    const BLOCK: usize = 16;
    for (block, rows) in to.chunks_mut(BLOCK * to_width).enumerate() {
        for start in (0..to_width).step_by(BLOCK) {
            for (row, line) in rows.chunks_exact_mut(to_width).enumerate() {
                let column = from[start * from_stride + block * BLOCK + row..].iter().step_by(from_stride);
                line[start..].iter_mut().take(BLOCK).zip(column).for_each(|(to, from)| *to = *from);
            }
        }
    }
}
