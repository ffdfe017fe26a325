//! Poses with velocities.

use std::ops::Mul;

use glam::DVec3;

use crate::Pose;

/// A pose and its rate of change, as an observer at rest in the parent frame sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Where it is.
    pub pose: Pose,
    /// Of the local origin, in metres a second along the parent's axes.
    pub velocity: DVec3,
    /// In radians a second about the parent's axes.
    pub angular_velocity: DVec3,
}

impl Motion {
    /// At rest at the parent's origin.
    pub const IDENTITY: Self = Self::at_rest(Pose::IDENTITY);

    /// A pose that is fixed in its parent.
    pub const fn at_rest(pose: Pose) -> Self {
        Self { pose, velocity: DVec3::ZERO, angular_velocity: DVec3::ZERO }
    }

    /// The steady motion that goes from one pose to another in `seconds`, as it arrives.
    pub fn between(from: Pose, to: Pose, seconds: f64) -> Self {
        let turn = to.rotation * from.rotation.conjugate();
        let short_way = if turn.w < 0.0 { -turn } else { turn };
        Self {
            pose: to,
            velocity: (to.translation - from.translation) / seconds,
            angular_velocity: short_way.to_scaled_axis() / seconds,
        }
    }

    /// This motion as seen from a moving, spinning observer with the same parent.
    pub fn relative_to(self, observer: Self) -> Self {
        let turn = observer.pose.rotation.conjugate();
        let offset = self.pose.translation - observer.pose.translation;
        let swept = observer.angular_velocity.cross(offset);
        Self {
            pose: self.pose.relative_to(observer.pose),
            velocity: turn * (self.velocity - observer.velocity - swept),
            angular_velocity: turn * (self.angular_velocity - observer.angular_velocity),
        }
    }

    /// The parent's motion in the local frame.
    pub fn inverse(self) -> Self {
        Self::IDENTITY.relative_to(self)
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.pose.is_finite() && self.velocity.is_finite() && self.angular_velocity.is_finite()
    }
}

impl Mul for Motion {
    type Output = Self;

    /// `parent * child` is the child's motion in the parent's parent, the parent's spin included.
    fn mul(self, child: Self) -> Self {
        let turn = self.pose.rotation;
        let swept = self.angular_velocity.cross(turn * child.pose.translation);
        Self {
            pose: self.pose * child.pose,
            velocity: self.velocity + swept + turn * child.velocity,
            angular_velocity: self.angular_velocity + turn * child.angular_velocity,
        }
    }
}
