//! The camera card: the mode, the body, and the scene's own cameras.

use bevy::prelude::World;
use bevy_egui::egui::{ComboBox, Ui};
use perilune_frames::{BodyId, LatLon};
use perilune_sim::{
    Mission,
    camera::{self, CameraMode, CameraView, LookThrough, RigKind},
};

use super::{LEFT_WIDTH, widgets};
use crate::{
    Streaming,
    window::{input::actions, send},
};

const MENU_WIDTH: f32 = 124.0;
const MENU_CHARS: usize = 14;

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    let view = camera::view(world);
    widgets::card(ui, LEFT_WIDTH, |ui| {
        let is_streaming = world.get_resource::<Streaming>().is_some_and(|ground| !ground.is_finished());
        widgets::title(ui, "Camera", if is_streaming { "loading ground" } else { "" });
        if let Some(body) = view.body {
            let in_orbit = view.mode == CameraMode::Orbit;
            let clicked = widgets::buttons(ui, [("Surface", !in_orbit), ("Orbit", in_orbit)]);
            if clicked == Some(usize::from(!in_orbit)) {
                actions::switch_mode(world);
            }
            widgets::split(ui, |ui| _ = ui.weak("Body"), |ui| bodies(world, ui, BodyId(body)));
        }
        widgets::split(ui, |ui| _ = ui.weak("View"), |ui| cameras(world, ui, &view));
        widgets::row(
            ui,
            if view.body.is_some() { "Above ground" } else { "Height" },
            widgets::length(view.clearance_m),
        );
        if let Some((latitude_deg, longitude_deg)) = view.latitude_deg.zip(view.longitude_deg) {
            widgets::row(ui, "Over", format!("{:.2}", LatLon { latitude_deg, longitude_deg }));
        }
    });
}

fn bodies(world: &mut World, ui: &mut Ui, current: BodyId) {
    ComboBox::from_id_salt("body").width(MENU_WIDTH).selected_text(current.to_string()).show_ui(ui, |ui| {
        let ephemeris = world.resource::<Mission>().ephemeris.clone();
        for body in ephemeris.bodies().iter().map(|body| body.id) {
            if ui.selectable_label(body == current, body.to_string()).clicked() {
                actions::orbit(world, body);
            }
        }
    });
}

fn cameras(world: &mut World, ui: &mut Ui, view: &CameraView) {
    let name = match (view.rig, view.target.as_deref().map(widgets::leaf)) {
        (RigKind::Follow, Some(name)) => format!("After {name}"),
        (_, name) => name.unwrap_or("Free").to_owned(),
    };
    let name: String = name.chars().take(MENU_CHARS).collect();
    ComboBox::from_id_salt("camera").width(MENU_WIDTH).selected_text(name).show_ui(ui, |ui| {
        let paths = actions::cameras(world);
        if paths.is_empty() {
            ui.weak("The scene has no Camera prim.");
        }
        for path in paths {
            if ui.selectable_label(view.target.as_ref() == Some(&path), &path).clicked() {
                send(world, LookThrough { path, duration_s: None });
            }
        }
    });
}
