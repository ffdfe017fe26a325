//! The ground beneath a prim, wherever that goes.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{
    Cause, Clock, Describe, GridId, History, Instant, Mission, PrimPoses, PrimRef, Quantity, RuntimeFaults,
    SignalId, Signals, Topic, Unit,
};
use perilune_frames::{Code, Diagnostic, LatLon};
use perilune_sky::Epoch;
use perilune_survey::{GroundHeat, GroundTemperature};

/// A prim that has moved reads the ground at the points of a lattice, half a pixel apart within these bounds.
const SPACING_RANGE_M: [f64; 2] = [4.0, 64.0];

/// A prim with `perilune:ground:temperature` or a [`ThermalNode`](super::ThermalNode), which records the
/// temperature of the ground beneath it. It is as of the last [`Instant`] visited.
#[derive(Component)]
pub struct GroundGauge {
    albedo: f64,
    grid: GridId,
    signal: SignalId,
    /// The unit vector of where it started, whose ground it reads at that very place.
    home: DVec3,
    node_epoch: Epoch,
    /// The ground that it was over at the last node.
    kept: Option<Spot>,
    /// Other ground, that it has been seen over since.
    passing: Option<Spot>,
    /// The ground's heat, and its normal in the Moon's axes.
    pub(super) now: Option<(GroundHeat, DVec3)>,
    range_k: [f64; 2],
}

/// Ground that has been spun up.
struct Spot {
    up: DVec3,
    ground: GroundTemperature,
}

impl GroundGauge {
    pub(super) fn new(albedo: f64, grid: GridId, signal: SignalId, home: DVec3, epoch: Epoch) -> Self {
        let range_k = [f64::INFINITY, f64::NEG_INFINITY];
        Self { albedo, grid, signal, home, node_epoch: epoch, kept: None, passing: None, now: None, range_k }
    }

    /// The temperature of the ground's surface, or NaN where there is no ground.
    pub fn ground_k(&self) -> f64 {
        self.now.map_or(f64::NAN, |(heat, _)| heat.ground_k)
    }

    /// The unit vector of the ground that stands for all beneath a point of the site frame.
    fn place(&self, mission: &Mission, point_m: DVec3) -> Option<DVec3> {
        let (terrain, radius_m) = (&mission.terrain, mission.terrain.radius_m());
        let up = mission.site?.pose.transform_point(point_m).try_normalize()?;
        let finest_m = (terrain.resolution_m(up) / 2.0).clamp(SPACING_RANGE_M[0], SPACING_RANGE_M[1]);
        // From high up, as in a descent, one point serves for more ground.
        let spacing_m = finest_m.max(mission.clearance_m(point_m)?).log2().floor().exp2();
        if up.distance(self.home) * radius_m <= spacing_m / 2.0 {
            return Some(self.home);
        }
        let nearest = (up * (radius_m / spacing_m)).round().try_normalize();
        Some(nearest.filter(|nearest| terrain.height_along(*nearest).is_some()).unwrap_or(up))
    }

    fn visit(&mut self, mission: &Mission, instant: &Instant, point_m: DVec3) -> Result<(), Diagnostic> {
        self.now = None;
        if instant.cause == Cause::AfterJump {
            (self.kept, self.passing, self.node_epoch) = (None, None, instant.epoch());
        }
        let up = self.place(mission, point_m).ok_or_else(|| Diagnostic::new(Code::NotCovered, NO_GROUND))?;
        let is_there = |spot: &Option<Spot>| spot.as_ref().is_some_and(|spot| spot.up == up);
        let has_moved = !is_there(&self.kept);
        if has_moved && !is_there(&self.passing) {
            // It is spun up until the last node, so it is the same whichever visit first finds it.
            let (terrain, place) = (mission.terrain.clone(), LatLon::from_direction(up));
            let ground =
                GroundTemperature::new(terrain, &mission.ephemeris, place, self.albedo, self.node_epoch)?;
            self.passing = Some(Spot { up, ground });
        }
        if let Some(Spot { ground, .. }) = if has_moved { &mut self.passing } else { &mut self.kept } {
            self.now = Some((ground.at(instant.epoch())?, ground.normal()));
        }
        if instant.is_node(self.grid) {
            let (passing, ground_k) = (self.passing.take(), self.ground_k());
            if has_moved {
                self.kept = passing;
            }
            self.node_epoch = instant.epoch();
            self.range_k = [self.range_k[0].min(ground_k), self.range_k[1].max(ground_k)];
        }
        Ok(())
    }
}

pub(super) const NO_GROUND: &str = "there is no ground beneath it to take the temperature of; keep it over a DEM, or use the global or sphere base";

pub(super) fn publish(
    mut gauges: Query<(Entity, &PrimRef, &mut GroundGauge)>,
    poses: PrimPoses,
    (mission, clock, instant): (Res<Mission>, Res<Clock>, Res<Instant>),
    (mut signals, mut faults): (ResMut<Signals>, ResMut<RuntimeFaults>),
) {
    for (entity, prim, mut gauge) in &mut gauges {
        let point_m = poses.pose(entity, &instant.sky, instant.share).translation;
        if let Err(problem) = gauge.visit(&mission, &instant, point_m)
            && instant.is_node(gauge.grid)
            // One fault serves until there is ground again.
            && gauge.kept.take().is_some()
        {
            faults.raise(&clock, &prim.path, problem);
        }
        signals.set(gauge.signal, gauge.ground_k());
    }
}

impl Describe for GroundGauge {
    const KIND: &'static str = "Ground";
    const TOPIC: Topic = Topic::Other;

    fn is_shown(&self) -> bool {
        self.now.is_some()
    }

    fn readings(&self) -> Vec<Quantity> {
        vec![Quantity::new("ground_k", self.ground_k(), Unit::Kelvins).worded("ground ", "")]
    }

    fn history(&self, _: f64) -> History {
        let [lowest_k, highest_k] =
            [self.range_k[0].min(self.ground_k()), self.range_k[1].max(self.ground_k())];
        History::of_totals([
            Quantity::new("coldest_ground_k", lowest_k, Unit::Kelvins).worded("ground at its coldest ", ""),
            Quantity::new("warmest_ground_k", highest_k, Unit::Kelvins).worded("at its warmest ", ""),
        ])
    }
}
