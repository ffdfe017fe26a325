//! Type 2 segments: Chebyshev series over equal intervals. Planets and the Moon's spin use them.
//!
//! This is the path that every tick takes. ANISE's evaluator converts epochs for each coefficient
//! and needs an aligned copy of the data; this one reads the kernel in place.

use glam::DVec3;

use super::daf::Words;

/// A record's midpoint and half-length come before its three series.
const RECORD_HEAD: usize = 2;

pub(super) struct Chebyshev {
    words: Words,
    start_et_s: f64,
    interval_s: f64,
    terms: usize,
    records: usize,
}

impl Chebyshev {
    /// The series, if their trailer agrees with their size and covers the span claimed for them.
    pub(super) fn new(words: Words, first_et_s: f64, last_et_s: f64) -> Option<Self> {
        let (body, trailer) = words.raw().split_last_chunk::<4>()?;
        let [start_et_s, interval_s, size, records] = trailer.map(f64::from_le_bytes);
        let (size, records) = (size as usize, records as usize);
        let terms = size.checked_sub(RECORD_HEAD).filter(|rest| *rest > 0 && rest % 3 == 0)? / 3;
        let slack_s = 1e-3 * interval_s;
        let covers = start_et_s <= first_et_s + slack_s
            && last_et_s <= start_et_s + interval_s * records as f64 + slack_s;
        let sound =
            covers && interval_s > 0.0 && records > 0 && size.checked_mul(records) == Some(body.len());
        sound.then_some(Self { words, start_et_s, interval_s, terms, records })
    }

    /// Whether each record is where the trailer puts it. A download with a hole in it fails here.
    pub(super) fn records_are_in_place(&self) -> bool {
        (0..self.records).all(|index| {
            let (midpoint_et_s, radius_s, _) = self.record(index);
            let expected_et_s = self.start_et_s + (index as f64 + 0.5) * self.interval_s;
            radius_s > 0.0 && (midpoint_et_s - expected_et_s).abs() <= radius_s
        })
    }

    /// The three values and their rates per second.
    #[inline]
    pub(super) fn evaluate(&self, et_s: f64) -> (DVec3, DVec3) {
        let index = (((et_s - self.start_et_s) / self.interval_s) as usize).min(self.records - 1);
        let (midpoint_et_s, radius_s, series) = self.record(index);
        let (x, rest) = series.split_at(self.terms);
        let (y, z) = rest.split_at(self.terms);
        let time = (et_s - midpoint_et_s) / radius_s;

        // Clenshaw's recurrence and its derivative. The last step takes `time` once, not twice.
        let [mut sum, mut older, mut rate, mut older_rate] = [DVec3::ZERO; 4];
        for ((x, y), z) in x.iter().zip(y).zip(z).rev() {
            let term = DVec3::new(f64::from_le_bytes(*x), f64::from_le_bytes(*y), f64::from_le_bytes(*z));
            (rate, older_rate) = (2.0 * sum - older_rate + 2.0 * time * rate, rate);
            (sum, older) = (term - older + 2.0 * time * sum, sum);
        }
        (sum - time * older, (rate - older - time * older_rate) / radius_s)
    }

    #[inline]
    fn record(&self, index: usize) -> (f64, f64, &[[u8; 8]]) {
        let size = RECORD_HEAD + 3 * self.terms;
        let record = &self.words.raw()[index * size..][..size];
        (f64::from_le_bytes(record[0]), f64::from_le_bytes(record[1]), &record[RECORD_HEAD..])
    }
}
