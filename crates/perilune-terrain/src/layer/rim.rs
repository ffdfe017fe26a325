//! A model's disagreement with the coarser ground along its outer edge.
//!
//! Carrying each edge pixel's residual straight outwards would draw ridges for kilometres. A point
//! outside takes the mean over a stretch of the edge that widens with its distance.

use glam::DVec2;

use super::{Gap, Stack};
use crate::{Dem, Grid};

#[derive(Debug)]
pub(super) struct Rim {
    /// One loop round the raster, or its first and last rows if it goes round the Moon.
    loops: Vec<Loop>,
    last: DVec2,
    /// The least and greatest residual, or zero.
    pub range_m: (f64, f64),
}

/// Residuals a pixel apart on a closed path, with their running integral.
#[derive(Debug)]
struct Loop {
    residuals_m: Vec<f64>,
    integrals: Vec<f64>,
}

/// The outermost pixel centres, clockwise from the first.
pub(super) fn perimeter(grid: &Grid) -> impl Iterator<Item = DVec2> + use<> {
    let (last, columns, rows) = (grid.last_pixel(), grid.width() - 1, grid.height() - 1);
    [
        (DVec2::ZERO, DVec2::X, columns),
        (last.with_y(0.0), DVec2::Y, rows),
        (last, -DVec2::X, columns),
        (last.with_x(0.0), -DVec2::Y, rows),
    ]
    .into_iter()
    .flat_map(|(start, step, count)| (0..count).map(move |index| start + step * index as f64))
}

fn paths(grid: &Grid) -> Vec<Vec<DVec2>> {
    let Some(period) = grid.period else { return vec![perimeter(grid).collect()] };
    let ends = [0.0, grid.last_pixel().y].into_iter().zip(grid.pole_rows);
    // A row that closes over a pole is no edge.
    ends.map(|(row, pole)| {
        (0..period).filter(|_| pole.is_none()).map(|at| DVec2::new(at as f64, row)).collect()
    })
    .collect()
}

impl Rim {
    /// Adds the measured part of the edge to `gap`.
    pub fn survey(dem: &Dem, below: Stack<'_>, gap: &mut Gap) {
        for pixel in paths(dem.grid()).concat() {
            gap.measure(dem, pixel, below);
        }
    }

    pub fn new(dem: &Dem, below: Stack<'_>) -> Self {
        let residual_m = |pixel| Gap::default().measure(dem, pixel, below).unwrap_or(0.0);
        let loops: Vec<_> = paths(dem.grid())
            .into_iter()
            .map(|path| Loop::new(path.into_iter().map(residual_m).collect()))
            .collect();
        let residuals = loops.iter().flat_map(|path| &path.residuals_m);
        let range_m =
            residuals.fold((0.0_f64, 0.0_f64), |(low, high), &value| (low.min(value), high.max(value)));
        Self { loops, last: dem.grid().last_pixel(), range_m }
    }

    /// The mean residual within `reach_px` along the edge from a point on it.
    pub fn mean_residual_m(&self, edge: DVec2, reach_px: f64) -> f64 {
        let last = self.last;
        match self.loops.as_slice() {
            [first_row, _] if edge.y <= 0.0 => first_row.mean(edge.x, reach_px),
            [_, last_row] => last_row.mean(edge.x, reach_px),
            [round] if edge.y <= 0.0 || edge.x >= last.x => round.mean(edge.x + edge.y, reach_px),
            [round] => round.mean(2.0 * (last.x + last.y) - edge.x - edge.y, reach_px),
            _ => 0.0,
        }
    }
}

impl Loop {
    fn new(mut residuals_m: Vec<f64>) -> Self {
        if residuals_m.is_empty() {
            residuals_m.push(0.0);
        }
        residuals_m.push(residuals_m[0]);
        let mut integrals = vec![0.0];
        for (index, pair) in residuals_m.windows(2).enumerate() {
            integrals.push(integrals[index] + (pair[0] + pair[1]) / 2.0);
        }
        Self { residuals_m, integrals }
    }

    fn mean(&self, at: f64, reach: f64) -> f64 {
        let reach = reach.clamp(1e-3, (self.integrals.len() - 1) as f64 / 2.0);
        (self.integral(at + reach) - self.integral(at - reach)) / (2.0 * reach)
    }

    fn integral(&self, to: f64) -> f64 {
        let length = self.integrals.len() - 1;
        let laps = (to / length as f64).floor();
        let within = to - laps * length as f64;
        let index = (within as usize).min(length - 1);
        let (share, start, end) =
            (within - index as f64, self.residuals_m[index], self.residuals_m[index + 1]);
        laps * self.integrals[length] + self.integrals[index] + share * (start + (end - start) * share / 2.0)
    }
}
