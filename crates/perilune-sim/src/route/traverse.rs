//! The component of a prim that follows routes.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Clock, SignalId, Signals};
use perilune_sky::Epoch;
use serde::Serialize;

use super::{course::Progress, handover::Journey, log::Log, stance::Stance};

pub(super) const QUANTITIES: [&str; 6] =
    ["latitude_deg", "longitude_deg", "height_m", "heading_deg", "tilt_deg", "odometer_m"];

/// What a prim with a [`Traverse`] is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RouteState {
    /// It has no route, or has left it.
    #[default]
    Off,
    /// Its route has yet to begin.
    Waiting,
    /// It is on the move.
    Driving,
    /// It is staying at a waypoint.
    Halted,
    /// It is at the last waypoint.
    Arrived,
    /// It has come to ground that it cannot cross.
    Stuck,
    /// The battery of its motors has run out.
    Flat,
}

/// A prim that follows a route, or has followed one, or has `perilune:route:speed`.
#[derive(Component)]
pub struct Traverse {
    pub(super) stance: Stance,
    /// The route that it is on, or that it was on last.
    pub(super) journey: Option<Journey>,
    /// How far along that it was as it left, if it has.
    pub(super) left_at_m: Option<f64>,
    /// What the odometer reads, less the course's own reading while it is on one.
    pub(super) odometer_m: f64,
    /// How much of that it covered in the last step, off its route.
    pub(super) last_step_m: f64,
    pub(super) signals: Vec<SignalId>,
    /// The loads that a halt is holding on or off.
    pub(super) held: Vec<(String, bool)>,
    pub(super) log: Log,
}

impl Traverse {
    pub(super) fn new(stance: Stance) -> Self {
        let (journey, left_at_m, odometer_m, last_step_m, signals, held, log) = Default::default();
        Self { stance, journey, left_at_m, odometer_m, last_step_m, signals, held, log }
    }

    pub(super) fn register(&mut self, signals: &mut Signals, path: &str) {
        self.signals = QUANTITIES.iter().map(|quantity| signals.add(path, quantity)).collect();
    }

    /// What it is doing at an epoch, on the route that it has now.
    pub fn state(&self, epoch: Epoch) -> RouteState {
        let Some((journey, progress)) = self.progress(epoch) else { return RouteState::Off };
        match progress {
            Progress { is_stopped: true, .. } if journey.course.flat_at().is_some() => RouteState::Flat,
            Progress { is_stopped: true, .. } => RouteState::Stuck,
            Progress { is_moving: true, .. } => RouteState::Driving,
            Progress { reached: 0, .. } => RouteState::Waiting,
            _ if progress.ends[0].passage + 1 == journey.course.timetable.passages().len() => {
                RouteState::Arrived
            }
            _ => RouteState::Halted,
        }
    }

    /// When it will arrive, or will be stopped by the ground, or was stopped. There is none off a route.
    pub fn end(&self) -> Option<Epoch> {
        let course = &self.aboard()?.course;
        course.stop().or(course.timetable.passages().last().map(|last| last.arrival))
    }

    /// The points on the ground, in the site frame, of the route that it is on or has left, and how many of
    /// them lie behind it at an epoch.
    pub fn drawn_path(&self, epoch: Epoch) -> (impl Iterator<Item = DVec3>, usize) {
        let stations = self.journey.as_ref().map_or(&[][..], |journey| &journey.course.stations);
        let behind = match self.progress(epoch) {
            Some((_, progress)) => progress.reached,
            None => stations.partition_point(|station| Some(station.distance_m) <= self.left_at_m),
        };
        (stations.iter().map(|station| station.footprint.translation), behind)
    }

    /// The point on the ground beneath it at an epoch, in the site frame, if it is on a route.
    pub fn ground_point_m(&self, epoch: Epoch) -> Option<DVec3> {
        self.progress(epoch).map(|(journey, progress)| journey.course.footprint(&progress).translation)
    }

    pub(super) fn aboard(&self) -> Option<&Journey> {
        self.journey.as_ref().filter(|_| self.left_at_m.is_none())
    }

    pub(super) fn progress(&self, epoch: Epoch) -> Option<(&Journey, Progress<'_>)> {
        self.aboard().map(|journey| (journey, journey.course.progress(epoch)))
    }

    /// The odometer at an epoch that lies `share` through the last step.
    pub(super) fn odometer_at_m(&self, epoch: Epoch, share: f64) -> f64 {
        let on_course_m = self.progress(epoch).map(|(_, progress)| progress.of(|station| station.odometer_m));
        self.odometer_m + on_course_m.unwrap_or((share - 1.0) * self.last_step_m)
    }

    /// The passage that it is staying at, which may be the last.
    pub(super) fn halt(&self, epoch: Epoch) -> Option<usize> {
        let (journey, Progress { reached, ends, is_moving, is_stopped, .. }) = self.progress(epoch)?;
        let is_between = (1..journey.course.stations.len()).contains(&reached);
        (is_between && !is_moving && !is_stopped).then_some(ends[0].passage)
    }

    pub(super) fn begin(&mut self, journey: Journey, clock: &Clock) {
        let (epoch, is_first) = (clock.epoch(), self.journey.is_none() && self.odometer_m == 0.0);
        let reading_m = self.odometer_at_m(epoch, 1.0);
        // A run that starts partway along its first route reads as it would have from the beginning.
        let along_m = journey.course.progress(epoch).of(|station| station.odometer_m);
        self.odometer_m = if is_first { 0.0 } else { reading_m - along_m };
        (self.journey, self.left_at_m, self.last_step_m) = (Some(journey), None, 0.0);
        self.log.break_off(epoch, clock.elapsed_s());
    }

    /// Goes off its route, and gives the bodies that were carried.
    pub(super) fn leave(&mut self, clock: &Clock) -> Vec<Entity> {
        let Some((journey, progress)) = self.progress(clock.epoch()) else { return Vec::new() };
        let (bodies, distance_m) = (journey.bodies.clone(), progress.of(|station| station.distance_m));
        (self.odometer_m, self.left_at_m) = (self.odometer_at_m(clock.epoch(), 1.0), Some(distance_m));
        bodies
    }
}
