//! The Sun and the Earth at every pixel and every epoch: a GeoTIFF of each, and the frames of a film.

use std::path::{Path, PathBuf};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::{Epoch, format_duration};
use perilune_terrain::{Dem, GeoTiffWriter, Grid, Terrain};
use rayon::prelude::*;

use super::{MapRequest, RasterError, job::Tally, provenance::Provenance, tile::Tile};

/// A GIS lists every band, and is slow with more.
const MOST_BANDS: usize = 10_000;
/// 8 GiB of float32 in each file.
const MOST_VALUES: usize = 1 << 31;
/// Epochs worked on at once. Each takes 8 bytes for each pixel of a tile.
const BATCH: usize = 16;
const MOST_FRAMES: usize = 240;
/// The longer side of a film's map, in its pixels.
pub(super) const FILM_SIDE: usize = 760;
/// The steps between none and all of a disc in a film.
const LEVELS: u8 = 14;
const NO_GROUND: u8 = u8::MAX;
pub(super) const RASTER_NAMES: [&str; 2] = ["sun_series.tif", "earth_series.tif"];
pub(super) const FILM_NAME: &str = "series.png";
/// Reading and writing one epoch at a pixel costs about this many of its azimuths.
pub(super) const EPOCH_WORK: usize = 1;

/// The Sun's and the Earth's visibility at each epoch of a set of [`Maps`](super::Maps), in files that
/// take their names along with the maps'.
#[derive(Debug)]
pub struct Series {
    pub(super) rasters: Vec<(GeoTiffWriter, PathBuf)>,
    pub(super) film: Frames,
    epochs: usize,
}

/// Evenly spaced epochs at evenly spaced pixels, with a byte for each.
#[derive(Debug)]
pub(super) struct Frames {
    pub epochs: Vec<Epoch>,
    epoch_stride: usize,
    pixel_stride: usize,
    width: usize,
    levels: Vec<Vec<u8>>,
}

impl MapRequest {
    /// Finds, in no time, whether a [`Series`] on this terrain's first DEM would be too large.
    pub fn check_series(&self, terrain: &Terrain) -> Result<(), Diagnostic> {
        let (dem, epochs) = (terrain.first_dem().ok_or(RasterError::NoDem)?, self.epochs()?);
        let (width, height) = (dem.grid().width(), dem.grid().height());
        let most = (MOST_VALUES / (width * height)).clamp(2, MOST_BANDS);
        if epochs <= most {
            return Ok(());
        }
        let step_s = self.duration_s / (most - 1) as f64;
        let (unit_s, unit) = if step_s > 3600.0 { (3600.0, "h") } else { (60.0, "min") };
        let (series, every, duration) = (Setting::Series, Setting::Every, Setting::Duration);
        let (count, span) = ((step_s / unit_s).ceil(), format_duration((most - 1) as f64 * self.every_s));
        let problem = format!(
            "{series} holds at most {most} epochs of {width} x {height} pixels, and this has {epochs}; \
             set {every} to {count}{unit} or more, or {duration} below {span}"
        );
        Err(Diagnostic::new(Code::Limit, problem))
    }
}

impl Series {
    /// Starts the two GeoTIFFs in `folder`. Each band's description is its epoch.
    pub(super) fn create(
        folder: &Path,
        grid: &Grid,
        request: MapRequest,
        provenance: &Provenance,
    ) -> Result<Self, RasterError> {
        let epochs = Vec::from_iter((0..request.epochs()?).map(|index| request.epoch(index)));
        let bands: Vec<_> = epochs.iter().map(Epoch::to_string).collect();
        let create = |path: PathBuf| {
            let file = provenance.create(&path, grid, &bands, "1").map_err(RasterError::writing(&path))?;
            Ok((file, path))
        };
        let rasters =
            RASTER_NAMES.iter().map(|name| create(folder.join(name))).collect::<Result<_, RasterError>>()?;
        Ok(Self { rasters, film: Frames::new(grid, &epochs), epochs: epochs.len() })
    }

    /// Writes every epoch of one tile. `visible` gives an epoch's Sun and Earth, by the tile's rows.
    pub(super) fn add(
        &mut self,
        dem: &Dem,
        tile: Tile,
        visible: impl Fn(usize) -> [Vec<f32>; 2] + Sync,
        tally: &Tally<'_>,
    ) -> Result<(), RasterError> {
        let holes = tile.pixels().filter(|&(column, row)| dem.measured_m(column, row).is_none());
        let holes: Vec<_> = holes.map(|(column, row)| tile.index(column, row)).collect();
        let with_holes = |epoch| {
            visible(epoch).map(|mut shares| {
                holes.iter().for_each(|hole| shares[*hole] = f32::NAN);
                shares
            })
        };
        for first in (0..self.epochs).step_by(BATCH) {
            let batch: Vec<_> =
                (first..self.epochs.min(first + BATCH)).into_par_iter().map(with_holes).collect();
            for (epoch, shares) in (first..).zip(&batch) {
                for ((file, path), shares) in self.rasters.iter_mut().zip(shares) {
                    file.write(epoch, (tile.left, tile.top), tile.width, shares)
                        .map_err(RasterError::writing(path))?;
                }
                self.film.add(epoch, tile, shares);
                tally.add(tile.area() * EPOCH_WORK)?;
            }
        }
        Ok(())
    }
}

impl Frames {
    fn new(grid: &Grid, epochs: &[Epoch]) -> Self {
        let (epoch_stride, pixel_stride) =
            (epochs.len().div_ceil(MOST_FRAMES), grid.width().max(grid.height()).div_ceil(FILM_SIDE));
        let [width, height] = [grid.width(), grid.height()].map(|length| length.div_ceil(pixel_stride));
        let epochs: Vec<_> = epochs.iter().copied().step_by(epoch_stride).collect();
        let levels = vec![vec![NO_GROUND; width * height]; epochs.len()];
        Self { epochs, epoch_stride, pixel_stride, width, levels }
    }

    fn index(&self, column: usize, row: usize) -> usize {
        row / self.pixel_stride * self.width + column / self.pixel_stride
    }

    fn add(&mut self, epoch: usize, tile: Tile, [sun, earth]: &[Vec<f32>; 2]) {
        if !epoch.is_multiple_of(self.epoch_stride) {
            return;
        }
        let stride = self.pixel_stride;
        let kept = move |start: usize, length: usize| {
            (start.next_multiple_of(stride)..start + length).step_by(stride)
        };
        // Rounded up, so that the least of a disc still shows.
        let level = |share: f32| ((share * f32::from(LEVELS)).ceil() as u8).min(LEVELS);
        for row in kept(tile.top, tile.height) {
            for column in kept(tile.left, tile.width) {
                let (from, to) = (tile.index(column, row), self.index(column, row));
                if !sun[from].is_nan() {
                    self.levels[epoch / self.epoch_stride][to] = (level(sun[from]) << 4) | level(earth[from]);
                }
            }
        }
    }

    /// The shares of the Sun and the Earth in one frame at a pixel of the raster, unless it has no ground.
    pub fn shares(&self, frame: usize, column: usize, row: usize) -> Option<[f32; 2]> {
        let levels =
            *self.levels[frame].get(self.index(column, row)).filter(|levels| **levels != NO_GROUND)?;
        Some([levels >> 4, levels & 15].map(|level| f32::from(level) / f32::from(LEVELS)))
    }
}
