//! What a sweep's cases say together: each figure's percentiles, and the share that kept the flight rules.

mod text;

use std::collections::BTreeMap;

use perilune_frames::text::spreadsheet_safe;
use serde::Serialize;

use super::{plan::Plan, table::CaseRecord};
use crate::jobs::verdict::Status;

/// A normal variable is within this many standard deviations 95% of the time.
const Z_95: f64 = 1.959_964;

/// The statistics of a whole sweep. It prints as the text that `perilune sweep` ends with.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepStatistics {
    /// What was drawn at random, in words. It is empty if nothing was.
    pub sampling: Vec<String>,
    /// Of all the cases together.
    pub all: CaseStatistics,
    /// Of the samples of each site, epoch and combination of values, if there are several of both.
    pub groups: Vec<CaseStatistics>,
}

/// The statistics of some cases.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CaseStatistics {
    /// The heading and the cell of each thing that these cases share and others do not, such as `site`.
    pub varied: Vec<(String, String)>,
    /// How many cases there are.
    pub cases: usize,
    /// How many of them finished, and kept every flight rule.
    pub kept: usize,
    /// That as a share of the cases.
    pub kept_share: f64,
    /// The 95% confidence interval of that share, by Wilson's score, if the cases are random samples.
    pub kept_interval: Option<[f64; 2]>,
    /// How many failed without breaking a rule: by a fault, an assertion or bad input.
    pub unfinished: usize,
    /// Each flight rule, with how many of the cases broke it.
    pub broken: BTreeMap<String, usize>,
    /// Each figure's spread, in the order of the table's columns.
    pub figures: Vec<Spread>,
}

/// How one figure is spread over the cases that have it. Percentiles are interpolated linearly between the
/// nearest two cases, as NumPy's are.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The figure's column in the table.
    pub figure: String,
    /// How many cases have a value.
    pub cases: usize,
    /// Their mean.
    pub mean: f64,
    /// Their sample standard deviation, which is 0 for one case.
    pub deviation: f64,
    /// The least.
    pub min: f64,
    /// The 1st percentile.
    pub p1: f64,
    /// The 5th percentile.
    pub p5: f64,
    /// The lower quartile.
    pub p25: f64,
    /// The median.
    pub p50: f64,
    /// The upper quartile.
    pub p75: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The greatest.
    pub max: f64,
}

impl SweepStatistics {
    /// `cases` are all of the plan's, in order.
    pub(super) fn of(plan: &Plan, cases: &[CaseRecord]) -> Self {
        let samples = plan.sampling.as_ref().map_or(1, |sampling| sampling.count);
        let is_grouped = samples > 1 && samples < cases.len();
        let group =
            |(index, cases)| CaseStatistics::of(cases, plan.case(index * samples).group_labels(), true);
        Self {
            sampling: plan.sampling.as_ref().map(|sampling| sampling.description()).unwrap_or_default(),
            all: CaseStatistics::of(cases, Vec::new(), samples > 1 && !is_grouped),
            groups: cases.chunks(samples).enumerate().filter(|_| is_grouped).map(group).collect(),
        }
    }

    /// The groups or, if there are none, all the cases as one.
    pub(super) fn parts(&self) -> &[CaseStatistics] {
        if self.groups.is_empty() { std::slice::from_ref(&self.all) } else { &self.groups }
    }

    /// A table with a row for each figure of each of the [`parts`](Self::parts).
    pub(super) fn csv(&self) -> Result<Vec<u8>, csv::Error> {
        const COLUMNS: [&str; 14] = [
            "kept_share",
            "figure",
            "cases",
            "mean",
            "deviation",
            "min",
            "p1",
            "p5",
            "p25",
            "p50",
            "p75",
            "p95",
            "p99",
            "max",
        ];
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let headings =
            self.parts().iter().take(1).flat_map(|part| &part.varied).map(|(heading, _)| heading.as_str());
        table.write_record(headings.chain(COLUMNS))?;
        for part in self.parts() {
            let cells: Vec<_> = part.varied.iter().map(|(_, cell)| spreadsheet_safe(cell)).collect();
            for spread in &part.figures {
                let figure = spreadsheet_safe(&spread.figure).to_string();
                table.serialize((&cells, part.kept_share, Spread { figure, ..*spread }))?;
            }
        }
        Ok(table.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}

impl CaseStatistics {
    fn of(cases: &[CaseRecord], varied: Vec<(String, String)>, are_samples: bool) -> Self {
        let mut values: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for (name, value) in cases.iter().flat_map(|case| &case.figures) {
            values.entry(name).or_default().push(*value);
        }
        let mut broken = BTreeMap::new();
        for (name, values) in &values {
            broken.extend(rule_in(name, BREACH).map(|rule| (rule, values.len())));
            if let Some(rule) = rule_in(name, MARGIN) {
                broken.entry(rule).or_insert(0);
            }
        }
        let mut figures: Vec<_> = values.into_iter().map(|(name, values)| Spread::of(name, values)).collect();
        figures.sort_by_key(|spread| super::table::is_extreme(&spread.figure));
        let kept = cases.iter().filter(|case| case.status == Status::Ok).count();
        let is_unfinished = |case: &&CaseRecord| {
            case.status != Status::Ok && !case.figures.keys().any(|name| rule_in(name, BREACH).is_some())
        };
        Self {
            varied,
            cases: cases.len(),
            kept,
            kept_share: kept as f64 / cases.len().max(1) as f64,
            kept_interval: are_samples.then(|| wilson_interval(kept as f64, cases.len() as f64)),
            unfinished: cases.iter().filter(is_unfinished).count(),
            broken,
            figures,
        }
    }

    /// The spread of the figure in this column of the table.
    pub fn figure(&self, name: &str) -> Option<&Spread> {
        self.figures.iter().find(|spread| spread.figure == name)
    }

    /// The figures that differ between the cases, with those first that a site is usually chosen by. The parts of a
    /// quaternion mean nothing apart, and nor do the percentiles of bearings that lie either side of north.
    pub(super) fn telling(&self) -> Vec<&Spread> {
        let is_telling = |spread: &&Spread| {
            let quantity = spread.figure.trim_end_matches(')').rsplit(['.', '(']).next().unwrap_or_default();
            let (size, range) = (spread.min.abs().max(spread.max.abs()), spread.max - spread.min);
            let wraps = (quantity == "heading_deg" || quantity.ends_with("_az_deg")) && range > 180.0;
            !wraps && !["qx", "qy", "qz", "qw"].contains(&quantity) && range > 1e-9 * size.max(1e-3)
        };
        let mut figures: Vec<_> = self.figures.iter().filter(is_telling).collect();
        let rank = |it: &&Spread| LEADING.iter().position(|end| it.figure.ends_with(end));
        figures.sort_by_key(|it| rank(it).unwrap_or(LEADING.len()));
        figures
    }
}

/// The endings of the figures that a site is usually chosen by, in the order in which they are shown.
const LEADING: [&str; 6] = [
    ".longest_night_s",
    ".deepest_discharge_wh",
    ".lowest_charge",
    ".lit_share",
    ".earth_share",
    ".contact_share",
];
const MARGIN: &str = "margin(";
const BREACH: &str = "first_breach_s(";

/// The rule that a column such as `/Site/Battery.margin(charge>0.3)` is about.
fn rule_in(column: &str, function: &str) -> Option<String> {
    let (prim, rest) =
        column.split_once(function).filter(|(prim, _)| prim.is_empty() || prim.ends_with('.'))?;
    Some(format!("{prim}{}", rest.strip_suffix(')')?))
}

/// Unlike the normal approximation, Wilson's (1927) interval holds when no case fails, or all do.
fn wilson_interval(kept: f64, cases: f64) -> [f64; 2] {
    let half = Z_95 * (kept * (cases - kept) / cases + Z_95 * Z_95 / 4.0).sqrt();
    [-half, half].map(|side| ((kept + Z_95 * Z_95 / 2.0 + side) / (cases + Z_95 * Z_95)).clamp(0.0, 1.0))
}

impl Spread {
    /// There is at least one value.
    fn of(figure: &str, mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let (cases, last) = (values.len(), values.len() - 1);
        let [min, p1, p5, p25, p50, p75, p95, p99, max] = [0, 1, 5, 25, 50, 75, 95, 99, 100].map(|percent| {
            let (below, share) = (last * percent / 100, (last * percent % 100) as f64 / 100.0);
            values[below] + (values[last.min(below + 1)] - values[below]) * share
        });
        // Counted from the median, the mean of equal values is exact.
        let mean = p50 + values.iter().map(|value| value - p50).sum::<f64>() / cases as f64;
        let deviation =
            (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / last.max(1) as f64).sqrt();
        Self { figure: figure.to_owned(), cases, mean, deviation, min, p1, p5, p25, p50, p75, p95, p99, max }
    }

    /// The least, the 5th percentile, the median, the 95th and the greatest.
    pub(super) fn five(&self) -> [f64; 5] {
        [self.min, self.p5, self.p50, self.p95, self.max]
    }
}
