//! Randomness as a pure function of a seed, a name and a count, so that nothing depends on what else has drawn.

use std::f64::consts::TAU;

/// A random walk is defined for this many steps, as a power of two.
const WALK_LEVELS: u32 = 40;

/// An endless list of random numbers, any of which can be read at once.
#[derive(Clone, Copy, Debug)]
pub struct Stream(u64);

impl Stream {
    /// The stream of this seed and name.
    pub fn new(seed: u64, name: &str) -> Self {
        name.bytes().fold(Self(0).part(seed), |stream, byte| stream.part(byte.into()))
    }

    /// The independent stream with this number, by SplitMix64 (Steele, Lea and Flood, 2014).
    pub fn part(self, number: u64) -> Self {
        let mut bits = self.0.wrapping_add(number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    /// A number from 0 up to 1.
    pub fn uniform(self, count: u64) -> f64 {
        (self.part(count).0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A number from the standard normal distribution, by Box and Muller's transform.
    pub fn normal(self, count: u64) -> f64 {
        let pair = self.part(count);
        (-2.0 * (1.0 - pair.uniform(0)).ln()).sqrt() * (TAU * pair.uniform(1)).cos()
    }

    /// Where a walk of standard normal steps is after `count` of them. Lévy's construction finds that by
    /// halving, from the walk's far end, so no step between need be taken.
    pub fn walk(self, count: u64) -> f64 {
        let mut span = 1_u64 << WALK_LEVELS;
        let (count, mut start) = (count % span, 0);
        let (mut at_start, mut at_end) = (0.0, (span as f64).sqrt() * self.normal(span));
        while start != count {
            span /= 2;
            let middle =
                f64::midpoint(at_start, at_end) + (span as f64 / 2.0).sqrt() * self.normal(start + span);
            if count >= start + span {
                (start, at_start) = (start + span, middle);
            } else {
                at_end = middle;
            }
        }
        at_start
    }
}
