//! Parallels and meridians over a map in any projection.
//!
//! Each of the picture's pixels knows its latitude and longitude. Its distance from a line is then its
//! difference from a round angle, over the rate at which that angle changes there.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};
use perilune_frames::LatLon;
use perilune_terrain::Grid;
use rayon::prelude::*;

use super::{
    Backdrop, CORNER, INK, PAPER,
    canvas::{Canvas, cells},
    labels::Labels,
    legend::round_length,
};

/// Lines are at most about this many pixels apart.
const WIDEST_SPACING: f64 = 330.0;
const WIDEST_STEP_DEG: f64 = 30.0;
const OPACITY: f32 = 0.4;
/// A label goes to the left or the bottom edge, unless another is nearer by this many pixels.
const EDGE_BIAS: i32 = 60;

struct Line {
    words: String,
    /// Each pixel of the map that it touches, and how much of that it covers.
    cells: Vec<(IVec2, f32)>,
}

pub(super) struct Graticule {
    size: IVec2,
    lines: Vec<Line>,
}

impl Graticule {
    pub fn new(grid: &Grid, backdrop: &Backdrop) -> Self {
        let size = backdrop.size;
        // One more column and row, for the differences.
        let place = |index: i32| {
            let cell = IVec2::new(index % (size.x + 1), index / (size.x + 1));
            let place = grid.up_at((cell.as_dvec2() + 0.5) * backdrop.zoom - 0.5).map(LatLon::from_direction);
            place.map_or([f64::NAN; 2], |place| [place.latitude_deg, place.longitude_deg])
        };
        let places_deg: Vec<_> = (0..(size + 1).element_product()).into_par_iter().map(place).collect();
        let angle_deg =
            |axis: usize, cell: IVec2| places_deg[(cell.y * (size.x + 1) + cell.x) as usize][axis];
        let mut lines = contours(size, |cell| angle_deg(0, cell), ['N', 'S'], 90.0);
        lines.extend(contours(size, |cell| angle_deg(1, cell), ['E', 'W'], f64::INFINITY));
        Self { size, lines }
    }

    /// Names each line, on itself, as near to the map's edge as there is room.
    pub fn label(&self, labels: &mut Labels) {
        for line in &self.lines {
            let mut centres: Vec<_> =
                line.cells.iter().filter(|(_, cover)| *cover >= 0.5).map(|(cell, _)| *cell).collect();
            let to_edge =
                |at: &IVec2| at.x.min(self.size.y - at.y).min(EDGE_BIAS + at.y.min(self.size.x - at.x));
            centres.sort_by_key(to_edge);
            labels.place(&line.words, centres.into_iter().map(|cell| CORNER + cell));
        }
    }

    /// Light on dark ground, and dark on light.
    pub fn draw(&self, canvas: &mut Canvas) {
        for (cell, cover) in self.lines.iter().flat_map(|line| &line.cells) {
            let colour = if canvas.is_dark(CORNER + cell) { PAPER } else { INK };
            canvas.blend(CORNER + cell, colour, OPACITY * cover);
        }
    }
}

/// The lines on which an angle is round, and less in size than `limit_deg`.
fn contours(size: IVec2, angle_deg: impl Fn(IVec2) -> f64, letters: [char; 2], limit_deg: f64) -> Vec<Line> {
    let rate = |cell: IVec2| {
        let [across, down] =
            [IVec2::X, IVec2::Y].map(|step| wrapped(angle_deg(cell + step) - angle_deg(cell)));
        DVec2::new(across, down).length()
    };
    let mut rates: Vec<f64> = cells(size).step_by(97).map(rate).filter(|rate| *rate > 0.0).collect();
    rates.sort_by(f64::total_cmp);
    let Some(widest_deg) = rates.get(rates.len() / 2).map(|median| median * WIDEST_SPACING) else {
        return Vec::new();
    };
    let step_deg = if widest_deg >= WIDEST_STEP_DEG { WIDEST_STEP_DEG } else { round_length(widest_deg) };

    let mut lines: BTreeMap<i64, Vec<(IVec2, f32)>> = BTreeMap::new();
    for cell in cells(size) {
        let round_deg = (angle_deg(cell) / step_deg).round() * step_deg;
        let cover = 1.0 - (angle_deg(cell) - round_deg).abs() / rate(cell);
        if cover > 0.0 && round_deg.abs() < limit_deg - step_deg / 2.0 {
            // The meridians of 180 east and 180 west are one.
            let number = (wrapped(round_deg + step_deg / 2.0) / step_deg).floor();
            lines.entry(number as i64).or_default().push((cell, cover as f32));
        }
    }
    let line =
        |(number, cells): (i64, _)| Line { words: words(number as f64 * step_deg, step_deg, letters), cells };
    lines.into_iter().map(line).collect()
}

/// An angle from -180 up to 180.
fn wrapped(angle_deg: f64) -> f64 {
    angle_deg - 360.0 * (angle_deg / 360.0 + 0.5).floor()
}

/// An angle with as many decimals as the step between lines has: `89.5°S`.
fn words(angle_deg: f64, step_deg: f64, [positive, negative]: [char; 2]) -> String {
    let decimals = (-step_deg.log10() - 1e-9).ceil().max(0.0) as usize;
    let mut words = format!("{:.decimals$}°", angle_deg.abs());
    if (step_deg / 2.0..180.0 - step_deg / 2.0).contains(&angle_deg.abs()) {
        words.push(if angle_deg > 0.0 { positive } else { negative });
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meridians_either_side_of_180_are_where_their_labels_say() {
        let lines = contours(
            IVec2::new(500, 4),
            |cell| wrapped(179.75 + 0.001 * f64::from(cell.x)),
            ['E', 'W'],
            999.0,
        );
        let darkest = |line: &Line| line.cells.iter().find(|(_, cover)| *cover > 0.9).map(|(cell, _)| cell.x);
        let found: Vec<_> = lines.iter().map(|line| (line.words.as_str(), darkest(line))).collect();
        assert_eq!(found, [("180.0°", Some(250)), ("179.8°W", Some(450)), ("179.8°E", Some(50))]);
    }
}
