//! Finds the skyline along one great circle.
//!
//! A point on the ray is named by `t = tan(arc / 2)`, which makes its direction and its elevation
//! rational. The ray passes over whatever the ceilings prove hidden and walks the rest, visiting
//! each line between pixel centres, since that is where a bilinear surface has its crests.

use glam::DVec3;
use perilune_frames::LatLon;

use crate::{
    GroundSource, Horizon, Skyline, Terrain,
    layer::{Sample, Stack},
};

/// An eye this little beneath the ground is taken to be on it.
const BURIAL_M: f64 = 0.5;
/// The longest step, as a share of the distance from the eye.
const LONGEST_STEP: f64 = 0.25;
/// The shortest step through synthetic detail, likewise.
const DETAIL_STEP: f64 = 0.02;
/// Synthetic ground is rarely steeper than this, so a ray far above it takes longer steps.
const DETAIL_SLOPE: f64 = 0.5;
/// The shortest step that the errors of a model call for, as a share of the distance from the eye.
const ERROR_STEP: f64 = 0.005;
/// Steps walked between attempts to pass over ground.
const STRETCH: usize = 4;
/// Near a pole one step can cross hundreds of meridians; at most this many are visited.
const CROSSINGS: f64 = 8.0;

impl Terrain {
    /// The skyline's elevation at one azimuth from a body-fixed position: -90 where no ground lies
    /// that way, and 90 from underground.
    pub fn horizon_elevation_deg(&self, eye_fixed_m: DVec3, azimuth_deg: f64) -> f64 {
        self.horizon(eye_fixed_m, azimuth_deg).elevation_deg
    }

    /// The skyline at one azimuth, with its distance and the data that sets it.
    pub fn horizon(&self, eye_fixed_m: DVec3, azimuth_deg: f64) -> Horizon {
        Eye::new(self, eye_fixed_m).horizon(azimuth_deg)
    }

    /// The angle by which a unit vector clears the skyline from a body-fixed position, kept within `reach_rad`
    /// either way. It walks the same ray as [`horizon`](Self::horizon), and stops once the answer is known.
    #[doc(hidden)]
    pub fn clearance_rad(&self, eye_fixed_m: DVec3, toward: DVec3, reach_rad: f64) -> f64 {
        let eye = Eye::new(self, eye_fixed_m);
        if eye.buried || !eye.height_m.is_finite() {
            return if eye.buried { -reach_rad } else { reach_rad };
        }
        let elevation_rad = toward.dot(eye.up).clamp(-1.0, 1.0).asin();
        let [tangent, enough] =
            [-reach_rad, reach_rad].map(|side| (elevation_rad + side).clamp(-1.57, 1.57).tan());
        let heading = toward.reject_from_normalized(eye.up).normalize_or(eye.north);
        let mut ray = Ray {
            eye: &eye,
            heading,
            best: Crest { tangent, t: 0.0, source: GroundSource::Nothing },
            enough,
        };
        ray.search();
        match ray.best.source {
            GroundSource::Nothing => reach_rad,
            _ => (elevation_rad - ray.best.tangent.atan()).max(-reach_rad),
        }
    }

    /// The skyline at `azimuths` even steps clockwise from north.
    pub fn skyline(&self, eye_fixed_m: DVec3, azimuths: usize) -> Skyline {
        let eye = Eye::new(self, eye_fixed_m);
        Skyline {
            horizons: (0..azimuths)
                .map(|index| eye.horizon(index as f64 * 360.0 / azimuths as f64))
                .collect(),
        }
    }
}

struct Eye<'a> {
    terrain: &'a Terrain,
    stack: Stack<'a>,
    east: DVec3,
    north: DVec3,
    up: DVec3,
    height_m: f64,
    buried: bool,
    /// The span of `t` in which the skyline can lie.
    near: f64,
    far: f64,
}

impl<'a> Eye<'a> {
    pub fn new(terrain: &'a Terrain, position_m: DVec3) -> Self {
        let [east, north, up] = LatLon::from_direction(position_m).east_north_up();
        let radius_m = terrain.radius_m();
        let given_m = position_m.length() - radius_m;
        let ground_m = terrain.height_along(up).unwrap_or(f64::NEG_INFINITY);
        let height_m = given_m.max(ground_m);
        let clearance_m = if ground_m.is_finite() { height_m - ground_m } else { 0.0 };
        let near_m = (0.1 * clearance_m).max(1e-3 * terrain.resolution_m(up)).max(0.01);
        // The highest ground shows over the lowest from no farther than this.
        let (lowest_m, highest_m) = terrain.height_range_m();
        let arc_to = |top_m: f64| ((radius_m + lowest_m) / (radius_m + top_m)).min(1.0).acos();
        let far = ((arc_to(height_m) + arc_to(highest_m)) / 2.0).tan();
        let near = (near_m / (2.0 * radius_m)).min(far / 100.0).max(1e-10);
        let buried = given_m < ground_m - BURIAL_M;
        Self { terrain, stack: terrain.stack(), east, north, up, height_m, buried, near, far: far.max(1e-3) }
    }

    pub fn horizon(&self, azimuth_deg: f64) -> Horizon {
        let nowhere = |elevation_deg, source| Horizon { elevation_deg, distance_m: 0.0, source };
        if self.buried {
            return nowhere(90.0, GroundSource::Overhead);
        }
        if !(self.up.is_finite() && self.height_m.is_finite() && azimuth_deg.is_finite()) {
            return nowhere(-90.0, GroundSource::Nothing);
        }
        let (sin, cos) = azimuth_deg.to_radians().sin_cos();
        let best = Crest { tangent: f64::NEG_INFINITY, t: 0.0, source: GroundSource::Nothing };
        let mut ray =
            Ray { eye: self, heading: self.east * sin + self.north * cos, best, enough: f64::INFINITY };
        ray.search();
        Horizon {
            elevation_deg: ray.best.tangent.atan().to_degrees(),
            distance_m: 2.0 * self.terrain.radius_m() * ray.best.t.atan(),
            source: ray.best.source,
        }
    }

    /// The tangent of the elevation of ground of this height at `t`.
    #[inline]
    fn tangent(&self, height_m: f64, t: f64) -> f64 {
        let radius_m = self.terrain.radius_m();
        let rise_m = (height_m - self.height_m) - t * t * (2.0 * radius_m + height_m + self.height_m);
        rise_m / (2.0 * (radius_m + height_m) * t)
    }

    /// Where level ground of this height stands highest in the sky.
    fn limb(&self, height_m: f64) -> f64 {
        ((self.height_m - height_m).max(0.0) / (2.0 * self.terrain.radius_m() + self.height_m + height_m))
            .sqrt()
    }
}

/// The highest point in the sky so far.
#[derive(Clone, Copy)]
struct Crest {
    tangent: f64,
    t: f64,
    source: GroundSource,
}

struct Ray<'a> {
    eye: &'a Eye<'a>,
    heading: DVec3,
    best: Crest,
    /// A tangent past which the skyline's height does not matter.
    enough: f64,
}

impl Ray<'_> {
    fn search(&mut self) {
        let eye = self.eye;
        if eye.terrain.height_range_m() == (0.0, 0.0) && eye.stack.layers.is_empty() {
            self.visit(eye.limb(0.0).max(1e-15));
            return;
        }
        // A rough answer first, so that more of the ground is provably hidden.
        let mut t = eye.near;
        while t < eye.far && self.enough.is_infinite() {
            self.visit(t);
            t *= 1.7;
        }
        let (mut t, mut span) = (eye.near, eye.near);
        let mut last = Some(self.visit(t));
        let mut stretch = span;
        while t < eye.far && !self.is_hidden(eye.terrain.height_range_m().1, t, eye.far) {
            if self.best.tangent >= self.enough {
                return;
            }
            if span > stretch {
                let ceiling_m = eye.stack.ceiling_m(self.direction(t + span / 2.0), span);
                if self.is_hidden(ceiling_m + eye.terrain.error_bound_m(), t, t + span) {
                    (t, span, last) = (t + span, span * 2.0, None);
                } else {
                    span /= 2.0;
                }
                continue;
            }
            let (start, mut sample) = (t, last.unwrap_or_else(|| self.visit(t)));
            for _ in 0..STRETCH {
                (t, sample) = self.step(t, sample);
            }
            (stretch, last) = (t - start, Some(sample));
            // Beside the eye a ceiling, which spans several pixels, proves nothing.
            span = if self.length(sample.resolution_m) > t { stretch } else { 1.5 * stretch };
        }
        self.polish();
    }

    /// The span of `t` for a length on the ground.
    #[inline]
    fn length(&self, length_m: f64) -> f64 {
        length_m / (2.0 * self.eye.terrain.radius_m())
    }

    #[inline]
    fn direction(&self, t: f64) -> DVec3 {
        (self.eye.up * (1.0 - t * t) + self.heading * (2.0 * t)) * (1.0 + t * t).recip()
    }

    /// The span of `t` for half a pixel of the data, or of its errors while they are near enough to show.
    #[inline]
    fn half_pixel(&self, t: f64, sample: Sample) -> f64 {
        let measured = self.length(sample.resolution_m / 2.0);
        self.eye.terrain.errors().map_or(measured, |errors| {
            measured.min(self.length(errors.resolution_m() / 2.0).max(ERROR_STEP * t))
        })
    }

    fn is_hidden(&self, ceiling_m: f64, from: f64, to: f64) -> bool {
        ceiling_m == f64::NEG_INFINITY
            || self.eye.tangent(ceiling_m, self.eye.limb(ceiling_m).max(from).min(to)) <= self.best.tangent
    }

    fn visit(&mut self, t: f64) -> Sample {
        let up = self.direction(t);
        let mut sample = self.eye.terrain.sample(up);
        if let Some(detail) = self.eye.terrain.detail().filter(|_| !sample.height_m.is_nan()) {
            // Detail much smaller than the steps subtends under 0.02 degrees.
            let spacing_m = 0.15 * DETAIL_STEP * t / self.length(1.0);
            sample.height_m += detail.soil(up, spacing_m, sample.resolution_m).height_m
                + detail.rock_height_m(up, 3.0 * spacing_m, sample.resolution_m);
        }
        let tangent = self.eye.tangent(sample.height_m, t);
        if tangent > self.best.tangent {
            self.best = Crest { tangent, t, source: sample.source };
        }
        sample
    }

    fn step(&mut self, from: f64, start: Sample) -> (f64, Sample) {
        let half_pixel = self.half_pixel(from, start) * (1.0 + from * from);
        if self.eye.terrain.is_synthetic() {
            let clearance = (self.best.tangent - self.eye.tangent(start.height_m, from)) * from;
            let shortest = half_pixel.min(DETAIL_STEP * from);
            let clear = if clearance.is_finite() { clearance / DETAIL_SLOPE } else { 0.0 };
            let to = from + clear.min(LONGEST_STEP * from).max(shortest);
            return (to, self.visit(to));
        }
        let to = from + half_pixel.min(LONGEST_STEP * from);
        let end = self.visit(to);
        if start.lattice != end.lattice || start.height_m.is_nan() != end.height_m.is_nan() {
            self.visit_edge((from, start), to);
        } else {
            for axis in 0..2 {
                self.visit_crossings((from, start.pixel[axis]), (to, end.pixel[axis]));
            }
        }
        (to, end)
    }

    /// Visits the whole numbers that one pixel coordinate passes between two points.
    fn visit_crossings(&mut self, (from, first): (f64, f64), (to, second): (f64, f64)) {
        let (low, high) = (first.min(second), first.max(second));
        let stride = ((high - low) / CROSSINGS).max(1.0) as i32;
        let mut line = f64::from((low + 1.0) as i32);
        while line < high {
            self.visit(from + (to - from) * (line - first) / (second - first));
            line += f64::from(stride);
        }
    }

    /// Closes in on the edge of a model or of a hole.
    fn visit_edge(&mut self, (mut from, start): (f64, Sample), mut to: f64) {
        for _ in 0..10 {
            let middle = (from + to) / 2.0;
            let sample = self.visit(middle);
            if sample.lattice == start.lattice && sample.height_m.is_nan() == start.height_m.is_nan() {
                from = middle;
            } else {
                to = middle;
            }
        }
    }

    /// Climbs from the best point, which may lie beside a smooth crest.
    fn polish(&mut self) {
        if self.best.source == GroundSource::Nothing {
            return;
        }
        let half_pixel = self.half_pixel(self.best.t, self.eye.stack.sample(self.direction(self.best.t)));
        let share = if self.eye.terrain.is_synthetic() { DETAIL_STEP } else { LONGEST_STEP };
        let mut reach = half_pixel.min(share * self.best.t);
        for _ in 0..6 {
            reach /= 2.0;
            let centre = self.best.t;
            self.visit(centre + reach);
            if self.best.t == centre {
                self.visit((centre - reach).max(self.eye.near));
            }
        }
    }
}
