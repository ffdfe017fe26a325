//! The selection's figures, which can be typed over, and the editor's buttons.

use bevy::prelude::{Entity, World};
use bevy_egui::egui::{self, DragValue, RichText, Ui};
use glam::{DQuat, DVec3, EulerRot};
use perilune_sim::{Mission, PrimRef, camera::Follow, edit::Edits};

use super::{Draft, Editor, Tool, attributes, commit, proposal::Proposal, selection, shown};
use crate::window::{hud::widgets, send};

const LABEL_WIDTH: f32 = 44.0;

pub(super) fn show(world: &mut World, ui: &mut Ui, width: f32) {
    widgets::card(ui, width, |ui| {
        match selection(world).zip(shown(world)) {
            Some(((path, entity), proposal)) => selected(world, ui, path, entity, proposal),
            None if selection(world).is_none() => _ = ui.weak("Click something in the scene or in the tree."),
            None => {}
        }
        selection(world).into_iter().for_each(|(_, entity)| attributes::show(world, ui, entity));
        ui.separator();
        history(world, ui);
    });
}

fn selected(world: &mut World, ui: &mut Ui, path: String, entity: Entity, proposal: Proposal) {
    widgets::title(ui, "Selected", world.get::<PrimRef>(entity).map_or("", |prim| &prim.type_name));
    ui.add(egui::Label::new(RichText::new(&path).size(14.0)).truncate());
    let (mission, point_m) =
        (world.resource::<Mission>(), proposal.in_site(world).map(|pose| pose.translation));
    if let Some(place) = point_m.and_then(|point_m| mission.geodetic(point_m)) {
        ui.monospace(format!("{:.7}", place.place));
        widgets::row(ui, "Height", format!("{:.3} m", place.height_m));
    }
    if let Some(clearance_m) = point_m.and_then(|point_m| mission.clearance_m(point_m)) {
        widgets::row(ui, "Above ground", widgets::length(clearance_m));
    }
    figures(world, ui, proposal);

    ui.add_space(2.0);
    let (tools, chosen) = ([Tool::Move, Tool::Turn, Tool::Scale], world.resource::<Editor>().tool);
    let labels = [("Move", chosen == tools[0]), ("Turn", chosen == tools[1]), ("Scale", chosen == tools[2])];
    if let Some(index) = widgets::buttons(ui, labels) {
        super::choose(world, tools[index]);
    }
    match widgets::buttons(ui, [("To ground", false), ("Look at", false), ("Remove", false)]) {
        Some(0) => super::snap_to_ground(world),
        Some(1) => send(world, Follow { path, ..Follow::default() }),
        Some(_) => super::remove(world),
        None => {}
    }
}

/// Three numbers. Gives them if the user changed one.
fn triple(
    ui: &mut Ui,
    label: &str,
    hint: &str,
    mut values: DVec3,
    speed: f64,
    decimals: usize,
) -> Option<DVec3> {
    let line = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 2.0;
        let width = ui.weak(label).on_hover_text(hint).rect.width();
        ui.add_space(LABEL_WIDTH - width);
        let (size, mut changed) = ([ui.available_width() / 3.0 - 2.0, 20.0], false);
        for value in values.as_mut() {
            let rounded = move |value: f64, _| {
                let unit = 10_f64.powi(decimals as i32);
                format!("{:.decimals$}", (value * unit).round() / unit + 0.0)
            };
            let field =
                DragValue::new(value).speed(speed).custom_formatter(rounded).update_while_editing(false);
            changed |= ui.add_sized(size, field).changed();
        }
        changed
    });
    (line.inner && values.is_finite()).then_some(values)
}

/// A figure that is dragged is one edit, as a drag of the gizmo is.
fn figures(world: &mut World, ui: &mut Ui, was: Proposal) {
    let mut now = was;
    if let Some(position_m) = triple(ui, "X Y Z", "Metres east, up and south", was.pose.translation, 0.02, 3)
    {
        now.pose.translation = position_m;
    }
    let angles_deg = DVec3::from(was.pose.rotation.to_euler(EulerRot::YXZ)).map(f64::to_degrees);
    if let Some(angles_deg) =
        triple(ui, "Angles", "Yaw to the left, pitch and roll, in degrees", angles_deg, 0.5, 2)
    {
        let DVec3 { x: yaw, y: pitch, z: roll } = angles_deg.map(f64::to_radians);
        now.pose.rotation = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
    }
    now.scale = triple(ui, "Scale", "Along the prim's own axes", was.scale, 0.01, 3).unwrap_or(was.scale);
    if now != was {
        world.insert_resource(Draft { proposal: Some(now), drag: None, is_sent: false });
    }
    let draft = world.resource::<Draft>();
    if draft.proposal.is_some()
        && draft.drag.is_none()
        && !draft.is_sent
        && !ui.input(|input| input.pointer.any_down())
    {
        commit(world);
    }
}

fn history(world: &mut World, ui: &mut Ui) {
    let edits = world.resource::<Edits>();
    let (can_undo, can_redo, is_unsaved) = (edits.can_undo(), edits.can_redo(), edits.is_unsaved());
    ui.horizontal(|ui| {
        if ui.add_enabled(can_undo, egui::Button::new("Undo")).clicked() {
            super::undo(world);
        }
        if ui.add_enabled(can_redo, egui::Button::new("Redo")).clicked() {
            super::redo(world);
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if ui.add_enabled(is_unsaved, egui::Button::new("Save edits").selected(is_unsaved)).clicked() {
                super::save(world);
            }
        });
    });
}
