//! The ground that a tile can see: its own pixels, and nested lattices of ever coarser cells.
//!
//! Heights are stored as `R ln(1 + h / R)`. On a stereographic plane, the tangent of the elevation
//! of ground at distance `s` is then `(height - eye) / s - s / 2R`, to a few parts in a thousand of
//! itself. That parabola is what lets a convex hull account for the Moon's curvature.

use glam::{DMat2, DVec2, DVec3, Vec2};
use perilune_frames::MOON_RADIUS_M;
use perilune_terrain::{Base, Grid, Terrain};

use super::{field::Field, stencil::NEAR_REACH};
use crate::raster::tile::{Plane, Tile, coordinate};

/// A line may start a block's drift outside the tile, and the stencil reaches farther still.
const LEAST_MARGIN: usize = 2 * NEAR_REACH;

pub(super) struct Surroundings {
    pub tile: Tile,
    pub lattice_m: DMat2,
    /// Cells of 1, 2, 4... pixels.
    pub levels: Vec<Field>,
    /// The first level with columns for rows.
    pub transposed: Field,
    /// Each level's margin in its own cells.
    margin: usize,
    /// No ground farther from the tile than this many pixels, in rows or columns, can matter.
    pub reach: f32,
}

impl Surroundings {
    pub fn new(terrain: &Terrain, grid: &Grid, tile: Tile, plane: Plane, mast_m: f64) -> Self {
        let reach = reach_px(terrain, grid, tile, plane, mast_m);
        let margin = match tile.width.max(tile.height) {
            _ if reach == 0.0 => LEAST_MARGIN,
            256.. => 256,
            _ => 128,
        };
        // Heights count from nearby ground, so that f32 keeps their last millimetres.
        let datum_m = terrain.height_along(plane.up).unwrap_or(0.0);
        let height = |up: Option<DVec3>| {
            let height_m = up.and_then(|up| terrain.height_along(up)).unwrap_or(f64::NAN);
            let ratio = height_m / MOON_RADIUS_M;
            (height_m * (1.0 - ratio * (0.5 - ratio / 3.0)) - datum_m) as f32
        };
        let on_plane =
            |pixel: DVec2| plane.unproject(plane.lattice_m * (tile.corner() + pixel - tile.middle()));
        let size = [tile.width, tile.height];
        let first = Field::new(size, margin, |column, row| {
            // The raster's own pixels keep their crests; farther out, the plane keeps rays straight.
            let pixel = DVec2::new(column as f64, row as f64);
            let outside = (-pixel).max(pixel - coordinate(tile.width, tile.height)).max_element();
            let own = grid.up_at(tile.corner() + pixel);
            let share = ((outside - NEAR_REACH as f64) / margin as f64).clamp(0.0, 1.0);
            height(
                own.map(|own| if share > 0.0 { own.lerp(on_plane(pixel), share).normalize() } else { own }),
            )
        });
        let transposed = Field::new([tile.height, tile.width], LEAST_MARGIN, |row, column| {
            first.values[first.index(column, row)]
        });
        let mut levels = vec![first];
        while ((margin - NEAR_REACH) << (levels.len() - 1)) < reach as usize {
            let cell = 1 << levels.len();
            let finer = &levels[levels.len() - 1];
            levels.push(Field::new(size.map(|side| side.div_ceil(cell)), margin, |column, row| {
                let sampled = || height(Some(on_plane(DVec2::new(column as f64, row as f64) * cell as f64)));
                finer.get(2 * column, 2 * row).unwrap_or_else(sampled)
            }));
        }
        Self { tile, lattice_m: plane.lattice_m, levels, transposed, margin, reach: reach as f32 }
    }

    /// The height at a pixel coordinate of the tile that is at most about `distance` pixels outside it.
    #[inline(always)]
    pub fn height(&self, pixel: Vec2, distance: f32) -> f32 {
        let spans = (distance * (1.0 / (self.margin - NEAR_REACH) as f32)) as u32;
        let level = (u32::BITS - spans.leading_zeros()) as usize;
        self.levels.get(level).map_or(f32::NAN, |field| field.bilinear(pixel * (1.0 / (1 << level) as f32)))
    }
}

fn reach_px(terrain: &Terrain, grid: &Grid, tile: Tile, plane: Plane, mast_m: f64) -> f64 {
    let (lowest_m, highest_m) = terrain.height_range_m();
    let to_the_limb = |top_m: f64| ((MOON_RADIUS_M + lowest_m) / (MOON_RADIUS_M + top_m)).min(1.0).acos();
    let reach_m =
        2.0 * MOON_RADIUS_M * ((to_the_limb(highest_m + mast_m) + to_the_limb(highest_m)) / 2.0).tan();
    let shorter_side_m = plane.lattice_m.x_axis.length().min(plane.lattice_m.y_axis.length());
    let reach = (reach_m / shorter_side_m).max(2.0 * NEAR_REACH as f64);
    let whole_turn = grid.up_at(DVec2::ZERO).zip(grid.up_at(coordinate(grid.width(), 0)));
    let has_seam =
        whole_turn.is_some_and(|(first, past)| first.distance(past) * MOON_RADIUS_M < 2.0 * grid.pixel_m());
    let size = |grid: &Grid| (grid.width(), grid.height());
    let holds_all_ground =
        terrain.dems().count() == 1 && terrain.dems().all(|dem| size(dem.grid()) == size(grid));
    if terrain.base() != Base::None || !holds_all_ground || has_seam {
        return reach;
    }
    let beyond =
        [tile.left, tile.top, grid.width() - tile.left - tile.width, grid.height() - tile.top - tile.height];
    // A line that leaves by a side may run the tile's whole length before it leaves the DEM.
    match beyond.into_iter().max() {
        None | Some(0) => 0.0,
        Some(_) => reach.min(1.2 * grid.width().max(grid.height()) as f64),
    }
}
