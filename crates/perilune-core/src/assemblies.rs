//! What a vehicle's path means.
//!
//! In UsdPhysics the `Xform` above a vehicle's bodies stays where it was authored while they drive
//! off. Users still name the vehicle by that path, so whatever follows or moves it looks here.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_frames::{Code, Motion, Pose};

use crate::{PoseSource, PrimRef, SitePose, Warnings};

/// Bodies that joints hold together, as the prim above them stands for them.
#[derive(Clone, Copy, Debug)]
pub struct Assembly {
    /// The main body, such as a rover's chassis.
    pub body: Entity,
    /// The prim's pose within the main body, as they were authored.
    pub offset: Pose,
    /// Whether the bodies carry all the prim's geometry. Otherwise it is a group that also holds scenery.
    pub is_whole: bool,
    /// Its up, in the main body's axes.
    pub up: DVec3,
    /// The way that it drives, in the main body's axes, if it has wheels.
    pub forward: Option<DVec3>,
}

/// Each free assembly, by its main body and by each prim above it that holds no other. Physics
/// alone writes it.
#[derive(Resource, Default, Debug)]
pub struct Assemblies(pub EntityHashMap<Assembly>);

/// Where a prim is or, if it stands for a whole assembly, where the main body has carried its origin.
pub fn assembly_pose(world: &World, prim: Entity) -> Option<SitePose> {
    let own = *world.get::<SitePose>(prim)?;
    let assembly = world.resource::<Assemblies>().0.get(&prim);
    let Some(assembly) = assembly.filter(|assembly| assembly.is_whole && assembly.body != prim) else {
        return Some(own);
    };
    let Some(body) = world.get::<SitePose>(assembly.body) else { return Some(own) };
    let mut carried = own.driven_to(body.now * Motion::at_rest(assembly.offset));
    carried.before = body.before * assembly.offset;
    Some(carried)
}

/// Warns if a prim that is asked about stays put above the body that commands take its path to mean.
pub fn warn_if_left_behind(world: &mut World, prim: Entity) {
    let stays = |assembly: &&Assembly| assembly.body != prim && world.get::<PoseSource>(prim).is_none();
    let assembly = world.resource::<Assemblies>().0.get(&prim).filter(stays);
    let body = assembly.and_then(|assembly| world.get::<PrimRef>(assembly.body));
    if let Some((holder, body)) = world.get::<PrimRef>(prim).zip(body) {
        let text =
            format!("stays where it is while the bodies in it move; to follow them, ask about {}", body.path);
        let warning = holder.diagnostic(Code::Doubtful, &text).worded(format!("{} {text}", holder.path));
        world.resource_mut::<Warnings>().add(warning);
    }
}
