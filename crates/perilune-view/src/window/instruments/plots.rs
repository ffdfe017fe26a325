//! Plots of any signal against celestial time, from when each was chosen.

use bevy::prelude::*;
use bevy_egui::egui::{Sense, Shape, TextEdit, Ui, pos2, remap, vec2};
use perilune_core::significant;
use perilune_sim::{Clock, Signals, refresh_signals};
use perilune_sky::format_duration;

use crate::window::hud::{theme, widgets};

const MOST_PLOTS: usize = 4;
/// The ticks between points, and the points kept, which make a minute.
const EVERY_TICKS: u64 = 6;
const MOST_POINTS: usize = 600;
const MOST_LISTED: usize = 12;

/// They name their signals, and so outlast a reload.
#[derive(Resource, Default)]
pub(super) struct Plots {
    /// Each signal's name, and its seconds and values.
    shown: Vec<(String, Vec<[f64; 2]>)>,
    filter: String,
    sampled_at: Option<u64>,
}

pub(super) fn sample(world: &mut World) {
    let (clock, plots) = (*world.resource::<Clock>(), world.resource::<Plots>());
    let count = Some(clock.world.ticks() / EVERY_TICKS);
    if plots.shown.is_empty() || plots.sampled_at == count {
        return;
    }
    refresh_signals(world);
    world.resource_scope(|world, mut plots: Mut<Plots>| {
        let (signals, has_restarted) =
            (world.resource::<Signals>(), std::mem::replace(&mut plots.sampled_at, count) > count);
        for (name, points) in &mut plots.shown {
            points.drain(
                ..if has_restarted { points.len() } else { points.len().saturating_sub(MOST_POINTS - 1) },
            );
            let value = signals
                .require(name)
                .map(|signal| signals.get(signal))
                .ok()
                .filter(|value| value.is_finite());
            points.extend(value.map(|value| [clock.elapsed_s(), value]));
        }
    });
}

pub(super) fn choose(world: &mut World, ui: &mut Ui) {
    world.resource_scope(|world, mut plots: Mut<Plots>| {
        ui.add(
            TextEdit::singleline(&mut plots.filter)
                .hint_text("Part of a signal's name")
                .desired_width(f32::INFINITY),
        );
        let (part, names) = (plots.filter.trim().to_lowercase(), world.resource::<Signals>().names());
        let found: Vec<_> = names.iter().filter(|name| name.to_lowercase().contains(&part)).collect();
        for &name in found.iter().take(MOST_LISTED) {
            let place = plots.shown.iter().position(|(shown, _)| shown == name);
            match (ui.selectable_label(place.is_some(), name).clicked(), place) {
                (true, Some(place)) => _ = plots.shown.remove(place),
                (true, None) => {
                    let excess = plots.shown.len().saturating_sub(MOST_PLOTS - 1);
                    plots.shown.drain(..excess);
                    plots.shown.push((name.clone(), Vec::new()));
                    plots.sampled_at = None;
                }
                _ => {}
            }
        }
        match found.len() {
            0 => _ = ui.weak("The scene records no such signal."),
            count if count > MOST_LISTED => _ = ui.weak(format!("{} more", count - MOST_LISTED)),
            _ => {}
        }
    });
}

pub(super) fn show_cards(world: &mut World, ui: &mut Ui, width: f32) {
    world.resource_mut::<Plots>().shown.retain(|(name, points)| {
        let mut is_dismissed = false;
        widgets::card(ui, width, |ui| {
            is_dismissed = widgets::split(ui, |ui| _ = ui.weak(widgets::leaf(name)), widgets::dismiss);
            if let Some((first, last)) = points.first().zip(points.last()) {
                plot(ui, points, first[0]..=last[0]);
                widgets::row(
                    ui,
                    &format!("over {}", format_duration((last[0] - first[0]).round())),
                    significant(last[1]).to_string(),
                );
            }
        });
        !is_dismissed
    });
}

fn plot(ui: &mut Ui, points: &[[f64; 2]], span_s: std::ops::RangeInclusive<f64>) {
    let (least, most) =
        points.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), [_, value]| {
            (value.min(least), value.max(most))
        });
    let (well, _) = ui.allocate_exact_size(vec2(ui.available_width(), 56.0), Sense::hover());
    let share = |value: f64, low: f64, high: f64| {
        if high > low { ((value - low) / (high - low)) as f32 } else { 0.5 }
    };
    let place = |&[at_s, value]: &[f64; 2]| {
        let inner = well.shrink(3.0);
        pos2(
            remap(share(at_s, *span_s.start(), *span_s.end()), 0.0..=1.0, inner.x_range()),
            inner.bottom() - inner.height() * share(value, least, most),
        )
    };
    ui.painter().rect_filled(well, 3.0, theme::WELL);
    ui.painter().add(Shape::line(points.iter().map(place).collect(), (1.5, theme::SUN)));
    widgets::row(ui, "range", format!("{} to {}", significant(least), significant(most)));
}
