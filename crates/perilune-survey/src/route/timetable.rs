//! When a vehicle reaches each place of its route, and where it is and which way it faces in between.

use glam::{DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, LatLon, MOON_RADIUS_M};
use perilune_sky::Epoch;

use super::{
    Route,
    file::{SAME_PLACE_M, distance_m},
};

/// A vehicle turns over this much of the way on each side of a corner.
const TURN_M: f64 = 1.5;
/// Past a quarter of the way round, it is more likely a mistake than a leg.
const LONGEST_LEG_M: f64 = MOON_RADIUS_M * std::f64::consts::FRAC_PI_2;

/// One place of a [`Timetable`]: a waypoint, with any repeats of it that follow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// The route's waypoints that it stands for. The place that a vehicle sets out from may have none.
    pub waypoints: std::ops::Range<usize>,
    /// The body-fixed unit vector to it.
    pub up: DVec3,
    /// How far along the route it is, over the reference sphere.
    pub distance_m: f64,
    /// When the vehicle gets there.
    pub arrival: Epoch,
    /// When the vehicle leaves. It is later than the arrival only at a halt.
    pub departure: Epoch,
}

impl Passage {
    /// Whether the vehicle stays here for any time.
    pub fn is_halt(&self) -> bool {
        self.departure > self.arrival
    }
}

/// A route with a time for every place. Between two, the vehicle keeps a steady speed over the map.
#[derive(Clone, Debug, PartialEq)]
pub struct Timetable {
    passages: Vec<Passage>,
    /// The way that the vehicle faces before it sets out, as a body-fixed vector.
    first_heading: Option<DVec3>,
}

impl Route {
    /// Works out when each place is reached.
    ///
    /// A route without times begins at `start`, and goes at `speed_mps` until a waypoint gives another. A
    /// vehicle that is `from` somewhere else first drives to the route, unless it is already due to be on it.
    pub fn timetable(
        &self,
        start: Epoch,
        speed_mps: Option<f64>,
        from: Option<LatLon>,
    ) -> Result<Timetable, Diagnostic> {
        let passage = |waypoints, place: LatLon, distance_m, arrival| Passage {
            waypoints,
            up: place.up(),
            distance_m,
            arrival,
            departure: arrival,
        };
        let first = &self.waypoints()[0];
        let from = from.filter(|_| first.epoch.is_none_or(|epoch| epoch > start));
        let mut passages = vec![match from {
            Some(place) => passage(0..0, place, 0.0, start),
            None => passage(0..0, first.place, 0.0, first.epoch.unwrap_or(start)),
        }];
        let (mut place, mut speed_mps) = (from.unwrap_or(first.place), speed_mps.or(first.speed_mps));
        for (index, waypoint) in self.waypoints().iter().enumerate() {
            let (left, so_far_m) =
                passages.last().map_or((start, 0.0), |last| (last.departure, last.distance_m));
            let leg_m = distance_m(place, waypoint.place);
            if leg_m > LONGEST_LEG_M {
                let text =
                    format!("it is {:.0} km from the point before; add points between them", leg_m / 1e3);
                return Err(self.problem_at(index, Code::Limit, text));
            }
            let arrival = match (waypoint.epoch, speed_mps) {
                (Some(epoch), _) if epoch > left => epoch,
                _ if leg_m <= SAME_PLACE_M => left,
                (None, Some(speed_mps)) => left.plus_s(leg_m / speed_mps),
                _ => {
                    let text =
                        "nothing says when it is reached; give the route a speed, or a time for each point";
                    return Err(self.problem_at(index, Code::Missing, text));
                }
            };
            let departure = arrival.plus_s(waypoint.halt_s);
            if !departure.et_s().is_finite() {
                return Err(self.problem_at(
                    index,
                    Code::InvalidValue,
                    "it would never be reached; raise the speed",
                ));
            }
            if leg_m > SAME_PLACE_M {
                passages.push(passage(index..index, waypoint.place, so_far_m + leg_m, arrival));
                place = waypoint.place;
            }
            if let Some(last) = passages.last_mut() {
                (last.waypoints.end, last.departure) = (index + 1, departure);
            }
            speed_mps = waypoint.speed_mps.or(speed_mps);
        }
        Ok(Timetable { passages, first_heading: None })
    }
}

impl Timetable {
    /// Makes the vehicle face along a body-fixed vector until it sets out, and turn from there.
    pub fn facing(self, heading: DVec3) -> Self {
        Self { first_heading: Some(heading), ..self }
    }

    /// Its places in order. There is at least one.
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// What is left from `distance_m` along the way, for a vehicle that is there at `now` and goes on at the
    /// same speeds. Every later time moves by the same amount.
    pub fn resumed(&self, distance_m: f64, from: LatLon, now: Epoch) -> Self {
        let next = self.passages.partition_point(|passage| passage.distance_m <= distance_m + SAME_PLACE_M);
        let here = Passage { waypoints: 0..0, up: from.up(), distance_m: 0.0, arrival: now, departure: now };
        let mut passages = vec![here];
        if let [before, ahead, ..] = &self.passages[next.max(1) - 1..] {
            let speed_mps = (ahead.distance_m - before.distance_m) / ahead.arrival.since_s(before.departure);
            let leg_m = super::file::distance_m(from, LatLon::from_direction(ahead.up)).max(SAME_PLACE_M);
            let late_s = now.plus_s(leg_m / speed_mps).since_s(ahead.arrival);
            passages.extend(self.passages[next..].iter().map(|passage| Passage {
                distance_m: passage.distance_m - ahead.distance_m + leg_m,
                arrival: passage.arrival.plus_s(late_s),
                departure: passage.departure.plus_s(late_s),
                ..passage.clone()
            }));
        }
        Self { passages, first_heading: None }
    }

    /// The body-fixed unit vectors to the place `distance_m` along the way, and of the vehicle's heading there.
    pub fn place_and_heading(&self, distance_m: f64) -> (DVec3, DVec3) {
        let reached = self.passages.partition_point(|passage| passage.distance_m <= distance_m);
        let leg = (reached.max(1) - 1).min(self.passages.len().saturating_sub(2));
        let from = &self.passages[leg];
        let Some(to) = self.passages.get(leg + 1) else {
            return (from.up, level(self.first_heading.unwrap_or(DVec3::Z), from.up));
        };
        let gone_m = (distance_m - from.distance_m).clamp(0.0, to.distance_m - from.distance_m);
        let (sin, cos) = (gone_m / MOON_RADIUS_M).sin_cos();
        let onward = level(to.up - from.up, from.up);
        let (up, ahead) = (from.up * cos + onward * sin, onward * cos - from.up * sin);
        // What is left of the turn at the corner behind, and what is begun of the one ahead.
        let (behind_rad, behind_share) = self.turn(leg, gone_m);
        let (ahead_rad, ahead_share) = self.turn(leg + 1, from.distance_m + gone_m - to.distance_m);
        let swing_rad = ahead_rad * ahead_share - behind_rad * (1.0 - behind_share);
        (up, DQuat::from_axis_angle(up, swing_rad) * ahead)
    }

    /// The angle to the left at a corner, and the share of it that is turned `past_m` beyond the corner.
    fn turn(&self, corner: usize, past_m: f64) -> (f64, f64) {
        let (here, before) =
            (&self.passages[corner], corner.checked_sub(1).map(|before| &self.passages[before]));
        let arriving = before.map(|before| here.up - before.up).or(self.first_heading);
        let Some((arriving, next)) =
            arriving.zip(self.passages.get(corner + 1)).filter(|_| past_m.abs() < TURN_M)
        else {
            return (0.0, 0.0);
        };
        // A vehicle halts as it arrived, and turns as it leaves.
        let lead_m =
            before.filter(|_| !here.is_halt()).map_or(0.0, |before| here.distance_m - before.distance_m);
        let [lead_m, trail_m] =
            [lead_m, next.distance_m - here.distance_m].map(|leg_m| TURN_M.min(leg_m / 2.0));
        let [arriving, leaving] = [arriving, next.up - here.up].map(|along| level(along, here.up));
        let share = ((past_m + lead_m) / (lead_m + trail_m)).clamp(0.0, 1.0);
        (
            arriving.cross(leaving).dot(here.up).atan2(arriving.dot(leaving)),
            share * share * (3.0 - 2.0 * share),
        )
    }
}

/// The unit vector along the level part of a direction.
fn level(direction: DVec3, up: DVec3) -> DVec3 {
    direction.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector())
}
