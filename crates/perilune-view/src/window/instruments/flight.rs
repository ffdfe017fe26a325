//! A path for the camera, made of views that the user has added.

use std::{fs::File, io::Write};

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use glam::{DQuat, DVec3};
use perilune_sim::{
    Mission,
    camera::{self, CameraInputSettings, CameraKey, FlyThrough},
    physics::ray_on_ground,
};

use crate::window::{Level, hud::widgets, notices, send};

/// The time from one key to the next. The saved script is where to change it.
const LEG_S: f64 = 3.0;

#[derive(Resource, Default)]
pub(super) struct Keys(Vec<CameraKey>);

pub fn add_view(world: &mut World) {
    let (view, mission) = (camera::view(world), world.resource::<Mission>());
    let (eye_m, ahead) = (DVec3::from(view.position_m), DQuat::from_array(view.rotation) * DVec3::NEG_Z);
    let furthest_m = 10.0 * view.clearance_m.abs().max(1.0);
    let reach_m =
        ray_on_ground(mission, eye_m, ahead, furthest_m).map_or(furthest_m, |hit| hit.distance_m.max(1.0));
    let rounded = |point_m: DVec3| ((point_m * 1e3).round() / 1e3 + 0.0).to_array();
    let count = world.resource::<Keys>().0.len();
    let mut key = CameraKey::new(LEG_S * count as f64, rounded(eye_m), rounded(eye_m + ahead * reach_m));
    key.fov_deg = Some(world.resource::<CameraInputSettings>().field_of_view_deg);
    world.resource_mut::<Keys>().0.push(key);
    notices::post(world, Level::Note, format!("Added view {} to the camera's path. P plays it.", count + 1));
}

pub fn play(world: &mut World) {
    match world.resource::<Keys>().0.clone() {
        keys if keys.is_empty() => {
            notices::post(world, Level::Note, "The camera's path is empty. K adds this view to it.")
        }
        keys => send(world, FlyThrough::new(keys)),
    }
}

/// Writes the path beside the scene, under a name that replaces nothing.
fn save(world: &mut World) {
    let keys = &world.resource::<Keys>().0;
    let Some(last) = keys.last() else { return play(world) };
    let line = |key: &CameraKey| {
        let [position_m, look_at_m] = [key.position_m, key.look_at_m].map(Option::unwrap_or_default);
        let (at_s, fov_deg) = (key.at_s, key.fov_deg.unwrap_or_default());
        format!(
            "    #{{ at_s: {at_s}, position_m: {position_m:?}, look_at_m: {look_at_m:?}, fov_deg: {fov_deg} }},\n"
        )
    };
    let script =
        format!("fly_through([\n{}]);\nwait({});\n", keys.iter().map(line).collect::<String>(), last.at_s);
    let beside = world.resource::<Mission>().scene.unused_edits_path();
    let numbers = [String::new()].into_iter().chain((2_u32..).map(|number| number.to_string()));
    let mut paths = numbers.map(|number| beside.with_file_name(format!("flight{number}.rhai")));
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    match File::create_new(&path).and_then(|mut file| file.write_all(script.as_bytes())) {
        Ok(()) => notices::post(
            world,
            Level::Note,
            format!("Saved {}. `perilune render --script` films it.", path.display()),
        ),
        Err(error) => {
            notices::post(world, Level::Warning, format!("cannot write {}: {error}", path.display()))
        }
    }
}

pub(super) fn choose(world: &mut World, ui: &mut Ui) {
    match widgets::buttons(
        ui,
        ["Add this view", "Play", "Save as script", "Clear"].map(|label| (label, false)),
    ) {
        Some(0) => add_view(world),
        Some(1) => play(world),
        Some(2) => save(world),
        Some(_) => world.insert_resource(Keys::default()),
        None => {}
    }
    widgets::row(ui, "Views", world.resource::<Keys>().0.len().to_string());
}
