//! A route as places and times.

use std::ops::Range;

use perilune_frames::{LatLon, MOON_RADIUS_M};
use perilune_sky::Epoch;

use super::{ground::Pixel, itinerary::Itinerary, model::Model};

/// Files hold times to the millisecond.
const PER_SECOND: f64 = 1000.0;
/// Places nearer than this are one.
const SAME_PLACE_M: f64 = 0.01;

/// What a vehicle does on a [`Leg`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// It drives along a great circle.
    Drive,
    /// It stands, for light, for charge or for the Earth.
    Wait,
    /// It makes its stay, which may take no time, at the stop with this index.
    Stay(usize),
}

/// One straight drive, or one halt.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    /// What the vehicle does.
    pub activity: Activity,
    /// Where it begins and ends.
    pub places: [LatLon; 2],
    /// When, in seconds from the start.
    pub times_s: Range<f64>,
    /// The distance across the map from the start.
    pub odometer_m: Range<f64>,
    pub(super) pixels: [Pixel; 2],
}

impl Leg {
    /// The place and the odometer's reading at a time, or at the nearer end.
    pub fn at(&self, time_s: f64) -> (LatLon, f64) {
        let (times_s, odometer_m) = (&self.times_s, &self.odometer_m);
        let share = if times_s.is_empty() {
            0.0
        } else {
            ((time_s - times_s.start) / (times_s.end - times_s.start)).clamp(0.0, 1.0)
        };
        let place = LatLon::from_direction(self.places[0].up().lerp(self.places[1].up(), share));
        (place, odometer_m.start + share * (odometer_m.end - odometer_m.start))
    }
}

/// Legs end to end, from the origin to the end of the last stay.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// When the first begins.
    pub start: Epoch,
    /// The last is a stay.
    pub legs: Vec<Leg>,
}

impl Schedule {
    pub(super) fn new(model: &Model, itinerary: &Itinerary) -> Self {
        let (request, first) = (model.request, model.ground.terminals[0]);
        let mut last = Leg {
            activity: Activity::Wait,
            places: [request.origin; 2],
            times_s: 0.0..0.0,
            odometer_m: 0.0..0.0,
            pixels: [first; 2],
        };
        let mut legs = Vec::new();
        let mut add = |last: &mut Leg, activity, (place, pixel), seconds: f64, length_m: f64| {
            let (from_s, from_m) = (last.times_s.end, last.odometer_m.end);
            let until_s = ((from_s + seconds) * PER_SECOND - 1e-3).ceil().max(0.0) / PER_SECOND;
            let (places, pixels) = ([last.places[1], place], [last.pixels[1], pixel]);
            *last = Leg {
                activity,
                places,
                times_s: from_s..until_s,
                odometer_m: from_m..from_m + length_m,
                pixels,
            };
            legs.push(last.clone());
        };
        for waypoint in &itinerary.0 {
            // Two stops may share a pixel, so each keeps its own place.
            let place = match waypoint.stop {
                Some(stop) => request.stops[stop].place,
                None if waypoint.pixel == last.pixels[1] => last.places[1],
                None => model.ground.place(waypoint.pixel),
            };
            let length_m = 2.0 * MOON_RADIUS_M * (place.up().distance(last.places[1].up()) / 2.0).asin();
            if length_m > SAME_PLACE_M {
                add(
                    &mut last,
                    Activity::Drive,
                    (place, waypoint.pixel),
                    length_m / request.speed_mps,
                    length_m,
                );
            }
            let (here, wait_s) =
                ((last.places[1], waypoint.pixel), waypoint.until_s - model.start_s - last.times_s.end);
            if wait_s >= 1.0 {
                add(&mut last, Activity::Wait, here, wait_s, 0.0);
            }
            if let Some(stop) = waypoint.stop {
                add(&mut last, Activity::Stay(stop), here, request.stops[stop].stay_s, 0.0);
            }
        }
        Self { start: request.starts[0].plus_s(model.start_s), legs }
    }

    /// The seconds from the start to the end of the last stay.
    pub fn duration_s(&self) -> f64 {
        self.legs.last().map_or(0.0, |leg| leg.times_s.end)
    }

    /// The length across the map.
    pub fn distance_m(&self) -> f64 {
        self.legs.last().map_or(0.0, |leg| leg.odometer_m.end)
    }
}
