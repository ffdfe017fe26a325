//! Places that others see, and the light and infrared that leave them.

use std::f64::consts::{FRAC_PI_2, TAU};

use perilune_terrain::{
    Terrain,
    heat::{Columns, EMISSIVITY, STEFAN_BOLTZMANN},
    simd::{higher, vectorised},
};

use super::{
    LANES, Lanes,
    facet::Facet,
    sun::{Beam, Slopes, Sunlight, Vectors, YEAR_STEP_S, acos},
};

/// Emitters are stepped this far apart, except in an eclipse. The Sun moves 3 degrees in it.
pub(crate) const STEP_S: f64 = 6.0 * 3600.0;
/// The points in an emitter's skyline.
const AZIMUTHS: usize = 36;
/// No limb of the Sun is farther than this from the Moon's equator.
const SOLAR_TROPIC_DEG: f64 = 1.9;

/// Up to [`LANES`] facets that the Sun alone heats. Each depends only on its own place.
pub(crate) struct Emitters {
    lighting: Lighting,
    columns: Columns<LANES>,
}

struct Lighting {
    slopes: Slopes,
    easts: Vectors,
    norths: Vectors,
    /// From south round by west, with the first two again at the end.
    skylines_rad: Box<[Lanes; AZIMUTHS + 2]>,
    /// Ground absorbs less of light than of infrared, by this ratio.
    light_as_infrared: f32,
}

impl Emitters {
    /// Spins the facets up over a year, and also gives what leaves them at each of its steps.
    pub fn new(
        terrain: &Terrain,
        facets: &[Option<Facet>],
        albedo: f32,
        year: &[Beam],
    ) -> (Self, Vec<Lanes>) {
        let lighting = Lighting::new(terrain, facets, albedo);
        vectorised(
            #[inline(always)]
            || {
                let (mut absorbed, mut leaving) =
                    (Vec::with_capacity(year.len()), Vec::with_capacity(year.len()));
                for beam in year {
                    let light = lighting.sunlight(beam);
                    absorbed.push(light.absorbed_w_m2);
                    leaving.push(light.reflected_w_m2);
                }
                let mut columns = Columns::settled(&absorbed, YEAR_STEP_S);
                for (absorbed_w_m2, leaving) in absorbed.iter().zip(&mut leaving) {
                    columns.step(absorbed_w_m2, YEAR_STEP_S);
                    *leaving = lighting.leaving_w_m2(leaving, columns.surface_k());
                }
                (Self { lighting, columns }, leaving)
            },
        )
    }

    /// Goes on to the time of a beam, and gives what then leaves each facet, as the infrared that would
    /// heat the ground as much.
    pub fn step(&mut self, beam: &Beam, step_s: f32) -> Lanes {
        vectorised(
            #[inline(always)]
            || {
                let light = self.lighting.sunlight(beam);
                self.columns.step(&light.absorbed_w_m2, step_s);
                self.lighting.leaving_w_m2(&light.reflected_w_m2, self.columns.surface_k())
            },
        )
    }
}

impl Lighting {
    fn new(terrain: &Terrain, facets: &[Option<Facet>], albedo: f32) -> Self {
        let (mut skylines_rad, mut profile) = (Box::new([[0.0; LANES]; AZIMUTHS + 2]), Vec::new());
        for (lane, facet) in facets.iter().enumerate() {
            let Some(facet) = facet else { continue };
            // A skyline above the highest Sun need not be found exactly. Twice that leaves room to interpolate.
            let highest_sun_rad = facet.up.z.abs().min(1.0).acos() + SOLAR_TROPIC_DEG.to_radians();
            let enough = (2.0 * highest_sun_rad).min(FRAC_PI_2).tan();
            for azimuth in 0..AZIMUTHS {
                let heading = facet.heading((azimuth as f64 / AZIMUTHS as f64 - 0.5) * TAU);
                skylines_rad[azimuth][lane] =
                    facet.trace(terrain, heading, enough, &mut profile).atan() as f32;
            }
        }
        skylines_rad.copy_within(..2, AZIMUTHS);
        Self {
            slopes: Slopes::new(facets, albedo),
            easts: Vectors::of(facets, |facet| facet.east),
            norths: Vectors::of(facets, |facet| facet.north),
            skylines_rad,
            light_as_infrared: (1.0 - albedo) / EMISSIVITY as f32,
        }
    }

    #[inline(always)]
    fn sunlight(&self, beam: &Beam) -> Sunlight {
        let (mut steps, mut ridges_rad) = ([0.0; LANES], [0.0; LANES]);
        for (lane, steps) in steps.iter_mut().enumerate() {
            let (east, north) = (self.easts.dot(lane, beam.direction), self.norths.dot(lane, beam.direction));
            let azimuth_rad = acos(north / higher(1e-12, east * east + north * north).sqrt()).copysign(east);
            *steps = (azimuth_rad / TAU as f32 + 0.5) * AZIMUTHS as f32;
        }
        for (lane, ridge_rad) in ridges_rad.iter_mut().enumerate() {
            let index = (steps[lane] as usize).min(AZIMUTHS);
            let (before, after) = (self.skylines_rad[index][lane], self.skylines_rad[index + 1][lane]);
            *ridge_rad = before + (after - before) * (steps[lane] - index as f32);
        }
        self.slopes.sunlight(beam, &ridges_rad)
    }

    #[inline(always)]
    fn leaving_w_m2(&self, reflected_w_m2: &Lanes, surface_k: &Lanes) -> Lanes {
        let mut leaving = [0.0; LANES];
        for (lane, leaving) in leaving.iter_mut().enumerate() {
            let squared = surface_k[lane] * surface_k[lane];
            *leaving = (EMISSIVITY * STEFAN_BOLTZMANN) as f32 * squared * squared
                + self.light_as_infrared * reflected_w_m2[lane];
        }
        leaving
    }
}
