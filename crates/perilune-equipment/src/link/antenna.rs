//! An antenna, and what it has seen of its targets.

use bevy::prelude::*;
use perilune_core::{Availability, Describe, GridId, History, Lane, Occurrence, Quantity, SignalId, Unit};
use perilune_sky::SPEED_OF_LIGHT_MPS;
use perilune_survey::report::Topic;

use super::contact::{ContactTally, ContactWindow, Link};

/// A prim with `perilune:antenna`. It is as of the last [`Instant`](perilune_core::Instant) visited.
#[derive(Component)]
pub struct Antenna {
    /// One for each target, and never none.
    pub(super) links: Vec<Link>,
    pub(super) grid: GridId,
    pub(super) signals: [SignalId; 3],
    /// The celestial seconds run at which it began, and at the last instant.
    pub(super) span_s: (f64, f64),
    pub(super) wants_node: bool,
    /// The celestial seconds run at the last node, and the least and greatest `contact` up to then.
    pub(super) at_node: Option<(f64, [f64; 2])>,
}

impl Antenna {
    pub(super) const QUANTITIES: [&str; 3] = ["contact", "range_m", "light_time_s"];

    /// Whether any target is in sight.
    pub fn in_contact(&self) -> bool {
        self.links.iter().any(|link| link.sight().clear)
    }

    /// The nearest target in sight or, with none in sight, the nearest: `Earth`, or a prim's path.
    pub fn target(&self) -> &str {
        self.best().map_or("", |link| &link.name)
    }

    /// The distance to its [`target`](Self::target).
    pub fn range_m(&self) -> f64 {
        self.best().map_or(0.0, |link| link.sight().range_m)
    }

    /// The time that a signal takes to reach its [`target`](Self::target).
    pub fn light_time_s(&self) -> f64 {
        self.range_m() / SPEED_OF_LIGHT_MPS
    }

    /// Each target, and when it was in sight.
    pub fn windows_by_target(&self) -> impl Iterator<Item = (&str, &[ContactWindow])> {
        self.links.iter().map(|link| (link.name.as_str(), link.windows()))
    }

    /// When any target was in sight, in order.
    pub fn windows(&self) -> Vec<ContactWindow> {
        let mut windows: Vec<ContactWindow> = self.links.iter().flat_map(Link::windows).copied().collect();
        windows.sort_by(|a, b| a.from_s.total_cmp(&b.from_s));
        windows.dedup_by(|next, kept| {
            let overlaps = next.from_s < kept.to_s || next.from_s == kept.from_s;
            if overlaps && next.to_s > kept.to_s {
                (kept.to_s, kept.to) = (next.to_s, next.to);
            }
            overlaps
        });
        windows
    }

    /// The share of the run in contact, and the longest blackout.
    pub fn tally(&self) -> ContactTally {
        let contact = self.contact();
        let share = if contact.watched_s.is_empty() { f64::from(self.in_contact()) } else { contact.share() };
        ContactTally { share, longest_gap_s: contact.longest_gap_s() }
    }

    /// The least and greatest `contact` so far, however short the gap or the window. Only the windows since
    /// the last node are read, so the cost does not grow with the run.
    pub(super) fn contact_range(&self) -> [f64; 2] {
        let now = f64::from(self.in_contact());
        let Some((node_s, [least, greatest])) = self.at_node else { return [now; 2] };
        let recent = || {
            let links = self.links.iter().map(|link| link.windows().iter().rev());
            links.flat_map(move |windows| windows.take_while(move |window| window.to_s >= node_s))
        };
        let is_handed_over = |end_s: f64| recent().any(|next| (next.from_s..next.to_s).contains(&end_s));
        let has_gap = recent().any(|window| window.to_s < self.span_s.1 && !is_handed_over(window.to_s));
        [if has_gap { 0.0 } else { least.min(now) }, greatest.max(f64::from(recent().next().is_some()))]
    }

    fn contact(&self) -> Availability {
        let mut contact =
            Availability::new(["Link", "in contact", "gap"], spans_s(&self.windows()), self.span_s.1);
        contact.watched_s.start = self.span_s.0;
        contact
    }

    fn best(&self) -> Option<&Link> {
        self.links.iter().min_by(|a, b| {
            let (a, b) = (a.sight(), b.sight());
            b.clear.cmp(&a.clear).then(a.range_m.total_cmp(&b.range_m))
        })
    }
}

impl Describe for Antenna {
    const KIND: &'static str = "Antenna";
    const TOPIC: Topic = Topic::Link;

    fn readings(&self) -> Vec<Quantity> {
        let target = format!("to {} ", leaf(self.target()));
        vec![
            Quantity::new("contact", f64::from(self.in_contact()), Unit::Flag)
                .worded("in contact", "no contact"),
            Quantity::new("range_m", self.range_m(), Unit::Metres).worded(target, ""),
            Quantity::new("light_time_s", self.light_time_s(), Unit::Seconds),
        ]
    }

    fn history(&self, _: f64) -> History {
        let mut history = History::default();
        history
            .availabilities
            .push(self.contact().with_columns("contact_share", "longest_gap_s").headline("In contact"));
        for (target, windows) in self.windows_by_target() {
            history.lanes.push(Lane::new(format!("Link to {}", leaf(target)), Topic::Link, spans_s(windows)));
            history.events.extend(windows.iter().map(|window| {
                let mut contact = Occurrence::new("contact", Topic::Link, window.from);
                (contact.label, contact.detail) = (format!("Link to {target}"), target.to_owned());
                (contact.end, contact.is_minor) = (Some(window.to), true);
                contact
            }));
        }
        history.events.sort_by(|a, b| a.start.et_s().total_cmp(&b.start.et_s()));
        history
    }
}

fn leaf(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn spans_s(windows: &[ContactWindow]) -> Vec<std::ops::Range<f64>> {
    windows.iter().map(|window| window.from_s..window.to_s).collect()
}
