//! The ground as a lidar meets it: nested grids of heights, kept from scan to scan.
//!
//! One height of rough terrain costs as much as a whole ray may. So heights are sampled once, into a geometry
//! clipmap (Losasso and Hoppe, 2004) whose cells double with each doubling of range, as a beam's footprint does.
//! A ray skips each tile that it passes above, and walks the bilinear cells of the rest.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use perilune_core::Mission;
use perilune_physics::ray_on_ground;

const FINEST_CELL_M: f64 = 1.0 / 32.0;
/// Each level serves out to this many of its own cells, so a cell is from 1/128 to 1/64 of the range.
const REACH_CELLS: f64 = 128.0;
const TILE_CELLS: usize = 8;
const NODES: usize = TILE_CELLS + 1;
/// The tiles along a side of a level's store, which wraps around, and is wider than the level's reach.
const STORE: i64 = 64;
/// Further than this from the site, the ground is too far from level for heights over the site's plane.
const FURTHEST_M: f64 = 200_000.0;

struct Tile {
    key: I64Vec2,
    /// Above `base_m`, with z running fastest. NaN where there is no ground.
    heights_m: [f32; NODES * NODES],
    base_m: f64,
    top_m: f64,
}

/// Each level's store of tiles, finest first.
#[derive(Default)]
pub struct Relief(Vec<Vec<Option<Box<Tile>>>>);

impl Tile {
    fn sample(mission: &Mission, key: I64Vec2, cell_m: f64) -> Self {
        let corner_m = key.as_dvec2() * TILE_CELLS as f64 * cell_m;
        let base_m = mission.on_ground(corner_m.x, corner_m.y, 0.0).map_or(0.0, |point_m| point_m.y);
        // The vertical leans so little across a tile that one step from its corner's height finds each node's.
        let heights_m = std::array::from_fn(|node| {
            let at_m = corner_m + DVec2::new((node / NODES) as f64, (node % NODES) as f64) * cell_m;
            mission
                .clearance_m(DVec3::new(at_m.x, base_m, at_m.y))
                .map_or(f32::NAN, |above_m| -above_m as f32)
        });
        let top_m = base_m + f64::from(heights_m.iter().copied().fold(f32::NEG_INFINITY, f32::max));
        Self { key, heights_m, base_m, top_m }
    }

    /// The height at a point that counts cells from the tile's corner.
    fn height_m(&self, at: DVec2) -> f64 {
        let cell = at.as_uvec2().min(glam::UVec2::splat(TILE_CELLS as u32 - 1));
        let (node, share) = (cell.x as usize * NODES + cell.y as usize, (at - cell.as_dvec2()).as_vec2());
        let edge =
            |node: usize| self.heights_m[node] + share.y * (self.heights_m[node + 1] - self.heights_m[node]);
        self.base_m + f64::from(edge(node) + share.x * (edge(node + NODES) - edge(node)))
    }

    /// Where a ray first goes under this tile within a span. It is looked at about once in each cell.
    fn cast(&self, origin_m: DVec3, direction: DVec3, [near_m, far_m]: [f64; 2], cell_m: f64) -> Option<f64> {
        let (start, pace) =
            (origin_m.xz() / cell_m - self.key.as_dvec2() * TILE_CELLS as f64, direction.xz() / cell_m);
        let above_m =
            |along_m: f64| origin_m.y + direction.y * along_m - self.height_m(start + pace * along_m);
        // A falling ray meets nothing until it is below the top.
        let near_m =
            if direction.y < 0.0 { near_m.max((self.top_m - origin_m.y) / direction.y) } else { near_m };
        let steps = ((far_m - near_m) * pace.length()) as u32 + 1;
        let mut last = (near_m, above_m(near_m));
        if last.1 <= 0.0 {
            return Some(near_m);
        }
        for step in 1..=steps {
            let along_m = near_m + (far_m - near_m) * f64::from(step) / f64::from(steps);
            let next = (along_m, above_m(along_m));
            if next.1 <= 0.0 {
                // Two steps of the false position method.
                let crossing = |a: (f64, f64), b: (f64, f64)| a.0 + (b.0 - a.0) * a.1 / (a.1 - b.1);
                let middle = Some(crossing(last, next))
                    .filter(|it| it.is_finite())
                    .map_or(next, |it| (it, above_m(it)));
                let refined_m = if middle.1 > 0.0 { crossing(middle, next) } else { crossing(last, middle) };
                return Some(if refined_m.is_finite() { refined_m } else { middle.0 });
            }
            last = next;
        }
        None
    }
}

impl Relief {
    /// How far a ray of the site frame goes before it meets the ground, if that is within the span.
    pub fn cast(
        &mut self,
        mission: &Mission,
        origin_m: DVec3,
        direction: DVec3,
        [near_m, far_m]: [f64; 2],
    ) -> Option<f64> {
        if origin_m.length() + far_m > FURTHEST_M || mission.site.is_none() {
            let hit = ray_on_ground(mission, origin_m + direction * near_m, direction, far_m - near_m);
            return hit.map(|hit| near_m + hit.distance_m);
        }
        let (mut along_m, heading) = (near_m, direction.xz());
        for level in 0.. {
            let cell_m = FINEST_CELL_M * f64::from(1_u32 << level);
            let (end_m, tile_m) = (far_m.min(REACH_CELLS * cell_m), TILE_CELLS as f64 * cell_m);
            if self.0.len() == level {
                self.0.push((0..STORE * STORE).map(|_| None).collect());
            }
            // Amanatides and Woo's traversal, from tile to tile.
            let mut key = ((origin_m.xz() + heading * along_m) / tile_m).floor().as_i64vec2();
            let ahead = DVec2::select(heading.cmpgt(DVec2::ZERO), DVec2::ONE, DVec2::ZERO);
            let mut exits_m = ((key.as_dvec2() + ahead) * tile_m - origin_m.xz()) / heading;
            exits_m = DVec2::select(heading.cmpeq(DVec2::ZERO), DVec2::INFINITY, exits_m);
            let strides_m = tile_m / heading.abs();
            while along_m < end_m {
                let (axis, exit_m) =
                    (usize::from(exits_m.y < exits_m.x), exits_m.min_element().clamp(along_m, end_m));
                let slot =
                    &mut self.0[level][((key.x & (STORE - 1)) * STORE + (key.y & (STORE - 1))) as usize];
                slot.take_if(|tile| tile.key != key);
                let tile = slot.get_or_insert_with(|| Box::new(Tile::sample(mission, key, cell_m)));
                let lowest_m = origin_m.y + direction.y * if direction.y < 0.0 { exit_m } else { along_m };
                if lowest_m <= tile.top_m
                    && let Some(hit_m) = tile.cast(origin_m, direction, [along_m, exit_m], cell_m)
                {
                    // A ray that starts in the ground sees nothing.
                    return Some(hit_m).filter(|hit_m| *hit_m > near_m);
                }
                along_m = exit_m;
                key[axis] += if heading[axis] > 0.0 { 1 } else { -1 };
                exits_m[axis] += strides_m[axis];
            }
            if end_m == far_m {
                break;
            }
        }
        None
    }
}
