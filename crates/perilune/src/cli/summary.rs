//! What a run ends with: light, Earth view, power and links, in figures and as timelines.

use std::ops::Range;

use perilune_sim::{ProbeLog, Simulation};
use perilune_sky::format_duration;
use perilune_survey::WindowKind;

const TIMELINE_CELLS: usize = 60;
/// With more events than this, the list would bury the figures.
const MOST_LISTED_EVENTS: usize = 8;

/// When something was to be had, in celestial seconds run: in order, and not overlapping.
struct Availability {
    spans_s: Vec<Range<f64>>,
    run_s: f64,
}

impl Availability {
    fn covered_s(&self, within_s: Range<f64>) -> f64 {
        let overlap_s =
            |span: &Range<f64>| (span.end.min(within_s.end) - span.start.max(within_s.start)).max(0.0);
        self.spans_s.iter().map(overlap_s).fold(0.0, |sum_s, part_s| sum_s + part_s)
    }

    fn share(&self) -> f64 {
        self.covered_s(0.0..self.run_s) / self.run_s
    }

    fn longest_gap_s(&self) -> f64 {
        let starts_s = [0.0].into_iter().chain(self.spans_s.iter().map(|span| span.end));
        let ends_s = self.spans_s.iter().map(|span| span.start).chain([self.run_s]);
        // Shorter than this is the rounding of an epoch.
        starts_s
            .zip(ends_s)
            .map(|(start_s, end_s)| end_s - start_s)
            .filter(|gap_s| *gap_s > 1e-3)
            .fold(0.0, f64::max)
    }

    /// One character for each equal part of the run. A gap or a glimpse shows, however short.
    fn timeline(&self) -> String {
        let cell_s = self.run_s / TIMELINE_CELLS as f64;
        let character =
            |cell: usize| match self.covered_s(cell as f64 * cell_s..(cell + 1) as f64 * cell_s) / cell_s {
                ..1e-5 => '·',
                ..0.33 => '░',
                ..0.67 => '▒',
                ..0.999_99 => '▓',
                _ => '█',
            };
        (0..TIMELINE_CELLS).map(character).collect()
    }

    fn lines(&self, name: &str, state: &str, gap: &str) -> String {
        let longest = match self.longest_gap_s() {
            0.0 => format!("no {gap}"),
            gap_s => format!("longest {gap} {}", format_duration(gap_s)),
        };
        format!(
            "  {name:<6}{}\n        {state} {:.1}% of the time, {longest}\n",
            self.timeline(),
            100.0 * self.share()
        )
    }
}

/// A probe's Sun and Earth.
fn sky_of(log: &ProbeLog, run_s: f64) -> [Availability; 2] {
    [WindowKind::Sunlight, WindowKind::EarthView]
        .map(|kind| Availability { spans_s: log.spans_s(kind), run_s })
}

/// The summary of a run that has ended. With nothing measured, it is empty.
pub fn text(simulation: &Simulation) -> String {
    let run_s = simulation.elapsed_s();
    let probes = simulation.prims_with::<ProbeLog>().into_iter().map(|(path, log)| probe(path, log, run_s));
    let sections: Vec<String> = probes.collect();
    if sections.is_empty() || run_s == 0.0 {
        return String::new();
    }
    let cell = format_duration(run_s / TIMELINE_CELLS as f64);
    format!(
        "{}\n{}\n{cell} a character: █ throughout, ▓▒░ in part, · never\n",
        heading(simulation),
        sections.join("\n")
    )
}

/// The same figures as numbers, each named `<prim path>.<quantity>`.
pub fn figures(simulation: &Simulation) -> Vec<(String, f64)> {
    let mut figures = Vec::new();
    let mut add = |path: &str, quantity: &str, value| figures.push((format!("{path}.{quantity}"), value));
    for (path, log) in simulation.prims_with::<ProbeLog>() {
        let [sun, earth] = sky_of(log, simulation.elapsed_s());
        add(path, "lit_share", sun.share());
        add(path, "longest_night_s", sun.longest_gap_s());
        add(path, "earth_share", earth.share());
        add(path, "longest_blackout_s", earth.longest_gap_s());
    }
    figures
}

/// Every probe's path and log, in order of path.
pub fn probe_logs(simulation: &mut Simulation) -> Vec<(String, ProbeLog)> {
    simulation
        .prims_with::<ProbeLog>()
        .into_iter()
        .map(|(path, log)| (path.to_owned(), log.clone()))
        .collect()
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

fn probe(path: &str, log: &ProbeLog, run_s: f64) -> String {
    let [sun, earth] = sky_of(log, run_s);
    let events: Vec<_> = log.events().filter(|event| !event.kind.is_minor()).collect();
    let listed = match events.len() {
        0..=MOST_LISTED_EVENTS => {
            events.iter().map(|event| format!("  {}  {}\n", event.epoch, event.kind)).collect()
        }
        count => format!("  {count} risings, settings and eclipse contacts; --report lists them\n"),
    };
    format!(
        "{path}\n{}{}{listed}",
        sun.lines("Sun", "lit", "night"),
        earth.lines("Earth", "in view", "blackout")
    )
}
