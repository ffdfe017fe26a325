//! Brings prims into physics as they appear.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_core::{
    Clock, Driven, Frames, Mission, OnGround, PrimParent, PrimRef, RuntimeFaults, SitePose, Warnings,
};
use perilune_frames::{Code, Diagnostic, Motion};

use super::{
    assemblies,
    avatar::{Avatar, Walker},
    bridge,
    engine::flaw_in_parts,
    journey::Journey,
    parts::{BodySpec, JointSpec, Parts},
    records,
    removal::forget_lost,
    state::{Body, Dynamics, Follower, Member, Physics, RigidBody},
    vehicle::Vehicle,
};

/// The most joints that one body may have. The direct solve grows with the cube of this.
const MOST_JOINTS_ON_A_BODY: usize = 64;
/// A body that starts less deep in the ground than this is raised without a word.
const HARMLESS_DEPTH_M: f64 = 0.05;

pub(super) fn admit(In(parts): In<Result<Parts, Diagnostic>>, world: &mut World) -> Result<(), Diagnostic> {
    let parts = parts?;
    if parts.is_empty() {
        return Ok(());
    }
    check_limits(world, &parts)?;
    if let Some((prim, flaw)) = flaw_in_parts(&parts, |prim| motion_of(world, prim).pose) {
        let (path, clock) = (path_of(world, prim), *world.resource::<Clock>());
        world.resource_mut::<RuntimeFaults>().raise(&clock, &path, flaw);
        return Ok(());
    }
    forget_lost(world);
    let existing = world.resource_mut::<Physics>().0.take();
    let mut dynamics =
        existing.map_or_else(|| Dynamics::new(world.resource(), world.resource()).map(Box::new), Ok)?;
    let outcome = add(&mut dynamics, world, parts);
    assemblies::publish(&dynamics, world);
    world.resource_mut::<Physics>().0 = Some(dynamics);
    bridge::settle(world);
    outcome
}

fn path_of(world: &World, prim: Entity) -> std::sync::Arc<str> {
    world.get::<PrimRef>(prim).map_or("".into(), |prim| prim.path.clone())
}

fn blame(world: &World, prim: Entity, code: Code, problem: &str) -> Diagnostic {
    world
        .get::<PrimRef>(prim)
        .map_or_else(|| Diagnostic::new(code, problem), |prim| prim.diagnostic(code, problem))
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
                Code::Limit,
                &format!("a body may have {MOST_JOINTS_ON_A_BODY} joints at most; {remedy}"),
            ))
        }
        None => Ok(()),
    }
}

fn add(dynamics: &mut Dynamics, world: &mut World, parts: Parts) -> Result<(), Diagnostic> {
    let followers = dynamics.followers.iter().map(|(prim, id)| (prim.unwrap_or(Entity::PLACEHOLDER), *id));
    let mut ids: EntityHashMap<_> =
        dynamics.bodies.iter().map(|body| (body.prim, body.id)).chain(followers).collect();
    let first = dynamics.bodies.len();
    for (prim, id) in dynamics.engine.load(&parts, &mut ids, |prim| motion_of(world, prim).pose) {
        dynamics.followers.push((prim, id));
        if let Some(prim) = prim {
            world.entity_mut(prim).insert((Member, Follower(id)));
        }
    }
    for prim in parts.colliders.iter().map(|spec| spec.prim).chain(parts.joints.iter().map(|spec| spec.prim))
    {
        world.entity_mut(prim).insert(Member);
    }
    for spec in &parts.bodies {
        world.entity_mut(spec.prim).insert((Member, RigidBody, Driven(spec.motion)));
        let BodySpec { prim, mass, weightless, motion, forward, .. } = *spec;
        let (path, frame, thrust) = (spec.path.clone(), dynamics.spaces.site, [DVec3::ZERO; 2]);
        dynamics.bodies.push(Body {
            prim,
            path,
            id: ids[&prim],
            mass,
            dry_mass: mass,
            reach_m: 0.0,
            weightless,
            up: DVec3::Y,
            forward,
            frame,
            motion,
            thrust,
            exhaust: thrust,
            waiting: false,
            carried: false,
            group: 0,
        });
    }
    for body in &mut dynamics.bodies {
        let balls = dynamics
            .engine
            .shapes(body.id)
            .map(|(offset, shape)| (offset, shape.compute_local_bounding_sphere()));
        body.reach_m = balls
            .map(|(offset, ball)| offset.transform_point(ball.center).length() + ball.radius)
            .fold(0.0, f64::max);
    }
    for (prim, radius_m) in parts.carriers {
        let (path, motion) = (path_of(world, prim), motion_of(world, prim));
        dynamics.spaces.add_carrier(&mut world.resource_mut(), prim, path, radius_m, motion)?;
        world.entity_mut(prim).insert(Member);
    }
    for prim in parts.avatars {
        let mut walker =
            Walker::new(prim, dynamics.spaces.site, Motion::at_rest(motion_of(world, prim).pose));
        let raised_m = walker.raise_above_ground(world.resource());
        warn_if_raised(world, prim, "avatar", raised_m);
        world.entity_mut(prim).insert((Member, Avatar, Driven(walker.motion)));
        dynamics.walkers.push(walker);
    }
    dynamics.regroup();
    let mut posed = vec![Vec::new(); dynamics.groups.len()];
    for joint in parts.joints.iter().filter(|joint| !joint.states.is_empty()) {
        if let Some(place) = joint.ends.iter().find_map(|(prim, _)| dynamics.places.get(&(*prim)?)) {
            posed[dynamics.bodies[*place].group].push(joint);
        }
    }
    for (place, spec) in (first..).zip(&parts.bodies) {
        let group = dynamics.bodies[place].group;
        let is_root = dynamics.groups[group].bodies[0] == place;
        if spec.recorded.unwrap_or(is_root) {
            records::add(world, spec.prim, &spec.path);
        }
        if is_root {
            start(dynamics, world, group, spec, &posed[group])?;
        } else if dynamics.groups[group].bodies[0] < first {
            dynamics.enter(world.resource(), group, dynamics.root(group).frame);
        }
    }
    // An undone removal may have given an older group back its wheels.
    for group in (0..dynamics.groups.len()).filter(|_| !parts.joints.is_empty()) {
        if dynamics.groups[group].bodies[0] < first
            && let Some(chassis) = dynamics.fit_wheels(group)
        {
            world.entity_mut(chassis).insert((Vehicle, Journey::default()));
        }
    }
    Ok(())
}

/// Readies a new group, whose main body is `root`. `joints` are those of its joints that have a state.
fn start(
    dynamics: &mut Dynamics,
    world: &mut World,
    group: usize,
    root: &BodySpec,
    joints: &[&JointSpec],
) -> Result<(), Diagnostic> {
    // First, as a wheel that starts steered would turn the vehicle's forward with it.
    if let Some(chassis) = dynamics.fit_wheels(group) {
        world.entity_mut(chassis).insert((Vehicle, Journey::default()));
    }
    for joint in joints {
        if joint.states.iter().try_for_each(|state| dynamics.pose_joint(group, joint.prim, *state)).is_err() {
            let problem = "the joint's state is ignored, as it is in a closed loop; move its bodies to where they should start";
            let warning = blame(world, joint.prim, Code::Unsupported, problem);
            world.resource_mut::<Warnings>().add(warning);
        }
    }
    let (mission, frames): (&Mission, &Frames) = (world.resource(), world.resource());
    let mut lineage =
        std::iter::successors(Some(root.prim), |prim| world.get::<PrimParent>(*prim).map(|parent| parent.0));
    let grounded = lineage.find(|prim| world.get::<OnGround>(*prim).is_some());
    if let Some(prim) = grounded {
        dynamics.stand(mission, frames, group, motion_of(world, prim).pose.translation);
    }
    let raised_m = dynamics.raise_above_ground(mission, frames, group);
    let frame = dynamics.frame_for(frames, group);
    let rate = world.resource::<Clock>().celestial.rate();
    if frame != dynamics.spaces.site && rate != 1.0 {
        let name = dynamics.spaces.name(frame);
        let problem = format!(
            "the body starts in the {name} frame, outside the site's, which needs a rate of 1 and not {rate}"
        );
        return Err(blame(world, root.prim, Code::Conflict, &problem));
    }
    dynamics.enter(frames, group, frame);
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
        let warning = blame(world, prim, Code::Doubtful, &problem);
        world.resource_mut::<Warnings>().add(warning);
    }
}
