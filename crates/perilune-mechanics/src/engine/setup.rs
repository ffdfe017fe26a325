//! Which parts of Avian run, and with what settings.

use std::time::Duration;

use avian3d::{
    dynamics::solver::{SolverConfig, joint_graph::JointGraphPlugin},
    physics_transform::PhysicsTransformConfig,
    prelude::*,
};
use bevy::{ecs::system::SystemParam, prelude::*};
use perilune_core::TICK_S;

use super::{contacts, impacts, integrator, soundness};
use crate::{
    joint::{self, Joints},
    parts::Filter,
    substeps::{FASTEST_SEPARATION_MPS, SUBSTEPS},
};

/// A slower impact does not bounce.
const SLOWEST_BOUNCE_MPS: f64 = 0.2;

#[derive(SystemParam)]
struct Filters<'w, 's> {
    colliders: Query<'w, 's, (&'static Filter, &'static ColliderOf)>,
    joints: Res<'w, Joints>,
}

impl CollisionHooks for Filters<'_, '_> {
    fn filter_pairs(&self, first: Entity, second: Entity, _: &mut Commands) -> bool {
        let Ok([(a, of_a), (b, of_b)]) = self.colliders.get_many([first, second]) else { return true };
        a.allows(b) && b.allows(a) && !self.joints.keeps_apart([of_a.body, of_b.body])
    }
}

pub(super) fn world(ground: fn(&mut App)) -> World {
    // That leaves Avian its collision detection and its contact solver. `disable` panics on a plugin
    // that Avian no longer has.
    let avian = PhysicsPlugins::default()
        .build()
        .disable::<PhysicsTransformPlugin>()
        .disable::<PhysicsInterpolationPlugin>()
        .disable::<ColliderHierarchyPlugin>()
        .disable::<ColliderTransformPlugin>()
        .disable::<MassPropertyPlugin>()
        .disable::<ForcePlugin>()
        .disable::<IntegratorPlugin>()
        .disable::<CcdPlugin>()
        .disable::<IslandPlugin>()
        .disable::<IslandSleepingPlugin>()
        .disable::<SpatialQueryPlugin>()
        .disable::<JointPlugin>()
        .disable::<XpbdSolverPlugin>()
        .disable::<JointGraphPlugin<FixedJoint>>()
        .disable::<JointGraphPlugin<RevoluteJoint>>()
        .disable::<JointGraphPlugin<PrismaticJoint>>()
        .disable::<JointGraphPlugin<DistanceJoint>>()
        .disable::<JointGraphPlugin<SphericalJoint>>()
        .disable::<BvhBroadPhasePlugin>();
    let mut app = App::new();
    app.add_plugins((
        avian,
        BvhBroadPhasePlugin::<Filters>::default(),
        integrator::plugin,
        joint::plugin,
        contacts::plugin,
        impacts::plugin,
        ground,
        soundness::plugin,
    ))
    .init_resource::<Time>()
    .insert_resource(Gravity::ZERO)
    .insert_resource(SubstepCount(SUBSTEPS))
    .insert_resource(ColliderTreeOptimization { use_async_tasks: false, ..default() })
    .insert_resource(NarrowPhaseConfig { match_contacts: false, ..default() })
    .insert_resource(SolverConfig {
        max_overlap_solve_speed: FASTEST_SEPARATION_MPS,
        restitution_threshold: SLOWEST_BOUNCE_MPS,
        restitution_iterations: 4,
        ..default()
    })
    .insert_resource(PhysicsTransformConfig {
        propagate_before_physics: false,
        transform_to_position: false,
        position_to_transform: false,
        transform_to_collider_scale: false,
    });
    app.finish();
    let (mut world, tick) = (std::mem::take(app.world_mut()), Duration::from_secs_f64(TICK_S));
    // Avian reads only the last step of each clock, which never changes.
    world.resource_mut::<Time<Physics>>().advance_by(tick);
    world.resource_mut::<Time<Substeps>>().advance_by(tick / SUBSTEPS);
    world.resource_mut::<Time>().advance_by(tick);
    world
}
