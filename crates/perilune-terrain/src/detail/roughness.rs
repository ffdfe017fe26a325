//! Gentle undulation: the ground that erased craters leave behind.

use glam::{DVec2, Vec2};

use super::{
    Band, FINEST_M,
    lattice::{Bank, LANES, Random},
};

/// Octaves of gradient noise.
#[derive(Debug)]
pub(super) struct Roughness {
    /// Its sizes are the distances between nodes.
    bank: Bank,
    amplitudes_m: [f32; LANES],
}

impl Roughness {
    pub fn new(largest_m: f64, random: &mut Random) -> Self {
        let bank = Bank::new(largest_m, (largest_m / FINEST_M).powf(1.0 / (LANES - 1) as f64), 1.0, random);
        // Regolith is cloddy below a few decimetres, and smoothest over metres.
        let steepest =
            |size_m: f32| 0.033 + 0.08 * 0.15 / (0.15 + size_m) + 0.035 * size_m / (size_m + 300.0);
        Self { amplitudes_m: bank.sizes_m.map(|size_m| steepest(size_m) * size_m), bank }
    }

    /// Each octave's height at a point.
    #[inline(always)]
    pub fn at(&self, point_m: DVec2, band: Band) -> [f32; LANES] {
        let (mut heights_m, places) = ([0.0; LANES], self.bank.locate(point_m));
        for (lane, height_m) in heights_m.iter_mut().enumerate() {
            let lattice = self.bank.lattice(lane);
            let (cell, Vec2 { x, y }) = places.on(lane);
            let (left, right, near, far) = (cell.x, cell.x + 1, cell.y, cell.y + 1);
            let near =
                ease(ramp(lattice.hash(left, near), x, y), ramp(lattice.hash(right, near), x - 1.0, y), x);
            let far = ease(
                ramp(lattice.hash(left, far), x, y - 1.0),
                ramp(lattice.hash(right, far), x - 1.0, y - 1.0),
                x,
            );
            *height_m = ease(near, far, y) * self.amplitudes_m[lane] * band.weight(self.bank.sizes_m[lane]);
        }
        heights_m
    }
}

/// A plane through a node, with a random gradient of up to 1 each way.
#[inline(always)]
fn ramp(bits: u32, x: f32, y: f32) -> f32 {
    (bits as i32 as f32 * x + (bits << 16) as i32 as f32 * y) * (1.0 / i32::MAX as f32)
}

#[inline(always)]
fn ease(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share * share * (3.0 - 2.0 * share)
}
