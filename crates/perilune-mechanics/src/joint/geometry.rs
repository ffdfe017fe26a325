//! A joint's coordinates, and how each changes as its two bodies move.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};
use perilune_frames::Pose;

use super::freedom::Coordinate;
use crate::screw::Screw;

/// Keeps a gimbal's rates finite where its middle angle is square.
const LEAST_COSINE: f64 = 0.05;
/// Below this an angle is its own sine and tangent, to 4e-13. A locked one always is.
const SMALL_ANGLE: f64 = 1e-4;

/// A joint's two frames as they stand.
pub(super) struct Geometry {
    axes: [DVec3; 3],
    /// The second frame's axes in the first's.
    relative: DMat3,
    gap: DVec3,
    /// The second frame's origin.
    pivot: DVec3,
    /// The gimbal's X and Y axes after its outer turn alone.
    yawed: [DVec3; 2],
    secant_of_pitch: f64,
}

impl Geometry {
    pub fn new(frames: [Pose; 2]) -> Self {
        let DMat3 { x_axis, y_axis, z_axis } = DMat3::from_quat(frames[0].rotation);
        let relative = DMat3::from_quat(frames[0].rotation.conjugate() * frames[1].rotation);
        let (level, pivot) = (relative.x_axis.truncate(), frames[1].translation);
        let secant = level.length_recip();
        let heading = if secant.is_finite() { level * secant } else { glam::DVec2::X };
        Self {
            axes: [x_axis, y_axis, z_axis],
            relative,
            gap: pivot - frames[0].translation,
            pivot,
            yawed: [x_axis * heading.x + y_axis * heading.y, y_axis * heading.x - x_axis * heading.y],
            secant_of_pitch: secant.min(LEAST_COSINE.recip()),
        }
    }

    /// The axis along or about which the second body changes a slide or a turn, and no other.
    pub fn axis(&self, coordinate: Coordinate) -> DVec3 {
        let ([x, y, z], forward) = (self.axes, self.relative.x_axis);
        match coordinate {
            Coordinate::Slide(axis) => self.axes[axis],
            Coordinate::Turn(1) => self.yawed[1],
            Coordinate::Turn(2) => z,
            _ => x * forward.x + y * forward.y + z * forward.z,
        }
    }

    /// The twist of the second body that changes a slide or a turn at a unit rate, and no other.
    pub fn twist(&self, coordinate: Coordinate) -> Screw {
        match coordinate {
            Coordinate::Slide(axis) => Screw::new(self.axes[axis], DVec3::ZERO),
            turn => self.turning(self.axis(turn)),
        }
    }

    /// The twist of a unit spin about an axis through the joint.
    pub fn turning(&self, axis: DVec3) -> Screw {
        Screw::moving(DVec3::ZERO, axis, self.pivot)
    }

    /// The coordinate's value, taking the whole turns nearest to `last`, and its gradient: the wrench that
    /// turns the second body's twist, less the first's, into the coordinate's rate.
    #[inline(always)]
    pub fn measure(&self, coordinate: Coordinate, last: f64) -> (f64, Screw) {
        let along = |direction: DVec3| Screw::push(direction, self.pivot);
        let about = |axis: DVec3| Screw::new(DVec3::ZERO, axis);
        let angle = |sin: f64, cos: f64| {
            let angle = if sin.abs() < SMALL_ANGLE * cos { sin / cos } else { sin.atan2(cos) };
            if (angle - last).abs() < PI { angle } else { angle + TAU * ((last - angle) / TAU).round() }
        };
        let (forward, [yawed_x, yawed_y]) = (self.relative.x_axis, self.yawed);
        match coordinate {
            Coordinate::Slide(axis) => (self.gap.dot(self.axes[axis]), along(self.axes[axis])),
            Coordinate::Distance => (self.gap.length(), along(self.gap.normalize_or(self.axes[0]))),
            Coordinate::Turn(0) => {
                (angle(self.relative.y_axis.z, self.relative.z_axis.z), about(yawed_x * self.secant_of_pitch))
            }
            Coordinate::Turn(1) if forward.z.abs() < SMALL_ANGLE => (-forward.z, about(yawed_y)),
            Coordinate::Turn(1) => (-forward.z.clamp(-1.0, 1.0).asin(), about(yawed_y)),
            Coordinate::Turn(_) => (
                angle(forward.y, forward.x),
                about(self.axes[2] - yawed_x * (forward.z * self.secant_of_pitch)),
            ),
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
