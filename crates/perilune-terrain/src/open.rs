//! Opening an elevation model, and refusing values that cannot be the Moon's heights in metres.

use std::path::Path;

use glam::DVec2;
use perilune_frames::{Code, Diagnostic, LatLon, MOON_RADIUS_M};

use crate::{
    Dem, DemProblem, Grid, Region, TerrainError,
    dem::{Interpolation, range, split_band},
    error::dem_warning,
    formats::{self, Pixels, RELIEF_M},
    global::Global,
    mosaic::{self, Level},
    window::Window,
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
        let Opened { mut dems, diagnostics, .. } = open(path, Focus::Everywhere)?;
        let empty = || TerrainError::Dem { path: path.to_owned(), problem: DemProblem::Empty };
        Ok((dems.pop().ok_or_else(empty)?, diagnostics))
    }
}

/// Where a model is wanted at its own resolution.
#[derive(Clone, Copy)]
pub(crate) enum Focus {
    Everywhere,
    Place(LatLon),
    /// The region comes first, as a model of its own.
    Region(Region),
}

/// What was read of a file.
pub(crate) struct Opened {
    /// Finest first.
    pub dems: Vec<Dem>,
    /// If it was read as a nest: the file's grid, and the pixels that were read at their own size.
    pub fine: Option<(Grid, Window)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// About a region, this many more pixels are read at their own size, as they shape its skylines most.
const REGION_MARGIN_PX: usize = 1024;

pub(crate) fn open(path: &Path, focus: Focus) -> Result<Opened, TerrainError> {
    let ((file, chosen), name) = (split_band(path), path.display().to_string());
    let read = || {
        let mut band = formats::open(&file, chosen)?;
        let (declares_metres, mut warnings) = (band.declares_metres, std::mem::take(&mut band.warnings));
        let (level, mut parts) = (Level::of(band), Vec::new());
        let fine = match focus {
            Focus::Everywhere => None,
            Focus::Place(place) => Some(mosaic::fine_window(&level.grid, place)),
            Focus::Region(region) => {
                let window = region.window(&level.grid)?;
                let grid = level.grid.window([window.left, window.top], [window.width, window.height])?;
                parts.push((grid, level.read(window, &|_| true)?));
                Some(window.widened(REGION_MARGIN_PX).within(level.grid.all()))
            }
        };
        let fine = fine.filter(|_| level.grid.all().area() > mosaic::MOST_WHOLE_PIXELS);
        match fine {
            Some(window) => parts.extend(mosaic::nest(&level, &name, window, &mut warnings)?),
            None => parts.push((level.grid.clone(), level.read(level.grid.all(), &|_| true)?)),
        }
        let dem = |(grid, pixels): (Grid, Pixels)| {
            let values = judged(&grid, pixels, declares_metres, &mut warnings)?;
            Ok(Dem::new(name.clone(), grid, values))
        };
        let dems = parts.into_iter().map(dem).collect::<Result<Vec<_>, DemProblem>>()?;
        warnings.dedup();
        let diagnostics =
            warnings.iter().map(|warning| dem_warning(&name, Code::Doubtful, warning)).collect();
        let fine = fine.map(|window| (level.grid, window));
        if dems.is_empty() { Err(DemProblem::Empty) } else { Ok(Opened { dems, fine, diagnostics }) }
    };
    read().map_err(|problem| TerrainError::Dem { path: path.to_owned(), problem })
}

/// The values, if they are whole and can be the Moon's heights in metres.
pub(crate) fn judged(
    grid: &Grid,
    Pixels { values, damage, invalid }: Pixels,
    declares_metres: bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<f32>, DemProblem> {
    if let Some(first) = damage.first() {
        return Err(first.problem());
    }
    if invalid > 0 {
        warnings.push(format!(
            "has {invalid} pixels outside its VALID_MINIMUM and VALID_MAXIMUM, which are taken as nodata; if they are ground, take those limits out of the label"
        ));
    }
    let (min, max) = range(&values);
    if min > max {
        return Err(DemProblem::Empty);
    }
    if min < -RELIEF_M || max > RELIEF_M || min == USUAL_NODATA {
        return Err(DemProblem::Range { min, max });
    }
    let fits_in_km = |datum_m: f64| [min, max].iter().all(|km| (km * 1e3 - datum_m).abs() < RELIEF_M / 2.0);
    if [0.0, MOON_RADIUS_M]
        .into_iter()
        .any(|datum_m| fits_in_km(datum_m) && matches_in_kilometres(grid, &values, datum_m))
    {
        if !declares_metres {
            return Err(DemProblem::Kilometres("they match the global grid only when multiplied by 1000"));
        }
        warnings.push(
            "says that it is in metres, but matches the global grid as kilometres; check it".to_owned(),
        );
    }
    Ok(values)
}

/// Whether the values, read as kilometres above `datum_m`, are far nearer to the global grid.
fn matches_in_kilometres(grid: &Grid, values: &[f32], datum_m: f64) -> bool {
    let (width, stride) = (grid.width(), (values.len() / 500) | 1);
    let (mut as_metres, mut as_kilometres, mut count) = (0.0, 0.0, 0.0);
    for (index, &value) in values.iter().enumerate().step_by(stride).filter(|(_, value)| !value.is_nan()) {
        if let Some(up) = grid.up_at(DVec2::new((index % width) as f64, (index / width) as f64)) {
            let (_, global_m) = Global::sample(up, Interpolation::Bilinear);
            as_metres += (f64::from(value) - global_m).abs();
            as_kilometres += (f64::from(value) * 1e3 - datum_m - global_m).abs();
            count += 1.0;
        }
    }
    as_metres > 100.0 * count && as_kilometres < 0.5 * as_metres
}
