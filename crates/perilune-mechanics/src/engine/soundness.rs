//! Keeps states that are not finite, or absurd, from Avian's broad phase, which never checks.

use avian3d::{dynamics::solver::solver_body::SolverBody, parry::shape::SharedShape, prelude::*};
use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::{Motion, Pose};

use super::solid::Solid;
use crate::parts::Parts;

/// About 7 au.
pub const FURTHEST_M: f64 = 1e12;
const FASTEST_MPS: f64 = 1e5;
const FASTEST_SPIN_RAD_S: f64 = 1e4;
const LARGEST_M: f64 = 1e7;

/// What is wrong with a motion, if anything.
pub fn flaw_in_motion(motion: Motion) -> Option<&'static str> {
    if !motion.is_finite() {
        Some("its pose or velocity is not finite")
    } else if motion.pose.translation.length() > FURTHEST_M {
        Some("it is over 1e12 m from its frame's origin")
    } else if motion.velocity.length() > FASTEST_MPS {
        Some("its speed is over 100 km/s")
    } else {
        (motion.angular_velocity.length() > FASTEST_SPIN_RAD_S).then_some("its spin is over 10,000 rad/s")
    }
}

/// What is wrong with a shape at `offset` in its body, if anything.
pub fn flaw_in_bounds(shape: &SharedShape, offset: Pose) -> Option<&'static str> {
    let bounds = shape.compute_local_aabb();
    let reach_m = offset.translation.length() + bounds.mins.length() + bounds.maxs.length();
    (!offset.is_finite() || !(0.0..LARGEST_M).contains(&reach_m))
        .then_some("its collider's bounds are not finite, or are over 10,000 km across")
}

/// The first prim whose pose, bounds or mass Avian must not be given, and what is wrong with it.
pub fn flaw_in_parts(parts: &Parts, pose_of: impl Fn(Entity) -> Pose) -> Option<(Entity, &'static str)> {
    let placed = |prim| flaw_in_motion(Motion::at_rest(pose_of(prim)));
    let colliders = parts
        .colliders
        .iter()
        .map(|it| (it.prim, placed(it.owner).or_else(|| flaw_in_bounds(&it.shape, it.offset))));
    let bodies = parts.bodies.iter().map(|body| {
        let sound = body.mass.mass_kg.is_normal() && body.mass.inertia_kg_m2.determinant().is_normal();
        (
            body.prim,
            flaw_in_motion(body.motion).or((!sound).then_some("its mass or inertia is zero or not finite")),
        )
    });
    let avatars = parts.avatars.iter().map(|prim| (*prim, placed(*prim)));
    colliders.chain(bodies).chain(avatars).find_map(|(prim, flaw)| Some((prim, flaw?)))
}

/// A dynamic body's pose when it was last found sound.
#[derive(Component)]
pub(super) struct LastSound(pub Pose);

/// The bodies that went bad in this step.
#[derive(Resource, Default)]
pub(super) struct Flaws(pub Vec<(Entity, &'static str)>);

type Moved<'a> = (
    Entity,
    (&'a mut Position, &'a mut Rotation, &'a mut LinearVelocity, &'a mut AngularVelocity),
    Option<&'a mut LastSound>,
    Option<&'a RigidBodyColliders>,
);

/// Checks each body that the solver has moved, and brings its colliders along.
fn check_and_place(
    mut bodies: Query<Moved, With<SolverBody>>,
    mut colliders: Query<(&Solid, &mut Position, &mut Rotation), Without<SolverBody>>,
    mut flaws: ResMut<Flaws>,
) {
    for (body, (mut position, mut rotation, mut velocity, mut spin), last, attached) in &mut bodies {
        let mut pose = Pose::new(position.0, rotation.0);
        if let Some(mut last) = last {
            if let Some(flaw) =
                flaw_in_motion(Motion { pose, velocity: velocity.0, angular_velocity: spin.0 })
            {
                flaws.0.push((body, flaw));
                pose = last.0;
                (position.0, rotation.0, velocity.0, spin.0) =
                    (pose.translation, pose.rotation, DVec3::ZERO, DVec3::ZERO);
            }
            last.0 = pose;
        }
        for id in attached.into_iter().flatten() {
            if let Ok((solid, mut position, mut rotation)) = colliders.get_mut(id) {
                let placed = pose * solid.offset;
                (position.0, rotation.0) = (placed.translation, placed.rotation);
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    // Avian takes the new bounds straight after this set.
    app.init_resource::<Flaws>().add_systems(
        PhysicsSchedule,
        check_and_place.in_set(PhysicsStepSystems::Finalize).ambiguous_with_all(),
    );
}
