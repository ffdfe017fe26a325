//! A smooth random field on the sphere, which needs no memory.
//!
//! It is white noise on a cubic lattice in body-fixed space, convolved with a quadratic B-spline. Being
//! three-dimensional, it has no seam and no pole. Dividing by the root of the weights' squares gives every
//! point the same variance, wherever it lies between the nodes.

use glam::DVec3;

use super::DemErrors;
use crate::detail::mix;

/// The spline's autocorrelation, which is a quintic B-spline, falls to 1/e at this many cells.
const CORRELATION_CELLS: f64 = 1.033;
/// A node's value is the sum of four random bytes, which has this mean and this standard deviation.
const NODE_MEAN: f64 = 510.0;
const NODE_DEVIATION: f64 = 147.8;

#[derive(Debug)]
pub(crate) struct Noise {
    pub errors: DemErrors,
    radius_cells: f64,
    /// Each seed shifts the lattice, so that no place is always on a node.
    shift: DVec3,
    keys: [u32; 2],
}

impl Noise {
    pub fn new(errors: DemErrors, radius_m: f64, seed: u64) -> Self {
        let first = mix(seed as u32 ^ 0x9e37_79b9);
        let second = mix((seed >> 32) as u32 ^ first);
        let shift = [1, 2, 3].map(|axis| f64::from(mix(second.wrapping_add(axis))) / f64::from(u32::MAX));
        let radius_cells = radius_m * CORRELATION_CELLS / errors.correlation_m();
        Self { errors, radius_cells, shift: shift.into(), keys: [first, second] }
    }

    pub fn height_m(&self, up: DVec3) -> f64 {
        let at = up * self.radius_cells + self.shift;
        let first = at.floor();
        let [across, along, above] = (at - first).to_array().map(weights);
        let [x, y, z] = first.as_ivec3().as_uvec3().to_array();
        let mut sum = 0.0;
        for (i, across) in (0..).zip(across) {
            let plane = mix(x.wrapping_add(i) ^ self.keys[0]).wrapping_add(self.keys[1]);
            for (j, along) in (0..).zip(along) {
                let line = mix(plane.wrapping_add(y).wrapping_add(j));
                for (k, above) in (0..).zip(above) {
                    let bytes = mix(line.wrapping_add(z).wrapping_add(k)).to_le_bytes();
                    let node = f64::from(bytes.map(u32::from).iter().sum::<u32>()) - NODE_MEAN;
                    sum += node * across * along * above;
                }
            }
        }
        let variance: f64 =
            [across, along, above].map(|axis| DVec3::from(axis).length_squared()).iter().product();
        self.errors.rms_m() * sum / (NODE_DEVIATION * variance.sqrt())
    }

    /// The weights sum to 1, and along each axis their squares sum to at least a half.
    pub fn bound_m(&self) -> f64 {
        self.errors.rms_m() * NODE_MEAN / NODE_DEVIATION * 8.0_f64.sqrt()
    }
}

/// The quadratic B-spline's weights on three nodes, for a point this share of the way across a cell.
fn weights(share: f64) -> [f64; 3] {
    let (first, last) = (0.5 * (1.0 - share) * (1.0 - share), 0.5 * share * share);
    [first, 1.0 - first - last, last]
}
