//! A stretch of skyline against a disc.
//!
//! It is drawn on a chart centred on the disc, with x toward greater azimuth and y up, and scaled
//! so that the disc is the unit circle. Areas and distances come from the same lines, so the
//! visible share leaves 0 at the very instant of a rise.

use std::ops::RangeInclusive;

use glam::DVec2;
use perilune_frames::AzEl;

use super::{
    passing::Detail,
    rays::{Rays, SPACING_DEG},
};

/// Near the zenith a disc spans every azimuth. No skyline is there, so the chart stops widening.
const LEAST_COSINE: f64 = 0.1;
const STRIPS: u32 = 256;

pub(super) struct Ridge<'a> {
    rays: &'a Rays,
    centre: AzEl,
    /// Chart units in a degree of azimuth and of elevation.
    scale: DVec2,
    indices: RangeInclusive<i32>,
    /// How closely an eye on the move looks.
    detail: Detail,
}

impl<'a> Ridge<'a> {
    pub(super) fn around(rays: &'a Rays, centre: AzEl, radius_deg: f64) -> Self {
        let scale = DVec2::new(centre.elevation_deg.to_radians().cos().max(LEAST_COSINE), 1.0) / radius_deg;
        let detail =
            rays.passing.as_ref().map_or(Detail::EVERY_RAY, |passing| passing.detail(centre, radius_deg));
        let index = |x: f64| (centre.azimuth_deg + x / scale.x) / (SPACING_DEG * f64::from(detail.stride));
        Self { rays, centre, scale, indices: index(-1.0).floor() as i32..=index(1.0).ceil() as i32, detail }
    }

    /// The share of the circle's area that lies above the skyline.
    pub(super) fn share_above(&self) -> f64 {
        let (low, high) = self
            .points()
            .fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.y), high.max(point.y)));
        if high <= -1.0 {
            return 1.0;
        }
        if low >= 1.0 {
            return 0.0;
        }
        let areas: DVec2 = self.lines().map(|(from, to)| areas_above_and_below(from, to)).sum();
        (areas.x / areas.element_sum()).clamp(0.0, 1.0)
    }

    /// The distance from the centre to the skyline, from -1 (that far below it, or more) to 1.
    pub(super) fn clearance(&self) -> f64 {
        let nearest = |(from, to): (DVec2, DVec2)| {
            let along = to - from;
            (from + along * (-from.dot(along) / along.length_squared()).clamp(0.0, 1.0)).length_squared()
        };
        self.lines().map(nearest).fold(1.0, f64::min).sqrt().copysign(-self.height_at(0.0))
    }

    /// Of the part of the circle above the skyline, the share that lies outside another circle.
    pub(super) fn share_of_open_sky_outside(&self, centre: DVec2, radius: f64) -> f64 {
        let (mut open, mut covered) = (0.0, 0.0);
        for strip in 0..STRIPS {
            let x = (f64::from(strip) + 0.5) * 2.0 / f64::from(STRIPS) - 1.0;
            let top = half_chord(x);
            let bottom = self.height_at(x).clamp(-top, top);
            let reach = radius * half_chord((x - centre.x) / radius);
            open += top - bottom;
            covered += (top.min(centre.y + reach) - bottom.max(centre.y - reach)).max(0.0);
        }
        if open > 0.0 { 1.0 - covered / open } else { 1.0 }
    }

    fn height_at(&self, x: f64) -> f64 {
        let azimuth_deg = self.centre.azimuth_deg + x / self.scale.x;
        let elevation_deg = match &self.rays.passing {
            Some(passing) => passing.elevation_deg(azimuth_deg, self.detail),
            None => self.rays.between(azimuth_deg, 1),
        };
        (elevation_deg - self.centre.elevation_deg) * self.scale.y
    }

    fn points(&self) -> impl Iterator<Item = DVec2> {
        let centre = DVec2::new(self.centre.azimuth_deg, self.centre.elevation_deg);
        let point = move |index: i32| {
            let azimuth_deg = f64::from(index * self.detail.stride) * SPACING_DEG;
            let elevation_deg = match &self.rays.passing {
                Some(passing) => passing.elevation_deg(azimuth_deg, self.detail),
                None => self.rays.elevation_deg(index),
            };
            DVec2::new(azimuth_deg, elevation_deg) - centre
        };
        self.indices.clone().map(move |index| point(index) * self.scale)
    }

    fn lines(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.points().scan(None, |last, point| Some(last.replace(point).map(|last| (last, point)))).flatten()
    }
}

/// The unit circle's area above and below a line, between the line's ends.
fn areas_above_and_below(from: DVec2, to: DVec2) -> DVec2 {
    let slope = (to.y - from.y) / (to.x - from.x);
    let intercept = from.y - slope * from.x;
    let height = |x: f64| intercept + slope * x;
    let (left, right) = (from.x.clamp(-1.0, 1.0), to.x.clamp(-1.0, 1.0));
    let wholly =
        |half_area: f64, line_y: f64| 2.0 * half_area * if line_y < 0.0 { DVec2::X } else { DVec2::Y };

    let spread = 1.0 + slope * slope;
    if intercept * intercept >= spread {
        return wholly(half_area_to(right) - half_area_to(left), intercept);
    }
    let root = (spread - intercept * intercept).sqrt();
    let [enters, leaves] = [-root, root].map(|root| (root - slope * intercept) / spread);
    let [start, end] = [enters, leaves].map(|x| x.max(left).min(right));
    let [at_left, at_start, at_end, at_right] = [left, start, end, right].map(half_area_to);
    let under_line = height((start + end) / 2.0) * (end - start);
    let cut = DVec2::new(-under_line, under_line) + (at_end - at_start);
    wholly(at_start - at_left, height(enters)) + cut + wholly(at_right - at_end, height(leaves))
}

fn half_chord(x: f64) -> f64 {
    (1.0 - x * x).max(0.0).sqrt()
}

/// The integral of [`half_chord`] from 0.
fn half_area_to(x: f64) -> f64 {
    (x * half_chord(x) + x.asin()) / 2.0
}
