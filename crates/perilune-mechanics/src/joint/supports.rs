//! The contacts that bear a mechanism's weight, which are solved together with its joints.

use avian3d::dynamics::solver::{
    constraint_graph::ConstraintGraph, contact::ContactConstraint, solver_body::SolverBody,
};
use glam::DVec3;

use super::rows::{Pass, Row, Span};
use crate::{
    screw::Screw,
    substeps::{FASTEST_SEPARATION_MPS, SUBSTEP_S},
};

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

    /// Its row, between the ground and a link whose centre of mass is at `centre`.
    pub fn row(&self, links: [usize; 2], centre: DVec3, graph: &ConstraintGraph) -> Row {
        let constraint = self.constraint(graph);
        let point = &constraint.points[self.point];
        let (normal, lever) = if self.second {
            (constraint.normal, point.anchor2)
        } else {
            (-constraint.normal, point.anchor1)
        };
        let (mut row, part) =
            (Row::new(Span::Ground, links, Screw::push(normal, centre + lever)), &point.normal_part);
        row.compliance = part.softness.impulse_scale / (part.softness.mass_scale * part.effective_mass);
        row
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
            Pass::Correct => (
                (point.normal_part.softness.bias * separation_m).max(-FASTEST_SEPARATION_MPS),
                row.compliance,
            ),
            Pass::Relax => (0.0, 0.0),
        };
        row.impulse = point.normal_part.impulse;
    }
}
