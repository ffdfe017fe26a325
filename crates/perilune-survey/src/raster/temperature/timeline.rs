//! The steps that a map's ground takes: a year to spin up, a short lead, and the span itself.

use glam::DVec3;
use perilune_sky::{Ephemeris, SkyError};
use rayon::prelude::*;

use crate::{
    heat::{
        emitters,
        sun::{self, Beam, LEAD_S},
    },
    raster::MapRequest,
};

/// The ground steps as the map's epochs do, within these bounds.
const STEP_RANGE_S: [f64; 2] = [600.0, 7200.0];
const LEAD_STEPS: usize = 48;

pub(super) struct Timeline {
    pub year: Vec<Beam>,
    /// What follows the year. Each leg is one step of the emitters.
    pub legs: Vec<Leg>,
    /// How many steps count toward the maps.
    pub counted: usize,
}

pub(super) struct Leg {
    /// There is at least one.
    pub steps: Vec<Step>,
    pub duration_s: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// At its end.
    pub beam: Beam,
    pub duration_s: f32,
    pub is_counted: bool,
}

impl Timeline {
    /// Eclipses are those seen from `eye_fixed_m`.
    pub fn new(ephemeris: &Ephemeris, eye_fixed_m: DVec3, request: &MapRequest) -> Result<Self, SkyError> {
        let count = (request.duration_s / request.every_s.clamp(STEP_RANGE_S[0], STEP_RANGE_S[1]) - 1e-9)
            .ceil() as usize;
        let step = |index: usize| {
            let duration_s = if index <= LEAD_STEPS {
                LEAD_S / LEAD_STEPS as f64
            } else {
                request.duration_s / count as f64
            };
            let epoch = request.start.plus_s((index as f64 - LEAD_STEPS as f64) * duration_s);
            let beam = Beam::new(&sun::seen_from(ephemeris, eye_fixed_m, epoch)?);
            Ok(Step { beam, duration_s: duration_s as f32, is_counted: index >= LEAD_STEPS })
        };
        let steps: Vec<Step> =
            (1..=LEAD_STEPS + count).into_par_iter().map(step).collect::<Result<_, SkyError>>()?;
        let mut legs: Vec<Leg> = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            // In an eclipse the walls cool as fast as what sees them, so there each step is a leg.
            let is_near_eclipse =
                steps[index.saturating_sub(2)..=index].iter().any(|step| step.beam.is_eclipsed);
            match legs.last_mut() {
                Some(leg)
                    if !is_near_eclipse && leg.duration_s + step.duration_s <= emitters::STEP_S as f32 =>
                {
                    leg.steps.push(*step);
                    leg.duration_s += step.duration_s;
                }
                _ => legs.push(Leg { steps: vec![*step], duration_s: step.duration_s }),
            }
        }
        let year = sun::year_until(ephemeris, eye_fixed_m, request.start.plus_s(-LEAD_S))?;
        Ok(Self { year, legs, counted: count + 1 })
    }
}
