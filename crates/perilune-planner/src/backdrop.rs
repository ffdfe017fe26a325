//! The ground about a route, for a report to draw it on.

use std::sync::{Mutex, PoisonError};

use glam::{DVec2, DVec3};
use perilune_frames::{BodyId, Code, Diagnostic, MOON_RADIUS_M};
use perilune_terrain::{Grid, Terrain};
use rayon::prelude::*;

use super::{
    Meter, Schedule,
    chart::bounds,
    light::{Caster, Station},
    model::{Model, visible_share},
};
use perilune_survey::raster::Bands;

/// The Sun's limb never strays farther than this from the Moon's equator: a tilt of 1.57 and a radius of 0.27.
const SUN_REACH_DEG: f32 = 1.84;
/// The directions in which the Sun is looked for: on a small map, and on one of over so many pixels.
const AZIMUTHS: [usize; 2] = [180, 72];
const LARGE_PIXELS: usize = 400_000;
/// The light is the mean of at most this many times.
const MOST_TIMES: f64 = 200.0;

/// Maps on a window of the search's grid, by rows.
#[derive(Clone, Debug)]
pub struct Backdrop {
    /// The window.
    pub grid: Grid,
    /// The mean share of the Sun's disc that the vehicle's eye would see, over the time of the route.
    pub sun_mean: Vec<f32>,
    /// Above 0 where the ground is in permanent shadow, and by how many degrees.
    pub shadow_deg: Vec<f32>,
    /// From 0 to 1, as lit from the window's upper left. It is NaN where there is no ground.
    pub hillshade: Vec<f32>,
}

impl Backdrop {
    pub(super) fn new(
        terrain: &Terrain,
        model: &Model,
        caster: &Caster,
        schedule: &Schedule,
        meter: &Meter,
    ) -> Result<Self, Diagnostic> {
        let ground = model.ground;
        let corners = schedule
            .legs
            .iter()
            .flat_map(|leg| leg.pixels)
            .map(|pixel| ground.column_and_row(pixel).map(f64::from));
        let (low, high) = bounds(corners.map(DVec2::from_array));
        let whole = DVec2::new(ground.grid.width() as f64, ground.grid.height() as f64);
        let size = DVec2::splat((1.4 * (high - low).max_element()).ceil() + 16.0).min(whole);
        let corner = (low.midpoint(high) - size / 2.0).round().clamp(DVec2::ZERO, whole - size);
        let [[left, top], [width, height]] = [corner, size].map(|pair| [pair.x as usize, pair.y as usize]);
        let grid = ground
            .grid
            .window([left, top], [width, height])
            .map_err(|why| Diagnostic::new(Code::Unsupported, why))?;
        let pixels: Vec<_> = (0..width * height)
            .map(|index| ground.pixel(left + index % width, top + index / width))
            .collect();

        let (sun, duration_s) = (&model.light.sun, schedule.duration_s());
        caster.cast(model.light, BodyId::SUN, model.start_s..model.start_s + duration_s, meter)?;
        let times = (duration_s / sun.step_s).ceil().clamp(1.0, MOST_TIMES);
        let mean = |pixel: &_| {
            let times_s =
                (0..times as u32).map(|time| model.start_s + duration_s * (f64::from(time) + 0.5) / times);
            times_s.map(|time_s| visible_share(sun.clearance(Station::at(*pixel), time_s))).sum::<f32>()
                / times as f32
        };

        let [right, down] =
            grid.pixel_sides_m(size / 2.0).unwrap_or([DVec3::X, DVec3::Y]).map(DVec3::normalize);
        let lamp = (ground.middle - right - down).normalize().as_vec3();
        let ups: Vec<_> = pixels
            .iter()
            .map(|pixel| ground.middle.as_vec3() + ground.offsets_m[*pixel as usize] / MOON_RADIUS_M as f32)
            .collect();
        // Ground is lit at some time if anywhere its skyline dips into the band of sky that the Sun keeps to.
        let lowest = Mutex::new(vec![f32::INFINITY; pixels.len()]);
        let read = |toward: &mut DVec3, start: usize, skylines_deg: &[f32]| {
            let latitude_sine = |(up, skyline_deg): (&glam::Vec3, &f32)| {
                let ((sin, cos), level) =
                    (skyline_deg.to_radians().sin_cos(), toward.as_vec3().reject_from_normalized(*up));
                (up.z * sin + level.z * cos) * up.z.signum()
            };
            let sines: Vec<f32> = ups[start..].iter().zip(skylines_deg).map(latitude_sine).collect();
            let mut lowest = lowest.lock().unwrap_or_else(PoisonError::into_inner);
            lowest[start..].iter_mut().zip(sines).for_each(|(lowest, sine)| *lowest = lowest.min(sine));
        };
        let azimuths = AZIMUTHS[usize::from(pixels.len() > LARGE_PIXELS)];
        let turns =
            (0..azimuths).map(|index| (std::f64::consts::TAU * index as f64 / azimuths as f64).sin_cos());
        let directions = turns.map(|(sin, cos)| right * sin - down * cos).map(|toward| (toward, toward));
        Bands::new(terrain, &grid, 0.0).cast(directions, read, || meter.carries_on())?;

        let lowest = lowest.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Self {
            sun_mean: pixels.par_iter().map(mean).collect(),
            shadow_deg: lowest.into_iter().map(|sine| sine.asin().to_degrees() - SUN_REACH_DEG).collect(),
            hillshade: pixels
                .iter()
                .map(|pixel| ground.facets[*pixel as usize].normal.dot(lamp).clamp(0.0, 1.0))
                .collect(),
            grid,
        })
    }
}
