//! Cuts a region out of a model, reading only the tiles that it needs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use perilune_frames::{Code, Diagnostic};

use super::{Level, Region, level::Progress};
use crate::{
    ByteSource, Dem, DemProblem, GeoTiffWriter, TerrainError,
    dem::split_band,
    error::dem_warning,
    formats::{self, Band},
    open::judged,
};

/// A nested set ends once it reaches this far, from where even the highest peaks are below the horizon.
const FARTHEST_M: f64 = 300e3;

/// An open model, of which regions can be written as GeoTIFFs.
#[doc(hidden)]
pub struct Cropper {
    name: PathBuf,
    level: Level,
    declares_metres: bool,
    warnings: Vec<String>,
}

impl Cropper {
    /// Opens any file that [`Dem::open`] does.
    pub fn of_file(path: &Path) -> Result<Self, TerrainError> {
        let (file, chosen) = split_band(path);
        Self::new(path, formats::open(&file, chosen))
    }

    /// Opens the bytes of a GeoTIFF, which messages call `name`.
    pub fn of_bytes(name: &str, bytes: Arc<dyn ByteSource>) -> Result<Self, TerrainError> {
        Self::new(Path::new(name), formats::open_alone(bytes, None))
    }

    fn new(name: &Path, band: Result<Band, DemProblem>) -> Result<Self, TerrainError> {
        let mut band = band.map_err(|problem| TerrainError::Dem { path: name.to_owned(), problem })?;
        let (declares_metres, warnings) = (band.declares_metres, std::mem::take(&mut band.warnings));
        Ok(Self { name: name.to_owned(), level: Level::of(band), declares_metres, warnings })
    }

    /// Reads a region at the model's own pixels. A nested set goes on with regions four times as wide, of
    /// pixels four times as large, until it has all the model or all that can shape a skyline.
    pub fn read(
        &self,
        mut region: Region,
        is_nested: bool,
        progress: Progress<'_>,
    ) -> Result<(Vec<Dem>, Vec<Diagnostic>), TerrainError> {
        let (name, mut warnings) = (self.name.display().to_string(), self.warnings.clone());
        let mut cut = || {
            let (mut level, mut parts) = (self.level.clone(), Vec::new());
            loop {
                let window = region.window(&level.grid)?;
                let is_last = !is_nested || window == level.grid.all() || region.radius_m >= FARTHEST_M;
                let grid = level.grid.window([window.left, window.top], [window.width, window.height])?;
                parts.push((level.clone(), window, grid));
                if is_last {
                    break;
                }
                (level, region.radius_m) = (level.coarser()?, region.radius_m * super::level::FACTOR as f64);
            }
            let count = parts.len() as f64;
            let read = |((level, window, grid), index): ((Level, _, _), u32)| {
                let pixels = level.read(window, &|share| progress((f64::from(index) + share) / count))?;
                let values = judged(&grid, pixels, self.declares_metres, &mut warnings)?;
                Ok(Dem::new(name.clone(), grid, values))
            };
            parts.into_iter().zip(0..).map(read).collect::<Result<Vec<_>, DemProblem>>()
        };
        let dems = cut().map_err(|problem| TerrainError::Dem { path: self.name.clone(), problem })?;
        warnings.dedup();
        Ok((dems, warnings.iter().map(|warning| dem_warning(&name, Code::Doubtful, warning)).collect()))
    }

    /// Writes what [`read`](Self::read) gave, with these items of metadata. The file is still to be committed.
    pub fn stage(dem: &Dem, path: &Path, items: &[(&str, &str)]) -> std::io::Result<GeoTiffWriter> {
        let mut file =
            GeoTiffWriter::create_with_metadata(path, dem.grid(), &["height".to_owned()], "metre", items)?;
        file.write(0, (0, 0), dem.grid().width(), dem.heights())?;
        file.prepare().and(Ok(file))
    }
}
