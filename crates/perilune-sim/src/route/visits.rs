//! What a route does at each instant: its events, its switches, its signals and its next appointment.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Agenda, Assemblies, Cause, Instant, Mission, PrimIndex, PrimPoses, Signals, SitePose};
use perilune_equipment::power::{Battery, Load, Supplies};
use perilune_frames::{AzEl, Geodetic, Pose};
use perilune_physics::Motors;
use perilune_sky::Epoch;

use super::{RouteState, Traverse, handover::anchor, log::Entry};

/// A battery that is nearly empty is looked at no more often than this.
const SOONEST_LOOK_S: f64 = 1.0;

/// Whether an instant is the same at any rate and with any rows, so that what is found there may be kept.
fn is_node(instant: &Instant) -> bool {
    instant.is_appointed() || !matches!(instant.cause, Cause::Due | Cause::Glance)
}

pub(super) fn advance(
    mut traverses: Query<&mut Traverse>,
    (mut loads, mut motors, supplies): (Query<&mut Load>, Query<&mut Motors>, Supplies),
    (instant, index): (Res<Instant>, Res<PrimIndex>),
) {
    let (epoch, elapsed_s) = (instant.epoch(), instant.elapsed_s);
    for mut traverse in traverses.iter_mut().filter(|_| is_node(&instant)) {
        let traverse = &mut *traverse;
        if let Some((journey, _)) = traverse.progress(epoch).filter(|(_, progress)| progress.is_moving)
            && journey.draws.iter().any(|draw| supplies.of(draw.motors).is_some_and(Battery::is_empty))
        {
            journey.course.run_flat(epoch);
        }
        let (state, halt, progress) = (traverse.state(epoch), traverse.halt(epoch), traverse.progress(epoch));
        let speed_mps = progress.map_or(0.0, |(_, progress)| progress.rate_of(|station| station.odometer_m));
        let effort = progress.map(|(_, progress)| progress.effort()).unwrap_or_default();
        let switches = progress.zip(halt).and_then(|((journey, _), halt)| journey.switches.get(&halt));
        let switches = switches.cloned().unwrap_or_default();

        let mut motor_w = 0.0;
        for draw in traverse.journey.iter().flat_map(|journey| &journey.draws) {
            let is_driving = state == RouteState::Driving;
            let power_w = if is_driving { draw.power_w(effort.shaft_j_per_m * speed_mps) } else { 0.0 };
            motors.get_mut(draw.motors).into_iter().for_each(|mut it| it.set_route_w(elapsed_s, power_w));
            motor_w += power_w;
        }

        let entry = Entry { elapsed_s, state, halt, speed_mps, slip: effort.slip, motor_w };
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

/// Asks for a visit as the vehicle reaches its next station, or sooner if its battery could be empty by then.
pub(super) fn appoint(
    traverses: Query<(Entity, &Traverse)>,
    (instant, supplies): (Res<Instant>, Supplies),
    mut agenda: ResMut<Agenda>,
) {
    for (entity, traverse) in traverses.iter().filter(|_| is_node(&instant)) {
        let going = traverse.progress(instant.epoch()).filter(|(_, progress)| !progress.is_stopped);
        let after_s = going.and_then(|(journey, progress)| {
            let station_s = journey.course.stations.get(progress.reached)?.epoch.since_s(instant.epoch());
            let draws = journey.draws.iter().filter(|_| progress.is_moving);
            let lasting_s = draws.filter_map(|draw| Some(supplies.of(draw.motors)?.endurance_s()));
            Some(lasting_s.fold(station_s, |soonest_s, lasting_s| soonest_s.min(lasting_s + SOONEST_LOOK_S)))
        });
        agenda.appoint(entity, after_s.map(|after_s| instant.elapsed_s + after_s));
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
