//! The latitudes and longitudes that a PDS3 label says it covers, against where its offsets put it.

use std::fmt;

use glam::{DVec2, DVec3};
use perilune_frames::{LatLon, MOON_RADIUS_M};

use super::label::{Label, MAP};
use crate::Grid;

/// An edge is followed in this many steps.
const STEPS: u32 = 64;

/// A box of latitude and east longitude. Its east is greater than its west, by a turn at most.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    south_deg: f64,
    north_deg: f64,
    /// West and east, unless they are unknown or the box holds a pole.
    longitudes_deg: Option<[f64; 2]>,
}

impl Bounds {
    /// `sign` is -1 if the label's longitudes grow westwards.
    pub fn stated(label: &Label, sign: f64) -> Option<Self> {
        let number = |key| label.number(MAP, key).ok().flatten();
        let (one, other) = (number("MINIMUM_LATITUDE")?, number("MAXIMUM_LATITUDE")?);
        let edges = number("WESTERNMOST_LONGITUDE").zip(number("EASTERNMOST_LONGITUDE")).or_else(|| {
            let (least, greatest) = (number("MINIMUM_LONGITUDE")?, number("MAXIMUM_LONGITUDE")?);
            Some(if sign < 0.0 { (greatest, least) } else { (least, greatest) })
        });
        let longitudes_deg = edges.map(|(west, east)| {
            let span_deg = 360.0 - (sign * (west - east)).rem_euclid(360.0);
            [sign * west, sign * west + span_deg]
        });
        Some(Self { south_deg: one.min(other), north_deg: one.max(other), longitudes_deg })
    }

    /// The box round a grid's pixel centres.
    pub fn of(grid: &Grid) -> Option<Self> {
        let last = grid.last_pixel();
        let middle_deg = LatLon::from_direction(grid.up_at(last / 2.0)?).longitude_deg;
        let [mut low, mut high] = corners(outline(DVec2::ZERO, last).filter_map(|pixel| {
            let place = LatLon::from_direction(grid.up_at(pixel)?);
            Some(DVec2::new(middle_deg + wrapped_deg(place.longitude_deg - middle_deg), place.latitude_deg))
        }));
        let holds = |pole: DVec3| {
            !grid.is_cylindrical()
                && grid.pixel_at(pole).is_some_and(|at| at.min(last - at).min_element() > -1.0)
        };
        let (has_north, has_south) = (holds(DVec3::Z), holds(DVec3::NEG_Z));
        (low.y, high.y) = (if has_south { -90.0 } else { low.y }, if has_north { 90.0 } else { high.y });
        let longitudes_deg = (!has_north && !has_south).then_some([low.x, high.x]);
        Some(Self { south_deg: low.y, north_deg: high.y, longitudes_deg })
    }

    /// Whether a grid lies where these bounds say. Archives bound pixel centres or edges, and off the
    /// cylindrical projections give either the box round the raster or the box that it was cut to hold.
    pub fn fit(&self, grid: &Grid) -> bool {
        let Some(own) = Self::of(grid) else { return false };
        let pixel_deg = (grid.pixel_m() / MOON_RADIUS_M).to_degrees();
        let latitude_deg = (own.south_deg + own.north_deg) / 2.0;
        let shape_px = if grid.is_cylindrical() { 0.0 } else { 0.1 * grid.last_pixel().length() };
        let tolerance_deg = (2.0 + shape_px) * pixel_deg + self.rounding_deg();
        let mut gaps_deg = vec![self.south_deg - own.south_deg, self.north_deg - own.north_deg];
        if let Some((stated, own)) = self.longitudes_deg.zip(own.longitudes_deg) {
            let gap_deg = |end: usize| wrapped_deg(stated[end] - own[end]) * latitude_deg.to_radians().cos();
            gaps_deg.extend([0, 1].map(gap_deg));
        }
        if gaps_deg.iter().all(|gap_deg| gap_deg.abs() <= tolerance_deg) {
            return true;
        }
        let [west_deg, east_deg] = self.longitudes_deg.or(own.longitudes_deg).unwrap_or([0.0, 360.0]);
        let edge = outline(DVec2::new(west_deg, self.south_deg), DVec2::new(east_deg, self.north_deg));
        let [low, high] = corners(
            edge.filter_map(|at| grid.pixel_at(LatLon { latitude_deg: at.y, longitude_deg: at.x }.up())),
        );
        let gap_px = low.abs().max((high - grid.last_pixel()).abs()).max_element();
        !grid.is_cylindrical() && gap_px * pixel_deg <= tolerance_deg
    }

    /// Half of the last digit to which the latitudes are given. Whole degrees are taken as exact.
    fn rounding_deg(&self) -> f64 {
        let decimals =
            |degrees: f64| degrees.to_string().split_once('.').map_or(0, |(_, digits)| digits.len());
        match decimals(self.south_deg).max(decimals(self.north_deg)) {
            0 => 0.0,
            digits => 0.5 * 0.1_f64.powi(digits as i32),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "latitudes {:.3} to {:.3}", self.south_deg, self.north_deg)?;
        self.longitudes_deg
            .map_or(Ok(()), |[west, east]| write!(f, " and longitudes {west:.3} to {east:.3} east"))
    }
}

/// From -180 to 180.
fn wrapped_deg(angle_deg: f64) -> f64 {
    (angle_deg + 180.0).rem_euclid(360.0) - 180.0
}

/// Points along the four sides of a rectangle.
fn outline(low: DVec2, high: DVec2) -> impl Iterator<Item = DVec2> {
    (0..=STEPS).flat_map(move |step| {
        let at = low.lerp(high, f64::from(step) / f64::from(STEPS));
        [at.with_x(low.x), at.with_x(high.x), at.with_y(low.y), at.with_y(high.y)]
    })
}

/// The least and the greatest of each coordinate.
fn corners(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
}
