//! What happened to a feature over a run: its totals, its spans and its events.

use std::ops::Range;

use perilune_sky::{Epoch, format_duration};
use perilune_survey::report::Topic;
use serde::{Serialize, Serializer};

use super::quantity::{Quantity, Unit};

/// A gap shorter than this is the rounding of an epoch.
const SHORTEST_GAP_S: f64 = 1e-3;

/// A feature's record of a run. What does not apply to it is empty.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct History {
    /// Sums and extremes, such as the energy made and the lowest charge.
    pub totals: Vec<Quantity>,
    /// When what it offers was to be had. The summary draws each as a timeline.
    pub availabilities: Vec<Availability>,
    /// The rows that it adds to the report's timeline.
    pub lanes: Vec<Lane>,
    /// What happened to it, oldest first.
    pub events: Vec<Occurrence>,
}

impl History {
    /// A record that so far has only these totals.
    pub fn of_totals(totals: impl Into<Vec<Quantity>>) -> Self {
        Self { totals: totals.into(), ..Self::default() }
    }

    /// The totals, and then each availability's share and longest gap, where it has named them.
    pub fn quantities(&self) -> impl Iterator<Item = Quantity> {
        self.totals.iter().cloned().chain(self.availabilities.iter().flat_map(Availability::quantities))
    }
}

/// When something was to be had, such as sunlight or a radio link.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Availability {
    /// What was to be had, in one short word: `Sun`.
    pub name: &'static str,
    /// What having it is called: `lit`.
    pub state: &'static str,
    /// What lacking it is called: `night`.
    pub gap: &'static str,
    /// When it was had, in celestial seconds run: in order, and not overlapping.
    pub spans_s: Vec<Range<f64>>,
    /// When the feature was there to have it: the whole run, unless it was spawned later.
    pub watched_s: Range<f64>,
    #[serde(skip)]
    headline: Option<&'static str>,
    #[serde(skip)]
    columns: Option<[&'static str; 2]>,
}

impl Availability {
    /// Describes spans by three words: what was had, the having and the lack, as `["Sun", "lit", "night"]`.
    pub fn new([name, state, gap]: [&'static str; 3], spans_s: Vec<Range<f64>>, run_s: f64) -> Self {
        Self { name, state, gap, spans_s, watched_s: 0.0..run_s, headline: None, columns: None }
    }

    /// Gives its share and its longest gap these columns in a sweep's table.
    pub fn with_columns(self, share: &'static str, longest_gap: &'static str) -> Self {
        Self { columns: Some([share, longest_gap]), ..self }
    }

    /// Makes its share the feature's headline figure, under this label. It needs columns too.
    pub fn headline(self, label: &'static str) -> Self {
        Self { headline: Some(label), ..self }
    }

    /// How many of these celestial seconds it was had for.
    pub fn covered_s(&self, within_s: Range<f64>) -> f64 {
        let overlap_s =
            |span: &Range<f64>| (span.end.min(within_s.end) - span.start.max(within_s.start)).max(0.0);
        self.spans_s.iter().map(overlap_s).fold(0.0, |sum_s, part_s| sum_s + part_s)
    }

    /// The share of the time watched for which it was had, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.covered_s(self.watched_s.clone()) / (self.watched_s.end - self.watched_s.start)
    }

    /// The longest time without it, in celestial seconds.
    pub fn longest_gap_s(&self) -> f64 {
        let starts_s = [self.watched_s.start].into_iter().chain(self.spans_s.iter().map(|span| span.end));
        let ends_s = self.spans_s.iter().map(|span| span.start).chain([self.watched_s.end]);
        let gaps_s = starts_s.zip(ends_s).map(|(start_s, end_s)| end_s - start_s);
        gaps_s.filter(|gap_s| *gap_s > SHORTEST_GAP_S).fold(0.0, f64::max)
    }

    /// Its figures in words: `lit 81.2% of the time, longest night 3 d`.
    pub fn phrase(&self) -> String {
        let longest = match self.longest_gap_s() {
            0.0 => format!("no {}", self.gap),
            gap_s => format!("longest {} {}", self.gap, format_duration(gap_s)),
        };
        format!("{} {:.1}% of the time, {longest}", self.state, 100.0 * self.share())
    }

    fn quantities(&self) -> Vec<Quantity> {
        let Some([share, gap]) = self.columns else { return Vec::new() };
        let share =
            Quantity::new(share, self.share(), Unit::Share).worded(format!("{} ", self.state), "").column();
        vec![
            match self.headline {
                Some(label) => share.headline(label),
                None => share,
            },
            Quantity::new(gap, self.longest_gap_s(), Unit::Seconds)
                .worded(format!("longest {} ", self.gap), "")
                .column(),
        ]
    }
}

/// One row of a timeline, such as the times when a battery was empty.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lane {
    /// What the spans are.
    pub label: String,
    /// What they are about, which gives them their colour.
    pub topic: Topic,
    /// The spans, in celestial seconds run.
    pub spans_s: Vec<Range<f64>>,
}

impl Lane {
    /// A row of a timeline with this label, colour and spans.
    pub fn new(label: impl Into<String>, topic: Topic, spans_s: Vec<Range<f64>>) -> Self {
        Self { label: label.into(), topic, spans_s }
    }
}

/// Something that happened at an epoch, or that lasted from it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Occurrence {
    /// What happened, as the summary lists it beneath its prim: `empty`.
    pub name: String,
    /// What happened, in words that stand alone: `Battery empty`.
    pub label: String,
    /// What it happened to or with, if the prim and the name do not say: the target of a contact.
    pub detail: String,
    /// What its `end` is called in a table of events, unless another occurrence tells of that.
    pub ending: Option<String>,
    /// What it is about, which gives it its colour.
    pub topic: Topic,
    /// When it happened or began.
    #[serde(serialize_with = "as_utc")]
    pub start: Epoch,
    /// When it ended, if it lasted.
    #[serde(serialize_with = "as_optional_utc")]
    pub end: Option<Epoch>,
    /// Whether it lasted to the end of the run, and so has no `end` of its own.
    pub is_open: bool,
    /// Whether it is too common or too slight for the summary to list.
    pub is_minor: bool,
}

impl Occurrence {
    /// Something that happened at one epoch, with a label that is its name.
    pub fn new(name: impl Into<String>, topic: Topic, start: Epoch) -> Self {
        let name = name.into();
        let (label, detail, ending) = (name.clone(), String::new(), Some(format!("{name} ends")));
        Self { name, label, detail, ending, topic, start, end: None, is_open: false, is_minor: false }
    }
}

pub(crate) fn as_utc<S: Serializer>(epoch: &Epoch, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(epoch)
}

pub(crate) fn as_optional_utc<S: Serializer>(
    epoch: &Option<Epoch>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    epoch.map(|epoch| epoch.to_string()).serialize(serializer)
}
