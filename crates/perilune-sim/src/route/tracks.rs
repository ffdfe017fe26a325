//! The tracks that a vehicle leaves in the soil along its route.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::Clock;
use perilune_frames::Pose;
use perilune_physics::{MountedWheel, WheelTracks};
use perilune_terrain::soil::{Imprint, Tracks, Wheel};

use super::{Traverse, course::Course};

/// One step lays no more than this many imprints of each wheel, since older ones would be forgotten at once.
const MOST_AT_ONCE: u64 = 32_768;

/// The wheels that mark the soil, and how far they have marked it.
#[derive(Default)]
pub(super) struct Treads {
    /// Each with the name of its track, and its place on the ground in the footprint.
    wheels: Vec<(u64, Wheel, DVec3)>,
    /// Imprints lie at whole spacings along the way, so the rate does not move them.
    laid: u64,
}

impl Treads {
    /// Of wheels whose vehicle stands on this footprint. The tracks that they left on another route end.
    pub fn new(wheels: &[MountedWheel], footprint: Pose, tracks: &mut Tracks) -> Self {
        // Physics names a wheel's track by its entity, and would end this one.
        let placed = |wheel: &MountedWheel| {
            Some((
                !wheel.body.to_bits(),
                wheel.tread?,
                footprint.inverse_transform_point(wheel.hub_m).with_y(0.0),
            ))
        };
        let wheels: Vec<_> = wheels.iter().filter_map(placed).collect();
        wheels.iter().for_each(|(track, ..)| tracks.lift(*track));
        Self { wheels, laid: 0 }
    }

    fn lay(&mut self, course: &Course, distance_m: f64, tracks: &mut Tracks) {
        let Some(spacing_m) = self.wheels.iter().map(|(_, wheel, _)| wheel.radius_m).reduce(f64::min) else {
            return;
        };
        let due = (distance_m / spacing_m).ceil() as u64;
        if due > self.laid + MOST_AT_ONCE {
            self.wheels.iter().for_each(|(track, ..)| tracks.lift(*track));
            self.laid = due - MOST_AT_ONCE;
        }
        for count in self.laid..due {
            let progress = course.progress_at_distance(count as f64 * spacing_m);
            let Some(footprint) = course.on_surface(progress.of(|station| station.distance_m)) else {
                continue;
            };
            let (depth_m, rolled_m) = (progress.effort().sinkage_m, progress.of(|station| station.rolled_m));
            for (track, wheel, place_m) in &self.wheels {
                let (position_m, across) =
                    (footprint.transform_point(*place_m), footprint.rotation * DVec3::NEG_X);
                tracks.press(*track, *wheel, Imprint::new(position_m, across, depth_m, rolled_m));
            }
        }
        self.laid = self.laid.max(due);
    }
}

pub(super) fn lay(mut traverses: Query<&mut Traverse>, clock: Res<Clock>, mut tracks: ResMut<WheelTracks>) {
    for mut traverse in &mut traverses {
        let Traverse { journey: Some(journey), left_at_m: None, .. } = &mut *traverse else { continue };
        let distance_m = journey.course.progress(clock.epoch()).of(|station| station.distance_m);
        journey.treads.lay(&journey.course, distance_m, &mut tracks.0);
    }
}
