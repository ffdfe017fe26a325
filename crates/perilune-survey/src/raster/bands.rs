//! The skylines and slopes of maps, on any grid and in any direction, for the route planner.

use glam::{DVec3, Vec3};
use perilune_terrain::{Grid, Terrain};
use rayon::prelude::*;

use super::{
    RasterError,
    horizon::{Heading, TILE_SIDE, TileHorizons, each_azimuth},
    relief::Relief,
    tile::{Plane, Tile, coordinate},
};

/// Casts the skyline of every pixel of a grid, one direction at a time.
pub struct Bands<'a> {
    width: usize,
    tiles: Vec<(Tile, Plane, TileHorizons<'a>)>,
}

impl<'a> Bands<'a> {
    /// For an eye `mast_m` above each pixel of a grid.
    pub fn new(terrain: &'a Terrain, grid: &Grid, mast_m: f64) -> Self {
        let tiles = Tile::cover(grid, TILE_SIDE).into_iter().filter_map(|tile| {
            let plane = Plane::at(grid, tile.middle())?;
            Some((
                tile,
                plane,
                TileHorizons::on_grid(terrain, grid, |_, _| true, tile, mast_m, Heading::TheTiles),
            ))
        });
        Self { width: grid.width(), tiles: tiles.collect() }
    }

    /// Whether all of a grid can be swept, so that no pixel has to cast its own rays.
    pub fn are_quick_on(grid: &Grid) -> bool {
        Tile::cover(grid, TILE_SIDE).into_iter().all(|tile| tile.flat_plane(grid).is_some())
    }

    /// Casts toward each job's body-fixed direction, on all threads. `read` is given the job, and each run
    /// of pixels as the index of its first and their skylines' elevations in degrees.
    pub fn cast<J: Send>(
        &self,
        jobs: impl Iterator<Item = (DVec3, J)> + Send,
        read: impl Fn(&mut J, usize, &[f32]) + Sync,
        carries_on: impl Fn() -> bool + Sync,
    ) -> Result<(), RasterError> {
        each_azimuth(jobs, |(direction, mut job), scratch| {
            for (tile, plane, horizons) in &self.tiles {
                let azimuth_deg = direction.dot(plane.right).atan2(direction.dot(plane.forward)).to_degrees();
                for (row, line) in
                    horizons.elevations_deg(azimuth_deg, scratch).chunks(tile.width).enumerate()
                {
                    read(&mut job, (tile.top + row) * self.width + tile.left, line);
                }
            }
            carries_on().then_some(()).ok_or(RasterError::Stopped)
        })
    }
}

/// The ground at a pixel's centre. Its figures are NaN where there is none.
#[derive(Clone, Copy)]
pub struct Facet {
    /// Above the reference sphere.
    pub height_m: f32,
    /// As in [`Quantity::Slope`](super::Quantity::Slope).
    pub slope_deg: f32,
    /// In body-fixed axes.
    pub normal: Vec3,
}

/// The ground at each pixel of a grid, by rows.
pub fn facets(terrain: &Terrain, grid: &Grid) -> Vec<Facet> {
    let relief = Relief::new(terrain, grid);
    let facet = |(index, &height_m): (usize, &f32)| {
        let (column, row) = (index % grid.width(), index / grid.width());
        match relief.gradient(column, row).zip(Plane::at(grid, coordinate(column, row))) {
            Some((gradient, plane)) if !height_m.is_nan() => {
                let uphill = plane.right.as_vec3() * gradient.x + plane.forward.as_vec3() * gradient.y;
                let slope_deg = gradient.length().atan().to_degrees();
                Facet { height_m, slope_deg, normal: (plane.up.as_vec3() - uphill).normalize() }
            }
            _ => Facet { height_m, slope_deg: f32::NAN, normal: Vec3::NAN },
        }
    };
    relief.heights_m.par_iter().enumerate().map(facet).collect()
}
