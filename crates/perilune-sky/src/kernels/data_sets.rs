//! ANISE's reader and evaluator for each type of segment.
//!
//! Where ANISE would pick other states than SPICE does, its data set is first narrowed to the right
//! ones. `tests/sky/anise.rs` holds each such step to the fault that calls for it.

use std::{error::Error, ops::Range};

use anise::{
    math::Vector3,
    naif::{
        daf::{
            NAIFDataSet,
            datatypes::{
                HermiteSetType12, HermiteSetType13, LagrangeSetType8, LagrangeSetType9, Type2ChebyshevSet,
                Type3ChebyshevSet,
                modified_diff::{ModifiedDiffType1, ModifiedDiffType21},
            },
        },
        spk::summary::SPKSummaryRecord,
    },
};
use hifitime::Duration;

/// The types of SPK segment that ANISE evaluates. Of a binary PCK's it evaluates type 2.
pub(super) const SPK_TYPES: [i32; 8] = [1, 2, 3, 8, 9, 12, 13, 21];
/// A position and a velocity.
pub(crate) const STATE_WORDS: usize = 6;
const TYPE_1_RECORD_WORDS: usize = 71;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The states of a segment of type 8, 9, 12 or 13, and how they are interpolated.
pub(crate) struct Table<'a> {
    /// In kilometres, [`STATE_WORDS`] to a state.
    pub states: &'a [f64],
    pub epochs_et_s: Vec<f64>,
    /// How many states one polynomial passes through.
    pub window: usize,
    pub is_hermite: bool,
}

/// Kilometres or radians, and their rates, at a time.
pub(super) fn evaluate(words: &[f64], summary: &SPKSummaryRecord, et_s: f64) -> Outcome<(Vector3, Vector3)> {
    // The caller has chosen the segment, and may sample a record that reaches beyond its span.
    let around = |et_s| SPKSummaryRecord { start_epoch_et_s: et_s, end_epoch_et_s: et_s, ..*summary };
    // ANISE takes a record's length from the trailer, and SPICE from the record.
    macro_rules! chebyshev {
        ($set:ident) => {{
            let set = $set::from_f64_slice(words)?;
            let [start_et_s, interval_s, ..] = trailer(words)?;
            let index = (((et_s - start_et_s) / interval_s) as usize).min(set.num_records - 1);
            let record_data = &set.record_data[index * set.rsize..][..set.rsize];
            let interval_length = Duration::from_seconds((2.0 * record_data[1]).min(f64::MAX));
            $set { interval_length, num_records: 1, record_data, ..set }.evaluate(et_s, &around(et_s))
        }};
    }
    // ANISE rounds the step between states to a nanosecond, so times count from the first in the window.
    macro_rules! evenly_spaced {
        ($set:ident, $size:expr) => {{
            let set = $set::from_f64_slice(words)?;
            let [first_et_s, step_s, ..] = trailer(words)?;
            let steps = (et_s - first_et_s) / step_s;
            let window = window(
                $size(&set),
                set.num_records,
                (steps as usize).saturating_add(1),
                steps.round() as usize,
            );
            let since_s = et_s - (first_et_s + window.start as f64 * step_s);
            let narrowed = $set {
                first_state_epoch: hifitime::Epoch::from_et_duration(Duration::ZERO),
                num_records: window.len(),
                record_data: states(set.record_data, &window),
                ..set
            };
            narrowed.evaluate(since_s, &around(since_s))
        }};
    }
    // SPICE centres a window of an odd size on the nearest state, and ANISE on the next.
    macro_rules! unevenly_spaced {
        ($set:ident, $size:expr) => {{
            let set = $set::from_f64_slice(words)?;
            let epochs = set.epoch_data;
            let after = epochs.partition_point(|epoch| *epoch < et_s);
            let is_nearer_before = after
                .checked_sub(1)
                .and_then(|before| epochs.get(before..=after))
                .is_some_and(|pair| et_s - pair[0] < pair[1] - et_s);
            let size: usize = $size(&set);
            if size > 1 && size % 2 == 1 {
                let window = window(size, epochs.len(), after, after - usize::from(is_nearer_before));
                let state_data = states(set.state_data, &window);
                let narrowed = $set {
                    num_records: window.len(),
                    state_data,
                    epoch_data: &epochs[window],
                    epoch_registry: &[],
                    ..set
                };
                narrowed.evaluate(et_s, summary)
            } else {
                set.evaluate(et_s, summary)
            }
        }};
    }
    Ok(match summary.data_type_i {
        1 => type_1(words)?.evaluate(et_s, summary),
        2 => chebyshev!(Type2ChebyshevSet),
        3 => chebyshev!(Type3ChebyshevSet),
        8 => evenly_spaced!(LagrangeSetType8, |set: &LagrangeSetType8| set.degree + 1),
        9 => unevenly_spaced!(LagrangeSetType9, |set: &LagrangeSetType9| set.degree + 1),
        12 => evenly_spaced!(HermiteSetType12, |set: &HermiteSetType12| set.samples),
        13 => unevenly_spaced!(HermiteSetType13, |set: &HermiteSetType13| set.samples),
        21 => ModifiedDiffType21::from_f64_slice(words)?.evaluate(et_s, summary),
        other => return Err(format!("type {other} is not supported").into()),
    }?)
}

/// Whether the records lie in order and reach both ends of the span that the summary claims.
/// ANISE checks neither, and a download with a hole in it fails here.
pub(super) fn is_in_order(words: &[f64], summary: &SPKSummaryRecord) -> Outcome<bool> {
    let rise = |epochs: &[f64]| epochs.is_sorted_by(|before, after| before < after);
    Ok(match summary.data_type_i {
        1 => rise(type_1(words)?.epoch_data),
        2 | 3 => {
            let [start_et_s, interval_s, size, count] = trailer(words)?;
            let (records, slack_s) = (&words[..words.len() - 4], 1e-3 * interval_s);
            // A record begins with its midpoint and half its length.
            let is_in_place = |(index, record): (usize, &[f64])| {
                let midpoint_et_s = start_et_s + (index as f64 + 0.5) * interval_s;
                record[1] > 0.0 && (record[0] - midpoint_et_s).abs() <= record[1]
            };
            size >= 2.0
                && (size - 2.0) % 3.0 == 0.0
                && size * count == records.len() as f64
                && start_et_s <= summary.start_epoch_et_s + slack_s
                && summary.end_epoch_et_s <= start_et_s + interval_s * count + slack_s
                && records.chunks_exact(size as usize).enumerate().all(is_in_place)
        }
        21 => rise(ModifiedDiffType21::from_f64_slice(words)?.epoch_data),
        other => table(words, other)?.is_none_or(|table| rise(&table.epochs_et_s)),
    })
}

/// A segment's states, if its type is one that tabulates them.
pub(super) fn table(words: &[f64], data_type: i32) -> Outcome<Option<Table<'_>>> {
    let even = |count: usize| -> Outcome<Vec<f64>> {
        let [first_et_s, step_s, ..] = trailer(words)?;
        Ok((0..count).map(|index| first_et_s + index as f64 * step_s).collect())
    };
    let (states, epochs_et_s, window) = match data_type {
        8 => LagrangeSetType8::from_f64_slice(words)
            .map(|set| (set.record_data, even(set.num_records), set.degree + 1)),
        9 => LagrangeSetType9::from_f64_slice(words)
            .map(|set| (set.state_data, Ok(set.epoch_data.to_vec()), set.degree + 1)),
        12 => HermiteSetType12::from_f64_slice(words)
            .map(|set| (set.record_data, even(set.num_records), set.samples)),
        13 => HermiteSetType13::from_f64_slice(words)
            .map(|set| (set.state_data, Ok(set.epoch_data.to_vec()), set.samples)),
        _ => return Ok(None),
    }?;
    Ok(Some(Table { states, epochs_et_s: epochs_et_s?, window, is_hermite: data_type >= 12 }))
}

/// ANISE's own reader looks for type 21's longer trailer, and so refuses fewer than 100 records.
fn type_1(words: &[f64]) -> Outcome<ModifiedDiffType1<'_>> {
    let parts = || {
        let num_records = *words.last()? as usize;
        let (record_data, rest) = words.split_at_checked(num_records.checked_mul(TYPE_1_RECORD_WORDS)?)?;
        Some(ModifiedDiffType1 {
            num_records,
            record_data,
            epoch_data: rest.get(..num_records)?,
            epoch_registry: &[],
        })
    };
    Ok(parts().ok_or("it has fewer records than it says")?)
}

/// The states that SPICE interpolates, given the first one after the time and the nearest one to it.
fn window(size: usize, count: usize, after: usize, nearest: usize) -> Range<usize> {
    let (middle, size) = (if size.is_multiple_of(2) { after } else { nearest }, size.min(count));
    let first = middle.saturating_sub(size / 2).min(count - size);
    first..first + size
}

fn states<'a>(all: &'a [f64], window: &Range<usize>) -> &'a [f64] {
    &all[window.start * STATE_WORDS..window.end * STATE_WORDS]
}

/// The last four words: a first epoch, a step, a size and a count.
pub(super) fn trailer(words: &[f64]) -> Outcome<[f64; 4]> {
    Ok(*words.last_chunk().ok_or("it has no trailer")?)
}
