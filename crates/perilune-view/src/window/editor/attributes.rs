//! The selection's `perilune:*` attributes, which can be typed over.

use std::collections::BTreeSet;

use bevy::prelude::{Entity, World};
use bevy_egui::egui::{Id, Key, RichText, TextEdit, Ui};
use perilune_sim::{
    PrimRef,
    edit::{Edits, SetAttribute},
};

use super::send_edit;
use crate::window::{
    Level,
    hud::{theme, widgets},
    notices,
};

const PREFIX: &str = "perilune:";

pub(super) fn show(world: &mut World, ui: &mut Ui, entity: Entity) {
    let Some(prim) = world.get::<PrimRef>(entity).cloned() else { return };
    let added = world
        .resource::<Edits>()
        .attribute_names()
        .filter(|(path, _)| **path == *prim.path)
        .map(|(_, name)| name.clone());
    let names: BTreeSet<_> = prim
        .attribute_names()
        .filter(|name| name.starts_with(PREFIX))
        .map(str::to_owned)
        .chain(added)
        .collect();
    let set = |world: &mut World, name: String, value: &str| {
        send_edit(world, SetAttribute { path: prim.path.to_string(), name, value: value.trim().to_owned() });
    };
    ui.add_space(2.0);
    for name in names {
        let edited = world.resource::<Edits>().attribute(&prim.path, &name).map(str::to_owned);
        let label = RichText::new(name.trim_start_matches(PREFIX)).color(if edited.is_some() {
            theme::CAUTION
        } else {
            theme::MUTED
        });
        let Some(value) = edited.or_else(|| Some(prim.spelling(&name)?.1)) else { continue };
        let typed = widgets::split(
            ui,
            |ui| _ = ui.label(label),
            |ui| field(ui, Id::new((&*prim.path, &name)), &value, "", 84.0),
        );
        typed.into_iter().for_each(|typed| set(world, name.clone(), &typed));
    }
    match field(ui, Id::new(&*prim.path), "", "Add, as probe=true", f32::INFINITY)
        .as_deref()
        .map(|typed| typed.split_once('='))
    {
        Some(Some((name, value))) => {
            set(world, format!("{PREFIX}{}", name.trim().trim_start_matches(PREFIX)), value)
        }
        Some(None) => {
            notices::post(world, Level::Warning, "Type an attribute's name, an equals sign and its value.")
        }
        None => {}
    }
    if world.resource::<Edits>().attribute_names().next().is_some() {
        ui.label(RichText::new("Saving reloads the scene with these.").small().color(theme::CAUTION));
    }
}

/// A line of text that shows `value` until it is typed in. Gives what was typed when Enter is pressed.
fn field(ui: &mut Ui, id: Id, value: &str, hint: &str, width: f32) -> Option<String> {
    let mut text =
        ui.data_mut(|kept| kept.remove_temp::<String>(id.with("typed"))).unwrap_or_else(|| value.to_owned());
    let response = ui.add(TextEdit::singleline(&mut text).id(id).hint_text(hint).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|kept| _ = kept.insert_temp(id.with("typed"), text.clone()));
    }
    (response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && text != value)
        .then_some(text)
}
