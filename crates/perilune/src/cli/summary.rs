//! What a run ends with: each probe's light and Earth view, in figures and as a timeline.

use std::ops::Range;

use perilune_sim::{PrimRef, ProbeLog, Run, Simulation};
use perilune_sky::format_duration;
use perilune_survey::{WindowKind, WindowTotals};

const TIMELINE_CELLS: usize = 60;
/// With more events than this, the list would bury the figures.
const MOST_LISTED_EVENTS: usize = 8;

/// The summary of a run that has ended. With nothing measured, it is empty.
pub fn text(simulation: &mut Simulation) -> String {
    let elapsed_s = elapsed_s(simulation);
    let probes = probe_logs(simulation);
    let sections: Vec<String> = probes.iter().map(|(path, log)| probe(path, log, elapsed_s)).collect();
    if sections.is_empty() || elapsed_s == 0.0 {
        return String::new();
    }
    let legend = format!(
        "{} a character: █ throughout, ▓▒░ in part, · never\n",
        format_duration(elapsed_s / TIMELINE_CELLS as f64)
    );
    [heading(simulation, elapsed_s)]
        .into_iter()
        .chain(sections)
        .chain([legend])
        .collect::<Vec<_>>()
        .join("\n")
}

/// Every probe's path and log, in order of path.
pub fn probe_logs(simulation: &mut Simulation) -> Vec<(String, ProbeLog)> {
    let world = simulation.world_mut();
    let mut probes = world.query::<(&PrimRef, &ProbeLog)>();
    let mut logs: Vec<_> =
        probes.iter(world).map(|(prim, log)| (prim.path.to_string(), log.clone())).collect();
    logs.sort_by(|a, b| a.0.cmp(&b.0));
    logs
}

fn elapsed_s(simulation: &Simulation) -> f64 {
    simulation.clock().elapsed_s().min(simulation.world().resource::<Run>().until_s.unwrap_or(f64::INFINITY))
}

fn heading(simulation: &Simulation, elapsed_s: f64) -> String {
    let (mission, clock) = (simulation.mission(), simulation.clock());
    let place = mission.site.map_or_else(String::new, |site| {
        let ground = if mission.terrain.is_synthetic() { ", with synthetic craters and rocks" } else { "" };
        format!("\n  {}, {}, height {:.0} m{ground}", site.body, site.origin.place, site.origin.height_m)
    });
    let (end, world) = (clock.celestial.epoch_at(elapsed_s), format_duration(clock.world.seconds()));
    let (scene, start, span) = (&mission.scene.source, mission.start, format_duration(elapsed_s));
    format!("{scene}{place}\n  {start} to {end}: {span} in {world} of world time\n")
}

fn probe(path: &str, log: &ProbeLog, elapsed_s: f64) -> String {
    let windows = log.windows();
    let line = |name: &str, verb: &str, seen, gap_name: &str, gap| {
        let percent =
            100.0 * WindowTotals::of(seen, &windows).total_s / log.duration_s().max(f64::MIN_POSITIVE);
        let longest = match WindowTotals::of(gap, &windows) {
            WindowTotals { count: 0, .. } => format!("no {gap_name}"),
            totals => format!("longest {gap_name} {}", format_duration(totals.longest_s)),
        };
        let timeline = timeline(&log.spans_s(seen), elapsed_s);
        format!("  {name:<6}{timeline}\n        {verb} {percent:.1}% of the time, {longest}\n")
    };
    let sun = line("Sun", "lit", WindowKind::Sunlight, "night", WindowKind::Darkness);
    let earth = line("Earth", "in view", WindowKind::EarthView, "blackout", WindowKind::Blackout);
    let events: Vec<_> = log.events().filter(|event| !event.kind.is_minor()).collect();
    let listed = match events.len() {
        0..=MOST_LISTED_EVENTS => {
            events.iter().map(|event| format!("  {}  {}\n", event.epoch, event.kind)).collect()
        }
        count => format!("  {count} risings, settings and eclipse contacts; --report lists them\n"),
    };
    format!("{path}\n{sun}{earth}{listed}")
}

/// One character for each equal part of the run. A gap or a glimpse shows, however short.
fn timeline(spans_s: &[Range<f64>], elapsed_s: f64) -> String {
    let cell_s = elapsed_s / TIMELINE_CELLS as f64;
    let character = |cell: usize| {
        let (from_s, to_s) = (cell as f64 * cell_s, (cell + 1) as f64 * cell_s);
        let covered_s: f64 =
            spans_s.iter().map(|span| (span.end.min(to_s) - span.start.max(from_s)).max(0.0)).sum();
        match covered_s / cell_s {
            ..1e-6 => '·',
            ..0.33 => '░',
            ..0.67 => '▒',
            ..0.999_999 => '▓',
            _ => '█',
        }
    };
    (0..TIMELINE_CELLS).map(character).collect()
}
