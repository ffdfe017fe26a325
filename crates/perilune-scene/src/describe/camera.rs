//! `UsdGeomCamera`.

use crate::axes::StageAxes;
use crate::{Camera, CameraProjection, Prim, SceneError};

/// Lens and film sizes are in tenths of a stage unit.
const UNITS_PER_LENS_UNIT: f64 = 0.1;

pub(super) fn read(prim: &Prim, axes: StageAxes) -> Result<Camera, SceneError> {
    let is_orthographic = prim.text("projection")? == Some("orthographic");
    let size = |name, fallback| match prim.magnitude(name)?.unwrap_or(fallback) {
        0.0 if is_orthographic && name == "focalLength" => Ok(fallback),
        0.0 => Err(prim.error(format!("`{name}` must be above 0"))),
        size => Ok(size),
    };
    let (width, height) = (size("horizontalAperture", 20.955)?, size("verticalAperture", 15.2908)?);
    let film_unit_m = UNITS_PER_LENS_UNIT * axes.meters_per_unit;
    let [near, far] = prim.tuple("clippingRange", "two numbers, such as a `float2`")?.unwrap_or([1.0, 1e6]);
    Ok(Camera {
        aim: axes.turn(),
        projection: match is_orthographic {
            true => CameraProjection::Orthographic {
                width_m: width * film_unit_m,
                height_m: height * film_unit_m,
            },
            false => CameraProjection::Perspective,
        },
        focal_length_mm: size("focalLength", 50.0)?,
        horizontal_aperture_mm: width,
        vertical_aperture_mm: height,
        near_m: near * axes.meters_per_unit,
        far_m: far * axes.meters_per_unit,
    })
}
