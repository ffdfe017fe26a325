//! The skyline of every pixel, one azimuth at a time.
//!
//! The near field is exact: all pixels cross the bilinear surface at the same offsets, so it is one
//! vectorised stencil ([`stencil`]). The far field is the tangent to a convex hull that grows as a
//! sweep moves along parallel lines ([`sweep`]). Ground beyond a tile starts each hull
//! ([`surroundings`], [`outskirts`]). Where a projection bends too much for parallel lines, each pixel casts a ray.

mod field;
mod hull;
mod outskirts;
mod stencil;
mod surroundings;
mod sweep;

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use glam::DVec2;
use perilune_frames::{LatLon, MOON_RADIUS_M};
use perilune_terrain::{Dem, GeoTiffWriter, Grid, Terrain};
use rayon::prelude::*;

use super::{
    Parts, Progress, RasterError,
    job::{Tally, checked_dem},
    provenance::Provenance,
    tile::{Plane, Tile, coordinate},
};
use surroundings::Surroundings;
pub(super) use sweep::Scratch;

/// A sweep's rows and hulls stay in the processor's cache up to about this size.
pub(super) const TILE_SIDE: usize = 1024;

/// The eye and the azimuths of a raster of skylines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HorizonRequest {
    /// The eye's height above each pixel's centre.
    pub mast_m: f64,
    /// How many even steps of azimuth, clockwise from the raster's up.
    pub azimuths: usize,
}

/// Writes a GeoTIFF on the first DEM's grid, with a band of skyline elevations in degrees for each
/// azimuth. A nodata pixel is NaN, and a direction with no ground at all is -90. The file's metadata
/// records the request and the terrain's sources.
pub fn write_horizons(
    terrain: &Terrain,
    request: HorizonRequest,
    path: &Path,
    progress: Progress<'_>,
) -> Result<(), RasterError> {
    write_horizons_with_command(terrain, request, path, "horizon", progress)
}

/// Writes the GeoTIFF of skylines that [`write_horizons`] does, and records `command` in its metadata
/// as what made it, such as a program's command line.
pub fn write_horizons_with_command(
    terrain: &Terrain,
    request: HorizonRequest,
    path: &Path,
    command: &str,
    progress: Progress<'_>,
) -> Result<(), RasterError> {
    write_horizons_in_parts(terrain, request, (path, command), &Parts::default(), progress)
}

/// Does one shard's part of [`write_horizons_with_command`], which writes no GeoTIFF, or merges the parts.
pub fn write_horizons_in_parts(
    terrain: &Terrain,
    request: HorizonRequest,
    (path, command): (&Path, &str),
    parts: &Parts,
    progress: Progress<'_>,
) -> Result<(), RasterError> {
    let dem = checked_dem(terrain, request.mast_m, request.azimuths, 1)?;
    let grid = dem.grid();
    let azimuth_deg = |band: usize| band as f64 * 360.0 / request.azimuths as f64;
    let names: Vec<_> = (0..request.azimuths)
        .map(|band| format!("horizon at {} deg from up", azimuth_deg(band) as f32))
        .collect();
    let provenance = Provenance::new(command, terrain, request.mast_m, request.azimuths);
    let create = || provenance.create(path, grid, &names, "degree").map_err(RasterError::writing(path));
    let file = parts.shard.is_none().then(create).transpose()?.map(Mutex::new);
    let tiles = Tile::cover(grid, TILE_SIDE).into_iter().enumerate().filter(|(index, _)| parts.wants(*index));
    let tiles: Vec<_> = tiles.collect();
    let tally = Tally::new(tiles.iter().map(|(_, tile)| tile.area() * request.azimuths).sum(), progress);
    for (index, tile) in tiles {
        let horizons = TileHorizons::new(terrain, dem, tile, request.mast_m, Heading::EachPixels);
        each_azimuth(0..request.azimuths, |band, scratch| {
            let kept;
            let values = if parts.folder.is_some() {
                let compute = || Ok(horizons.elevations_deg(azimuth_deg(band), scratch).to_vec());
                kept = parts.values(format_args!("horizon-{index}-{band}"), tile.area(), compute)?;
                &kept
            } else {
                horizons.elevations_deg(azimuth_deg(band), scratch)
            };
            if let Some(file) = &file {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.write(band, (tile.left, tile.top), tile.width, values)
                    .map_err(RasterError::writing(path))?;
            }
            tally.add(tile.area())
        })?;
    }
    let commit =
        |file: Mutex<GeoTiffWriter>| file.into_inner().unwrap_or_else(PoisonError::into_inner).commit();
    file.map_or(Ok(()), commit).map_err(RasterError::writing(path))
}

/// The skyline's elevation in degrees at one azimuth from every pixel of the first DEM, by rows. It is
/// one band of [`write_horizons`], at any azimuth.
pub fn horizon_band(terrain: &Terrain, mast_m: f64, azimuth_deg: f64) -> Result<Vec<f32>, RasterError> {
    let dem = checked_dem(terrain, mast_m, 1, 1)?;
    let (width, mut scratch) = (dem.grid().width(), Scratch::default());
    let mut band = vec![f32::NAN; width * dem.grid().height()];
    for tile in Tile::cover(dem.grid(), TILE_SIDE).into_iter().filter(|_| azimuth_deg.is_finite()) {
        let horizons = TileHorizons::new(terrain, dem, tile, mast_m, Heading::EachPixels);
        for ((column, row), &value) in tile.pixels().zip(horizons.elevations_deg(azimuth_deg, &mut scratch)) {
            band[row * width + column] = value;
        }
    }
    Ok(band)
}

/// Shares out the items, with one [`Scratch`] for each thread.
pub(super) fn each_azimuth<T: Send>(
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T, &mut Scratch) -> Result<(), RasterError> + Sync,
) -> Result<(), RasterError> {
    let queue = Mutex::new(items);
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
        let mut scratch = Scratch::default();
        std::iter::from_fn(next).try_for_each(|item| work(item, &mut scratch))
    })
}

/// Whose "up" an azimuth counts from. On a flat tile the two agree.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heading {
    EachPixels,
    TheTiles,
}

/// The skylines of one tile.
pub(super) struct TileHorizons<'a> {
    terrain: &'a Terrain,
    mast_m: f64,
    method: Method,
}

enum Method {
    Sweep {
        ground: Box<Surroundings>,
        nodata: Vec<usize>,
    },
    /// Each measured pixel's place, and the true azimuth of its zero.
    Rays(Vec<Option<(glam::DVec3, f64)>>),
}

impl<'a> TileHorizons<'a> {
    pub fn new(terrain: &'a Terrain, dem: &Dem, tile: Tile, mast_m: f64, heading: Heading) -> Self {
        let is_measured = |column, row| dem.measured_m(column, row).is_some();
        Self::on_grid(terrain, dem.grid(), is_measured, tile, mast_m, heading)
    }

    /// The skylines of a tile of any grid. A pixel that is not measured has none.
    pub fn on_grid(
        terrain: &'a Terrain,
        grid: &Grid,
        is_measured: impl Fn(usize, usize) -> bool,
        tile: Tile,
        mast_m: f64,
        heading: Heading,
    ) -> Self {
        let method = if let Some(plane) = tile.flat_plane(grid) {
            let pixels = tile.pixels().enumerate();
            let nodata =
                pixels.filter(|&(_, (column, row))| !is_measured(column, row)).map(|(index, _)| index);
            Method::Sweep {
                ground: Box::new(Surroundings::new(terrain, grid, tile, plane, mast_m)),
                nodata: nodata.collect(),
            }
        } else {
            let shared = Plane::at(grid, tile.middle()).filter(|_| heading == Heading::TheTiles);
            let eye = |(column, row)| {
                let own = Plane::at(grid, coordinate(column, row)).filter(|_| is_measured(column, row))?;
                let eye_m = own.up * (MOON_RADIUS_M + terrain.height_along(own.up)? + mast_m);
                let forward = shared.map_or(own, |plane| plane.carried_to(own.up)).forward;
                let [east, north, _] = LatLon::from_direction(eye_m).east_north_up();
                Some((eye_m, forward.dot(east).atan2(forward.dot(north)).to_degrees()))
            };
            Method::Rays(tile.pixels().map(eye).collect())
        };
        Self { terrain, mast_m, method }
    }

    /// By rows of the tile.
    pub fn elevations_deg<'s>(&self, azimuth_deg: f64, scratch: &'s mut Scratch) -> &'s [f32] {
        match &self.method {
            Method::Sweep { ground, nodata } => {
                let (sin, cos) = azimuth_deg.to_radians().sin_cos();
                sweep::sweep(ground, DVec2::new(sin, cos), self.mast_m as f32, scratch);
                nodata.iter().for_each(|&index| scratch.elevations_deg[index] = f32::NAN);
            }
            Method::Rays(eyes) => {
                let cast = |(eye_m, zero_deg)| {
                    self.terrain.horizon_elevation_deg(eye_m, zero_deg + azimuth_deg) as f32
                };
                scratch.elevations_deg.clear();
                scratch.elevations_deg.extend(eyes.iter().map(|eye| eye.map_or(f32::NAN, cast)));
            }
        }
        &scratch.elevations_deg
    }
}
