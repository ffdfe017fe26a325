//! What a route job found, as data and as tables.

use std::fmt;

use perilune_frames::Diagnostic;
use perilune_planner::{Activity, Findings, Proof, Request, Start, Step};
use perilune_sky::{Epoch, format_duration};
use serde::Serialize;

use crate::jobs::{Verdict, context::as_text};

/// What a [`RouteJob`](super::RouteJob) found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RouteOutcome {
    /// It has failed if there is no route, and then says which rule binds.
    pub verdict: Verdict,
    /// The best route.
    pub route: Option<PlannedRoute>,
    /// What came of each start date.
    pub starts: Vec<StartDate>,
    /// The grid that was searched and how, in words.
    pub method: String,
    /// What could not be honoured in full.
    pub warnings: Vec<Diagnostic>,
    /// Every file that the job read or that its scene names.
    pub inputs: Vec<String>,
    /// The files written.
    pub outputs: Vec<String>,
}

/// A route, with the figures of its replay in the simulator. It prints as a summary.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlannedRoute {
    /// When it starts.
    #[serde(serialize_with = "as_text")]
    pub start: Epoch,
    /// From then to the end of the last stay.
    pub duration_s: f64,
    /// Across the map.
    pub distance_m: f64,
    /// What the loads and the motors draw.
    pub energy_wh: f64,
    /// The steepest pixel that it touches.
    pub steepest_deg: f64,
    /// The longest that the vehicle's eye has none of the Sun, to within ten minutes over.
    pub longest_dark_s: f64,
    /// The lowest state of charge, if there is a battery.
    pub lowest_charge: Option<f64>,
    /// How many routes were replayed, this one included.
    pub replays: usize,
    /// Its halts, and the drives between them.
    pub itinerary: Vec<ItineraryStep>,
    /// The text of its file, for `perilune:route:file`.
    pub geojson: String,
}

/// A halt, or all the driving between two.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ItineraryStep {
    /// `drive`, `wait` or `stay`.
    pub action: &'static str,
    /// The name of the stop, for a stay.
    pub stop: String,
    /// When it begins.
    #[serde(serialize_with = "as_text")]
    pub start_utc: Epoch,
    /// When it ends.
    #[serde(serialize_with = "as_text")]
    pub end_utc: Epoch,
    /// How long it takes.
    pub duration_s: f64,
    /// The latitude at its end.
    pub latitude_deg: f64,
    /// The longitude at its end.
    pub longitude_deg: f64,
    /// Its length across the map.
    pub distance_m: f64,
    /// The steepest pixel that it touches.
    pub steepest_deg: f64,
    /// The share of its time with any of the Sun's disc.
    pub lit_share: f64,
    /// The state of charge at its end.
    pub charge: Option<f64>,
}

/// What came of one start date. It has no figures if it has no route.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StartDate {
    /// The date.
    #[serde(serialize_with = "as_text")]
    pub start_utc: Epoch,
    /// `chosen` for the route that was replayed and written, `found` for one that the search alone has seen, or `none`.
    pub route: &'static str,
    /// From the start to the end of the last stay.
    pub duration_s: Option<f64>,
    /// Across the map.
    pub distance_m: Option<f64>,
    /// What the loads and the motors draw.
    pub energy_wh: Option<f64>,
    /// The lowest state of charge, if there is a battery.
    pub lowest_charge: Option<f64>,
    /// The longest that the vehicle's eye has none of the Sun, if light has any bearing on the route.
    pub longest_dark_s: Option<f64>,
}

impl RouteOutcome {
    pub(super) fn new(request: &Request, findings: &Findings) -> Result<Self, Diagnostic> {
        let date = |&Start { epoch, totals, is_replayed }: &Start| StartDate {
            start_utc: epoch,
            route: totals.map_or("none", |_| if is_replayed { "chosen" } else { "found" }),
            duration_s: totals.map(|totals| totals.duration_s),
            distance_m: totals.map(|totals| totals.distance_m),
            energy_wh: totals.map(|totals| totals.energy_wh),
            lowest_charge: totals.and_then(|totals| totals.lowest_charge),
            longest_dark_s: totals.and_then(|totals| totals.longest_dark_s),
        };
        Ok(Self {
            verdict: Verdict::default(),
            route: findings.route.as_ref().ok().map(|proof| PlannedRoute::new(request, proof)).transpose()?,
            starts: findings.starts.iter().map(date).collect(),
            method: findings.method.clone(),
            warnings: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        })
    }

    /// The start dates as CSV.
    pub fn starts_csv(&self) -> Vec<u8> {
        table(&self.starts)
    }
}

impl PlannedRoute {
    fn new(request: &Request, proof: &Proof) -> Result<Self, Diagnostic> {
        let (start, totals) = (proof.schedule.start, proof.totals);
        let step = |step: &Step| {
            let (action, stop) = match step.activity {
                Activity::Drive => ("drive", String::new()),
                Activity::Wait => ("wait", String::new()),
                Activity::Stay(stop) => ("stay", request.stops[stop].name.clone()),
            };
            ItineraryStep {
                action,
                stop,
                start_utc: start.plus_s(step.times_s.start),
                end_utc: start.plus_s(step.times_s.end),
                duration_s: ((step.times_s.end - step.times_s.start) * 1e3).round() / 1e3,
                latitude_deg: step.place.latitude_deg,
                longitude_deg: step.place.longitude_deg,
                distance_m: step.odometer_m.end - step.odometer_m.start,
                steepest_deg: step.steepest_deg,
                lit_share: step.lit_share,
                charge: step.charge,
            }
        };
        Ok(Self {
            start,
            duration_s: totals.duration_s,
            distance_m: totals.distance_m,
            energy_wh: totals.energy_wh,
            steepest_deg: proof.steepest_deg,
            longest_dark_s: totals.longest_dark_s.unwrap_or_default(),
            lowest_charge: totals.lowest_charge,
            replays: proof.replays,
            itinerary: proof.steps.iter().map(step).collect(),
            geojson: proof.schedule.geojson(request)?,
        })
    }

    /// The itinerary as CSV.
    pub fn itinerary_csv(&self) -> Vec<u8> {
        table(&self.itinerary)
    }
}

impl fmt::Display for PlannedRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waits = self.itinerary.iter().filter(|step| step.action == "wait");
        let [taken, waited, dark] =
            [self.duration_s, waits.fold(0.0, |sum_s, step| sum_s + step.duration_s), self.longest_dark_s]
                .map(format_duration);
        writeln!(f, "{:.0} m in {taken} from {}, with {waited} of waiting", self.distance_m, self.start)?;
        write!(
            f,
            "In replay {}: steepest {:.1} degrees, longest night {dark}",
            self.replays, self.steepest_deg
        )?;
        if let Some(charge) = self.lowest_charge {
            write!(f, ", lowest charge {:.1}%", 100.0 * charge)?;
        }
        write!(f, ", {:.0} Wh drawn", self.energy_wh)
    }
}

fn table(rows: &[impl Serialize]) -> Vec<u8> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    // Flat rows cannot fail to be written to memory.
    rows.iter().for_each(|row| _ = csv.serialize(row));
    csv.into_inner().unwrap_or_default()
}
