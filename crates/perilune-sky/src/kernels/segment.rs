//! One span of one object's path, or of one frame's spin.

use std::{collections::BTreeMap, sync::Arc};

use anise::naif::spk::summary::SPKSummaryRecord;
use glam::DVec3;

use super::{
    daf::{Kind, Words, damaged},
    data_sets::{self, SPK_TYPES, Table},
    resampled::Resampled,
};

/// Segments by subject, in the order loaded.
pub(super) type Segments = BTreeMap<i32, Vec<Segment>>;

pub(super) struct Segment {
    /// The file, as messages name it.
    pub source: Arc<str>,
    /// Its span, subject, centre, frame and type.
    pub summary: SPKSummaryRecord,
    /// Why its type cannot be evaluated. Such a segment keeps its priority, so that asking is an
    /// error and never an older kernel's answer.
    pub unsupported: Option<String>,
    words: Words,
    resampled: Option<Resampled>,
}

impl Segment {
    pub(super) fn new(source: Arc<str>, kind: Kind, summary: SPKSummaryRecord, words: Words) -> Self {
        let unsupported = match (kind, summary.data_type_i) {
            (Kind::Positions, other) if !SPK_TYPES.contains(&other) => Some(format!(
                "SPK type {other} is not supported; convert it to type 1, 2, 3, 8, 9, 12, 13 or 21"
            )),
            (Kind::Orientations, other) if other != 2 => {
                Some(format!("PCK type {other} is not supported, only type 2"))
            }
            _ => None,
        };
        let resampled = (summary.data_type_i == 2).then(|| Resampled::new(words.values())).flatten();
        Self { source, summary, unsupported, words, resampled }
    }

    /// Reads all the data now, so that damage shows on load and not weeks into a run.
    pub(super) fn audit(&self) -> Result<(), String> {
        let (words, name) = (self.words.values(), format!("its segment for {}", self.summary.target_id));
        let unreadable = |cause: String| format!("{name} cannot be read ({cause}); download it again");
        // hifitime panics on a time that is not finite.
        if !words.iter().all(|word| word.is_finite()) {
            return Err(damaged(&name));
        }
        if self.unsupported.is_some() {
            return Ok(());
        }
        if !data_sets::is_in_order(words, &self.summary).map_err(|cause| unreadable(cause.to_string()))? {
            return Err(damaged(&name));
        }
        let (first_et_s, last_et_s) = self.span_et_s();
        self.sample(first_et_s.midpoint(last_et_s)).map(drop).map_err(unreadable)
    }

    pub(super) fn span_et_s(&self) -> (f64, f64) {
        (self.summary.start_epoch_et_s, self.summary.end_epoch_et_s)
    }

    #[inline]
    pub(super) fn covers(&self, et_s: f64) -> bool {
        self.summary.start_epoch_et_s <= et_s && et_s <= self.summary.end_epoch_et_s
    }

    /// Its states, if its type is one that tabulates them.
    pub(super) fn table(&self) -> Option<Table<'_>> {
        data_sets::table(self.words.values(), self.summary.data_type_i).ok().flatten()
    }

    /// Kilometres or Euler angles in radians, and their rates, in the segment's own frame.
    #[inline]
    pub(super) fn evaluate(&self, et_s: f64) -> Result<(DVec3, DVec3), String> {
        let interpolated =
            self.resampled.as_ref().and_then(|series| series.evaluate(et_s, |et_s| self.sample(et_s).ok()));
        interpolated.filter(|(value, _)| value.is_finite()).map_or_else(|| self.sample(et_s), Ok)
    }

    /// ANISE's answer at this very time.
    fn sample(&self, et_s: f64) -> Result<(DVec3, DVec3), String> {
        if let Some(why) = &self.unsupported {
            return Err(why.clone());
        }
        let (value, rate) = data_sets::evaluate(self.words.values(), &self.summary, et_s)
            .map_err(|cause| cause.to_string())?;
        let (value, rate) = (DVec3::from_array(value.into()), DVec3::from_array(rate.into()));
        if (value + rate).is_finite() { Ok((value, rate)) } else { Err("its state is not finite".into()) }
    }
}
