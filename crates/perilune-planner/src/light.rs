//! How far the Sun and the Earth stand above each pixel's skyline, through time.
//!
//! A *frame* holds that for all pixels at one epoch, from one sweep of the maps' skylines toward the body.
//! Frames are cast only as the search reaches them, and are joined by straight lines in time.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use glam::{DVec3, Vec3};
use perilune_frames::{BodyId, Code, Diagnostic, MOON_RADIUS_M, Setting};
use perilune_sky::{Disc, Ephemeris, Epoch, Observation, format_duration};
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{
    Meter, Request,
    ground::{Ground, Pixel},
};
use perilune_survey::{
    Lookout,
    raster::{Bands, RasterError},
};

/// A frame's bytes count in this many parts of the disc's radius, and so reach four radii either way.
const PER_RADIUS: f32 = 32.0;
/// The times between the Sun's frames, each with the most bytes that all the frames may then take.
/// The Sun moves its own width in an hour.
const STEPS: [(f64, f64); 6] =
    [(1800.0, 5e7), (3600.0, 5e8), (7200.0, 1e9), (10_800.0, 1e9), (14_400.0, 1e9), (21_600.0, 1e9)];
/// The Earth moves across the lunar sky about a tenth as fast.
const EARTH_STEPS: f64 = 6.0;
/// Eclipses are looked for this often.
const ECLIPSE_STEP_S: f64 = 300.0;
/// Longer than this, and the table of the Sun alone would be slow to make.
const LONGEST_SPAN_S: f64 = 20.0 * 365.25 * 86_400.0;

/// A point on the line between two pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Station {
    pub pixels: [Pixel; 2],
    pub share: f32,
}

impl Station {
    pub fn at(pixel: Pixel) -> Self {
        Self { pixels: [pixel; 2], share: 0.0 }
    }

    #[inline(always)]
    pub fn blend(self, value: impl Fn(usize) -> f32) -> f32 {
        let first = value(self.pixels[0] as usize);
        if self.share == 0.0 { first } else { first + (value(self.pixels[1] as usize) - first) * self.share }
    }
}

/// One body's frames.
pub(super) struct Frames {
    pub step_s: f64,
    per_s: f32,
    pub frames: Vec<OnceLock<Vec<i8>>>,
}

impl Frames {
    pub fn new(step_s: f64, span_s: f64) -> Self {
        Self {
            step_s,
            per_s: step_s.recip() as f32,
            frames: vec![OnceLock::new(); (span_s / step_s) as usize + 3],
        }
    }

    /// The height of the disc's centre over the skyline, in its radii. It is hidden where no frame is cast.
    pub fn clearance(&self, station: Station, time_s: f64) -> f32 {
        self.between((time_s / self.step_s) as usize).map_or(-4.0, |clearance| clearance(station, time_s))
    }

    /// That height at any time from one frame to the next, if both are cast.
    #[inline(always)]
    pub fn between(&self, step: usize) -> Option<impl Fn(Station, f64) -> f32> {
        let (before, after) = (self.frames.get(step)?.get()?, self.frames.get(step + 1)?.get()?);
        let (from_s, per_s) = (step as f64 * self.step_s, self.per_s);
        Some(move |station: Station, time_s: f64| {
            let share = (time_s - from_s) as f32 * per_s;
            let byte =
                |pixel: usize| f32::from(before[pixel]) * (1.0 - share) + f32::from(after[pixel]) * share;
            station.blend(byte) * PER_RADIUS.recip()
        })
    }
}

/// The Sun between two frames.
#[derive(Clone, Copy)]
pub(super) struct Sunshine {
    /// In body-fixed axes.
    pub direction: Vec3,
    /// The mean, with eclipses.
    pub irradiance_w_m2: f32,
}

/// The light on a search's ground. Its times count from the first start.
pub(super) struct Light {
    pub sun: Frames,
    pub earth: Frames,
    /// For each step of the Sun's frames.
    pub sunshine: Vec<Sunshine>,
    /// When the Earth hides all of the Sun.
    pub totalities_s: Vec<Range<f64>>,
}

/// Makes a [`Light`], and casts its frames.
pub(super) struct Caster<'a> {
    terrain: &'a Terrain,
    ephemeris: &'a Ephemeris,
    ground: &'a Ground,
    mast_m: f64,
    origin: Epoch,
    /// A route with no rule of light never needs these.
    bands: OnceLock<Bands<'a>>,
    /// The origin and the stops lie off their pixels' centres, and so cast rays of their own.
    lookouts: Vec<(Pixel, Lookout)>,
}

impl<'a> Caster<'a> {
    pub fn new(
        terrain: &'a Arc<Terrain>,
        ephemeris: &'a Ephemeris,
        ground: &'a Ground,
        origin: Epoch,
        mast_m: f64,
    ) -> Self {
        let lookout = |(&pixel, &up): (&Pixel, &DVec3)| {
            let eye_m = up * (MOON_RADIUS_M + terrain.height_along(up)? + mast_m);
            Some((pixel, Lookout::new(terrain.clone(), BodyId::MOON, eye_m)))
        };
        let lookouts = ground.moved.iter().filter_map(lookout).collect();
        Self { terrain, ephemeris, ground, mast_m, origin, bands: OnceLock::new(), lookouts }
    }

    /// The light of a request's whole span, with no frame cast yet.
    pub fn light(&self, request: &Request) -> Result<Light, Diagnostic> {
        let (pixels, span_s) = (self.ground.facets.len() as f64, request.span_s() + super::HOLD_S);
        let fits =
            |&(step_s, bytes): &(f64, f64)| pixels * span_s / step_s <= bytes && span_s <= LONGEST_SPAN_S;
        let Some((step_s, _)) = STEPS.into_iter().find(fits) else {
            let (step_s, bytes) = STEPS[STEPS.len() - 1];
            let days = ((bytes / pixels * step_s).min(LONGEST_SPAN_S) / 86_400.0).ceil() - 1.0;
            let text = format!(
                "a search of {pixels} pixels over {} is too large; keep {} and the span of {} to {days}d together, or use a smaller DEM",
                format_duration(span_s),
                Setting::Duration,
                Setting::Epochs
            );
            return Err(Diagnostic::new(Code::Limit, text));
        };
        self.ephemeris.check_span(self.origin, self.origin.plus_s(span_s))?;
        let (sun, earth) = (Frames::new(step_s, span_s), Frames::new(step_s * EARTH_STEPS, span_s));
        let looks = (step_s / ECLIPSE_STEP_S) as usize;
        let look = |index: usize| Ok(self.observe((index as f64 + 0.5) * ECLIPSE_STEP_S)?.sun);
        let suns = (0..sun.frames.len() * looks)
            .into_par_iter()
            .map(look)
            .collect::<Result<Vec<_>, Diagnostic>>()?;
        let sunshine = suns.chunks(looks).map(|suns| Sunshine {
            direction: suns[looks / 2].direction.as_vec3(),
            irradiance_w_m2: (suns.iter().map(|sun| sun.irradiance_w_m2 * sun.unocculted).sum::<f64>()
                / looks as f64) as f32,
        });
        let mut totalities_s: Vec<Range<f64>> = Vec::new();
        for (index, _) in suns.iter().enumerate().filter(|(_, sun)| sun.unocculted == 0.0) {
            let [from_s, to_s] = [-0.5, 1.5].map(|side| (index as f64 + side) * ECLIPSE_STEP_S);
            match totalities_s.last_mut().filter(|last| last.end >= from_s) {
                Some(last) => last.end = to_s,
                None => totalities_s.push(from_s..to_s),
            }
        }
        Ok(Light { sun, earth, sunshine: sunshine.collect(), totalities_s })
    }

    /// Casts the frames of the Sun or the Earth that these times lie between, and a few more to busy every thread.
    pub fn cast(
        &self,
        light: &Light,
        body: BodyId,
        times_s: Range<f64>,
        meter: &Meter,
    ) -> Result<(), Diagnostic> {
        let Frames { step_s, frames, .. } = if body == BodyId::SUN { &light.sun } else { &light.earth };
        let [first, end] = [times_s.start / step_s, times_s.end / step_s + 2.0]
            .map(|steps| (steps as usize).min(frames.len()));
        let is_missing = |index: &usize| frames[*index].get().is_none();
        let count =
            (first..end).filter(is_missing).count().next_multiple_of(2 * rayon::current_num_threads());
        if count == 0 {
            return Ok(());
        }
        let mut jobs = Vec::new();
        for index in (first..frames.len()).filter(is_missing).take(count) {
            let seen = self.observe(index as f64 * step_s)?;
            let disc = if body == BodyId::SUN { seen.sun.disc() } else { seen.earth };
            jobs.push((index, disc, vec![0_i8; self.ground.facets.len()]));
        }
        let read = |(disc, frame): &mut (Disc, &mut Vec<i8>), start: usize, skylines_deg: &[f32]| {
            let (toward, radius_deg) = (
                disc.direction.as_vec3() / MOON_RADIUS_M as f32,
                disc.angular_radius_rad.to_degrees() as f32,
            );
            let sine_at_middle = disc.direction.dot(self.ground.middle) as f32;
            for ((byte, offset_m), skyline_deg) in
                frame[start..].iter_mut().zip(&self.ground.offsets_m[start..]).zip(skylines_deg)
            {
                *byte =
                    quantised(low_asin_deg(sine_at_middle + offset_m.dot(toward)) - skyline_deg, radius_deg);
            }
        };
        if self.bands.get().is_none() {
            // Making them uses the thread pool, which must not wait inside a `OnceLock`.
            _ = self.bands.set(Bands::new(self.terrain, &self.ground.grid, self.mast_m));
        }
        if let Some(bands) = self.bands.get() {
            let each = jobs.iter_mut().map(|(_, disc, frame)| (disc.direction, (*disc, frame)));
            bands.cast(each, read, || meter.carries_on())?;
        }
        for (index, disc, mut frame) in jobs {
            for (pixel, lookout) in &self.lookouts {
                let radius_deg = disc.angular_radius_rad.to_degrees() as f32;
                frame[*pixel as usize] =
                    quantised(lookout.height_over_skyline_deg(disc.direction) as f32, radius_deg);
            }
            _ = frames[index].set(frame);
        }
        Ok(())
    }

    fn observe(&self, time_s: f64) -> Result<Observation, Diagnostic> {
        // The last frames lie past the span, and perhaps past the kernels.
        let left_s = self.ephemeris.span().1.since_s(self.origin);
        let sample = self.ephemeris.sample(self.origin.plus_s(time_s.min(left_s - 1.0)))?;
        Ok(sample.observe(BodyId::MOON, self.ground.middle * MOON_RADIUS_M).ok_or(RasterError::NoSky)?)
    }
}

#[inline]
fn quantised(clearance_deg: f32, radius_deg: f32) -> i8 {
    // A cast truncates toward zero, and saturates.
    let parts = clearance_deg * (PER_RADIUS / radius_deg);
    (parts + 0.5_f32.copysign(parts)) as i8
}

/// The arcsine's series: within 0.005 degrees up to 30, and too low only where a body is above any skyline.
#[inline]
fn low_asin_deg(sine: f32) -> f32 {
    let squared = sine * sine;
    (sine * (1.0 + squared * (1.0 / 6.0 + squared * (3.0 / 40.0 + squared * 15.0 / 336.0)))).to_degrees()
}
