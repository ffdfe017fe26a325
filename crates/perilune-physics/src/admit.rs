//! Brings prims into physics as they appear, and takes them out as they go.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_core::{
    Clock, Driven, Frames, Mission, OnGround, PrimParent, PrimRef, RuntimeFaults, SitePose, Warnings,
};
use perilune_frames::{Code, Diagnostic, Motion, Pose};

use super::{
    Avatar, RigidBody, Vehicle, assemblies,
    avatar::Walker,
    bridge::{self, Follower},
    engine::{Attachment, flaw_in_bounds, flaw_in_motion},
    joint::Joint,
    records,
    state::{Body, Live, Physics},
    usd::{BodySpec, Parts},
    vehicle::Wheeled,
};

/// The most joints that one body may have. The direct solve grows with the cube of this.
const MOST_JOINTS_ON_A_BODY: usize = 64;
/// A body that starts less deep in the ground than this is raised without a word.
const HARMLESS_DEPTH_M: f64 = 0.05;

/// Marks a prim that physics refers to.
#[derive(Component)]
pub(super) struct Member;

pub(super) fn admit(In(parts): In<Result<Parts, Diagnostic>>, world: &mut World) -> Result<(), Diagnostic> {
    let parts = parts?;
    if parts.is_empty() {
        return Ok(());
    }
    check_limits(world, &parts)?;
    if let Some((prim, flaw)) = find_flaw(world, &parts) {
        let (path, clock) = (path_of(world, prim), *world.resource::<Clock>());
        world.resource_mut::<RuntimeFaults>().raise(&clock, &path, flaw);
        return Ok(());
    }
    forget_lost(world);
    let existing = world.resource_mut::<Physics>().0.take();
    let mut live =
        existing.map_or_else(|| Live::new(world.resource(), world.resource()).map(Box::new), Ok)?;
    let outcome = add(&mut live, world, parts);
    assemblies::publish(&live, world);
    world.resource_mut::<Physics>().0 = Some(live);
    bridge::settle(world);
    outcome
}

fn path_of(world: &World, prim: Entity) -> std::sync::Arc<str> {
    world.get::<PrimRef>(prim).map_or("".into(), |prim| prim.path.clone())
}

fn blame(world: &World, prim: Entity, problem: String) -> Diagnostic {
    world.get::<PrimRef>(prim).map_or_else(
        || Diagnostic::new(Code::InvalidValue, &problem),
        |prim| prim.diagnostic(Code::InvalidValue, &problem),
    )
}

fn motion_of(world: &World, prim: Entity) -> Motion {
    world.get::<SitePose>(prim).map_or(Motion::IDENTITY, |pose| pose.now)
}

fn check_limits(world: &World, parts: &Parts) -> Result<(), Diagnostic> {
    let mut counts: EntityHashMap<usize> = parts.bodies.iter().map(|body| (body.prim, 0)).collect();
    for prim in parts.joints.iter().flat_map(|joint| joint.ends).filter_map(|(prim, _)| prim) {
        counts.entry(prim).and_modify(|count| *count += 1);
    }
    match parts.bodies.iter().find(|body| counts[&body.prim] > MOST_JOINTS_ON_A_BODY) {
        Some(body) => {
            let remedy = "make the parts that are fixed to it colliders of the body itself";
            Err(blame(
                world,
                body.prim,
                format!("a body may have {MOST_JOINTS_ON_A_BODY} joints at most; {remedy}"),
            ))
        }
        None => Ok(()),
    }
}

fn find_flaw(world: &World, parts: &Parts) -> Option<(Entity, &'static str)> {
    let placed = |prim| flaw_in_motion(Motion::at_rest(motion_of(world, prim).pose));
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

fn add(live: &mut Live, world: &mut World, parts: Parts) -> Result<(), Diagnostic> {
    let followers = live.followers.iter().map(|(prim, id)| (prim.unwrap_or(Entity::PLACEHOLDER), *id));
    let mut ids: EntityHashMap<_> =
        live.bodies.iter().map(|body| (body.prim, body.id)).chain(followers).collect();
    let first = live.bodies.len();
    for spec in &parts.bodies {
        let id = live.engine.add_dynamic(spec);
        ids.insert(spec.prim, id);
        world.entity_mut(spec.prim).insert((Member, RigidBody, Driven(spec.motion)));
        let BodySpec { prim, mass, weightless, motion, .. } = *spec;
        let (path, frame, thrust) = (spec.path.clone(), live.spaces.site, [DVec3::ZERO; 2]);
        live.bodies.push(Body {
            prim,
            path,
            id,
            mass,
            reach_m: 0.0,
            weightless,
            up: DVec3::Y,
            frame,
            motion,
            thrust,
            waiting: false,
            group: 0,
        });
    }
    let mut body_for = |live: &mut Live, world: &mut World, prim: Option<Entity>| {
        *ids.entry(prim.unwrap_or(Entity::PLACEHOLDER)).or_insert_with(|| {
            let id = live.engine.add_fixed(prim.map_or(Pose::IDENTITY, |prim| motion_of(world, prim).pose));
            live.followers.push((prim, id));
            if let Some(prim) = prim {
                world.entity_mut(prim).insert((Member, Follower(id)));
            }
            id
        })
    };
    for spec in parts.colliders {
        let (body, surface) = (body_for(live, world, Some(spec.owner)), (spec.friction, spec.restitution));
        let (prim, filter) = (Some(spec.prim), Some(spec.filter));
        live.engine
            .attach(body, Attachment { prim, offset: spec.offset, shape: spec.shape, surface, filter });
        world.entity_mut(spec.prim).insert(Member);
    }
    for spec in parts.joints {
        let (bodies, frames) =
            (spec.ends.map(|(prim, _)| body_for(live, world, prim)), spec.ends.map(|(_, frame)| frame));
        let (prim, freedoms, collides, strength) = (spec.prim, spec.freedoms, spec.collides, spec.strength);
        if bodies[0] != bodies[1] && live.engine.joints().get(prim).is_none() {
            live.engine.joints_mut().all.push(Joint { prim, bodies, frames, freedoms, collides, strength });
            world.entity_mut(prim).insert(Member);
        }
    }
    for body in &mut live.bodies {
        let balls = live
            .engine
            .shapes(body.id)
            .map(|(offset, shape)| (offset, shape.compute_local_bounding_sphere()));
        body.reach_m = balls
            .map(|(offset, ball)| offset.transform_point(ball.center).length() + ball.radius)
            .fold(0.0, f64::max);
    }
    for (prim, radius_m) in parts.carriers {
        let (path, motion) = (path_of(world, prim), motion_of(world, prim));
        live.spaces.add_carrier(&mut world.resource_mut(), prim, path, radius_m, motion)?;
        world.entity_mut(prim).insert(Member);
    }
    for prim in parts.avatars {
        let mut walker = Walker::new(prim, live.spaces.site, Motion::at_rest(motion_of(world, prim).pose));
        let raised_m = walker.unearth(world.resource());
        warn_if_raised(world, prim, "avatar", raised_m);
        world.entity_mut(prim).insert((Member, Avatar, Driven(walker.motion)));
        live.walkers.push(walker);
    }
    live.regroup();
    for (place, spec) in (first..).zip(&parts.bodies) {
        let group = live.bodies[place].group;
        let is_root = live.groups[group].bodies[0] == place;
        if spec.recorded.unwrap_or(is_root) {
            records::add(world, spec.prim, &spec.path);
        }
        if is_root {
            start(live, world, group, spec)?;
        } else if live.groups[group].bodies[0] < first {
            live.enter(world.resource(), group, live.root(group).frame);
        }
    }
    Ok(())
}

/// Readies a new group, whose main body is `root`.
fn start(live: &mut Live, world: &mut World, group: usize, root: &BodySpec) -> Result<(), Diagnostic> {
    if let Some(vehicle) = Wheeled::find(live, group, root.forward) {
        live.bodies[live.groups[group].bodies[0]].up = vehicle.up;
        vehicle.park(&mut live.engine);
        live.vehicles.push(vehicle);
        world.entity_mut(root.prim).insert(Vehicle);
    }
    let (mission, frames): (&Mission, &Frames) = (world.resource(), world.resource());
    let mut lineage =
        std::iter::successors(Some(root.prim), |prim| world.get::<PrimParent>(*prim).map(|parent| parent.0));
    let grounded = lineage.find(|prim| world.get::<OnGround>(*prim).is_some());
    if let Some(prim) = grounded {
        live.stand(mission, frames, group, motion_of(world, prim).pose.translation);
    }
    let raised_m = live.unearth(mission, frames, group);
    let frame = live.frame_for(frames, group);
    let rate = world.resource::<Clock>().celestial.rate();
    if frame != live.spaces.site && rate != 1.0 {
        let name = live.spaces.name(frame);
        let problem = format!(
            "the body starts in the {name} frame, outside the site's, which needs a rate of 1 and not {rate}"
        );
        return Err(blame(world, root.prim, problem));
    }
    live.enter(frames, group, frame);
    if grounded.is_none() {
        warn_if_raised(world, root.prim, "body", raised_m);
    }
    Ok(())
}

fn warn_if_raised(world: &mut World, prim: Entity, kind: &str, raised_m: f64) {
    if raised_m > HARMLESS_DEPTH_M {
        let problem = format!(
            "the {kind} starts {raised_m:.2} m into the ground, and is raised out of it; set perilune:onGround"
        );
        let warning = blame(world, prim, problem);
        world.resource_mut::<Warnings>().add(warning);
    }
}

pub(super) fn note_loss(_: On<Remove, Member>, mut physics: ResMut<Physics>) {
    if let Some(live) = &mut physics.0 {
        live.lost_prims = true;
    }
}

/// Takes out whatever belongs to prims that have been despawned.
pub(super) fn forget_lost(world: &mut World) {
    let Some(mut live) = world.resource_mut::<Physics>().0.take_if(|live| live.lost_prims) else { return };
    let alive = |prim: Entity| world.get_entity(prim).is_ok();
    if live.spaces.carrier(live.spaces.active).is_some_and(|carrier| !alive(carrier.prim)) {
        live.activate(world.resource(), world.resource(), live.spaces.site);
    }
    live.spaces.carriers.retain(|carrier| alive(carrier.prim));
    let Live { engine, bodies, followers, vehicles, walkers, .. } = &mut *live;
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
    vehicles.retain(|vehicle| alive(vehicle.chassis));
    walkers.retain(|walker| alive(walker.prim));
    live.regroup();
    for group in 0..live.groups.len() {
        let frame = live.frame_for(world.resource(), group);
        if frame != live.root(group).frame {
            live.enter(world.resource(), group, frame);
        }
    }
    live.lost_prims = false;
    assemblies::publish(&live, world);
    world.resource_mut::<Physics>().0 = Some(live);
    bridge::settle(world);
}
