//! Where a PDS3 label's `IMAGE_MAP_PROJECTION` puts its image.

use glam::{DAffine2, DVec2};

use super::{
    bounds::Bounds,
    label::{Label, MAP, Quantity, missing},
};
use crate::{
    DemProblem, Grid,
    formats::units::metres_in,
    geokeys::{GeoKeys, code, key, method_named},
};

/// The signs that a label's offsets may need. Kaguya's products reverse that of the sample offset.
const REVERSALS: [(DVec2, &str); 3] = [
    (DVec2::new(-1.0, 1.0), "SAMPLE_PROJECTION_OFFSET"),
    (DVec2::new(1.0, -1.0), "LINE_PROJECTION_OFFSET"),
    (DVec2::NEG_ONE, "SAMPLE_PROJECTION_OFFSET and LINE_PROJECTION_OFFSET"),
];

pub(super) fn read_grid(
    label: &Label,
    (width, height): (usize, usize),
    warnings: &mut Vec<String>,
) -> Result<Grid, DemProblem> {
    let is_west =
        label.text(MAP, "POSITIVE_LONGITUDE_DIRECTION").is_some_and(|it| it.eq_ignore_ascii_case("WEST"));
    let sign = if is_west { -1.0 } else { 1.0 };
    let keys = read_system(label, sign, warnings)?;
    let pixel_m = pixel_m(label, &keys)?;
    let offsets =
        DVec2::new(required(label, "SAMPLE_PROJECTION_OFFSET")?, required(label, "LINE_PROJECTION_OFFSET")?);
    let grid = |offsets: DVec2| {
        let (left_m, top_m) = (-(offsets.x + 0.5) * pixel_m, (offsets.y + 0.5) * pixel_m);
        let corner_to_map = DAffine2::from_cols_array(&[pixel_m, 0.0, 0.0, -pixel_m, left_m, top_m]);
        Grid::new(width, height, keys.clone(), corner_to_map)
    };
    let as_written = grid(offsets);
    let misses = |bounds: &Bounds| !as_written.as_ref().is_ok_and(|grid| bounds.fit(grid));
    let Some(stated) = Bounds::stated(label, sign).filter(misses) else { return as_written };
    for (signs, names) in REVERSALS {
        if let Some(grid) = grid(offsets * signs).ok().filter(|grid| stated.fit(grid)) {
            warnings.push(format!(
                "lies within its label's own bounds only with the sign of {names} reversed, and is read so; reverse it in the label to confirm this"
            ));
            return Ok(grid);
        }
    }
    let grid = as_written?;
    warnings.extend(Bounds::of(&grid).map(|own| {
        format!("is put at {own} by its label's offsets and scale, but the label's bounds are {stated}; correct whichever is wrong, for the offsets are used")
    }));
    Ok(grid)
}

fn read_system(label: &Label, sign: f64, warnings: &mut Vec<String>) -> Result<GeoKeys, DemProblem> {
    let name = (label.text(MAP, "MAP_PROJECTION_TYPE"))
        .ok_or(DemProblem::NoGeoreferencing("its label has no IMAGE_MAP_PROJECTION"))?;
    if label.number(MAP, "MAP_PROJECTION_ROTATION")?.is_some_and(|angle| angle != 0.0) {
        return Err(DemProblem::Projection("a MAP_PROJECTION_ROTATION".to_owned()));
    }
    let method =
        method_named(name).ok_or_else(|| DemProblem::Projection(format!("the {name} projection")))?;
    let (latitude_deg, longitude_deg) =
        (required(label, "CENTER_LATITUDE")?, sign * required(label, "CENTER_LONGITUDE")?);
    let radius_m = length_m(label, "A_AXIS_RADIUS")?.ok_or_else(|| missing("A_AXIS_RADIUS"))?;
    // A cylindrical projection's centre is the parallel of true scale, and its origin is on the equator.
    let is_cylindrical = method == code::EQUIRECTANGULAR;
    let mut keys =
        GeoKeys::projected(radius_m, method, if is_cylindrical { 0.0 } else { latitude_deg }, longitude_deg);
    if is_cylindrical {
        keys.set_number(key::STANDARD_PARALLEL, latitude_deg);
    } else if let Some(scale) = label.number(MAP, "SCALE_FACTOR")? {
        keys.set_number(key::ORIGIN_SCALE, scale);
    }
    if length_m(label, "C_AXIS_RADIUS").ok().flatten().is_some_and(|polar_m| (polar_m - radius_m).abs() > 1.0)
    {
        warnings.push("is mapped on an ellipsoid, and is read as on the sphere of its A_AXIS_RADIUS; check its place against a known feature".to_owned());
    }
    if label.text(MAP, "COORDINATE_SYSTEM_NAME").is_some_and(|name| name.to_uppercase().contains("PRINCIPAL"))
    {
        warnings.push("is in the principal-axes frame, up to 875 m from the mean-Earth frame used here; prefer the mean-Earth product".to_owned());
    }
    Ok(keys)
}

fn pixel_m(label: &Label, keys: &GeoKeys) -> Result<f64, DemProblem> {
    let (per_degree, degree_m) = (label.number(MAP, "MAP_RESOLUTION")?, keys.radius_m()?.to_radians());
    let Some(scale_m) = length_m(label, "MAP_SCALE")? else {
        return per_degree.map(|count| degree_m / count).ok_or_else(|| missing("MAP_SCALE"));
    };
    // A whole number of pixels a degree is exact, and the scale beside it is rounded.
    let exact_m = per_degree.filter(|count| count.fract() == 0.0).map(|count| degree_m / count);
    let is_cylindrical = keys.code(key::METHOD) == Some(code::EQUIRECTANGULAR);
    Ok(exact_m.filter(|exact_m| is_cylindrical && (exact_m / scale_m - 1.0).abs() < 1e-3).unwrap_or(scale_m))
}

fn required(label: &Label, key: &str) -> Result<f64, DemProblem> {
    label.number(MAP, key)?.ok_or_else(|| missing(key))
}

/// Lengths are kilometres unless they say otherwise.
fn length_m(label: &Label, key: &str) -> Result<Option<f64>, DemProblem> {
    let in_metres = |Quantity { number, unit }| {
        number * unit.split(['/', ' ', '_']).next().and_then(metres_in).unwrap_or(1000.0)
    };
    Ok(label.quantity(MAP, key)?.map(in_metres))
}
