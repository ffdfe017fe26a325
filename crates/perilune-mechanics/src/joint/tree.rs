//! The articulated-body algorithm of Roy Featherstone, for impulses.
//!
//! From the leaves inward, each link's inertia takes in that of all that hangs from it, less what the
//! joints between leave free. From the root outward, each link's change of twist then follows from its
//! parent's. The cost grows only as the number of links.
//!
//! A soft row with compliance `γ` acts as a mass of `1 / γ` along its gradient: on its link if it
//! pushes against the ground, and within its joint if it is a drive or a limit.

use std::ops::Range;

use super::{
    link::Link,
    rows::{Pass, Row, Span},
};
use crate::screw::{Screw, SpatialInertia};

/// A coordinate that a joint of the tree holds exactly.
pub(super) struct Lock {
    pub gradient: Screw,
    /// The relative twist that changes this coordinate at a unit rate, and no other.
    pub twist: Screw,
    /// For each [`Pass`].
    pub bias: [f64; 2],
    pub impulse: f64,
}

/// What joins a link to its parent: its places among the tree's locks and axes, and the system's rows.
pub(super) struct Edge {
    pub parent: usize,
    pub locks: Range<usize>,
    pub axes: Range<usize>,
    pub rows: Range<usize>,
}

/// A way in which a link can move on its parent. Those of one edge are made not to act on one another.
#[derive(Clone, Copy, Default)]
struct Axis {
    twist: Screw,
    momentum: Screw,
    inverse_mass: f64,
}

/// What some impulses do to the tree. Each list has one entry for each link, and one for the ground.
#[derive(Default)]
pub(super) struct Response {
    /// On each link, and then with what reaches it from those that hang from it.
    pub impulses: Vec<Screw>,
    pub changes: Vec<Screw>,
}

impl Response {
    pub fn clear(&mut self, size: usize) {
        for list in [&mut self.impulses, &mut self.changes] {
            list.clear();
            list.resize(size, Screw::default());
        }
    }

    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        for (sums, parts) in [(&mut self.impulses, &other.impulses), (&mut self.changes, &other.changes)] {
            sums.iter_mut().zip(parts).for_each(|(sum, part)| sum.add_scaled(part, scale));
        }
    }
}

/// A spanning tree of a mechanism's dynamic links, root first. The root hangs freely from the ground.
#[derive(Default)]
pub(super) struct Tree {
    pub edges: Vec<Edge>,
    pub locks: Vec<Lock>,
    /// The relative twists that the edges allow.
    pub freedoms: Vec<Screw>,
    axes: Vec<Axis>,
    /// Each link's articulated inertia.
    inertias: Vec<SpatialInertia>,
    /// The impulse along each axis, between the two sweeps of a solve.
    drives: Vec<f64>,
}

impl Tree {
    /// Starts again from the root. `ground` is the place of the link that never moves.
    pub fn clear(&mut self, ground: usize) {
        self.locks.clear();
        self.freedoms.clear();
        self.freedoms.extend((0..6).map(|axis| Screw(std::array::from_fn(|part| f64::from(part == axis)))));
        self.edges.clear();
        self.edges.push(Edge { parent: ground, locks: 0..0, axes: 0..6, rows: 0..0 });
    }

    /// Finds the articulated inertias. `masses` has `1 / γ` for each row that takes part, and else 0.
    pub fn factor(&mut self, links: &[Link], rows: &[Row], masses: &[f64]) {
        self.inertias.clear();
        self.inertias.extend(links[..self.edges.len()].iter().map(Link::spatial_inertia));
        for (row, mass) in
            rows.iter().zip(masses).filter(|(row, mass)| row.span == Span::Ground && **mass > 0.0)
        {
            self.inertias[row.links[1]].add_outer(&row.gradient, *mass);
        }
        self.axes.resize(self.freedoms.len(), Axis::default());
        self.drives.resize(self.freedoms.len(), 0.0);
        for (link, edge) in self.edges.iter().enumerate().rev() {
            let (inner, [inertia, ..]) = self.inertias.split_at_mut(link) else { continue };
            let within_joint = |a: &Screw, b: &Screw| {
                let own = rows[edge.rows.clone()].iter().zip(&masses[edge.rows.clone()]);
                own.map(|(row, mass)| mass * row.gradient.dot(a) * row.gradient.dot(b)).sum::<f64>()
            };
            for place in edge.axes.clone() {
                // Gram and Schmidt's process, so that each axis can be solved alone.
                let mut twist = self.freedoms[place];
                for earlier in &self.axes[edge.axes.start..place] {
                    let coupling = earlier.momentum.dot(&twist) + within_joint(&earlier.twist, &twist);
                    twist.add_scaled(&earlier.twist, -coupling * earlier.inverse_mass);
                }
                let momentum = inertia.times(&twist);
                let inverse_mass = (momentum.dot(&twist) + within_joint(&twist, &twist)).recip();
                self.axes[place] = Axis { twist, momentum, inverse_mass };
            }
            if let Some(parent) = inner.get_mut(edge.parent) {
                parent.add(inertia);
                for axis in &self.axes[edge.axes.clone()] {
                    parent.add_outer(&axis.momentum, -axis.inverse_mass);
                }
            }
        }
    }

    /// Finds the change of twists that meets every lock, and each row of an edge or the ground as far as
    /// its softness asks. `pushes` has each such row's residual over its compliance, and else 0.
    pub fn meet(
        &mut self,
        pass: Pass,
        velocities: &[Screw],
        (rows, masses, pushes): (&[Row], &[f64], &[f64]),
        response: &mut Response,
    ) {
        response.clear(velocities.len());
        let Response { impulses, changes } = response;
        for (row, push) in rows.iter().zip(pushes).filter(|(row, _)| row.span == Span::Ground) {
            impulses[row.links[1]].add_scaled(&row.gradient, *push);
        }
        for (link, edge) in self.edges.iter().enumerate().rev() {
            // The change of the relative twist that the locks ask for.
            let (relative, mut offset) = (velocities[link] - velocities[edge.parent], Screw::default());
            for lock in &self.locks[edge.locks.clone()] {
                offset.add_scaled(&lock.twist, -(lock.gradient.dot(&relative) + lock.bias[pass as usize]));
            }
            let mut passed = impulses[link] - self.inertias[link].times(&offset);
            let mut driving = passed;
            for place in edge.rows.clone() {
                let gradient = &rows[place].gradient;
                driving.add_scaled(gradient, pushes[place] - masses[place] * gradient.dot(&offset));
            }
            for (axis, drive) in self.axes[edge.axes.clone()].iter().zip(&mut self.drives[edge.axes.clone()])
            {
                *drive = axis.twist.dot(&driving);
                passed.add_scaled(&axis.momentum, -*drive * axis.inverse_mass);
            }
            impulses[edge.parent] += passed;
            changes[link] = offset;
        }
        self.sweep_outward(changes);
    }

    /// Finds what a unit impulse of a row's `parts` does, with every lock and every other row staying as it is.
    pub fn respond<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a Row>,
        size: usize,
        response: &mut Response,
    ) {
        response.clear(size);
        let Response { impulses, changes } = response;
        for part in parts {
            impulses[part.links[0]] += -part.gradient;
            impulses[part.links[1]] += part.gradient;
        }
        for (link, edge) in self.edges.iter().enumerate().rev() {
            let (driving, mut passed) = (impulses[link], impulses[link]);
            for (axis, drive) in self.axes[edge.axes.clone()].iter().zip(&mut self.drives[edge.axes.clone()])
            {
                *drive = axis.twist.dot(&driving);
                passed.add_scaled(&axis.momentum, -*drive * axis.inverse_mass);
            }
            impulses[edge.parent] += passed;
        }
        self.sweep_outward(changes);
    }

    /// Adds to each link's change what its parent's and its own axes give it.
    fn sweep_outward(&self, changes: &mut [Screw]) {
        for (link, edge) in self.edges.iter().enumerate() {
            let (carried, mut change) = (changes[edge.parent], changes[link]);
            change += carried;
            for (axis, drive) in self.axes[edge.axes.clone()].iter().zip(&self.drives[edge.axes.clone()]) {
                change.add_scaled(&axis.twist, (drive - axis.momentum.dot(&carried)) * axis.inverse_mass);
            }
            changes[link] = change;
        }
    }

    /// Gives the locks the impulses that a response took. `steps` has what it took of each row.
    pub fn load_locks(&mut self, response: &Response, rows: &[Row], steps: &[f64]) {
        for (link, edge) in self.edges.iter().enumerate().skip(1) {
            let mut borne = self.inertias[link].times(&response.changes[link]) - response.impulses[link];
            edge.rows.clone().for_each(|place| borne.add_scaled(&rows[place].gradient, -steps[place]));
            self.locks[edge.locks.clone()].iter_mut().for_each(|lock| lock.impulse += lock.twist.dot(&borne));
        }
    }
}
