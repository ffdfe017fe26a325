//! The crests beyond a tile, with which each line's hull starts.

use super::hull::{Hull, Point};

/// Ground is first sampled at distances in this ratio.
const RATIO: f32 = 1.05;
/// The step round each crest found there is then halved this often.
const REFINEMENTS: usize = 3;
/// Beyond this many rows, neighbouring lines have their crests at the same distances,
const SHARED_ROWS: f32 = 200.0;
/// so one search serves this many of them.
pub(super) const SHARED_LINES: usize = 16;

#[derive(Default)]
pub(super) struct Outskirts {
    /// The distances of the first samples in rows, farthest first: those that lines share, and the rest.
    far_rows: Vec<f32>,
    near_rows: Vec<f32>,
    /// The far crests of the latest search.
    far: Hull,
    samples: Vec<Point>,
}

impl Outskirts {
    /// Sets the span of rows to search.
    pub fn span(&mut self, nearest: f32, farthest: f32) {
        let all = std::iter::successors(Some(farthest), |rows| Some(rows / RATIO));
        (self.far_rows, self.near_rows) =
            all.take_while(|rows| *rows > nearest * RATIO).partition(|rows| *rows > SHARED_ROWS);
    }

    /// Finds the far crests of one line for its neighbours too. `sample` gives the point so many rows past `origin`.
    pub fn search_far(&mut self, origin: f32, sample: impl Fn(f32) -> Point) {
        search(&mut self.far, &mut self.samples, &self.far_rows, origin, sample);
    }

    /// Starts the hull of a line beside that of the latest [`search_far`](Self::search_far).
    pub fn start(&mut self, hull: &mut Hull, origin: f32, sample: impl Fn(f32) -> Point) {
        search(hull, &mut self.samples, &self.near_rows, origin, &sample);
        let near_end = hull.points().first().map_or(origin, |crest| crest.x);
        let far = self.far.points().iter().filter(|crest| crest.x > near_end);
        self.samples.extend(far.map(|crest| sample(crest.x - origin)));
        self.samples.extend(hull.points());
        rebuild(hull, &mut self.samples);
    }
}

fn search(
    hull: &mut Hull,
    samples: &mut Vec<Point>,
    rows: &[f32],
    origin: f32,
    sample: impl Fn(f32) -> Point,
) {
    // Samples are taken before any joins the hull, so that none waits for the hull's branches.
    samples.extend(rows.iter().map(|&rows| sample(rows)));
    rebuild(hull, samples);
    let mut ratio = RATIO;
    for _ in 0..REFINEMENTS {
        ratio = ratio.sqrt();
        let mut sampled = f32::INFINITY;
        for &crest in hull.points() {
            let rows = crest.x - origin;
            // Neighbouring crests share the point between them.
            if rows * ratio * ratio < sampled {
                samples.push(sample(rows * ratio));
            }
            sampled = rows / ratio;
            samples.extend([crest, sample(sampled)]);
        }
        rebuild(hull, samples);
    }
}

fn rebuild(hull: &mut Hull, samples: &mut Vec<Point>) {
    hull.clear();
    hull.extend(samples.len(), samples.drain(..));
}
