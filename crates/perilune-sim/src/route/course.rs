//! A timetable laid over the ground for one vehicle, and cut into stages.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use glam::DVec3;
use perilune_core::Site;
use perilune_frames::{LatLon, Pose};
use perilune_sky::Epoch;
use perilune_survey::route::{Passage, Timetable};
use perilune_terrain::Terrain;

use super::stance::Stance;

/// A stage is as long as the ground's finest feature, within these bounds.
const STAGE_M: (f64, f64) = (1.0, 10.0);
/// A longer route has longer stages.
const MOST_STAGES: f64 = 200_000.0;
/// An epoch this near a station counts as at it. Epochs resolve 0.1 µs.
const ROUNDING_S: f64 = 1e-6;

/// What driving a stage takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    pub slip: f64,
    pub sinkage_m: f64,
    /// The axles' work for each metre over the ground.
    pub shaft_j_per_m: f64,
}

/// Where one stage or halt ends and the next begins.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub epoch: Epoch,
    /// The last passage that has been reached.
    pub passage: usize,
    /// How far the vehicle has come: over the map, over the ground, and as its rims have turned.
    pub distance_m: f64,
    pub odometer_m: f64,
    pub rolled_m: f64,
    pub sinkage_m: f64,
    /// On the surface, in the site frame.
    pub footprint: Pose,
    /// For the stage that begins here.
    pub effort: Effort,
}

/// How far a vehicle has got at an epoch.
#[derive(Clone, Copy)]
pub(super) struct Progress<'a> {
    /// How many stations it has reached.
    pub reached: usize,
    /// The stations behind and ahead, which past either end are the same one.
    pub ends: [&'a Station; 2],
    pub share: f64,
    pub is_moving: bool,
    /// Whether it has been stopped short.
    pub is_stopped: bool,
}

impl Progress<'_> {
    /// A station's quantity, here.
    pub fn of(&self, quantity: impl Fn(&Station) -> f64) -> f64 {
        let [behind, ahead] = self.ends.map(quantity);
        behind + (ahead - behind) * self.share
    }

    /// How fast a station's quantity is growing, per celestial second.
    pub fn rate_of(&self, quantity: impl Fn(&Station) -> f64) -> f64 {
        let [behind, ahead] = self.ends;
        if self.is_moving {
            (quantity(ahead) - quantity(behind)) / ahead.epoch.since_s(behind.epoch)
        } else {
            0.0
        }
    }

    pub fn effort(&self) -> Effort {
        if self.is_moving { self.ends[0].effort } else { Effort::default() }
    }
}

/// Where a vehicle is at any epoch.
pub(super) struct Course {
    pub timetable: Timetable,
    pub stance: Stance,
    /// There is at least one.
    pub stations: Vec<Station>,
    /// When it comes to ground that it cannot cross, and why it cannot.
    pub impasse: Option<(Epoch, String)>,
    /// The bits of the ephemeris time at which its battery ran out, or of infinity. It is set to the
    /// instant that is being visited, so no pose that has been used changes.
    flat_at: AtomicU64,
    terrain: Arc<Terrain>,
    site: Site,
}

impl Course {
    /// Lays a timetable over the ground. `effort` is asked about each stage's point in the site frame and
    /// slope, and may say why the vehicle cannot drive it. The error is a place with no ground, and the
    /// passage that it lies before.
    pub fn new(
        timetable: Timetable,
        stance: Stance,
        (terrain, site): (Arc<Terrain>, Site),
        effort: impl FnMut(DVec3, f64) -> Result<Effort, String>,
    ) -> Result<Self, (LatLon, Passage)> {
        let flat_at = AtomicU64::new(f64::INFINITY.to_bits());
        let mut course =
            Self { timetable, stance, stations: Vec::new(), impasse: None, flat_at, terrain, site };
        course.stations = course.place_stations()?;
        course.weigh_stages(effort);
        Ok(course)
    }

    fn place_stations(&self) -> Result<Vec<Station>, (LatLon, Passage)> {
        let (passages, mut stations) = (self.timetable.passages(), Vec::new());
        let shortest_m = passages.last().map_or(0.0, |last| last.distance_m / MOST_STAGES);
        for (passage, here) in passages.iter().enumerate() {
            let mut marks = vec![(here.arrival, here.distance_m)];
            marks.extend(here.is_halt().then_some((here.departure, here.distance_m)));
            let next = passages.get(passage + 1).unwrap_or(here);
            let finest_m = self.terrain.resolution_m(here.up).min(self.terrain.resolution_m(next.up));
            let (leg_m, leg_s) = (next.distance_m - here.distance_m, next.arrival.since_s(here.departure));
            let count = (leg_m / finest_m.clamp(STAGE_M.0, STAGE_M.1).max(shortest_m)).ceil();
            let shares = (1..count as u32).map(|stage| f64::from(stage) / count);
            marks.extend(
                shares.map(|share| (here.departure.plus_s(share * leg_s), here.distance_m + share * leg_m)),
            );
            for (epoch, distance_m) in marks {
                let off_the_ground =
                    || (LatLon::from_direction(self.timetable.place_and_heading(distance_m).0), next.clone());
                let footprint = self.on_surface(distance_m).ok_or_else(off_the_ground)?;
                let (odometer_m, rolled_m, sinkage_m, effort) = Default::default();
                stations.push(Station {
                    epoch,
                    passage,
                    distance_m,
                    odometer_m,
                    rolled_m,
                    sinkage_m,
                    footprint,
                    effort,
                });
            }
        }
        Ok(stations)
    }

    fn weigh_stages(&mut self, mut effort: impl FnMut(DVec3, f64) -> Result<Effort, String>) {
        for index in 1..self.stations.len() {
            let (mut from, to) = (self.stations[index - 1], self.stations[index]);
            let length_m = from.footprint.translation.distance(to.footprint.translation);
            let mut sinkage_m = from.sinkage_m;
            if to.distance_m > from.distance_m && self.impasse.is_none() {
                let middle_m = from.footprint.translation.midpoint(to.footprint.translation);
                match effort(middle_m, self.slope_deg(from.distance_m, to.distance_m)) {
                    Ok(effort) => (from.effort, sinkage_m) = (effort, effort.sinkage_m),
                    Err(why) => self.impasse = Some((from.epoch, why)),
                }
            }
            let (odometer_m, rolled_m) =
                (from.odometer_m + length_m, from.rolled_m + length_m / (1.0 - from.effort.slip));
            (self.stations[index - 1], self.stations[index]) =
                (from, Station { odometer_m, rolled_m, sinkage_m, ..to });
        }
    }

    /// The climb between two distances along the way, over no less than the vehicle's own length.
    fn slope_deg(&self, from_m: f64, to_m: f64) -> f64 {
        let (middle_m, half_m) =
            (from_m.midpoint(to_m), (to_m - from_m).max(self.stance.wheelbase_m()) / 2.0);
        let [behind, ahead] = [from_m, to_m].map(|distance_m| self.timetable.place_and_heading(distance_m).0);
        let (up, along) =
            (self.timetable.place_and_heading(middle_m).0, (ahead - behind).normalize_or_zero());
        let height_m = |ahead_m: f64| {
            self.terrain.height_filtered((up + along * (ahead_m / self.terrain.radius_m())).normalize(), 0.0)
        };
        height_m(half_m)
            .zip(height_m(-half_m))
            .map_or(0.0, |(ahead_m, behind_m)| (ahead_m - behind_m).atan2(2.0 * half_m).to_degrees())
    }

    /// The epochs at which it begins and ends, if nothing stops the vehicle.
    pub fn span(&self) -> [Epoch; 2] {
        [0, self.stations.len() - 1].map(|index| self.stations[index].epoch)
    }

    /// When the vehicle's battery ran out, if it has.
    pub fn flat_at(&self) -> Option<Epoch> {
        Some(f64::from_bits(self.flat_at.load(Relaxed))).filter(|et_s| et_s.is_finite()).map(Epoch::from_et_s)
    }

    /// Stops the vehicle for want of power.
    pub fn run_flat(&self, epoch: Epoch) {
        self.flat_at.store(epoch.et_s().to_bits(), Relaxed);
    }

    /// When the vehicle is stopped short, if it is.
    pub fn stop(&self) -> Option<Epoch> {
        self.flat_at().or(self.impasse.as_ref().map(|(epoch, _)| *epoch))
    }

    pub fn progress(&self, epoch: Epoch) -> Progress<'_> {
        let stop = self.stop().filter(|stop| *stop <= epoch.plus_s(ROUNDING_S));
        let epoch = stop.unwrap_or(epoch);
        let reached = self.stations.partition_point(|station| station.epoch <= epoch.plus_s(ROUNDING_S));
        let ends = self.stations_about(reached);
        let is_stage = ends[1].distance_m > ends[0].distance_m;
        let share = if is_stage {
            (epoch.since_s(ends[0].epoch) / ends[1].epoch.since_s(ends[0].epoch)).clamp(0.0, 1.0)
        } else {
            0.0
        };
        Progress { reached, ends, share, is_moving: is_stage && stop.is_none(), is_stopped: stop.is_some() }
    }

    /// How things stand as the vehicle drives past a distance over the map.
    pub fn progress_at_distance(&self, distance_m: f64) -> Progress<'_> {
        let reached = self.stations.partition_point(|station| station.distance_m <= distance_m);
        let ends = self.stations_about(reached);
        let length_m = ends[1].distance_m - ends[0].distance_m;
        let share = if length_m > 0.0 { (distance_m - ends[0].distance_m) / length_m } else { 0.0 };
        Progress { reached, ends, share, is_moving: length_m > 0.0, is_stopped: false }
    }

    fn stations_about(&self, reached: usize) -> [&Station; 2] {
        [reached.max(1) - 1, reached.min(self.stations.len() - 1)].map(|index| &self.stations[index])
    }

    /// The footprint in the site frame at a distance over the map, before the wheels have sunk.
    pub fn on_surface(&self, distance_m: f64) -> Option<Pose> {
        let (up, heading) = self.timetable.place_and_heading(distance_m);
        Some(self.stance.footprint(&self.terrain, up, heading)?.relative_to(self.site.pose))
    }

    /// The footprint in the site frame, as deep as the wheels have sunk.
    pub fn footprint(&self, progress: &Progress) -> Pose {
        let [behind, ahead] = progress.ends.map(|station| station.footprint);
        // Only a hole that is narrower than a stage has no ground.
        let between = || {
            self.on_surface(progress.of(|it| it.distance_m))
                .unwrap_or_else(|| behind.interpolate(ahead, progress.share))
        };
        sunk(if progress.share == 0.0 { behind } else { between() }, progress.of(|it| it.sinkage_m))
    }
}

pub(super) fn sunk(footprint: Pose, sinkage_m: f64) -> Pose {
    footprint * Pose::from_translation(DVec3::NEG_Y * sinkage_m)
}
