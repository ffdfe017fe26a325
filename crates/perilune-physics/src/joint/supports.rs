//! The contacts that bear a mechanism's weight, which are solved together with its joints.

use avian3d::dynamics::solver::{
    constraint_graph::ConstraintGraph, contact::ContactConstraint, solver_body::SolverBody,
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    Joints,
    mechanism::Mechanism,
    rows::{Pass, Row},
};
use crate::engine::{FASTEST_SEPARATION_MPS, SUBSTEP_S};

/// The most contacts of one link that join the direct solve. Avian's own passes see to any others.
const CONTACTS_PER_LINK: usize = 6;

/// A point of one of Avian's contact constraints, between a link and something that does not yield.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub colour: usize,
    pub constraint: usize,
    pub point: usize,
    /// Whether the link is the constraint's second body, which the normal points to.
    pub second: bool,
}

impl Support {
    pub fn constraint<'a>(&self, graph: &'a ConstraintGraph) -> &'a ContactConstraint {
        &graph.colors[self.colour].contact_constraints[self.constraint]
    }

    /// Gives a row the equation that Avian has for this point, so that both solve the same contact.
    pub fn refresh(&self, row: &mut Row, pass: Pass, graph: &ConstraintGraph, body: &SolverBody) {
        let constraint = self.constraint(graph);
        let point = &constraint.points[self.point];
        let between = match self.second {
            true => body.delta_position + body.delta_rotation * point.anchor2 - point.anchor1,
            false => point.anchor2 - body.delta_position - body.delta_rotation * point.anchor1,
        };
        let separation_m = between.dot(constraint.normal) + point.initial_separation;
        (row.bias[pass as usize], row.softness[pass as usize]) = match pass {
            _ if separation_m > 0.0 => (separation_m / SUBSTEP_S, 0.0),
            Pass::Correct => {
                ((point.normal_part.softness.bias * separation_m).max(-FASTEST_SEPARATION_MPS), row.give)
            }
            Pass::Relax => (0.0, 0.0),
        };
        row.impulse = point.normal_part.impulse;
    }
}

/// Avian weighs a contact by its one link alone, so a light wheel would bob under a heavy hull.
/// Solving the contacts that bear weight together with the joints cures that.
pub(super) fn find_supports(
    mut joints: ResMut<Joints>,
    graph: Res<ConstraintGraph>,
    solved: Query<(), With<SolverBody>>,
) {
    let mut supports: EntityHashMap<_> = joints.mechanisms.iter_mut().flat_map(Mechanism::supports).collect();
    if supports.is_empty() {
        return;
    }
    supports.values_mut().for_each(|found| found.clear());
    for (colour, constraints) in graph.colors.iter().map(|colour| &colour.contact_constraints).enumerate() {
        for (constraint, contact) in constraints.iter().enumerate() {
            for (second, link, other) in
                [(false, contact.body1, contact.body2), (true, contact.body2, contact.body1)]
            {
                if let Some(found) = supports.get_mut(&link).filter(|_| !solved.contains(other)) {
                    found.extend((0..contact.points.len()).map(|point| Support {
                        colour,
                        constraint,
                        point,
                        second,
                    }));
                }
            }
        }
    }
    let gap_m = |support: &Support| {
        let constraint = support.constraint(&graph);
        let point = &constraint.points[support.point];
        point.initial_separation + (point.anchor2 - point.anchor1).dot(constraint.normal)
    };
    for found in supports.values_mut() {
        found.sort_by(|a, b| gap_m(a).total_cmp(&gap_m(b)));
        found.truncate(CONTACTS_PER_LINK);
    }
}
