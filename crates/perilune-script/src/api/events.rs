//! Waiting for the sky. An event's time is found ahead by root finding, so the ticks before it are idle.

use std::sync::Arc;

use bevy::prelude::World;
use glam::DVec3;
use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use perilune_sim::{Clock, Mission, PrimIndex, PrimParent, SitePose, Sky, TICK_S, route::Traverse};
use perilune_sky::Epoch;
use perilune_survey::{Conditions, EventKind, Lookout};
use rhai::{Dynamic, Engine, Map};

use super::waiting::Waiter;
use crate::{limits, lockstep::Answer};

const EVENTS: [(&str, EventKind); 5] = [
    ("sunrise", EventKind::Sunrise),
    ("sunset", EventKind::Sunset),
    ("earthrise", EventKind::Earthrise),
    ("earthset", EventKind::Earthset),
    ("eclipse", EventKind::EclipseBegins),
];

const DAY_S: f64 = 86_400.0;
/// A search looks this far at a time, as most events are near.
const SEARCH_STEP_S: f64 = 5.0 * DAY_S;
/// A prim that has gone further than this needs a new forecast.
const MOVED_M: f64 = 0.05;
/// A prim on the move has no forecast, and is looked at this many ticks apart.
const MOVING_TICKS: f64 = 15.0;
/// But no more than this many celestial seconds apart, which is how often one on a route is looked at.
const MOVING_STEP_S: f64 = 60.0;

pub(super) fn names() -> impl Iterator<Item = String> {
    EVENTS.iter().map(|(name, _)| format!("wait_for_{name}")).chain(["next_event".to_owned()])
}

/// A prim's view of the sky at one moment.
struct Observation {
    lookout: Arc<Lookout>,
    point_m: DVec3,
    is_moving: bool,
    /// Whether a route has yet to take it anywhere.
    is_under_way: bool,
    conditions: Conditions,
    clock: Clock,
}

fn site_pose(world: &World, path: &str) -> Result<SitePose, Diagnostic> {
    Ok(world.get::<SitePose>(world.resource::<PrimIndex>().require(path)?).copied().unwrap_or_default())
}

/// Whether the epoch was set between two readings of the clock.
fn has_jumped(before: &Clock, after: &Clock) -> bool {
    let origin_s = |clock: &Clock| clock.epoch().et_s() - clock.elapsed_s();
    (origin_s(after) - origin_s(before)).abs() > 1e-3
}

impl Observation {
    fn begin(world: &World, path: &str) -> Result<Self, Diagnostic> {
        let (mission, now) = (world.resource::<Mission>(), site_pose(world, path)?.now);
        let no_sky = || {
            Diagnostic::new(Code::Missing, "this scene has no sky; set perilune:site:latitude and :longitude")
        };
        let point_m = now.pose.translation;
        let lookout = mission.lookout(point_m).ok_or_else(no_sky)?;
        let conditions = lookout.conditions(world.resource::<Sky>()).ok_or_else(no_sky)?;
        let clock = *world.resource::<Clock>();
        let prim = world.resource::<PrimIndex>().get(path);
        let mut lineage = std::iter::successors(prim, |link| Some(world.get::<PrimParent>(*link)?.0));
        let is_under_way = lineage
            .find_map(|link| world.get::<Traverse>(link)?.end())
            .is_some_and(|end| end > clock.epoch());
        let is_moving = is_under_way || now.velocity.length() * MOVING_TICKS * TICK_S > MOVED_M;
        Ok(Self { lookout, point_m, is_moving, is_under_way, conditions, clock })
    }

    /// When the event next happens, if the prim stays where it is.
    fn forecast(&self, world: &World, kind: EventKind) -> Result<Option<Epoch>, Diagnostic> {
        let (ephemeris, mut from) = (&world.resource::<Mission>().ephemeris, self.clock.epoch());
        let earlier = |a: Epoch, b: Epoch| if a < b { a } else { b };
        let end = earlier(from.plus_s(limits::EVENT_SEARCH_DAYS * DAY_S), ephemeris.span().1);
        while from < end {
            let to = earlier(from.plus_s(SEARCH_STEP_S), end);
            if let Some(event) =
                self.lookout.events(ephemeris, from, to)?.iter().find(|event| event.kind == kind)
            {
                return Ok(Some(event.epoch));
            }
            from = to;
        }
        Ok(None)
    }

    /// Says when the prim has left, or the epoch has jumped.
    fn staleness_test(&self, path: String) -> impl Fn(&World) -> bool + Send + use<> {
        let (point_m, began) = (self.point_m, self.clock);
        move |world| {
            !site_pose(world, &path).is_ok_and(|pose| pose.now.pose.translation.distance(point_m) <= MOVED_M)
                || has_jumped(&began, world.resource::<Clock>())
        }
    }
}

fn ask<T: Send + 'static>(
    waiter: &Waiter,
    path: &str,
    question: impl FnOnce(&World, Observation) -> Result<T, Diagnostic> + Send + 'static,
) -> Answer<T> {
    let path = path.to_owned();
    let answer = waiter.session.call(move |world| question(world, Observation::begin(world, &path)?))?;
    Ok(answer.map_err(|error| error.to_string())?)
}

/// Waits until the first tick at or after the event, and gives the event's own time.
fn wait_for_event(waiter: &Waiter, path: &str, kind: EventKind) -> Answer<String> {
    let mut before: Option<(Clock, Conditions)> = None;
    let mut give_up_s = None;
    loop {
        let (observation, happened, forecast) = ask(waiter, path, move |world, observation| {
            // A jump from night to day is no sunrise.
            let happened = before.is_some_and(|(clock, conditions)| {
                !has_jumped(&clock, &observation.clock)
                    && conditions.events_to(observation.conditions).any(|seen| seen == kind)
            });
            let forecast =
                if happened || observation.is_moving { None } else { observation.forecast(world, kind)? };
            Ok((observation, happened, forecast))
        })?;
        let (now, now_s) = (observation.clock.epoch(), observation.clock.elapsed_s());
        let give_up_s = *give_up_s.get_or_insert(now_s + limits::EVENT_SEARCH_DAYS * DAY_S);
        match forecast {
            _ if happened => return Ok(now.to_string()),
            Some(epoch) => {
                waiter
                    .until_elapsed(now_s + epoch.since_s(now), observation.staleness_test(path.to_owned()))?;
                let is_stale = observation.staleness_test(path.to_owned());
                if !waiter.session.call(move |world| is_stale(world))? {
                    return Ok(epoch.to_string());
                }
            }
            None if observation.is_moving && now_s < give_up_s => {
                let ticks_s = MOVING_TICKS * TICK_S * observation.clock.celestial.rate();
                let pause_s = if observation.is_under_way {
                    MOVING_STEP_S
                } else {
                    ticks_s.clamp(TICK_S, MOVING_STEP_S)
                };
                waiter.until_elapsed(now_s + pause_s, |_| false)?;
            }
            None => {
                let days = limits::EVENT_SEARCH_DAYS;
                return Err(format!(
                    "{path} has no {kind} within {days} days; ask next_event() before waiting"
                )
                .into());
            }
        }
        before = Some((observation.clock, observation.conditions));
    }
}

fn next_event(waiter: &Waiter, path: &str, name: &str) -> Answer<Dynamic> {
    let Some(&(_, kind)) = EVENTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) else {
        return Err(
            format!("`{name}` is not an event{}", did_you_mean(name, EVENTS.map(|(name, _)| name))).into()
        );
    };
    let (now, forecast) = ask(waiter, path, move |world, observation| {
        Ok((observation.clock.epoch(), observation.forecast(world, kind)?))
    })?;
    Ok(forecast.map_or(Dynamic::UNIT, |epoch| {
        let fields = [
            ("utc", epoch.to_string().into()),
            ("et_s", epoch.et_s().into()),
            ("in_s", epoch.since_s(now).into()),
        ];
        fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
    }))
}

pub(super) fn register(engine: &mut Engine, waiter: &Waiter) {
    for (name, kind) in EVENTS {
        let waiter = waiter.clone();
        engine.register_fn(format!("wait_for_{name}"), move |path: &str| wait_for_event(&waiter, path, kind));
    }
    let waiter = waiter.clone();
    engine.register_fn("next_event", move |path: &str, event: &str| next_event(&waiter, path, event));
}
