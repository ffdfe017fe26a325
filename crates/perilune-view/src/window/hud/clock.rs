//! The time, its rate and the pause button.

use bevy::prelude::*;
use bevy_egui::egui::{self, FontId, RichText, Stroke, Ui, vec2};
use perilune_core::Pace;
use perilune_sim::{Clock, SetClockRate, SetEpoch};
use perilune_sky::Epoch;

use super::{theme, widgets};
use crate::window::{
    ViewerOptions,
    input::actions::{self, RATES},
    send,
};

const TIME_SIZE: f32 = 16.0;
/// Below this width the rates are a menu.
const ROOM_FOR_RATES: f32 = 680.0;

/// An epoch that is being typed.
#[derive(Resource, Default)]
pub(super) struct Typing(Option<String>);

/// The date and the time of day, to the second.
pub(super) fn calendar(epoch: Epoch) -> String {
    let text = epoch.to_string().replace('T', " ");
    text.split('.').next().unwrap_or_default().to_owned()
}

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    let clock = *world.resource::<Clock>();
    if pause_button(ui, clock.world.is_paused()) {
        actions::switch_pause(world);
    }
    time(world, ui, clock.epoch());
    ui.label(widgets::caption("UTC"));
    ui.add_space(10.0);
    rate(world, ui, clock.celestial.rate());
    let dropped = world.resource::<Pace>().dropped();
    if dropped > 0.2 && !clock.is_stopped() && world.resource::<ViewerOptions>().screenshot.is_none() {
        widgets::badge(ui, &format!("{} speed", widgets::percent(1.0 - dropped)), theme::CAUTION)
            .on_hover_text("This machine cannot keep up, so time passes more slowly. Results are the same.");
    }
}

fn pause_button(ui: &mut Ui, is_paused: bool) -> bool {
    let button = ui.add_sized([32.0, 24.0], egui::Button::new("").selected(is_paused));
    let (centre, painter) = (button.rect.center(), ui.painter());
    if is_paused {
        let corners = [vec2(-4.0, -6.0), vec2(6.0, 0.0), vec2(-4.0, 6.0)].map(|corner| centre + corner);
        painter.add(egui::Shape::convex_polygon(corners.into(), theme::TEXT, Stroke::NONE));
    } else {
        for x in [-3.0, 3.0] {
            painter.rect_filled(
                egui::Rect::from_center_size(centre + vec2(x, 0.0), vec2(3.0, 12.0)),
                1.0,
                theme::TEXT,
            );
        }
    }
    button.on_hover_text(if is_paused { "Resume (Space)" } else { "Pause (Space)" }).clicked()
}

fn time(world: &mut World, ui: &mut Ui, now: Epoch) {
    let (id, font) = (egui::Id::new("epoch"), FontId::monospace(TIME_SIZE));
    let Some(mut text) = world.resource_mut::<Typing>().0.take() else {
        let label = egui::Button::new(RichText::new(calendar(now)).font(font)).frame_when_inactive(false);
        if ui.add(label).on_hover_text("Click to type a date").clicked() {
            world.resource_mut::<Typing>().0 = Some(calendar(now));
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        return;
    };
    let field = ui.add(egui::TextEdit::singleline(&mut text).id(id).font(font).desired_width(200.0));
    if field.has_focus() {
        world.resource_mut::<Typing>().0 = Some(text);
    } else if ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        send(world, SetEpoch { epoch: text });
    }
}

fn rate(world: &mut World, ui: &mut Ui, now: f64) {
    let label = |rate: f64| {
        format!("{}×", if rate.fract() == 0.0 { widgets::grouped(rate) } else { rate.to_string() })
    };
    let mut rates = RATES.to_vec();
    if let Err(place) = rates.binary_search_by(|rate| rate.total_cmp(&now)) {
        rates.insert(place, now);
    }
    let mut choices = |ui: &mut Ui| {
        for &rate in &rates {
            if ui.selectable_label(rate == now, label(rate)).clicked() {
                send(world, SetClockRate { rate });
            }
        }
    };
    ui.spacing_mut().item_spacing.x = 2.0;
    if ui.available_size_before_wrap().x < ROOM_FOR_RATES {
        egui::ComboBox::from_id_salt("rate").width(80.0).selected_text(label(now)).show_ui(ui, choices);
    } else {
        choices(ui);
    }
}
