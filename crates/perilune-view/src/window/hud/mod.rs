//! The HUD. It reads the simulation afresh each frame, and keeps only which of its panels are open.

mod almanac;
mod camera;
mod clock;
mod equipment;
mod help;
mod messages;
mod settings;
mod site;
mod sky;
pub(super) mod theme;
mod timeline;
mod vehicle;
pub(super) mod widgets;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Ui, vec2};
use perilune_sim::SimAppExt;

use super::{editor, instruments};

const MARGIN: f32 = 12.0;
const LEFT_WIDTH: f32 = 196.0;
const RIGHT_WIDTH: f32 = 252.0;

/// A panel that opens over the middle of the scene.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sheet {
    Settings,
    Help,
    Messages,
    Instruments,
}

#[derive(Resource, Default)]
struct Panels {
    hidden: bool,
    sheet: Option<Sheet>,
}

/// Hides or shows the HUD.
pub(super) fn switch(world: &mut World) {
    world.resource_mut::<Panels>().hidden ^= true;
}

pub(super) fn switch_sheet(world: &mut World, sheet: Sheet) {
    let mut panels = world.resource_mut::<Panels>();
    panels.sheet = (panels.sheet != Some(sheet)).then_some(sheet);
}

/// Whether one was open.
pub(super) fn close_sheet(world: &mut World) -> bool {
    world.resource_mut::<Panels>().sheet.take().is_some()
}

/// Whether all that is worked out in the background has arrived.
pub(super) fn is_complete(world: &World) -> bool {
    world.resource::<almanac::Almanac>().is_complete()
}

pub(super) fn prepare(ctx: &egui::Context) {
    if ctx.cumulative_pass_nr() == 0 {
        theme::apply(ctx);
        // A second pass over one frame would send its commands twice.
        ctx.options_mut(|options| options.max_passes = std::num::NonZeroUsize::MIN);
    }
}

pub(super) fn show(world: &mut World, ctx: &egui::Context) {
    almanac::update(world);
    instruments::update(world, ctx);
    editor::show_gizmo(world, ctx);
    let (screen, panels) = (ctx.content_rect(), world.resource::<Panels>());
    let (sheet, mut free) = (panels.sheet, screen.shrink(MARGIN));
    if !panels.hidden {
        let bar = area("time", Align2::CENTER_BOTTOM, vec2(0.0, -MARGIN)).show(ctx, |ui| {
            widgets::card(ui, free.width(), |ui| {
                ui.spacing_mut().interact_size.y = 24.0;
                ui.horizontal_wrapped(|ui| {
                    clock::show(world, ui);
                    menu(world, ui);
                });
                timeline::show(world, ui);
            });
        });
        free.max.y -= bar.response.rect.height() + MARGIN;
        column(ctx, Align2::LEFT_TOP, 0.0, free.height(), |ui| {
            site::show(world, ui);
            camera::show(world, ui);
            vehicle::show(world, ui);
        });
        column(ctx, Align2::LEFT_TOP, LEFT_WIDTH + 8.0, free.height(), |ui| {
            instruments::show_cards(world, ui, LEFT_WIDTH);
        });
        column(ctx, Align2::RIGHT_TOP, 0.0, free.height(), |ui| {
            if editor::is_open(world) {
                editor::show_panels(world, ui, RIGHT_WIDTH);
            } else {
                sky::show(world, ui);
                equipment::show(world, ui);
            }
        });
    }
    messages::show_fresh(world, ctx, (free.width() - 2.0 * (RIGHT_WIDTH + MARGIN)).clamp(220.0, 560.0));
    if let Some(sheet) = sheet {
        show_sheet(world, ctx, sheet, free);
    }
}

fn area(name: &str, corner: Align2, offset: egui::Vec2) -> egui::Area {
    egui::Area::new(egui::Id::new(name)).anchor(corner, offset).fade_in(false)
}

fn column(ctx: &egui::Context, corner: Align2, inset: f32, height: f32, cards: impl FnOnce(&mut Ui)) {
    let offset = -vec2(MARGIN + inset, MARGIN) * corner.to_sign();
    area(&format!("{corner:?} {inset}"), corner, offset).show(ctx, |ui| {
        ui.set_max_height(height);
        ui.spacing_mut().item_spacing.y = 8.0;
        egui::ScrollArea::vertical().max_height(height).show(ui, cards);
    });
}

fn menu(world: &mut World, ui: &mut Ui) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        let open = world.resource::<Panels>().sheet;
        let sheets = [
            (Sheet::Help, "Help".into()),
            (Sheet::Settings, "Settings".into()),
            (Sheet::Instruments, "Instruments".into()),
            (Sheet::Messages, messages::label(world)),
        ];
        for (sheet, label) in sheets {
            if ui.selectable_label(open == Some(sheet), label).clicked() {
                switch_sheet(world, sheet);
            }
        }
        if ui.selectable_label(editor::is_open(world), "Edit").on_hover_text("F2").clicked() {
            editor::switch(world);
        }
    });
}

fn show_sheet(world: &mut World, ctx: &egui::Context, sheet: Sheet, free: egui::Rect) {
    let (title, width, contents): (_, f32, fn(&mut World, &mut Ui)) = match sheet {
        Sheet::Settings => ("Settings", 400.0, settings::show),
        Sheet::Instruments => ("Instruments", 440.0, instruments::show_sheet),
        Sheet::Help => ("Help", 620.0, help::show),
        Sheet::Messages => ("Messages", 560.0, messages::show_log),
    };
    let centred = area(title, Align2::CENTER_CENTER, free.center() - ctx.content_rect().center());
    centred.order(egui::Order::Foreground).show(ctx, |ui| {
        theme::dialog().show(ui, |ui| {
            ui.set_width(width.min(free.width() - 40.0).max(120.0));
            ui.set_max_height(free.height());
            if widgets::split(ui, |ui| _ = ui.heading(title), widgets::dismiss) {
                close_sheet(world);
            }
            // Otherwise the scroll bar lies over the ends of the rows.
            ui.spacing_mut().scroll.floating_allocated_width = 8.0;
            egui::ScrollArea::vertical().max_height(free.height() - 70.0).show(ui, |ui| contents(world, ui));
        });
    });
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Panels>()
        .init_resource::<clock::Typing>()
        .init_scene_resource::<almanac::Almanac>()
        .init_scene_resource::<equipment::LastRefresh>();
}
