//! A joint as a list of coordinates, each of which is locked, limited, driven or free.

use std::f64::consts::TAU;

use bevy::prelude::Entity;
use perilune_frames::Pose;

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

/// One coordinate of a joint, and what restrains it.
#[derive(Clone, Debug)]
pub struct Freedom {
    /// USD's name for the axis; empty for one that the joint's type locks.
    pub name: &'static str,
    pub coordinate: Coordinate,
    pub limit: Option<[f64; 2]>,
    pub motor: Option<Motor>,
    /// As of the last substep. An angle counts whole turns.
    pub position: f64,
    pub velocity: f64,
    /// What the limit and the motor gave in the last substep, from which the next one starts.
    pub impulses: [f64; 2],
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
        Self { name, coordinate, limit, motor, position, velocity: 0.0, impulses: [0.0; 2] }
    }

    pub fn is_locked(&self) -> bool {
        self.limit.is_some_and(|[low, high]| low == high)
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
    pub collides: bool,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
}

impl Joint {
    /// The force and the torque that it carried in the last substep.
    pub fn load(&self) -> [f64; 2] {
        [false, true].map(|angular| {
            let of_kind = self.freedoms.iter().filter(|freedom| freedom.coordinate.is_angular() == angular);
            let squares = of_kind.map(|freedom| (freedom.impulses[0] + freedom.impulses[1]).powi(2));
            squares.sum::<f64>().sqrt() / SUBSTEP_S
        })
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
