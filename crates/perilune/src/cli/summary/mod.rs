//! What a run ends with: light, Earth view, power and links.

mod availability;

use std::fmt::Display;

use availability::{Availability, legend};
use perilune_sim::{
    ProbeLog, Simulation,
    fmu::Model,
    link::Antenna,
    power::{Battery, BatteryEventKind, Load, Panel},
};
use perilune_sky::{Epoch, format_duration};
use perilune_survey::WindowKind;

/// With more events than this, the list would bury the figures.
const MOST_LISTED_EVENTS: usize = 8;

/// The summary of a run that has ended. With nothing measured, it is empty.
pub fn text(simulation: &Simulation) -> String {
    let run_s = simulation.elapsed_s();
    let mut parts: Vec<(&str, String)> = [
        describe(simulation, |log| probe(log, run_s)),
        describe(simulation, |panel: &Panel| {
            format!("  Panel {:.1} Wh made, {:.1} W at the most\n", panel.energy_wh(), panel.peak_w())
        }),
        describe(simulation, |load: &Load| format!("  Load  {:.1} Wh asked for\n", load.energy_wh())),
        describe(simulation, |cells| battery(cells, run_s)),
        describe(simulation, |antenna| contact(antenna, run_s).lines("Link", "in contact", "gap")),
        describe(simulation, |model: &Model| {
            model.outputs().map(|(name, value)| format!("  {name} ends at {value:.6}\n")).collect()
        }),
    ]
    .concat();
    if parts.is_empty() || run_s == 0.0 {
        return String::new();
    }
    parts.sort_by_key(|(path, _)| *path);
    let section = |parts: &[(&str, String)]| {
        format!("{}\n{}\n", parts[0].0, parts.iter().map(|(_, text)| text.as_str()).collect::<String>())
    };
    let sections: String = parts.chunk_by(|a, b| a.0 == b.0).map(section).collect();
    format!("{}\n{sections}{}\n", heading(simulation), legend(run_s))
}

/// The figures that are no signal's last value, each named `<prim path>.<quantity>`.
pub fn figures(simulation: &Simulation) -> Vec<(String, f64)> {
    let (mut figures, run_s) = (Vec::new(), simulation.elapsed_s());
    let mut add = |path: &str, quantity: &str, value| figures.push((format!("{path}.{quantity}"), value));
    for (path, log) in simulation.prims_with::<ProbeLog>() {
        let [sun, earth] = sun_and_earth(log, run_s);
        add(path, "lit_share", sun.share());
        add(path, "longest_night_s", sun.longest_gap_s());
        add(path, "earth_share", earth.share());
        add(path, "longest_blackout_s", earth.longest_gap_s());
    }
    for (path, battery) in simulation.prims_with::<Battery>() {
        add(path, "lowest_charge", battery.lowest_charge());
    }
    for (path, antenna) in simulation.prims_with::<Antenna>() {
        let tally = antenna.tally();
        add(path, "contact_share", tally.share);
        add(path, "longest_gap_s", tally.longest_gap_s);
    }
    figures
}

fn describe<C: bevy::prelude::Component>(
    simulation: &Simulation,
    text: impl Fn(&C) -> String,
) -> Vec<(&str, String)> {
    simulation.prims_with::<C>().into_iter().map(|(path, part)| (path, text(part))).collect()
}

fn heading(simulation: &Simulation) -> String {
    let (mission, clock, run_s) = (simulation.mission(), simulation.clock(), simulation.elapsed_s());
    let place = mission.site.map_or_else(String::new, |site| {
        let ground = if mission.terrain.is_synthetic() { ", with synthetic craters and rocks" } else { "" };
        format!("\n  {}, {}, height {:.0} m{ground}", site.body, site.origin.place, site.origin.height_m)
    });
    let (end, world) = (clock.celestial.epoch_at(run_s), format_duration(clock.world.seconds()));
    let (scene, start, span) = (&mission.scene.source, mission.start, format_duration(run_s));
    format!("{scene}{place}\n  {start} to {end}: {span} in {world} of world time\n")
}

fn sun_and_earth(log: &ProbeLog, run_s: f64) -> [Availability; 2] {
    [WindowKind::Sunlight, WindowKind::EarthView]
        .map(|kind| Availability { spans_s: log.spans_s(kind), run_s })
}

fn contact(antenna: &Antenna, run_s: f64) -> Availability {
    Availability {
        spans_s: antenna.windows().iter().map(|window| window.from_s..window.to_s).collect(),
        run_s,
    }
}

fn probe(log: &ProbeLog, run_s: f64) -> String {
    let [sun, earth] = sun_and_earth(log, run_s);
    let events =
        listed(log.events().filter(|event| !event.kind.is_minor()).map(|event| (event.epoch, event.kind)));
    [sun.lines("Sun", "lit", "night"), earth.lines("Earth", "in view", "blackout"), events].concat()
}

fn battery(battery: &Battery, run_s: f64) -> String {
    let (mut spans_s, mut since_s) = (Vec::new(), Some(0.0));
    for event in battery.events() {
        match event.kind {
            BatteryEventKind::Empty => spans_s.extend(since_s.take().map(|since_s| since_s..event.elapsed_s)),
            _ => _ = since_s.get_or_insert(event.elapsed_s),
        }
    }
    spans_s.extend(since_s.map(|since_s| since_s..run_s));
    let (last, lowest, unmet_wh) =
        (100.0 * battery.charge(), 100.0 * battery.lowest_charge(), battery.unmet_wh());
    [
        Availability { spans_s, run_s }.lines("Power", "not empty", "outage"),
        format!("        charge ends at {last:.1}%, lowest {lowest:.1}%; {unmet_wh:.1} Wh of demand unmet\n"),
        listed(battery.events().iter().map(|event| (event.epoch, event.kind))),
    ]
    .concat()
}

fn listed(events: impl Iterator<Item = (Epoch, impl Display)>) -> String {
    let lines: Vec<String> = events.map(|(epoch, kind)| format!("  {epoch}  {kind}\n")).collect();
    match lines.len() {
        0..=MOST_LISTED_EVENTS => lines.concat(),
        count => format!("  {count} events; --report lists them\n"),
    }
}
