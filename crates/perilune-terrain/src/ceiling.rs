//! A pyramid of greatest heights, which lets a ray pass over ground that cannot hide anything.

use glam::DVec2;

use crate::{Dem, simd::higher};

/// The finest level's cells are `1 << BLOCK_BITS` pixels a side.
const BLOCK_BITS: usize = 2;
/// A query reads at most this many cells.
const CELLS_READ: usize = 20;

#[derive(Debug)]
pub(crate) struct Ceiling {
    /// Each level's width and cells, finest first. The last is one cell.
    levels: Vec<(usize, Vec<f32>)>,
    last_pixel: DVec2,
    period: Option<usize>,
}

impl Ceiling {
    pub fn new(dem: &Dem) -> Self {
        let grid = dem.grid();
        let mut levels = vec![reduce::<{ 1 << BLOCK_BITS }>(grid.width(), dem.heights())];
        while let Some((width, cells)) = levels.last().filter(|(_, cells)| cells.len() > 1) {
            levels.push(reduce::<2>(*width, cells));
        }
        Self { levels, last_pixel: grid.last_pixel(), period: grid.period }
    }

    /// No ground in this box of pixel coordinates is higher.
    pub fn over(&self, [mut low, mut high]: [DVec2; 2]) -> f64 {
        let mut across_the_seam = f32::NEG_INFINITY;
        if let Some(period) = self.period.map(|period| period as f64) {
            if high.x - low.x >= period {
                (low.x, high.x) = (0.0, period);
            } else if low.x < 0.0 {
                across_the_seam = self.within(low.with_x(low.x + period), high.with_x(period));
            } else if high.x > period - 1.0 {
                across_the_seam = self.within(low.with_x(0.0), high.with_x(high.x - period));
            }
        }
        f64::from(self.within(low, high).max(across_the_seam))
    }

    fn within(&self, low: DVec2, high: DVec2) -> f32 {
        let [low, high] =
            [low, high + 1.0].map(|corner| corner.max(DVec2::ZERO).min(self.last_pixel).as_uvec2());
        for (level, (width, cells)) in self.levels.iter().enumerate() {
            let [left, top, right, bottom] =
                [low.x, low.y, high.x, high.y].map(|at| at as usize >> (BLOCK_BITS + level));
            if (right + 1 - left) * (bottom + 1 - top) <= CELLS_READ {
                let rows = (top..=bottom).map(|row| &cells[row * width..][left..=right]);
                return rows
                    .fold(f32::NEG_INFINITY, |highest, row| row.iter().copied().fold(highest, higher));
            }
        }
        f32::INFINITY
    }
}

fn reduce<const FACTOR: usize>(width: usize, cells: &[f32]) -> (usize, Vec<f32>) {
    let mut reduced = Vec::with_capacity(cells.len() / (FACTOR * FACTOR) + width);
    let mut highest = vec![0.0; width];
    for band in cells.chunks(width * FACTOR) {
        highest.fill(f32::NEG_INFINITY);
        for row in band.chunks(width) {
            highest.iter_mut().zip(row).for_each(|(highest, &cell)| *highest = higher(*highest, cell));
        }
        reduced.extend(highest.chunks(FACTOR).map(|run| run.iter().copied().fold(f32::NEG_INFINITY, higher)));
    }
    (width.div_ceil(FACTOR), reduced)
}
