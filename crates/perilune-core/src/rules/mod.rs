//! Flight rules: bounds on signals, from the mission and from prims' `perilune:limits`.
//!
//! A rule is judged at each instant that is [watched](crate::watch). Where the verdict differs from the
//! last, the moment of the change is found by bisection, with trial visits that keep nothing.

mod columns;
mod limit;
mod results;

use bevy::prelude::*;
use perilune_frames::Diagnostic;
use perilune_sky::Epoch;

use self::columns::{column_from, no_column};
pub(crate) use self::results::describe;
pub use self::{
    limit::Limit,
    results::{Breach, RuleResult, rule_results},
};
use crate::{
    Adopt, AdoptSet, Clock, Extremes, Mission, PrimRef, SceneLoaded, SignalId, Signals, SimAppExt, refuse,
    visit::visit_on_trial,
};

const LIMITS: &str = "perilune:limits";
/// How closely the ends of a breach are found.
const RESOLUTION_S: f64 = 1e-3;
/// Two looks this close need no search between them, which spares a vehicle that is looked at as it drives.
const SHORTEST_SEARCH_S: f64 = 0.5;

/// The run's flight rules, and how each has fared.
#[derive(Resource, Default)]
pub struct FlightRules {
    rules: Vec<Rule>,
    /// Those on a bare name, which a script has yet to record, each with the prim that it is authored on.
    waiting: Vec<(Limit, Option<PrimRef>)>,
}

#[derive(Debug)]
struct Rule {
    limit: Limit,
    signal: SignalId,
    /// Whether it is as old as its signal, and so answers for all that the signal has been.
    is_from_start: bool,
    /// The celestial seconds run when it was last judged.
    judged_s: Option<f64>,
    /// The value that has had the least margin.
    worst: Option<f64>,
    breaches: Vec<Breach>,
}

impl Rule {
    fn is_broken(&self) -> bool {
        self.breaches.last().is_some_and(|breach| breach.end.is_none())
    }

    /// The signal's worst value so far, if its feature keeps count.
    fn exact_worst(&self, extremes: &Extremes) -> Option<f64> {
        extremes.exact(self.signal).filter(|_| self.is_from_start).map(|range| self.limit.worse(range))
    }

    /// The value that it is judged by at the instant last visited. Until its first breach that is the exact
    /// worst, where there is one, so that no dip between two looks is missed.
    fn evidence(&self, signals: &Signals, extremes: &Extremes) -> Option<f64> {
        self.exact_worst(extremes)
            .filter(|_| self.breaches.is_empty())
            .or_else(|| signals.published(self.signal))
    }

    fn would_change(&self, signals: &Signals, extremes: &Extremes) -> bool {
        self.evidence(signals, extremes).is_some_and(|value| self.limit.allows(value) == self.is_broken())
    }

    /// The span before `to_s` in which its signal could have changed unseen.
    fn unseen_s(&self, to_s: f64, signals: &Signals) -> Option<[f64; 2]> {
        let from_s = self.judged_s.filter(|from_s| to_s - from_s > SHORTEST_SEARCH_S)?;
        (!signals.is_stepwise(self.signal)).then_some([from_s, to_s])
    }

    fn note_value(&mut self, value: f64) {
        if self.worst.is_none_or(|worst| self.limit.margin(value) < self.limit.margin(worst)) {
            self.worst = Some(value);
        }
    }

    fn judge(&mut self, value: f64, elapsed_s: f64, epoch: Epoch) {
        self.judged_s = Some(elapsed_s);
        self.note_value(value);
        match (self.limit.allows(value), self.breaches.last_mut().filter(|breach| breach.end.is_none())) {
            (true, Some(open)) => (open.end, open.end_s) = (Some(epoch), Some(elapsed_s)),
            (false, None) => self.breaches.push(Breach::new(epoch, elapsed_s)),
            _ => {}
        }
    }
}

impl FlightRules {
    /// Whether the run has none.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.waiting.is_empty()
    }

    /// The rules that have been broken, or that the signals break as they now are.
    pub fn broken<'a>(&'a self, signals: &'a Signals) -> impl Iterator<Item = &'a Limit> {
        let is_broken = |rule: &&Rule| {
            !rule.breaches.is_empty()
                || signals.published(rule.signal).is_some_and(|value| !rule.limit.allows(value))
        };
        self.rules.iter().filter(is_broken).map(|rule| &rule.limit)
    }

    /// Refuses a rule whose column is still to come, for a run that has no script to record it.
    pub fn require_columns(&self, signals: &Signals) -> Result<(), Diagnostic> {
        self.waiting.first().map_or(Ok(()), |(limit, author)| Err(no_column(limit, author.as_ref(), signals)))
    }

    fn add(&mut self, limit: Limit, author: Option<&PrimRef>, signals: &Signals) -> Result<(), Diagnostic> {
        match signals.named(limit.column()) {
            _ if self.rules.iter().any(|rule| rule.limit == limit) => {}
            _ if self.waiting.iter().any(|(other, _)| *other == limit) => {}
            Some(signal) => {
                let is_from_start = signals.published(signal).is_none();
                self.rules.push(Rule {
                    limit,
                    signal,
                    is_from_start,
                    judged_s: None,
                    worst: None,
                    breaches: Vec::new(),
                });
            }
            None if !limit.column().contains(['/', '.']) => self.waiting.push((limit, author.cloned())),
            None => return Err(no_column(&limit, author, signals)),
        }
        Ok(())
    }

    /// Whether any rule has gone unjudged since before `elapsed_s`.
    pub(crate) fn is_behind(&self, elapsed_s: f64) -> bool {
        self.rules.iter().any(|rule| rule.judged_s.is_none_or(|judged_s| judged_s < elapsed_s))
    }

    /// Whether the instant last visited shows that a rule has been broken or restored.
    pub(crate) fn would_change(&self, signals: &Signals, extremes: &Extremes) -> bool {
        self.rules.iter().any(|rule| rule.would_change(signals, extremes))
    }

    /// Judges every rule by the instant last visited.
    pub(crate) fn judge_all(&mut self, signals: &Signals, extremes: &Extremes, elapsed_s: f64, epoch: Epoch) {
        for rule in &mut self.rules {
            if let Some(value) = rule.evidence(signals, extremes) {
                rule.judge(value, elapsed_s, epoch);
            }
            if let Some(value) = rule.exact_worst(extremes) {
                rule.note_value(value);
            }
        }
    }

    /// Judges the rules by values that were published outside any visit, which may be a script's first.
    pub(crate) fn judge_values(
        &mut self,
        signals: &Signals,
        values: &[(SignalId, f64)],
        elapsed_s: f64,
        epoch: Epoch,
    ) {
        for (limit, author) in std::mem::take(&mut self.waiting) {
            // A bare name is never refused.
            let _ = self.add(limit, author.as_ref(), signals);
        }
        for rule in &mut self.rules {
            let signal = rule.signal;
            let own = values.iter().filter(|(other, _)| *other == signal);
            own.for_each(|(_, value)| rule.judge(*value, elapsed_s, epoch));
        }
    }
}

fn ask<T>(world: &World, index: usize, question: impl Fn(&Rule, &Signals, &Extremes) -> T) -> T {
    question(&world.resource::<FlightRules>().rules[index], world.resource(), world.resource())
}

/// Finds when each rule was broken or restored, between its last look and `to_s`.
///
/// It must come before the visit to `to_s`, which may be a node: instruments integrate from their last
/// node, and cannot be asked about an earlier time.
pub(crate) fn search_until(world: &mut World, to_s: f64) {
    let mut is_at_end = false;
    for index in 0..world.resource::<FlightRules>().rules.len() {
        // A dip that is over by `to_s` takes two rounds: one for each of its ends.
        while let Some(span_s) = ask(world, index, |rule, signals, _| rule.unseen_s(to_s, signals)) {
            if !std::mem::replace(&mut is_at_end, true) {
                visit_on_trial(world, to_s);
            }
            if !ask(world, index, Rule::would_change) {
                break;
            }
            is_at_end = false;
            let change_s = bisect(world, index, span_s);
            visit_on_trial(world, change_s);
            let epoch = world.resource::<Clock>().celestial.epoch_at(change_s);
            let Some(value) = ask(world, index, Rule::evidence) else { break };
            world.resource_mut::<FlightRules>().rules[index].judge(value, change_s, epoch);
        }
    }
}

/// The earliest time found in a span at which a rule's verdict is no longer what it was at the start.
fn bisect(world: &mut World, index: usize, [mut same_s, mut changed_s]: [f64; 2]) -> f64 {
    while changed_s - same_s > RESOLUTION_S {
        let middle_s = (same_s + changed_s) / 2.0;
        visit_on_trial(world, middle_s);
        if ask(world, index, Rule::would_change) { changed_s = middle_s } else { same_s = middle_s }
    }
    changed_s
}

fn adopt_authored(
    prims: Query<&PrimRef, Added<PrimRef>>,
    signals: Res<Signals>,
    mut rules: ResMut<FlightRules>,
) -> Result<(), Diagnostic> {
    let mut authors: Vec<_> =
        prims.iter().filter(|prim| prim.attribute_names().any(|name| name == LIMITS)).collect();
    authors.sort_by_key(|prim| &prim.path);
    for prim in authors {
        for text in prim.texts(LIMITS)?.unwrap_or_default() {
            let limit = text
                .parse::<Limit>()
                .map_err(|error| prim.diagnostic(error.code(), &error).at_attribute(LIMITS))?;
            let column = column_from(prim, limit.column(), &signals);
            rules.add(limit.on_column(column), Some(prim), &signals)?;
        }
    }
    Ok(())
}

fn adopt_given(
    (mission, signals): (Res<Mission>, Res<Signals>),
    mut rules: ResMut<FlightRules>,
) -> Result<(), Diagnostic> {
    mission.limits().iter().try_for_each(|limit| rules.add(limit.clone(), None, &signals))
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<FlightRules>()
        .declare_attributes(&[LIMITS])
        .add_systems(Adopt, adopt_authored.pipe(refuse).in_set(AdoptSet::Rules))
        .add_systems(SceneLoaded, adopt_given.pipe(refuse));
}
