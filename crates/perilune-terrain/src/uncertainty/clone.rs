//! A file that stands for one way in which an elevation model may be wrong.

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use perilune_frames::MOON_RADIUS_M;

use super::ErrorLayer;
use crate::{Base, Dem, Grid, Terrain, TerrainError, TerrainSpec, dem::split_band};

/// A clone is compared with the ground at this many points each way.
const LATTICE: usize = 8;

/// One of an ensemble of elevation models that differ by their errors, as NASA's polar clones do.
///
/// The file may hold whole heights, and then it takes the place of the model on the same grid. Or it may hold
/// the errors alone, which are then added to the ground. It is read again for each [`terrain`](Self::terrain),
/// so that a hundred clones do not fill the memory.
#[derive(Clone, Debug)]
pub struct DemClone {
    path: PathBuf,
    grid: Grid,
    holds_errors: bool,
}

impl DemClone {
    /// Reads a clone of a part of `nominal`. It holds errors alone if its values are nearer to zero than to
    /// that ground's heights.
    pub fn open(path: &Path, nominal: &Terrain) -> Result<Self, TerrainError> {
        let dem = Dem::open_with_diagnostics(path)?.0;
        let grid = dem.grid();
        let spread = |step: usize, length: usize| (2 * step + 1) * length / (2 * LATTICE);
        let distances_m = (0..LATTICE * LATTICE).filter_map(|index| {
            let (column, row) =
                (spread(index % LATTICE, grid.width()), spread(index / LATTICE, grid.height()));
            let value_m = f64::from(dem.measured_m(column, row)?);
            let ground_m = nominal.height_along(grid.up_at(DVec2::new(column as f64, row as f64))?)?;
            Some(DVec2::new(value_m, value_m - ground_m).abs())
        });
        let DVec2 { x: from_zero_m, y: from_ground_m } = distances_m.sum();
        // Whole heights near the datum can be nearer to zero than to a coarse grid, but not by so much.
        Ok(Self {
            path: path.to_owned(),
            grid: grid.clone(),
            holds_errors: 4.0 * from_zero_m < from_ground_m,
        })
    }

    /// The clone as it was named, with any `#BAND`.
    pub fn name(&self) -> &Path {
        &self.path
    }

    /// The path of its file, without any `#BAND`.
    pub fn file(&self) -> PathBuf {
        split_band(&self.path).0
    }

    /// Whether the file holds errors alone, and not whole heights.
    pub fn holds_errors(&self) -> bool {
        self.holds_errors
    }

    /// Whether it changes the ground along a unit vector: it lies there, and no finer model hides it.
    pub fn reaches(&self, up: DVec3, nominal: &Terrain) -> bool {
        let is_inside = |pixel: DVec2| pixel == pixel.clamp(DVec2::ZERO, self.grid.last_pixel());
        let hides =
            |dem: &Dem| dem.grid().pixel_m() < 0.99 * self.grid.pixel_m() && dem.height_along(up).is_some();
        self.grid.pixel_at(up).is_some_and(is_inside) && (self.holds_errors || !nominal.dems().any(hides))
    }

    /// The ground as this clone has it.
    pub fn terrain(&self, nominal: &Terrain) -> Result<Terrain, TerrainError> {
        let mut spec = TerrainSpec { dems: vec![self.path.clone()], base: Base::None, detail_seed: None };
        if self.holds_errors {
            return Ok(nominal.with_error_layer(Some(ErrorLayer::Mapped(Box::new(Terrain::load(&spec)?)))));
        }
        let others = nominal.dems().filter(|dem| !self.lies_on(dem.grid()));
        for path in others.map(|dem| PathBuf::from(dem.name())) {
            if !spec.dems.contains(&path) {
                spec.dems.push(path);
            }
        }
        (spec.base, spec.detail_seed) = (nominal.base(), nominal.detail().map(|detail| detail.seed));
        Terrain::load_for(&spec, nominal.focus())
    }

    fn lies_on(&self, grid: &Grid) -> bool {
        let agrees = |pixel: DVec2| {
            let places = self.grid.up_at(pixel).zip(grid.up_at(pixel));
            places.is_some_and(|(own, other)| own.distance(other) * MOON_RADIUS_M < 0.01 * grid.pixel_m())
        };
        self.grid.last_pixel() == grid.last_pixel() && agrees(DVec2::ZERO) && agrees(grid.last_pixel())
    }
}
