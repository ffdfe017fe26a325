//! Prims that read the sky from where they stand.

mod log;
mod watch;

use std::sync::Arc;

use bevy::prelude::*;
use glam::DVec3;
use perilune_survey::{Lookout, SkyReading};

pub use self::log::ProbeLog;
use crate::{
    Adopt, Instant, Mission, PrimIndex, PrimRef, SignalId, Signals, SimAppExt, SimError, SitePose, Sky, Tick,
    TickSet, Visit, VisitSet, Warnings,
    physics::warn_if_left_behind,
    refuse,
    spacecraft::{Launch, Whereabouts},
};

/// The view from a point of the site frame. The skyline is kept for as long as the point stays put.
#[derive(Component, Default)]
pub struct Vantage(Option<(DVec3, Arc<Lookout>)>);

impl Vantage {
    /// The lookout at `point_m`; there is none in a scene without a site.
    pub fn at(&mut self, mission: &Mission, point_m: DVec3) -> Option<&Lookout> {
        if self.0.as_ref().is_none_or(|(kept_m, _)| *kept_m != point_m) {
            self.0 = Some((point_m, mission.lookout(point_m)?));
        }
        self.0.as_ref().map(|(_, lookout)| &**lookout)
    }
}

/// A prim with `perilune:probe`, which records the sky columns and keeps a [`ProbeLog`].
#[derive(Component)]
#[require(Vantage)]
pub struct Probe {
    signals: [SignalId; SkyReading::COLUMNS.len()],
}

fn adopt_probes(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef, &SitePose), Added<PrimRef>>,
    mission: Res<Mission>,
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
        let probe = Probe { signals: SkyReading::COLUMNS.map(|quantity| signals.add(&prim.path, quantity)) };
        commands.entity(entity).insert(probe);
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

pub(crate) fn read_sky(world: &mut World, (path,): (String,)) -> Result<SkyReading, SimError> {
    let entity = world.resource::<PrimIndex>().find(&path)?;
    warn_if_left_behind(world, &path);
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
        .add_systems(Adopt, (adopt_probes.pipe(refuse), watch::begin).chain().after(Launch))
        .add_systems(Tick, watch::follow.in_set(TickSet::Instruments))
        .add_systems(Visit, (publish, watch::visit).in_set(VisitSet::Sky));
}
