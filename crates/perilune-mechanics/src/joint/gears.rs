//! Gears, which tie a coordinate of one joint to a coordinate of another.
//!
//! A gear's row of the Jacobian reaches four bodies, so it is two [`Row`]s that share one impulse. It
//! closes a loop, and is solved with the other rows that do.

use bevy::prelude::Entity;

use super::{
    freedom::Joint,
    geometry::Geometry,
    link::Link,
    restraints::Coupling,
    rows::{Row, Span},
};
use crate::screw::Screw;

/// On the joint that follows: its position is `ratio` times its leader's, plus `offset`, in metres and radians.
#[derive(Clone, Debug)]
pub struct Gear {
    /// The prim of the joint that leads.
    pub leader: Entity,
    /// The places of the follower's freedom and of the leader's, among their joints'.
    pub freedoms: [usize; 2],
    pub ratio: f64,
    pub offset: f64,
    /// What it gave the follower in the last substep.
    pub impulse: f64,
}

/// A gear within a mechanism: the follower and the leader, and its place among the follower's gears.
#[derive(Clone, Copy)]
pub(super) struct Mesh {
    pub couplings: [Coupling; 2],
    pub gear: usize,
}

impl Mesh {
    /// Every gear whose two joints are among these.
    pub fn all<'a>(couplings: impl Iterator<Item = &'a Coupling> + Clone, joints: &[Joint]) -> Vec<Self> {
        let of_joint = |follower: &Coupling| {
            let meshes =
                joints[follower.joint].gears.iter().enumerate().filter_map(|(gear, Gear { leader, .. })| {
                    let leader = couplings.clone().find(|other| joints[other.joint].prim == *leader)?;
                    Some(Self { couplings: [*follower, *leader], gear })
                });
            meshes.collect::<Vec<_>>()
        };
        couplings.clone().flat_map(of_joint).collect()
    }

    /// The follower's row, which holds the bias and the impulse, and the leader's part of its gradient.
    pub fn rows(&self, joints: &[Joint], links: &[Link]) -> [Row; 2] {
        let gear = &joints[self.couplings[0].joint].gears[self.gear];
        let [(position, own), (led, leaders)] = [(0, 1.0), (1, -gear.ratio)].map(|(side, scale)| {
            let Coupling { joint, links: ends } = self.couplings[side];
            let (joint, mut gradient) = (&joints[joint], Screw::default());
            let geometry = Geometry::new([0, 1].map(|end| links[ends[end]].pose * joint.frames[end]));
            let freedom = &joint.freedoms[gear.freedoms[side]];
            let (position, unscaled) = geometry.measure(freedom.coordinate, freedom.position);
            gradient.add_scaled(&unscaled, scale);
            (position * scale, Row::new(Span::Loop, ends, gradient))
        });
        [own.weighed(links).limited(position + led, [gear.offset; 2], gear.impulse), leaders]
    }
}
