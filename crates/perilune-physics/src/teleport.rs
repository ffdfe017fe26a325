//! Puts bodies and avatars where an edit has put their prims.

use bevy::prelude::*;
use perilune_core::{Frames, SimError, assembly_pose};
use perilune_frames::{Code, Diagnostic, Motion, Pose};

use super::{
    bridge::publish, engine::flaw_in_motion, removal::forget_lost, spaces::convert, state::Physics,
    target::family,
};

/// Moves the bodies and avatars at or beneath a prim, and all that is jointed to them, as the prim
/// goes to `to` in the site frame, and stops them. Call it before changing the prim's
/// [`Placement`](perilune_core::Placement). Other colliders follow their prims by themselves.
pub fn teleport(world: &mut World, prim: Entity, to: Pose) -> Result<(), SimError> {
    Ok(move_bodies(world, prim, to)?)
}

/// Moves the bodies and avatars at or beneath a prim as it goes to `to`: [`teleport`] with a typed error.
#[doc(hidden)]
pub fn move_bodies(world: &mut World, prim: Entity, to: Pose) -> Result<(), Diagnostic> {
    forget_lost(world);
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
        let (Some(dynamics), frames) = (physics.0.as_deref_mut(), world.resource::<Frames>()) else { return };
        let site = dynamics.spaces.site;
        let groups: std::collections::BTreeSet<_> = beneath
            .iter()
            .filter_map(|prim| Some(dynamics.bodies[*dynamics.places.get(prim)?].group))
            .collect();
        for group in groups {
            dynamics.change_motion(frames, group, site, moved);
            dynamics.raise_above_ground(world.resource(), frames, group);
        }
        for walker in dynamics.walkers.iter_mut().filter(|walker| beneath.contains(&walker.prim)) {
            walker.place(site, moved(convert(frames, walker.motion, walker.frame, site)));
            walker.raise_above_ground(world.resource());
        }
    });
    // The caller settles the poses, once it has changed the placement too.
    let _ = world.run_system_cached_with(publish, true);
    Ok(())
}
