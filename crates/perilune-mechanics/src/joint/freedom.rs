//! A joint as a list of coordinates, each of which is locked, limited, driven or free.

use std::f64::consts::TAU;

use bevy::prelude::Entity;
use perilune_frames::Pose;

use super::gears::Gear;
use crate::substeps::SUBSTEP_S;

/// Something that a joint measures between its two frames, in metres or radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    /// Along an axis of the first frame.
    Slide(usize),
    /// One of the gimbal angles of Rz Ry Rx.
    Turn(usize),
    /// How far the X axes are apart beyond a cone with these half angles toward Y and Z.
    Cone([f64; 2]),
    /// Between the origins.
    Distance,
}

impl Coordinate {
    pub fn is_angular(self) -> bool {
        matches!(self, Self::Turn(_) | Self::Cone(_))
    }
}

/// A drive, in SI units and radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motor {
    pub stiffness: f64,
    pub damping: f64,
    /// Whether the gains give an acceleration rather than a force.
    pub per_mass: bool,
    pub most_effort: f64,
    pub position: f64,
    pub velocity: f64,
    /// Whether it holds still up to its greatest effort, as a damper alone cannot.
    pub braked: bool,
}

/// The power that a drive has to work with, and what it has done with it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Supply {
    /// The speed at which the drive can give no more effort. Its greatest effort falls to that in a line.
    pub no_load_speed: Option<f64>,
    /// Whether its battery is empty, so that it holds still on its brake.
    pub is_cut: bool,
    /// The work that it did in the last tick. Braking counts for nothing.
    pub work_j: f64,
    /// Whether it gave all the effort that it could in the last substep, and that was too little.
    pub is_saturated: bool,
}

/// What resists a coordinate's motion besides its limits and its drive, in SI units and radians.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transmission {
    /// Inertia that moves with the coordinate alone, as a geared motor's rotor does.
    pub armature: f64,
    pub max_speed: Option<f64>,
    /// The Coulomb friction for each newton and each newton metre that the joint bears.
    pub friction_per_load: [f64; 2],
    /// The Coulomb friction that needs no load, at rest and in motion.
    pub static_friction: f64,
    pub dynamic_friction: f64,
    /// The effort for each unit of speed.
    pub viscous_friction: f64,
    /// The coordinate's rate as the last substep ended, which the armature keeps up.
    pub rate: f64,
}

/// The kinds of row that a coordinate can have in the solver's system.
#[derive(Clone, Copy, PartialEq)]
pub enum Restraint {
    Limit,
    Drive,
    /// The armature and the viscous friction together.
    Armature,
    Friction,
    SpeedFloor,
    SpeedCeiling,
}

/// One coordinate of a joint, and what restrains it.
#[derive(Clone, Debug)]
pub struct Freedom {
    /// USD's name for the axis; empty for one that the joint's type locks.
    pub name: &'static str,
    pub coordinate: Coordinate,
    pub limit: Option<[f64; 2]>,
    pub motor: Option<Motor>,
    pub supply: Supply,
    pub transmission: Option<Box<Transmission>>,
    /// As of the last substep. An angle counts whole turns.
    pub position: f64,
    pub velocity: f64,
    /// What each [`Restraint`] gave in the last substep, from which the next one starts.
    pub impulses: [f64; 6],
}

impl Freedom {
    pub fn new(
        name: &'static str,
        coordinate: Coordinate,
        limit: Option<[f64; 2]>,
        motor: Option<Motor>,
    ) -> Self {
        // An angle's first reading takes the whole turns that put it within its limits.
        let position =
            limit.map_or(
                0.0,
                |[low, high]| if high - low <= TAU { low.midpoint(high) } else { low.max(0.0).min(high) },
            );
        Self {
            name,
            coordinate,
            limit,
            motor,
            supply: Supply::default(),
            transmission: None,
            position,
            velocity: 0.0,
            impulses: [0.0; 6],
        }
    }

    pub fn is_locked(&self) -> bool {
        self.limit.is_some_and(|[low, high]| low == high)
    }

    /// The force or the torque that its drive gave in the last substep.
    pub fn effort(&self) -> f64 {
        self.impulses[Restraint::Drive as usize] / SUBSTEP_S
    }

    /// Whether its drive has power, and is told to keep moving.
    pub fn is_driving(&self) -> bool {
        !self.supply.is_cut && self.motor.is_some_and(|motor| motor.velocity != 0.0 && motor.damping > 0.0)
    }

    /// Its drive as far as the supply allows, and whether its speed is what limits that.
    pub(super) fn supplied_motor(&self) -> Option<(Motor, bool)> {
        let motor = self.motor.filter(|_| !self.is_locked())?;
        if self.supply.is_cut || motor.braked {
            return Some((Motor { braked: true, ..motor }, false));
        }
        let Some(no_load_speed) = self.supply.no_load_speed else { return Some((motor, false)) };
        let wanted = motor.stiffness * (motor.position - self.position)
            + motor.damping * (motor.velocity - self.velocity);
        // Flat out, a direct-current motor is a damper that pulls toward its no-load speed.
        let (damping, velocity) = (motor.most_effort / no_load_speed, no_load_speed.copysign(wanted));
        let is_flat_out = wanted.abs() > damping * (velocity - self.velocity) * wanted.signum();
        Some(match is_flat_out {
            true => (Motor { stiffness: 0.0, damping, velocity, per_mass: false, ..motor }, true),
            false => (motor, false),
        })
    }
}

/// A joint between two of Avian's bodies.
#[derive(Clone, Debug)]
pub struct Joint {
    pub prim: Entity,
    pub bodies: [Entity; 2],
    /// In each body's own frame.
    pub frames: [Pose; 2],
    pub freedoms: Vec<Freedom>,
    pub gears: Vec<Gear>,
    pub collides: bool,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
    /// Whether a substep has measured its coordinates yet.
    pub is_measured: bool,
}

impl Joint {
    /// The force and the torque that it carried in the last substep.
    pub fn load(&self) -> [f64; 2] {
        self.resultant(|freedom| freedom.impulses.iter().sum())
    }

    /// The force and the torque that its bearing carried: the load on the coordinates that it locks.
    pub fn bearing_load(&self) -> [f64; 2] {
        self.resultant(
            |freedom| if freedom.is_locked() { freedom.impulses[Restraint::Limit as usize] } else { 0.0 },
        )
    }

    fn resultant(&self, impulse: impl Fn(&Freedom) -> f64) -> [f64; 2] {
        [false, true].map(|angular| {
            let of_kind = self.freedoms.iter().filter(|freedom| freedom.coordinate.is_angular() == angular);
            of_kind.map(|freedom| impulse(freedom).powi(2)).sum::<f64>().sqrt() / SUBSTEP_S
        })
    }

    pub fn has_transmission(&self) -> bool {
        self.freedoms.iter().any(|freedom| freedom.transmission.is_some())
    }

    pub fn is_overloaded(&self) -> bool {
        self.strength != [f64::INFINITY; 2]
            && self.load().into_iter().zip(self.strength).any(|(load, most)| load > most)
    }

    /// Whether it leaves its bodies free to turn about some axis, as an axle must.
    pub fn can_turn(&self) -> bool {
        let turns = self.freedoms.iter().filter(|freedom| matches!(freedom.coordinate, Coordinate::Turn(_)));
        let holds_a_point = self.freedoms.iter().any(|freedom| freedom.coordinate == Coordinate::Slide(0));
        self.hinge().is_some() || (holds_a_point && turns.filter(|freedom| freedom.is_locked()).count() < 3)
    }

    /// The one freedom of a revolute joint.
    pub fn hinge(&self) -> Option<&Freedom> {
        self.freedoms.iter().find(|freedom| freedom.name == "angular")
    }
}
