//! The exchange of poses: prims' go to the colliders that follow them, and bodies' come back.

use bevy::prelude::*;
use perilune_core::{
    Clock, CommandQueue, Driven, Frames, Mission, PrimChildren, PrimRef, RateLocks, RuntimeFaults,
    SetClockRate, SimError, SitePose, Stride, Warnings, assembly_pose, settle_poses,
};
use perilune_frames::{Code, Diagnostic, Motion, Pose};

use super::{
    ActivePhysicsFrame,
    engine::flaw_in_motion,
    spaces::convert,
    state::{Live, Physics},
};

const RATE_LOCK: &str = "physics";

/// On a prim that one of the engine's static or kinematic bodies goes with.
#[derive(Component)]
pub(super) struct Follower(pub Entity);

/// Moves the followers whose prims have moved. A kinematic one goes on at its prim's last velocity.
pub(super) fn follow(
    mut physics: ResMut<Physics>,
    moved: Query<(Entity, &Follower), Changed<SitePose>>,
    prims: Query<(&PrimRef, &SitePose)>,
    (clock, mut faults): (Res<Clock>, ResMut<RuntimeFaults>),
) {
    let Some(Live { engine, spaces, followers, rest, .. }) = physics.0.as_deref_mut() else { return };
    let observer = spaces
        .carrier(spaces.active)
        .and_then(|carrier| prims.get(carrier.prim).ok())
        .map(|(_, pose)| pose.now);
    let mut any = false;
    let mut place = |prim: Option<Entity>, id| {
        let prim = prim.and_then(|prim| prims.get(prim).ok());
        let site = prim.map_or(Motion::IDENTITY, |(_, pose)| pose.now);
        let motion = observer.map_or(site, |observer| site.relative_to(observer));
        if let Some(flaw) = flaw_in_motion(Motion::at_rest(motion.pose)) {
            return faults.raise(&clock, prim.map_or("", |(prim, _)| &prim.path), flaw);
        }
        // A spacecraft under a fast clock jumps rather than moves.
        let motion = flaw_in_motion(motion).map_or(motion, |_| Motion::at_rest(motion.pose));
        if motion != engine.motion(id) {
            engine.set_motion(id, motion);
            any = true;
        }
    };
    if observer.is_some() || std::mem::take(&mut spaces.switched) {
        followers.iter().for_each(|(prim, id)| place(*prim, *id));
    } else {
        moved.iter().for_each(|(prim, follower)| place(Some(prim), follower.0));
    }
    if any {
        engine.refresh_bounds();
        rest.wake();
    }
}

/// Asks for every tick, unless a step would change nothing.
pub(super) fn plan(
    physics: Res<Physics>,
    flown: Query<&SitePose, With<Follower>>,
    (clock, faults): (Res<Clock>, Res<RuntimeFaults>),
    mut stride: ResMut<Stride>,
) {
    let Some(live) = physics.0.as_deref().filter(|_| faults.is_empty() && !clock.world.is_paused()) else {
        return;
    };
    // Animation asks for its own ticks, but a trajectory does not, and could strike a resting body.
    let may_move = || !live.rest.is_resting() || flown.iter().any(SitePose::is_driven);
    if (!live.bodies.is_empty() && may_move())
        || !live.spaces.carriers.is_empty()
        || live.walkers.iter().any(|walker| !walker.is_idle())
    {
        stride.limit(1);
    }
}

pub(super) fn step(
    mut physics: ResMut<Physics>,
    (mission, mut frames, clock): (Res<Mission>, ResMut<Frames>, Res<Clock>),
    (mut faults, mut warnings): (ResMut<RuntimeFaults>, ResMut<Warnings>),
    mut queue: ResMut<CommandQueue>,
    prims: Query<(&PrimRef, &SitePose)>,
) -> bool {
    let Some(live) = physics.0.as_deref_mut().filter(|_| faults.is_empty()) else { return false };
    if !live.spaces.carriers.is_empty() {
        live.spaces.advance(&mut frames, clock.celestial.rate(), |prim| {
            prims.get(prim).ok().map(|(_, pose)| pose.now)
        });
    }
    let walked = live.walk(&mission, &frames);
    if live.bodies.is_empty() || live.rest.is_resting() {
        return walked;
    }
    for (path, flaw) in live.advance(&mission, &frames, clock.world.ticks()) {
        faults.raise(&clock, &path, flaw);
    }
    for (prim, _) in prims.iter_many(live.break_joints()) {
        warnings.add(
            prim.diagnostic(Code::Doubtful, format!("the joint broke at {:.2} s", clock.world.seconds())),
        );
    }
    if let Err(path) = live.cross(&frames, clock.celestial.rate()) {
        // Not at once: the instants of this tick are still to be visited, at the rate that it ran at.
        queue.send(SetClockRate { rate: 1.0 });
        let news = format!(
            "the rate is set to 1 at {:.2} s, as the body is leaving the site frame",
            clock.world.seconds()
        );
        warnings.add(Diagnostic::new(Code::Doubtful, news).at_prim(path));
    }
    live.settle_down();
    true
}

/// Hands out the bodies' motions, if they have `changed`.
pub(super) fn publish(
    In(changed): In<bool>,
    (physics, frames): (Res<Physics>, Res<Frames>),
    (mut locks, mut active): (ResMut<RateLocks>, ResMut<ActivePhysicsFrame>),
    mut driven: Query<&mut Driven>,
) {
    let Some(live) = physics.0.as_deref().filter(|_| changed) else { return };
    let bodies = live.bodies.iter().map(|body| (body.prim, body.motion, body.frame));
    for (prim, motion, frame) in
        bodies.chain(live.walkers.iter().map(|walker| (walker.prim, walker.motion, walker.frame)))
    {
        if let Ok(mut driven) = driven.get_mut(prim) {
            driven.set_if_neq(Driven(convert(&frames, motion, frame, live.spaces.site)));
        }
    }
    active.set_if_neq(ActivePhysicsFrame(Some(live.spaces.active)));
    match live.rate_lock() {
        Some(reason) => locks.0.insert(RATE_LOCK, reason),
        None => locks.0.remove(RATE_LOCK),
    };
}

/// Makes prims and physics agree at once, after a change between ticks.
pub(super) fn settle(world: &mut World) {
    // These fail only with no mission loaded, and then there is nothing to agree on.
    let _ = world.run_system_cached_with(publish, true);
    settle_poses(world);
    let _ = world.run_system_cached(follow);
}

/// Moves the bodies and avatars at or beneath a prim, and all that is jointed to them, as the prim
/// goes to `to` in the site frame, and stops them. Call it before changing the prim's
/// [`Placement`](perilune_core::Placement). Other colliders follow their prims by themselves.
pub fn teleport(world: &mut World, prim: Entity, to: Pose) -> Result<(), SimError> {
    Ok(move_bodies(world, prim, to)?)
}

/// Does what [`teleport`] does, and fails with a [`Diagnostic`].
#[doc(hidden)]
pub fn move_bodies(world: &mut World, prim: Entity, to: Pose) -> Result<(), Diagnostic> {
    super::admit::forget_lost(world);
    if world.resource::<Physics>().0.is_none() {
        return Ok(());
    }
    if let Some(flaw) = flaw_in_motion(Motion::at_rest(to)) {
        return Err(Diagnostic::new(Code::InvalidValue, format!("the prim cannot go there, where {flaw}")));
    }
    let from = assembly_pose(world, prim).map_or(Pose::IDENTITY, |pose| pose.now.pose);
    let moved = |motion: Motion| {
        let pose = to * motion.pose.relative_to(from);
        Motion::at_rest(Pose::new(pose.translation, pose.rotation.normalize()))
    };
    let beneath = family(world, prim);
    world.resource_scope(|world, mut physics: Mut<Physics>| {
        let (Some(live), frames) = (physics.0.as_deref_mut(), world.resource::<Frames>()) else { return };
        let site = live.spaces.site;
        let groups: std::collections::BTreeSet<_> =
            beneath.iter().filter_map(|prim| Some(live.bodies[*live.places.get(prim)?].group)).collect();
        for group in groups {
            live.change_motion(frames, group, site, moved);
            live.unearth(world.resource(), frames, group);
        }
        for walker in live.walkers.iter_mut().filter(|walker| beneath.contains(&walker.prim)) {
            walker.place(site, moved(convert(frames, walker.motion, walker.frame, site)));
            walker.unearth(world.resource());
        }
    });
    // The caller settles the poses, once it has changed the placement too.
    let _ = world.run_system_cached_with(publish, true);
    Ok(())
}

/// A prim and all beneath it, nearest first.
pub(super) fn family(world: &World, prim: Entity) -> Vec<Entity> {
    let (mut found, mut next) = (vec![prim], 0);
    while let Some(prim) = found.get(next) {
        found.extend(world.get::<PrimChildren>(*prim).into_iter().flat_map(|children| children.iter()));
        next += 1;
    }
    found
}
