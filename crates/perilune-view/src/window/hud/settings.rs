//! The settings sheet. The camera's settings are saved, and the picture's last for this window.

use std::ops::RangeInclusive;

use bevy::prelude::World;
use bevy_egui::egui::{self, Slider, SliderClamping, Ui};
use perilune_sim::camera::{CameraInputSettings, SetSetting};

use super::widgets;
use crate::{DrawSettings, Layer, window::send};

const LABEL_WIDTH: f32 = 160.0;

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    ui.label(widgets::caption("Picture"));
    picture(&mut world.resource_mut::<DrawSettings>(), ui);
    ui.add_space(8.0);
    ui.label(widgets::caption("Camera"));
    camera(world, ui);
}

fn line<R>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let line = ui.horizontal(|ui| {
        let width = ui.weak(label).rect.width();
        ui.add_space((LABEL_WIDTH - width).max(0.0));
        control(ui)
    });
    line.inner
}

fn picture(settings: &mut DrawSettings, ui: &mut Ui) {
    line(ui, "Exposure", |ui| {
        ui.add(Slider::new(&mut settings.exposure_ev, -6.0..=10.0).step_by(0.1).suffix(" EV"))
    });
    let resolution = Slider::new(&mut settings.resolution_scale, 0.1..=2.0).max_decimals(2).suffix("×");
    line(ui, "Resolution", |ui| ui.add(resolution.clamping(SliderClamping::Edits)));
    line(ui, "Layer", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (layer, name) in
            [(Layer::Colour, "Colour"), (Layer::Sun, "Sun"), (Layer::Depth, "Depth"), (Layer::Prim, "Prim")]
        {
            ui.selectable_value(&mut settings.layer, layer, name);
        }
    });
    line(ui, "Stars", |ui| ui.checkbox(&mut settings.stars, ""));
    line(ui, "Paths and routes", |ui| ui.checkbox(&mut settings.guides.paths, ""));
    line(ui, "Line from site to Earth", |ui| ui.checkbox(&mut settings.guides.earth_line, ""));
}

fn camera(world: &mut World, ui: &mut Ui) {
    let now = world.resource::<CameraInputSettings>().clone();
    let (engage_m, disengage_m) = (now.surface_mode_engage_altitude_m, now.surface_mode_disengage_altitude_m);
    let numbers: [(&str, &str, f64, RangeInclusive<f64>, &str); 8] = [
        ("Field of view", "field_of_view_deg", now.field_of_view_deg, 1.0..=120.0, "°"),
        ("Turn per pixel dragged", "look_deg_per_pixel", now.look_deg_per_pixel, 0.01..=1.0, "°"),
        ("Speed by the ground", "move_speed_mps", now.move_speed_mps, 0.1..=100.0, " m/s"),
        ("Zoom per notch", "zoom_step", now.zoom_step, 1.05..=3.0, "×"),
        ("Zoom takes", "zoom_duration_s", now.zoom_duration_s, 0.1..=10.0, " s"),
        (
            "Orbit swing takes",
            "orbit_direction_animation_duration_s",
            now.orbit_direction_animation_duration_s,
            0.1..=20.0,
            " s",
        ),
        (
            "Surface mode below",
            "surface_mode_engage_altitude_m",
            engage_m,
            1.0..=(0.99 * disengage_m).max(1.0),
            " m",
        ),
        (
            "Orbit mode above",
            "surface_mode_disengage_altitude_m",
            disengage_m,
            1.01 * engage_m..=1e5_f64.max(2.0 * engage_m),
            " m",
        ),
    ];
    for (label, name, mut value, range, unit) in numbers {
        let slider = Slider::new(&mut value, range).logarithmic(true).max_decimals(2).suffix(unit);
        let response: egui::Response =
            line(ui, label, |ui| ui.add(slider.clamping(SliderClamping::Edits).update_while_editing(false)));
        // The file is written once, as the slider is let go.
        if response.changed() || response.drag_stopped() {
            send(world, SetSetting { name: name.into(), value: value.into(), persist: !response.dragged() });
        }
    }
    let mut inverted = now.invert_look;
    if line(ui, "Invert up and down", |ui| ui.checkbox(&mut inverted, "")).changed() {
        send(world, SetSetting { name: "invert_look".into(), value: inverted.into(), persist: true });
    }
}
