//! The cards of the scene's equipment, drawn from what each feature says of itself.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_egui::egui::{RichText, Ui};
use perilune_core::{Describe, PrimResults, Quantity, RuleResult, Unit, readings};
use perilune_sim::{
    PrimIndex,
    power::{Load, SetLoad},
    refresh_signals,
    route::Traverse,
};
use perilune_survey::report::Topic;

use super::{
    RIGHT_WIDTH, theme,
    widgets::{self, leaf},
};
use crate::window::send;

/// Refreshing casts shadow rays, and nobody reads figures faster than this.
const REFRESH_EVERY: Duration = Duration::from_millis(100);
const LOW_SHARE: f64 = 0.2;
/// The most prims of one kind that get a line.
const MOST_LINES: usize = 8;
const CARDS: [(Topic, &str); 5] = [
    (Topic::Alert, "Flight rules"),
    (Topic::Other, Traverse::KIND),
    (Topic::Power, "Power"),
    (Topic::Link, "Link"),
    (Topic::Other, "Models"),
];

#[derive(Resource, Default)]
pub(super) struct LastRefresh(Option<Instant>);

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    let mut parts = readings(world);
    parts.retain(|part| !part.readings.is_empty());
    if !parts.is_empty()
        && world.resource::<LastRefresh>().0.is_none_or(|last| last.elapsed() > REFRESH_EVERY)
    {
        refresh_signals(world);
        world.insert_resource(LastRefresh(Some(Instant::now())));
        parts = readings(world);
    }
    // What has a gauge heads its card.
    parts.sort_by_key(|part| share(part).is_none());
    for (topic, title) in CARDS {
        let parts: Vec<_> = parts
            .iter()
            .filter(|part| card(part) == topic && (part.kind == Traverse::KIND) == (title == Traverse::KIND))
            .collect();
        if !parts.is_empty() {
            widgets::card(ui, RIGHT_WIDTH, |ui| {
                widgets::title(
                    ui,
                    title,
                    &if topic == Topic::Power { balance(&parts) } else { String::new() },
                );
                for kind in parts.chunk_by(|a, b| a.kind == b.kind) {
                    kind.iter().take(MOST_LINES).for_each(|part| lines(world, ui, part));
                }
            });
        }
    }
}

/// A rule has the card of alerts, whether or not it is broken.
fn card(part: &PrimResults) -> Topic {
    if part.kind == RuleResult::KIND { Topic::Alert } else { part.topic }
}

fn share(part: &PrimResults) -> Option<f64> {
    part.readings.iter().find(|reading| reading.unit == Unit::Share).map(|reading| reading.value)
}

fn balance(parts: &[&PrimResults]) -> String {
    let sum_w = |name: &str| {
        let named = parts.iter().flat_map(|part| &part.readings).filter(|reading| reading.name == name);
        named.fold(0.0, |sum_w, reading| sum_w + reading.value)
    };
    format!("{:.0} W in, {:.0} W out", sum_w("power_w"), sum_w("load_w") + sum_w("motor_w"))
}

/// A prim's name beside its readings, or beside its flag with the readings beneath.
fn lines(world: &mut World, ui: &mut Ui, part: &PrimResults) {
    let (flags, numbers): (Vec<_>, Vec<_>) =
        part.readings.iter().partition(|reading| reading.unit == Unit::Flag);
    let phrases: Vec<_> = numbers.iter().map(|reading| reading.phrase_with(&figure(reading))).collect();
    let name = |ui: &mut Ui| name(world, ui, part);
    match flags.first() {
        Some(flag) => {
            let colour = if flag.value == 0.0 { theme::BAD } else { theme::GOOD };
            widgets::split(ui, name, |ui| widgets::badge(ui, &flag.figure(), colour));
            widgets::row(ui, "", phrases.join("  "));
        }
        // A model's outputs have names of any length, and there may be hundreds.
        None if numbers.iter().any(|reading| reading.unit == Unit::Unknown) => {
            widgets::split(ui, name, |_| {});
            for reading in numbers.iter().take(MOST_LINES) {
                widgets::row(ui, &format!("  {}", reading.name), figure(reading));
            }
        }
        None => {
            let colour =
                if numbers.iter().all(|reading| reading.value == 0.0) { theme::MUTED } else { theme::TEXT };
            widgets::split(ui, name, |ui| {
                ui.label(RichText::new(phrases.join("  ")).monospace().color(colour))
            });
        }
    }
    if let Some(share) = share(part) {
        widgets::gauge(ui, share, if share < LOW_SHARE { theme::BAD } else { theme::GOOD });
    }
}

/// A load's name is also its switch.
fn name(world: &mut World, ui: &mut Ui, part: &PrimResults) {
    let prim = world.resource::<PrimIndex>().get(&part.prim).filter(|_| part.kind == "Load");
    let name = RichText::new(leaf(&part.prim)).weak();
    let Some(mut on) = prim.and_then(|prim| world.get::<Load>(prim)).map(Load::is_on) else {
        ui.label(name);
        return;
    };
    if ui.checkbox(&mut on, name).changed() {
        send(world, SetLoad { path: part.prim.clone(), on: Some(on), power_w: None });
    }
}

/// The HUD's figures are shorter than the summary's, as its cards are narrow.
fn figure(reading: &Quantity) -> String {
    let value = reading.value;
    match reading.unit {
        Unit::Share => widgets::percent(value),
        Unit::NetWatts => format!("{value:+.0} W"),
        Unit::WattHours => format!("{} Wh", widgets::grouped(value)),
        Unit::Metres => widgets::length(value),
        Unit::Seconds => format!("{value:.2} s"),
        Unit::Unknown => format!("{value:.3}"),
        _ => reading.figure(),
    }
}
