//! Chooses which tiles cover the globe.

use std::{collections::HashMap, sync::Arc};

use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{GroundRequest, Tile, TileKey};

/// The most tiles kept, at 15 kB each on the CPU and as much on the GPU.
pub const TILE_BUDGET: usize = 6000;
/// A tile splits when its quads grow past the larger size, or past the smaller if it is also rough.
const QUAD_PX: (f64, f64) = (5.0, 32.0);
const ERROR_PX: f64 = 1.3;
const FINEST_M: f64 = 0.03;
/// How much coarser a live view keeps the ground that it is not facing.
const BEHIND_CAMERA: f64 = 5.0;

#[derive(Default)]
pub(super) struct Quadtree {
    /// Each with the last pass that used it.
    tiles: HashMap<TileKey, (Arc<Tile>, u64)>,
    pass: u64,
}

impl Quadtree {
    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    /// The leaves for a viewpoint, sampling at most `allowance` new tiles, and whether that was enough.
    /// Breadth first, so that running out of work or of budget coarsens the ground evenly.
    pub fn select(
        &mut self,
        terrain: &Terrain,
        request: &GroundRequest,
        mut allowance: usize,
    ) -> (Vec<Arc<Tile>>, bool) {
        self.pass += 1;
        let (planes, floor_m) = (request.lens.planes(), terrain.radius_m() + terrain.height_range_m().0);
        let should_split = |tile: &Tile| {
            let mut pixel_m = request.lens.pixel_m(tile.distance_m(request.camera.translation));
            if !tile.is_in_view(request.camera, &planes, floor_m) {
                pixel_m = if request.detail.live { pixel_m * BEHIND_CAMERA } else { f64::INFINITY };
            }
            let is_rough = tile.error_m > ERROR_PX * pixel_m;
            tile.spacing_m > FINEST_M
                && tile.spacing_m > pixel_m * if is_rough { QUAD_PX.0 } else { QUAD_PX.1 }
        };
        let (mut leaves, mut complete, mut used) = (Vec::new(), true, 0);
        let mut keys: Vec<TileKey> = TileKey::faces().collect();
        while !keys.is_empty() {
            used += keys.len();
            let mut next = Vec::new();
            for tile in self.fetch(terrain, &keys) {
                let children = tile.key().children();
                if should_split(&tile) && used + next.len() + children.len() <= TILE_BUDGET {
                    let cost = children.iter().filter(|child| !self.tiles.contains_key(child)).count();
                    if let Some(left) = allowance.checked_sub(cost) {
                        allowance = left;
                        next.extend(children);
                        continue;
                    }
                    complete = false;
                }
                leaves.push(tile);
            }
            keys = next;
        }
        self.forget_oldest();
        // Nearest first, which spares the GPU most hidden pixels.
        leaves.reverse();
        (leaves, complete)
    }

    fn fetch(&mut self, terrain: &Terrain, keys: &[TileKey]) -> Vec<Arc<Tile>> {
        let held = |key| self.tiles.get(&key).map(|(tile, _)| tile.clone());
        let tiles: Vec<_> = keys
            .par_iter()
            .map(|&key| held(key).unwrap_or_else(|| Arc::new(Tile::sample(terrain, key))))
            .collect();
        self.tiles.extend(tiles.iter().map(|tile| (tile.key(), (tile.clone(), self.pass))));
        tiles
    }

    fn forget_oldest(&mut self) {
        let excess = self.tiles.len().saturating_sub(TILE_BUDGET);
        if excess > 0 {
            let mut ages: Vec<_> = self.tiles.iter().map(|(&key, &(_, pass))| (pass, key)).collect();
            for (_, key) in &*ages.select_nth_unstable(excess).0 {
                self.tiles.remove(key);
            }
        }
    }
}
