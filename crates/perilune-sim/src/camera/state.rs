//! The user's point of view, and the rules by which it changes rig.

use bevy::prelude::Resource;
use perilune_core::FramePose;

use super::{
    OrbitViewHistory,
    ease::Ease,
    orbit::{Chosen, Orbit, OrbitView},
    rig::Rig,
    surface::Surface,
    surroundings::{Globe, Surroundings},
    transit::Transit,
};

/// How long the view takes to turn when the mode changes.
pub(super) const TURN_S: f64 = 1.0;
/// Coming down from orbit, the view rises from the nadir to this, which shows the horizon.
const ARRIVAL_PITCH_DEG: f64 = -15.0;

/// The user's point of view: a rig, the moves under way, and the views saved. It goes with the
/// scene; to keep the view over a reload, clone it before and insert it after.
#[derive(Resource, Clone, Debug)]
pub struct CameraState {
    pub(super) rig: Rig,
    /// The pose as last worked out.
    pub(super) seen: FramePose,
    pub(super) zoom: Option<Zooming>,
    pub(super) transit: Option<Transit>,
    pub(super) history: OrbitViewHistory,
}

/// A move along the radial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Zooming {
    ease: Ease,
    from_m: f64,
    pub to_m: f64,
    /// Whether it holds its clearance until the swing to a saved view is over.
    pub awaits_swing: bool,
}

impl CameraState {
    pub(super) fn new(rig: Rig, seen: FramePose) -> Self {
        Self { rig, seen, zoom: None, transit: None, history: OrbitViewHistory::default() }
    }

    /// The saved orbit views.
    pub fn history(&self) -> &OrbitViewHistory {
        &self.history
    }

    pub(super) fn is_swinging(&self) -> bool {
        matches!(&self.rig, Rig::Orbit(orbit) if orbit.swing.is_some())
    }

    pub(super) fn is_moving(&self) -> bool {
        self.zoom.is_some()
            || self.transit.is_some()
            || self.is_swinging()
            || matches!(&self.rig, Rig::Flight(flight) if !flight.is_over())
    }

    /// Takes every move so many ticks further, and works out the pose.
    pub(super) fn advance(&mut self, around: &Surroundings, ticks: u64) {
        if let Some(transit) = &mut self.transit {
            transit.ease.advance(ticks);
        }
        match &mut self.rig {
            Rig::Orbit(orbit) => orbit.advance(ticks),
            Rig::Flight(flight) => flight.ticks = flight.ticks.saturating_add(ticks),
            _ => {}
        }
        if let Some(zoom) = &mut self.zoom {
            zoom.ease.advance(ticks);
            let zoom = *zoom;
            self.climb(around, zoom.ease.distance_m(zoom.from_m, zoom.to_m), zoom.from_m, zoom.to_m);
            let swinging = self.is_swinging();
            self.zoom.take_if(|zoom| zoom.ease.is_over() && !(zoom.awaits_swing && swinging));
        }
        if !self.refresh(around) {
            self.take_over(around);
        }
    }

    /// Works out the pose, unless the rig's prim has gone.
    fn refresh(&mut self, around: &Surroundings) -> bool {
        self.transit.take_if(|transit| transit.ease.is_over());
        let Some(goal) = self.rig.pose(around) else { return false };
        self.seen =
            self.transit.as_ref().map_or(goal, |transit| transit.pose(around, goal, self.rig.globe(around)));
        true
    }

    /// Changes the rig, and passes over `seconds` from the present view to the new one.
    pub(super) fn pass(&mut self, around: &Surroundings, seconds: f64, change: impl FnOnce(&mut Rig)) {
        self.refresh(around);
        let globe = self.rig.globe(around);
        change(&mut self.rig);
        let goal = self.rig.pose(around);
        self.transit = goal.map(|goal| Transit::new(around, self.seen, globe, goal, Ease::over(seconds)));
        self.refresh(around);
    }

    /// Leaves for another rig, and saves the orbit view if the user chose it.
    pub(super) fn leave_for(&mut self, around: &Surroundings, rig: Rig, seconds: f64) {
        if let Rig::Orbit(orbit) = &self.rig
            && orbit.chosen > Chosen::Nothing
        {
            self.history.0.insert(orbit.globe.id, orbit.view);
        }
        self.zoom = None;
        self.pass(around, seconds, |old| *old = rig);
    }

    /// Frees the camera from a prim, where it stands.
    pub(super) fn take_over(&mut self, around: &Surroundings) {
        if matches!(self.rig, Rig::Follow(_) | Rig::Authored(_) | Rig::Flight(_)) {
            self.leave_for(around, Rig::free_at(around, self.seen), TURN_S);
        }
    }

    /// Stops a swing where it is, and lets its roll fade.
    pub(super) fn cancel_swing(&mut self, around: &Surroundings) {
        if self.is_swinging() {
            self.pass(around, TURN_S, |rig| {
                if let Rig::Orbit(orbit) = rig {
                    orbit.swing = None;
                }
            });
        }
    }

    /// The rig's own clearance, which a transit may not have reached yet.
    pub(super) fn clearance_m(&self, around: &Surroundings) -> f64 {
        around.clearance_m(self.rig.globe(around), self.rig.pose(around).unwrap_or(self.seen))
    }

    pub(super) fn start_zoom(&mut self, around: &Surroundings, to_m: f64, ease: Ease) {
        self.take_over(around);
        let awaits_swing = self.zoom.is_some_and(|zoom| zoom.awaits_swing);
        self.zoom = Some(Zooming { ease, from_m: self.clearance_m(around), to_m, awaits_swing });
    }

    /// Puts the camera at a clearance on the user's way between two others. Only this changes the
    /// mode, so ground that turns beneath a camera never does.
    pub(super) fn climb(&mut self, around: &Surroundings, clearance_m: f64, from_m: f64, to_m: f64) {
        let settings = around.settings;
        match &mut self.rig {
            Rig::Surface(surface) => {
                surface.set_clearance(around, clearance_m);
                let lets_go = clearance_m.min(to_m) >= settings.surface_mode_disengage_altitude_m;
                if let Some(globe) = surface.globe.filter(|_| lets_go) {
                    self.let_go(around, globe);
                }
            }
            Rig::Orbit(orbit) => {
                let ground_m = orbit.ground_radius_m(around);
                orbit.view.radius_m = ground_m + clearance_m;
                orbit.choose(Chosen::Distance);
                if clearance_m.max(to_m) <= settings.surface_mode_engage_altitude_m {
                    let orbit = orbit.clone();
                    self.engage(around, &orbit, clearance_m, ground_m + from_m);
                }
            }
            Rig::Follow(_) | Rig::Authored(_) | Rig::Flight(_) => {}
        }
    }

    fn engage(&mut self, around: &Surroundings, orbit: &Orbit, clearance_m: f64, left_radius_m: f64) {
        // A direction that the user never chose is no reason to come back out anywhere but straight up.
        if orbit.chosen == Chosen::Direction {
            self.history.0.insert(orbit.globe.id, OrbitView { radius_m: left_radius_m, ..orbit.view });
        }
        let mut surface = Surface::at(around, Some(orbit.globe), orbit.pose(around));
        surface.pitch_deg = ARRIVAL_PITCH_DEG;
        self.pass(around, TURN_S, |rig| *rig = Rig::Surface(surface));
        if let Rig::Surface(surface) = &mut self.rig {
            surface.set_clearance(around, clearance_m);
        }
    }

    fn let_go(&mut self, around: &Surroundings, globe: Globe) {
        let mut orbit = Orbit::through(around, globe, self.rig.pose(around).unwrap_or(self.seen));
        orbit.choose(Chosen::Distance);
        if let Some(saved) = self.history.0.get(&globe.id) {
            orbit.view.vertical_offset_m = saved.vertical_offset_m;
            orbit.swing_to(saved.direction, Ease::over(TURN_S));
            if let Some(zoom) = &mut self.zoom {
                zoom.awaits_swing = true;
            }
        }
        self.pass(around, TURN_S, |rig| *rig = Rig::Orbit(orbit));
    }
}
