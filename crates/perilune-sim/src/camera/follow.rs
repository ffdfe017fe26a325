//! The follow rig: at a fixed offset from a prim, with gravity up.

use glam::{DQuat, DVec3};
use perilune_core::FramePose;
use perilune_frames::{AzEl, Pose};

use super::{orbit::arc_between, surroundings::Surroundings};

pub(super) const NEAREST_M: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Follower {
    pub path: String,
    pub distance_m: f64,
    /// The direction of view, from the heading.
    pub yaw_deg: f64,
    pub pitch_deg: f64,
    /// None to turn with the prim.
    pub heading_deg: Option<f64>,
}

/// The site's axes, tipped to the vertical at a point. Unlike east and north, they hold steady at a pole.
fn level_axes(around: &Surroundings, point_m: DVec3) -> DQuat {
    around.mission.site.map_or(DQuat::IDENTITY, |site| {
        let up = (point_m + DVec3::Y * site.pose.translation.length()).normalize_or(DVec3::Y);
        DQuat::from_scaled_axis(arc_between(DVec3::Y, up, DVec3::X))
    })
}

/// Where a prim's `forward` axis points, as an azimuth in those axes.
pub(super) fn heading_deg(around: &Surroundings, target: Pose, forward: DVec3) -> f64 {
    AzEl::from_local(level_axes(around, target.translation).conjugate() * target.rotation * forward)
        .azimuth_deg
}

impl Follower {
    /// None once the prim has gone.
    pub fn pose(&self, around: &Surroundings) -> Option<FramePose> {
        let (target, forward) = around.followed(&self.path)?;
        let yaw_deg = self.yaw_deg + self.heading_deg.unwrap_or_else(|| heading_deg(around, target, forward));
        let level = level_axes(around, target.translation) * DQuat::from_rotation_y(-yaw_deg.to_radians());
        let rotation = level * DQuat::from_rotation_x(self.pitch_deg.to_radians());
        let wanted =
            around.at_site(Pose::new(target.translation + rotation * DVec3::Z * self.distance_m, rotation));
        let lifted = around.above_ground(around.home(), wanted);
        let eye_m = lifted.pose.translation;
        let aimed =
            || around.at_site(Pose::looking_to(eye_m, target.translation - eye_m, rotation * DVec3::Y));
        Some(if lifted == wanted { wanted } else { aimed() })
    }

    pub fn look(&mut self, yaw_deg: f64, pitch_deg: f64) {
        self.yaw_deg = (self.yaw_deg + yaw_deg) % 360.0;
        self.pitch_deg = (self.pitch_deg + pitch_deg).clamp(-90.0, 90.0);
    }
}
