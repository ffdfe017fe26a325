//! Joints, solved inside Avian's substeps.
//!
//! Avian's own joints are positional, take one pass each, and have motors whose gains are shares of
//! a substep: a rocker-bogie on them sags, creeps and can blow up. Here the joints of a mechanism
//! and its contacts with the ground form one linear system, which each substep solves directly.
//! Drives are implicit springs and dampers in physical units, and so are stable at any gain.

mod envelope;
mod geometry;
mod mechanism;
mod rows;
mod supports;

use std::f64::consts::TAU;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashSet,
    prelude::*,
};
use perilune_frames::Pose;

use self::mechanism::Mechanism;

pub(super) use self::mechanism::plugin;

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
            squares.sum::<f64>().sqrt() / super::engine::SUBSTEP_S
        })
    }

    pub fn is_overloaded(&self) -> bool {
        self.strength != [f64::INFINITY; 2]
            && self.load().into_iter().zip(self.strength).any(|(load, most)| load > most)
    }

    /// The one freedom of a revolute joint.
    pub fn hinge(&self) -> Option<&Freedom> {
        self.freedoms.iter().find(|freedom| freedom.name == "angular")
    }
}

/// Every joint, and the mechanisms that they make.
#[derive(Resource, Default)]
pub struct Joints {
    pub all: Vec<Joint>,
    by_prim: EntityHashMap<usize>,
    mechanisms: Vec<Mechanism>,
    /// Pairs of bodies that a joint keeps from colliding, in both orders.
    apart: HashSet<[Entity; 2]>,
}

/// Dynamic bodies that joints hold together.
pub struct Assembly {
    /// The main body comes first, and each other after the one it hangs from.
    pub bodies: Vec<Entity>,
    /// Whether a joint holds it to something that is not dynamic.
    pub anchored: bool,
}

impl Joints {
    pub fn get(&self, prim: Entity) -> Option<&Joint> {
        self.all.get(*self.by_prim.get(&prim)?)
    }

    pub fn get_mut(&mut self, prim: Entity) -> Option<&mut Joint> {
        self.all.get_mut(*self.by_prim.get(&prim)?)
    }

    pub fn keeps_apart(&self, bodies: [Entity; 2]) -> bool {
        self.apart.contains(&bodies)
    }

    /// Sorts the dynamic bodies, given with their masses, into assemblies. Call it when `all` has changed.
    pub fn assemble(&mut self, dynamic: &[(Entity, f64)]) -> Vec<Assembly> {
        let masses_kg: EntityHashMap<f64> = dynamic.iter().copied().collect();
        let mut attached: EntityHashMap<Vec<usize>> =
            dynamic.iter().map(|(body, _)| (*body, Vec::new())).collect();
        (self.by_prim, self.mechanisms, self.apart) = Default::default();
        for (index, joint) in self.all.iter().enumerate() {
            let [a, b] = joint.bodies;
            self.by_prim.insert(joint.prim, index);
            self.apart.extend([[a, b], [b, a]].into_iter().filter(|_| !joint.collides));
            for body in [a, b] {
                attached.entry(body).and_modify(|joints| joints.push(index));
            }
        }
        let mut assemblies = Vec::new();
        for (any, _) in dynamic {
            let (mut links, mut stack) = (Vec::new(), vec![self.main_body(*any, &attached, &masses_kg)]);
            while let Some(body) = stack.pop() {
                if let Some(joints) = attached.remove(&body) {
                    stack.extend(joints.iter().flat_map(|joint| self.all[*joint].bodies));
                    links.push((body, joints));
                }
            }
            let Some((_, root_joints)) = links.first() else { continue };
            let mechanism = (!root_joints.is_empty()).then(|| Mechanism::new(&links, &self.all));
            let anchored = mechanism.as_ref().is_some_and(Mechanism::is_anchored);
            assemblies.push(Assembly { bodies: links.iter().map(|(body, _)| *body).collect(), anchored });
            self.mechanisms.extend(mechanism);
        }
        assemblies
    }

    /// The body of an assembly from which no branch weighs more than half. The heaviest would not do,
    /// as in many a robot's file that is a wheel.
    fn main_body(
        &self,
        start: Entity,
        attached: &EntityHashMap<Vec<usize>>,
        masses_kg: &EntityHashMap<f64>,
    ) -> Entity {
        // Each body with its parent's place and its branch's mass, nearest to the start first.
        let (mut tree, mut seen, mut next) =
            (vec![(start, 0, masses_kg[&start])], EntityHashSet::from([start]), 0);
        while let Some(&(body, ..)) = tree.get(next) {
            let neighbours =
                attached.get(&body).into_iter().flatten().flat_map(|joint| self.all[*joint].bodies);
            tree.extend(
                neighbours
                    .filter(|other| seen.insert(*other))
                    .filter_map(|other| Some((other, next, *masses_kg.get(&other)?))),
            );
            next += 1;
        }
        for place in (1..tree.len()).rev() {
            let (_, parent, branch_kg) = tree[place];
            tree[parent].2 += branch_kg;
        }
        tree.iter().rfind(|(.., branch_kg)| *branch_kg > tree[0].2 / 2.0).map_or(start, |(body, ..)| *body)
    }
}
