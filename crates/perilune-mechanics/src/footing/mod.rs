//! Wheels and pads in the soil, from one substep to the next.
//!
//! The soil's law gives forces for a steady slip, which means nothing for a wheel at rest. So each footing
//! keeps how far it has sheared the soil, as a tyre model with a relaxation length does (Hans Pacejka,
//! *Tire and Vehicle Dynamics*). Rolling turns that into just the law's slip. At rest it is a spring, so
//! nothing creeps. Each force goes to the joint solver as a [`Spring`], to be taken at the substep's end.

mod pad;
mod shear;
mod spring;
mod wheel;

use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::Pose;

pub use self::{
    pad::Pad,
    spring::{Spring, Surface},
    wheel::Roller,
};
use crate::{screw::Screw, substeps::SUBSTEP_S};

/// Every footing, in the engine's world.
#[derive(Resource, Default)]
pub struct Footings(pub Vec<Footing>);

pub enum Shape {
    Wheel(Box<Roller>),
    Pad(Pad),
}

/// A wheel, or a quarter of a pad.
pub struct Footing {
    /// Its body in the engine, and that body's prim.
    pub body: Entity,
    pub prim: Entity,
    /// The hub of a wheel, or the point of a pad's sole, in the body's frame.
    pub centre_m: DVec3,
    pub shape: Shape,
    /// Its share of its assembly's mass, which sets its damping.
    pub mass_kg: f64,
    /// None where there is no soil within reach.
    pub surface: Option<Surface>,
    /// How far its lowest point was beneath the surface as the last substep began.
    pub sinkage_m: f64,
    /// The soil's forces in the last substep, of which the first is square to the surface.
    pub springs: Vec<Spring>,
    pub impulses: [f64; 4],
}

impl Footing {
    pub fn new(body: Entity, prim: Entity, centre_m: DVec3, shape: Shape) -> Self {
        let (surface, springs) = (None, Vec::new());
        Self {
            body,
            prim,
            centre_m,
            shape,
            mass_kg: 1.0,
            surface,
            sinkage_m: 0.0,
            springs,
            impulses: [0.0; 4],
        }
    }

    /// Finds the substep's springs, for a body whose pose and twist count from `origin_m`.
    pub fn meet_soil(&mut self, pose: Pose, origin_m: DVec3, twist: &Screw) {
        self.springs.clear();
        self.sinkage_m = 0.0;
        if let Some(surface) = &self.surface {
            let centre_m = pose.transform_point(self.centre_m);
            let height_m = (centre_m + (origin_m - surface.point_m)).dot(surface.normal);
            let (at, mass_kg, springs) = ((centre_m, height_m), self.mass_kg, &mut self.springs);
            self.sinkage_m = match &mut self.shape {
                Shape::Wheel(roller) => roller.meet(surface, pose.rotation, at, (twist, mass_kg), springs),
                Shape::Pad(pad) => pad.meet(surface, at, (twist, mass_kg), springs),
            };
        }
        if self.springs.is_empty() {
            self.impulses = [0.0; 4];
        }
    }

    /// Works the soil as the body moves through a substep with this twist.
    pub fn slide(&mut self, twist: &Screw) {
        let rate = |spring: &Spring| spring.gradient.dot(twist);
        match (&mut self.shape, &self.springs[..]) {
            (Shape::Wheel(roller), [_, along, across, hub]) => roller.slide([along, across, hub].map(rate)),
            (Shape::Pad(pad), [_, along, across]) => pad.slide([along, across].map(rate)),
            _ => {}
        }
    }

    /// Forgets the soil that it stood in, as it is put somewhere else.
    pub fn lift(&mut self) {
        self.surface = None;
        match &mut self.shape {
            Shape::Wheel(roller) => roller.lift(),
            Shape::Pad(pad) => pad.lift(),
        }
    }

    /// The soil's whole force on it in the last substep.
    pub fn force_n(&self) -> DVec3 {
        let parts = self
            .springs
            .iter()
            .zip(self.impulses)
            .map(|(spring, impulse)| spring.gradient.parts().0 * impulse);
        parts.sum::<DVec3>() / SUBSTEP_S
    }
}
