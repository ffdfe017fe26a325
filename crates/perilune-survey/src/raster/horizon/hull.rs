//! The upper convex hull of a profile, built from far to near.

use crate::raster::simd::{higher, lower};

/// A distance along a line in rows, and a height with the curvature taken off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub x: f32,
    pub z: f32,
}

impl Point {
    pub const MISSING: Self = Self { x: f32::NAN, z: f32::NAN };
}

#[derive(Default)]
pub(super) struct Hull {
    /// Farthest first. Those past `count` are spare room.
    points: Vec<Point>,
    count: usize,
    /// Where the last tangent touched.
    touched: usize,
}

impl Hull {
    pub fn points(&self) -> &[Point] {
        &self.points[..self.count]
    }

    pub fn clear(&mut self) {
        (self.count, self.touched) = (0, 0);
    }

    /// Adds at most `most` points, each nearer than all before it, except those whose height is NaN.
    #[inline(always)]
    pub fn extend(&mut self, most: usize, new_points: impl Iterator<Item = Point>) {
        if self.points.len() <= self.count + most {
            self.points.resize(2 * (self.count + most) + 1, Point::MISSING);
        }
        let (points, mut count) = (&mut self.points[..], self.count);
        // The nearest two stay in registers: reading a point straight after storing it would stall.
        let from_end = |points: &[Point], count: usize, back: usize| points[count.saturating_sub(back)];
        let (mut last, mut before) = (from_end(points, count, 1), from_end(points, count, 2));
        for new in new_points.filter(|new| !new.z.is_nan()) {
            while count >= 2 && !is_higher(new, last, before) {
                count -= 1;
                (last, before) = (before, from_end(points, count, 2));
            }
            points[count] = new;
            (count, last, before) = (count + 1, new, last);
        }
        self.count = count;
    }

    /// For each of some nearer eyes, the point that stands highest, all as lists of x and of z. The
    /// points lie close together on the hull, so one walk each way finds them all.
    #[inline(always)]
    pub fn tangents<const N: usize>(&mut self, eyes: [&[f32; N]; 2]) -> [[f32; N]; 2] {
        let points = &self.points[..self.count];
        let Some(last) = points.len().checked_sub(1) else { return [[f32::NAN; N]; 2] };
        let start = self.touched.min(last);
        let mut found = [[points[start].x; N], [points[start].z; N]];
        let (mut nearest, mut farthest) = (start, start);
        while nearest < last && improve(&mut found, eyes, points[nearest + 1], points[nearest]) {
            nearest += 1;
        }
        while farthest > 0 && improve(&mut found, eyes, points[farthest - 1], points[farthest]) {
            farthest -= 1;
        }
        // The hull's nearest point stays the tangent while the ground falls away, as the hull grows.
        self.touched = match (nearest > start, nearest == last && farthest == start) {
            (_, true) => usize::MAX,
            (true, _) => nearest,
            _ => farthest,
        };
        found
    }
}

/// Gives `next` to each eye that sees it above `last`, and says whether any did.
#[inline(always)]
fn improve<const N: usize>(
    found: &mut [[f32; N]; 2],
    [xs, zs]: [&[f32; N]; 2],
    next: Point,
    last: Point,
) -> bool {
    let mut any = 0_u32;
    for lane in 0..N {
        let mask = if is_higher(Point { x: xs[lane], z: zs[lane] }, next, last) { u32::MAX } else { 0 };
        let blend = |new: f32, old: f32| f32::from_bits((new.to_bits() & mask) | (old.to_bits() & !mask));
        (found[0][lane], found[1][lane]) = (blend(next.x, found[0][lane]), blend(next.z, found[1][lane]));
        any |= mask;
    }
    any != 0
}

/// Whether `one` is seen above `other`.
#[inline(always)]
fn is_higher(eye: Point, one: Point, other: Point) -> bool {
    (one.z - eye.z) * (other.x - eye.x) > (other.z - eye.z) * (one.x - eye.x)
}

/// For `LANES` profiles of `N` evenly spaced heights, a bit for each height on its profile's own hull.
/// No other can be on a longer profile's hull.
#[inline(always)]
pub(super) fn own_hulls<const N: usize, const LANES: usize>(heights: &[[f32; LANES]; N]) -> [u32; LANES] {
    let per_steps: [f32; N] = std::array::from_fn(|steps| 1.0 / (steps + 1) as f32);
    let mut bits = [0; LANES];
    for (middle, here) in heights.iter().enumerate() {
        // Each slope is found twice, which is quicker than keeping it in memory.
        let (mut least_before, mut most_after) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        for (other, per_step) in heights[..middle].iter().rev().zip(&per_steps) {
            for lane in 0..LANES {
                least_before[lane] = lower(least_before[lane], (here[lane] - other[lane]) * per_step);
            }
        }
        for (other, per_step) in heights[middle + 1..].iter().zip(&per_steps) {
            for lane in 0..LANES {
                most_after[lane] = higher(most_after[lane], (other[lane] - here[lane]) * per_step);
            }
        }
        for lane in 0..LANES {
            bits[lane] |= u32::from(least_before[lane] > most_after[lane]) << middle;
        }
    }
    bits
}
