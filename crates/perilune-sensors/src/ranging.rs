//! What lidars and altimeters share: how near and far they see, and noise that grows with range.

use perilune_core::{PrimRef, number_within};
use perilune_frames::{Code, Diagnostic};

use crate::noise::Noise;

/// The furthest that any sensor sees.
const FURTHEST_M: f64 = 1e6;

/// The span that a sensor sees, and its errors within that.
#[derive(Clone, Copy)]
pub struct Ranging {
    /// The least and the greatest range.
    pub span_m: [f64; 2],
    noise: Noise,
    noise_per_metre: f64,
}

impl Ranging {
    pub(crate) fn read(
        prim: &PrimRef,
        prefix: &str,
        usual_m: [f64; 2],
        rate_hz: f64,
    ) -> Result<Self, Diagnostic> {
        let number = |name, most| number_within(prim, &format!("{prefix}{name}"), 0.0..=most);
        let span_m = [
            number("minRange", FURTHEST_M)?.unwrap_or(usual_m[0]),
            number("maxRange", FURTHEST_M)?.unwrap_or(usual_m[1]),
        ];
        if !(0.0 <= span_m[0] && span_m[0] < span_m[1] && span_m[1] <= FURTHEST_M) {
            let problem = format!(
                "it sees from {} to {} m; give it a {prefix}maxRange above its minRange",
                span_m[0], span_m[1]
            );
            return Err(prim.diagnostic(Code::InvalidValue, problem));
        }
        let noise_per_metre = number("noisePerMetre", 1.0)?.unwrap_or(0.0);
        Ok(Self { span_m, noise: Noise::read(prim, prefix, rate_hz)?, noise_per_metre })
    }

    /// Turns a sample's true ranges into what is measured, in place. NaN is no return.
    pub(crate) fn blur(&self, ranges_m: &mut [f64], count: u64) {
        let offset_m = self.noise.offset(0, count);
        for (range_m, ray) in ranges_m.iter_mut().zip(0..).filter(|(range_m, _)| !range_m.is_nan()) {
            let deviation_m = self.noise.white + self.noise_per_metre * *range_m;
            *range_m = self.noise.finish(*range_m + offset_m, deviation_m, ray, count).max(0.0);
        }
    }
}
