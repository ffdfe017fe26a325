//! The near field: where a ray from any pixel centre meets the lines of the bilinear surface.

use crate::raster::simd::{higher, lanes};

/// Rows in a block of the sweep.
pub(super) const BLOCK: usize = 16;
/// The stencil follows the surface for this many rows from every pixel. Beyond them it samples each row, as
/// the hulls do, until it is as many past the block's far end.
pub(super) const NEAR: usize = 12;
/// The most rows that the stencil reaches from any pixel.
pub(super) const NEAR_REACH: usize = NEAR + BLOCK;

/// Pixels worked on at once.
pub(super) const LANES: usize = 64;
/// Inside a cell the surface bulges along a slanting ray. Samples there are close enough that the area
/// between two, in cells, over their distance in rows, is below this.
const BULGE: f64 = 0.06;

/// A direction across a field whose rows it crosses at least as often as its columns.
#[derive(Clone, Copy)]
pub(super) struct Course {
    /// Columns for each row, from -1 to 1.
    pub drift: f64,
    /// The offset in the field of the next row along the ray.
    pub next_row: isize,
    /// Half the square of a row's length along the ray, over the Moon's radius.
    pub sag_m: f32,
}

/// A point between two cells: `share` of the way from the first offset to the second.
#[derive(Clone, Copy)]
pub(super) struct Between {
    pub offsets: [isize; 2],
    pub share: f32,
}

impl Between {
    /// A cell with no weight is not read, since it may be nodata.
    pub fn new(base: isize, step: isize, at: f64) -> Self {
        let whole = (at + 1e-6).floor();
        let (first, share) = (base + whole as isize * step, at - whole);
        if share < 1e-6 {
            Self { offsets: [first; 2], share: 0.0 }
        } else {
            Self { offsets: [first, first + step], share: share as f32 }
        }
    }

    /// Each cell, and its weight out of `whole`.
    fn cells(self, whole: f32) -> [(isize, f32); 2] {
        [(self.offsets[0], whole * (1.0 - self.share)), (self.offsets[1], whole * self.share)]
    }
}

/// The cells that a stencil is given, which a field must have past its last row. In so many, an offset of
/// 16 bits needs no bounds check.
pub(super) const WINDOW: usize = (1 << 16) + LANES;

/// A point on the ray, as a weighted sum of `N` cells.
struct Tap<const N: usize> {
    offsets: [u16; N],
    /// Over the distance in rows, so that the sum is a slope.
    weights: [f32; N],
    /// The distance in rows, its reciprocal, and the sag for each row up to there.
    rows: f32,
    per_row: f32,
    sag_m: f32,
}

impl<const N: usize> Tap<N> {
    fn new(rows: f64, cells: [(isize, f32); N], first: isize, sag_m: f32) -> Self {
        let (rows, per_row) = (rows as f32, rows.recip() as f32);
        let offset = |(offset, _)| u16::try_from(offset - first).expect("a tile's rows are short enough");
        let weights = cells.map(|(_, weight)| weight * per_row);
        Self { offsets: cells.map(offset), weights, rows, per_row, sag_m: sag_m * rows }
    }

    #[inline(always)]
    fn raise(&self, rise: &mut [f32; LANES], window: &[f32; WINDOW], eyes: &[f32; LANES]) {
        let cells = self.offsets.map(|offset| lanes::<LANES, _>(window, offset.into()));
        for lane in 0..LANES {
            let mut slope = eyes[lane].mul_add(-self.per_row, -self.sag_m);
            for (cells, weight) in cells.iter().zip(self.weights) {
                slope = cells[lane].mul_add(weight, slope);
            }
            rise[lane] = higher(rise[lane], slope);
        }
    }
}

pub(super) struct Stencil {
    /// The far corners of the first cell: along the row, along the column, and opposite.
    first_cell: [isize; 3],
    drift: f32,
    /// The least offset of any cell.
    first: isize,
    /// Nearest first.
    crossings: Vec<Tap<2>>,
    /// Points inside cells.
    bulges: Vec<Tap<4>>,
}

impl Stencil {
    pub fn new(course: Course, reach: usize) -> Self {
        let Course { drift, next_row, sag_m } = course;
        let side = if drift == 0.0 { 0 } else { drift.signum() as isize };
        let on_row = |row: f64, at: f64| Between::new(row as isize * next_row, 1, drift * at);
        let mut stops: Vec<(f64, Between)> =
            (1..=reach).map(|row| (row as f64, on_row(row as f64, row as f64))).collect();
        for column in 1..=(drift.abs() * NEAR as f64) as isize {
            let rows = column as f64 / drift.abs();
            if (rows - rows.round()).abs() > 1e-3 {
                stops.push((rows, Between::new(column * side, next_row, rows)));
            }
        }
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let first = (next_row * reach as isize).min(0) - reach as isize - 1;
        let bulges = stops.windows(2).take_while(|pair| pair[0].0 < NEAR as f64).flat_map(|pair| {
            let (start, length) = (pair[0].0, pair[1].0 - pair[0].0);
            let parts = (length * (drift.abs() / (start + length / 2.0) / BULGE).sqrt()).ceil();
            (1..parts as u32).map(move |part| {
                let rows = start + length * f64::from(part) / parts;
                let [a, b] = on_row(rows.floor(), rows).cells(1.0 - rows.fract() as f32);
                let [c, d] = on_row(rows.floor() + 1.0, rows).cells(rows.fract() as f32);
                Tap::new(rows, [a, b, c, d], first, sag_m)
            })
        });
        Self {
            first_cell: [side, next_row, side + next_row],
            drift: drift.abs() as f32,
            first,
            bulges: bulges.collect(),
            crossings: stops
                .into_iter()
                .map(|(rows, place)| Tap::new(rows, place.cells(1.0), first, sag_m))
                .collect(),
        }
    }

    /// Raises `rise`, the skyline's metres for each row, to that of the ground within `reach` rows of
    /// the pixels from `start`.
    #[inline(always)]
    pub fn apply(
        &self,
        field: &[f32],
        start: usize,
        mast_m: f32,
        reach: f32,
        mut rise: [f32; LANES],
    ) -> [f32; LANES] {
        let ground: &[f32; LANES] = lanes(field, start);
        let corner =
            |index: usize| lanes::<LANES, _>(field, start.wrapping_add_signed(self.first_cell[index]));
        let (beside, ahead, opposite) = (corner(0), corner(1), corner(2));
        let mut eyes = [0.0; LANES];
        for lane in 0..LANES {
            // In the first cell the ground is a parabola, whose tangent from the eye has a closed form.
            let sideways = beside[lane] - ground[lane];
            let slope = ahead[lane] - ground[lane] + sideways * self.drift;
            let hollow = (sideways - (opposite[lane] - ahead[lane])) * self.drift;
            let tangent = slope - 2.0 * (hollow * mast_m).abs().sqrt();
            rise[lane] = higher(rise[lane], if hollow > mast_m { tangent } else { f32::NEG_INFINITY });
            eyes[lane] = ground[lane] + mast_m;
        }
        let window = lanes(field, start.wrapping_add_signed(self.first));
        for tap in self.crossings.iter().take_while(|tap| tap.rows <= reach) {
            tap.raise(&mut rise, window, &eyes);
        }
        for tap in &self.bulges {
            tap.raise(&mut rise, window, &eyes);
        }
        rise
    }
}
