//! What a route does at each instant: its events, its switches, its signals and its next appointment.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Agenda, Assemblies, Cause, Instant, Mission, PrimIndex, PrimPoses, Signals, SitePose};
use perilune_equipment::power::Load;
use perilune_frames::{AzEl, Geodetic, Pose};
use perilune_sky::Epoch;

use super::{RouteState, Traverse, handover::anchor, log::Entry};

/// Whether an instant is the same at any rate and with any rows, so that what is found there may be kept.
fn is_node(instant: &Instant) -> bool {
    instant.is_appointed() || !matches!(instant.cause, Cause::Due | Cause::Glance)
}

pub(super) fn advance(
    mut traverses: Query<&mut Traverse>,
    mut loads: Query<&mut Load>,
    (instant, index): (Res<Instant>, Res<PrimIndex>),
) {
    let (epoch, elapsed_s) = (instant.epoch(), instant.elapsed_s);
    for mut traverse in traverses.iter_mut().filter(|_| is_node(&instant)) {
        let traverse = &mut *traverse;
        let (state, halt, progress) = (traverse.state(epoch), traverse.halt(epoch), traverse.progress(epoch));
        let speed_mps = progress.map_or(0.0, |(_, progress)| progress.rate_of(|station| station.odometer_m));
        let effort = progress.map(|(_, progress)| progress.effort()).unwrap_or_default();
        let switches = progress.zip(halt).and_then(|((journey, _), halt)| journey.switches.get(&halt));
        let switches = switches.cloned().unwrap_or_default();

        let entry = Entry { elapsed_s, state, halt, speed_mps, slip: effort.slip };
        let mut log = std::mem::take(&mut traverse.log);
        match instant.cause {
            Cause::BeforeJump => log.break_off(epoch, elapsed_s),
            Cause::AfterJump => log.jump_to(entry),
            _ => log.note(entry, epoch, || detail(traverse, epoch)),
        }
        traverse.log = log;

        // Only as a halt begins or ends, so that a script can overrule it meanwhile.
        if switches != traverse.held {
            let released = traverse.held.iter().map(|(path, _)| (path, None));
            for (path, on) in released.chain(switches.iter().map(|(path, on)| (path, Some(*on)))) {
                index
                    .get(path)
                    .and_then(|load| loads.get_mut(load).ok())
                    .into_iter()
                    .for_each(|mut load| load.hold(on));
            }
            traverse.held = switches;
        }
    }
}

/// The name of the place that a vehicle stands at, or why it was stopped.
pub(super) fn detail(traverse: &Traverse, epoch: Epoch) -> String {
    let Some((journey, progress)) = traverse.progress(epoch) else { return String::new() };
    let waypoints = journey.course.timetable.passages()[progress.ends[0].passage].waypoints.clone();
    let named =
        journey.route.waypoints()[waypoints.clone()].iter().find(|waypoint| !waypoint.name.is_empty());
    match (traverse.state(epoch), &journey.course.impasse, named) {
        (RouteState::Driving, ..) => String::new(),
        (RouteState::Flat, ..) => "its battery is empty".to_owned(),
        (RouteState::Stuck, Some((_, why)), _) => why.clone(),
        (.., Some(waypoint)) => waypoint.name.clone(),
        _ if waypoints.is_empty() => "its start".to_owned(),
        _ => format!("point {}", waypoints.start + 1),
    }
}

pub(super) fn publish(
    mut traverses: Query<(Entity, &mut Traverse)>,
    (instant, mission, assemblies, poses): (Res<Instant>, Res<Mission>, Res<Assemblies>, PrimPoses),
    mut signals: ResMut<Signals>,
) {
    let Some(site) = mission.site else { return };
    let epoch = instant.epoch();
    for (entity, mut traverse) in &mut traverses {
        let (body, offset) =
            if traverse.aboard().is_some() { (entity, Pose::IDENTITY) } else { anchor(&assemblies, entity) };
        let pose = site.pose * (poses.pose(body, &instant.sky, instant.share) * offset);
        let footprint = pose * traverse.stance.offset.inverse();
        let Geodetic { place, height_m } =
            Geodetic::from_position(pose.translation, mission.terrain.radius_m());
        let [ahead, up] = [DVec3::NEG_Z, DVec3::Y]
            .map(|axis| AzEl::from_local(place.local_axes().conjugate() * footprint.rotation * axis));
        let (tilt_deg, odometer_m) = (90.0 - up.elevation_deg, traverse.odometer_at_m(epoch, instant.share));
        let values =
            [place.latitude_deg, place.longitude_deg, height_m, ahead.azimuth_deg, tilt_deg, odometer_m];
        traverse.signals.iter().zip(values).for_each(|(signal, value)| signals.set(*signal, value));

        let on_course = traverse.progress(epoch).map(|(journey, progress)| {
            let whole_m = journey.course.stations.last().map_or(0.0, |last| last.odometer_m);
            [
                progress.rate_of(|station| station.odometer_m),
                whole_m - progress.of(|station| station.odometer_m),
            ]
        });
        let [speed_mps, remaining_m] = on_course.unwrap_or([0.0, traverse.log.readings[2]]);
        traverse.log.readings = [speed_mps, odometer_m, remaining_m];
        if on_course.is_some() && is_node(&instant) {
            traverse.log.worst_tilt_deg = traverse.log.worst_tilt_deg.max(tilt_deg);
        }
    }
}

/// Asks for a visit as the vehicle reaches its next station.
pub(super) fn appoint(
    traverses: Query<(Entity, &Traverse)>,
    instant: Res<Instant>,
    mut agenda: ResMut<Agenda>,
) {
    for (entity, traverse) in traverses.iter().filter(|_| is_node(&instant)) {
        let going = traverse.progress(instant.epoch()).filter(|(_, progress)| !progress.is_stopped);
        let next = going.and_then(|(journey, progress)| journey.course.stations.get(progress.reached));
        agenda.appoint(entity, next.map(|next| instant.elapsed_s + next.epoch.since_s(instant.epoch())));
    }
}

/// Keeps the odometer of a vehicle that is off its route.
pub(super) fn count_free_travel(
    mut traverses: Query<(Entity, &mut Traverse)>,
    poses: Query<&SitePose>,
    assemblies: Res<Assemblies>,
) {
    for (entity, mut traverse) in traverses.iter_mut().filter(|(_, traverse)| traverse.aboard().is_none()) {
        let Ok(pose) = poses.get(anchor(&assemblies, entity).0) else { continue };
        traverse.last_step_m = pose.before.translation.distance(pose.now.pose.translation);
        traverse.odometer_m += traverse.last_step_m;
    }
}
