//! Runs the joint solver within Avian's schedules.

use avian3d::{
    dynamics::{
        integrator::IntegrationSystems,
        solver::{
            constraint_graph::ConstraintGraph, schedule::SubstepSolverSystems, solver_body::SolverBody,
        },
    },
    prelude::*,
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    graph::Joints,
    mechanism::{BodyData, Mechanism},
    rows::Pass,
    supports::Support,
};
use crate::substeps::ImpactPasses;

/// The most contacts of one link that join the direct solve. Avian's own passes see to any others.
const CONTACTS_PER_LINK: usize = 6;

/// Avian weighs a contact by its one link alone, so a light wheel would bob under a heavy hull.
/// Solving the contacts that bear weight together with the joints cures that.
fn find_supports(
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

fn begin(
    joints: ResMut<Joints>,
    graph: Res<ConstraintGraph>,
    mut bodies: ParamSet<(Query<BodyData>, Query<&mut SolverBody>)>,
) {
    let Joints { all, mechanisms, .. } = joints.into_inner();
    for mechanism in mechanisms {
        mechanism.read(&bodies.p0());
        mechanism.begin(all, &graph);
        mechanism.write(&mut bodies.p1());
    }
}

fn solve<const RELAX: bool>(
    joints: ResMut<Joints>,
    mut graph: ResMut<ConstraintGraph>,
    mut bodies: Query<&mut SolverBody>,
) {
    let Joints { all, mechanisms, .. } = joints.into_inner();
    for mechanism in mechanisms {
        mechanism.solve(if RELAX { Pass::Relax } else { Pass::Correct }, all, &mut graph, &bodies);
        mechanism.write(&mut bodies);
    }
}

pub fn plugin(app: &mut App) {
    use SubstepSolverSystems::{SolveConstraints, WarmStart};
    let substep = (
        begin.after(WarmStart).before(SolveConstraints),
        solve::<false>.after(ImpactPasses::Correct).before(IntegrationSystems::Position),
        solve::<true>.after(ImpactPasses::Relax),
    );
    let find_supports = find_supports.after(SolverSystems::PreSubstep).before(SolverSystems::Substep);
    app.init_resource::<Joints>()
        .add_systems(PhysicsSchedule, find_supports.ambiguous_with_all())
        .add_systems(SubstepSchedule, substep.ambiguous_with_all());
}
