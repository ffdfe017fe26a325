//! The mission-site card.

use bevy::prelude::World;
use bevy_egui::egui::{self, RichText, Ui};
use perilune_sim::Mission;

use super::{LEFT_WIDTH, theme, widgets};
use crate::window::{input::actions, reload::Reload, stage};

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    let (mission, mut clicked) = (world.resource::<Mission>(), None);
    widgets::card(ui, LEFT_WIDTH, |ui| {
        let body = mission.site.map_or_else(String::new, |site| site.body.to_string());
        widgets::title(
            ui,
            "Mission site",
            if world.resource::<Reload>().is_loading() { "reloading" } else { &body },
        );
        ui.add(egui::Label::new(RichText::new(stage::name(mission)).heading()).truncate());
        let Some(site) = mission.site else {
            ui.weak("This scene has no site, and so no ground or sky.");
            return;
        };
        ui.monospace(format!("{:.4}", site.origin.place));
        widgets::row(ui, "Height", widgets::length(site.origin.height_m));
        let (label, colour) = match mission.terrain.is_synthetic() {
            true => ("Synthetic craters and rocks", theme::CAUTION),
            false => ("No synthetic terrain", theme::MUTED),
        };
        widgets::badge(ui, label, colour)
            .on_hover_ui(|ui| _ = ui.label(mission.terrain.sources().join("\n")));
        ui.add_space(2.0);
        clicked = widgets::buttons(ui, [("Frame site", false), ("Start view", false)]);
    });
    match clicked {
        Some(0) => actions::frame_site(world),
        Some(_) => actions::go_home(world),
        None => {}
    }
}
