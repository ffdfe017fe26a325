//! The pieces that cards are made of.

use bevy_egui::egui::{self, Align, Color32, Layout, RichText, Sense, Ui, vec2};

use super::theme;

/// A panel of this outer width.
pub fn card(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    theme::card().show(ui, |ui| {
        ui.set_width((width - 2.0 * theme::CARD_PADDING).max(0.0));
        ui.spacing_mut().item_spacing.y = 4.0;
        contents(ui);
    });
}

/// A line with `right` at its right end, and `left` in the room that remains.
pub fn split<R>(ui: &mut Ui, left: impl FnOnce(&mut Ui), right: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), 16.0);
    let line = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let outcome = right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            left(ui);
        });
        outcome
    });
    line.inner
}

pub fn caption(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.1).color(theme::MUTED)
}

/// A card's heading, with a remark at its right.
pub fn title(ui: &mut Ui, text: &str, remark: &str) {
    ui.horizontal(|ui| {
        ui.label(caption(text));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(egui::Label::new(RichText::new(remark).small().weak()).truncate());
        });
    });
}

/// A name and its value.
pub fn row(ui: &mut Ui, name: &str, value: impl Into<RichText>) {
    split(ui, |ui| _ = ui.weak(name), |ui| ui.label(value.into().monospace()));
}

/// A bar that is filled to a share from 0 to 1.
pub fn gauge(ui: &mut Ui, share: f64, colour: Color32) {
    let (mut bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 4.0), Sense::hover());
    ui.painter().rect_filled(bar, 2.0, theme::RAISED);
    bar.set_width(bar.width() * share.clamp(0.0, 1.0) as f32);
    ui.painter().rect_filled(bar, 2.0, colour);
}

/// A few words on a tinted ground.
pub fn badge(ui: &mut Ui, text: &str, colour: Color32) -> egui::Response {
    let frame =
        egui::Frame::new().fill(colour.gamma_multiply(0.16)).corner_radius(4).inner_margin(vec2(6.0, 2.0));
    frame.show(ui, |ui| ui.add(egui::Label::new(RichText::new(text).small().color(colour)).extend())).response
}

/// Buttons of equal width across the card, each with whether it is chosen. Gives the one clicked.
pub fn buttons<const N: usize>(ui: &mut Ui, choices: [(&str, bool); N]) -> Option<usize> {
    let gap = 4.0;
    let size = vec2((ui.available_width() + gap) / N as f32 - gap, 22.0);
    let line = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = gap;
        ui.spacing_mut().button_padding.x = 2.0;
        choices.map(|(label, chosen)| ui.add_sized(size, egui::Button::new(label).selected(chosen)).clicked())
    });
    line.inner.into_iter().position(|clicked| clicked)
}

/// A cross. Gives whether it was clicked.
pub fn dismiss(ui: &mut Ui) -> bool {
    ui.add(egui::Button::new(RichText::new("×").size(16.0).weak()).frame(false)).clicked()
}

/// A prim's own name.
pub fn leaf(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A whole number with its thousands parted.
pub fn grouped(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let mut text = String::from(if value <= -0.5 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        text.extend((index > 0 && (digits.len() - index).is_multiple_of(3)).then_some(','));
        text.push(digit);
    }
    text
}

pub fn length(length_m: f64) -> String {
    match length_m.abs() {
        ..10.0 => format!("{:.2} m", (length_m * 100.0).round() / 100.0 + 0.0),
        ..1e3 => format!("{length_m:.1} m"),
        ..1e4 => format!("{} m", grouped(length_m)),
        ..1e6 => format!("{:.1} km", length_m / 1e3),
        _ => format!("{} km", grouped(length_m / 1e3)),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
