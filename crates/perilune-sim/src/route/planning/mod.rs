//! Plans a route for a vehicle of a loaded scene, and proves it in a second simulation of that scene.

mod replay;
mod script;
mod vehicle;

use bevy::prelude::*;
use perilune_core::{Clock, Mission};
use perilune_frames::{Code, Diagnostic, LatLon, Setting};
use perilune_planner::{self as planner, Findings, Objective, Request, Rules, Stop};
use perilune_sky::Epoch;
use perilune_survey::raster::Progress;

pub(super) use self::script::query;
use self::{replay::Replay, vehicle::Vehicle};

/// The steepest slope that a route may touch, unless it is told another.
pub const DEFAULT_MAX_SLOPE_DEG: f64 = 20.0;

/// What is asked of a vehicle.
pub struct Trip {
    /// The path of its prim.
    pub vehicle: String,
    /// The places that it must reach, in order.
    pub stops: Vec<LatLon>,
    /// How long it stays: nothing, one time for all the stops, or one for each.
    pub stays_s: Vec<f64>,
    /// The loads that are switched on while it stays. A path that is not absolute counts from the vehicle.
    pub stay_loads: Vec<String>,
    /// Whether it comes back to where it stands.
    pub is_round_trip: bool,
    /// Its speed across the map: `perilune:route:speed` unless given.
    pub speed_mps: Option<f64>,
    /// The time allowed.
    pub duration_s: f64,
    /// What it must never do.
    pub rules: Rules,
    /// What it is to have least of.
    pub objective: Objective,
    /// The dates on which the scene may begin, in order. With none, it starts now, and as it now is.
    pub starts: Vec<Epoch>,
    /// Whether a report is to be drawn.
    pub wants_backdrop: bool,
}

/// What [`plan`] asked of the planner, and what that found.
pub struct Planned {
    /// The trip, with the vehicle as it was read from the scene.
    pub request: Request,
    /// The route, or why there is none. Its warnings include those of the vehicle and of the last replay.
    pub findings: Findings,
}

/// Plans a trip from where a vehicle stands in `world`, which it does not change.
pub fn plan(world: &World, trip: Trip, progress: Progress<'_>) -> Result<Planned, Diagnostic> {
    let (mission, vehicle) = (world.resource::<Mission>(), Vehicle::read(world, &trip)?);
    let stays_s = match trip.stays_s[..] {
        [] => vec![0.0; trip.stops.len()],
        [stay_s] => vec![stay_s; trip.stops.len()],
        _ if trip.stays_s.len() == trip.stops.len() => trip.stays_s,
        _ => {
            let (stays, stops) = (trip.stays_s.len(), trip.stops.len());
            let text = format!(
                "{} gives {stays} times, and {} {stops} stops; give one for all, or one for each",
                Setting::Stay,
                Setting::Stops
            );
            return Err(Diagnostic::new(Code::Conflict, text));
        }
    };
    if !trip.stay_loads.is_empty() && !stays_s.iter().any(|stay_s| *stay_s > 0.0) {
        let text = format!(
            "{} switches loads on during a stay, and there is none; give one with {}",
            Setting::StayLoads,
            Setting::Stay
        );
        return Err(Diagnostic::new(Code::Missing, text));
    }
    let stop = |name: String, place, stay_s: f64| {
        let (loads, load_w) = if stay_s > 0.0 { vehicle.stay_loads.clone() } else { Default::default() };
        Stop { name, place, stay_s, loads, load_w }
    };
    let numbered = trip.stops.iter().zip(stays_s).zip(1..);
    let mut stops: Vec<Stop> =
        numbered.map(|((place, stay_s), number)| stop(format!("stop {number}"), *place, stay_s)).collect();
    stops.extend(
        (trip.is_round_trip && !stops.is_empty()).then(|| stop("the start".to_owned(), vehicle.place, 0.0)),
    );

    let is_under_way = trip.starts.is_empty();
    let request = Request {
        vehicle: trip.vehicle,
        origin: vehicle.place,
        heading: is_under_way.then_some(vehicle.heading),
        stops,
        starts: if is_under_way { vec![world.resource::<Clock>().epoch()] } else { trip.starts },
        duration_s: trip.duration_s,
        speed_mps: vehicle.speed_mps,
        rules: trip.rules,
        objective: trip.objective,
        rover: vehicle.rover.clone(),
        wants_backdrop: trip.wants_backdrop,
    };
    let mut replay = Replay::new(world, &request, &vehicle, progress)?;
    let mut findings = planner::plan(&mission.terrain, &mission.ephemeris, &request, &mut replay, progress)?;
    findings.warnings.extend(vehicle.warnings.iter().cloned());
    findings.warnings.extend(replay.warnings().into_iter().filter(|_| findings.route.is_ok()));
    Ok(Planned { request, findings })
}
