//! What is asked of the planner.

use std::{fmt, str::FromStr};

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, LatLon, Setting};
use perilune_sky::Epoch;
use perilune_survey::route::Area;

use super::Rover;

/// Each start date is a search of its own.
const MOST_STARTS: usize = 1000;
const MOST_STOPS: usize = 1000;
const FASTEST_MPS: f64 = 100.0;

/// What a route is to have least of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// The time from the start to the last stop.
    #[default]
    Time,
    /// The energy that the loads and the motors draw in that time.
    Energy,
    /// The distance across the map.
    Distance,
}

impl FromStr for Objective {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let all = [Self::Time, Self::Energy, Self::Distance];
        all.into_iter().find(|known| known.to_string() == text).ok_or_else(|| {
            Diagnostic::new(
                Code::UnknownName,
                format!("`{text}` cannot be minimised; use time, energy or distance"),
            )
        })
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["time", "energy", "distance"][*self as usize])
    }
}

/// A place that a route must reach.
#[derive(Clone, Debug)]
pub struct Stop {
    /// What messages call it, such as `stop 2`.
    pub name: String,
    /// Where it is.
    pub place: LatLon,
    /// How long the vehicle stays.
    pub stay_s: f64,
    /// The paths of the loads that are switched on for as long as it stands there.
    pub loads: Vec<String>,
    /// What they draw.
    pub load_w: f64,
}

/// What a route must never do.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The steepest pixel that it may touch.
    pub max_slope_deg: f64,
    /// The longest that the eye may go without any of the Sun's disc.
    pub max_dark_s: Option<f64>,
    /// Whether the eye must see some of the Earth while the vehicle drives.
    pub need_earth: bool,
    /// The least state of charge. The battery may never empty, whatever this is.
    pub min_charge: Option<f64>,
    /// Where it may not go.
    pub keep_out: Vec<Area>,
}

/// A traverse to plan.
#[derive(Clone, Debug)]
pub struct Request {
    /// The path of the vehicle's prim.
    pub vehicle: String,
    /// Where it stands.
    pub origin: LatLon,
    /// The body-fixed vector that it faces along until it sets out. Without one it faces its first leg.
    pub heading: Option<DVec3>,
    /// Where it must go, in order.
    pub stops: Vec<Stop>,
    /// The epochs at which it may start, in order. The best is chosen.
    pub starts: Vec<Epoch>,
    /// The time allowed, from the start to the end of the last stay.
    pub duration_s: f64,
    /// Its speed across the map.
    pub speed_mps: f64,
    /// What it must never do.
    pub rules: Rules,
    /// What it is to have least of.
    pub objective: Objective,
    /// The vehicle.
    pub rover: Rover,
    /// Whether to make the [`Backdrop`](super::Backdrop) that a report draws the route on.
    pub wants_backdrop: bool,
}

impl Request {
    /// The origin, and then each stop.
    pub(super) fn places(&self) -> impl Iterator<Item = LatLon> {
        std::iter::once(self.origin).chain(self.stops.iter().map(|stop| stop.place))
    }

    /// The seconds from the first start to the end of the time allowed to the last.
    pub(super) fn span_s(&self) -> f64 {
        self.starts.last().zip(self.starts.first()).map_or(0.0, |(last, first)| last.since_s(*first))
            + self.duration_s
    }

    /// Refuses what no search could answer.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        let refuse = |code, text: String| Err(Diagnostic::new(code, text));
        let (rules, speed_mps) = (&self.rules, self.speed_mps);
        if !(speed_mps > 0.0 && speed_mps <= FASTEST_MPS) {
            let text =
                format!("{} is {speed_mps}; give one above 0, and up to {FASTEST_MPS} m/s", Setting::Speed);
            return refuse(Code::InvalidValue, text);
        }
        let ranges = [
            (Setting::MaxSlope, Some(rules.max_slope_deg), 90.0, "from 0 to 90 degrees"),
            (Setting::MinCharge, rules.min_charge, 1.0, "from 0 to 1, such as 0.3 for 30%"),
            (Setting::MaxDark, rules.max_dark_s, f64::MAX, "of 0 s or more"),
            (Setting::Duration, Some(self.duration_s), f64::MAX, "of 0 s or more"),
        ];
        let stays =
            self.stops.iter().map(|stop| (Setting::Stay, Some(stop.stay_s), f64::MAX, "of 0 s or more"));
        for (setting, value, most, range) in ranges.into_iter().chain(stays) {
            if let Some(value) = value.filter(|value| !(0.0..=most).contains(value)) {
                return refuse(Code::InvalidValue, format!("{setting} is {value}; give a value {range}"));
            }
        }
        for (setting, count, most, what) in [
            (Setting::Stops, self.stops.len(), MOST_STOPS, "stops"),
            (Setting::Epochs, self.starts.len(), MOST_STARTS, "start dates"),
        ] {
            if !(1..=most).contains(&count) {
                return refuse(Code::Limit, format!("{setting} gives {count} {what}; give from 1 to {most}"));
            }
        }
        if self.places().all(|place| place.up().distance(self.origin.up()) < 1e-8) {
            let text = format!(
                "the vehicle already stands at {:.6}; give {} another place",
                self.origin,
                Setting::Stops
            );
            return refuse(Code::InvalidValue, text);
        }
        if rules.min_charge.is_some() && self.rover.battery.is_none() {
            let text = format!(
                "{} needs a battery, and the vehicle has none; give a prim in it perilune:battery:capacityWh",
                Setting::MinCharge
            );
            return refuse(Code::Missing, text);
        }
        if self.objective == Objective::Energy && !self.rover.draws_power() {
            let text = format!(
                "nothing in the vehicle draws power, so every route takes the same energy; give it loads or motors, or change {}",
                Setting::Minimise
            );
            return refuse(Code::Missing, text);
        }
        Ok(())
    }
}
