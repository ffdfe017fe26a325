//! The exchange of poses: prims' go to the colliders that follow them, and bodies' come back.

use bevy::prelude::*;
use perilune_core::{
    Clock, CommandQueue, Driven, Frames, Mission, PrimRef, RateLocks, RuntimeFaults, SetClockRate, SitePose,
    Stride, Warnings, settle_poses,
};
use perilune_frames::{Code, Diagnostic, LatLon, Motion};

use super::{
    engine::flaw_in_motion,
    soil::{SiteSoil, WheelTracks},
    spaces::{ActivePhysicsFrame, convert},
    state::{Dynamics, Follower, Physics},
};

const RATE_LOCK: &str = "physics";
/// How often the bodies are checked to be on ground that was read in full.
const COVERAGE_TICKS: u64 = 600;

/// Moves the followers whose prims have moved. A kinematic one goes on at its prim's last velocity.
pub(super) fn follow(
    mut physics: ResMut<Physics>,
    moved: Query<(Entity, &Follower), Changed<SitePose>>,
    prims: Query<(&PrimRef, &SitePose)>,
    (clock, mut faults): (Res<Clock>, ResMut<RuntimeFaults>),
) {
    let Some(Dynamics { engine, spaces, followers, rest, bodies, .. }) = physics.0.as_deref_mut() else {
        return;
    };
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
        rest.wake();
    }
    for body in bodies.iter_mut().filter(|body| body.carried) {
        if let Some((_, pose)) =
            prims.get(body.prim).ok().filter(|(_, pose)| pose.now.pose != body.motion.pose)
        {
            body.motion = Motion::at_rest(pose.now.pose);
            engine.set_motion(body.id, body.motion);
            any = true;
        }
    }
    if any {
        engine.refresh_bounds();
    }
}

/// Asks for every tick, unless a step would change nothing.
pub(super) fn plan(
    physics: Res<Physics>,
    flown: Query<&SitePose, With<Follower>>,
    (clock, faults): (Res<Clock>, Res<RuntimeFaults>),
    mut stride: ResMut<Stride>,
) {
    let Some(dynamics) = physics.0.as_deref().filter(|_| faults.is_empty() && !clock.world.is_paused())
    else {
        return;
    };
    // Animation asks for its own ticks, but a trajectory does not, and could strike a resting body.
    let may_move = || !dynamics.rest.is_resting() || flown.iter().any(SitePose::is_driven);
    if (dynamics.free_bodies().next().is_some() && may_move())
        || !dynamics.spaces.carriers.is_empty()
        || dynamics.walkers.iter().any(|walker| !walker.is_idle())
    {
        stride.limit(1);
    }
}

pub(super) fn step(
    mut physics: ResMut<Physics>,
    (mission, mut frames, clock): (Res<Mission>, ResMut<Frames>, Res<Clock>),
    (mut faults, mut warnings): (ResMut<RuntimeFaults>, ResMut<Warnings>),
    (mut queue, soil, mut tracks): (ResMut<CommandQueue>, Res<SiteSoil>, ResMut<WheelTracks>),
    prims: Query<(&PrimRef, &SitePose)>,
) -> bool {
    let Some(dynamics) = physics.0.as_deref_mut() else { return false };
    dynamics.has_stepped =
        faults.is_empty() && dynamics.free_bodies().next().is_some() && !dynamics.rest.is_resting();
    if !faults.is_empty() {
        return false;
    }
    if !dynamics.spaces.carriers.is_empty() {
        dynamics.spaces.advance(&mut frames, clock.celestial.rate(), |prim| {
            prims.get(prim).ok().map(|(_, pose)| pose.now)
        });
    }
    let walked = dynamics.walk(&mission, &frames);
    if !dynamics.has_stepped {
        return walked;
    }
    for (path, flaw) in
        dynamics.advance(&mission, &frames, clock.world.ticks(), (soil.0.as_ref(), &mut tracks.0))
    {
        faults.raise(&clock, &path, flaw);
    }
    if let Some(site) = mission.site.filter(|_| clock.world.ticks().is_multiple_of(COVERAGE_TICKS)) {
        let bodies = dynamics.free_bodies().filter(|body| body.frame == dynamics.spaces.site);
        let mut fixed_m = bodies.map(|body| site.pose.transform_point(body.motion.pose.translation));
        if fixed_m.any(|fixed_m| !mission.terrain.is_fine_at(LatLon::from_direction(fixed_m))) {
            let problem = "a body has gone so far from the site that the DEM was read only coarsely there; move the site nearer, or crop the DEM to the ground that is needed";
            warnings.add(Diagnostic::new(Code::NotCovered, problem));
        }
    }
    for (prim, _) in prims.iter_many(dynamics.break_joints()) {
        warnings.add(
            prim.diagnostic(Code::Doubtful, format!("the joint broke at {:.2} s", clock.world.seconds())),
        );
    }
    if let Err(path) = dynamics.cross(&frames, clock.celestial.rate()) {
        // Not at once: the instants of this tick are still to be visited, at the rate that it ran at.
        queue.send(SetClockRate { rate: 1.0 });
        let news = format!(
            "the rate is set to 1 at {:.2} s, as the body is leaving the site frame",
            clock.world.seconds()
        );
        warnings.add(Diagnostic::new(Code::Doubtful, news).at_prim(path));
    }
    dynamics.settle_down();
    true
}

/// Hands out the bodies' motions, if they have `changed`.
pub(super) fn publish(
    In(changed): In<bool>,
    (physics, frames): (Res<Physics>, Res<Frames>),
    (mut locks, mut active): (ResMut<RateLocks>, ResMut<ActivePhysicsFrame>),
    mut driven: Query<&mut Driven>,
) {
    let Some(dynamics) = physics.0.as_deref().filter(|_| changed) else { return };
    let bodies = dynamics.free_bodies().map(|body| (body.prim, body.motion, body.frame));
    for (prim, motion, frame) in
        bodies.chain(dynamics.walkers.iter().map(|walker| (walker.prim, walker.motion, walker.frame)))
    {
        if let Ok(mut driven) = driven.get_mut(prim) {
            driven.set_if_neq(Driven(convert(&frames, motion, frame, dynamics.spaces.site)));
        }
    }
    active.set_if_neq(ActivePhysicsFrame(Some(dynamics.spaces.active)));
    match dynamics.rate_lock() {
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
