//! A sweep as one HTML page: the odds, a histogram of each figure, and a map of the touchdowns.

mod histogram;
mod touchdowns;

use std::path::Path;

use minijinja::{Value, context};
use perilune_frames::Diagnostic;
use perilune_sky::format_duration;
use perilune_survey::report::drawing::{figure, fill};

use super::{
    case::Study,
    statistics::{CaseStatistics, Spread, SweepStatistics},
    table::CaseRecord,
};
use crate::jobs::report::listed;

/// Each takes a screen or two of the page.
const MOST_DRAWN_GROUPS: usize = 8;
const MOST_LISTED_GROUPS: usize = 500;
const MOST_HISTOGRAMS: usize = 24;
const MOST_LISTED_FIGURES: usize = 200;
const MOST_HEADLINES: usize = 3;

/// A finished sweep, with all that its page shows.
pub(super) struct Page<'a> {
    pub study: &'a Study,
    pub cases: &'a [CaseRecord],
    pub statistics: &'a SweepStatistics,
    pub warnings: &'a [Diagnostic],
    pub command: Option<&'a str>,
}

impl Page<'_> {
    pub fn html(&self) -> Result<String, Diagnostic> {
        let Self { study: Study { base, plan, .. }, statistics, .. } = self;
        let (parts, source) = (statistics.parts(), base.scene.source.to_string());
        let groups = parts.iter().zip(self.cases.chunks(self.cases.len() / parts.len()));
        let sections = groups.take(MOST_DRAWN_GROUPS).map(|(part, cases)| self.section(part, cases));
        let leading: Vec<_> = statistics.all.telling().into_iter().take(MOST_HEADLINES).collect();
        let row = |part: &CaseStatistics| {
            let spreads: Vec<_> = leading.iter().map(|lead| part.figure(&lead.figure).map(spread)).collect();
            context! { spreads, ..odds(part) }
        };
        let place = base
            .site
            .filter(|_| plan.sites.is_empty())
            .map(|site| format!("{}, {}", site.body, site.origin.place));
        let page = context! {
            title => Path::new(&source).file_stem().map_or(source.clone(), |stem| stem.to_string_lossy().into_owned()),
            place,
            duration => base.duration_s.map(format_duration),
            sampling => statistics.sampling,
            synthetic => base.terrain.is_synthetic(),
            warnings => self.warnings.iter().map(Diagnostic::to_string).collect::<Vec<_>>(),
            all => odds(&statistics.all),
            leading => leading.iter().copied().map(spread).collect::<Vec<_>>(),
            groups => statistics.groups.iter().take(MOST_LISTED_GROUPS).map(row).collect::<Vec<_>>(),
            group_count => statistics.groups.len(),
            sections => sections.collect::<Result<Vec<_>, _>>()?,
            inputs => self.inputs(),
            version => env!("CARGO_PKG_VERSION"),
        };
        Ok(fill(include_str!("page.html"), page)?)
    }

    fn section(&self, part: &CaseStatistics, cases: &[CaseRecord]) -> Result<Value, Diagnostic> {
        let figures = part.telling();
        let histogram = |it: &&Spread| context! { chart => histogram::chart(it, cases), ..spread(it) };
        Ok(context! {
            map => touchdowns::chart(self.study, cases, figures.first().copied())?,
            histograms => figures.iter().take(MOST_HISTOGRAMS).map(histogram).collect::<Vec<_>>(),
            spreads => figures.iter().copied().take(MOST_LISTED_FIGURES).map(spread).collect::<Vec<_>>(),
            constants => part.figures.len() - figures.len(),
            ..odds(part)
        })
    }

    fn inputs(&self) -> [(&str, Vec<String>); 6] {
        let Study { base, inputs, .. } = self.study;
        [
            ("Command", self.command.map(str::to_owned).into_iter().collect()),
            ("Scene", vec![base.scene.source.to_string()]),
            ("Sampled", self.statistics.sampling.clone()),
            ("Terrain", base.site.map_or_else(Vec::new, |_| base.terrain.sources())),
            ("Kernels", base.ephemeris.sources()),
            ("Files", listed(inputs.files().iter().collect())),
        ]
    }
}

fn odds(part: &CaseStatistics) -> Value {
    context! {
        title => part.title(),
        aim => part.aim(),
        cases => part.cases,
        kept => part.kept,
        share => CaseStatistics::percent(part.kept_share),
        interval => part.kept_interval.map(|ends| ends.map(CaseStatistics::percent)),
        broken => part.broken.iter().collect::<Vec<_>>(),
        unfinished => part.unfinished,
    }
}

fn spread(spread: &Spread) -> Value {
    let unit = Unit::of(spread);
    let [min, p5, p50, p95, max] = spread.five().map(|value| unit.words(value));
    context! { name => spread.figure, cases => spread.cases, min, p5, p50, p95, max }
}

/// What a figure is shown in: long times in hours, shares as percentages, and the rest as the table has them.
#[derive(Clone, Copy)]
struct Unit {
    factor: f64,
    symbol: &'static str,
    /// Decimals that tell the figure's values apart, where four significant digits would not.
    decimals: Option<usize>,
}

impl Unit {
    fn of(spread: &Spread) -> Self {
        let name = spread.figure.as_str();
        let is_time = name.trim_end_matches(')').ends_with("_s") || name.contains("first_breach_s(");
        let (factor, symbol) = match name {
            _ if is_time && spread.max >= 7200.0 => (1.0 / 3600.0, " h"),
            _ if is_time => (1.0, " s"),
            _ if name.ends_with("_share") || name.ends_with("charge") => (100.0, "%"),
            _ => [("_m", " m"), ("_wh", " Wh"), ("_w", " W"), ("_deg", "°"), ("_k", " K"), ("_kg", " kg")]
                .into_iter()
                .find(|(ending, _)| name.trim_end_matches(')').ends_with(ending))
                .map_or((1.0, ""), |(_, symbol)| (1.0, symbol)),
        };
        let range = spread.max - spread.min;
        let is_narrow = range > 0.0 && range < 0.03 * spread.max.abs();
        let decimals = is_narrow.then(|| (2.0 - (range * factor).log10().floor()).clamp(0.0, 12.0) as usize);
        Self { factor, symbol, decimals }
    }

    fn words(self, value: f64) -> String {
        let (value, symbol) = (value * self.factor, self.symbol);
        match self.decimals {
            Some(decimals) => format!("{value:.decimals$}{symbol}").replace('-', "−"),
            None => figure(value) + symbol,
        }
    }
}
