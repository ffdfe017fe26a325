//! The orbit rig: at rest among the stars, looking at a body.

use std::collections::BTreeMap;

use glam::{DMat3, DQuat, DVec3};
use perilune_core::FramePose;
use perilune_frames::{BodyId, LatLon, Pose};

use super::{
    ease::Ease,
    surroundings::{Globe, Surroundings},
};

/// A place in orbit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OrbitView {
    /// In the body's `EclipticJ2000` frame: the yaw is its longitude, and the pitch its latitude.
    pub direction: LatLon,
    /// As chosen. The camera is lifted above this while high ground passes beneath.
    pub radius_m: f64,
    pub vertical_offset_m: f64,
}

/// The view of each body that the user last chose.
#[derive(Clone, Debug, Default)]
pub struct OrbitViewHistory(pub(super) BTreeMap<BodyId, OrbitView>);

impl OrbitViewHistory {
    /// The bodies of which a view is saved.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.0.keys().copied()
    }
}

/// How much of an orbit's view is the user's own choice.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Chosen {
    Nothing,
    Distance,
    Direction,
}

#[derive(Clone, Debug)]
pub(super) struct Orbit {
    pub globe: Globe,
    pub view: OrbitView,
    pub chosen: Chosen,
    pub swing: Option<Swing>,
}

/// A move along a great circle. The picture rolls evenly on the way, where keeping north up would
/// flip it over a pole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Swing {
    ease: Ease,
    from: DQuat,
    arc_rad: DVec3,
    roll_rad: f64,
    to: LatLon,
}

/// A direction with its yaw from -180 to 180.
pub(super) fn direction(yaw_deg: f64, pitch_deg: f64) -> LatLon {
    let longitude_deg =
        if yaw_deg.abs() <= 180.0 { yaw_deg } else { (yaw_deg + 180.0).rem_euclid(360.0) - 180.0 };
    LatLon { latitude_deg: pitch_deg.clamp(-90.0, 90.0), longitude_deg }
}

/// The shortest turn between two unit vectors, as a scaled axis. Opposite ones turn about `tie`.
pub(super) fn arc_between(from: DVec3, to: DVec3, tie: DVec3) -> DVec3 {
    let (across, along) = (from.cross(to), from.dot(to));
    let axis = if along < 0.0 && across.length() < 1e-9 { tie } else { across.normalize_or_zero() };
    axis * across.length().atan2(along)
}

/// Facing the centre from a direction, with north up.
fn facing_centre(direction: LatLon) -> DQuat {
    let [east, north, up] = direction.east_north_up();
    DQuat::from_mat3(&DMat3::from_cols(east, north, up)).normalize()
}

impl Swing {
    fn attitude(&self) -> DQuat {
        let share = self.ease.share();
        DQuat::from_scaled_axis(self.arc_rad * share)
            * self.from
            * DQuat::from_rotation_z(self.roll_rad * share)
    }
}

impl Orbit {
    /// On the line from the body's centre through `seen`, and at that distance.
    pub fn through(around: &Surroundings, globe: Globe, seen: FramePose) -> Self {
        let point_m = around.express(seen, globe.inertial).translation;
        let view = OrbitView {
            direction: LatLon::from_direction(point_m),
            radius_m: point_m.length(),
            vertical_offset_m: 0.0,
        };
        Self { globe, view, chosen: Chosen::Nothing, swing: None }
    }

    fn attitude(&self) -> DQuat {
        self.swing.map_or_else(|| facing_centre(self.view.direction), |swing| swing.attitude())
    }

    pub fn ground_radius_m(&self, around: &Surroundings) -> f64 {
        around.ground_radius_m(self.globe, self.globe.inertial, self.view.direction.up())
    }

    pub fn pose(&self, around: &Surroundings) -> FramePose {
        let floor_m = self.ground_radius_m(around) + around.settings.surface_mode_engage_altitude_m;
        let up = self.view.direction.up();
        let eye_m = up * self.view.radius_m.max(floor_m);
        let back = (eye_m - DVec3::Z * self.view.vertical_offset_m).normalize_or(up);
        let tilt = DQuat::from_scaled_axis(arc_between(up, back, DVec3::X));
        FramePose { frame: self.globe.inertial, pose: Pose::new(eye_m, (tilt * self.attitude()).normalize()) }
    }

    pub fn choose(&mut self, chosen: Chosen) {
        if chosen > self.chosen {
            self.chosen = chosen;
        }
    }

    pub fn look(&mut self, yaw_deg: f64, pitch_deg: f64) {
        let LatLon { latitude_deg, longitude_deg } = self.view.direction;
        self.view.direction = direction(longitude_deg + yaw_deg, latitude_deg + pitch_deg);
        self.choose(Chosen::Direction);
    }

    pub fn fly(&mut self, north_m: f64, east_m: f64) {
        let parallel_m = self.view.radius_m * self.view.direction.latitude_deg.to_radians().cos().max(0.01);
        self.look((east_m / parallel_m).to_degrees(), (north_m / self.view.radius_m).to_degrees());
    }

    pub fn swing_to(&mut self, to: LatLon, ease: Ease) {
        let from = self.attitude();
        let arc_rad = arc_between(from * DVec3::Z, to.up(), from * DVec3::Y);
        let right = (DQuat::from_scaled_axis(arc_rad) * from).conjugate() * facing_centre(to) * DVec3::X;
        self.swing = Some(Swing { ease, from, arc_rad, roll_rad: right.y.atan2(right.x), to });
        self.choose(Chosen::Direction);
        self.advance(0);
    }

    pub fn advance(&mut self, ticks: u64) {
        let Some(swing) = &mut self.swing else { return };
        swing.ease.advance(ticks);
        if swing.ease.is_over() {
            (self.view.direction, self.swing) = (swing.to, None);
        } else {
            self.view.direction = LatLon::from_direction(swing.attitude() * DVec3::Z);
        }
    }
}
