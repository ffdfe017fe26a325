//! Keeps each probe's log as the probe stands, drives or flies.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_core::{
    Agenda, Cause, Clock, Extremes, GridId, Instant, Mission, MovementTracker, PrimPoses, PrimRef, Run,
    RuntimeFaults, TimeBase, Tolerance, Warnings,
};
use perilune_frames::Diagnostic;

use super::{Probe, ProbeLog};
use crate::Vantage;

/// A probe aboard a spacecraft is looked at this often, in celestial time.
const FLYING_STEP_S: f64 = 60.0;
/// One on a route is looked at this often, and at the end of each stage.
const ROUTE_STEP_S: f64 = 300.0;

/// Where a probe's log sees the sky from.
#[derive(Component)]
pub(super) enum Watch {
    /// One place. The events of the whole stay are found when it ends.
    Staying { place: MovementTracker, view: Box<Vantage> },
    /// Wherever its spacecraft is, at the points of a grid.
    Flying(GridId),
    /// Wherever its route has it, at the points of a grid and between stages.
    OnRoute { grid: GridId, view: Box<Vantage> },
}

impl Watch {
    fn new(entity: Entity, poses: &PrimPoses, clock: &Clock, agenda: &mut Agenda) -> Self {
        if poses.is_flying(entity) {
            Self::Flying(agenda.every(clock, TimeBase::Celestial, FLYING_STEP_S))
        } else if poses.is_aboard(entity) {
            Self::OnRoute { grid: agenda.every(clock, TimeBase::Celestial, ROUTE_STEP_S), view: default() }
        } else {
            let place = MovementTracker::new(entity, poses, Tolerance::Position, clock.world.ticks());
            Self::Staying { place, view: default() }
        }
    }
}

pub(super) fn begin(
    mut commands: Commands,
    probes: Query<Entity, Added<Probe>>,
    poses: PrimPoses,
    clock: Res<Clock>,
    mut agenda: ResMut<Agenda>,
) {
    for entity in &probes {
        let watch = Watch::new(entity, &poses, &clock, &mut agenda);
        let mut log = ProbeLog::default();
        log.resume_at(clock.elapsed_s(), clock.epoch());
        commands.entity(entity).insert((watch, log));
    }
}

/// Ends the stay of each probe that has moved on.
pub(super) fn follow(
    mut probes: Query<(&PrimRef, &Probe, &mut Watch, &mut ProbeLog)>,
    poses: PrimPoses,
    (mission, clock, run): (Res<Mission>, Res<Clock>, Res<Run>),
    (mut faults, mut extremes): (ResMut<RuntimeFaults>, ResMut<Extremes>),
) {
    let tick = clock.world.ticks();
    for (prim, probe, mut watch, mut log) in &mut probes {
        let Watch::Staying { place, view } = &mut *watch else { continue };
        if !place.needs_sample(&poses, tick) {
            continue;
        }
        let note = |reading| probe.include(&mut extremes, reading);
        if let Some(lookout) = view.at(&mission, place.held().translation)
            && let Err(error) = log.extend(lookout, &mission.ephemeris, run.counted_s(&clock), note)
        {
            faults.raise(&clock, &prim.path, error);
        }
        *place = MovementTracker::new(place.entity(), &poses, Tolerance::Position, tick);
    }
}

/// Brings logs up to an instant: a flying probe's at its grid, and all at a jump and at the end.
pub(super) fn visit(
    mut probes: Query<(Entity, &PrimRef, &Probe, &mut Watch, &mut ProbeLog)>,
    poses: PrimPoses,
    (mission, clock, instant): (Res<Mission>, Res<Clock>, Res<Instant>),
    (mut faults, mut warnings): (ResMut<RuntimeFaults>, ResMut<Warnings>),
    (mut agenda, mut extremes): (ResMut<Agenda>, ResMut<Extremes>),
) {
    let closing = matches!(instant.cause, Cause::BeforeJump | Cause::End);
    let mut warned: BTreeMap<String, (Diagnostic, Vec<&str>)> = BTreeMap::new();
    for (entity, prim, probe, mut watch, mut log) in &mut probes {
        // A vehicle takes to a route, or leaves one, between two visits at the same instant.
        let changes_over = matches!(*watch, Watch::OnRoute { .. }) != poses.vehicle(entity).is_some();
        match &mut *watch {
            _ if instant.cause == Cause::AfterJump => log.resume_at(instant.elapsed_s, instant.epoch()),
            Watch::Flying(grid) if closing || instant.is_due(*grid) => {
                let seen_at = |epoch| {
                    let sky = mission.ephemeris.sample(epoch).ok()?;
                    let point_m = poses.pose(entity, &sky, instant.share).translation;
                    Vantage::default().at(&mission, point_m)?.conditions(&sky)
                };
                log.extend_flying(seen_at, instant.elapsed_s);
            }
            Watch::OnRoute { grid, view } if instant.is_node(*grid) => {
                let seen_at = |epoch| {
                    let point_m = poses.pose_on_route(entity, epoch)?.translation;
                    let lookout = view.along(&mission, point_m, poses.stage(entity, epoch))?;
                    lookout.conditions(&mission.ephemeris.sample(epoch).ok()?)
                };
                log.extend_flying(seen_at, instant.elapsed_s);
                let last =
                    poses.pose_on_route(entity, instant.epoch()).filter(|_| instant.cause == Cause::End);
                if let Some(warning) = last.and_then(|pose| view.at(&mission, pose.translation)?.diagnostic())
                {
                    warned.entry(warning.to_string()).or_insert((warning, Vec::new())).1.push(&prim.path);
                }
            }
            Watch::Staying { place, view } if closing || changes_over => {
                let Some(lookout) = view.at(&mission, place.held().translation) else { continue };
                let note = |reading| probe.include(&mut extremes, reading);
                if let Err(error) = log.extend(lookout, &mission.ephemeris, instant.elapsed_s, note) {
                    faults.raise(&clock, &prim.path, error);
                }
                if let Some(warning) = lookout.diagnostic() {
                    warned.entry(warning.to_string()).or_insert((warning, Vec::new())).1.push(&prim.path);
                }
            }
            _ => {}
        }
        if changes_over {
            *watch = Watch::new(entity, &poses, &clock, &mut agenda);
        }
    }
    for (warning, mut paths) in warned.into_values() {
        paths.sort_unstable();
        let line = format!("{}: {warning}", paths.join(", "));
        warnings.add(warning.at_prim(paths[0]).worded(line));
    }
}
