//! The surface rig: at rest on a body, with gravity up.

use glam::{DQuat, DVec3};
use perilune_core::FramePose;
use perilune_frames::{AzEl, LatLon, Pose};

use super::surroundings::{Globe, LOWEST_M, Surroundings};

#[derive(Clone, Debug)]
pub(super) struct Surface {
    /// None in a scene with no site, where +Y is up and there is no ground.
    pub globe: Option<Globe>,
    /// The position, and the heading as a level attitude. An azimuth would spin near a pole.
    level: Pose,
    pub pitch_deg: f64,
}

fn up_at(globe: Option<Globe>, point_m: DVec3) -> DVec3 {
    globe.map_or(DVec3::Y, |_| point_m.normalize_or(DVec3::Z))
}

/// The rotation from the local east, up and south to the ground's frame.
pub(super) fn local_axes(globe: Option<Globe>, point_m: DVec3) -> DQuat {
    globe.map_or(DQuat::IDENTITY, |_| LatLon::from_direction(point_m).local_axes())
}

impl Surface {
    /// Stands where `seen` is and looks the same way, without its roll.
    pub fn at(around: &Surroundings, globe: Option<Globe>, seen: FramePose) -> Self {
        let Pose { translation, rotation } =
            around.express(around.above_ground(globe, seen), around.ground_frame(globe));
        let (up, forward) = (up_at(globe, translation), rotation * DVec3::NEG_Z);
        let rise = forward.dot(up).clamp(-1.0, 1.0);
        // Looking straight down, ahead is the top of the picture.
        let ahead = if rise.abs() > 0.9999 { rotation * DVec3::Y * -rise } else { forward };
        let level = Pose::looking_to(translation, ahead.reject_from_normalized(up), up);
        Self { globe, level, pitch_deg: rise.asin().to_degrees() }
    }

    pub fn pose(&self, around: &Surroundings) -> FramePose {
        let pose = self.level * Pose::from_rotation(DQuat::from_rotation_x(self.pitch_deg.to_radians()));
        FramePose { frame: around.ground_frame(self.globe), pose }
    }

    pub fn azimuth_deg(&self) -> f64 {
        let axes = local_axes(self.globe, self.level.translation);
        AzEl::from_local(axes.conjugate() * self.level.rotation * DVec3::NEG_Z).azimuth_deg
    }

    pub fn look(&mut self, yaw_deg: f64, pitch_deg: f64) {
        self.level.rotation =
            (self.level.rotation * DQuat::from_rotation_y(-yaw_deg.to_radians())).normalize();
        self.pitch_deg = (self.pitch_deg + pitch_deg).clamp(-90.0, 90.0);
    }

    pub fn set_clearance(&mut self, around: &Surroundings, clearance_m: f64) {
        let point_m = &mut self.level.translation;
        match self.globe {
            Some(globe) => {
                let ground_m = around.ground_radius_m(globe, globe.fixed, *point_m);
                *point_m = up_at(self.globe, *point_m) * (ground_m + clearance_m);
            }
            None => point_m.y = clearance_m,
        }
    }

    /// Flies level along a great circle, and rises over whatever ground is in the way.
    pub fn fly(&mut self, around: &Surroundings, forward_m: f64, right_m: f64) {
        let Pose { translation, rotation } = self.level;
        let across_m = rotation * DVec3::new(right_m, 0.0, -forward_m);
        let Some(globe) = self.globe else {
            self.level.translation += across_m;
            return;
        };
        let (up, radius_m) = (up_at(self.globe, translation), translation.length());
        let arc = DQuat::from_scaled_axis(up.cross(across_m) / radius_m);
        let lowest_m = around.ground_radius_m(globe, globe.fixed, arc * up) + LOWEST_M;
        self.level = Pose::new(arc * up * radius_m.max(lowest_m), (arc * rotation).normalize());
    }
}
