//! UsdLux lights, in photometric units.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};
use perilune_frames::Code;

use crate::axes::StageAxes;
use crate::error::Warnings;
use crate::{Light, LightKind, Prim, SceneError};

pub(super) fn read(
    prim: &Prim,
    axes: StageAxes,
    warnings: &mut Warnings,
) -> Result<Option<Light>, SceneError> {
    if !prim.type_name.ends_with("Light") {
        return Ok(None);
    }
    // Files from before USD 21.02 have no `inputs:` prefix.
    let input = |name: &str| {
        Some(format!("inputs:{name}")).filter(|name| prim.value(name).is_some()).unwrap_or(name.to_owned())
    };
    let size = |name, fallback| Ok::<_, SceneError>(prim.magnitude(&input(name))?.unwrap_or(fallback));
    let length_m = |name, fallback| Ok::<_, SceneError>(size(name, fallback)? * axes.meters_per_unit);
    let is_on = |name, fallback| Ok::<_, SceneError>(prim.flag(&input(name))?.unwrap_or(fallback));

    let (kind, intensity) = if prim.type_name == "DistantLight" {
        (LightKind::Distant { angle_deg: size("angle", 0.53)? }, size("intensity", 50_000.0)?)
    } else {
        // The area that faces a viewer, its share of the whole, and how far round the light shines.
        let radius_m = length_m("radius", 0.5)?;
        let (facing_m2, facing_share, reach_deg) = match prim.type_name.as_str() {
            "SphereLight" => (PI * radius_m * radius_m, 0.25, 180.0),
            "CylinderLight" => (2.0 * radius_m * length_m("length", 1.0)?, 1.0 / PI, 180.0),
            "DiskLight" => (PI * radius_m * radius_m, 1.0, 90.0),
            "RectLight" => (length_m("width", 1.0)? * length_m("height", 1.0)?, 1.0, 90.0),
            _ => return Ok(None),
        };
        if prim.type_name != "SphereLight" {
            warnings.add(
                Code::Unsupported,
                &prim.path,
                "an area light is drawn as a sphere or spot light of the same intensity",
            );
        }
        let radius_m = (facing_m2 / PI).sqrt();
        let cone_fallback_deg = if prim.has_api("ShapingAPI") { 90.0 } else { reach_deg };
        let outer_angle_deg = size("shaping:cone:angle", cone_fallback_deg)?.min(reach_deg);
        let inner_angle_deg = outer_angle_deg * (1.0 - size("shaping:cone:softness", 0.0)?.min(1.0));
        let kind = match outer_angle_deg <= 90.0 {
            true => LightKind::Spot { radius_m, inner_angle_deg, outer_angle_deg },
            false => LightKind::Sphere { radius_m },
        };
        // `intensity` is a luminance, which `normalize` divides by the light's whole area.
        let is_normalized = is_on("normalize", false)? || facing_m2 == 0.0;
        (kind, size("intensity", 1.0)? * if is_normalized { facing_share } else { facing_m2 })
    };

    let mut colour = prim.vector(&input("color"))?.unwrap_or(DVec3::ONE);
    if is_on("enableColorTemperature", false)? {
        colour *= black_body_colour(size("colorTemperature", 6500.0)?);
    }
    let intensity = intensity * prim.number(&input("exposure"))?.unwrap_or(0.0).exp2();
    if !(intensity.is_finite() && colour.is_finite()) {
        return Err(
            prim.error("its intensity or colour is not finite; lower its exposure or correct the value")
        );
    }
    let shadows = is_on("shadow:enable", true)?;
    Ok(Some(Light { aim: axes.turn(), kind, colour: colour.as_vec3().into(), intensity, shadows }))
}

/// Linear sRGB of unit luminance, by Krystek's (1985) fit to the Planckian locus.
fn black_body_colour(temperature_k: f64) -> DVec3 {
    const XYZ_TO_SRGB: [f64; 9] =
        [3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570];
    let t = temperature_k.clamp(1000.0, 15_000.0);
    let u = (0.860_117_757 + 1.541_182_54e-4 * t + 1.286_412_12e-7 * t * t)
        / (1.0 + 8.424_202_35e-4 * t + 7.081_451_63e-7 * t * t);
    let v = (0.317_398_726 + 4.228_062_45e-5 * t + 4.204_816_91e-8 * t * t)
        / (1.0 - 2.897_418_16e-5 * t + 1.614_560_53e-7 * t * t);
    let xyz = DVec3::new(1.5 * u / v, 1.0, (4.0 - u - 10.0 * v) / (2.0 * v));
    (DMat3::from_cols_array(&XYZ_TO_SRGB) * xyz).max(DVec3::ZERO)
}
