//! Simple craters, from sharp bowls to shallow dimples.

use glam::DVec2;

use super::lattice::{Lattice, Random};

/// Three lattices to each halving of the diameter.
pub(super) const SIZE_RATIO: f64 = 1.259_921_049_894_873;

/// In equilibrium, a square metre holds `0.079 / D²` craters wider than D metres (Trask, 1966).
const EQUILIBRIUM: f64 = 0.079;
/// Larger craters have not reached equilibrium, and their count falls as the cube of the diameter.
const EQUILIBRIUM_LIMIT_M: f64 = 1000.0;
/// The ejecta end this many rim radii from the centre.
const APRON: f64 = 1.8;
/// A cell's side, in diameters of its largest crater.
const CELL: f64 = 3.9;
/// Depth over diameter, of the most worn and of the youngest.
const DEPTHS: [f64; 2] = [0.025, 0.18];

/// The craters of one size.
#[derive(Debug)]
pub(super) struct Craters {
    /// Of the largest.
    pub diameter_m: f64,
    occupancy: f64,
    lattice: Lattice,
}

/// One crater's effect at a point.
pub(super) struct Crater {
    pub height_m: f64,
    pub freshness: f64,
}

impl Craters {
    pub fn new(diameter_m: f64, random: &mut Random) -> Self {
        let in_equilibrium = EQUILIBRIUM * (SIZE_RATIO * SIZE_RATIO - 1.0) * CELL * CELL;
        let occupancy = in_equilibrium * (EQUILIBRIUM_LIMIT_M / diameter_m).min(1.0);
        Self { diameter_m, occupancy, lattice: Lattice::new(CELL * diameter_m, random) }
    }

    #[inline]
    pub fn at(&self, point_m: DVec2) -> Option<Crater> {
        const LARGEST: f64 = APRON / 2.0 / CELL;
        let (_, mut disc, offset) =
            self.lattice.disc_at(point_m, [LARGEST / SIZE_RATIO, LARGEST], self.occupancy)?;
        let diameter_m = self.diameter_m * disc.radius * (1.0 / LARGEST);
        // Craters wear quickly at first, so few are young.
        let age = disc.rank / self.occupancy;
        let youth = (1.0 - age) / (1.0 + 7.0 * age);
        let radius = lobed(offset, disc.random.units()) * APRON;
        // Small craters in loose regolith are shallower.
        let scale = 0.72 + 0.28 * diameter_m / (diameter_m + 200.0);
        let depth_m = diameter_m * scale * (DEPTHS[0] + (DEPTHS[1] - DEPTHS[0]) * youth);
        let outside = ((APRON - radius) * (1.0 / (APRON - 1.0))).max(0.0);
        let freshness = (youth * 2.0 - 0.9).clamp(0.0, 1.0) * outside.min(1.0);
        Some(Crater { height_m: depth_m * profile(radius, outside, youth), freshness })
    }
}

/// The distance from the centre, with an oval and a three-lobed distortion that vanishes at 1.
#[inline]
fn lobed(offset: DVec2, [a, b, c, d]: [f64; 4]) -> f64 {
    let distance = offset.length();
    let direction = offset / (distance + 0.05);
    let twice = direction.rotate(direction);
    let thrice = twice.rotate(direction);
    let lobes = twice.dot(DVec2::new(a, b) - 0.5) + thrice.dot(DVec2::new(c, d) - 0.5);
    distance * (1.0 + 0.2 * lobes * (1.0 - distance))
}

/// Height in depths: a bowl that meets an apron of ejecta at a rim, which age lowers and rounds.
#[inline]
fn profile(radius: f64, outside: f64, youth: f64) -> f64 {
    let rim = 0.13 + 0.11 * youth;
    let bowl = rim - 1.0 + radius * radius;
    let apron = rim * outside * outside * (0.5 + 0.5 * outside.min(1.5));
    let rounding = 1.1 - 0.95 * youth;
    let overlap = (rounding - (bowl - apron).abs()).max(0.0);
    bowl.min(apron) - overlap * overlap * overlap / (6.0 * rounding * rounding)
}
