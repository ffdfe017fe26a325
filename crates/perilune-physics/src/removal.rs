//! Takes prims out of physics as they go.

use bevy::prelude::*;

use super::{
    assemblies, bridge,
    journey::Journey,
    state::{Dynamics, Member, Physics},
    vehicle::Vehicle,
};

pub(super) fn note_loss(_: On<Remove, Member>, mut physics: ResMut<Physics>) {
    if let Some(dynamics) = &mut physics.0 {
        dynamics.lost_prims = true;
    }
}

/// Takes out whatever belongs to prims that have been despawned.
pub(super) fn forget_lost(world: &mut World) {
    let Some(mut dynamics) = world.resource_mut::<Physics>().0.take_if(|dynamics| dynamics.lost_prims) else {
        return;
    };
    let alive = |prim: Entity| world.get_entity(prim).is_ok();
    if dynamics.spaces.carrier(dynamics.spaces.active).is_some_and(|carrier| !alive(carrier.prim)) {
        dynamics.activate(world.resource(), world.resource(), dynamics.spaces.site);
    }
    dynamics.spaces.carriers.retain(|carrier| alive(carrier.prim));
    let Dynamics { engine, bodies, followers, vehicles, walkers, .. } = &mut *dynamics;
    let mut keep = |prim: Option<Entity>, id| {
        if prim.is_none_or(alive) {
            engine.retain_colliders(id, |prim| prim.is_none_or(alive));
        } else {
            engine.remove(id);
            engine.joints_mut().all.retain(|joint| !joint.bodies.contains(&id));
        }
        prim.is_none_or(alive)
    };
    bodies.retain(|body| keep(Some(body.prim), body.id));
    followers.retain(|(prim, id)| keep(*prim, *id));
    engine.joints_mut().all.retain(|joint| alive(joint.prim));
    vehicles.retain(|vehicle| alive(vehicle.layout.chassis));
    walkers.retain(|walker| alive(walker.prim));
    dynamics.regroup();
    for group in 0..dynamics.groups.len() {
        let frame = dynamics.frame_for(world.resource(), group);
        if frame != dynamics.root(group).frame {
            dynamics.enter(world.resource(), group, frame);
        }
        // The joint that fixed a vehicle to the world may be gone.
        if let Some(chassis) = dynamics.fit_wheels(group) {
            world.entity_mut(chassis).insert((Vehicle, Journey::default()));
        }
    }
    dynamics.lost_prims = false;
    assemblies::publish(&dynamics, world);
    world.resource_mut::<Physics>().0 = Some(dynamics);
    bridge::settle(world);
}
