//! The window as an instrument: plots, overlays, maps on the ground, and a path for the camera.
//!
//! They only read the simulation, so a run gives the same numbers with them as without.

mod drape;
pub(super) mod flight;
mod overlays;
mod plots;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use perilune_sim::SimAppExt;

use super::hud::widgets;

/// Keeps the instruments up with the simulation, and draws those that lie over the scene.
pub(super) fn update(world: &mut World, ctx: &egui::Context) {
    plots::sample(world);
    drape::update(world);
    overlays::paint(world, ctx);
}

/// The cards of the instruments that are on.
pub(super) fn show_cards(world: &mut World, ui: &mut Ui, width: f32) {
    drape::show_card(world, ui, width);
    plots::show_cards(world, ui, width);
}

/// The sheet that switches them.
pub(super) fn show_sheet(world: &mut World, ui: &mut Ui) {
    let parts = [
        ("Overlays", overlays::choose as fn(&mut World, &mut Ui)),
        ("On the ground", drape::choose),
        ("Camera path", flight::choose),
        ("Plots", plots::choose),
    ];
    for (title, show) in parts {
        ui.label(widgets::caption(title));
        show(world, ui);
        ui.add_space(8.0);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<overlays::Overlays>()
        .init_resource::<plots::Plots>()
        .init_resource::<flight::Keys>()
        .init_scene_resource::<drape::Study>();
}
