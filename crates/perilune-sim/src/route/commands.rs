//! The commands that put a prim on a route and take it off, and the function that asks after it.

use bevy::prelude::*;
use perilune_core::{Cause, Clock, PrimIndex, PrimParent, PrimRef, TypedCommand, refresh_signals, visit_now};
use perilune_frames::{Code, Diagnostic, LatLon, text::did_you_mean};
use perilune_survey::route::{Route, Waypoint};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Value, json};

use super::{
    RouteState, Traverse,
    authoring::SPEED,
    handover::{self, Journey},
    visits,
};

/// The fields of a waypoint in a script.
const FIELDS: [&str; 8] = ["latitude_deg", "longitude_deg", "time", "speed_mps", "halt", "name", "on", "off"];

/// Sends a prim along a route from where it stands, in place of any that it has. Its bodies are taken from
/// physics, and go along as they are.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct FollowRoute {
    /// The path of the prim, or of any prim in one that has followed a route.
    pub path: String,
    /// The places to pass. A script gives each as `[latitude, longitude]`, or as a map.
    #[serde(deserialize_with = "waypoints")]
    pub waypoints: Vec<Waypoint>,
    /// The speed over the map, per celestial second: `perilune:route:speed` unless given.
    pub speed_mps: Option<f64>,
}

impl FollowRoute {
    /// The command for a prim and its waypoints, which need a speed unless they have times.
    pub fn new(path: impl Into<String>, waypoints: Vec<Waypoint>, speed_mps: Option<f64>) -> Self {
        Self { path: path.into(), waypoints, speed_mps }
    }
}

impl TypedCommand for FollowRoute {
    const NAME: &'static str = "FollowRoute";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        if let Some(speed_mps) =
            self.speed_mps.filter(|speed_mps| !(*speed_mps > 0.0 && speed_mps.is_finite()))
        {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("`speed_mps` is {speed_mps}; give one above 0"),
            ));
        }
        put_on_route(world, &self.path, |world, entity, prim| {
            let speed_mps = self.speed_mps.or(prim.number(SPEED)?);
            Journey::from_here(world, entity, prim, Route::new(self.waypoints)?, speed_mps)
        })
    }
}

/// Sends the prim at `path` on the journey that `lay` makes for it. After an error nothing has changed.
pub(super) fn put_on_route(
    world: &mut World,
    path: &str,
    lay: impl FnOnce(&World, Entity, &PrimRef) -> Result<Journey, Diagnostic>,
) -> Result<(), Diagnostic> {
    let (entity, prim) = find(world, path)?;
    let is_new = !world.entity(entity).contains::<Traverse>();
    let fresh = is_new.then(|| handover::prepare(world, entity, &prim)).transpose()?;
    let journey = lay(world, entity, &prim)?;
    between_nodes(world, |world| {
        if let Some(mut traverse) = fresh {
            traverse.register(&mut world.resource_mut(), &prim.path);
            world.entity_mut(entity).insert(traverse);
        }
        journey.embark(world, entity);
    });
    Ok(())
}

/// Takes a prim off its route where it stands. Its bodies go back to physics, at rest and braked.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct LeaveRoute {
    /// The path of the prim that follows the route, or of any prim in it.
    pub path: String,
}

impl LeaveRoute {
    /// The command for the prim at `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into() }
    }
}

impl TypedCommand for LeaveRoute {
    const NAME: &'static str = "LeaveRoute";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (entity, _) = find(world, &self.path)?;
        world.get::<Traverse>(entity).and_then(Traverse::aboard).ok_or_else(|| no_route(&self.path))?;
        between_nodes(world, |world| handover::disembark(world, entity));
        Ok(())
    }
}

/// Sends a prim that has left its route, or has been stopped on it, to its next waypoint and on from there.
/// It keeps its speeds and the lengths of its halts.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct ResumeRoute {
    /// The path of the prim that followed the route, or of any prim in it.
    pub path: String,
}

impl ResumeRoute {
    /// The command for the prim at `path`.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into() }
    }
}

impl TypedCommand for ResumeRoute {
    const NAME: &'static str = "ResumeRoute";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let ((entity, prim), epoch) = (find(world, &self.path)?, world.resource::<Clock>().epoch());
        let traverse = world.get::<Traverse>(entity).ok_or_else(|| no_route(&self.path))?;
        let distance_m = match traverse.progress(epoch) {
            Some((_, progress)) if progress.is_stopped => Some(progress.of(|station| station.distance_m)),
            Some(_) => return Ok(()),
            None => traverse.left_at_m,
        };
        let (journey, distance_m) =
            traverse.journey.as_ref().zip(distance_m).ok_or_else(|| no_route(&self.path))?;
        let journey = journey.resumed(world, entity, &prim, distance_m)?;
        between_nodes(world, |world| journey.embark(world, entity));
        Ok(())
    }
}

/// Makes a change, after the instruments have counted all that came before and before they start afresh.
fn between_nodes(world: &mut World, change: impl FnOnce(&mut World)) {
    visit_now(world, Cause::BeforeEdit);
    change(world);
    visit_now(world, Cause::BeforeEdit);
}

/// The prim at `path` or, if that lies in one that follows routes, that one.
fn find(world: &World, path: &str) -> Result<(Entity, PrimRef), Diagnostic> {
    let named = world.resource::<PrimIndex>().require(path)?;
    let mut lineage = std::iter::successors(Some(named), |link| Some(world.get::<PrimParent>(*link)?.0));
    let entity = lineage.find(|link| world.entity(*link).contains::<Traverse>()).unwrap_or(named);
    Ok((entity, world.get::<PrimRef>(entity).cloned().ok_or_else(|| no_route(path))?))
}

fn no_route(path: &str) -> Diagnostic {
    let text = format!("{path} is on no route; set perilune:route:file, or send FollowRoute");
    Diagnostic::new(Code::WrongKind, &text).at_prim(path).worded(text)
}

fn waypoints<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Waypoint>, D::Error> {
    let numbered = Vec::<Value>::deserialize(deserializer)?.into_iter().zip(1..);
    numbered
        .map(|(value, number)| {
            waypoint(&value).map_err(|text| D::Error::custom(format!("point {number}: {text}")))
        })
        .collect()
}

fn waypoint(value: &Value) -> Result<Waypoint, String> {
    let angles = match value.as_array().map(Vec::as_slice) {
        Some([latitude, longitude]) => [latitude, longitude],
        _ => [&value[FIELDS[0]], &value[FIELDS[1]]],
    };
    let [Some(latitude_deg), Some(longitude_deg)] = angles.map(Value::as_f64) else {
        return Err(
            "it gives no place; write [latitude, longitude], or #{ latitude_deg, longitude_deg }".to_owned()
        );
    };
    let mut waypoint =
        Waypoint::at(LatLon::new(latitude_deg, longitude_deg).map_err(|error| error.to_string())?);
    for (field, value) in value.as_object().into_iter().flatten() {
        // The last two are there so that what `location` gives will serve.
        let is_place = [FIELDS[0], FIELDS[1], "height_m", "clearance_m"].contains(&field.as_str());
        if !is_place && !waypoint.set(field, value)? {
            return Err(format!("a waypoint has no field `{field}`{}", did_you_mean(field, FIELDS)));
        }
    }
    Ok(waypoint)
}

pub(super) fn query(world: &mut World, (path,): (String,)) -> Result<Value, Diagnostic> {
    let (entity, _) = find(world, &path)?;
    refresh_signals(world);
    let (traverse, epoch) =
        (world.get::<Traverse>(entity).ok_or_else(|| no_route(&path))?, world.resource::<Clock>().epoch());
    let (state, [speed_mps, odometer_m, remaining_m]) = (traverse.state(epoch), traverse.log.readings);
    let arrival = traverse
        .aboard()
        .and_then(|journey| journey.course.timetable.passages().last())
        .map(|last| last.arrival);
    let arrival = arrival.filter(|_| !matches!(state, RouteState::Stuck | RouteState::Flat));
    Ok(json!({
        "state": state,
        "detail": visits::detail(traverse, epoch),
        "speed_mps": speed_mps,
        "slip": traverse.progress(epoch).map_or(0.0, |(_, progress)| progress.effort().slip),
        "odometer_m": odometer_m,
        "remaining_m": remaining_m,
        "arrival": arrival.map(|arrival| arrival.to_string()),
        "remaining_s": arrival.map(|arrival| arrival.since_s(epoch).max(0.0)),
    }))
}
