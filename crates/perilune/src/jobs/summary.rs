//! What a run ends with: each feature's results, as data and as text.

use std::{collections::BTreeMap, fmt};

use perilune_core::significant;
use perilune_frames::{BodyId, LatLon, Setting};
use perilune_sim::{
    Simulation,
    results::{Availability, ColumnRange, Occurrence, PrimResults, Quantity, RuleResult, Unit},
};
use perilune_sky::{Epoch, format_duration};
use serde::Serialize;

use super::context::as_text;

/// With more events than this, the list would bury the figures.
const MOST_LISTED_EVENTS: usize = 8;
const TIMELINE_CELLS: usize = 60;
const MOST_LISTED_RANGES: usize = 60;
/// What ends this near the end of the run was cut short by it.
const END_ROUNDING_S: f64 = 1e-4;

/// Where and when a run took place, and what it measured.
///
/// It prints as the text that `perilune run` ends with, which is empty if the scene has no equipment and
/// no flight rule.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The scene's file.
    pub scene: String,
    /// Where it stands, unless it has no site.
    pub site: Option<SiteSummary>,
    /// The epoch at the start, which is serialised as UTC.
    #[serde(serialize_with = "as_text")]
    pub start: Epoch,
    /// The epoch at the end, which is serialised as UTC.
    #[serde(serialize_with = "as_text")]
    pub end: Epoch,
    /// The celestial seconds run.
    pub elapsed_s: f64,
    /// The world seconds run.
    pub world_s: f64,
    /// The results of each feature of each prim, by kind and then by path.
    pub results: Vec<PrimResults>,
    /// The least, greatest and last value of each recorded quantity.
    pub ranges: Vec<ColumnRange>,
    /// Each flight rule's margin and breaches.
    pub rules: Vec<RuleResult>,
}

/// Something that happened in a run. It serialises with the columns of the table of events.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EventRow {
    /// When it happened.
    #[serde(serialize_with = "as_text")]
    pub utc: Epoch,
    /// The same, in TDB seconds past J2000.
    pub et_s: f64,
    /// The path of the prim that it happened to.
    pub prim: String,
    /// What happened, such as `sunset` or `limit broken`.
    pub event: String,
    /// What more there is to say, if anything.
    pub detail: String,
}

/// The site of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SiteSummary {
    /// The body that it is on.
    #[serde(serialize_with = "as_text")]
    pub body: BodyId,
    /// Degrees north.
    pub latitude_deg: f64,
    /// Degrees east.
    pub longitude_deg: f64,
    /// Above the reference sphere.
    pub height_m: f64,
    /// Whether the ground has synthetic craters and rocks.
    pub is_synthetic: bool,
}

impl Summary {
    /// Sums up a simulation. The figures are whole once its run has ended.
    pub fn of(simulation: &Simulation) -> Self {
        let (mission, clock, elapsed_s) = (simulation.mission(), simulation.clock(), simulation.elapsed_s());
        let site = mission.site.map(|site| SiteSummary {
            body: site.body,
            latitude_deg: site.origin.place.latitude_deg,
            longitude_deg: site.origin.place.longitude_deg,
            height_m: site.origin.height_m,
            is_synthetic: mission.terrain.is_synthetic(),
        });
        Self {
            scene: mission.scene.source.to_string(),
            site,
            start: mission.start,
            end: clock.celestial.epoch_at(elapsed_s),
            elapsed_s,
            world_s: clock.world.seconds(),
            results: simulation.results(),
            ranges: simulation.ranges(),
            rules: simulation.rules(),
        }
    }

    /// A total by its prim's path and its name, as in `figure("/Site/Mast", "lit_share")`.
    pub fn figure(&self, prim: &str, name: &str) -> Option<f64> {
        let of_prim = self.results.iter().filter(|results| results.prim == prim);
        let found = of_prim.flat_map(|results| results.history.quantities()).find(|total| total.name == name);
        found.map(|total| total.value)
    }

    /// Every total, by a name such as `/Site/Mast.lit_share`.
    pub fn figures(&self) -> BTreeMap<String, f64> {
        let named = |results: &PrimResults| -> Vec<_> {
            results
                .history
                .quantities()
                .map(|total| (format!("{}.{}", results.prim, total.name), total.value))
                .collect()
        };
        self.results.iter().flat_map(named).collect()
    }

    /// Each event, and the end of each that lasted, in order of epoch.
    pub fn events(&self) -> Vec<EventRow> {
        let mut rows = Vec::new();
        for feature in &self.results {
            for Occurrence { name, label, detail, start, end, ending, .. } in &feature.history.events {
                // A label that says more than the name serves as the detail.
                let detail =
                    if detail.is_empty() && !label.eq_ignore_ascii_case(name) { label } else { detail };
                let end = end.filter(|end| end.since_s(self.end).abs() > END_ROUNDING_S);
                rows.extend([(*start, name)].into_iter().chain(end.zip(ending.as_ref())).map(
                    |(epoch, event)| EventRow {
                        utc: epoch,
                        et_s: epoch.et_s(),
                        prim: feature.prim.clone(),
                        event: event.clone(),
                        detail: detail.clone(),
                    },
                ));
            }
        }
        rows.sort_by(|a, b| a.et_s.total_cmp(&b.et_s));
        rows
    }

    fn write_feature(&self, f: &mut fmt::Formatter<'_>, results: &PrimResults) -> fmt::Result {
        let history = &results.history;
        for availability in &history.availabilities {
            let (name, timeline) = (availability.name, timeline(availability, self.elapsed_s));
            writeln!(f, "  {name:<6}{timeline}\n        {}", availability.phrase())?;
        }
        // An alert restates an event, and those are listed beneath.
        let totals = history.totals.iter().filter(|total| !total.is_alert);
        let (unitless, totals): (Vec<_>, Vec<_>) = totals.partition(|total| total.unit == Unit::Unknown);
        let phrases =
            |totals: &[&Quantity]| totals.iter().map(|total| total.phrase()).collect::<Vec<_>>().join(", ");
        match (totals.is_empty(), history.availabilities.is_empty()) {
            (true, _) => {}
            (false, true) => writeln!(f, "  {:<5} {}", results.kind, phrases(&totals))?,
            (false, false) => {
                let by_unit: Vec<_> = totals.chunk_by(|a, b| a.unit == b.unit).map(phrases).collect();
                writeln!(f, "        {}", by_unit.join("; "))?;
            }
        }
        unitless.iter().try_for_each(|total| writeln!(f, "  {}", total.phrase()))?;

        let mut events = history.events.iter().filter(|event| !event.is_minor);
        match events.clone().count() {
            0..=MOST_LISTED_EVENTS => {
                events.try_for_each(|event| writeln!(f, "  {}  {}", event.start, event.name))
            }
            count => writeln!(f, "  {count} events; {} or {} lists them", Setting::Events, Setting::Report),
        }
    }

    /// A table of the quantities that changed. The parts of a quaternion mean nothing apart, and are left out.
    fn write_ranges(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_telling = |range: &&ColumnRange| {
            ![".qx", ".qy", ".qz", ".qw"].iter().any(|part| range.column.ends_with(part))
                && significant(range.least) != significant(range.greatest)
        };
        let ranges: Vec<_> = self.ranges.iter().filter(is_telling).collect();
        let (listed, others) = ranges.split_at(ranges.len().min(MOST_LISTED_RANGES));
        let Some(longest) = listed.iter().map(|range| range.column.chars().count()).max() else {
            return Ok(());
        };
        let (title, width) = ("Quantities that changed", longest.max(24));
        writeln!(f, "\n{title:<width$} {:>12} {:>12} {:>12}", "least", "greatest", "last")?;
        for range in listed {
            let [least, greatest, last] = [range.least, range.greatest, range.last].map(significant);
            writeln!(f, "{:<width$} {least:>12} {greatest:>12} {last:>12}", range.column)?;
        }
        match others.len() {
            0 => Ok(()),
            count => writeln!(f, "and {count} more, which a sweep's table has"),
        }
    }

    fn write_rule(&self, f: &mut fmt::Formatter<'_>, rule: &RuleResult) -> fmt::Result {
        let (limit, margin) = (&rule.limit, significant(rule.margin));
        if rule.margin.is_nan() {
            return writeln!(f, "  unknown {limit}, as its column never had a value");
        }
        let Some(first) = rule.breaches.first() else {
            return writeln!(f, "  kept    {limit}, margin {margin}");
        };
        let lengths_s =
            rule.breaches.iter().map(|breach| breach.end_s.unwrap_or(self.elapsed_s) - breach.start_s);
        let [after, total] = [first.start_s, lengths_s.sum()].map(format_duration);
        let times = match rule.breaches.len() {
            1 => format!("once, for {total}"),
            count => format!("{count} times, for {total} in all"),
        };
        writeln!(
            f,
            "  BROKEN  {limit}, margin {margin}\n          first at {}, after {after}; {times}",
            first.start
        )
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.results.is_empty() || self.elapsed_s == 0.0 {
            return Ok(());
        }
        writeln!(f, "{}", self.scene)?;
        if let Some(SiteSummary { body, latitude_deg, longitude_deg, height_m, is_synthetic }) = self.site {
            let ground = if is_synthetic { ", with synthetic craters and rocks" } else { "" };
            writeln!(
                f,
                "  {body}, {}, height {height_m:.0} m{ground}",
                LatLon { latitude_deg, longitude_deg }
            )?;
        }
        let [span, world] = [self.elapsed_s, self.world_s].map(format_duration);
        writeln!(f, "  {} to {}: {span} in {world} of world time", self.start, self.end)?;

        let mut by_prim: Vec<_> =
            self.results.iter().filter(|results| results.kind != RuleResult::KIND).collect();
        by_prim.sort_by_key(|results| &results.prim);
        for features in by_prim.chunk_by(|a, b| a.prim == b.prim) {
            writeln!(f, "\n{}", features[0].prim)?;
            features.iter().try_for_each(|results| self.write_feature(f, results))?;
        }
        if by_prim.iter().any(|results| !results.history.availabilities.is_empty()) {
            let cell = format_duration(self.elapsed_s / TIMELINE_CELLS as f64);
            writeln!(f, "\n{cell} a character: █ throughout, ▓▒░ in part, · never")?;
        }
        self.write_ranges(f)?;
        if !self.rules.is_empty() {
            writeln!(f, "\nFlight rules")?;
        }
        self.rules.iter().try_for_each(|rule| self.write_rule(f, rule))
    }
}

/// One character for each equal part of the run. A gap or a glimpse shows, however short.
fn timeline(availability: &Availability, run_s: f64) -> String {
    let cell_s = run_s / TIMELINE_CELLS as f64;
    let character =
        |cell: usize| match availability.covered_s(cell as f64 * cell_s..(cell + 1) as f64 * cell_s) / cell_s
        {
            ..1e-5 => '·',
            ..0.33 => '░',
            ..0.67 => '▒',
            ..0.999_99 => '▓',
            _ => '█',
        };
    (0..TIMELINE_CELLS).map(character).collect()
}
