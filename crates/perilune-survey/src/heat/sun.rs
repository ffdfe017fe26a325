//! The Sun as the ground feels it, and the year before a start over which the ground is spun up.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{DVec3, Vec3};
use perilune_frames::BodyId;
use perilune_sky::{Ephemeris, Epoch, SkyError, SkySample, SunState};
use perilune_terrain::{
    heat::albedo,
    simd::{higher, lower},
};

use super::{LANES, Lanes, facet::Facet};

/// Twelve lunations, which are within eight days of the cycle of the polar seasons.
const YEAR_S: f64 = 12.0 * 29.530_589 * 86_400.0;
/// Steps of about 12 hours. It is not a multiple of 12, so each lunation meets other parts of a skyline.
pub(crate) const YEAR_STEPS: usize = 709;
pub(crate) const YEAR_STEP_S: f32 = (YEAR_S / YEAR_STEPS as f64) as f32;
/// The year ends this long before a start, so that its long steps are forgotten.
pub(crate) const LEAD_S: f64 = 2.0 * 86_400.0;

/// The Sun at one epoch, in body-fixed axes.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub direction: Vec3,
    /// Less what an eclipse hides.
    pub irradiance_w_m2: f32,
    pub radius_rad: f32,
    pub is_eclipsed: bool,
}

impl Beam {
    pub fn new(sun: &SunState) -> Self {
        Self {
            direction: sun.direction.as_vec3(),
            irradiance_w_m2: (sun.irradiance_w_m2 * sun.unocculted) as f32,
            radius_rad: sun.angular_radius_rad as f32,
            is_eclipsed: sun.unocculted < 1.0,
        }
    }

    /// The visible share of the disc, when its centre is at this angle above a straight ridge. A cubic
    /// gives the area of the circular segment within 0.012.
    #[inline(always)]
    pub fn share_above(&self, clearance_rad: f32) -> f32 {
        let radii = lower(1.0, higher(-1.0, clearance_rad * (1.0 / self.radius_rad)));
        0.5 + radii * (0.671_875 - 0.171_875 * radii * radii)
    }
}

/// The sky at an epoch or, just outside the kernels' span, at the same phase of a year that is within it.
pub(super) fn sample_like(ephemeris: &Ephemeris, epoch: Epoch) -> Result<SkySample, SkyError> {
    let other_year = |years: f64| ephemeris.sample(epoch.plus_s(years * YEAR_S)).ok();
    ephemeris.sample(epoch).or_else(|error| [1.0, 2.0, -1.0].into_iter().find_map(other_year).ok_or(error))
}

/// The Sun from a place on the Moon.
pub(crate) fn seen_from(
    ephemeris: &Ephemeris,
    eye_fixed_m: DVec3,
    epoch: Epoch,
) -> Result<SunState, SkyError> {
    let seen = sample_like(ephemeris, epoch)?.observe(BodyId::MOON, eye_fixed_m);
    seen.map(|seen| seen.sun).ok_or(SkyError::UnknownObject(BodyId::MOON))
}

/// The Sun at each step of the year that ends at `end`. An eclipse is far shorter than a step, and is left out.
pub(crate) fn year_until(
    ephemeris: &Ephemeris,
    eye_fixed_m: DVec3,
    end: Epoch,
) -> Result<Vec<Beam>, SkyError> {
    let beam = |steps_left: usize| {
        let epoch = end.plus_s(-(steps_left as f64) * YEAR_S / YEAR_STEPS as f64);
        Ok(Beam::new(&SunState { unocculted: 1.0, ..seen_from(ephemeris, eye_fixed_m, epoch)? }))
    };
    (0..YEAR_STEPS).rev().map(beam).collect()
}

/// One vector for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vectors([Lanes; 3]);

impl Vectors {
    /// One vector of each facet. A lane with no facet has zero.
    pub fn of(facets: &[Option<Facet>], vector: impl Fn(&Facet) -> DVec3) -> Self {
        let part = |axis: usize, lane: usize| Some(vector(facets.get(lane)?.as_ref()?)[axis] as f32);
        Self([0, 1, 2].map(|axis| std::array::from_fn(|lane| part(axis, lane).unwrap_or(0.0))))
    }

    #[inline(always)]
    pub fn dot(&self, lane: usize, other: Vec3) -> f32 {
        self.0[0][lane] * other.x + self.0[1][lane] * other.y + self.0[2][lane] * other.z
    }
}

/// How some facets lie.
pub(crate) struct Slopes {
    ups: Vectors,
    normals: Vectors,
    albedo: f32,
}

/// The sunlight that some facets absorb and reflect.
pub(crate) struct Sunlight {
    pub absorbed_w_m2: Lanes,
    pub reflected_w_m2: Lanes,
}

impl Slopes {
    pub fn new(facets: &[Option<Facet>], albedo: f32) -> Self {
        let (ups, normals) =
            (Vectors::of(facets, |facet| facet.up), Vectors::of(facets, |facet| facet.normal));
        Self { ups, normals, albedo }
    }

    /// `ridges_rad` are the elevations of their skylines beneath the Sun.
    #[inline(always)]
    pub fn sunlight(&self, beam: &Beam, ridges_rad: &Lanes) -> Sunlight {
        let mut light = Sunlight { absorbed_w_m2: [0.0; LANES], reflected_w_m2: [0.0; LANES] };
        for (lane, ridge_rad) in ridges_rad.iter().enumerate() {
            let elevation_rad = FRAC_PI_2 - acos(self.ups.dot(lane, beam.direction));
            let shining_w_m2 = beam.irradiance_w_m2 * beam.share_above(elevation_rad - ridge_rad);
            (light.absorbed_w_m2[lane], light.reflected_w_m2[lane]) =
                absorbed_and_reflected(shining_w_m2, self.normals.dot(lane, beam.direction), self.albedo);
        }
        light
    }
}

/// What becomes of a beam that meets the ground at this cosine from its normal.
#[inline(always)]
pub(super) fn absorbed_and_reflected(beam_w_m2: f32, cosine: f32, normal_albedo: f32) -> (f32, f32) {
    let cosine = higher(0.0, cosine);
    let incident_w_m2 = beam_w_m2 * cosine;
    let reflected_w_m2 = incident_w_m2 * albedo(normal_albedo, acos(cosine));
    (incident_w_m2 - reflected_w_m2, reflected_w_m2)
}

/// The arccosine within 0.00007 rad, in a form that vectorises (Abramowitz and Stegun, 4.4.45).
#[inline(always)]
pub(super) fn acos(cosine: f32) -> f32 {
    let size = lower(1.0, cosine.abs());
    let angle =
        (1.0 - size).sqrt() * (1.570_728_8 + size * (-0.212_114_4 + size * (0.074_261 - 0.018_729_3 * size)));
    if cosine < 0.0 { PI - angle } else { angle }
}
