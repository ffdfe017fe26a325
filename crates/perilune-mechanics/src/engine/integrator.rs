//! Moves the bodies in each substep, as Avian's integrator does but on one thread.
//!
//! Avian's hands three loops of each substep to the thread pool, however few the bodies. With several
//! cores, waking it takes longer than the work.

use avian3d::{
    dynamics::{
        integrator::{IntegrationSystems, solve_gyroscopic_torque},
        solver::{schedule::SubstepSolverSystems, solver_body::SolverBody},
    },
    prelude::*,
};
use bevy::{ecs::schedule::ScheduleCleanupPolicy, prelude::*};
use glam::{DQuat, DVec3};

use crate::substeps::SUBSTEP_S;

/// What a substep does to a dynamic body's velocity and to its spin.
#[derive(Component)]
pub(super) struct Push {
    kept: [f64; 2],
    pub gained: [DVec3; 2],
}

impl Push {
    pub fn damped(per_second: [f64; 2]) -> Self {
        Self { kept: per_second.map(|damping| 1.0 / (1.0 + damping * SUBSTEP_S)), gained: [DVec3::ZERO; 2] }
    }
}

fn accelerate(mut bodies: Query<(&mut SolverBody, &Push, &Rotation, &ComputedAngularInertia)>) {
    for (mut body, push, rotation, inertia) in &mut bodies {
        body.linear_velocity = body.linear_velocity * push.kept[0] + push.gained[0];
        body.angular_velocity = body.angular_velocity * push.kept[1] + push.gained[1];
        if body.is_gyroscopic() {
            let rotation = body.delta_rotation.0 * rotation.0;
            solve_gyroscopic_torque(&mut body.angular_velocity, rotation, inertia, SUBSTEP_S);
        }
    }
}

fn travel(mut bodies: Query<&mut SolverBody>) {
    for body in bodies.iter_mut().map(Mut::into_inner) {
        body.delta_position += body.linear_velocity * SUBSTEP_S;
        body.delta_rotation.0 =
            DQuat::from_scaled_axis(body.angular_velocity * SUBSTEP_S) * body.delta_rotation.0;
    }
}

pub(super) fn plugin(app: &mut App) {
    // What is left in these sets is for Avian's own joints, or recomputes what has not changed.
    for (set, count) in
        [(IntegrationSystems::Position.intern(), 1), (SubstepSolverSystems::Damping.intern(), 5)]
    {
        let removed =
            app.remove_systems_in_set(SubstepSchedule, set, ScheduleCleanupPolicy::RemoveSystemsOnly);
        // No input can fail this. Another Avian can, and then its systems there must be read again.
        assert!(
            matches!(removed, Ok(removed) if removed == count),
            "Avian should have {count} systems to remove from {set:?}, but gave {removed:?}"
        );
    }
    let systems =
        (accelerate.in_set(IntegrationSystems::Velocity), travel.in_set(IntegrationSystems::Position));
    app.add_systems(SubstepSchedule, systems);
}
