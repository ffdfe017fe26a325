//! Polynomials through tabulated states.

use std::ops::Range;

use glam::DVec3;

use crate::newton::{self, Node};

/// The most coefficients in a file's polynomial. Real files stay under 16.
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
        let after = all.partition_point(|sample| sample.et_s <= et_s);
        self.through(&all[self.window(all.len(), after)], et_s)
    }

    /// Which of `total` samples are used just before the one numbered `after`.
    pub(super) fn window(self, total: usize, after: usize) -> Range<usize> {
        let (Self::Hermite { samples } | Self::Lagrange { samples }) = self;
        let count = samples.min(total);
        let first = after.saturating_sub(count.div_ceil(2)).min(total - count);
        first..first + count
    }

    /// The position and velocity at `et_s` from all of these samples, in any order.
    pub(super) fn through(self, samples: &[Sample], et_s: f64) -> (DVec3, DVec3) {
        match self {
            Self::Hermite { .. } => self.position_and_slope(samples.iter(), et_s),
            Self::Lagrange { .. } => {
                let velocities =
                    samples.iter().map(|sample| (sample.et_s - et_s, sample.velocity_mps, DVec3::ZERO));
                (self.position_and_slope(samples.iter(), et_s).0, value_and_slope_at_zero(velocities).0)
            }
        }
    }

    /// The value and the rate at `et_s` of the polynomial through the samples' positions.
    pub(super) fn position_and_slope<'a>(
        self,
        samples: impl Iterator<Item = &'a Sample>,
        et_s: f64,
    ) -> (DVec3, DVec3) {
        let nodes = samples.map(|sample| (sample.et_s - et_s, sample.position_m, sample.velocity_mps));
        match self {
            Self::Hermite { .. } => value_and_slope_at_zero(nodes.flat_map(|node| [node, node])),
            Self::Lagrange { .. } => value_and_slope_at_zero(nodes),
        }
    }
}

fn value_and_slope_at_zero(nodes: impl Iterator<Item = Node>) -> (DVec3, DVec3) {
    newton::fit(nodes, |terms| newton::value_and_slope(terms, 0.0))
}
