//! One azimuth over one tile.
//!
//! The tile is turned so that rays cross rows more often than columns, and `step` counts rows in the
//! rays' direction. Line `j` passes through column `j + drift * step`. The sweep starts at the far
//! side and works back a block of rows at a time, adding to each line's hull the ground that has
//! passed out of the stencil's reach. Each line finds the crest that it sees from each row, and each
//! pixel looks at those of the lines either side of it from its own height.

use std::ops::Range;

use glam::{DVec2, Vec2};
use perilune_frames::MOON_RADIUS_M;

use super::{
    field::{Field, transpose},
    hull::{Hull, Point, own_hulls},
    outskirts::{Outskirts, SHARED_LINES},
    stencil::{BLOCK, Between, Course, LANES, NEAR, NEAR_REACH, Stencil},
    surroundings::Surroundings,
};
use crate::raster::simd::{atan_deg, higher, lanes, vectorised};

/// The lines whose hulls are worked on at once.
const GROUP: usize = 16;

/// Buffers that one thread keeps from azimuth to azimuth.
#[derive(Default)]
pub(in crate::raster) struct Scratch {
    /// The result, by rows of the tile.
    pub elevations_deg: Vec<f32>,
    turned: Vec<f32>,
    hulls: Vec<Hull>,
    /// For each row of a block, the x and the z of each line's crest.
    crests: [[Vec<f32>; 2]; BLOCK],
    /// For each group of lines, the z of the ground that enters its hulls, and of its eyes.
    profiles: Vec<[[[f32; GROUP]; BLOCK]; 2]>,
    outskirts: Outskirts,
}

struct Sweep<'a> {
    ground: &'a Surroundings,
    field: &'a Field,
    is_turned: bool,
    columns: usize,
    rows: usize,
    forward: bool,
    course: Course,
    row_m: f32,
    mast_m: f32,
}

/// Fills `scratch.elevations_deg` for a unit direction on the tile's plane.
pub(super) fn sweep(ground: &Surroundings, direction: DVec2, mast_m: f32, scratch: &mut Scratch) {
    let (tile, per_metre) = (ground.tile, ground.lattice_m.inverse() * direction);
    let is_turned = per_metre.x.abs() > per_metre.y.abs();
    let (field, columns, rows, across, along) = if is_turned {
        (&ground.transposed, tile.height, tile.width, per_metre.y, per_metre.x)
    } else {
        (&ground.levels[0], tile.width, tile.height, per_metre.x, per_metre.y)
    };
    let (row_m, drift) = (along.abs().recip(), across / along.abs());
    let course = Course {
        drift: if (drift - drift.round()).abs() < 1e-6 { drift.round() } else { drift },
        next_row: field.stride as isize * along.signum() as isize,
        sag_m: (row_m * row_m / (2.0 * MOON_RADIUS_M)) as f32,
    };
    scratch.outskirts.span(NEAR_REACH as f32, ground.reach);
    let sweep = Sweep {
        ground,
        field,
        is_turned,
        columns,
        rows,
        forward: along > 0.0,
        course,
        row_m: row_m as f32,
        mast_m,
    };
    vectorised(
        #[inline(always)]
        || sweep.run(scratch),
    );
}

impl Sweep<'_> {
    #[inline(always)]
    fn run(&self, scratch: &mut Scratch) {
        let stencil = Stencil::new(self.course, NEAR_REACH);
        let all = self.lines(0..self.rows);
        scratch.hulls.resize_with(all.len().max(scratch.hulls.len()), Hull::default);
        for values in scratch.crests.as_flattened_mut() {
            values.resize(self.columns + BLOCK + 2 * LANES, f32::NAN);
        }
        let turned_stride = self.columns + 16;
        scratch
            .turned
            .resize(if self.is_turned { turned_stride * self.rows } else { scratch.turned.len() }, 0.0);
        scratch.elevations_deg.resize(self.columns * self.rows, 0.0);
        let mut started = all.start..all.start;
        for end in (1..=self.rows).rev().step_by(BLOCK) {
            let steps = end.saturating_sub(BLOCK)..end;
            let lines = self.lines(steps.clone());
            for new in [lines.start..started.start.min(lines.end), started.end.max(lines.start)..lines.end] {
                let hulls = &mut scratch.hulls[(new.start - all.start) as usize..][..new.len()];
                self.start(hulls, &mut scratch.outskirts, new.start, end - 1);
            }
            let hulls = &mut scratch.hulls[(lines.start - all.start) as usize..][..lines.len()];
            self.find_crests(end - 1, lines.start, hulls, &mut scratch.profiles, &mut scratch.crests);
            let (out, stride) = match self.is_turned {
                true => (&mut scratch.turned, turned_stride),
                false => (&mut scratch.elevations_deg, self.columns),
            };
            // A block's rows read nearly the same ground, so a strip of columns stays in the nearest cache.
            for column in (0..self.columns).step_by(LANES) {
                for (step, crests) in steps.clone().rev().zip(&scratch.crests) {
                    let row = self.row(step as isize);
                    let start = self.field.index(column as isize, row);
                    let far = self.far_rise(step, start, column as isize - lines.start, crests);
                    let reach = (end - 1 + NEAR - step) as f32;
                    let rise = stencil.apply(&self.field.values, start, self.mast_m, reach, far);
                    let out = &mut out[row as usize * stride..][column..self.columns];
                    match out.first_chunk_mut() {
                        Some(whole) => *whole = self.degrees(rise),
                        None => out.copy_from_slice(&self.degrees(rise)[..out.len()]),
                    }
                }
            }
            started = lines;
        }
        if self.is_turned {
            transpose(&scratch.turned, turned_stride, &mut scratch.elevations_deg, self.rows);
        }
    }

    /// Adds the rows that have just left the stencil to the hulls, and finds each line's crests from
    /// the block whose farthest row is `last_step`.
    #[inline(always)]
    fn find_crests(
        &self,
        last_step: usize,
        first_line: isize,
        hulls: &mut [Hull],
        profiles: &mut Vec<[[[f32; GROUP]; BLOCK]; 2]>,
        crests: &mut [[Vec<f32>; 2]; BLOCK],
    ) {
        let rows_from = |farthest: usize| -> [_; BLOCK] {
            std::array::from_fn(|back| self.crossing(farthest.saturating_sub(back)))
        };
        let (entering, viewing) = (rows_from(last_step + NEAR + BLOCK - 1), rows_from(last_step));
        let eye_xs = viewing.map(|(x, _)| x);
        profiles.resize(hulls.len().div_ceil(GROUP), Default::default());
        // Whole rows are read in turn, so that the processor fetches them ahead.
        for row in 0..BLOCK {
            let ((x, place), (eye_x, eye_place)) = (entering[row], viewing[row]);
            for (group, [heights, eyes]) in profiles.iter_mut().enumerate() {
                let first_line = first_line + (group * GROUP) as isize;
                let [left, right] = self.either_side::<GROUP>(place, first_line);
                let [eye_left, eye_right] = self.either_side::<GROUP>(eye_place, first_line);
                let (mut height, mut eye) = ([0.0; GROUP], [0.0; GROUP]);
                for lane in 0..GROUP {
                    height[lane] = self.point(x, left[lane] + (right[lane] - left[lane]) * place.share).z;
                    let ground = eye_left[lane] + (eye_right[lane] - eye_left[lane]) * eye_place.share;
                    let ground = if ground.is_nan() { eye_left[lane].max(eye_right[lane]) } else { ground };
                    eye[lane] = self.point(eye_x, ground + self.mast_m).z;
                }
                (heights[row], eyes[row]) = (height, eye);
            }
        }
        let (mut found, mut eyes_by_line) = ([[[0.0; BLOCK]; 2]; GROUP], [[0.0; BLOCK]; GROUP]);
        for (group, (hulls, [heights, eyes])) in hulls.chunks_mut(GROUP).zip(&*profiles).enumerate() {
            for (lane, line) in eyes_by_line.iter_mut().enumerate() {
                for row in 0..BLOCK {
                    line[row] = eyes[row][lane];
                }
            }
            for ((lane, hull), mut bits) in (0..GROUP).zip(hulls.iter_mut()).zip(own_hulls(heights)) {
                let rows = std::iter::from_fn(|| {
                    let row = (bits != 0).then(|| bits.trailing_zeros() as usize % BLOCK);
                    bits &= bits.wrapping_sub(1);
                    row
                });
                hull.extend(BLOCK, rows.map(|row| Point { x: entering[row].0, z: heights[row][lane] }));
            }
            for ((found, hull), eyes) in found.iter_mut().zip(hulls).zip(&eyes_by_line) {
                *found = hull.tangents([&eye_xs, eyes]);
            }
            for (row, parts) in crests.iter_mut().enumerate() {
                for (part, values) in parts.iter_mut().enumerate() {
                    for (value, found) in values[group * GROUP..][..GROUP].iter_mut().zip(&found) {
                        *value = found[part][row];
                    }
                }
            }
        }
    }

    /// The skyline's metres for each row, from the crests alone, for the pixels from `start` in the
    /// field. The first has the crests in `slot` when `step` is 0.
    #[inline(always)]
    fn far_rise(&self, step: usize, start: usize, slot: isize, crests: &[Vec<f32>; 2]) -> [f32; LANES] {
        let lines = Between::new(slot, 1, -self.course.drift * step as f64);
        let x = self.x(step as f32);
        let tilt = 2.0 * self.course.sag_m * x;
        let ground: &[f32; LANES] = lanes(&self.field.values, start);
        let crest = |side: usize, part: usize| lanes::<LANES, _>(&crests[part], lines.offsets[side] as usize);
        let (left_x, left_z, right_x, right_z) = (crest(0, 0), crest(0, 1), crest(1, 0), crest(1, 1));
        let mut rise = [0.0; LANES];
        for lane in 0..LANES {
            let eye = self.point(x, ground[lane] + self.mast_m).z;
            let left = (left_z[lane] - eye) / (left_x[lane] - x);
            let right = (right_z[lane] - eye) / (right_x[lane] - x);
            let (between, either) =
                (left + (right - left) * lines.share, higher(higher(f32::NEG_INFINITY, left), right));
            rise[lane] = tilt + if between.is_nan() { either } else { between };
        }
        rise
    }

    #[inline(always)]
    fn degrees(&self, mut rise: [f32; LANES]) -> [f32; LANES] {
        let per_metre = self.row_m.recip();
        for value in &mut rise {
            *value = atan_deg(*value * per_metre);
        }
        rise
    }

    /// Starts the hulls of the lines from `first_line` with the ground past the rows that enter at `step`.
    fn start(&self, hulls: &mut [Hull], outskirts: &mut Outskirts, first_line: isize, step: usize) {
        let origin = self.x(step as f32);
        let sample = |line: isize, rows: f32| {
            let at = step as f32 + rows;
            let row = if self.forward { at } else { self.rows as f32 - 1.0 - at };
            let column = line as f32 + self.course.drift as f32 * at;
            let pixel = if self.is_turned { Vec2::new(row, column) } else { Vec2::new(column, row) };
            self.point(origin + rows, self.ground.height(pixel, rows))
        };
        for (hulls, first) in hulls.chunks_mut(SHARED_LINES).zip((first_line..).step_by(SHARED_LINES)) {
            let middle = first + hulls.len() as isize / 2;
            outskirts.search_far(origin, |rows| sample(middle, rows));
            for (hull, line) in hulls.iter_mut().zip(first..) {
                outskirts.start(hull, origin, |rows| sample(line, rows));
            }
        }
    }

    /// The lines on either side of the pixels in some rows.
    fn lines(&self, steps: Range<usize>) -> Range<isize> {
        let [a, b] = [steps.start, steps.end - 1]
            .map(|step| Between::new(0, 1, -self.course.drift * step as f64).offsets[0]);
        a.min(b)..a.max(b) + self.columns as isize + 1
    }

    /// Where line 0 crosses a row.
    #[inline(always)]
    fn crossing(&self, step: usize) -> (f32, Between) {
        let row_start = self.field.index(0, self.row(step as isize)) as isize;
        (self.x(step as f32), Between::new(row_start, 1, self.course.drift * step as f64))
    }

    #[inline(always)]
    fn either_side<const N: usize>(&self, place: Between, first_line: isize) -> [&[f32; N]; 2] {
        let cells = |side: usize| lanes(&self.field.values, (place.offsets[side] + first_line) as usize);
        [cells(0), cells(1)]
    }

    #[inline(always)]
    fn row(&self, step: isize) -> isize {
        if self.forward { step } else { self.rows as isize - 1 - step }
    }

    /// Distances count from the tile's middle, which keeps their squares small.
    #[inline(always)]
    fn x(&self, step: f32) -> f32 {
        step - (self.rows / 2) as f32
    }

    #[inline(always)]
    fn point(&self, x: f32, height: f32) -> Point {
        Point { x, z: height - self.course.sag_m * x * x }
    }
}
