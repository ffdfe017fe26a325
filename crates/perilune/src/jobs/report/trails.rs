//! Where prims go during a run, for the report's map.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use glam::DVec3;
use perilune_sim::{
    Animated, Clock, Driven, PrimRef, Probe, Run, SceneLoaded, SitePose, Tick, TickSet, physics::Vehicle,
};
use perilune_survey::report::Trail;

const TICKS_BETWEEN_LOOKS: u64 = 10;
/// Shorter moves are a suspension settling, and add nothing to the distance.
const LEAST_STEP_M: f64 = 0.05;
const SHORTEST_TRAIL_M: f64 = 1.0;
/// Prims that start and end this close together are parts of one vehicle.
const VEHICLE_SIZE_M: f64 = 4.0;
/// A prim that goes farther from the site is in orbit, and off any map of it.
const FARTHEST_M: f64 = 200_000.0;
const MOST_POINTS: usize = 2048;
const MOST_TRAILS: usize = 8;

/// The paths so far of the prims that physics, animation or a probe marks as of interest.
#[derive(Resource, Default)]
pub(super) struct Trails {
    /// By the prim's place in the scene, which puts a prim before those that ride on it.
    by_prim: BTreeMap<(usize, Arc<str>), Recording>,
    next_tick: u64,
}

#[derive(Default)]
struct Recording {
    trail: Trail,
    latest_m: Option<DVec3>,
    spacing_m: f64,
    is_chassis: bool,
}

type MayMove = Or<(With<Driven>, With<Animated>, With<Probe>)>;

/// Makes a simulation keep the trails that its report will show.
pub(in crate::jobs) fn record(app: &mut App) {
    app.init_resource::<Trails>()
        .add_systems(SceneLoaded, look)
        .add_systems(Tick, look.in_set(TickSet::Camera));
}

fn look(
    prims: Query<(&PrimRef, &SitePose, Has<Vehicle>), MayMove>,
    clock: Res<Clock>,
    run: Res<Run>,
    mut trails: ResMut<Trails>,
) {
    if clock.world.ticks() < trails.next_tick && !run.has_ended() {
        return;
    }
    trails.next_tick = clock.world.ticks() + TICKS_BETWEEN_LOOKS;
    for (prim, pose, is_chassis) in &prims {
        let recording = trails.by_prim.entry((prim.id.0, prim.path.clone())).or_default();
        recording.is_chassis = is_chassis;
        recording.add(pose.now.pose.translation);
    }
}

impl Trails {
    /// One trail for each vehicle that went somewhere.
    pub(super) fn finish(self) -> Vec<Trail> {
        let ends = |trail: &Trail| {
            [trail.points_m.first().copied(), trail.points_m.last().copied()].map(Option::unwrap_or_default)
        };
        let together = |a: &Trail, b: &Trail| {
            ends(a).into_iter().zip(ends(b)).all(|(a, b)| a.distance(b) < VEHICLE_SIZE_M)
        };
        // The first of a vehicle's parts stands for it, and a file may list a wheel before the chassis.
        let mut recordings: Vec<_> = self.by_prim.into_iter().collect();
        recordings.sort_by_key(|(_, recording)| !recording.is_chassis);
        let mut kept: Vec<Trail> = Vec::new();
        for ((_, prim), Recording { mut trail, latest_m, .. }) in recordings {
            trail.points_m.extend(latest_m);
            let on_the_map = trail.points_m.iter().all(|point_m| point_m.length() < FARTHEST_M);
            let wanted = on_the_map && trail.length_m >= SHORTEST_TRAIL_M && kept.len() < MOST_TRAILS;
            if wanted && !kept.iter().any(|other| together(other, &trail)) {
                kept.push(Trail { prim: prim.to_string(), ..trail });
            }
        }
        kept
    }
}

impl Recording {
    fn add(&mut self, point_m: DVec3) {
        let step_m = self.latest_m.map(|latest_m| latest_m.distance(point_m));
        if step_m.is_some_and(|step_m| step_m < LEAST_STEP_M) {
            return;
        }
        self.latest_m = Some(point_m);
        self.trail.length_m += step_m.unwrap_or(0.0);
        let points_m = &mut self.trail.points_m;
        if points_m.last().is_none_or(|last_m| last_m.distance(point_m) >= self.spacing_m) {
            points_m.push(point_m);
        }
        if points_m.len() > MOST_POINTS {
            *points_m = points_m.iter().copied().step_by(2).collect();
            self.spacing_m = 2.0 * self.trail.length_m / MOST_POINTS as f64;
        }
    }
}
