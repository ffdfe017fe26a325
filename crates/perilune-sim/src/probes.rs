//! Prims that read the sky from where they stand.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glam::DVec3;
use perilune_survey::{Lookout, SkyReading};

use crate::{
    Adopt, Cause, Clock, Instant, Mission, PrimIndex, PrimRef, ProbeLog, Run, RuntimeFaults, SignalId,
    Signals, SimAppExt, SimError, SitePose, Sky, Tick, TickSet, Visit, VisitSet, Warnings, refuse,
    spacecraft::Whereabouts,
};

/// A moving probe's log takes up a new position at most this often.
const RELOCATE_TICKS: u64 = 15;
/// And only once it is this far from the last one.
const RELOCATE_M: f64 = 0.05;

/// The view from a point of the site frame. The skyline is kept for as long as the point stays put.
#[derive(Component, Default)]
pub struct Vantage(Option<(DVec3, Lookout)>);

impl Vantage {
    /// The lookout at `point_m`; there is none in a scene without a site.
    pub fn at(&mut self, mission: &Mission, point_m: DVec3) -> Option<&Lookout> {
        let site = mission.site?;
        if self.0.as_ref().is_none_or(|(kept_m, _)| *kept_m != point_m) {
            let lookout =
                Lookout::new(mission.terrain.clone(), site.body, site.pose.transform_point(point_m));
            self.0 = Some((point_m, lookout));
        }
        self.0.as_ref().map(|(_, lookout)| lookout)
    }
}

/// A prim with `perilune:probe`, which records the sky columns and keeps a [`ProbeLog`].
#[derive(Component)]
#[require(Vantage)]
pub struct Probe {
    signals: [SignalId; SkyReading::COLUMNS.len()],
    /// Where the log sees the sky from, and the tick from which it has.
    logged_at: (DVec3, u64),
    logged_view: Vantage,
}

fn adopt_probes(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef, &SitePose), Added<PrimRef>>,
    (mission, clock): (Res<Mission>, Res<Clock>),
    mut signals: ResMut<Signals>,
    mut warnings: ResMut<Warnings>,
) -> Result<(), SimError> {
    for (entity, prim, pose) in &prims {
        if prim.flag("perilune:probe")? != Some(true) {
            continue;
        }
        if mission.site.is_none() {
            return Err(SimError::at(
                prim,
                "a probe needs a site; set perilune:site:latitude and :longitude",
            ));
        }
        let point_m = pose.now.pose.translation;
        if let Some(depth_m) =
            mission.clearance_m(point_m).map(|above_m| -above_m).filter(|depth_m| *depth_m > 0.01)
        {
            let problem =
                format!("the probe is {depth_m:.2} m underground; raise it, or set perilune:onGround");
            warnings.push(SimError::at(prim, problem).to_string());
        }
        let probe = Probe {
            signals: SkyReading::COLUMNS.map(|quantity| signals.add(&prim.path, quantity)),
            logged_at: (point_m, clock.world.ticks()),
            logged_view: Vantage::default(),
        };
        let mut log = ProbeLog::default();
        log.resume_at(clock.elapsed_s(), clock.epoch());
        commands.entity(entity).insert((probe, log));
    }
    Ok(())
}

fn publish(
    mut probes: Query<(Entity, &Probe, &mut Vantage)>,
    whereabouts: Whereabouts,
    (mission, instant): (Res<Mission>, Res<Instant>),
    mut signals: ResMut<Signals>,
) {
    for (entity, probe, mut vantage) in &mut probes {
        let lookout = vantage.at(&mission, whereabouts.pose(entity, &instant.sky, instant.share).translation);
        let values = lookout.and_then(|lookout| lookout.read(&instant.sky)).map(|reading| reading.values());
        for (signal, value) in probe.signals.into_iter().zip(values.into_iter().flatten()) {
            signals.set(signal, value);
        }
    }
}

/// Closes the log's stay at a position that the probe has left.
fn follow_probes(
    mut probes: Query<(&PrimRef, &mut Probe, &SitePose, &mut ProbeLog)>,
    (mission, clock, run): (Res<Mission>, Res<Clock>, Res<Run>),
    mut faults: ResMut<RuntimeFaults>,
) {
    let tick = clock.world.ticks();
    for (prim, mut probe, pose, mut log) in &mut probes {
        let ((logged_m, since), point_m) = (probe.logged_at, pose.now.pose.translation);
        let resting = pose.before == pose.now.pose;
        if logged_m.distance(point_m) < RELOCATE_M || (tick < since + RELOCATE_TICKS && !resting) {
            continue;
        }
        let elapsed_s = run.counted_s(&clock);
        if let Some(lookout) = probe.logged_view.at(&mission, logged_m)
            && let Err(error) = log.extend(lookout, &mission.ephemeris, elapsed_s)
        {
            faults.raise(&clock, &prim.path, error);
        }
        probe.logged_at = (point_m, tick);
    }
}

/// Closes each log's stay at a jump of the epoch and at the end.
fn close_logs(
    mut probes: Query<(&PrimRef, &mut Probe, &mut ProbeLog)>,
    (mission, clock, instant): (Res<Mission>, Res<Clock>, Res<Instant>),
    (mut faults, mut warnings): (ResMut<RuntimeFaults>, ResMut<Warnings>),
) {
    if matches!(instant.cause, Cause::Due | Cause::Glance) {
        return;
    }
    let mut warned: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (prim, mut probe, mut log) in &mut probes {
        let logged_m = probe.logged_at.0;
        let Some(lookout) = probe.logged_view.at(&mission, logged_m) else { continue };
        if instant.cause == Cause::AfterJump {
            log.resume_at(instant.elapsed_s, instant.epoch());
        } else if let Err(error) = log.extend(lookout, &mission.ephemeris, instant.elapsed_s) {
            faults.raise(&clock, &prim.path, error);
        } else if let Some(warning) = lookout.warning() {
            warned.entry(warning).or_default().push(&*prim.path);
        }
    }
    for (warning, mut paths) in warned {
        paths.sort_unstable();
        warnings.push(format!("{}: {warning}", paths.join(", ")));
    }
}

pub(crate) fn read_sky(world: &mut World, (path,): (String,)) -> Result<SkyReading, SimError> {
    let entity = world.resource::<PrimIndex>().find(&path)?;
    let point_m = world.get::<SitePose>(entity).map_or(DVec3::ZERO, |pose| pose.now.pose.translation);
    let mut vantage = world.entity_mut(entity).take::<Vantage>().unwrap_or_default();
    let reading =
        vantage.at(world.resource(), point_m).and_then(|lookout| lookout.read(world.resource::<Sky>()));
    world.entity_mut(entity).insert(vantage);
    reading.ok_or_else(|| SimError::new("sky() needs a site; set perilune:site:latitude and :longitude"))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(&["perilune:probe"])
        .add_query("sky", read_sky)
        .add_systems(Adopt, adopt_probes.pipe(refuse))
        .add_systems(Tick, follow_probes.in_set(TickSet::Instruments))
        .add_systems(Visit, (publish, close_logs).in_set(VisitSet::Sky));
}
