//! Panels, batteries and antennas, as the report's figures, lanes and lists.

use std::ops::Range;

use perilune_sim::{
    Simulation,
    link::Antenna,
    power::{Battery, BatteryEventKind, Panel},
};
use perilune_sky::format_duration;
use perilune_survey::report::{Entry, Figure, Lane, Listing, Report, Topic};

/// Of each kind of equipment. The timeline and the plots show the rest.
const MOST_FIGURES: usize = 4;

pub(super) fn add(report: &mut Report, simulation: &Simulation) {
    let panels = simulation.prims_with::<Panel>().into_iter().map(|(prim, panel)| {
        figure(
            Topic::Power,
            "Solar energy",
            prim,
            energy(panel.energy_wh()),
            format!("peak {:.0} W", panel.peak_w()),
        )
    });
    let batteries: Vec<_> =
        simulation.prims_with().into_iter().map(|(prim, part)| battery(report, prim, part)).collect();
    let antennas: Vec<_> =
        simulation.prims_with().into_iter().map(|(prim, part)| antenna(report, prim, part)).collect();
    for figures in [panels.collect(), batteries, antennas] {
        report.figures.extend(figures.into_iter().take(MOST_FIGURES));
    }
}

/// Adds a battery's lane and its list of events, and gives its figure.
fn battery(report: &mut Report, prim: &str, battery: &Battery) -> Figure {
    let (mut entries, mut empty_s) = (Vec::new(), Vec::new());
    for (index, event) in battery.events().iter().enumerate() {
        let mut entry = Entry {
            name: format!("Battery {}", event.kind),
            topic: Topic::Power,
            start: event.epoch,
            end: None,
        };
        if event.kind == BatteryEventKind::Empty {
            let next = battery.events().get(index + 1);
            empty_s.push(event.elapsed_s..next.map_or(report.duration_s, |next| next.elapsed_s));
            (entry.topic, entry.end) = (Topic::Alert, Some(next.map_or(report.end, |next| next.epoch)));
        }
        entries.push(entry);
    }
    let (topic, note) = match empty_s.first() {
        Some(first) => (
            Topic::Alert,
            format!("empty after {}, {} unmet", format_duration(first.start), energy(battery.unmet_wh())),
        ),
        None => (Topic::Power, format!("ends at {:.0}%", 100.0 * battery.charge())),
    };
    report.lanes.push(lane(Topic::Alert, "Battery empty", prim, empty_s));
    report.listings.push(Listing { prim: prim.to_owned(), entries });
    figure(topic, "Lowest charge", prim, percent(battery.lowest_charge()), note)
}

/// Adds a lane for each of an antenna's targets and its list of contacts, and gives its figure.
fn antenna(report: &mut Report, prim: &str, antenna: &Antenna) -> Figure {
    let mut entries = Vec::new();
    for (target, windows) in antenna.windows_by_target() {
        let label = format!("Link to {}", target.rsplit('/').next().unwrap_or(target));
        report.lanes.push(lane(
            Topic::Link,
            &label,
            prim,
            windows.iter().map(|window| window.from_s..window.to_s).collect(),
        ));
        let name = format!("Link to {target}");
        entries.extend(windows.iter().map(|window| Entry {
            name: name.clone(),
            topic: Topic::Link,
            start: window.from,
            end: Some(window.to),
        }));
    }
    entries.sort_by(|a, b| a.start.et_s().total_cmp(&b.start.et_s()));
    report.listings.push(Listing { prim: prim.to_owned(), entries });
    let tally = antenna.tally();
    let note = if tally.longest_gap_s > 0.0 {
        format!("longest gap {}", format_duration(tally.longest_gap_s))
    } else {
        "no gap".to_owned()
    };
    figure(Topic::Link, "In contact", prim, percent(tally.share), note)
}

fn figure(topic: Topic, label: &str, prim: &str, value: String, note: String) -> Figure {
    Figure { topic, label: label.to_owned(), prim: prim.to_owned(), value, note }
}

fn lane(topic: Topic, label: &str, prim: &str, spans_s: Vec<Range<f64>>) -> Lane {
    Lane {
        prim: prim.to_owned(),
        label: label.to_owned(),
        topic,
        partly_s: spans_s.clone(),
        wholly_s: spans_s,
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn energy(wh: f64) -> String {
    if wh < 1000.0 { format!("{wh:.1} Wh") } else { format!("{:.1} kWh", wh / 1e3) }
}
