//! The ground's temperature at one place, through time.

use std::{collections::VecDeque, fmt, sync::Arc};

use glam::DVec3;
use perilune_frames::{BodyId, Code, Diagnostic, LatLon, Setting};
use perilune_sky::{Ephemeris, Epoch, SkyError, SunState};
use perilune_terrain::{
    Terrain,
    heat::{Columns, EMISSIVITY},
    simd::vectorised,
};
use rayon::prelude::*;

use super::{
    LANES, Lanes, check_albedo,
    emitters::{self, Emitters},
    facet::Facet,
    sun::{self, Beam, LEAD_S, YEAR_STEP_S, absorbed_and_reflected},
    view::{self, Rays},
};
use crate::Lookout;

const RAYS: Rays = Rays { azimuths: 32, strata: 8 };
/// The points in the skyline that serves for the year of spinning up.
const YEAR_AZIMUTHS: usize = 180;
/// The ground's steps within one of the emitters', of 30 minutes each.
const STEPS: usize = 12;
/// The same in an eclipse, of 2 minutes each.
const ECLIPSE_STEPS: usize = 180;
/// Where the Earth is farther than this from the Sun, no eclipse is within one of the emitters' steps.
const NEAR_ECLIPSE_DEG: f64 = 5.0;
/// How far back from the latest question another can be answered without spinning up again.
const MEMORY_S: f64 = 86_400.0;

/// The ground's heat at one place and epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundHeat {
    /// The temperature of the surface, to a millikelvin.
    pub ground_k: f64,
    /// The sunlight that the surface reflects.
    pub reflected_w_m2: f64,
    /// The light and infrared that reach the surface from the terrain around it.
    pub terrain_w_m2: f64,
}

/// The temperature of the Moon's surface at one place, by Hayne's model of conduction in regolith.
///
/// The ground lies on its own slope, under the skyline and the eclipses that a [`Lookout`] there sees, and
/// is warmed by the terrain around it. It is spun up over the year before its start. Its steps lie on a fixed
/// grid of epochs, so no answer depends on which others were asked for.
///
/// ```
/// use std::sync::Arc;
///
/// use perilune_frames::{LatLon, MOON_RADIUS_M};
/// use perilune_sky::Ephemeris;
/// use perilune_survey::{GroundTemperature, HIGHLAND_ALBEDO};
/// use perilune_terrain::Terrain;
///
/// let (moon, full_moon) = (Arc::new(Terrain::sphere(MOON_RADIUS_M)), "2027-03-22".parse()?);
/// let place = LatLon::new(0.0, 0.0)?;
/// let mut ground = GroundTemperature::new(moon, &Ephemeris::load(&[])?, place, HIGHLAND_ALBEDO, full_moon)?;
/// assert!(ground.at(full_moon)?.ground_k > 380.0);
/// assert!(ground.at(full_moon.plus_s(15.0 * 86_400.0))?.ground_k < 105.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GroundTemperature {
    terrain: Arc<Terrain>,
    ephemeris: Ephemeris,
    lookout: Lookout,
    facet: Facet,
    albedo: f32,
    /// What the place sees, each with its weight.
    emitters: Vec<(Emitters, Lanes)>,
    /// The latest steps, oldest first. The last is one of the emitters' too.
    states: VecDeque<State>,
}

#[derive(Clone, Copy)]
struct State {
    epoch: Epoch,
    column: Columns<1>,
    terrain_w_m2: f32,
    sun: SunState,
    is_near_eclipse: bool,
}

/// The Sun at the place.
struct Light {
    sun: SunState,
    is_near_eclipse: bool,
    absorbed_w_m2: f32,
    reflected_w_m2: f32,
}

impl Light {
    fn warm(&self, column: &mut Columns<1>, terrain_w_m2: f32, step_s: f32) {
        vectorised(
            #[inline(always)]
            || column.step(&[self.absorbed_w_m2 + EMISSIVITY as f32 * terrain_w_m2], step_s),
        );
    }
}

impl GroundTemperature {
    /// Spins up the ground at a place until `start`, which takes some tens of milliseconds. `albedo` is that
    /// under an overhead Sun, such as [`HIGHLAND_ALBEDO`](super::HIGHLAND_ALBEDO).
    pub fn new(
        terrain: Arc<Terrain>,
        ephemeris: &Ephemeris,
        place: LatLon,
        albedo: f64,
        start: Epoch,
    ) -> Result<Self, Diagnostic> {
        check_albedo(albedo)?;
        ephemeris.check_span(start, start)?;
        let (facet, height_m) = Facet::finest(&terrain, place.up()).zip(terrain.height(place)).ok_or_else(|| {
            let problem = format!(
                "there is no ground at {place} to take the temperature of; cover it with {}, or use {} global or sphere",
                Setting::Dems,
                Setting::Base
            );
            Diagnostic::new(Code::NotCovered, problem)
        })?;
        let mut ground = Self {
            lookout: Lookout::new(terrain.clone(), BodyId::MOON, facet.up * (terrain.radius_m() + height_m)),
            terrain,
            ephemeris: ephemeris.clone(),
            facet,
            albedo: albedo as f32,
            emitters: Vec::new(),
            states: VecDeque::new(),
        };
        ground.spin_up(start)?;
        Ok(ground)
    }

    /// The ground at an epoch. Epochs are cheapest in order: one that is more than a day before the latest
    /// spins the ground up again.
    pub fn at(&mut self, epoch: Epoch) -> Result<GroundHeat, Diagnostic> {
        self.ephemeris.check_span(epoch, epoch)?;
        if self.states.front().is_none_or(|oldest| epoch.since_s(oldest.epoch) < 0.0) {
            self.spin_up(epoch)?;
        }
        while let Some(last) = self.states.back().copied().filter(|last| epoch.since_s(last.epoch) >= 0.0) {
            while self.states.front().is_some_and(|oldest| last.epoch.since_s(oldest.epoch) > MEMORY_S) {
                self.states.pop_front();
            }
            self.extend(last)?;
        }
        // The step from the state before is a trial, and is not kept.
        let next = self.states.partition_point(|state| epoch.since_s(state.epoch) >= 0.0);
        let (before, after) = (&self.states[next - 1], &self.states[next]);
        let (step_s, mut column) = (epoch.since_s(before.epoch), before.column);
        let share = step_s / after.epoch.since_s(before.epoch);
        let light = match after.is_near_eclipse {
            true => self.light(epoch)?,
            false => self.light_between([&before.sun, &after.sun], share),
        };
        let terrain_w_m2 = before.terrain_w_m2 + (after.terrain_w_m2 - before.terrain_w_m2) * share as f32;
        if step_s > 1e-3 {
            light.warm(&mut column, terrain_w_m2, step_s as f32);
        }
        Ok(GroundHeat {
            ground_k: (f64::from(column.surface_k()[0]) * 1e3).round() / 1e3,
            reflected_w_m2: light.reflected_w_m2.into(),
            terrain_w_m2: terrain_w_m2.into(),
        })
    }

    /// The direction that the ground faces: a unit vector in the Moon's fixed axes.
    pub fn normal(&self) -> DVec3 {
        self.facet.normal
    }

    fn spin_up(&mut self, start: Epoch) -> Result<(), SkyError> {
        let (terrain, facet, albedo) = (&*self.terrain, &self.facet, self.albedo);
        let epoch = Epoch::from_et_s(((start.et_s() - LEAD_S) / emitters::STEP_S).floor() * emitters::STEP_S);
        let year = sun::year_until(&self.ephemeris, self.lookout.eye_fixed_m(), epoch)?;
        let glimpses = view::glimpses(terrain, facet, RAYS);
        let spin_up = |glimpses: &[view::Glimpse]| {
            let seen = |glimpse: &view::Glimpse| {
                Facet::new(terrain, glimpse.up, facet.side_m.max(glimpse.distance_m / 64.0))
            };
            let facets: Vec<_> = glimpses.iter().map(seen).collect();
            let weights: Lanes = std::array::from_fn(|lane| match facets.get(lane) {
                Some(Some(_)) => glimpses[lane].weight as f32,
                _ => 0.0,
            });
            let (emitters, leaving) = Emitters::new(terrain, &facets, albedo, &year);
            ((emitters, weights), leaving.iter().map(|leaving| dot(leaving, &weights)).collect())
        };
        let (emitters, sent): (Vec<_>, Vec<Vec<f32>>) = glimpses.par_chunks(LANES).map(spin_up).unzip();
        let terrain_w_m2 = |step: usize| sent.iter().fold(0.0, |sum, sent| sum + sent[step]);

        let skyline = terrain.skyline(self.lookout.eye_fixed_m(), YEAR_AZIMUTHS).horizons;
        let absorbed = |(step, beam): (usize, &Beam)| {
            let [east, north, up, cosine] = [facet.east, facet.north, facet.up, facet.normal]
                .map(|axis| axis.dot(beam.direction.as_dvec3()));
            let steps = (east.atan2(north) / std::f64::consts::TAU + 1.0) * YEAR_AZIMUTHS as f64;
            let [before, after] =
                [0, 1].map(|next| skyline[(steps as usize + next) % YEAR_AZIMUTHS].elevation_deg);
            let ridge_rad = (before + (after - before) * steps.fract()).to_radians();
            let visible = beam.share_above((up.clamp(-1.0, 1.0).asin() - ridge_rad) as f32);
            let (sunlight_w_m2, _) =
                absorbed_and_reflected(beam.irradiance_w_m2 * visible, cosine as f32, albedo);
            [sunlight_w_m2 + EMISSIVITY as f32 * terrain_w_m2(step)]
        };
        let cycle: Vec<_> = year.iter().enumerate().map(absorbed).collect();
        let column = vectorised(
            #[inline(always)]
            || Columns::settled(&cycle, YEAR_STEP_S),
        );
        let Light { sun, is_near_eclipse, .. } = self.light(epoch)?;
        let state = State { epoch, column, terrain_w_m2: terrain_w_m2(year.len() - 1), sun, is_near_eclipse };
        (self.emitters, self.states) = (emitters, [state].into());
        Ok(())
    }

    /// Adds the states of one more step of the emitters.
    fn extend(&mut self, mut state: State) -> Result<(), SkyError> {
        let (from, first_sun) = (state.epoch, state.sun);
        let last = self.light(from.plus_s(emitters::STEP_S))?;
        let is_near_eclipse = state.is_near_eclipse && last.is_near_eclipse;
        let lights = |steps: usize| -> Result<Vec<_>, SkyError> {
            let light = |share: f64| {
                let epoch = from.plus_s(emitters::STEP_S * share);
                let between = || Ok(self.light_between([&first_sun, &last.sun], share));
                Ok((epoch, if is_near_eclipse { self.light(epoch) } else { between() }?))
            };
            (1..=steps).map(|step| light(step as f64 / steps as f64)).collect()
        };
        let mut steps = lights(STEPS)?;
        // In an eclipse the walls cool as fast as the place itself, so the emitters take every step.
        let is_eclipsed =
            first_sun.unocculted < 1.0 || steps.iter().any(|(_, light)| light.sun.unocculted < 1.0);
        if is_eclipsed {
            steps = lights(ECLIPSE_STEPS)?;
        }
        let (step_s, stride) =
            (emitters::STEP_S as f32 / steps.len() as f32, if is_eclipsed { 1 } else { STEPS });
        for part in steps.chunks_exact(stride) {
            let (beam, before_w_m2) = (&Beam::new(&part[stride - 1].1.sun), state.terrain_w_m2);
            let after_w_m2 = self.emitters.iter_mut().fold(0.0, |sum, (emitters, weights)| {
                sum + dot(&emitters.step(beam, step_s * stride as f32), weights)
            });
            for (step, (epoch, light)) in part.iter().enumerate() {
                state.terrain_w_m2 =
                    before_w_m2 + (after_w_m2 - before_w_m2) * (step + 1) as f32 / stride as f32;
                light.warm(&mut state.column, state.terrain_w_m2, step_s);
                let ends_the_span = epoch.since_s(from) > emitters::STEP_S - 1.0;
                state.is_near_eclipse = is_near_eclipse || (ends_the_span && last.is_near_eclipse);
                (state.epoch, state.sun) = (*epoch, light.sun);
                self.states.push_back(state);
            }
        }
        Ok(())
    }

    fn light(&self, epoch: Epoch) -> Result<Light, SkyError> {
        let sample = sun::sample_like(&self.ephemeris, epoch)?;
        let (sun, visible) = self.lookout.sunlight(&sample).ok_or(SkyError::UnknownObject(BodyId::MOON))?;
        let earth = self.lookout.observe(&sample).map(|seen| seen.earth);
        let apart_deg = earth.map_or(0.0, |earth| earth.separation_rad(&sun.disc()).to_degrees());
        Ok(self.lit_by(sun, visible, apart_deg < NEAR_ECLIPSE_DEG))
    }

    /// The Sun moves 3 degrees between two of the emitters' steps, and its chord is within 3 arcseconds of
    /// its path. That spares most samples of the ephemeris, which cost more than conduction does.
    fn light_between(&self, [first, last]: [&SunState; 2], share: f64) -> Light {
        let sun = SunState {
            direction: first.direction.lerp(last.direction, share).normalize(),
            irradiance_w_m2: first.irradiance_w_m2 + (last.irradiance_w_m2 - first.irradiance_w_m2) * share,
            ..*last
        };
        self.lit_by(sun, self.lookout.share_of(&sun.disc()), false)
    }

    fn lit_by(&self, sun: SunState, visible: f64, is_near_eclipse: bool) -> Light {
        let (beam_w_m2, cosine) = (sun.irradiance_w_m2 * visible, sun.direction.dot(self.facet.normal));
        let (absorbed_w_m2, reflected_w_m2) =
            absorbed_and_reflected(beam_w_m2 as f32, cosine as f32, self.albedo);
        Light { sun, is_near_eclipse, absorbed_w_m2, reflected_w_m2 }
    }
}

fn dot(values: &Lanes, weights: &Lanes) -> f32 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum()
}

impl fmt::Debug for GroundTemperature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroundTemperature").field("lookout", &self.lookout).finish_non_exhaustive()
    }
}
