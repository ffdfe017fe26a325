//! Half-buried rocks: sparse on mature ground, and thick around young craters.

use glam::{DVec2, DVec3, IVec2, UVec2};

use super::lattice::{Disc, Lattice, Random, unit};
use crate::simd::higher;

pub(super) const LARGEST_M: f64 = 3.2;
pub(super) const SIZE_RATIO: f64 = 2.0;
/// Smaller craters do not dig through the regolith to blocks.
pub(super) const SMALLEST_QUARRY_M: f32 = 4.0;

/// On mature ground a square metre holds `ABUNDANCE * D^-EXPONENT` rocks wider than D metres.
const ABUNDANCE: f64 = 2.5e-4;
const EXPONENT: f64 = 2.7;
/// A cell's side, in diameters of its largest rock.
const CELL: f64 = 2.5;
const RADII: [f32; 2] = [(0.5 / CELL / SIZE_RATIO) as f32, (0.5 / CELL) as f32];
/// The share of cells that the youngest ejecta add a rock to.
const STREWN: f64 = 0.3;

/// A synthetic rock. To wheels and rays it is a dome on the soil.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rock {
    /// The body-fixed unit vector to the rock's centre.
    pub up: DVec3,
    /// The rock's diameter where it meets the soil.
    pub diameter_m: f64,
    /// The height of the rock's top above the soil.
    pub height_m: f64,
    /// Random bits of the rock's own, for choosing a shape to draw.
    pub seed: u64,
}

/// The rocks of one size.
#[derive(Debug)]
pub(super) struct Rocks {
    /// Of the largest.
    pub diameter_m: f64,
    occupancy: f64,
    lattice: Lattice,
}

/// A cell's rock, in the plane's metres. It exists if its ground is blocky enough.
pub(super) struct Candidate {
    pub centre_m: DVec2,
    pub diameter_m: f64,
    pub height_m: f64,
    pub seed: u64,
    /// The [`Rocks::blockiness`] that it needs; not positive if it lies on mature ground too.
    pub needs: f32,
}

impl Rocks {
    pub fn new(diameter_m: f64, random: &mut Random) -> Self {
        let per_m2 = ABUNDANCE * diameter_m.powf(-EXPONENT) * (SIZE_RATIO.powf(EXPONENT) - 1.0);
        let cell_m = CELL * diameter_m;
        Self { diameter_m, occupancy: per_m2 * cell_m * cell_m, lattice: Lattice::new(cell_m, random) }
    }

    /// From 0 to 1: how thickly a crater's ejecta hold rocks of this size.
    #[inline(always)]
    pub fn blockiness(&self, crater_diameter_m: f32, freshness: f32) -> f32 {
        let depth_m = higher(0.0, crater_diameter_m - SMALLEST_QUARRY_M);
        freshness * depth_m / (depth_m + 100.0 * self.diameter_m as f32)
    }

    /// The candidate that covers a point, and its height there.
    #[inline]
    pub fn at(&self, point_m: DVec2) -> Option<(Candidate, f64)> {
        let (cell, within) = self.lattice.locate(point_m);
        let disc = self.lattice.disc(cell, RADII);
        let (squared, limit) = (within.distance_squared(disc.centre), disc.radius * disc.radius);
        let candidate = (squared < limit).then(|| self.candidate(cell, disc))??;
        let height_m = candidate.height_m * f64::from(1.0 - (squared / limit).powi(2));
        Some((candidate, height_m))
    }

    /// The candidates whose cells lie within about `radius_m` of a point.
    pub fn around(&self, point_m: DVec2, radius_m: f64) -> impl Iterator<Item = Candidate> {
        let (middle, _) = self.lattice.locate(point_m);
        let reach = radius_m / (CELL * self.diameter_m) + 2.0;
        let cells = (-reach as i32..=reach as i32).flat_map(move |y| {
            let half = (reach * reach - f64::from(y).powi(2)).sqrt() as i32;
            (-half..=half).map(move |x| middle.wrapping_add_signed(IVec2::new(x, y)))
        });
        cells.filter_map(|cell| self.candidate(cell, self.lattice.disc(cell, RADII)))
    }

    #[inline]
    fn candidate(&self, cell: UVec2, disc: Disc) -> Option<Candidate> {
        let needs = (f64::from(disc.rank) - self.occupancy) / STREWN;
        let diameter_m = 2.0 * f64::from(disc.radius) * CELL * self.diameter_m;
        (needs < 1.0).then(|| Candidate {
            centre_m: self.lattice.point_m(cell, disc.centre),
            diameter_m,
            height_m: diameter_m * f64::from(0.25 + 0.3 * unit(disc.bits, 0, 8)),
            seed: u64::from(disc.bits).wrapping_mul(0x9e37_79b9_7f4a_7c15),
            needs: needs as f32,
        })
    }
}
