//! When a probe had the Sun and the Earth, from events found by root finding and not from rows.

use std::ops::Range;

use bevy::prelude::Component;
use perilune_core::{Availability, Describe, History, Occurrence, Quantity};
use perilune_sky::{Ephemeris, Epoch, SkyError};
use perilune_survey::{
    Conditions, Lookout, SkyEvent, SkyReading, Window, WindowKind, report::Topic, visible_events, windows,
};

/// How closely a flying probe's events are found.
const FLYING_RESOLUTION_S: f64 = 0.25;

/// A stretch of the run in which the epoch did not jump.
#[derive(Clone, Debug)]
struct Leg {
    start: Epoch,
    elapsed_s: Range<f64>,
    /// What held at its start and at its end, once any time has passed.
    conditions: Option<(Conditions, Conditions)>,
    events: Vec<SkyEvent>,
}

impl Leg {
    fn epoch_at(&self, elapsed_s: f64) -> Epoch {
        self.start.plus_s(elapsed_s - self.elapsed_s.start)
    }

    fn windows(&self) -> Vec<Window> {
        let end = self.epoch_at(self.elapsed_s.end);
        self.conditions
            .map_or_else(Vec::new, |(at_first, _)| windows(self.start, end, at_first, &self.events))
    }
}

/// A probe's history. It is whole once the run has ended.
#[derive(Component, Clone, Debug, Default)]
pub struct ProbeLog(Vec<Leg>);

impl ProbeLog {
    /// Risings, settings and the eclipse contacts that fall while the Sun is up, in order. Those that
    /// the probe drove into are included.
    pub fn events(&self) -> impl Iterator<Item = &SkyEvent> {
        self.0.iter().filter_map(|leg| Some(visible_events(leg.conditions?.0, &leg.events))).flatten()
    }

    /// The spans between the events. A jump of the epoch closes those that are open.
    pub fn windows(&self) -> Vec<Window> {
        self.0.iter().flat_map(Leg::windows).collect()
    }

    /// The windows of one kind, in celestial seconds run.
    pub fn spans_s(&self, kind: WindowKind) -> Vec<Range<f64>> {
        let of_leg = |leg: &Leg| {
            let (start, start_s) = (leg.start, leg.elapsed_s.start);
            let of_kind = leg.windows().into_iter().filter(move |window| window.kind == kind);
            of_kind
                .map(move |window| start_s + window.start.since_s(start)..start_s + window.end.since_s(start))
        };
        self.0.iter().flat_map(of_leg).collect()
    }

    /// The celestial seconds that it covers.
    pub fn duration_s(&self) -> f64 {
        self.0.iter().map(|leg| leg.elapsed_s.end - leg.elapsed_s.start).sum()
    }

    /// Goes on from a new epoch: the first, or the one jumped to.
    pub(super) fn resume_at(&mut self, elapsed_s: f64, start: Epoch) {
        self.0.push(Leg { start, elapsed_s: elapsed_s..elapsed_s, conditions: None, events: Vec::new() });
    }

    /// Adds the time up to `elapsed_s`, as seen from one place. `note` hears the sky midway between each two
    /// events, where a night or an eclipse is at its deepest.
    pub(super) fn extend(
        &mut self,
        lookout: &Lookout,
        ephemeris: &Ephemeris,
        elapsed_s: f64,
        mut note: impl FnMut(SkyReading),
    ) -> Result<(), SkyError> {
        let Some(leg) = self.0.last_mut().filter(|leg| leg.elapsed_s.end < elapsed_s) else { return Ok(()) };
        let (from, to) = (leg.epoch_at(leg.elapsed_s.end), leg.epoch_at(elapsed_s));
        let Some(arriving) = lookout.conditions(&ephemeris.sample(from)?) else { return Ok(()) };
        let events = lookout.events(ephemeris, from, to)?;
        let ends = || events.iter().map(|event| event.epoch).chain([to]);
        for (start, end) in [from].into_iter().chain(ends()).zip(ends()) {
            let middle = ephemeris.sample(start.plus_s(end.since_s(start) / 2.0))?;
            lookout.read(&middle).into_iter().for_each(&mut note);
        }
        let (_, latest) = leg.conditions.get_or_insert((arriving, arriving));
        // A probe that moves into a shadow has a sunset of its own making.
        leg.events.extend(latest.events_to(arriving).map(|kind| SkyEvent { epoch: from, kind }));
        *latest = events.iter().fold(arriving, |now, event| now.after(event.kind));
        leg.events.extend(events);
        leg.elapsed_s.end = elapsed_s;
        Ok(())
    }

    /// Adds the time up to `elapsed_s` for an eye that moves with the epoch. Changes are found by
    /// bisection, so one that is undone within the span is missed.
    pub(super) fn extend_flying(
        &mut self,
        mut seen_at: impl FnMut(Epoch) -> Option<Conditions>,
        elapsed_s: f64,
    ) {
        let Some(leg) = self.0.last_mut().filter(|leg| leg.elapsed_s.end < elapsed_s) else { return };
        let (mut from, to) = (leg.epoch_at(leg.elapsed_s.end), leg.epoch_at(elapsed_s));
        leg.elapsed_s.end = elapsed_s;
        leg.conditions = leg.conditions.or_else(|| seen_at(from).map(|first| (first, first)));
        let (Some((_, latest)), Some(last)) = (&mut leg.conditions, seen_at(to)) else { return };
        while *latest != last {
            let (mut changed_by, mut changed_to) = (to, last);
            while changed_by.since_s(from) > FLYING_RESOLUTION_S {
                let middle = from.plus_s(changed_by.since_s(from) / 2.0);
                match seen_at(middle).filter(|seen| seen != latest) {
                    Some(seen) => (changed_by, changed_to) = (middle, seen),
                    None => from = middle,
                }
            }
            leg.events.extend(latest.events_to(changed_to).map(|kind| SkyEvent { epoch: changed_by, kind }));
            (*latest, from) = (changed_to, changed_by);
        }
    }
}

impl Describe for ProbeLog {
    const KIND: &'static str = "Probe";
    const TOPIC: Topic = Topic::Sun;

    fn readings(&self) -> Vec<Quantity> {
        Vec::new()
    }

    fn history(&self, run_s: f64) -> History {
        let mut history = History::default();
        history.availabilities = vec![
            Availability::new(["Sun", "lit", "night"], self.spans_s(WindowKind::Sunlight), run_s)
                .with_columns("lit_share", "longest_night_s"),
            Availability::new(["Earth", "in view", "blackout"], self.spans_s(WindowKind::EarthView), run_s)
                .with_columns("earth_share", "longest_blackout_s"),
        ];
        history.events.extend(self.events().map(|event| {
            let mut occurrence = Occurrence::new(event.kind.to_string(), Topic::Other, event.epoch);
            occurrence.is_minor = event.kind.is_minor();
            occurrence
        }));
        history
    }
}
