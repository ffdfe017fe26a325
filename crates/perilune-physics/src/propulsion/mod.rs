//! Thrusters, and the tanks whose propellant they burn.

mod authoring;
mod tank;
mod thruster;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::{DMat3, DVec3};
use perilune_core::{Clock, RuntimeFaults, Signals, TICK_S};

pub use self::thruster::Throttle;
use self::thruster::Thruster;
pub(super) use self::{
    authoring::{ATTRIBUTES, TANKS, adopt},
    tank::Tank,
    thruster::query,
};
use crate::{parts::MassSpec, state::Physics};

/// The standard gravity that turns a specific impulse in seconds into an exhaust speed.
const STANDARD_GRAVITY_MPS2: f64 = 9.806_65;

/// Burns a tick's propellant, and gives each body its thrusters' force and their moment about its origin.
pub(super) fn burn(
    mut thrusters: Query<&mut Thruster>,
    mut tanks: Query<&mut Tank>,
    (mut physics, clock, faults): (ResMut<Physics>, Res<Clock>, Res<RuntimeFaults>),
) {
    let Some(dynamics) = physics.0.as_deref_mut().filter(|_| faults.is_empty()) else { return };
    for mut thruster in &mut thrusters {
        let Some(body) = dynamics.places.get(&thruster.body).map(|place| &mut dynamics.bodies[*place]) else {
            continue;
        };
        thruster.force_n = thruster.level * thruster.most_force_n;
        if let Some(isp_s) = thruster.isp_s.filter(|_| thruster.force_n > 0.0) {
            let feeds = |tank: &Tank| thruster.tanks.contains(&tank.path);
            let held_kg: f64 = tanks.iter().filter(|tank| feeds(tank)).map(|tank| tank.propellant_kg).sum();
            let wanted_kg = thruster.force_n * TICK_S / (isp_s * STANDARD_GRAVITY_MPS2);
            // Each tank gives the same share of what it holds, so all run dry together.
            for mut tank in tanks.iter_mut().filter(|tank| feeds(tank) && tank.propellant_kg > 0.0) {
                tank.drain((wanted_kg / held_kg).min(1.0), &clock);
            }
            thruster.force_n *= (held_kg / wanted_kg).min(1.0);
        }
        if thruster.force_n > 0.0 {
            dynamics.rest.wake();
        }
        let force_n = thruster.direction * thruster.force_n;
        body.exhaust = [body.exhaust[0] + force_n, body.exhaust[1] + thruster.mount_m.cross(force_n)];
    }
}

/// Gives each body the mass of what its tanks hold, once that has changed.
pub(super) fn weigh(tanks: Query<Ref<Tank>>, mut count: Local<usize>, mut physics: ResMut<Physics>) {
    let is_same = std::mem::replace(&mut *count, tanks.iter().len()) == tanks.iter().len();
    let Some(dynamics) =
        physics.0.as_deref_mut().filter(|_| !is_same || tanks.iter().any(|tank| tank.is_changed()))
    else {
        return;
    };
    let mut loads: EntityHashMap<Vec<MassSpec>> = EntityHashMap::default();
    tanks.iter().for_each(|tank| loads.entry(tank.body).or_default().push(tank.mass()));
    for body in &mut dynamics.bodies {
        let load = loads.get(&body.prim);
        if load.is_some() || body.mass.mass_kg != body.dry_mass.mass_kg {
            body.mass = load.into_iter().flatten().fold(body.dry_mass, combine);
            dynamics.engine.set_mass(body.id, &body.mass);
        }
    }
    dynamics.weigh_footings();
}

/// Two masses as one, by the parallel axis theorem.
fn combine(a: MassSpec, b: &MassSpec) -> MassSpec {
    let (mass_kg, apart_m) = (a.mass_kg + b.mass_kg, b.centre_m - a.centre_m);
    let outer = DMat3::from_cols(apart_m * apart_m.x, apart_m * apart_m.y, apart_m * apart_m.z);
    let spread_m2 = DMat3::from_diagonal(DVec3::splat(apart_m.length_squared())) - outer;
    MassSpec {
        mass_kg,
        centre_m: a.centre_m + apart_m * (b.mass_kg / mass_kg),
        inertia_kg_m2: a.inertia_kg_m2 + b.inertia_kg_m2 + spread_m2 * (a.mass_kg * b.mass_kg / mass_kg),
    }
}

pub(super) fn publish(thrusters: Query<&Thruster>, tanks: Query<&Tank>, mut signals: ResMut<Signals>) {
    thrusters.iter().for_each(|thruster| signals.set(thruster.signal, thruster.force_n));
    tanks.iter().for_each(|tank| signals.set(tank.signal, tank.propellant_kg));
}
