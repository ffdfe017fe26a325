//! The HUD's colours and type.

use bevy_egui::egui::{self, Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, vec2};

pub const TEXT: Color32 = Color32::from_rgb(232, 236, 242);
pub const MUTED: Color32 = Color32::from_rgb(150, 160, 176);
pub const SUN: Color32 = Color32::from_rgb(255, 200, 92);
pub const EARTH: Color32 = Color32::from_rgb(104, 172, 255);
pub const GOOD: Color32 = Color32::from_rgb(112, 214, 150);
pub const CAUTION: Color32 = Color32::from_rgb(255, 176, 84);
pub const BAD: Color32 = Color32::from_rgb(255, 112, 104);
/// Behind a gauge or a plot.
pub const WELL: Color32 = Color32::from_rgb(6, 8, 13);
pub const RAISED: Color32 = Color32::from_rgb(40, 46, 58);
pub const CARD_PADDING: f32 = 11.0;

const PANEL: Color32 = Color32::from_rgb(17, 20, 27);
const EDGE: Color32 = Color32::from_rgb(48, 55, 68);
const CHOSEN: Color32 = Color32::from_rgb(46, 92, 156);

/// A panel that the scene shows through.
pub fn card() -> Frame {
    Frame::new()
        .fill(PANEL.gamma_multiply(0.98))
        .stroke(Stroke::new(1.0, EDGE))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(CARD_PADDING as i8 - 1, 9))
}

pub fn dialog() -> Frame {
    card().fill(PANEL).inner_margin(16)
}

pub fn apply(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    ctx.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.slider_width = 130.0;
        style.spacing.slider_rail_height = 4.0;

        let visuals = &mut style.visuals;
        visuals.selection =
            egui::style::Selection { bg_fill: CHOSEN, stroke: Stroke::new(1.0, Color32::WHITE) };
        (visuals.window_fill, visuals.window_stroke) = (PANEL, Stroke::new(1.0, EDGE));
        (visuals.extreme_bg_color, visuals.weak_text_color) = (WELL, Some(MUTED));
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
        for (state, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, RAISED),
            (&mut widgets.open, RAISED),
            (&mut widgets.hovered, Color32::from_rgb(58, 67, 84)),
            (&mut widgets.active, CHOSEN),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            (state.corner_radius, state.expansion) = (CornerRadius::same(5), 0.0);
        }
    });
}
