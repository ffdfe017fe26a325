//! Extra passes over the contacts of bodies that strike something.
//!
//! Avian solves a contact's points one after another, once. That is enough for a load that changes
//! slowly, but a box that lands flat is left with the spin of its first corner, and flips.

use avian3d::{
    dynamics::{
        integrator::IntegrationSystems,
        solver::{
            constraint_graph::ConstraintGraph,
            schedule::SubstepSolverSystems,
            solver_body::{SolverBody, SolverBodyInertia},
        },
    },
    prelude::*,
};
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use perilune_core::TICK_S;

use crate::substeps::{FASTEST_SEPARATION_MPS, ImpactPasses, SUBSTEP_S};

/// Surfaces that meet faster than this strike each other.
const STRIKING_MPS: f64 = 0.3;
const MOST_PASSES: usize = 16;
/// The passes end once none changes a velocity by more than this.
const SETTLED_MPS: f64 = 1e-4;

#[derive(Resource, Default)]
struct Struck {
    /// Those that strike in this step. The next starts from their impulses, and needs the passes too.
    bodies: EntityHashSet,
    /// By colour and place, in a run for each pair of bodies.
    constraints: Vec<([Entity; 2], usize, usize)>,
}

fn find(mut struck: ResMut<Struck>, graph: Res<ConstraintGraph>, solved: Query<(), With<SolverBody>>) {
    let constraints = graph.colors.iter().enumerate().flat_map(|(colour, of_colour)| {
        of_colour
            .contact_constraints
            .iter()
            .enumerate()
            .map(move |(place, constraint)| (colour, place, constraint))
    });
    let striking = constraints.clone().filter(|(.., constraint)| {
        constraint.points.iter().any(|point| {
            let gap_m = point.initial_separation + (point.anchor2 - point.anchor1).dot(constraint.normal);
            point.normal_speed < -STRIKING_MPS && gap_m + point.normal_speed * TICK_S < 0.0
        })
    });
    let now = striking
        .flat_map(|(.., constraint)| [constraint.body1, constraint.body2])
        .filter(|body| solved.contains(*body));
    let before = std::mem::replace(&mut struck.bodies, now.collect());
    let Struck { bodies, constraints: found } = &mut *struck;
    found.clear();
    if bodies.is_empty() && before.is_empty() {
        return;
    }
    for (colour, place, constraint) in constraints.filter(|(.., constraint)| !constraint.points.is_empty()) {
        // Every tile of the ground is the same to a body.
        let mut pair = [constraint.body1, constraint.body2]
            .map(|body| if solved.contains(body) { body } else { Entity::PLACEHOLDER });
        if pair.iter().any(|body| bodies.contains(body) || before.contains(body)) {
            pair.sort();
            found.push((pair, colour, place));
        }
    }
    found.sort();
}

fn solve<const CORRECT: bool>(
    struck: Res<Struck>,
    mut graph: ResMut<ConstraintGraph>,
    mut bodies: Query<(&mut SolverBody, &SolverBodyInertia)>,
) {
    for run in struck.constraints.chunk_by(|a, b| a.0 == b.0) {
        let pair = run[0].0;
        let read = |id| {
            bodies.get(id).map_or((SolverBody::DUMMY, SolverBodyInertia::DUMMY), |(body, inertia)| {
                (body.clone(), inertia.clone())
            })
        };
        let [(mut a, inertia_a), (mut b, inertia_b)] = pair.map(read);
        for _ in 0..MOST_PASSES {
            let before = [b.linear_velocity - a.linear_velocity, b.angular_velocity - a.angular_velocity];
            for (_, colour, place) in run {
                let constraint = &mut graph.colors[*colour].contact_constraints[*place];
                if constraint.body1 == pair[0] || constraint.body2 == pair[1] {
                    constraint.solve(
                        &mut a,
                        &mut b,
                        &inertia_a,
                        &inertia_b,
                        SUBSTEP_S,
                        CORRECT,
                        FASTEST_SEPARATION_MPS,
                    );
                } else {
                    constraint.solve(
                        &mut b,
                        &mut a,
                        &inertia_b,
                        &inertia_a,
                        SUBSTEP_S,
                        CORRECT,
                        FASTEST_SEPARATION_MPS,
                    );
                }
            }
            let after = [b.linear_velocity - a.linear_velocity, b.angular_velocity - a.angular_velocity];
            if before[0].distance(after[0]) + before[1].distance(after[1]) < SETTLED_MPS {
                break;
            }
        }
        for (id, solved) in pair.into_iter().zip([a, b]) {
            if let Ok((mut body, _)) = bodies.get_mut(id) {
                *body = solved;
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let sets = (
        ImpactPasses::Correct
            .after(SubstepSolverSystems::SolveConstraints)
            .before(IntegrationSystems::Position),
        ImpactPasses::Relax.after(SubstepSolverSystems::Relax),
    );
    let passes = (solve::<true>.in_set(ImpactPasses::Correct), solve::<false>.in_set(ImpactPasses::Relax));
    app.init_resource::<Struck>()
        .configure_sets(SubstepSchedule, sets)
        .add_systems(
            PhysicsSchedule,
            find.after(SolverSystems::PreSubstep).before(SolverSystems::Substep).ambiguous_with_all(),
        )
        .add_systems(SubstepSchedule, passes.ambiguous_with_all());
}
