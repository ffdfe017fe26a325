//! A path through places and times, kept in few points.

use glam::DVec3;
use perilune_sky::Epoch;

/// Shorter moves are a suspension settling, and add nothing to the distance.
const LEAST_STEP_M: f64 = 0.05;
/// A prim is this near to where steady motion between two points of its simplified path would have it.
const TOLERANCE_M: f64 = 0.1;
/// A corner or a start is placed no more finely than this.
const SHORTEST_STEP_S: f64 = 0.25;
/// Past this many points a path is simplified as it grows, which bounds the memory of a long run.
const MOST_KEPT: usize = 1 << 17;

/// Where a prim was at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::jobs) struct Fix {
    pub elapsed_s: f64,
    pub epoch: Epoch,
    /// In the site frame.
    pub point_m: DVec3,
}

impl Fix {
    /// How far it is from where steady motion between two others would be at its time.
    fn offset_m(&self, from: &Self, to: &Self) -> f64 {
        // The clock may have stood still meanwhile.
        let (span_s, chord_m) = (to.elapsed_s - from.elapsed_s, to.point_m - from.point_m);
        let share = if span_s > 0.0 {
            (self.elapsed_s - from.elapsed_s) / span_s
        } else {
            (self.point_m - from.point_m).dot(chord_m) / chord_m.length_squared().max(f64::MIN_POSITIVE)
        };
        self.point_m.distance(from.point_m + chord_m * share.clamp(0.0, 1.0))
    }
}

#[derive(Default)]
pub(in crate::jobs) struct Path {
    fixes: Vec<Fix>,
    /// The newest fix, while it is too near the last to be kept.
    resting: Option<Fix>,
    length_m: f64,
}

impl Path {
    /// The distance travelled, measured before any point was dropped.
    pub fn length_m(&self) -> f64 {
        self.length_m
    }

    fn newest(&self) -> Option<Fix> {
        self.resting.or(self.fixes.last().copied())
    }

    /// Whether two paths begin within this distance of each other, and end within it too.
    pub(super) fn ends_near(&self, other: &Self, distance_m: f64) -> bool {
        let ends = |path: &Self| [path.fixes.first().copied(), path.newest()].into_iter().flatten();
        ends(self).zip(ends(other)).all(|(a, b)| a.point_m.distance(b.point_m) < distance_m)
    }

    pub(super) fn add(&mut self, fix: Fix) {
        let step_m = self.fixes.last().map(|last| last.point_m.distance(fix.point_m));
        if step_m.is_some_and(|step_m| step_m < LEAST_STEP_M) {
            self.resting = Some(fix);
            return;
        }
        self.length_m += step_m.unwrap_or(0.0);
        // The end of a halt is a point of its own, or the prim would seem to have crept throughout it.
        self.fixes.extend(self.resting.take().into_iter().chain([fix]));
        if self.fixes.len() > MOST_KEPT {
            self.fixes = self.simplified(MOST_KEPT / 2);
        }
    }

    /// Extends the path to `end`, through as many points as its bends, starts and stops call for.
    pub(super) fn trace_to(&mut self, end: Fix, point_at: &dyn Fn(Epoch) -> Option<DVec3>) {
        if let Some(start) = self.newest()
            && let half_s = (end.elapsed_s - start.elapsed_s) / 2.0
            && 2.0 * half_s > SHORTEST_STEP_S
            && let epoch = end.epoch.plus_s(-half_s)
            && let Some(point_m) = point_at(epoch)
            && let middle = (Fix { elapsed_s: end.elapsed_s - half_s, epoch, point_m })
            && middle.offset_m(&start, &end) > TOLERANCE_M / 4.0
        {
            self.trace_to(middle, point_at);
            return self.trace_to(end, point_at);
        }
        self.add(end);
    }

    /// Its points, less those that the rest foretell. The tolerance is widened until at most `most` are left.
    pub fn simplified(&self, most: usize) -> Vec<Fix> {
        let mut fixes: Vec<Fix> = self.fixes.iter().copied().chain(self.resting).collect();
        let mut tolerance_m = TOLERANCE_M;
        loop {
            fixes = simplify(&fixes, tolerance_m);
            if fixes.len() <= most {
                return fixes;
            }
            tolerance_m *= 2.0;
        }
    }
}

/// The Douglas-Peucker algorithm, with each distance taken between places at the same time, so that halts
/// and changes of speed are kept as well as corners.
fn simplify(fixes: &[Fix], tolerance_m: f64) -> Vec<Fix> {
    let mut kept = Vec::from_iter(fixes.first().copied());
    let mut waiting = Vec::from_iter((fixes.len() > 1).then_some(fixes));
    while let Some(span @ [from, between @ .., to]) = waiting.pop() {
        let offsets_m = between.iter().map(|fix| fix.offset_m(from, to)).zip(1..);
        match offsets_m.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(offset_m, _)| *offset_m > tolerance_m) {
            Some((_, farthest)) => waiting.extend([&span[farthest..], &span[..=farthest]]),
            None => kept.push(*to),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// East at 1 m/s for 100 s, a halt of 300 s, and then north.
    fn corner_with_a_halt(time_s: f64) -> DVec3 {
        DVec3::new(time_s.min(100.0), 0.0, -(time_s - 400.0).max(0.0))
    }

    #[test]
    fn one_long_step_is_traced_to_its_corner_and_its_halt() {
        let (start, mut path) = (Epoch::default(), Path::default());
        for elapsed_s in [0.0, 600.0] {
            let end =
                Fix { elapsed_s, epoch: start.plus_s(elapsed_s), point_m: corner_with_a_halt(elapsed_s) };
            path.trace_to(end, &|epoch| Some(corner_with_a_halt(epoch.since_s(start))));
        }
        let times_s: Vec<_> = path.simplified(100).iter().map(|fix| fix.elapsed_s.round()).collect();
        assert_eq!(times_s, [0.0, 100.0, 400.0, 600.0]);
        assert!((path.length_m() - 300.0).abs() < 0.01, "{}", path.length_m());
    }
}
