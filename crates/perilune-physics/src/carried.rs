//! Bodies that a route carries. They touch nothing and need no steps, but rays still strike them.

use std::collections::BTreeSet;

use avian3d::prelude::{CollisionLayers, LayerMask};
use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::Motion;
use perilune_terrain::soil::Wheel;

use crate::{
    bridge,
    footing::Shape,
    motors::Motorised,
    state::{Body, Dynamics, Physics},
    target::family,
};

/// On a carried collider, in the engine's world: what it touches when it is free.
#[derive(Component)]
struct FreeLayers(CollisionLayers);

/// A vehicle's wheels and axes as they now stand, in the site frame.
pub struct RunningGear {
    /// The chassis's own up.
    pub up: DVec3,
    /// The way that it drives.
    pub forward: DVec3,
    /// The mass of all its bodies.
    pub mass_kg: f64,
    /// The strength of gravity where it stands.
    pub gravity_mps2: f64,
    /// There are at least two.
    pub wheels: Vec<MountedWheel>,
}

/// One wheel of a [`RunningGear`].
pub struct MountedWheel {
    /// The prim of the body that turns.
    pub body: Entity,
    /// The middle of its axle.
    pub hub_m: DVec3,
    /// It turns about this as it rolls forward.
    pub axis: DVec3,
    /// Its radius.
    pub radius_m: f64,
    /// What the soil meets, if there is soil.
    pub tread: Option<Wheel>,
    /// The most that its drive can give.
    pub most_torque_nm: f64,
    /// The prim of the [`Motors`](crate::Motors) that its drive is one of, and what it draws besides its work.
    pub motor: Option<(Entity, f64)>,
}

impl Dynamics {
    /// The groups that have a body among these prims.
    fn groups_of(&self, prims: &[Entity]) -> BTreeSet<usize> {
        prims.iter().filter_map(|prim| Some(self.bodies[*self.places.get(prim)?].group)).collect()
    }

    /// The bodies that physics itself moves.
    pub(super) fn free_bodies(&self) -> impl Iterator<Item = &Body> + Clone {
        self.bodies.iter().filter(|body| !body.carried)
    }

    fn set_carried(&mut self, group: usize, carried: bool) {
        for place in &self.groups[group].bodies {
            let body = &mut self.bodies[*place];
            (body.carried, body.thrust) = (carried, [DVec3::ZERO; 2]);
            // With no surface, a wheel begins a new track wherever it is set down.
            let footings = self.engine.footings_mut().iter_mut().filter(|footing| footing.body == body.id);
            footings.for_each(|footing| footing.surface = None);
            for id in self.engine.colliders(body.id).to_vec() {
                let mut collider = self.engine.world_mut().entity_mut(id);
                let Some(free) = collider.take::<FreeLayers>().map(|free| free.0).or(collider.get().copied())
                else {
                    continue;
                };
                match carried {
                    true => collider
                        .insert((FreeLayers(free), CollisionLayers { filters: LayerMask::NONE, ..free })),
                    false => collider.insert(free),
                };
            }
            self.vehicles
                .iter_mut()
                .filter(|vehicle| vehicle.layout.chassis == body.prim)
                .for_each(|vehicle| vehicle.stop());
        }
    }
}

/// The prims of the dynamic bodies at or beneath a prim and of all that are jointed to them, or why they
/// cannot be carried, as `cause; remedy`.
pub fn bodies_to_carry(world: &World, prim: Entity) -> Result<Vec<Entity>, String> {
    let Some(dynamics) = world.resource::<Physics>().0.as_deref() else { return Ok(Vec::new()) };
    let mut prims = Vec::new();
    for group in dynamics.groups_of(&family(world, prim)) {
        let (root, site) = (dynamics.root(group), dynamics.spaces.site);
        if dynamics.groups[group].anchored {
            return Err(format!(
                "a joint fixes {} to something that is not a dynamic body; remove that joint",
                root.path
            ));
        } else if root.frame != site {
            return Err(format!(
                "{} is outside the site's frame; bring it back to the ground first",
                root.path
            ));
        }
        prims.extend(dynamics.groups[group].bodies.iter().map(|place| dynamics.bodies[*place].prim));
    }
    Ok(prims)
}

/// The wheels of the first vehicle that has a body at or beneath a prim.
pub fn running_gear(world: &World, prim: Entity) -> Option<RunningGear> {
    let dynamics = world.resource::<Physics>().0.as_deref()?;
    let groups = dynamics.groups_of(&family(world, prim));
    let (layout, chassis) = dynamics.vehicles.iter().find_map(|vehicle| {
        let chassis = &dynamics.bodies[*dynamics.places.get(&vehicle.layout.chassis)?];
        groups.contains(&chassis.group).then_some((&vehicle.layout, chassis))
    })?;
    let [up, forward] = [layout.up, layout.forward].map(|axis| chassis.motion.pose.rotation * axis);
    let wheels = layout.wheels.iter().filter_map(|wheel| {
        let frame = wheel.axle.pose(&dynamics.engine)?;
        let axis = frame.rotation * DVec3::X;
        let axis = axis * axis.dot(up.cross(forward)).signum();
        let footing = dynamics.engine.footings().iter().find(|footing| footing.prim == wheel.body);
        let drive = dynamics.engine.joints().get(wheel.axle.joint)?.hinge()?.motor;
        Some(MountedWheel {
            body: wheel.body,
            hub_m: frame.translation,
            axis,
            radius_m: wheel.radius_m,
            tread: footing.and_then(|footing| match &footing.shape {
                Shape::Wheel(roller) => Some(roller.wheel),
                Shape::Pad(_) => None,
            }),
            most_torque_nm: drive.map_or(0.0, |drive| drive.most_effort),
            motor: world.get::<Motorised>(wheel.axle.joint).map(|joint| (joint.motors, joint.idle_w)),
        })
    });
    let bodies = dynamics.groups[chassis.group].bodies.iter().map(|place| &dynamics.bodies[*place]);
    let gear = RunningGear {
        up,
        forward,
        mass_kg: bodies.map(|body| body.mass.mass_kg).sum(),
        gravity_mps2: dynamics.spaces.gravity.at(chassis.motion.pose.translation).length(),
        wheels: wheels.collect(),
    };
    (gear.wheels.len() >= 2).then_some(gear)
}

/// Makes these bodies go where their prims go, from now on.
pub fn carry(world: &mut World, prims: &[Entity]) {
    hand_over(world, prims, true);
}

/// Gives these bodies back to physics, at rest and clear of the ground.
pub fn set_down(world: &mut World, prims: &[Entity]) {
    hand_over(world, prims, false);
}

fn hand_over(world: &mut World, prims: &[Entity], carried: bool) {
    let Some(mut dynamics) = world.resource_mut::<Physics>().0.take() else { return };
    for group in dynamics.groups_of(prims) {
        dynamics.set_carried(group, carried);
        let (frames, site) = (world.resource(), dynamics.spaces.site);
        dynamics.change_motion(frames, group, site, |motion| Motion::at_rest(motion.pose));
        if !carried {
            dynamics.raise_above_ground(world.resource(), frames, group);
        }
        dynamics.enter(frames, group, site);
    }
    world.resource_mut::<Physics>().0 = Some(dynamics);
    bridge::settle(world);
}
