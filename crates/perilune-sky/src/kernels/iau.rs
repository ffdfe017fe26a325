//! The IAU's rotation models, as text PCKs give them.
//!
//! ANISE's leave out a model's own epoch and inertial frame, and take their spin from differences.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

use super::{
    built_in_frames::{J2000, inertial_axes},
    pool::Pool,
};

const DAY_S: f64 = 86_400.0;
const CENTURY_S: f64 = 36_525.0 * DAY_S;
const J2000_JULIAN_DATE: f64 = 2_451_545.0;

/// A pole and a prime meridian in degrees: polynomials in time, plus periodic terms.
pub(super) struct RotationModel {
    /// From the axes that the angles count from to the ecliptic's.
    pub inertial: DQuat,
    origin_et_s: f64,
    right_ascension: Vec<f64>,
    declination: Vec<f64>,
    meridian: Vec<f64>,
    /// The polynomial of a phase, and the amplitudes it drives in the three angles above.
    periodic: Vec<(Vec<f64>, DVec3)>,
}

impl RotationModel {
    pub(super) fn from_pool(pool: &Pool, body: i32) -> Result<Self, String> {
        let own = |item: &str| pool.numbers(&format!("BODY{body}_{item}"));
        let system = if (100..1000).contains(&body) { body / 100 } else { body };
        let shared = |item: &str| pool.numbers(&format!("BODY{system}_{item}"));
        let constant =
            |item: &str| [shared(&format!("CONSTANTS_{item}")), shared(&format!("CONSTS_{item}"))].concat();

        let [right_ascension, declination, meridian] = ["POLE_RA", "POLE_DEC", "PM"].map(own);
        if right_ascension.is_empty() || declination.is_empty() || meridian.is_empty() {
            return Err(format!("no PCK gives the orientation of {body}"));
        }
        let inertial = inertial_axes(constant("REF_FRAME").first().map_or(J2000, |frame| *frame as i32))
            .ok_or_else(|| format!("the rotation model of {body} is not relative to an inertial frame"))?;
        let amplitudes = ["NUT_PREC_RA", "NUT_PREC_DEC", "NUT_PREC_PM"].map(own);
        let count = amplitudes.iter().map(Vec::len).max().unwrap_or(0);
        let degree = shared("MAX_PHASE_DEGREE").first().map_or(1, |degree| degree.clamp(1.0, 3.0) as usize);
        let phases = shared("NUT_PREC_ANGLES");
        if phases.len() < count * (degree + 1) {
            return Err(format!(
                "BODY{system}_NUT_PREC_ANGLES has too few angles for the rotation model of {body}"
            ));
        }
        let amplitude =
            |index| DVec3::from(amplitudes.each_ref().map(|list| list.get(index).copied().unwrap_or(0.0)));
        let periodic = phases.chunks(degree + 1).map(<[f64]>::to_vec).zip((0..count).map(amplitude));
        Ok(Self {
            inertial,
            origin_et_s: constant("JED_EPOCH").first().map_or(0.0, |date| (date - J2000_JULIAN_DATE) * DAY_S),
            right_ascension,
            declination,
            meridian,
            periodic: periodic.filter(|(_, amplitude)| *amplitude != DVec3::ZERO).collect(),
        })
    }

    /// The 3-1-3 Euler angles from its inertial frame, and their rates, in radians and seconds.
    pub(super) fn euler_angles(&self, et_s: f64) -> (DVec3, DVec3) {
        let since_s = et_s - self.origin_et_s;
        let series =
            [(&self.right_ascension, CENTURY_S), (&self.declination, CENTURY_S), (&self.meridian, DAY_S)];
        let [ra, dec, meridian] = series.map(|(terms, unit_s)| polynomial(terms, since_s, unit_s));
        let (mut angles, mut rates) =
            (DVec3::new(ra.0, dec.0, meridian.0), DVec3::new(ra.1, dec.1, meridian.1));
        for (phase, amplitude) in &self.periodic {
            let (phase, phase_rate) = polynomial(phase, since_s, CENTURY_S);
            let (sin, cos) = phase.to_radians().sin_cos();
            angles += *amplitude * DVec3::new(sin, cos, sin);
            rates += *amplitude * DVec3::new(cos, -sin, cos) * phase_rate.to_radians();
        }
        let to_euler = DVec3::new(1.0, -1.0, 1.0) * 1_f64.to_radians();
        (DVec3::new(FRAC_PI_2, FRAC_PI_2, 0.0) + angles % 360.0 * to_euler, rates * to_euler)
    }
}

/// A polynomial in `seconds / unit_s`, and its rate per second.
fn polynomial(terms: &[f64], seconds: f64, unit_s: f64) -> (f64, f64) {
    let time = seconds / unit_s;
    let (value, rate) =
        terms.iter().rfold((0.0, 0.0), |(value, rate), term| (value * time + term, rate * time + value));
    (value, rate / unit_s)
}
