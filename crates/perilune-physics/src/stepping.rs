//! One tick of the bodies: ground, forces, the engine's step, and what follows from it.

use std::sync::Arc;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Frames, Mission, TICK_S};
use perilune_frames::{FrameId, Motion};
use perilune_terrain::soil::{SoilMap, Tracks};

use super::{avatar::HEIGHT_M, joint::Freedom, spaces::convert, state::Dynamics, substeps::SUBSTEP_S};

/// How often bodies are checked for having passed through the ground, in ticks.
const BURIAL_CHECK_TICKS: u64 = 30;
/// A body this near the ground stands on it, when the active frame leaves the site.
const GROUNDED_M: f64 = 1.0;

type Flaw = (Arc<str>, &'static str);

impl Dynamics {
    /// Moves the bodies on by a tick, and names those that went bad.
    pub fn advance(
        &mut self,
        mission: &Mission,
        frames: &Frames,
        tick: u64,
        (soil, tracks): (Option<&SoilMap>, &mut Tracks),
    ) -> Vec<Flaw> {
        if self.spaces.active == self.spaces.site {
            for body in self
                .bodies
                .iter()
                .filter(|body| body.frame == self.spaces.site && body.reach_m > 0.0 && !body.carried)
            {
                let Motion { pose, velocity, .. } = body.motion;
                if let Err(flaw) =
                    self.ground.serve(&mut self.engine, mission, pose.translation, velocity, body.reach_m)
                {
                    return vec![(body.path.clone(), flaw)];
                }
            }
        }
        self.steer(frames);
        if let Some(map) = soil {
            self.find_soil(mission, map, tracks);
        }
        let coasting = self.apply_forces();
        let unsound = self.engine.step();
        self.ground.age(&mut self.engine);
        for body in &mut self.bodies {
            if body.waiting {
                self.engine.set_motion(body.id, body.motion);
            }
            body.motion = self.engine.motion(body.id);
        }
        // Avian moves at each substep's final velocity. With no contact to upset, that is put right.
        for (place, acceleration) in coasting {
            let body = &mut self.bodies[place];
            body.motion.pose.translation -= acceleration * (SUBSTEP_S * TICK_S / 2.0);
            self.engine.set_motion(body.id, body.motion);
        }
        let buried = self.leave_tracks(tracks);
        let path_of = |id| self.bodies.iter().find(|body| body.id == id).map(|body| body.path.clone());
        let mut flaws: Vec<Flaw> =
            unsound.into_iter().filter_map(|(id, flaw)| Some((path_of(id)?, flaw))).chain(buried).collect();
        if tick.is_multiple_of(BURIAL_CHECK_TICKS) {
            flaws.extend((0..self.groups.len()).filter_map(|group| self.find_buried(mission, frames, group)));
        }
        flaws
    }

    /// Sets each vehicle's joint targets for the coming step.
    fn steer(&mut self, frames: &Frames) {
        for vehicle in &mut self.vehicles {
            let Some(chassis) = self.places.get(&vehicle.layout.chassis).map(|place| &self.bodies[*place])
            else {
                continue;
            };
            vehicle.odometer_m += vehicle.rates(chassis.motion)[0].abs() * TICK_S;
            let pose = convert(frames, chassis.motion, chassis.frame, self.spaces.site).pose;
            vehicle.navigate(pose, self.spaces.gravity.up(pose.translation));
            if let Some(wanted) = vehicle.wanted {
                vehicle.set_targets(&mut self.engine, chassis.motion, wanted);
            }
        }
    }

    /// Moves the avatars on by a tick, and says whether any has changed.
    pub fn walk(&mut self, mission: &Mission, frames: &Frames) -> bool {
        let (spaces, mut changed) = (&self.spaces, false);
        for walker in &mut self.walkers {
            let at = convert(frames, walker.motion, walker.frame, spaces.site).pose.translation;
            // It keeps to the active frame wherever it can, so that it walks past a ship as past any prim.
            let frame =
                if spaces.active == spaces.site { spaces.site } else { spaces.frame_at(at, walker.frame) };
            if frame != walker.frame {
                walker.place(frame, convert(frames, walker.motion, walker.frame, frame));
            }
            changed |= frame != spaces.site || !walker.is_idle();
            if frame != spaces.active || walker.is_idle() {
                continue;
            }
            if frame == spaces.site {
                // Speeds are checked as they are given, so an avatar never needs too many tiles.
                let _ = self.ground.serve(&mut self.engine, mission, at, walker.motion.velocity, HEIGHT_M);
            }
            let (gravity, _) = spaces.field(frame, walker.motion.pose.translation, DVec3::ZERO, DVec3::ZERO);
            walker.step(&mut self.engine, if gravity.length() < 0.01 { DVec3::ZERO } else { gravity });
        }
        if changed && (self.bodies.is_empty() || self.rest.is_resting()) {
            self.ground.age(&mut self.engine);
        }
        changed
    }

    /// Returns the coasting bodies, each with its gravity.
    fn apply_forces(&mut self) -> Vec<(usize, DVec3)> {
        let mut coasting = Vec::new();
        for (place, body) in self.bodies.iter().enumerate().filter(|(_, body)| !body.waiting) {
            let Motion { pose, velocity, angular_velocity: spin } = body.motion;
            let lever = pose.rotation * body.mass.centre_m;
            let velocity = velocity + spin.cross(lever);
            // Taken at the tick's middle, a field that is held for the tick keeps an orbit's energy.
            let midway = pose.translation + lever + velocity * (TICK_S / 2.0);
            let (mut linear, mut angular) = self.spaces.field(body.frame, midway, velocity, spin);
            if body.weightless {
                linear = DVec3::ZERO;
            }
            if body.frame != self.spaces.active {
                coasting.push((place, linear));
            }
            if body.is_pushed() {
                let ([force_n, torque_nm], [exhaust_n, moment_nm]) = (body.thrust, body.exhaust);
                let torque_nm = torque_nm + moment_nm - body.mass.centre_m.cross(exhaust_n);
                let midway = glam::DQuat::from_scaled_axis(spin * (TICK_S / 2.0)) * pose.rotation;
                linear += midway * (force_n + exhaust_n) / body.mass.mass_kg;
                angular += midway * (body.mass.inertia_kg_m2.inverse() * torque_nm);
            }
            self.engine.accelerate(body.id, linear, angular);
        }
        coasting
    }

    /// Removes the joints that bear more than they can, and returns their prims.
    pub fn break_joints(&mut self) -> Vec<Entity> {
        let broken: Vec<_> = self
            .engine
            .joints_mut()
            .all
            .extract_if(.., |joint| joint.is_overloaded())
            .map(|joint| joint.prim)
            .collect();
        if !broken.is_empty() {
            self.regroup();
        }
        broken
    }

    /// The frame that a group belongs in. One that is anchored goes with the colliders that hold it.
    pub fn frame_for(&self, frames: &Frames, group: usize) -> FrameId {
        let root = self.root(group);
        match self.groups[group].anchored {
            true => self.spaces.active,
            false => self.spaces.frame_at(self.site_motion(frames, root).pose.translation, root.frame),
        }
    }

    /// Moves each group that has left its frame into its new one. At a rate other than 1 the frames'
    /// velocities do not fit the bodies', so it only names a body that must cross.
    pub fn cross(&mut self, frames: &Frames, rate: f64) -> Result<(), Arc<str>> {
        for group in 0..self.groups.len() {
            let frame = self.frame_for(frames, group);
            if frame == self.root(group).frame {
                continue;
            }
            if rate != 1.0 {
                return Err(self.root(group).path.clone());
            }
            self.enter(frames, group, frame);
        }
        Ok(())
    }

    /// Makes another frame the one in which bodies touch. Every body stays where it is.
    pub fn activate(&mut self, mission: &Mission, frames: &Frames, frame: FrameId) {
        (self.spaces.active, self.spaces.switched) = (frame, true);
        self.ground.clear(&mut self.engine);
        for group in 0..self.groups.len() {
            let own = self.frame_for(frames, group);
            self.enter(frames, group, own);
            let places = &self.groups[group].bodies;
            let grounded = places.iter().map(|place| &self.bodies[*place]).any(|body| {
                let clearance_m = mission.clearance_m(body.motion.pose.translation);
                // A scene with no site has only its own floors to stand on.
                clearance_m.is_none_or(|clearance_m| clearance_m < body.reach_m + GROUNDED_M)
            });
            if own == self.spaces.site && own != frame && grounded {
                for place in places {
                    let body = &mut self.bodies[*place];
                    (body.waiting, body.motion) = (true, Motion::at_rest(body.motion.pose));
                }
            }
        }
    }

    /// Counts toward rest, unless something is meant to move, and stops the bodies once it comes.
    pub fn settle_down(&mut self) {
        let turning =
            self.engine.joints().all.iter().flat_map(|joint| &joint.freedoms).any(Freedom::is_driving);
        let floating = self.spaces.gravity.at(DVec3::ZERO) == DVec3::ZERO;
        let active = self.bodies.iter().any(|body| {
            let drifting = (floating || body.weightless) && body.motion != Motion::at_rest(body.motion.pose);
            drifting || body.frame != self.spaces.site || body.is_pushed()
        });
        self.bodies.iter_mut().for_each(|body| body.exhaust = [DVec3::ZERO; 2]);
        if turning || active || !self.spaces.carriers.is_empty() {
            return self.rest.wake();
        }
        self.rest.observe(self.bodies.iter().filter(|body| !body.carried).map(|body| body.motion.pose));
        if self.rest.is_resting() {
            for body in &mut self.bodies {
                body.motion = Motion::at_rest(body.motion.pose);
                self.engine.set_motion(body.id, body.motion);
            }
        }
    }
}
