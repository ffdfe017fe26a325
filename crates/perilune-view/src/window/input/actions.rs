//! What both a key and a button can ask for.

use bevy::{
    prelude::*,
    window::{MonitorSelection, PrimaryWindow, WindowMode},
};
use perilune_frames::BodyId;
use perilune_scene::Content;
use perilune_sim::{
    Clock, Mission, Pause, PrimRef, Resume, SetClockRate,
    camera::{self, BodyName, CameraMode, LookThrough, OrbitBody, ReleaseAvatar, Zoom},
};

use crate::window::{
    Level,
    notices::{self, Notices},
    send,
};

/// The rates that the HUD offers.
pub const RATES: [f64; 6] = [1.0, 10.0, 100.0, 1e3, 1e4, 1e5];
/// Where a descent from orbit ends.
const LANDED_CLEARANCE_M: f64 = 20.0;
const DESCENT_S: f64 = 3.0;

pub fn switch_pause(world: &mut World) {
    if world.resource::<Clock>().world.is_paused() { send(world, Resume {}) } else { send(world, Pause {}) }
}

pub fn faster(world: &mut World) {
    let now = world.resource::<Clock>().celestial.rate();
    if let Some(rate) = RATES.into_iter().find(|rate| *rate > now) {
        send(world, SetClockRate { rate });
    }
}

pub fn slower(world: &mut World) {
    let now = world.resource::<Clock>().celestial.rate();
    if let Some(rate) = RATES.into_iter().rfind(|rate| *rate < now) {
        send(world, SetClockRate { rate });
    }
}

pub fn orbit(world: &mut World, body: BodyId) {
    send(world, OrbitBody { body: BodyName(body), duration_s: None });
}

pub fn switch_mode(world: &mut World) {
    let view = camera::view(world);
    match (view.mode, view.body) {
        (CameraMode::Surface, Some(body)) => orbit(world, BodyId(body)),
        (CameraMode::Orbit, _) => {
            send(world, Zoom { clearance_m: LANDED_CLEARANCE_M, duration_s: Some(DESCENT_S) })
        }
        (CameraMode::Surface, None) => {}
    }
}

pub fn go_home(world: &mut World) {
    send(world, ReleaseAvatar {});
}

/// The shipped script does all of it.
pub fn frame_site(world: &mut World) {
    if world.resource::<Mission>().site.is_none() {
        return;
    }
    let print = world.resource::<Notices>().printer();
    let script = perilune_script::builtin_script("frame_site");
    if let Err(error) = script.and_then(|script| perilune_script::start_beside(world, &script, print)) {
        notices::post(world, Level::Warning, error);
    }
}

/// The paths of the scene's `Camera` prims, in order.
pub fn cameras(world: &mut World) -> Vec<String> {
    let mut prims = world.query::<&PrimRef>();
    let cameras = prims.iter(world).filter(|prim| matches!(prim.content, Content::Camera(_)));
    let mut paths: Vec<String> = cameras.map(|prim| prim.path.to_string()).collect();
    paths.sort();
    paths
}

/// The path after `current`, going round.
pub fn next_of(paths: &[String], current: Option<&String>) -> Option<String> {
    let next = paths.iter().position(|path| Some(path) == current).map_or(0, |index| index + 1);
    paths.get(next).or(paths.first()).cloned()
}

pub fn next_camera(world: &mut World) {
    if let Some(path) = next_of(&cameras(world), camera::view(world).target.as_ref()) {
        send(world, LookThrough { path, duration_s: None });
    }
}

pub fn switch_full_screen(world: &mut World) {
    for mut window in world.query_filtered::<&mut Window, With<PrimaryWindow>>().iter_mut(world) {
        window.mode = match window.mode {
            WindowMode::Windowed => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
            _ => WindowMode::Windowed,
        };
    }
}
