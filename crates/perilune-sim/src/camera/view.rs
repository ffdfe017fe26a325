//! What scripts and the HUD read about the camera, and what they need to aim it.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{AppExt, Clock, Mission};
use perilune_frames::{AzEl, Code, Diagnostic, LatLon, Pose};
use serde::Serialize;
use serde_json::{Value, json};

use super::{BodyName, CameraState, rig::Rig, surface::local_axes, surroundings::Surroundings};

/// Whether the camera is down by the ground or out in space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraMode {
    /// The surface rig, or a prim's camera below the disengage altitude.
    Surface,
    /// The orbit rig, or a prim's camera above it.
    Orbit,
}

/// What holds the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RigKind {
    /// Fixed to the ground: at rest on it, or on a flight through keys.
    Surface,
    /// At rest among the stars.
    Orbit,
    /// At an offset from a prim.
    Follow,
    /// A `Camera` prim.
    Authored,
}

/// The camera's state: what a script's `camera()` gives.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CameraView {
    /// Surface or orbit.
    pub mode: CameraMode,
    /// What holds it.
    pub rig: RigKind,
    /// The path of the prim that it follows or looks through.
    pub target: Option<String>,
    /// The NAIF id of the body that it is at; none in a scene with no site.
    pub body: Option<i32>,
    /// Above the terrain, or above the body's reference radius where there is none.
    pub clearance_m: f64,
    /// From the body's centre.
    pub radius_m: f64,
    /// How far north of the body's centre the orbit rig looks.
    pub vertical_offset_m: f64,
    /// For the orbit rig its longitude in the body's `EclipticJ2000` frame, and otherwise the view's azimuth.
    pub yaw_deg: f64,
    /// For the orbit rig its latitude in the body's `EclipticJ2000` frame, and otherwise the view's elevation.
    pub pitch_deg: f64,
    /// The planetocentric latitude of the ground beneath it.
    pub latitude_deg: Option<f64>,
    /// The longitude of the ground beneath it.
    pub longitude_deg: Option<f64>,
    /// Its position in the site frame.
    pub position_m: [f64; 3],
    /// Its rotation in the site frame, as x, y, z, w. The camera looks along -Z.
    pub rotation: [f64; 4],
    /// Whether an orbit animation is under way.
    pub animating: bool,
    /// Whether any eased move is under way.
    pub moving: bool,
}

/// The camera's state in a world with a scene loaded.
pub fn view(world: &World) -> CameraView {
    let (around, mut state) = (Surroundings::of(world), world.resource::<CameraState>().clone());
    // A command may have moved the sky or a followed prim since the last tick.
    state.advance(&around, 0);
    let (seen, globe) = (state.seen, state.rig.globe(&around));
    let (grounded, at_site) =
        (around.express(seen, around.ground_frame(globe)), around.express(seen, around.frames.site));
    let gaze = AzEl::from_local(
        local_axes(globe, grounded.translation).conjugate() * grounded.rotation * DVec3::NEG_Z,
    );
    let (beneath, clearance_m) =
        (globe.map(|_| LatLon::from_direction(grounded.translation)), around.clearance_m(globe, seen));
    let is_high = globe.is_some() && clearance_m >= around.settings.surface_mode_disengage_altitude_m;
    let view = CameraView {
        mode: if is_high { CameraMode::Orbit } else { CameraMode::Surface },
        rig: RigKind::Surface,
        target: None,
        body: globe.map(|globe| globe.id.0),
        clearance_m,
        radius_m: grounded.translation.length(),
        vertical_offset_m: 0.0,
        yaw_deg: gaze.azimuth_deg,
        pitch_deg: gaze.elevation_deg,
        latitude_deg: beneath.map(|place| place.latitude_deg),
        longitude_deg: beneath.map(|place| place.longitude_deg),
        position_m: at_site.translation.to_array(),
        rotation: at_site.rotation.to_array(),
        animating: state.is_swinging(),
        moving: state.is_moving(),
    };
    match state.rig {
        Rig::Surface(_) if state.transit.is_some() => CameraView { mode: CameraMode::Surface, ..view },
        Rig::Surface(surface) => CameraView {
            mode: CameraMode::Surface,
            yaw_deg: surface.azimuth_deg(),
            pitch_deg: surface.pitch_deg,
            ..view
        },
        Rig::Orbit(orbit) => {
            let on_its_way = state.transit.is_some_and(|transit| transit.travels());
            let direction =
                if on_its_way { LatLon::from_direction(seen.pose.translation) } else { orbit.view.direction };
            CameraView {
                mode: CameraMode::Orbit,
                rig: RigKind::Orbit,
                radius_m: seen.pose.translation.length(),
                vertical_offset_m: orbit.view.vertical_offset_m,
                yaw_deg: direction.longitude_deg,
                pitch_deg: direction.latitude_deg,
                ..view
            }
        }
        Rig::Follow(follower) => CameraView { rig: RigKind::Follow, target: Some(follower.path), ..view },
        Rig::Authored(path) => CameraView { rig: RigKind::Authored, target: Some(path), ..view },
        Rig::Flight(flight) => CameraView { target: flight.target, ..view },
    }
}

fn site(world: &mut World, (): ()) -> Result<Value, Diagnostic> {
    let around = Surroundings::of(world);
    let (Some(site), Some(home)) = (around.mission.site, around.home()) else {
        return Err(Diagnostic::new(
            Code::Missing,
            "this scene has no site; set perilune:site:latitude and :longitude",
        ));
    };
    Ok(json!({
        "path": around.mission.scene.site.as_ref().map(|anchor| &around.mission.scene.prim(anchor.prim).path),
        "body": site.body.0,
        "latitude_deg": site.origin.place.latitude_deg,
        "longitude_deg": site.origin.place.longitude_deg,
        "height_m": site.origin.height_m,
        "inertial_position_m": around.express(around.at_site(Pose::IDENTITY), home.inertial).translation.to_array(),
    }))
}

fn body_position(world: &mut World, (target, centre): (BodyName, BodyName)) -> Result<[f64; 3], Diagnostic> {
    let epoch = world.resource::<Clock>().epoch();
    Ok(world.resource::<Mission>().ephemeris.state(target.0, centre.0, epoch)?.0.to_array())
}

pub(super) fn plugin(app: &mut App) {
    app.add_function("camera", |world, ()| Ok(view(world)))
        .add_function("site", site)
        .add_function("body_position", body_position);
}
