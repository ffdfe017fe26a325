//! The intrinsic shapes, with their schemas' fallback sizes.

use glam::DVec3;
use perilune_frames::Code;

use crate::axes::StageAxes;
use crate::error::Warnings;
use crate::{Prim, SceneError, Shape};

pub(super) fn read(
    prim: &Prim,
    axes: StageAxes,
    warnings: &mut Warnings,
) -> Result<Option<Shape>, SceneError> {
    let length_m = |name, fallback| {
        Ok::<_, SceneError>(prim.magnitude(name)?.unwrap_or(fallback) * axes.meters_per_unit)
    };
    let mut radius_m = |fallback| {
        if !prim.type_name.ends_with("_1") {
            return length_m("radius", fallback);
        }
        let (top_m, bottom_m) = (length_m("radiusTop", fallback)?, length_m("radiusBottom", fallback)?);
        if top_m != bottom_m {
            warnings.add(
                Code::Unsupported,
                &prim.path,
                "its two radii differ, and the larger is used for both; make it a mesh to keep the taper",
            );
        }
        Ok(top_m.max(bottom_m))
    };
    // The spine or normal, and the direction of a plane's width.
    let directions = || match prim.text("axis")?.unwrap_or("Z") {
        "X" | "x" => Ok([DVec3::X, DVec3::Z].map(|axis| axes.direction(axis))),
        "Y" | "y" => Ok([DVec3::Y, DVec3::X].map(|axis| axes.direction(axis))),
        "Z" | "z" => Ok([DVec3::Z, DVec3::X].map(|axis| axes.direction(axis))),
        other => Err(prim.error(format!("`axis` is \"{other}\"; it must be \"X\", \"Y\" or \"Z\""))),
    };
    Ok(Some(match prim.type_name.trim_end_matches("_1") {
        "Cube" => Shape::Cube { size_m: length_m("size", 2.0)? },
        "Sphere" => Shape::Sphere { radius_m: radius_m(1.0)? },
        "Cylinder" => Shape::Cylinder {
            radius_m: radius_m(1.0)?,
            height_m: length_m("height", 2.0)?,
            axis: directions()?[0],
        },
        "Cone" => Shape::Cone {
            radius_m: radius_m(1.0)?,
            height_m: length_m("height", 2.0)?,
            axis: directions()?[0],
        },
        "Capsule" => Shape::Capsule {
            radius_m: radius_m(0.5)?,
            height_m: length_m("height", 1.0)?,
            axis: directions()?[0],
        },
        "Plane" => {
            let [axis, width_axis] = directions()?;
            Shape::Plane {
                width_m: length_m("width", 2.0)?,
                length_m: length_m("length", 2.0)?,
                axis,
                width_axis,
            }
        }
        _ => return Ok(None),
    }))
}
