//! Where prims go during a run, for the report's map and for the track.

mod path;

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use perilune_core::PoseSource;
use perilune_sim::{
    Animated, Cause, Clock, Driven, Instant, Mission, PrimPoses, PrimRef, Probe, Run, SimAppExt, SitePose,
    Tick, TickSet, Visit, VisitSet, physics::Vehicle, spacecraft::Spacecraft,
};

pub(super) use self::path::{Fix, Path};

/// A prim that goes farther from the site is off any map of it, and a spacecraft that does is in orbit.
pub(super) const FARTHEST_M: f64 = 200_000.0;
pub(super) const SHORTEST_TRAIL_M: f64 = 1.0;
const TICKS_BETWEEN_LOOKS: u64 = 10;
/// Prims that start and end this close together are parts of one thing.
const VEHICLE_SIZE_M: f64 = 4.0;

/// The paths so far of the prims that physics, a route, animation or a probe marks as of interest.
#[derive(Resource, Default)]
pub(super) struct Trails {
    /// By the prim's place in the scene, which puts a prim before those that ride on it.
    by_prim: BTreeMap<(usize, Arc<str>), Recording>,
    next_tick: u64,
}

#[derive(Default)]
struct Recording {
    path: Path,
    kind: Kind,
}

/// Of the prims that go together, the earliest kind stands for them all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// The main body of a wheeled vehicle.
    Chassis,
    /// A prim on a route or a trajectory.
    Carrier,
    #[default]
    Other,
    InOrbit,
}

type Roles = (Has<Vehicle>, Has<PoseSource>, Has<Spacecraft>);
type MayMove = Or<(With<Driven>, With<Animated>, With<Probe>, With<Vehicle>)>;

/// Makes a simulation keep trails.
pub(super) fn record(app: &mut App) {
    app.init_scene_resource::<Trails>()
        .add_systems(perilune_sim::SceneLoaded, look)
        .add_systems(Tick, look.in_set(TickSet::Camera))
        .add_systems(Visit, visit.in_set(VisitSet::Row).run_if(|instant: Res<Instant>| instant.is_watched()));
}

/// Follows what moves on world time.
fn look(
    prims: Query<(Entity, &PrimRef, &SitePose, Has<Vehicle>), MayMove>,
    (poses, clock, run): (PrimPoses, Res<Clock>, Res<Run>),
    mut trails: ResMut<Trails>,
) {
    let (elapsed_s, epoch) = (clock.elapsed_s(), clock.epoch());
    if clock.world.ticks() < trails.next_tick || elapsed_s > run.counted_s(&clock) {
        return;
    }
    trails.next_tick = clock.world.ticks() + TICKS_BETWEEN_LOOKS;
    for (_, prim, pose, is_chassis) in prims.iter().filter(|(entity, ..)| !poses.is_aboard(*entity)) {
        let kind = if is_chassis { Kind::Chassis } else { Kind::Other };
        trails.of(prim, kind).path.add(Fix { elapsed_s, epoch, point_m: pose.now.pose.translation });
    }
}

/// Follows what moves on celestial time, which may go far in one step, and ends every path with the run.
fn visit(
    prims: Query<(Entity, &PrimRef, Roles), MayMove>,
    (poses, instant, mission): (PrimPoses, Res<Instant>, Res<Mission>),
    mut trails: ResMut<Trails>,
) {
    for (entity, prim, (is_chassis, has_source, is_spacecraft)) in &prims {
        let is_aboard = poses.is_aboard(entity);
        let kind = match (is_chassis, has_source) {
            (true, _) => Kind::Chassis,
            // Each body that a route carries has a source too.
            (_, true) if poses.vehicle(entity).is_none_or(|vehicle| vehicle == entity) => Kind::Carrier,
            _ if is_aboard => continue,
            _ => Kind::Other,
        };
        if !is_aboard && instant.cause != Cause::End {
            continue;
        }
        let point_m = poses.pose(entity, &instant.sky, instant.share).translation;
        let (fix, recording) =
            (Fix { elapsed_s: instant.elapsed_s, epoch: instant.epoch(), point_m }, trails.of(prim, kind));
        if recording.kind == Kind::InOrbit || (is_spacecraft && point_m.length() > FARTHEST_M) {
            *recording = Recording { kind: Kind::InOrbit, ..default() };
        } else if is_aboard {
            recording.path.trace_to(fix, &|epoch| {
                let sky = mission.ephemeris.sample(epoch).ok()?;
                Some(poses.pose(entity, &sky, instant.share).translation)
            });
        } else {
            recording.path.add(fix);
        }
    }
}

impl Trails {
    fn of(&mut self, prim: &PrimRef, kind: Kind) -> &mut Recording {
        let recording = self.by_prim.entry((prim.id.0, prim.path.clone())).or_default();
        if recording.kind != Kind::InOrbit {
            recording.kind = recording.kind.min(kind);
        }
        recording
    }

    /// The path of each vehicle, and then of each other thing that went somewhere, by the prim that stands for it.
    pub(super) fn paths(&self) -> Vec<(&str, &Path)> {
        let mut recordings: Vec<_> =
            self.by_prim.iter().map(|((_, prim), recording)| (&**prim, recording)).collect();
        recordings.sort_by_key(|(_, recording)| recording.kind);
        let lies_in =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        let mut kept: Vec<(&str, &Path)> = Vec::new();
        let mut carriers: Vec<&str> = Vec::new();
        for (prim, Recording { path, kind }) in recordings {
            let is_wanted = match kind {
                Kind::Chassis => true,
                Kind::Carrier => !kept.iter().any(|(chassis, _)| lies_in(chassis, prim)),
                Kind::Other => {
                    path.length_m() >= SHORTEST_TRAIL_M
                        && !carriers.iter().any(|carrier| lies_in(prim, carrier))
                        && !kept.iter().any(|(_, other)| path.ends_near(other, VEHICLE_SIZE_M))
                }
                Kind::InOrbit => false,
            };
            carriers.extend((*kind == Kind::Carrier).then_some(prim));
            kept.extend(is_wanted.then_some((prim, path)));
        }
        kept
    }
}
