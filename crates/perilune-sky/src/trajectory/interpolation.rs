//! Polynomials through tabulated states.

use glam::DVec3;

/// The most coefficients in a polynomial. Real files stay under 16.
pub(super) const MOST_TERMS: usize = 32;

/// One tabulated state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub et_s: f64,
    pub position_m: DVec3,
    pub velocity_mps: DVec3,
}

/// How states between samples are found.
#[derive(Clone, Copy, Debug)]
pub(super) enum Interpolation {
    /// One polynomial matches the positions and the velocities of this many samples.
    Hermite { samples: usize },
    /// One polynomial matches their positions, and another their velocities.
    Lagrange { samples: usize },
}

impl Interpolation {
    /// The position and velocity at `et_s`, from samples in strictly rising order.
    pub(super) fn state(self, all: &[Sample], et_s: f64) -> (DVec3, DVec3) {
        let (Self::Hermite { samples } | Self::Lagrange { samples }) = self;
        let count = samples.min(all.len());
        let after = all.partition_point(|sample| sample.et_s <= et_s);
        let window = &all[after.saturating_sub(count.div_ceil(2)).min(all.len() - count)..][..count];
        let node = |sample: &Sample, value| (sample.et_s - et_s, value, sample.velocity_mps);
        let positions = window.iter().map(|sample| node(sample, sample.position_m));
        match self {
            Self::Hermite { .. } => value_and_slope_at_zero(positions.flat_map(|node| [node, node])),
            Self::Lagrange { .. } => {
                let velocities = window.iter().map(|sample| node(sample, sample.velocity_mps));
                (value_and_slope_at_zero(positions).0, value_and_slope_at_zero(velocities).0)
            }
        }
    }
}

/// Newton's polynomial through (time, value, slope) nodes. A slope counts where a time is repeated.
fn value_and_slope_at_zero(nodes: impl Iterator<Item = (f64, DVec3, DVec3)>) -> (DVec3, DVec3) {
    let (mut table, mut count) = ([(0.0, DVec3::ZERO, DVec3::ZERO); MOST_TERMS], 0);
    for (slot, node) in table.iter_mut().zip(nodes) {
        (*slot, count) = (node, count + 1);
    }
    for order in 1..count {
        for index in (order..count).rev() {
            let (time_s, value, slope) = table[index];
            let span_s = time_s - table[index - order].0;
            table[index].1 = if span_s == 0.0 { slope } else { (value - table[index - 1].1) / span_s };
        }
    }
    table[..count].iter().rfold((DVec3::ZERO, DVec3::ZERO), |(value, slope), &(time_s, coefficient, _)| {
        (coefficient - value * time_s, value - slope * time_s)
    })
}
