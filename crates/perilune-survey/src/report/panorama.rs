//! The skyline all round, and the tracks of the Sun and the Earth across it.

use std::ops::Range;

use glam::{DVec2, DVec3};
use minijinja::{Value, context};
use perilune_frames::LatLon;
use perilune_terrain::{Horizon, Terrain};
use rayon::prelude::*;

use super::{
    Report, Topic,
    axis::{Scale, Tick, extent, length, moments, path},
};
use crate::SkyReading;

const AZIMUTHS: usize = 1080;
/// The nearer ridges are the skylines of the ground within these shares of the farthest one's distance.
const DEPTHS: [f64; 5] = [0.6, 0.36, 0.2, 0.1, 0.03];
/// Ridges are sought right up to the eye, or far ground would show through a crater's wall beside it.
const NEAREST_M: f64 = 0.5;
const STEP_GROWTH: f64 = 1.04;
const ACROSS: Range<f64> = 46.0..1090.0;
/// With tracks this far above the skyline, it gets a closer chart of its own.
const FLATTENED_DEG: f64 = 25.0;
/// The room that a disc and its date need.
const MARK_SIZE: DVec2 = DVec2::new(58.0, 30.0);
const COMPASS: [&str; 8] = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];

/// The ground as an eye sees it.
#[derive(Clone, Debug, Default)]
pub struct Panorama {
    /// The skyline, then ever nearer ridges: elevations in degrees at even steps clockwise from north.
    pub ridges_deg: Vec<Vec<f64>>,
    /// The distance to the farthest ground on the skyline.
    pub reach_m: f64,
}

impl Panorama {
    /// Looks all round from a body-fixed position.
    pub fn survey(terrain: &Terrain, eye_fixed_m: DVec3) -> Self {
        let skyline = terrain.skyline(eye_fixed_m, AZIMUTHS);
        let reach_m =
            extent(skyline.horizons.iter().map(|horizon| horizon.distance_m)).map_or(0.0, |all| all.end);
        let [east, north, up] = LatLon::from_direction(eye_fixed_m).east_north_up();
        let ridges = |(azimuth_deg, crest): (f64, Horizon)| {
            let skyline_deg = crest.elevation_deg;
            let (sin, cos) = azimuth_deg.to_radians().sin_cos();
            let mut highest_deg =
                DEPTHS.map(|depth| if crest.distance_m <= depth * reach_m { skyline_deg } else { -90.0 });
            let shares = std::iter::successors(Some(DEPTHS[0]), |share| Some(share / STEP_GROWTH));
            for share in shares.take_while(|share| share * reach_m > NEAREST_M) {
                let (across, along) = (share * reach_m / terrain.radius_m()).sin_cos();
                let beneath = up * along + (east * sin + north * cos) * across;
                let Some(height_m) = terrain.height_filtered(beneath, share * reach_m * (STEP_GROWTH - 1.0))
                else {
                    continue;
                };
                let radius_m = terrain.radius_m() + height_m;
                let elevation_deg =
                    (radius_m * along - eye_fixed_m.length()).atan2(radius_m * across).to_degrees();
                for (highest_deg, _) in
                    highest_deg.iter_mut().zip(DEPTHS).filter(|(_, depth)| share <= *depth)
                {
                    *highest_deg = highest_deg.max(elevation_deg.min(skyline_deg));
                }
            }
            highest_deg
        };
        let rays: Vec<_> = skyline.points().collect();
        let nearer: Vec<_> = rays.par_iter().copied().map(ridges).collect();
        let mut ridges_deg = vec![rays.iter().map(|(_, crest)| crest.elevation_deg).collect()];
        ridges_deg.extend((0..DEPTHS.len()).map(|depth| nearer.iter().map(|ray| ray[depth]).collect()));
        Self { ridges_deg, reach_m }
    }
}

/// One chart of the whole sky, and a closer one of the skyline if the first flattens it.
pub(super) fn charts(report: &Report, panorama: &Panorama, track: &[SkyReading]) -> Value {
    let known = panorama.ridges_deg.iter().take(1).flatten().copied().filter(|degrees| degrees.abs() < 90.0);
    let skyline = extent(known).unwrap_or(0.0..0.0);
    let highest_deg =
        track.iter().map(|sky| sky.sun_el_deg.max(sky.earth_el_deg)).fold(skyline.end, f64::max);
    // The Earth keeps to one side of the sky, which goes in the middle.
    let earthward: DVec2 = track.iter().map(|sky| DVec2::from_angle(sky.earth_az_deg.to_radians())).sum();
    let left_deg = ((earthward.to_angle().to_degrees() / 90.0).round() * 90.0 - 180.0).rem_euclid(360.0);

    let view = |top_deg: f64, height: f64, below: f64| {
        let span_deg = (top_deg - skyline.start).max(3.0);
        let elevations = skyline.start - below * span_deg..(skyline.start + 1.14 * span_deg).min(90.0);
        Chart { report, left_deg, up: Scale { values: elevations, chart: height..0.0 } }.draw(panorama, track)
    };
    let charts = if highest_deg - skyline.end > FLATTENED_DEG {
        vec![
            view(highest_deg, 300.0, 0.1),
            view(skyline.end + (skyline.end - skyline.start) / 2.0, 170.0, 0.4),
        ]
    } else {
        vec![view(highest_deg, 380.0, 0.3)]
    };
    context! { charts, reach => length(panorama.reach_m) }
}

struct Chart<'a> {
    report: &'a Report,
    left_deg: f64,
    up: Scale,
}

impl Chart<'_> {
    fn draw(&self, panorama: &Panorama, track: &[SkyReading]) -> Value {
        let ridges: Vec<String> = panorama.ridges_deg.iter().map(|ridge| self.ridge(ridge)).collect();
        let sun = |sky: &SkyReading| self.point(sky.sun_az_deg, sky.sun_el_deg);
        let earth = |sky: &SkyReading| self.point(sky.earth_az_deg, sky.earth_el_deg);
        // Neighbours far apart are across the seam, or too seldom sampled to be joined.
        let joins = |a: DVec2, b: DVec2| (a.x - b.x).abs() < (ACROSS.end - ACROSS.start) / 12.0;
        let compass = (0..=8).map(|point| Tick {
            at: across().at(45.0 * point as f64),
            label: format!(
                "{} {}°",
                COMPASS[(self.left_deg as usize / 45 + point) % 8],
                (self.left_deg + 45.0 * point as f64) % 360.0
            ),
        });
        context! {
            left => ACROSS.start,
            right => ACROSS.end,
            height => self.up.chart.start,
            level => self.up.at(0.0),
            azimuths => compass.collect::<Vec<_>>(),
            elevations => self.up.ticks(self.up.chart.start / 45.0, "°"),
            ridges,
            sun => path(track.iter().map(sun), joins),
            earth => path(track.iter().map(earth), joins),
            marks => self.marks(track),
        }
    }

    /// A closed outline from the left edge to the right, and along the bottom.
    fn ridge(&self, elevations_deg: &[f64]) -> String {
        let count = elevations_deg.len();
        let first = (self.left_deg / 360.0 * count as f64).round() as usize;
        let crest = elevations_deg.iter().cycle().skip(first).take(count + 1).enumerate();
        let crest = crest.map(|(step, degrees)| {
            DVec2::new(across().at(360.0 * step as f64 / count as f64), self.y(*degrees))
        });
        let corners =
            [ACROSS.end + 9.0, ACROSS.start - 9.0].map(|x| DVec2::new(x, 2.0 * self.up.chart.start));
        path(crest.chain(corners), |_, _| true) + "Z"
    }

    /// Dated discs along both tracks, without those that would crowd an earlier one.
    fn marks(&self, track: &[SkyReading]) -> Vec<Value> {
        let (mut marks, mut taken) = (Vec::new(), Vec::<DVec2>::new());
        let moments = Some(moments(self.report, 16.0))
            .filter(|moments| !moments.is_empty())
            .unwrap_or(vec![Default::default()]);
        for topic in [Topic::Sun, Topic::Earth] {
            let first_of_track = marks.len();
            for (elapsed_s, label) in moments.iter().cloned() {
                let index =
                    (elapsed_s / self.report.duration_s * (track.len() as f64 - 1.0)).round() as usize;
                let Some(sky) = track.get(index) else { continue };
                let (point, visible) = match topic {
                    Topic::Sun => (self.point(sky.sun_az_deg, sky.sun_el_deg), sky.sun_visible),
                    _ => (self.point(sky.earth_az_deg, sky.earth_el_deg), sky.earth_visible),
                };
                let inside = (22.0..self.up.chart.start - 6.0).contains(&point.y)
                    && (ACROSS.start + 24.0..ACROSS.end - 24.0).contains(&point.x);
                let crowded = taken.iter().any(|other| (*other - point).abs().cmplt(MARK_SIZE).all());
                if inside && (!crowded || marks.len() == first_of_track) {
                    taken.push(point);
                    marks.push(context! { topic, x => point.x, y => point.y, seen => visible > 0.0, label });
                }
            }
        }
        marks
    }

    fn point(&self, azimuth_deg: f64, elevation_deg: f64) -> DVec2 {
        DVec2::new(across().at((azimuth_deg - self.left_deg).rem_euclid(360.0)), self.y(elevation_deg))
    }

    /// What is far off the chart is drawn just off it.
    fn y(&self, elevation_deg: f64) -> f64 {
        self.up.at(elevation_deg).clamp(-self.up.chart.start, 2.0 * self.up.chart.start)
    }
}

fn across() -> Scale {
    Scale { values: 0.0..360.0, chart: ACROSS }
}
