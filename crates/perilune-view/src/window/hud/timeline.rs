//! A timeline to scrub, which shows when the Sun and the Earth are in view.

use bevy::prelude::World;
use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};
use perilune_sim::{Clock, SetEpoch};
use perilune_sky::Epoch;
use perilune_survey::SkyReading;

use super::{
    almanac::{Almanac, Forecast, LUNAR_DAY_S, Span},
    clock::calendar,
    theme, widgets,
};
use crate::window::send;

const LEGEND_WIDTH: f32 = 40.0;
const SUN_HEIGHT: f32 = 14.0;
const EARTH_HEIGHT: f32 = 6.0;
const LEAST_TICK_GAP: f32 = 72.0;
const DAY_S: f64 = 86_400.0;
const TICK_STEPS_S: [f64; 12] = [
    60.0,
    300.0,
    900.0,
    3600.0,
    10_800.0,
    21_600.0,
    DAY_S,
    2.0 * DAY_S,
    7.0 * DAY_S,
    30.0 * DAY_S,
    91.0 * DAY_S,
    365.0 * DAY_S,
];

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    let (now, almanac) = (world.resource::<Clock>().epoch(), world.resource::<Almanac>());
    let Some(span) = almanac.span else { return };
    let (whole, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::CLICK | Sense::DRAG);
    let sun = Rect::from_min_max(
        whole.min + vec2(LEGEND_WIDTH, 4.0),
        pos2(whole.right(), whole.top() + 4.0 + SUN_HEIGHT),
    );
    let earth = Rect::from_min_size(sun.left_bottom() + vec2(0.0, 4.0), vec2(sun.width(), EARTH_HEIGHT));
    let (painter, forecast) = (ui.painter(), almanac.forecast.as_ref());
    band(painter, sun, ("Sun", theme::SUN), span, forecast, |sky| sky.sun_visible);
    band(painter, earth, ("Earth", theme::EARTH), span, forecast, |sky| sky.earth_visible);
    ticks(painter, earth, span);
    let x = sun.left() + sun.width() * span.share(now) as f32;
    painter.vline(x, sun.top() - 2.0..=earth.bottom() + 2.0, Stroke::new(4.0, theme::WELL));
    painter.vline(x, sun.top() - 2.0..=earth.bottom() + 2.0, Stroke::new(2.0, Color32::WHITE));
    painter.circle(pos2(x, sun.top() - 2.0), 4.0, Color32::WHITE, Stroke::new(1.0, theme::WELL));

    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    // Stopping short of the end keeps a running clock from turning the page under the pointer.
    let share = f64::from((pointer.x - sun.left()) / sun.width()).clamp(0.0, 0.995);
    let (epoch, is_held) = (span.at(share), response.is_pointer_button_down_on() || response.clicked());
    let scrolled = ui.input(|input| input.smooth_scroll_delta().y);
    response.on_hover_text_at_pointer(describe(epoch, forecast));
    if scrolled != 0.0 {
        let length_s = (span.length_s * f64::from(-scrolled / 200.0).exp()).clamp(600.0, 50.0 * LUNAR_DAY_S);
        world.resource_mut::<Almanac>().span =
            Some(Span { from: now.plus_s(-span.share(now) * length_s), length_s });
    }
    if is_held && epoch.since_s(now).abs() > 1e-3 {
        send(world, SetEpoch { epoch: epoch.to_string() });
    }
}

fn describe(epoch: Epoch, forecast: Option<&Forecast>) -> String {
    let part = |made: &Forecast| (made.span.share(epoch) * made.readings.len() as f64) as usize;
    let sky = forecast.and_then(|made| *made.readings.get(part(made))?);
    let seen = sky.map(|sky| [sky.sun_visible, sky.earth_visible].map(widgets::percent));
    let seen = seen.map_or_else(String::new, |[sun, earth]| format!("\nSun {sun}, Earth {earth}"));
    format!("{}{seen}\nDrag to go there, scroll to zoom", calendar(epoch))
}

/// Bright where the whole disc is in view, and dark where none is.
fn band(
    painter: &Painter,
    rect: Rect,
    (name, colour): (&str, Color32),
    span: Span,
    forecast: Option<&Forecast>,
    visible: fn(&SkyReading) -> f64,
) {
    let legend = rect.left_center() - vec2(LEGEND_WIDTH, 0.0);
    painter.text(legend, Align2::LEFT_CENTER, name, FontId::proportional(11.0), theme::MUTED);
    painter.rect_filled(rect.expand(1.0), 2.0, theme::RAISED);
    let Some(forecast) = forecast else { return };
    let shades: Vec<Color32> = (forecast.readings.iter())
        .map(|sky| {
            sky.map_or(theme::RAISED, |sky| {
                theme::WELL.lerp_to_gamma(colour, 0.92 * visible(&sky).sqrt() as f32)
            })
        })
        .collect();
    // While a new span is worked out, the old one is drawn where it falls.
    let x = |part: usize| {
        let share = span.share(forecast.span.at(part as f64 / shades.len() as f64));
        rect.left() + rect.width() * share.clamp(0.0, 1.0) as f32
    };
    let (mut mesh, mut part) = (egui::Mesh::default(), 0);
    for run in shades.chunk_by(|a, b| a == b) {
        mesh.add_colored_rect(Rect::from_x_y_ranges(x(part)..=x(part + run.len()), rect.y_range()), run[0]);
        part += run.len();
    }
    painter.add(mesh);
}

/// Round times of UTC, beneath `rect`.
fn ticks(painter: &Painter, rect: Rect, span: Span) {
    let least_s = span.length_s * f64::from(LEAST_TICK_GAP / rect.width().max(LEAST_TICK_GAP));
    let step_s = TICK_STEPS_S
        .into_iter()
        .find(|step_s| *step_s >= least_s)
        .unwrap_or((least_s / DAY_S).ceil() * DAY_S);
    let Some(midnight) = calendar(span.from).split(' ').next().and_then(|date| date.parse::<Epoch>().ok())
    else {
        return;
    };
    let first = (span.from.since_s(midnight) / step_s).ceil();
    let epochs = (0..).map(|count| midnight.plus_s((first + f64::from(count)) * step_s));
    for epoch in epochs.take_while(|epoch| span.share(*epoch) <= 1.0) {
        // Ephemeris seconds drift from UTC's, by a leap second at a time.
        let text = calendar(epoch.plus_s(30.0));
        let wanted = if step_s < DAY_S {
            11..16
        } else if step_s < 30.0 * DAY_S {
            5..10
        } else {
            0..10
        };
        let at = pos2(rect.left() + rect.width() * span.share(epoch) as f32, rect.bottom() + 2.0);
        painter.vline(at.x, at.y..=at.y + 10.0, Stroke::new(1.0, theme::MUTED.gamma_multiply(0.5)));
        if at.x + 0.8 * LEAST_TICK_GAP < rect.right() {
            let label = text.get(wanted).unwrap_or_default();
            painter.text(at + vec2(4.0, 1.0), Align2::LEFT_TOP, label, FontId::monospace(10.0), theme::MUTED);
        }
    }
}
