//! The one grid of the site frame that every tile is cut on.

use glam::DVec3;
use perilune_core::Mission;

use super::relief::{CELLS, Relief};

/// The most tiles that one body may need at once.
const MOST_TILES: i64 = 4096;
/// A cast too wide for that gets larger cells, so that it is this many tiles across at most.
const COARSE_TILES_ACROSS: f64 = 32.0;

pub type TileKey = [i64; 2];

/// The grid that tiles are cut on.
#[derive(Clone, Copy)]
pub struct Tiling {
    cell_m: f64,
}

impl Tiling {
    /// Cells are a tenth of the finest pixel, from 0.25 m to 2 m.
    pub fn new(mission: &Mission) -> Self {
        let pixel_m = mission.terrain.dems().map(|dem| dem.grid().pixel_m()).fold(f64::INFINITY, f64::min);
        let wanted_m = if mission.terrain.is_synthetic() { 0.0 } else { pixel_m / 10.0 };
        Self { cell_m: wanted_m.clamp(0.25, 2.0).log2().round().exp2() }
    }

    /// A grid that a shape of this radius can be cast on: this one, unless it would need too many tiles.
    pub fn for_cast(self, radius_m: f64) -> Self {
        let tiles_across = 2.0 * radius_m / self.tile_m();
        if tiles_across + 3.0 <= (MOST_TILES as f64).sqrt() {
            return self;
        }
        Self { cell_m: self.cell_m * (tiles_across / COARSE_TILES_ACROSS).log2().ceil().exp2() }
    }

    pub fn tile_m(self) -> f64 {
        self.cell_m * CELLS as f64
    }

    /// The tiles beneath a ball that moves between two points, in order, unless there are too many.
    pub fn beneath(
        self,
        from: DVec3,
        to: DVec3,
        radius_m: f64,
    ) -> Option<impl Iterator<Item = TileKey> + Clone> {
        let index = |point: DVec3| (point / self.tile_m()).floor().as_i64vec3();
        let (low, high) = (index(from.min(to) - radius_m), index(from.max(to) + radius_m));
        let count = (high.x - low.x + 1).saturating_mul(high.z - low.z + 1);
        (count <= MOST_TILES)
            .then(|| (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| [x, z])))
    }

    /// A tile's heights, unless there is no ground there.
    pub fn cut(self, mission: &Mission, key: TileKey) -> Option<Relief> {
        Relief::sample(mission, key, self.cell_m)
    }
}
