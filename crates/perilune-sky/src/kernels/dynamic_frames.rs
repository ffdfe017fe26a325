//! SPICE's parameterised dynamic frames: the Earth's equator or ecliptic of date, Euler angles that
//! are polynomials in time, and axes set by two vectors. ANISE gives the precession and nutation.

use std::{
    panic::RefUnwindSafe,
    sync::{Arc, LazyLock},
};

use anise::{
    frames::{DynamicFrame, EarthNutationModel, EarthPrecessionModel},
    prelude::Almanac,
};
use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Motion, Pose};

use super::{
    built_in_frames::{ARCSECOND_RAD, EQUATOR},
    frames::{Base, Frame, Sources},
    keywords::{Keywords, turns},
};
use crate::{Epoch, SkyError};

/// Half the interval over which rates are differenced, as in SPICE.
const HALF_STEP_S: f64 = 1.0;
const CENTURY_S: f64 = 36_525.0 * 86_400.0;
/// The IAU's 1980 mean obliquity, in arcseconds and powers of Julian centuries.
const OBLIQUITY: [f64; 4] = [84_381.448, -46.815, -0.00059, 0.001813];

/// Something that a definition gives at any epoch.
type Varying<T> = Box<dyn Fn(&dyn Sources, Epoch) -> Result<T, SkyError> + Send + Sync + RefUnwindSafe>;
/// Finds another frame by name.
type Lookup<'a> = &'a dyn Fn(&str) -> Result<Frame, String>;

/// The frame that a class 5 definition gives.
pub(super) fn dynamic_frame(keywords: &Keywords<'_>, frame: Lookup<'_>) -> Result<Frame, String> {
    let (precession, nutation) = (EarthPrecessionModel::IAU1976, EarthNutationModel::IAU1980);
    let parent = frame(&keywords.required("RELATIVE", Keywords::text)?)?;
    let attitude = match keywords.required("FAMILY", Keywords::text)?.as_str() {
        "MEAN_EQUATOR_AND_EQUINOX_OF_DATE" => of_date(DynamicFrame::EarthMeanOfDate { precession }),
        "TRUE_EQUATOR_AND_EQUINOX_OF_DATE" => of_date(DynamicFrame::EarthTrueOfDate { precession, nutation }),
        "MEAN_ECLIPTIC_AND_EQUINOX_OF_DATE" => {
            let equator = of_date(DynamicFrame::EarthMeanOfDate { precession });
            Box::new(move |sources: &dyn Sources, epoch: Epoch| {
                let obliquity_rad = polynomial(&OBLIQUITY, epoch.et_s() / CENTURY_S) * ARCSECOND_RAD;
                Ok(equator(sources, epoch)? * DQuat::from_rotation_x(obliquity_rad))
            })
        }
        "EULER" => euler(keywords, parent.clone())?,
        "TWO-VECTOR" => two_vector(keywords, frame)?,
        other => return Err(format!("dynamic frames of the family {other} are not supported")),
    };
    let frozen_at = keywords
        .has("FREEZE_EPOCH")
        .then(|| keywords.required("FREEZE_EPOCH", Keywords::epoch))
        .transpose()?;
    let is_inertial = keywords.text("ROTATION_STATE").is_some_and(|state| state == "INERTIAL");
    Ok(Frame::new(Base::Dynamic(Arc::new(move |sources: &dyn Sources, epoch: Epoch| {
        let pose = |epoch| attitude(sources, epoch).map(Pose::from_rotation);
        if let Some(frozen_at) = frozen_at {
            // It is frozen in its parent, which may itself turn.
            let offset = pose(frozen_at)?.relative_to(parent.axes(sources, frozen_at)?.pose);
            return Ok(parent.axes(sources, epoch)? * Motion::at_rest(offset));
        }
        let at_rest = Motion::at_rest(pose(epoch)?);
        if is_inertial {
            return Ok(at_rest);
        }
        let turn = attitude(sources, epoch.plus_s(HALF_STEP_S))?
            * attitude(sources, epoch.plus_s(-HALF_STEP_S))?.conjugate();
        // glam's own axis and angle would round a turn as slow as precession to nothing.
        let half_angle_rad = (turn.xyz().length() / turn.w).atan();
        Ok(Motion {
            angular_velocity: turn.xyz().normalize_or_zero() * half_angle_rad / HALF_STEP_S,
            ..at_rest
        })
    }))))
}

fn of_date(model: DynamicFrame) -> Varying<DQuat> {
    static ALMANAC: LazyLock<Almanac> = LazyLock::new(Almanac::default);
    Box::new(move |_, epoch| {
        let turn = ALMANAC.rotation_to_parent_dynamic(model, hifitime::Epoch::from_et_seconds(epoch.et_s()));
        // ANISE's matrix takes vectors from J2000 to the frame.
        let matrix = turn.map_err(|cause| SkyError::Unusable(cause.to_string()))?.rot_mat;
        Ok(*EQUATOR * DQuat::from_mat3(&DMat3::from_cols_slice(matrix.as_slice())).conjugate())
    })
}

fn euler(keywords: &Keywords<'_>, parent: Frame) -> Result<Varying<DQuat>, String> {
    let origin = keywords.required("EPOCH", Keywords::epoch)?;
    let axes = keywords.required("AXES", |keywords, _| keywords.axes())?;
    let unit_rad = keywords.required("UNITS", Keywords::unit_rad)?;
    let terms = |item| {
        keywords.required(item, |keywords, item| keywords.number(item).map(|_| keywords.numbers(item)))
    };
    let series = [terms("ANGLE_1_COEFFS")?, terms("ANGLE_2_COEFFS")?, terms("ANGLE_3_COEFFS")?];
    Ok(Box::new(move |sources, epoch| {
        let angles = DVec3::from(series.each_ref().map(|terms| polynomial(terms, epoch.since_s(origin))));
        Ok(parent.axes(sources, epoch)?.pose.rotation * turns(axes, angles * unit_rad))
    }))
}

/// One axis lies along the primary vector, and another as near to the secondary as it can.
fn two_vector(keywords: &Keywords<'_>, frame: Lookup<'_>) -> Result<Varying<DQuat>, String> {
    let axis = |item| {
        keywords.required(item, |keywords, item| {
            let text = keywords.text(item)?.replace([' ', '+'], "");
            let index = ["X", "Y", "Z"].iter().position(|name| *name == text.trim_start_matches('-'))?;
            Some(DVec3::AXES[index] * if text.starts_with('-') { -1.0 } else { 1.0 })
        })
    };
    let own = triad(axis("PRI_AXIS")?, axis("SEC_AXIS")?);
    let own = own.ok_or_else(|| format!("{} lies along the primary axis", keywords.variable("SEC_AXIS")))?;
    let (primary, secondary) = (vector(keywords, "PRI", frame)?, vector(keywords, "SEC", frame)?);
    let name = keywords.variable("FAMILY");
    Ok(Box::new(move |sources, epoch| {
        let found = triad(primary(sources, epoch)?, secondary(sources, epoch)?);
        let parallel = || SkyError::Unusable(format!("{name}: its two vectors are parallel at {epoch}"));
        Ok(found.ok_or_else(parallel)? * own.conjugate())
    }))
}

/// The `PRI` or `SEC` vector of a two-vector frame, in ecliptic J2000 axes.
fn vector(keywords: &Keywords<'_>, which: &str, frame: Lookup<'_>) -> Result<Varying<DVec3>, String> {
    let item = |item: &str| format!("{which}_{item}");
    if keywords.text(&item("ABCORR")).is_some_and(|correction| correction != "NONE") {
        return Err(format!("{} is not supported, unless it is NONE", keywords.variable(&item("ABCORR"))));
    }
    let within = || frame(&keywords.required(&item("FRAME"), Keywords::text)?);
    let object = |name| keywords.required(&item(name), Keywords::object);
    Ok(match keywords.required(&item("VECTOR_DEF"), Keywords::text)?.as_str() {
        "OBSERVER_TARGET_POSITION" => {
            let (target, observer) = (object("TARGET")?, object("OBSERVER")?);
            Box::new(move |sources, epoch| Ok(sources.state(target, observer, epoch)?.0))
        }
        "OBSERVER_TARGET_VELOCITY" => {
            let (target, observer, within) = (object("TARGET")?, object("OBSERVER")?, within()?);
            Box::new(move |sources, epoch| {
                let (position_m, velocity_mps) = sources.state(target, observer, epoch)?;
                Ok(velocity_mps - within.axes(sources, epoch)?.angular_velocity.cross(position_m))
            })
        }
        "CONSTANT" => {
            let direction =
                keywords.required(&item("SPEC"), |keywords, _| constant_vector(keywords, which))?;
            let within = within()?;
            Box::new(move |sources, epoch| Ok(within.axes(sources, epoch)?.pose.rotation * direction))
        }
        other => return Err(format!("two-vector frames that use {other} are not supported")),
    })
}

fn constant_vector(keywords: &Keywords<'_>, which: &str) -> Option<DVec3> {
    let item = |item: &str| format!("{which}_{item}");
    let angles = match keywords.text(&item("SPEC"))?.as_str() {
        "RECTANGULAR" => return keywords.numbers(&item("VECTOR")).try_into().ok().map(DVec3::from_array),
        "LATITUDINAL" => ["LONGITUDE", "LATITUDE"],
        "RA/DEC" => ["RA", "DEC"],
        _ => return None,
    };
    let unit_rad = keywords.unit_rad(&item("UNITS"))?;
    let [around, up] = angles.map(|angle| keywords.number(&item(angle)).map(|angle| angle * unit_rad));
    Some(DQuat::from_rotation_z(around?) * DQuat::from_rotation_y(-up?) * DVec3::X)
}

/// The attitude whose X axis is along `first` and whose Y axis leans toward `second`.
fn triad(first: DVec3, second: DVec3) -> Option<DQuat> {
    let (x, z) = (first.try_normalize()?, first.cross(second).try_normalize()?);
    Some(DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)))
}

fn polynomial(terms: &[f64], time: f64) -> f64 {
    terms.iter().rfold(0.0, |value, term| value * time + term)
}
