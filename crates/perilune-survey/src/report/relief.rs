//! The ground from above, with the probes and the traverse on it.

use glam::{DVec2, DVec3, Vec3Swizzles};
use image::{Rgb, RgbImage, codecs::jpeg::JpegEncoder};
use minijinja::{Value, context};
use perilune_frames::Pose;
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{
    Report, ReportError, Trail,
    axis::{Scale, extent, figure, length, path, round_step},
};

const SIDE: usize = 640;
const JPEG_QUALITY: u8 = 88;
/// A map with no traverse to frame spans this many pixels of the data, within these bounds.
const DATA_PIXELS_ACROSS: f64 = 200.0;
const NARROWEST_M: f64 = 24.0;
const WIDEST_UNASKED_M: f64 = 240_000.0;
const CONTOURS: f64 = 14.0;

/// Heights on a square of the site frame's X and Z, north up.
#[derive(Clone, Debug, Default)]
pub struct Relief {
    /// The square's centre: east and south of the site.
    pub centre_m: DVec2,
    /// The length of the square's side.
    pub width_m: f64,
    /// Above the reference sphere, row by row from the north-west. NaN is no ground.
    pub heights_m: Vec<f64>,
    /// The size of the finest feature that the terrain has there.
    pub resolution_m: f64,
}

impl Relief {
    /// Samples a square that holds all these points of the site frame. With `close`, it holds
    /// little more than them.
    pub fn survey(terrain: &Terrain, site: Pose, points_m: &[DVec3], close: bool) -> Self {
        let span = |axis: fn(&DVec3) -> f64| extent(points_m.iter().map(axis)).unwrap_or(0.0..0.0);
        let (x, z) = (span(|point| point.x), span(|point| point.z));
        let centre_m = DVec2::new(x.start + x.end, z.start + z.end) / 2.0;
        let up = |at_m: DVec2| site.transform_point(DVec3::new(at_m.x, 0.0, at_m.y)).normalize();
        let context_m = if close {
            0.0
        } else {
            (DATA_PIXELS_ACROSS * terrain.measured_resolution_m(up(centre_m))).min(WIDEST_UNASKED_M)
        };
        let width_m = (1.5 * (x.end - x.start).max(z.end - z.start)).max(context_m).max(NARROWEST_M);
        let pixel_m = width_m / SIDE as f64;
        let height = |index: usize| {
            let pixel = DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5;
            terrain
                .height_filtered(up(centre_m + pixel * pixel_m - width_m / 2.0), pixel_m)
                .unwrap_or(f64::NAN)
        };
        let heights_m = (0..SIDE * SIDE).into_par_iter().map(height).collect();
        Self { centre_m, width_m, heights_m, resolution_m: terrain.resolution_m(up(centre_m)) }
    }

    /// A hillshade lit from the upper left, tinted by height, with contours.
    fn picture(&self, lowest_m: f64, range_m: f64, contour_m: f64) -> RgbImage {
        let side = self.heights_m.len().isqrt() as i64;
        let pixel_m = self.width_m / side as f64;
        let height =
            |x: i64, y: i64| self.heights_m[(y.clamp(0, side - 1) * side + x.clamp(0, side - 1)) as usize];
        // Slopes are taken across a pixel of the data, or its facets would show.
        let reach = ((self.resolution_m / pixel_m / 2.0) as i64).clamp(1, 16);
        let slope = |x: i64, y: i64| {
            let [west, east, north, south] =
                [x - reach, x + reach, y - reach, y + reach].map(|at| at.clamp(0, side - 1));
            let rise = DVec2::new(height(east, y) - height(west, y), height(x, south) - height(x, north));
            let slope = rise / (DVec2::new((east - west) as f64, (south - north) as f64) * pixel_m);
            if slope.is_finite() { slope } else { DVec2::ZERO }
        };
        let toward_light = DVec3::new(-0.62, 0.48, -0.62).normalize();
        RgbImage::from_fn(side as u32, side as u32, |x, y| {
            let (x, y) = (i64::from(x), i64::from(y));
            let (here_m, slope) = (height(x, y), slope(x, y));
            if here_m.is_nan() {
                return Rgb([11, 15, 26]);
            }
            let light = DVec3::new(-slope.x, 1.0, -slope.y).normalize().dot(toward_light).max(0.0);
            let tint = DVec3::new(150.0, 162.0, 188.0)
                .lerp(DVec3::new(232.0, 224.0, 208.0), (here_m - lowest_m) / range_m);
            let from_contour = (here_m / contour_m - (here_m / contour_m).round()).abs() * contour_m
                / (slope.length() * pixel_m);
            let ink = 1.0 - 0.2 * (1.0 - from_contour).max(0.0);
            Rgb((tint * (0.12 + 1.15 * light) * ink).to_array().map(|channel| channel as u8))
        })
    }
}

/// What the template `charts.html` needs to draw some shaded ground, turned so that an azimuth is up.
pub fn chart(report: &Report, relief: &Relief, up_azimuth_rad: f64) -> Result<Value, ReportError> {
    let Some(heights_m) = extent(relief.heights_m.iter().copied()) else { return Ok(Value::UNDEFINED) };
    let range_m = (heights_m.end - heights_m.start).max(0.1);
    let contour_m = round_step(range_m / CONTOURS);
    let mut jpeg = Vec::new();
    let picture = relief.picture(heights_m.start, range_m, contour_m);
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
        .encode_image(&picture)
        .map_err(|error| ReportError(error.to_string()))?;

    let scale = Scale { values: -relief.width_m / 2.0..relief.width_m / 2.0, chart: 0.0..SIDE as f64 };
    let turn = DVec2::from_angle(-up_azimuth_rad);
    let place =
        |point_m: &DVec3| (turn.rotate(point_m.xz()) - relief.centre_m).map(|metres| scale.at(metres));
    let trail = |trail: &Trail| {
        let ends =
            [trail.points_m.first(), trail.points_m.last()].map(|end| end.map(|end| place(end).to_array()));
        context! { prim => trail.prim, line => path(trail.points_m.iter().map(place), |_, _| true), ends, profile => profile(trail) }
    };
    let mut pins: Vec<(DVec2, &str)> = Vec::new();
    for probe in &report.probes {
        let at = place(&probe.position_m);
        let crowded = pins.iter().any(|(other, _)| (*other - at).abs().cmplt(DVec2::new(80.0, 14.0)).all());
        pins.push((at, if crowded { "" } else { probe.prim.rsplit('/').next().unwrap_or_default() }));
    }
    let bar_m = round_step(relief.width_m / 10.0);
    Ok(context! {
        side => SIDE,
        north_deg => (-up_azimuth_rad.to_degrees() * 10.0).round() / 10.0 + 0.0,
        jpeg => base64::encode(jpeg),
        trails => report.trails.iter().map(trail).collect::<Vec<_>>(),
        pins => pins.iter().map(|(at, name)| context! { x => at.x, y => at.y, name }).collect::<Vec<_>>(),
        origin => place(&DVec3::ZERO).to_array(),
        bar => context! { width => scale.at(bar_m) - scale.at(0.0), label => length(bar_m) },
        width => length(relief.width_m),
        contours => figure(contour_m),
        lowest => figure(heights_m.start),
        highest => figure(heights_m.end),
    })
}

/// Height against the distance covered across the map.
fn profile(trail: &Trail) -> Value {
    let strides_m = trail.points_m.array_windows().map(|[from, to]| from.xz().distance(to.xz()));
    let covered_m: Vec<f64> = std::iter::once(0.0)
        .chain(strides_m)
        .scan(0.0, |sum, stride| {
            *sum += stride;
            Some(*sum)
        })
        .collect();
    let heights_m = extent(trail.points_m.iter().map(|point| point.y)).unwrap_or(0.0..0.0);
    let pad_m = (0.1 * (heights_m.end - heights_m.start)).max(0.1);
    let across =
        Scale { values: 0.0..covered_m.last().map_or(1.0, |total| total.max(1.0)), chart: 50.0..390.0 };
    let up = Scale { values: heights_m.start - pad_m..heights_m.end + pad_m, chart: 130.0..6.0 };
    let points = covered_m
        .iter()
        .zip(&trail.points_m)
        .map(|(covered_m, point)| DVec2::new(across.at(*covered_m), up.at(point.y)));
    context! {
        length => length(trail.length_m),
        line => path(points, |_, _| true),
        across => across.ticks(5.0, ""),
        up => up.ticks(5.5, ""),
    }
}
