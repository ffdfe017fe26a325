//! Reading GeoTIFF and PDS3 elevation models, and writing GeoTIFF rasters.

mod geokeys;
mod geotiff;
mod label;
mod pds3;
mod units;
mod writer;

use std::{
    io::{BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
};

use perilune_frames::{Code, Diagnostic, inputs};

pub(crate) use geokeys::GeoKeys;
pub(crate) use units::range;
pub use writer::GeoTiffWriter;

use crate::{Dem, DemProblem, Grid, MAX_PIXELS, error::dem_warning};

/// One band of a file, before its values are judged.
struct Band {
    grid: Grid,
    /// In the file's unit; radii already have the Moon's taken off. NaN is nodata.
    values: Vec<f32>,
    /// Whether the file itself says that the values are metres.
    declares_metres: bool,
    bands: usize,
    warnings: Vec<String>,
}

pub(crate) fn open(named: &Path) -> Result<(Dem, Vec<Diagnostic>), DemProblem> {
    let (path, chosen) = split_band(named);
    let mut file = inputs::open(&path).map_err(DemProblem::Unreadable)?;
    let mut magic = Vec::new();
    (&mut file)
        .take(4)
        .read_to_end(&mut magic)
        .and_then(|_| file.rewind())
        .map_err(DemProblem::Unreadable)?;
    let mut band = match magic.as_slice() {
        b"II*\0" | b"MM\0*" | b"II+\0" | b"MM\0+" => {
            geotiff::read(BufReader::new(file), chosen.unwrap_or(1))?
        }
        _ => pds3::read(&path, chosen.unwrap_or(1))?,
    };
    units::check(&mut band)?;
    if band.bands > 1 && chosen.is_none() {
        band.warnings.push(format!(
            "has {} bands; the first is taken as heights, and FILE#BAND chooses one",
            band.bands
        ));
    }
    let name = named.display().to_string();
    let warnings = band.warnings.iter().map(|warning| dem_warning(&name, Code::Doubtful, warning)).collect();
    Ok((Dem::new(name, band.grid, band.values), warnings))
}

pub(crate) fn embedded(bytes: &[u8]) -> Result<Dem, DemProblem> {
    let band = geotiff::read(Cursor::new(bytes), 1)?;
    Ok(Dem::new(String::new(), band.grid, band.values))
}

/// Splits `FILE#2`, unless a file has that very name.
pub(crate) fn split_band(named: &Path) -> (PathBuf, Option<usize>) {
    let parts = named.to_str().and_then(|text| text.rsplit_once('#')).filter(|_| !named.exists());
    (parts.and_then(|(path, band)| Some((path.into(), Some(band.parse().ok()?)))))
        .unwrap_or((named.to_owned(), None))
}

/// Room for a raster's values, if its size is within the limits.
fn reserve(width: usize, height: usize) -> Result<Vec<f32>, DemProblem> {
    let pixels =
        width.checked_mul(height).filter(|&pixels| width >= 2 && height >= 2 && pixels <= MAX_PIXELS);
    let mut values = Vec::new();
    pixels
        .and_then(|pixels| values.try_reserve_exact(pixels).ok())
        .ok_or(DemProblem::Size { width, height })?;
    Ok(values)
}

/// The index of band number `wanted`, which counts from 1.
fn band_index(wanted: usize, count: usize) -> Result<usize, DemProblem> {
    (1..=count).contains(&wanted).then(|| wanted - 1).ok_or(DemProblem::Band { wanted, count })
}
