//! From stored numbers to heights in metres, and whether the result can be the Moon.

use glam::DVec2;
use perilune_frames::MOON_RADIUS_M;

use super::Band;
use crate::{DemProblem, dem::Interpolation, global::Global};

/// No lunar height, above or below the sphere, comes near this.
const RELIEF_M: f64 = 25_000.0;
/// The commonest mark of missing data is within that relief, but below the Moon's lowest ground.
const USUAL_NODATA: f64 = -9999.0;

/// A band's scale, offset and nodata value.
#[derive(Clone, Copy)]
pub(super) struct Calibration {
    pub scale: f64,
    pub offset: f64,
    /// As stored; NaN if there is none.
    pub nodata: f64,
}

impl Calibration {
    /// Radii become heights here, in f64: an f32 radius is only good to an eighth of a metre.
    #[inline]
    pub fn height(self, stored: f64) -> f32 {
        let value = stored * self.scale + self.offset;
        let height = if (value - MOON_RADIUS_M).abs() < RELIEF_M { value - MOON_RADIUS_M } else { value };
        // ISIS marks missing pixels with several values near the least f32, and declares only one.
        if stored != self.nodata && stored.abs() < 1e30 { height as f32 } else { f32::NAN }
    }
}

/// Metres in a unit of length, if it is one that DEMs use.
pub(super) fn metres_in(unit: &str) -> Option<f64> {
    match unit.trim().to_lowercase().trim_end_matches('s') {
        "m" | "meter" | "metre" => Some(1.0),
        "km" | "kilometer" | "kilometre" => Some(1000.0),
        _ => None,
    }
}

/// The least and the greatest, passing over NaN.
pub(crate) fn range(values: &[f32]) -> (f64, f64) {
    let (low, high) = values.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    (low.into(), high.into())
}

pub(super) fn check(band: &mut Band) -> Result<(), DemProblem> {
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
        .any(|datum_m| fits_in_km(datum_m) && matches_in_kilometres(band, datum_m))
    {
        if !band.declares_metres {
            return Err(DemProblem::Kilometres("they match the global grid only when multiplied by 1000"));
        }
        band.warnings.push(
            "says that it is in metres, but matches the global grid as kilometres; check it".to_owned(),
        );
    }
    Ok(())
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
