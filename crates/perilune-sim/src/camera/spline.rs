//! A curve through timed points that starts and ends at rest, and does not overshoot.

use glam::DVec3;

/// A cubic Hermite spline. Its velocities are those of the parabola through each point and its neighbours, limited as
/// Fritsch and Carlson (1980) limit them, so that two equal points in a row are a hold.
#[derive(Debug)]
pub(super) struct Spline {
    points: Vec<(f64, DVec3)>,
    velocities: Vec<DVec3>,
}

impl Spline {
    /// There is at least one point, and their times rise.
    pub fn through(points: Vec<(f64, DVec3)>) -> Self {
        let inner = points.array_windows().map(|&[(before_s, before), (at_s, here), (after_s, after)]| {
            let (arriving, leaving) =
                ((here - before) / (at_s - before_s), (after - here) / (after_s - at_s));
            let velocity = arriving.lerp(leaving, (at_s - before_s) / (after_s - before_s));
            velocity.clamp_length_max(3.0 * arriving.length().min(leaving.length()))
        });
        Self { velocities: [DVec3::ZERO].into_iter().chain(inner).chain([DVec3::ZERO]).collect(), points }
    }

    pub fn at(&self, seconds: f64) -> DVec3 {
        let next = self.points.partition_point(|(at_s, _)| *at_s <= seconds).max(1);
        let ((from_s, from), Some(&(to_s, to))) = (self.points[next - 1], self.points.get(next)) else {
            return self.points[next - 1].1;
        };
        let (span_s, done) = (to_s - from_s, ((seconds - from_s) / (to_s - from_s)).max(0.0));
        let bend = (self.velocities[next - 1] * (1.0 - done) - self.velocities[next] * done)
            * span_s
            * done
            * (1.0 - done);
        from.lerp(to, done * done * (3.0 - 2.0 * done)) + bend
    }
}
