//! What every raster job shares: its limits, its progress and its errors.

use std::{
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::SkyError;
use perilune_terrain::{Base, Dem, Skyline, Terrain};

use super::tile::{Tile, coordinate};

/// The most azimuths in a raster: one every twentieth of a degree.
pub const MAX_AZIMUTHS: usize = 7200;
/// The most epochs in a map: 18.6 years at 2.5 minutes.
pub const MAX_EPOCHS: usize = 4_000_000;
/// The most pixels in a map, which is held in memory: 16,384 squared.
pub const MAX_MAP_PIXELS: usize = 1 << 28;

/// Hears the share of a job that is done, from any thread, and says whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// Why a raster was not made.
#[derive(Debug, thiserror::Error)]
pub enum RasterError {
    /// Rasters lie on the first DEM's grid.
    #[error(
        "a raster is made on the grid of the first DEM, and there is none; name one with {}",
        Setting::Dems
    )]
    NoDem,
    /// There are too few or too many azimuths: the number asked for, and the fewest allowed.
    #[error("{setting} is {0}; it must be from {1} to {MAX_AZIMUTHS}", setting = Setting::Azimuths)]
    Azimuths(usize, usize),
    /// The mast is not a height above the ground.
    #[error("{setting} is {0}; it must be from 0 to 10000 metres", setting = Setting::Mast)]
    Mast(f64),
    /// The duration and the step give no series of epochs that a map can hold.
    #[error(
        "{duration} and {every} must be positive and give at most {MAX_EPOCHS} epochs; lengthen {every}",
        duration = Setting::Duration,
        every = Setting::Every
    )]
    Epochs,
    /// The DEM of this name has too many pixels for a map.
    #[error(
        "DEM {0} has more than the {MAX_MAP_PIXELS} pixels that a map can hold; name a crop of it first, and the whole second"
    )]
    TooLarge(String),
    /// The kernels do not cover the span.
    #[error(transparent)]
    Sky(#[from] SkyError),
    /// The kernels lack a body.
    #[error("the kernels do not place the Sun, the Earth and the Moon")]
    NoSky,
    /// An output could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The output.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The [`Progress`] said to stop.
    #[error("stopped")]
    Stopped,
}

impl RasterError {
    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }
}

impl From<RasterError> for Diagnostic {
    fn from(error: RasterError) -> Self {
        let error = match error {
            RasterError::Sky(cause) => return cause.into(),
            other => other,
        };
        match &error {
            RasterError::NoDem => Self::new(Code::Missing, &error),
            RasterError::Azimuths(..) | RasterError::Mast(_) | RasterError::Epochs => {
                Self::new(Code::InvalidValue, &error)
            }
            RasterError::TooLarge(dem) => Self::new(Code::Limit, &error).in_file(dem).worded(&error),
            RasterError::Sky(_) | RasterError::NoSky => Self::new(Code::NotCovered, &error),
            RasterError::Write { path, cause } => {
                Self::new(Code::Unwritable, cause).in_file(path.display()).worded(&error)
            }
            RasterError::Stopped => Self::new(Code::Cancelled, &error),
        }
        .with_origin(error)
    }
}

/// The DEM on whose grid a job works, if the job's mast and azimuths are sound.
pub(super) fn checked_dem(
    terrain: &Terrain,
    mast_m: f64,
    azimuths: usize,
    fewest: usize,
) -> Result<&Dem, RasterError> {
    if !(0.0..=10_000.0).contains(&mast_m) {
        return Err(RasterError::Mast(mast_m));
    }
    if !(fewest..=MAX_AZIMUTHS).contains(&azimuths) {
        return Err(RasterError::Azimuths(azimuths, fewest));
    }
    terrain.first_dem().ok_or(RasterError::NoDem)
}

/// Counts work for a [`Progress`].
pub(super) struct Tally<'a> {
    done: AtomicUsize,
    total: usize,
    progress: Progress<'a>,
}

impl<'a> Tally<'a> {
    pub fn new(total: usize, progress: Progress<'a>) -> Self {
        Self { done: AtomicUsize::new(0), total, progress }
    }

    pub fn add(&self, work: usize) -> Result<(), RasterError> {
        let done = self.done.fetch_add(work, Ordering::Relaxed) + work;
        (self.progress)(done as f64 / self.total as f64).then_some(()).ok_or(RasterError::Stopped)
    }
}

/// What the user should know about rasters on this terrain's first DEM, as text.
pub fn cautions(terrain: &Terrain, mast_m: f64) -> Vec<String> {
    diagnostics(terrain, mast_m).iter().map(Diagnostic::to_string).collect()
}

/// Warnings about rasters on this terrain's first DEM, for an eye `mast_m` above each pixel.
pub fn diagnostics(terrain: &Terrain, mast_m: f64) -> Vec<Diagnostic> {
    const LATTICE: usize = 6;
    let Some(dem) = terrain.first_dem() else { return Vec::new() };
    let grid = dem.grid();
    let eyes_m = (0..LATTICE * LATTICE).filter_map(|index| {
        let spread = |step: usize, length: usize| (2 * step + 1) * length / (2 * LATTICE);
        let (column, row) = (spread(index % LATTICE, grid.width()), spread(index / LATTICE, grid.height()));
        let up = dem.measured_m(column, row).and(grid.up_at(coordinate(column, row)))?;
        Some(up * (terrain.radius_m() + terrain.height_along(up)? + mast_m))
    });
    let all = Skyline { horizons: eyes_m.flat_map(|eye_m| terrain.skyline(eye_m, 24).horizons).collect() };
    let finer = terrain.dems().filter(|other| other.grid().pixel_m() < 0.99 * grid.pixel_m()).map(|other| {
        let text = format!("DEM {} is finer than the first, so it is sampled only at the first's pixels; name it first to map it", other.name());
        Diagnostic::new(Code::Doubtful, &text).in_file(other.name()).worded(text)
    });
    let tiles = Tile::cover(grid, usize::MAX).into_iter();
    let bent: usize = tiles.filter(|tile| tile.flat_plane(grid).is_none()).map(Tile::area).sum();
    let slow = (bent > 1000).then(|| {
        let text = format!(
            "the projection of DEM {} bends too much for the sweep, so {bent} pixels cast single rays, which are hundreds of times slower; it would be quicker reprojected about its middle, with `gdalwarp -t_srs '+proj=stere +lat_0=LAT +lon_0=LON +R=1737400' -r bilinear -ot Float32 -dstnodata nan`",
            dem.name()
        );
        Diagnostic::new(Code::Limit, &text).in_file(dem.name()).worded(text)
    });
    let edge = (terrain.base() == Base::None).then(|| {
        let text = format!("with {} `none` nothing beyond the DEMs casts a shadow, so light is overstated, most of all near their edges; use `global`", Setting::Base);
        Diagnostic::new(Code::Doubtful, text)
    });
    finer
        .chain(
            all.diagnostic()
                .map(|warning| Diagnostic::new(warning.code(), format!("over the raster, {warning}"))),
        )
        .chain(slow)
        .chain(edge)
        .collect()
}
