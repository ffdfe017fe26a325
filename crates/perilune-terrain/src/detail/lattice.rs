//! Square cells at a random angle, each with its own random numbers.

use glam::{DVec2, I64Vec2};

/// The SplitMix64 sequence.
pub(super) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Four numbers from 0 to 1.
    #[inline]
    pub fn units(&mut self) -> [f64; 4] {
        units(self.bits())
    }
}

/// Four numbers from 0 to 1, of 16 bits each.
#[inline]
pub(super) fn units(bits: u64) -> [f64; 4] {
    [0, 16, 32, 48].map(|shift| f64::from((bits >> shift) as u16) * (1.0 / 65536.0))
}

#[derive(Debug)]
pub(super) struct Lattice {
    /// A rotation and the cells in a metre, as a complex factor.
    turn: DVec2,
    /// Keeps every coordinate positive, so that truncating rounds down.
    shift: DVec2,
    key: u64,
}

impl Lattice {
    pub fn new(cell_m: f64, random: &mut Random) -> Self {
        let [angle, x, y, _] = random.units();
        let turn = DVec2::from_angle(angle * std::f64::consts::TAU) / cell_m;
        Self { turn, shift: DVec2::new(x, y) + (1e7 / cell_m).ceil(), key: random.bits() }
    }

    /// The cell that holds a point, and where in it, from 0 to 1.
    #[inline]
    pub fn locate(&self, point_m: DVec2) -> (I64Vec2, DVec2) {
        let at = self.turn.rotate(point_m) + self.shift;
        let cell = at.as_i64vec2();
        (cell, at - cell.as_dvec2())
    }

    #[inline]
    pub fn hash(&self, cell: I64Vec2) -> u64 {
        let spread = (cell.x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ (cell.y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        let product =
            u128::from(spread ^ self.key) * u128::from(spread.rotate_left(32) ^ 0xbf58_476d_1ce4_e5b9);
        product as u64 ^ (product >> 64) as u64
    }

    /// The point at a place in a cell.
    pub fn point_m(&self, cell: I64Vec2, within: DVec2) -> DVec2 {
        let back = DVec2::new(self.turn.x, -self.turn.y) / self.turn.length_squared();
        back.rotate(cell.as_dvec2() - self.shift + within)
    }

    /// A cell's disc, which lies wholly inside it. Its radius is between `radii`, and mostly small.
    #[inline]
    pub fn disc(&self, cell: I64Vec2, radii: [f64; 2]) -> Disc {
        let bits = self.hash(cell);
        let [x, y, size, rank] = units(bits);
        let radius = radii[0] + (radii[1] - radii[0]) * size * size;
        Disc {
            centre: radius + (1.0 - 2.0 * radius) * DVec2::new(x, y),
            radius,
            rank,
            random: Random::new(bits),
        }
    }

    /// The cell and disc that cover a point, and the point's offset from the disc's centre in radii.
    /// A share `occupancy` of the cells hold their disc.
    #[inline]
    pub fn disc_at(&self, point_m: DVec2, radii: [f64; 2], occupancy: f64) -> Option<(I64Vec2, Disc, DVec2)> {
        let (cell, within) = self.locate(point_m);
        let disc = self.disc(cell, radii);
        let offset = within - disc.centre;
        // One branch, since each would be unpredictable.
        if (offset.length_squared() < disc.radius * disc.radius) & (disc.rank < occupancy) {
            let offset = offset / disc.radius;
            return Some((cell, disc, offset));
        }
        None
    }
}

/// A random disc, in its cell's units.
pub(super) struct Disc {
    pub centre: DVec2,
    pub radius: f64,
    /// From 0 to 1: a disc exists where the occupancy is above its rank.
    pub rank: f64,
    pub random: Random,
}
