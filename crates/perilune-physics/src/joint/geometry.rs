//! A joint's coordinates, and how each changes as its two bodies move.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};
use perilune_frames::Pose;

use super::freedom::Coordinate;

/// Keeps a gimbal's rates finite where its middle angle is square.
const LEAST_COSINE: f64 = 0.05;

/// A linear and an angular part: a velocity, an impulse, or what turns a velocity into a rate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Screw(pub [f64; 6]);

impl Screw {
    pub fn new(linear: DVec3, angular: DVec3) -> Self {
        Self([linear.x, linear.y, linear.z, angular.x, angular.y, angular.z])
    }

    /// A push along `direction` at `lever` from the centre of mass.
    pub fn push(direction: DVec3, lever: DVec3) -> Self {
        Self::new(direction, lever.cross(direction))
    }

    pub fn parts(&self) -> (DVec3, DVec3) {
        let [x, y, z, roll, pitch, yaw] = self.0;
        (DVec3::new(x, y, z), DVec3::new(roll, pitch, yaw))
    }

    pub fn dot(&self, other: &Self) -> f64 {
        let (a, b) = (&self.0, &other.0);
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]
    }

    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        let ([a, b, c, d, e, f], by) = (self.0, &other.0);
        self.0 = [
            a + by[0] * scale,
            b + by[1] * scale,
            c + by[2] * scale,
            d + by[3] * scale,
            e + by[4] * scale,
            f + by[5] * scale,
        ];
    }
}

/// A joint's two frames as they stand.
pub(super) struct Geometry {
    axes: [DVec3; 3],
    /// The second frame's axes in the first's.
    relative: DMat3,
    gap: DVec3,
    /// From each body's centre of mass to the second frame's origin.
    levers: [DVec3; 2],
    /// The gimbal's outer angle, and its X and Y axes after that turn alone.
    yaw: (f64, DVec3, DVec3),
}

impl Geometry {
    pub fn new(frames: [Pose; 2], centres: [DVec3; 2]) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = DMat3::from_quat(frames[0].rotation);
        let relative = DMat3::from_quat(frames[0].rotation.conjugate() * frames[1].rotation);
        let heading = relative.x_axis.truncate().normalize_or(glam::DVec2::X);
        let origin = frames[1].translation;
        Self {
            axes: [x_axis, y_axis, z_axis],
            relative,
            gap: origin - frames[0].translation,
            levers: [origin - centres[0], origin - centres[1]],
            yaw: (
                heading.to_angle(),
                x_axis * heading.x + y_axis * heading.y,
                y_axis * heading.x - x_axis * heading.y,
            ),
        }
    }

    /// The axis along or about which the second body changes a slide or a turn, and no other.
    pub fn axis(&self, coordinate: Coordinate) -> DVec3 {
        let ([x, y, z], forward) = (self.axes, self.relative.x_axis);
        match coordinate {
            Coordinate::Slide(axis) => self.axes[axis],
            Coordinate::Turn(1) => self.yaw.2,
            Coordinate::Turn(2) => z,
            _ => x * forward.x + y * forward.y + z * forward.z,
        }
    }

    /// The coordinate's value, taking the whole turns nearest to `last`, and its gradient for each body.
    pub fn measure(&self, coordinate: Coordinate, last: f64) -> (f64, [Screw; 2]) {
        let along = |direction: DVec3| {
            [Screw::push(-direction, self.levers[0]), Screw::push(direction, self.levers[1])]
        };
        let about = |axis: DVec3| [Screw::new(DVec3::ZERO, -axis), Screw::new(DVec3::ZERO, axis)];
        let unwrapped = |angle: f64| last + (angle - last + PI).rem_euclid(TAU) - PI;
        let (forward, (yaw, yawed_x, yawed_y)) = (self.relative.x_axis, self.yaw);
        let cos_pitch = || (1.0 - forward.z * forward.z).max(LEAST_COSINE * LEAST_COSINE).sqrt();
        match coordinate {
            Coordinate::Slide(axis) => (self.gap.dot(self.axes[axis]), along(self.axes[axis])),
            Coordinate::Distance => (self.gap.length(), along(self.gap.normalize_or(self.axes[0]))),
            Coordinate::Turn(0) => (
                unwrapped(self.relative.y_axis.z.atan2(self.relative.z_axis.z)),
                about(yawed_x / cos_pitch()),
            ),
            Coordinate::Turn(1) => (-forward.z.clamp(-1.0, 1.0).asin(), about(yawed_y)),
            Coordinate::Turn(_) => {
                (unwrapped(yaw), about(self.axes[2] - yawed_x * (forward.z / cos_pitch())))
            }
            Coordinate::Cone([toward_y, toward_z]) => {
                let lean = glam::DVec2::new(forward.y, forward.z).normalize_or(glam::DVec2::X);
                let edge = (lean.x / toward_y).hypot(lean.y / toward_z).recip();
                (
                    forward.x.clamp(-1.0, 1.0).acos() - edge,
                    about(self.axes[2] * lean.x - self.axes[1] * lean.y),
                )
            }
        }
    }
}
