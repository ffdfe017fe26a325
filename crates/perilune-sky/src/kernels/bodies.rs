//! Which objects are bodies, how big they are, and which frame is fixed in each.

use perilune_frames::{BodyId, Code, MOON_RADIUS_M};

use super::{
    built_in_frames::EQUATOR, definitions::Definitions, frames::Frame, pool::Pool, segment::Segments,
};
use crate::warnings::Warnings;

const BUILT_IN_MOON_FRAME: &str = "MOON_ME_DE440_ME421";

/// A body that has both a position and a size in the kernels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// Its NAIF id.
    pub id: BodyId,
    /// The equatorial radius. Perilune treats every body as a sphere of this size.
    pub radius_m: f64,
    /// Its gravitational parameter, if a kernel gives one.
    pub gm_m3_s2: Option<f64>,
}

/// The barycentre that stands in for a planet whose own centre no SPK gives.
pub(super) fn system_of_planet(object: i32) -> Option<i32> {
    ((199..=999).contains(&object) && object % 100 == 99).then_some(object / 100)
}

/// The objects with both a radius and a position, by ascending id.
pub(super) fn find_bodies(pool: &Pool, positions: &Segments, warnings: &mut Warnings) -> Vec<Body> {
    let sized =
        pool.names().filter_map(|name| name.strip_prefix("BODY")?.strip_suffix("_RADII")?.parse().ok());
    let placed = |id: &i32| positions.contains_key(id) || system_of_planet(*id).is_some();
    let mut bodies = Vec::new();
    for id in sized.filter(placed) {
        let mut radius_m = pool.number(&format!("BODY{id}_RADII")).unwrap_or(0.0) * 1e3;
        if BodyId(id) == BodyId::MOON && radius_m != MOON_RADIUS_M {
            warnings.add(
                Code::Ignored,
                format!("BODY301_RADII is not used: lunar heights count from the {MOON_RADIUS_M} m sphere"),
            );
            radius_m = MOON_RADIUS_M;
        }
        let gm = |id: i32| pool.number(&format!("BODY{id}_GM")).filter(|gm| *gm > 0.0);
        let gm_m3_s2 = gm(id).or_else(|| gm(system_of_planet(id)?)).map(|gm| gm * 1e9);
        if radius_m > 0.0 {
            bodies.push(Body { id: BodyId(id), radius_m, gm_m3_s2 });
        } else {
            warnings.add(
                Code::InvalidValue,
                format!("object {id} is not a body: BODY{id}_RADII must begin with a positive number"),
            );
        }
    }
    bodies.sort_by_key(|body| body.id);
    bodies
}

/// A body's fixed frames, best first. The first that covers an epoch is used.
pub(super) fn fixed_frames(
    body: BodyId,
    definitions: &Definitions<'_>,
    warnings: &mut Warnings,
) -> Vec<Frame> {
    let association =
        [body.0.to_string(), body.to_string().to_uppercase()].map(|name| format!("OBJECT_{name}_FRAME"));
    let pool = definitions.pool;
    let by_name_or_id = |variable: &String| {
        pool.text(variable).map(str::to_owned).or(pool.integer(variable).map(|id| id.to_string()))
    };
    let chosen = association.iter().find_map(by_name_or_id);
    let mut frames = Vec::new();
    let mut prefer = |name: &str, warnings: &mut Warnings| match definitions.named(name) {
        Ok(frame) => frames.push(frame),
        Err(why) => warnings.add(Code::Ignored, format!("frame {name} is not used for {body}: {why}")),
    };

    // Maps and DEMs are in the mean-Earth frame. IAU_MOON is up to 148 m from it, so never stands in.
    if body == BodyId::MOON {
        if let Some(name) = chosen.filter(|name| !name.to_uppercase().starts_with("MOON_ME")) {
            warnings.add(
                Code::Ignored,
                format!("frame {name} is not used for the Moon: sites and DEMs are in the mean-Earth frame"),
            );
        }
        if definitions.id_of("MOON_ME").is_some() {
            prefer("MOON_ME", warnings);
        }
        prefer(BUILT_IN_MOON_FRAME, warnings);
        return frames;
    }

    if let Some(name) = chosen {
        prefer(&name, warnings);
    }
    if body == BodyId::EARTH {
        frames.extend(definitions.named("ITRF93"));
    }
    frames.push(definitions.spinning(body.0).unwrap_or_else(|why| {
        warnings.add(Code::Missing, format!("body {body} keeps the J2000 axes: {why}"));
        Frame::inertial(*EQUATOR)
    }));
    frames
}
