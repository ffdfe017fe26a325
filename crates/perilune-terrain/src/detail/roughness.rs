//! Gentle undulation: the ground that erased craters leave behind.

use glam::{DVec2, I64Vec2};

use super::lattice::{Lattice, Random};

pub(super) const SIZE_RATIO: f64 = 2.3;

/// One octave of gradient noise.
#[derive(Debug)]
pub(super) struct Roughness {
    /// The distance between the lattice's nodes.
    pub wavelength_m: f64,
    amplitude_m: f64,
    lattice: Lattice,
}

impl Roughness {
    pub fn new(wavelength_m: f64, random: &mut Random) -> Self {
        // Regolith is cloddy below a few decimetres, and smoothest over metres.
        let steepest =
            0.035 + 0.11 * 0.15 / (0.15 + wavelength_m) + 0.035 * wavelength_m / (wavelength_m + 300.0);
        Self {
            wavelength_m,
            amplitude_m: steepest * wavelength_m,
            lattice: Lattice::new(wavelength_m, random),
        }
    }

    #[inline]
    pub fn height_m(&self, point_m: DVec2) -> f64 {
        let (cell, within) = self.lattice.locate(point_m);
        let corner = |x: i64, y: i64| {
            let bits = self.lattice.hash(cell + I64Vec2::new(x, y));
            let gradient = DVec2::new(f64::from(bits as i32), f64::from((bits >> 32) as i32));
            gradient.dot(within - DVec2::new(x as f64, y as f64))
        };
        let ease = within * within * (3.0 - 2.0 * within);
        let mix = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let (near, far) = (mix(corner(0, 0), corner(1, 0), ease.x), mix(corner(0, 1), corner(1, 1), ease.x));
        mix(near, far, ease.y) * (self.amplitude_m / f64::from(i32::MAX))
    }
}
