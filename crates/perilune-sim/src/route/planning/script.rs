//! `plan_route`, by which a script plans from the present moment.

use bevy::prelude::World;
use perilune_frames::{Code, Diagnostic, LatLon};
use perilune_planner::Rules;
use perilune_sky::parse_duration;
use perilune_survey::route::Waypoint;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{DEFAULT_MAX_SLOPE_DEG, Planned, Trip, plan};

/// Places are `[latitude, longitude]`, and times are durations such as `"6h"`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::route) struct Fields {
    to: Vec<[f64; 2]>,
    duration: String,
    speed_mps: Option<f64>,
    #[serde(default)]
    stays: Vec<String>,
    #[serde(default)]
    stay_loads: Vec<String>,
    #[serde(default)]
    round_trip: bool,
    max_slope_deg: Option<f64>,
    max_dark: Option<String>,
    #[serde(default)]
    need_earth: bool,
    min_charge: Option<f64>,
    /// The corners of each polygon.
    #[serde(default)]
    keep_out: Vec<Vec<[f64; 2]>>,
    minimise: Option<String>,
}

pub(in crate::route) fn query(
    world: &mut World,
    (path, fields): (String, Fields),
) -> Result<Value, Diagnostic> {
    let invalid = |field: &str, problem: &dyn std::fmt::Display| {
        Diagnostic::new(Code::InvalidValue, format!("`{field}`: {problem}"))
    };
    let seconds = |field, text: &String| parse_duration(text).map_err(|error| invalid(field, &error));
    let places = |field, pairs: &[[f64; 2]]| {
        let place = |([latitude_deg, longitude_deg], number): (&[f64; 2], usize)| {
            LatLon::new(*latitude_deg, *longitude_deg)
                .map_err(|error| invalid(field, &format_args!("point {number}: {error}")))
        };
        pairs.iter().zip(1..).map(place).collect::<Result<Vec<_>, _>>()
    };
    let rules = Rules {
        max_slope_deg: fields.max_slope_deg.unwrap_or(DEFAULT_MAX_SLOPE_DEG),
        max_dark_s: fields.max_dark.as_ref().map(|text| seconds("max_dark", text)).transpose()?,
        need_earth: fields.need_earth,
        min_charge: fields.min_charge,
        keep_out: fields
            .keep_out
            .iter()
            .map(|ring| Ok(vec![places("keep_out", ring)?]))
            .collect::<Result<_, Diagnostic>>()?,
    };
    let trip = Trip {
        vehicle: path,
        stops: places("to", &fields.to)?,
        stays_s: fields.stays.iter().map(|text| seconds("stays", text)).collect::<Result<_, _>>()?,
        stay_loads: fields.stay_loads,
        is_round_trip: fields.round_trip,
        speed_mps: fields.speed_mps,
        duration_s: seconds("duration", &fields.duration)?,
        rules,
        objective: fields.minimise.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
        starts: Vec::new(),
        wants_backdrop: false,
    };
    let Planned { request, findings } = plan(world, trip, &|_| true)?;
    let proof = match findings.route {
        Ok(proof) => proof,
        Err(why) => return Ok(json!({ "found": false, "why": why.to_string() })),
    };
    let waypoint = |Waypoint { place, epoch, name, loads_on, .. }: &Waypoint| {
        let time = epoch.map(|epoch| epoch.to_string());
        json!({ "latitude_deg": place.latitude_deg, "longitude_deg": place.longitude_deg, "time": time, "name": name, "on": loads_on })
    };
    Ok(json!({
        "found": true,
        "why": "",
        "waypoints": proof.schedule.route(&request)?.waypoints().iter().map(waypoint).collect::<Vec<_>>(),
        "duration_s": proof.totals.duration_s,
        "distance_m": proof.totals.distance_m,
        "energy_wh": proof.totals.energy_wh,
        "lowest_charge": proof.totals.lowest_charge,
        "longest_dark_s": proof.totals.longest_dark_s,
        "steepest_deg": proof.steepest_deg,
        "warnings": findings.warnings.iter().map(Diagnostic::to_string).collect::<Vec<_>>(),
    }))
}
