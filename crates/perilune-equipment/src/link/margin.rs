//! How far a line of sight is from opening or closing, which bounds what can happen between two samples.
//!
//! Each condition of a link has a signed angle, and that angle can change no faster than certain
//! vectors turn. Where the angles at two instants together exceed that turn, no zero lies between
//! them: the exclusion test of Lipschitz root isolation. Elsewhere the interval is halved.

use glam::DVec3;

/// Allows for a curved path between two samples, and for a skyline that slopes by up to 60 degrees.
const SAFETY_FACTOR: f64 = 2.0;
/// Margins count as at least 0.01 degrees, so a target that creeps along the skyline costs nothing.
const LEAST_RAD: f64 = 1.75e-4;

/// One condition of a link at one instant.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    /// Positive while the condition is met.
    angle_rad: f64,
    /// The vectors whose turning changes that angle.
    levers: [DVec3; 2],
}

impl Margin {
    /// A condition that always holds.
    pub const MET: Self = Self { angle_rad: f64::INFINITY, levers: [DVec3::X; 2] };
    /// One that does not hold, whatever the geometry does.
    pub const FAILED: Self = Self { angle_rad: f64::NEG_INFINITY, ..Self::MET };
    /// One that was not worked out, as another had already failed.
    pub const UNKNOWN: Self = Self { angle_rad: 0.0, ..Self::MET };

    /// A condition that `is_met` or not, by about `angle_rad`.
    pub fn new(is_met: bool, angle_rad: f64, levers: [DVec3; 2]) -> Self {
        Self { angle_rad: if is_met { angle_rad.max(LEAST_RAD) } else { angle_rad.min(-LEAST_RAD) }, levers }
    }

    pub fn is_met(&self) -> bool {
        self.angle_rad >= 0.0
    }

    /// Whether the condition, met at both instants, could have failed between them.
    pub fn may_fail_before(&self, later: &Self) -> bool {
        self.angle_rad + later.angle_rad < self.reach_rad(later)
    }

    /// Whether the condition could hold at some time from this instant to the later one.
    pub fn may_hold_before(&self, later: &Self) -> bool {
        self.is_met() || later.is_met() || -(self.angle_rad + later.angle_rad) < self.reach_rad(later)
    }

    fn reach_rad(&self, later: &Self) -> f64 {
        let turn_rad = |(from, to): (DVec3, DVec3)| {
            from.distance(to) / from.length().min(to.length()).max(f64::MIN_POSITIVE)
        };
        SAFETY_FACTOR * self.levers.into_iter().zip(later.levers).map(turn_rad).sum::<f64>()
    }
}

/// How far above a sphere's limb a direction points, from an eye at `eye_m` from the sphere's centre.
pub(super) fn above_limb_rad(eye_m: DVec3, direction: DVec3, radius_m: f64) -> f64 {
    direction.angle_between(-eye_m) - (radius_m / eye_m.length()).min(1.0).asin()
}
