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
use bevy::prelude::*;

use super::{
    graph::Joints,
    link::BodyData,
    mechanism::{Mechanism, Surroundings},
    rows::Pass,
    supports::Support,
};
use crate::{footing::Footings, substeps::ImpactPasses};

/// The most contacts of one link that join the direct solve. Avian's own passes see to any others.
const CONTACTS_PER_LINK: usize = 6;

fn prepare(joints: ResMut<Joints>, footings: Res<Footings>, bodies: Query<BodyData>) {
    let Joints { all, mechanisms, links, .. } = joints.into_inner();
    all.iter_mut().flat_map(|joint| &mut joint.freedoms).for_each(|freedom| freedom.supply.work_j = 0.0);
    mechanisms.iter_mut().for_each(|mechanism| mechanism.prepare(&bodies));
    for (place, footing) in footings.0.iter().enumerate() {
        if let Some(&(mechanism, link)) = links.get(&footing.body) {
            mechanisms[mechanism].footings.push((link, place));
        }
    }
}

/// Avian weighs a contact by its one link alone, so a light wheel would bob under a heavy hull.
/// Solving the contacts that bear weight together with the joints cures that.
fn find_supports(joints: ResMut<Joints>, graph: Res<ConstraintGraph>, solved: Query<(), With<SolverBody>>) {
    let Joints { mechanisms, links, .. } = joints.into_inner();
    if mechanisms.is_empty() {
        return;
    }
    for (colour, constraints) in graph.colors.iter().map(|colour| &colour.contact_constraints).enumerate() {
        for (constraint, contact) in constraints.iter().enumerate() {
            for (second, body, other) in
                [(false, contact.body1, contact.body2), (true, contact.body2, contact.body1)]
            {
                if let Some(&(mechanism, link)) = links.get(&body).filter(|_| !solved.contains(other)) {
                    let support = |point| (link, Support { colour, constraint, point, second });
                    mechanisms[mechanism].supports.extend((0..contact.points.len()).map(support));
                }
            }
        }
    }
    let gap_m = |support: &Support| {
        let constraint = support.constraint(&graph);
        let point = &constraint.points[support.point];
        point.initial_separation + (point.anchor2 - point.anchor1).dot(constraint.normal)
    };
    for found in mechanisms.iter_mut().map(|mechanism| &mut mechanism.supports) {
        found.sort_by(|a, b| a.0.cmp(&b.0).then(gap_m(&a.1).total_cmp(&gap_m(&b.1))));
        let (mut last, mut count) = (usize::MAX, 0);
        found.retain(|(link, _)| {
            count = if std::mem::replace(&mut last, *link) == *link { count + 1 } else { 1 };
            count <= CONTACTS_PER_LINK
        });
    }
}

type Shared<'w, 's> = (
    ResMut<'w, Joints>,
    ResMut<'w, Footings>,
    ResMut<'w, ConstraintGraph>,
    Query<'w, 's, &'static mut SolverBody>,
);

fn for_each_mechanism(
    (joints, mut footings, mut contacts, bodies): Shared,
    act: fn(&mut Mechanism, &mut Surroundings),
) {
    let Joints { all, mechanisms, .. } = joints.into_inner();
    let mut around = Surroundings { joints: all, footings: &mut footings.0, contacts: &mut contacts, bodies };
    mechanisms.iter_mut().for_each(|mechanism| act(mechanism, &mut around));
}

pub fn plugin(app: &mut App) {
    use SubstepSolverSystems::{SolveConstraints, WarmStart};
    let begin = |shared: Shared| for_each_mechanism(shared, Mechanism::begin);
    let correct = |shared: Shared| for_each_mechanism(shared, |it, around| it.solve(Pass::Correct, around));
    let relax = |shared: Shared| for_each_mechanism(shared, |it, around| it.solve(Pass::Relax, around));
    let substep = (
        begin.after(WarmStart).before(SolveConstraints),
        correct.after(ImpactPasses::Correct).before(IntegrationSystems::Position),
        relax.after(ImpactPasses::Relax),
    );
    let tick =
        (prepare, find_supports).chain().after(SolverSystems::PreSubstep).before(SolverSystems::Substep);
    app.init_resource::<Joints>()
        .init_resource::<Footings>()
        .add_systems(PhysicsSchedule, tick.ambiguous_with_all())
        .add_systems(SubstepSchedule, substep.ambiguous_with_all());
}
