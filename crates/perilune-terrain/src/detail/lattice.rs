//! Square cells at a random angle, each with its own random bits.
//!
//! Everything that a query calls is free of branches, so that a [`Bank`] of lattices is one vector.

use glam::{DVec2, UVec2, Vec2};

/// Lattices in a bank.
pub(super) const LANES: usize = 16;

/// Added to a coordinate in cells, it leaves 24 bits of fraction at the foot of the f64.
const FIXED_POINT: f64 = 1.5 * (1 << 28) as f64;
const FRACTION_BITS: u32 = 24;

/// Scrambles bits (Wellons's `lowbias32`).
#[inline(always)]
pub(crate) fn mix(bits: u32) -> u32 {
    let bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
    bits ^ (bits >> 16)
}

/// A number from 0 to 1, made of `count` bits from bit `first`.
#[inline(always)]
pub(super) fn unit(bits: u32, first: u32, count: u32) -> f32 {
    (((bits >> first) & ((1 << count) - 1)) as i32 as f32 + 0.5) * (1.0 / (1 << count) as f32)
}

/// A sequence of random words.
pub(super) struct Random(u32);

impl Random {
    pub fn new(seed: i64) -> Self {
        Self(mix(seed as u32 ^ mix((seed >> 32) as u32)))
    }

    fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        mix(self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    /// A rotation and the cells in a metre, as a complex factor.
    turn: DVec2,
    key: u32,
}

impl Lattice {
    pub fn new(cell_m: f64, random: &mut Random) -> Self {
        let angle = f64::from(unit(random.bits(), 0, 20)) * std::f64::consts::TAU;
        Self { turn: DVec2::from_angle(angle) / cell_m, key: random.bits() }
    }

    /// The cell that holds a point, and where in it, from 0 to 1.
    #[inline(always)]
    pub fn locate(self, point_m: DVec2) -> (UVec2, Vec2) {
        let x = (self.turn.x * point_m.x - self.turn.y * point_m.y + FIXED_POINT).to_bits();
        let y = (self.turn.y * point_m.x + self.turn.x * point_m.y + FIXED_POINT).to_bits();
        let cell = UVec2::new((x >> FRACTION_BITS) as u32, (y >> FRACTION_BITS) as u32);
        (cell, Vec2::new(unit(x as u32, 0, FRACTION_BITS), unit(y as u32, 0, FRACTION_BITS)))
    }

    /// The point at a place in a cell.
    pub fn point_m(self, cell: UVec2, within: Vec2) -> DVec2 {
        let origin = (FIXED_POINT.to_bits() >> FRACTION_BITS) as u32;
        let cells = cell.wrapping_sub(UVec2::splat(origin)).as_ivec2().as_dvec2() + within.as_dvec2();
        DVec2::new(self.turn.x, -self.turn.y).rotate(cells) / self.turn.length_squared()
    }

    #[inline(always)]
    pub fn hash(self, column: u32, row: u32) -> u32 {
        mix(column.wrapping_mul(0x9e37_79b1) ^ row.wrapping_mul(0x85eb_ca77).wrapping_add(self.key))
    }

    /// A cell's disc, which lies wholly inside it. Its radius is between `radii`, and mostly small.
    #[inline(always)]
    pub fn disc(self, cell: UVec2, radii: [f32; 2]) -> Disc {
        let bits = self.hash(cell.x, cell.y);
        let size = unit(bits, 14, 5);
        let radius = radii[0] + (radii[1] - radii[0]) * size * size;
        let room = 1.0 - 2.0 * radius;
        let centre = Vec2::new(radius + room * unit(bits, 0, 7), radius + room * unit(bits, 7, 7));
        Disc { centre, radius, rank: unit(bits, 19, 13), bits: mix(bits) }
    }
}

/// A random disc, in its cell's units.
pub(super) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
    /// From 0 to 1: a disc exists where the occupancy is above its rank.
    pub rank: f32,
    /// More random bits.
    pub bits: u32,
}

/// The lattices for [`LANES`] sizes of feature, from large to small.
#[derive(Debug)]
pub(super) struct Bank {
    pub sizes_m: [f32; LANES],
    turns: [[f64; LANES]; 2],
    keys: [u32; LANES],
}

impl Bank {
    /// Each size is `ratio` times the next, and each cell `cell` times its size.
    pub fn new(largest_m: f64, ratio: f64, cell: f64, random: &mut Random) -> Self {
        let sizes_m: [f64; LANES] = std::array::from_fn(|lane| largest_m / ratio.powi(lane as i32));
        let lattices = sizes_m.map(|size_m| Lattice::new(cell * size_m, random));
        Self {
            sizes_m: sizes_m.map(|size_m| size_m as f32),
            turns: [0, 1].map(|axis| lattices.map(|lattice| lattice.turn[axis])),
            keys: lattices.map(|lattice| lattice.key),
        }
    }

    /// Where a point is on each lattice. As a loop of its own, its f64 does not halve the others' vectors.
    #[inline(always)]
    pub fn locate(&self, point_m: DVec2) -> Places {
        let mut places = Places { cells: [[0; LANES]; 2], within: [[0.0; LANES]; 2] };
        for lane in 0..LANES {
            let (cell, within) = self.lattice(lane).locate(point_m);
            (places.cells[0][lane], places.cells[1][lane]) = cell.into();
            (places.within[0][lane], places.within[1][lane]) = within.into();
        }
        places
    }

    #[inline(always)]
    pub fn lattice(&self, lane: usize) -> Lattice {
        Lattice { turn: DVec2::new(self.turns[0][lane], self.turns[1][lane]), key: self.keys[lane] }
    }
}

/// A point's cell on each lattice of a bank, and where in it.
pub(super) struct Places {
    cells: [[u32; LANES]; 2],
    within: [[f32; LANES]; 2],
}

impl Places {
    #[inline(always)]
    pub fn on(&self, lane: usize) -> (UVec2, Vec2) {
        (
            UVec2::new(self.cells[0][lane], self.cells[1][lane]),
            Vec2::new(self.within[0][lane], self.within[1][lane]),
        )
    }
}
