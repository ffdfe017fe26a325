//! Prims that read the sky from where they stand.

mod log;
mod probe;
mod watch;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{
    Adopt, AdoptSet, AppExt, Instant, Mission, PrimIndex, PrimPoses, PrimRef, Signals, SimAppExt, SitePose,
    Sky, Tick, TickSet, Visit, VisitSet, Warnings, refuse, warn_if_left_behind,
};
use perilune_frames::{Code, Diagnostic};
use perilune_survey::SkyReading;

pub use self::{log::ProbeLog, probe::Probe};
use crate::Vantage;

fn adopt_probes(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef, &SitePose), Added<PrimRef>>,
    mission: Res<Mission>,
    mut signals: ResMut<Signals>,
    mut warnings: ResMut<Warnings>,
) -> Result<(), Diagnostic> {
    for (entity, prim, pose) in &prims {
        if prim.flag("perilune:probe")? != Some(true) {
            continue;
        }
        if mission.site.is_none() {
            return Err(prim.diagnostic(
                Code::Missing,
                "a probe needs a site; set perilune:site:latitude and :longitude",
            ));
        }
        let point_m = pose.now.pose.translation;
        if let Some(depth_m) =
            mission.clearance_m(point_m).map(|above_m| -above_m).filter(|depth_m| *depth_m > 0.01)
        {
            let problem =
                format!("the probe is {depth_m:.2} m underground; raise it, or set perilune:onGround");
            warnings.add(prim.diagnostic(Code::Doubtful, problem));
        }
        let probe = Probe { signals: SkyReading::COLUMNS.map(|quantity| signals.add(&prim.path, quantity)) };
        commands.entity(entity).insert(probe);
    }
    Ok(())
}

fn publish(
    mut probes: Query<(Entity, &Probe, &mut Vantage)>,
    poses: PrimPoses,
    (mission, instant): (Res<Mission>, Res<Instant>),
    mut signals: ResMut<Signals>,
) {
    for (entity, probe, mut vantage) in &mut probes {
        let point_m = poses.pose(entity, &instant.sky, instant.share).translation;
        let lookout = vantage.along(&mission, point_m, poses.stage(entity, instant.epoch()));
        let values = lookout.and_then(|lookout| lookout.read(&instant.sky)).map(|reading| reading.values());
        for (signal, value) in probe.signals.into_iter().zip(values.into_iter().flatten()) {
            signals.set(signal, value);
        }
    }
}

/// The Sun and the Earth as the prim at `path` sees them now.
pub fn read_sky(world: &World, path: &str) -> Result<SkyReading, Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(path)?;
    let point_m = world.get::<SitePose>(entity).map_or(DVec3::ZERO, |pose| pose.now.pose.translation);
    let kept = world.get::<Vantage>(entity).and_then(|vantage| vantage.kept_at(point_m)).cloned();
    let lookout = kept.or_else(|| world.resource::<Mission>().lookout(point_m));
    let reading = lookout.and_then(|lookout| lookout.read(world.resource::<Sky>()));
    reading.ok_or_else(|| {
        Diagnostic::new(Code::Missing, "sky() needs a site; set perilune:site:latitude and :longitude")
    })
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(&["perilune:probe"])
        .add_results::<ProbeLog>()
        .add_function("sky", |world, (path,): (String,)| {
            warn_if_left_behind(world, world.resource::<PrimIndex>().require(&path)?);
            read_sky(world, &path)
        })
        .add_systems(Adopt, (adopt_probes.pipe(refuse), watch::begin).chain().in_set(AdoptSet::Probes))
        .add_systems(Tick, watch::follow.in_set(TickSet::Instruments))
        .add_systems(Visit, (publish, watch::visit).in_set(VisitSet::Sky));
}
