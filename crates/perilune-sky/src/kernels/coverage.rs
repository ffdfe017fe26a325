//! Sets of time spans.

use std::fmt;

use super::segment::Segment;
use crate::Epoch;

const MOST_SHOWN: usize = 4;

/// Closed spans of ephemeris time, in order and apart.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    spans: Vec<(f64, f64)>,
}

impl Coverage {
    pub(super) fn of(segments: &[Segment]) -> Self {
        segments.iter().map(Segment::span_et_s).collect()
    }

    pub(crate) fn bounds(&self) -> (Epoch, Epoch) {
        let (first, last) =
            self.spans.first().zip(self.spans.last()).map_or((0.0, 0.0), |(first, last)| (first.0, last.1));
        (Epoch::from_et_s(first), Epoch::from_et_s(last))
    }

    pub(crate) fn spans(&self) -> &[(f64, f64)] {
        &self.spans
    }

    /// The covered time that is nearest to this one, and the earlier of two that are as near.
    pub(crate) fn nearest_et_s(&self, et_s: f64) -> f64 {
        let after = self.spans.partition_point(|(_, last)| *last < et_s);
        let either_side = self.spans.iter().skip(after.saturating_sub(1)).take(2);
        let edges = either_side.map(|(first, last)| et_s.max(*first).min(*last));
        edges.min_by(|a, b| (a - et_s).abs().total_cmp(&(b - et_s).abs())).unwrap_or(et_s)
    }

    /// The spans, cut into stretches within which none of these segments begins or ends.
    pub(super) fn cut_at_ends_of<'a>(&self, segments: impl Iterator<Item = &'a Segment>) -> Vec<(f64, f64)> {
        let mut ends: Vec<f64> = segments.flat_map(|segment| <[f64; 2]>::from(segment.span_et_s())).collect();
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        let mut stretches = Vec::new();
        for &(mut from, last) in &self.spans {
            let later = &ends[ends.partition_point(|end| *end <= from)..];
            for to in later.iter().copied().take_while(|end| *end < last).chain([last]) {
                stretches.push((from, to));
                from = to;
            }
        }
        stretches
    }

    /// An epoch between the two that is not covered: one of them if possible.
    pub(crate) fn first_outside(&self, from: Epoch, to: Epoch) -> Option<Epoch> {
        let span_of =
            |epoch: Epoch| self.spans.iter().find(|(first, last)| (*first..=*last).contains(&epoch.et_s()));
        match (span_of(from), span_of(to)) {
            (None, _) => Some(from),
            (_, None) => Some(to),
            (Some(one), Some(other)) => (one != other).then(|| Epoch::from_et_s(one.1.min(other.1) + 1e-3)),
        }
    }
}

impl FromIterator<(f64, f64)> for Coverage {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(spans: I) -> Self {
        let mut spans: Vec<_> = spans.into_iter().collect();
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        spans.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self { spans }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |&(first, last): &(f64, f64)| {
            let [first, last] = [first, last].map(Epoch::from_et_s);
            match first.tdb_date().zip(last.plus_s(-86_400.0).tdb_date()) {
                Some((first, last)) => format!("{first} through {last} TDB"),
                None => format!("{first} to {last}"),
            }
        };
        let mut shown: Vec<String> = self.spans.iter().take(MOST_SHOWN).map(span).collect();
        if self.spans.len() > MOST_SHOWN {
            shown.push(format!("{} more spans", self.spans.len() - MOST_SHOWN));
        }
        f.write_str(&shown.join(" and "))
    }
}
