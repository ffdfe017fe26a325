//! Interpolation between ANISE's samples of a type 2 segment, which is the path that every tick takes.
//!
//! ANISE's Chebyshev evaluator converts an epoch for each coefficient, which would double the cost of
//! a long table. So it is asked for a few states in each record, the first time that the record is
//! needed. A record is one polynomial, so Hermite's polynomial through half as many states as it has
//! terms is that same polynomial, and only rounding is lost. The states lie at the Chebyshev nodes of
//! the record, whatever epoch was asked for, so an answer never depends on what was asked before.

use std::{f64::consts::PI, sync::OnceLock};

use anise::naif::daf::{NAIFDataSet, datatypes::Type2ChebyshevSet};
use glam::DVec3;

use super::data_sets::trailer;
use crate::newton::{self, Term};

/// Longer series, which planetary kernels do not have, would lose more to rounding.
const MOST_STATES: usize = 12;
/// In a shorter record, the nodes could not be whole seconds apart.
const SHORTEST_RECORD_S: f64 = 600.0;
/// Room for polynomials is made this many records at a time, so that unused years cost no memory.
const BLOCK_RECORDS: usize = 32;

/// One record's polynomial in seconds from its middle, or none if ANISE could not sample it.
type Record = OnceLock<Option<Box<[Term]>>>;

pub(super) struct Resampled {
    start_et_s: f64,
    interval_s: f64,
    records: usize,
    states_per_record: usize,
    blocks: Box<[OnceLock<Box<[Record; BLOCK_RECORDS]>>]>,
}

impl Resampled {
    /// None for a segment that is better left to ANISE at every epoch.
    pub(super) fn new(words: &[f64]) -> Option<Self> {
        let set = Type2ChebyshevSet::from_f64_slice(words).ok()?;
        let [start_et_s, interval_s, ..] = trailer(words).ok()?;
        let (records, states_per_record) = (set.num_records, set.degree() / 2 + 1);
        (states_per_record <= MOST_STATES && interval_s >= SHORTEST_RECORD_S).then(|| {
            let blocks = (0..records.div_ceil(BLOCK_RECORDS)).map(|_| OnceLock::new()).collect();
            Self { start_et_s, interval_s, records, states_per_record, blocks }
        })
    }

    /// The values and their rates at a time, given ANISE's at any time.
    #[inline]
    pub(super) fn evaluate(
        &self,
        et_s: f64,
        sample: impl Fn(f64) -> Option<(DVec3, DVec3)>,
    ) -> Option<(DVec3, DVec3)> {
        let index = (((et_s - self.start_et_s) / self.interval_s) as usize).min(self.records - 1);
        let middle_et_s = self.start_et_s + (index as f64 + 0.5) * self.interval_s;
        let block = self.blocks[index / BLOCK_RECORDS].get_or_init(Box::default);
        let terms = block[index % BLOCK_RECORDS].get_or_init(|| self.fit(middle_et_s, sample));
        Some(newton::value_and_slope(terms.as_ref()?, et_s - middle_et_s))
    }

    fn fit(&self, middle_et_s: f64, sample: impl Fn(f64) -> Option<(DVec3, DVec3)>) -> Option<Box<[Term]>> {
        let node = |index: usize| {
            let angle_rad = PI * (index as f64 + 0.5) / self.states_per_record as f64;
            // Whole seconds, so that the last bit of a platform's cosine cannot change a result.
            let et_s = middle_et_s + (0.5 * self.interval_s * angle_rad.cos()).trunc();
            sample(et_s).map(|(value, rate)| (et_s - middle_et_s, value, rate))
        };
        let nodes = (0..self.states_per_record).map(node).collect::<Option<Vec<_>>>()?;
        Some(newton::fit(nodes.into_iter().flat_map(|node| [node, node]), |terms| terms.into()))
    }
}
