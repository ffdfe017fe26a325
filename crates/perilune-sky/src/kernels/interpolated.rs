//! The SPK types that spacecraft and small bodies use, which ANISE interpolates.

use anise::naif::{
    daf::{
        NAIFDataSet,
        datatypes::{
            HermiteSetType12, HermiteSetType13, LagrangeSetType9, Type3ChebyshevSet,
            modified_diff::ModifiedDiffType21,
        },
    },
    spk::summary::SPKSummaryRecord,
};
use glam::DVec3;

use super::daf::Words;

/// A position and a velocity.
const STATE_WORDS: usize = 6;
const TYPE_1_TERMS: f64 = 15.0;

type Evaluator = fn(&[f64], f64, &SPKSummaryRecord) -> Result<(DVec3, DVec3), String>;

pub(super) struct Interpolated {
    evaluator: Evaluator,
    words: Vec<f64>,
    /// Whether the words are states, then their epochs, and end with a window size less one and a count.
    has_epochs: bool,
}

macro_rules! evaluator {
    ($set:ident) => {
        |words, et_s, summary| {
            let set = $set::from_f64_slice(words).map_err(|error| error.to_string())?;
            let (position, velocity) = set.evaluate(et_s, summary).map_err(|error| error.to_string())?;
            Ok((DVec3::from_slice(position.as_slice()), DVec3::from_slice(velocity.as_slice())))
        }
    };
}

impl Interpolated {
    /// None for a type that is not supported.
    pub(super) fn new(spk_type: i32, words: &Words) -> Option<Self> {
        let evaluator: Evaluator = match spk_type {
            1 | 21 => evaluator!(ModifiedDiffType21),
            3 => evaluator!(Type3ChebyshevSet),
            8 | 9 => evaluator!(LagrangeSetType9),
            12 => evaluator!(HermiteSetType12),
            13 => evaluator!(HermiteSetType13),
            _ => return None,
        };
        let mut words: Vec<f64> = words.values().collect();
        match spk_type {
            // ANISE looks for type 21's trailer on type 1 too, and refuses a segment without it.
            1 => words.insert(words.len().saturating_sub(1), TYPE_1_TERMS),
            8 => words = with_epochs(&words).unwrap_or_default(),
            _ => {}
        }
        Some(Self { evaluator, words, has_epochs: matches!(spk_type, 8 | 9 | 13) })
    }

    /// Kilometres and their rates, within a segment's span.
    pub(super) fn evaluate(
        &self,
        et_s: f64,
        first_et_s: f64,
        last_et_s: f64,
    ) -> Result<(DVec3, DVec3), String> {
        let summary = SPKSummaryRecord {
            start_epoch_et_s: first_et_s,
            end_epoch_et_s: last_et_s,
            ..Default::default()
        };
        let window = self.has_epochs.then(|| odd_window(&self.words, et_s)).flatten();
        let state = (self.evaluator)(window.as_ref().unwrap_or(&self.words), et_s, &summary)?;
        if state.0.is_finite() && state.1.is_finite() {
            Ok(state)
        } else {
            Err("its state is not finite".into())
        }
    }
}

/// Type 8's evenly spaced states, laid out as type 9's.
fn with_epochs(words: &[f64]) -> Option<Vec<f64>> {
    let (states, &[start_et_s, step_s, degree, count]) = words.split_last_chunk()?;
    let epochs = (0..states.len() / STATE_WORDS).map(|index| start_et_s + step_s * index as f64);
    Some(states.iter().copied().chain(epochs).chain([degree, count]).collect())
}

/// A segment of only the states that SPICE would use, if that is an odd number of them. SPICE centres
/// such a window on the nearest epoch, and ANISE on the one before or after.
fn odd_window(words: &[f64], et_s: f64) -> Option<Vec<f64>> {
    let (body, &[size_less_one, count]) = words.split_last_chunk()?;
    let (reach, count) = (size_less_one as usize / 2, count as usize);
    if reach == 0 || size_less_one % 2.0 != 0.0 {
        return None;
    }
    let (states, rest) = body.split_at_checked(count.checked_mul(STATE_WORDS)?)?;
    let epochs = rest.get(..count)?;
    let after = epochs.partition_point(|epoch| *epoch < et_s).clamp(1, count.max(2) - 1);
    let nearest = after - usize::from(et_s - epochs.get(after - 1)? < epochs.get(after)? - et_s);
    let size = reach.checked_mul(2)?.checked_add(1)?;
    let first = nearest.saturating_sub(reach).min(count.checked_sub(size)?);
    let states = &states[first * STATE_WORDS..(first + size) * STATE_WORDS];
    Some([states, &epochs[first..first + size], &[size_less_one, size as f64]].concat())
}
