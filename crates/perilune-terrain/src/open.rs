//! Opening an elevation model, and refusing values that cannot be the Moon's heights in metres.

use std::path::Path;

use glam::DVec2;
use perilune_frames::{Code, Diagnostic, MOON_RADIUS_M};

use crate::{
    Dem, DemProblem, TerrainError,
    dem::{Interpolation, range, split_band},
    error::dem_warning,
    formats::{self, Band, RELIEF_M},
    global::Global,
};

/// The commonest mark of missing data is within the Moon's relief, but below its lowest ground.
const USUAL_NODATA: f64 = -9999.0;

impl Dem {
    /// Reads a GeoTIFF or a PDS3 product (its label or its image), with any warnings about it.
    /// Of several bands it takes the one named as a height, unless `FILE#2` chooses one.
    pub fn open(path: &Path) -> Result<(Self, Vec<String>), TerrainError> {
        let (dem, diagnostics) = Self::open_with_diagnostics(path)?;
        Ok((dem, diagnostics.iter().map(Diagnostic::to_string).collect()))
    }

    /// Reads a GeoTIFF or a PDS3 product, as [`Dem::open`] does, and gives its warnings typed.
    pub fn open_with_diagnostics(path: &Path) -> Result<(Self, Vec<Diagnostic>), TerrainError> {
        let (file, chosen) = split_band(path);
        let band = (formats::read(&file, chosen).and_then(checked))
            .map_err(|problem| TerrainError::Dem { path: path.to_owned(), problem })?;
        let name = path.display().to_string();
        let warnings =
            band.warnings.iter().map(|warning| dem_warning(&name, Code::Doubtful, warning)).collect();
        Ok((Self::new(name, band.grid, band.values), warnings))
    }
}

fn checked(mut band: Band) -> Result<Band, DemProblem> {
    let (min, max) = range(&band.values);
    if min > max {
        return Err(DemProblem::Empty);
    }
    if min < -RELIEF_M || max > RELIEF_M || min == USUAL_NODATA {
        return Err(DemProblem::Range { min, max });
    }
    let fits_in_km = |datum_m: f64| [min, max].iter().all(|km| (km * 1e3 - datum_m).abs() < RELIEF_M / 2.0);
    if [0.0, MOON_RADIUS_M]
        .into_iter()
        .any(|datum_m| fits_in_km(datum_m) && matches_in_kilometres(&band, datum_m))
    {
        if !band.declares_metres {
            return Err(DemProblem::Kilometres("they match the global grid only when multiplied by 1000"));
        }
        band.warnings.push(
            "says that it is in metres, but matches the global grid as kilometres; check it".to_owned(),
        );
    }
    Ok(band)
}

/// Whether the values, read as kilometres above `datum_m`, are far nearer to the global grid.
fn matches_in_kilometres(band: &Band, datum_m: f64) -> bool {
    let (width, stride) = (band.grid.width(), (band.values.len() / 500) | 1);
    let (mut as_metres, mut as_kilometres, mut count) = (0.0, 0.0, 0.0);
    for (index, &value) in band.values.iter().enumerate().step_by(stride).filter(|(_, value)| !value.is_nan())
    {
        if let Some(up) = band.grid.up_at(DVec2::new((index % width) as f64, (index / width) as f64)) {
            let (_, global_m) = Global::sample(up, Interpolation::Bilinear);
            as_metres += (f64::from(value) - global_m).abs();
            as_kilometres += (f64::from(value) * 1e3 - datum_m - global_m).abs();
            count += 1.0;
        }
    }
    as_metres > 100.0 * count && as_kilometres < 0.5 * as_metres
}
