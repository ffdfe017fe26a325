//! How each flight rule has fared, as data.

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic};
use perilune_sky::{Epoch, format_duration};
use perilune_survey::report::Topic;
use serde::Serialize;

use super::{FlightRules, Limit, Rule, no_column};
use crate::{
    History, Lane, Occurrence, PrimRef, PrimResults, Quantity, Signals, Unit,
    results::{as_optional_utc, as_utc, significant},
};

/// A stretch of a run in which a flight rule was broken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Breach {
    /// When the rule was broken, which is serialised as UTC.
    #[serde(serialize_with = "as_utc")]
    pub start: Epoch,
    /// When the rule was broken, in celestial seconds run.
    pub start_s: f64,
    /// When it was kept again, unless it was broken to the end of the run.
    #[serde(serialize_with = "as_optional_utc")]
    pub end: Option<Epoch>,
    /// When it was kept again, in celestial seconds run.
    pub end_s: Option<f64>,
}

impl Breach {
    pub(super) fn new(start: Epoch, start_s: f64) -> Self {
        Self { start, start_s, end: None, end_s: None }
    }
}

/// How one flight rule has fared in a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleResult {
    /// The rule.
    pub limit: Limit,
    /// The column's value that came nearest to the bound, or went farthest past it. It is NaN if the column
    /// never had one.
    pub worst: f64,
    /// How far that value is inside the bound, in the column's unit. It is negative outside.
    pub margin: f64,
    /// Each time that it was broken, oldest first.
    pub breaches: Vec<Breach>,
    /// Why it could not be judged, if its column has never been recorded.
    pub unjudged: Option<Diagnostic>,
}

impl RuleResult {
    /// The `kind` of the [`PrimResults`] that show a rule beside its prim's other results.
    pub const KIND: &'static str = "Rule";

    /// The problem that fails the run, if the rule was ever broken or could not be judged.
    pub fn problem(&self) -> Option<Diagnostic> {
        let Some(first) = self.breaches.first() else { return self.unjudged.clone() };
        let (limit, after, worst) = (&self.limit, format_duration(first.start_s), significant(self.worst));
        let problem = format!(
            "the rule `{limit}` was broken at {}, after {after}, and at worst it was {worst}",
            first.start
        );
        Some(Diagnostic::new(Code::Assertion, problem))
    }
}

/// How each flight rule has fared, with the scene's first. The results are whole once the run has ended.
pub fn rule_results(world: &World) -> Vec<RuleResult> {
    let result = |rule: &Rule| {
        let (limit, worst) = (rule.limit.clone(), rule.worst.unwrap_or(f64::NAN));
        RuleResult {
            margin: limit.margin(worst),
            limit,
            worst,
            breaches: rule.breaches.clone(),
            unjudged: None,
        }
    };
    let unjudged = |(limit, author): &(Limit, Option<PrimRef>)| RuleResult {
        unjudged: Some(no_column(limit, author.as_ref(), world.resource())),
        limit: limit.clone(),
        worst: f64::NAN,
        margin: f64::NAN,
        breaches: Vec::new(),
    };
    let FlightRules { rules, waiting } = world.resource();
    rules.iter().map(result).chain(waiting.iter().map(unjudged)).collect()
}

/// A script's column has none.
fn prim_of(limit: &Limit) -> &str {
    limit.column().split_once('.').map_or("", |(prim, _)| prim)
}

/// The rule without its prim's path: `charge>0.5`.
fn short_name(limit: &Limit) -> String {
    let (whole, prim) = (limit.to_string(), prim_of(limit));
    whole.strip_prefix(&format!("{prim}.")).unwrap_or(&whole).to_owned()
}

impl Rule {
    fn readings(&self, signals: &Signals) -> Vec<Quantity> {
        let value = signals.get(self.signal);
        let is_kept = self.limit.allows(value);
        let state = if is_kept { "was broken" } else { "broken" };
        vec![
            Quantity::new("kept", f64::from(is_kept && self.breaches.is_empty()), Unit::Flag)
                .worded("kept", state),
            Quantity::new("margin", self.limit.margin(value), Unit::Unknown)
                .worded(format!("{}: ", short_name(&self.limit)), ""),
        ]
    }

    fn history(&self, run_s: f64) -> History {
        let (name, margin) = (short_name(&self.limit), self.limit.margin(self.worst.unwrap_or(f64::NAN)));
        let mut history = History::of_totals([
            Quantity::new(format!("margin({name})"), margin, Unit::Unknown).headline("Margin").column(),
            match self.breaches.first() {
                Some(first) => Quantity::new(format!("first_breach_s({name})"), first.start_s, Unit::Seconds)
                    .worded(format!("{name} broken after "), "")
                    .alert()
                    .column(),
                None => {
                    Quantity::new(format!("kept({name})"), 1.0, Unit::Flag).worded(format!("{name} kept"), "")
                }
            },
        ]);
        let spans_s = self.breaches.iter().map(|breach| breach.start_s..breach.end_s.unwrap_or(run_s));
        history.lanes.push(Lane::new(format!("{name} broken"), Topic::Alert, spans_s.collect()));
        history.events.extend(self.breaches.iter().map(|breach| Occurrence {
            label: format!("{name} broken"),
            detail: self.limit.to_string(),
            ending: Some("limit restored".into()),
            end: breach.end,
            is_open: breach.end.is_none(),
            ..Occurrence::new("limit broken", Topic::Alert, breach.start)
        }));
        history
    }
}

/// Each rule as a feature of its column's prim.
pub(crate) fn describe(world: &World, run_s: Option<f64>) -> Vec<PrimResults> {
    let Some(rules) = world.get_resource::<FlightRules>() else { return Vec::new() };
    let describe = |rule: &Rule| PrimResults {
        prim: prim_of(&rule.limit).to_owned(),
        kind: RuleResult::KIND,
        topic: Topic::Other,
        readings: rule.readings(world.resource()),
        history: run_s.map(|run_s| rule.history(run_s)).unwrap_or_default(),
    };
    let mut results: Vec<_> = rules.rules.iter().map(describe).collect();
    results.sort_by(|a, b| a.prim.cmp(&b.prim));
    results
}
