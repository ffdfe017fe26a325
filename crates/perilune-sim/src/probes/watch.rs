//! Keeps each probe's log as the probe stands, drives or flies.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glam::DVec3;

use super::{Probe, ProbeLog, Vantage};
use crate::{
    Agenda, Cause, Clock, GridId, Instant, Mission, PrimRef, Run, RuntimeFaults, SitePose, TimeBase,
    Warnings, spacecraft::Whereabouts,
};

/// A probe that moves on world time is seen from a new place at most this often.
const RELOCATE_TICKS: u64 = 15;
/// And only once it is this far from the last one.
const RELOCATE_M: f64 = 0.05;
/// A probe aboard a spacecraft is looked at this often, in celestial time.
const FLYING_STEP_S: f64 = 60.0;

/// Where a probe's log sees the sky from.
#[derive(Component)]
pub(super) enum Watch {
    /// One place, since a tick. The events of the whole stay are found when it ends.
    Staying { point_m: DVec3, since: u64, view: Box<Vantage> },
    /// Wherever its spacecraft is, at the points of a grid.
    Flying(GridId),
}

pub(super) fn begin(
    mut commands: Commands,
    probes: Query<(Entity, &SitePose), Added<Probe>>,
    whereabouts: Whereabouts,
    clock: Res<Clock>,
    mut agenda: ResMut<Agenda>,
) {
    for (entity, pose) in &probes {
        let watch = if whereabouts.is_aboard(entity) {
            Watch::Flying(agenda.every(&clock, TimeBase::Celestial, FLYING_STEP_S))
        } else {
            Watch::Staying { point_m: pose.now.pose.translation, since: clock.world.ticks(), view: default() }
        };
        let mut log = ProbeLog::default();
        log.resume_at(clock.elapsed_s(), clock.epoch());
        commands.entity(entity).insert((watch, log));
    }
}

/// Ends the stay of each probe that has moved on.
pub(super) fn follow(
    mut probes: Query<(&PrimRef, &SitePose, &mut Watch, &mut ProbeLog)>,
    (mission, clock, run): (Res<Mission>, Res<Clock>, Res<Run>),
    mut faults: ResMut<RuntimeFaults>,
) {
    let tick = clock.world.ticks();
    for (prim, pose, mut watch, mut log) in &mut probes {
        let Watch::Staying { point_m, since, view } = &mut *watch else { continue };
        // Once it rests, the next step may be a day long.
        let due = tick >= *since + RELOCATE_TICKS || pose.before == pose.now.pose;
        if !due || point_m.distance(pose.now.pose.translation) < RELOCATE_M {
            continue;
        }
        if let Some(lookout) = view.at(&mission, *point_m)
            && let Err(error) = log.extend(lookout, &mission.ephemeris, run.counted_s(&clock))
        {
            faults.raise(&clock, &prim.path, error);
        }
        (*point_m, *since) = (pose.now.pose.translation, tick);
    }
}

/// Brings logs up to an instant: a flying probe's at its grid, and all at a jump and at the end.
pub(super) fn visit(
    mut probes: Query<(Entity, &PrimRef, &mut Watch, &mut ProbeLog)>,
    whereabouts: Whereabouts,
    (mission, clock, instant): (Res<Mission>, Res<Clock>, Res<Instant>),
    (mut faults, mut warnings): (ResMut<RuntimeFaults>, ResMut<Warnings>),
) {
    let closing = matches!(instant.cause, Cause::BeforeJump | Cause::End);
    let mut warned: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (entity, prim, mut watch, mut log) in &mut probes {
        match &mut *watch {
            _ if instant.cause == Cause::AfterJump => log.resume_at(instant.elapsed_s, instant.epoch()),
            Watch::Flying(grid) if closing || instant.is_due(*grid) => {
                let seen_at = |epoch| {
                    let sky = mission.ephemeris.sample(epoch).ok()?;
                    let point_m = whereabouts.pose(entity, &sky, instant.share).translation;
                    Vantage::default().at(&mission, point_m)?.conditions(&sky)
                };
                log.extend_flying(seen_at, instant.elapsed_s);
            }
            Watch::Staying { point_m, view, .. } if closing => {
                let Some(lookout) = view.at(&mission, *point_m) else { continue };
                if let Err(error) = log.extend(lookout, &mission.ephemeris, instant.elapsed_s) {
                    faults.raise(&clock, &prim.path, error);
                }
                if let Some(warning) = lookout.warning() {
                    warned.entry(warning).or_default().push(&prim.path);
                }
            }
            _ => {}
        }
    }
    for (warning, mut paths) in warned {
        paths.sort_unstable();
        warnings.push(format!("{}: {warning}", paths.join(", ")));
    }
}
