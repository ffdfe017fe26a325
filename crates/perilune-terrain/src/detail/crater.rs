//! Simple craters, from sharp bowls to shallow dimples.

use glam::{DVec2, DVec3, Vec2};

use super::{
    Band,
    face::Face,
    lattice::{Bank, LANES, Random, unit},
};
use crate::simd::{higher, lower};

/// Three banks then run from 2.8 km down to 0.15 m.
pub(super) const SIZE_RATIO: f32 = 1.233;

/// In equilibrium, a square metre holds `0.079 / D²` craters wider than D metres.
const EQUILIBRIUM: f32 = 0.079;
/// Larger craters have not reached equilibrium, and their count falls as the cube of the diameter.
const EQUILIBRIUM_LIMIT_M: f32 = 1500.0;
/// The ejecta end this many rim radii from the centre.
const APRON: f32 = 1.8;
/// A cell's side, in diameters of its largest crater.
const CELL: f32 = 4.2;
/// Depth over diameter, of the most worn and of the youngest.
const DEPTHS: [f32; 2] = [0.025, 0.19];

/// The radius of a cell's largest crater with its ejecta, in cells.
const LARGEST: f32 = APRON / 2.0 / CELL;

/// A synthetic crater.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crater {
    /// The body-fixed unit vector to its centre.
    pub up: DVec3,
    /// From rim to rim.
    pub diameter_m: f64,
    /// From its rim to its floor.
    pub depth_m: f64,
    /// Random bits of its own.
    pub seed: u32,
}

/// The craters of [`LANES`] sizes.
#[derive(Debug)]
pub(super) struct Craters {
    /// Its sizes are the diameters of the largest craters on each lattice.
    pub bank: Bank,
    per_occupancy: [f32; LANES],
    /// Small craters in loose regolith are shallower.
    depth_scales: [f32; LANES],
}

impl Craters {
    pub fn new(largest_m: f64, random: &mut Random) -> Self {
        let bank = Bank::new(largest_m, SIZE_RATIO.into(), CELL.into(), random);
        let in_equilibrium = EQUILIBRIUM * (SIZE_RATIO * SIZE_RATIO - 1.0) * CELL * CELL;
        Self {
            per_occupancy: bank
                .sizes_m
                .map(|size_m| (size_m / EQUILIBRIUM_LIMIT_M).max(1.0) / in_equilibrium),
            depth_scales: bank.sizes_m.map(|size_m| 0.72 + 0.28 * size_m / (size_m + 200.0)),
            bank,
        }
    }

    /// Each size's height at a point, and its freshness there.
    #[inline(always)]
    pub fn at(&self, point_m: DVec2, band: Band) -> [[f32; LANES]; 2] {
        let (mut heights_m, mut freshness) = ([0.0; LANES], [0.0; LANES]);
        let places = self.bank.locate(point_m);
        for lane in 0..LANES {
            let (lattice, size_m) = (self.bank.lattice(lane), self.bank.sizes_m[lane]);
            let (cell, within) = places.on(lane);
            let disc = lattice.disc(cell, [LARGEST / SIZE_RATIO, LARGEST]);
            let age = disc.rank * self.per_occupancy[lane];
            let weight = if age < 1.0 { band.weight(size_m) } else { 0.0 };
            let youth = youth(age);
            let radius = lobed((within - disc.centre) * (1.0 / disc.radius), disc.bits) * APRON;
            let depth_m = self.depth_m(lane, size_m * disc.radius * (1.0 / LARGEST), youth);
            let outside = higher(0.0, (APRON - radius) * (1.0 / (APRON - 1.0)));
            heights_m[lane] = weight * depth_m * profile(radius, outside, youth);
            freshness[lane] = weight * lower(1.0, higher(0.0, youth * 2.0 - 0.9)) * lower(1.0, outside);
        }
        [heights_m, freshness]
    }

    /// Those whose rims hold the point along a unit vector.
    pub fn holding(&self, face: Face, up: DVec3, band: Band) -> impl Iterator<Item = Crater> {
        let point_m = face.project(up);
        (0..LANES).filter_map(move |lane| {
            let (lattice, size_m) = (self.bank.lattice(lane), self.bank.sizes_m[lane]);
            let (cell, within) = lattice.locate(point_m);
            let disc = lattice.disc(cell, [LARGEST / SIZE_RATIO, LARGEST]);
            let (age, diameter_m) = (disc.rank * self.per_occupancy[lane], size_m * disc.radius / LARGEST);
            (age < 1.0 && lobed((within - disc.centre) / disc.radius, disc.bits) * APRON <= 1.0).then(|| {
                let up = face.unproject(lattice.point_m(cell, disc.centre));
                let depth_m = band.weight(size_m) * self.depth_m(lane, diameter_m, youth(age));
                let [diameter_m, depth_m] =
                    [diameter_m, depth_m].map(|size| f64::from(size) * face.scale(up));
                Crater { up, diameter_m, depth_m, seed: disc.bits }
            })
        })
    }

    #[inline(always)]
    fn depth_m(&self, lane: usize, diameter_m: f32, youth: f32) -> f32 {
        diameter_m * self.depth_scales[lane] * (DEPTHS[0] + (DEPTHS[1] - DEPTHS[0]) * youth)
    }
}

/// Craters wear quickly at first, so few are young.
#[inline(always)]
fn youth(age: f32) -> f32 {
    (1.0 - age) / (1.0 + 6.0 * age)
}

/// The distance from the centre, up to 1, with an oval and a three-lobed distortion that vanishes there.
#[inline(always)]
fn lobed(offset: Vec2, bits: u32) -> f32 {
    let distance = (offset.x * offset.x + offset.y * offset.y).sqrt();
    let scale = 1.0 / (distance + 0.05);
    let (x, y) = (offset.x * scale, offset.y * scale);
    let (x2, y2) = (x * x - y * y, 2.0 * x * y);
    let (x3, y3) = (x2 * x - y2 * y, x2 * y + y2 * x);
    let lobes = x2 * (unit(bits, 0, 8) - 0.5)
        + y2 * (unit(bits, 8, 8) - 0.5)
        + x3 * (unit(bits, 16, 8) - 0.5)
        + y3 * (unit(bits, 24, 8) - 0.5);
    let distance = lower(1.0, distance);
    distance * (1.0 + 0.16 * lobes * (1.0 - distance))
}

/// Height in depths: a bowl that meets an apron of ejecta at a rim, which age lowers and rounds.
#[inline(always)]
fn profile(radius: f32, outside: f32, youth: f32) -> f32 {
    let rim = 0.13 + 0.12 * youth;
    let bowl = rim - 1.0 + radius * radius;
    let apron = rim * outside * outside * (0.5 + 0.5 * lower(1.5, outside));
    let rounding = 1.1 - 0.95 * youth;
    let overlap = higher(0.0, rounding - (bowl - apron).abs());
    lower(bowl, apron) - overlap * overlap * overlap / (6.0 * rounding * rounding)
}
