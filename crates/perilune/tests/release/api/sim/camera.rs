//! `perilune::sim::camera` in release 0.1.

use std::{fmt::Debug, path::PathBuf};

use bevy::{
    ecs::component::Mutable,
    prelude::{Component, Entity, Resource, World},
};
use glam::DVec3;
use perilune::{
    frames::BodyId,
    scene::Camera,
    sim::{SimCommand, SimError, camera::*},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

literals! {
    Follow {
        path: String, distance_m: Option<f64>, yaw_deg: Option<f64>, pitch_deg: Option<f64>, chase: bool,
    }
    LookThrough { path: String, duration_s: Option<f64> }
    PlaceCamera { position_m: [f64; 3], look_at_m: [f64; 3], duration_s: Option<f64> }
    ReleaseAvatar {}
    AnimateOrbitCameraDirection { yaw_deg: f64, pitch_deg: f64, duration_s: Option<f64> }
    OrbitBody { body: BodyName, duration_s: Option<f64> }
    SetOrbitOffset { vertical_offset_m: f64 }
    CameraInputSettings {
        surface_mode_engage_altitude_m: f64, surface_mode_disengage_altitude_m: f64,
        orbit_direction_animation_duration_s: f64, zoom_duration_s: f64, zoom_step: f64,
        look_deg_per_pixel: f64, invert_look: bool, move_speed_mps: f64, field_of_view_deg: f64,
    }
    SetSetting { name: String, value: Value, persist: bool }
    Look { yaw_deg: f64, pitch_deg: f64 }
    MoveCamera { forward_m: f64, right_m: f64, up_m: f64 }
    Zoom { clearance_m: f64, duration_s: Option<f64> }
    ZoomBy { factor: f64 }
    CameraView {
        mode: CameraMode, rig: RigKind, target: Option<String>, body: Option<i32>, clearance_m: f64,
        radius_m: f64, vertical_offset_m: f64, yaw_deg: f64, pitch_deg: f64, latitude_deg: Option<f64>,
        longitude_deg: Option<f64>, position_m: [f64; 3], rotation: [f64; 4], animating: bool, moving: bool,
    }
    Lens { camera: Camera, prim: Option<Entity> }
    OrbitalView { body: Option<BodyId>, direction: DVec3, distance_m: f64 }
}

newtypes! {
    BodyName(BodyId), SettingsFile(Option<PathBuf>),
}

enums! {
    CameraMode { Surface, Orbit }
    RigKind { Surface, Orbit, Follow, Authored }
}

traits! {
    OrbitViewHistory: Clone, Debug, Default;
    CameraInputSettings: Clone, Debug, Default, DeserializeOwned, PartialEq, Resource<Mutability = Mutable>,
        Serialize;
    SettingsFile: Clone, Debug, Default, Resource<Mutability = Mutable>;
    Follow, LookThrough, PlaceCamera, ReleaseAvatar, AnimateOrbitCameraDirection, SetOrbitOffset, SetSetting,
        Look, MoveCamera, Zoom: Clone, Debug, Default, SimCommand;
    CameraView: Clone, Debug, PartialEq, Serialize;
    Avatar: Clone, Debug, Resource<Mutability = Mutable>;
    OrbitBody, ZoomBy: Clone, Debug, SimCommand;
    Lens: Component<Mutability = Mutable>, Copy, Debug, PartialEq;
    OrbitalView: Copy, Debug, Default, PartialEq, Resource<Mutability = Mutable>;
    BodyName: Copy, Debug, DeserializeOwned, Eq;
    CameraMode, RigKind: Copy, Debug, Eq, Serialize;
}

members! {
    Avatar { history: fn(&Avatar) -> &OrbitViewHistory }
}

items! {
    load_settings: fn(&mut World) -> Result<(), SimError>,
    view: fn(&World) -> CameraView,
}

fn orbit_view_history_bodies(history: &OrbitViewHistory) -> impl Iterator<Item = BodyId> {
    OrbitViewHistory::bodies(history)
}
