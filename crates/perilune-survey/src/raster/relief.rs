//! The ground at a DEM's pixel centres, and its gradient.

use glam::{DVec2, Vec2};
use perilune_terrain::{Grid, Terrain};
use rayon::prelude::*;

use super::tile::{Plane, coordinate};

#[derive(Debug)]
pub(super) struct Relief {
    pub grid: Grid,
    /// By rows; NaN where there is no ground.
    pub heights_m: Vec<f32>,
}

impl Relief {
    pub fn new(terrain: &Terrain, grid: &Grid) -> Self {
        let height_m = |index: usize| {
            terrain.height_along(grid.up_at(coordinate(index % grid.width(), index / grid.width()))?)
        };
        let heights_m = (0..grid.width() * grid.height())
            .into_par_iter()
            .map(|index| height_m(index).unwrap_or(f64::NAN) as f32);
        Self { grid: grid.clone(), heights_m: heights_m.collect() }
    }

    /// The rise for each metre towards the raster's right and up, by Horn's weighted differences.
    /// Beside an edge or a hole the differences are one-sided.
    pub fn gradient(&self, column: usize, row: usize) -> Option<Vec2> {
        let at = |x: isize, y: isize| {
            let (column, row) = (column.checked_add_signed(x)?, row.checked_add_signed(y)?);
            let height_m = self
                .heights_m
                .get(row * self.grid.width() + column)
                .filter(|_| column < self.grid.width())?;
            (!height_m.is_nan()).then_some(f64::from(*height_m))
        };
        let rise = |at: &dyn Fn(isize, isize) -> Option<f64>| {
            let differences =
                [(-1, 1.0), (0, 2.0), (1, 1.0)].into_iter().filter_map(|(line, weight)| {
                    match (at(-1, line), at(0, line), at(1, line)) {
                        (Some(back), _, Some(on)) => Some(DVec2::new((on - back) / 2.0, 1.0) * weight),
                        (Some(back), Some(on), _) | (_, Some(back), Some(on)) => {
                            Some(DVec2::new(on - back, 1.0) * weight)
                        }
                        _ => None,
                    }
                });
            let total: DVec2 = differences.sum();
            total.x / total.y
        };
        let per_pixel = DVec2::new(rise(&at), rise(&|y, x| at(x, y)));
        let lattice_m = Plane::at(&self.grid, coordinate(column, row))?.lattice_m;
        Some((lattice_m.inverse().transpose() * per_pixel).as_vec2()).filter(|gradient| gradient.is_finite())
    }
}
