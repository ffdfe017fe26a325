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
const BULGE: f64 = 0.03;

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

    #[inline(always)]
    fn heights(self, field: &[f32], start: usize) -> [f32; LANES] {
        let first: &[f32; LANES] = lanes(field, start.wrapping_add_signed(self.offsets[0]));
        let second: &[f32; LANES] = lanes(field, start.wrapping_add_signed(self.offsets[1]));
        let mut heights = [0.0; LANES];
        for lane in 0..LANES {
            heights[lane] = (second[lane] - first[lane]).mul_add(self.share, first[lane]);
        }
        heights
    }
}

struct Tap<P> {
    place: P,
    /// The distance in rows, its reciprocal, and the sag for each row up to there.
    rows: f32,
    per_row: f32,
    sag_m: f32,
}

pub(super) struct Stencil {
    /// The far corners of the first cell: along the row, along the column, and opposite.
    first_cell: [isize; 3],
    drift: f32,
    /// Nearest first.
    crossings: Vec<Tap<Between>>,
    /// The rows either side of a point inside a cell, and its share of the way between them.
    bulges: Vec<Tap<([Between; 2], f32)>>,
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
        fn tap<P>(rows: f64, place: P, sag_m: f32) -> Tap<P> {
            Tap { place, rows: rows as f32, per_row: rows.recip() as f32, sag_m: sag_m * rows as f32 }
        }
        let bulges = stops.windows(2).take_while(|pair| pair[0].0 < NEAR as f64).flat_map(|pair| {
            let (start, length) = (pair[0].0, pair[1].0 - pair[0].0);
            let parts = (length * (drift.abs() / (start + length / 2.0) / BULGE).sqrt()).ceil();
            (1..parts as u32).map(move |part| {
                let rows = start + length * f64::from(part) / parts;
                tap(
                    rows,
                    ([on_row(rows.floor(), rows), on_row(rows.floor() + 1.0, rows)], rows.fract() as f32),
                    sag_m,
                )
            })
        });
        Self {
            first_cell: [side, next_row, side + next_row],
            drift: drift.abs() as f32,
            bulges: bulges.collect(),
            crossings: stops.into_iter().map(|(rows, place)| tap(rows, place, sag_m)).collect(),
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
        for tap in self.crossings.iter().take_while(|tap| tap.rows <= reach) {
            let heights = tap.place.heights(field, start);
            for lane in 0..LANES {
                rise[lane] =
                    higher(rise[lane], (heights[lane] - eyes[lane]).mul_add(tap.per_row, -tap.sag_m));
            }
        }
        for tap in &self.bulges {
            let ([before, after], share) = tap.place;
            let (before, after) = (before.heights(field, start), after.heights(field, start));
            for lane in 0..LANES {
                let height = (after[lane] - before[lane]).mul_add(share, before[lane]);
                rise[lane] = higher(rise[lane], (height - eyes[lane]).mul_add(tap.per_row, -tap.sag_m));
            }
        }
        rise
    }
}
