//! The help sheet, which lists the same table of keys that input obeys.

use bevy::prelude::World;
use bevy_egui::egui::{RichText, Ui};

use super::{theme, widgets};
use crate::window::input::SHORTCUTS;

const KEY_WIDTH: f32 = 92.0;

/// What is dragged or held, by group.
const GESTURES: [(&str, &str, &str); 10] = [
    ("Camera", "Drag", "look, or turn the globe"),
    ("Camera", "Scroll", "from the ground to orbit"),
    ("Camera", "PgUp PgDn", "the same"),
    ("Camera", "W A S D", "move"),
    ("Camera", "Q E", "down, up"),
    ("Camera", "Shift", "faster"),
    ("Vehicles", "Arrows", "drive or walk"),
    ("Editing", "Click", "select; again for a part"),
    ("Editing", "Drag", "a handle of the gizmo"),
    ("Editing", "Ctrl+Drag", "in round steps"),
];

pub(super) fn show(_: &mut World, ui: &mut Ui) {
    ui.columns(2, |columns| {
        for (ui, groups) in
            columns.iter_mut().zip([&["Camera", "Time", "Vehicles"][..], &["Editing", "Window"]])
        {
            ui.spacing_mut().item_spacing.y = 1.0;
            for group in groups {
                list(ui, group);
            }
        }
    });
}

fn list(ui: &mut Ui, group: &str) {
    ui.add_space(6.0);
    ui.label(widgets::caption(group));
    ui.add_space(3.0);
    let gestures =
        GESTURES.iter().filter(|gesture| gesture.0 == group).map(|&(_, how, does)| (how.to_owned(), does));
    let keys = SHORTCUTS.iter().filter(|shortcut| shortcut.group == group).map(|shortcut| {
        (format!("{}{}", if shortcut.command { "Ctrl+" } else { "" }, shortcut.key.name()), shortcut.does)
    });
    for (how, does) in gestures.chain(keys) {
        ui.horizontal(|ui| {
            let width = ui.label(RichText::new(how).monospace().color(theme::EARTH)).rect.width();
            ui.add_space(KEY_WIDTH - width);
            ui.label(does);
        });
    }
}
