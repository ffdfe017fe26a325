//! Errors, faults, warnings and scripts' lines: fresh ones over the scene, and all of them in a log.

use bevy::prelude::World;
use bevy_egui::egui::{self, Align2, Color32, RichText, Stroke, Ui, vec2};
use perilune_sim::RuntimeFaults;

use super::{MARGIN, area, theme, widgets};
use crate::window::{
    Level, ViewerOptions, editor,
    notices::{Notice, Notices},
    reload::Reload,
};

const MOST_SHOWN: usize = 3;
/// The log has the rest of a longer message.
const MOST_SHOWN_CHARS: usize = 600;

fn colour(level: Level) -> Color32 {
    match level {
        Level::Error => theme::BAD,
        Level::Warning => theme::CAUTION,
        Level::Command | Level::Print | Level::Note => theme::TEXT,
    }
}

/// For the button that opens the log.
pub(super) fn label(world: &World) -> RichText {
    let log = &world.resource::<Notices>().log;
    match log.iter().filter(|notice| matches!(notice.level, Level::Warning | Level::Error)).count() {
        _ if !world.resource::<RuntimeFaults>().is_empty() => RichText::new("Fault").color(theme::BAD),
        0 => "Messages".into(),
        count => RichText::new(format!("Messages ({count})")).color(theme::CAUTION),
    }
}

pub(super) fn show_fresh(world: &mut World, ctx: &egui::Context, width: f32) {
    // A picture for publication keeps only what is wrong.
    let errors_only = world.resource::<ViewerOptions>().screenshot.is_some();
    area("messages", Align2::CENTER_TOP, vec2(0.0, MARGIN)).show(ctx, |ui| {
        if world.resource::<Reload>().is_owed() && editor::is_unsaved(world) {
            toast(ui, width, theme::CAUTION, |ui| {
                ui.label("Reloading would lose your unsaved edits. Save them to go on.");
                if ui.button("Discard the edits and reload").clicked() {
                    world.resource_mut::<Reload>().request(true);
                }
            });
        }
        let log = &mut world.resource_mut::<Notices>().into_inner().log;
        let mut fresh: Vec<&mut Notice> = log.iter_mut().rev().filter(|notice| notice.is_fresh()).collect();
        fresh.retain(|notice| !errors_only || notice.level == Level::Error);
        fresh.sort_by_key(|notice| notice.level != Level::Error);
        for notice in fresh.into_iter().take(MOST_SHOWN) {
            toast(ui, width, colour(notice.level), |ui| {
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
                    notice.dismissed |= widgets::dismiss(ui);
                    ui.vertical(|ui| {
                        ui.label(notice.text.chars().take(MOST_SHOWN_CHARS).collect::<String>())
                    });
                });
            });
        }
    });
}

fn toast(ui: &mut Ui, width: f32, colour: Color32, contents: impl FnOnce(&mut Ui)) {
    let edge = if colour == theme::TEXT { theme::card().stroke } else { Stroke::new(1.0, colour) };
    theme::card().stroke(edge).show(ui, |ui| {
        ui.set_width(width - 2.0 * theme::CARD_PADDING);
        contents(ui);
    });
}

pub(super) fn show_log(world: &mut World, ui: &mut Ui) {
    if !world.resource::<RuntimeFaults>().is_empty() {
        ui.colored_label(theme::BAD, "Physics is held after a fault. Ctrl+R starts the scene again.");
    }
    let log = &world.resource::<Notices>().log;
    if log.is_empty() {
        ui.weak("Nothing so far.");
    }
    for notice in log.iter().rev() {
        ui.label(RichText::new(&notice.text).monospace().color(colour(notice.level)));
    }
}
