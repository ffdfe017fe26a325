//! Tells the rest of the simulation which prims stand for which free assemblies of bodies.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use perilune_core::{
    Animated, Assemblies, Assembly, Mission, PoseSource, PrimChildren, PrimParent, PrimRef, SitePose,
};
use perilune_frames::Pose;
use perilune_scene::Content;

use super::state::{Dynamics, Member};

/// Rewrites the [`Assemblies`] after bodies have come or gone. New bodies must still be as authored.
pub(super) fn publish(dynamics: &Dynamics, world: &mut World) {
    // The group that each prim holds, or none if it holds several.
    let mut holders: EntityHashMap<Option<usize>> = EntityHashMap::default();
    for body in &dynamics.bodies {
        for holder in std::iter::successors(Some(body.prim), |prim| Some(world.get::<PrimParent>(*prim)?.0)) {
            let held = holders.entry(holder).or_insert(Some(body.group));
            held.take_if(|group| *group != body.group);
        }
    }
    let (known, pose) = (&world.resource::<Assemblies>().0, |prim| pose_of(world, prim));
    let assembly = |(holder, group): (Entity, Option<usize>)| {
        let root = dynamics.root(group.filter(|group| !dynamics.groups[*group].anchored)?);
        let (body, up) = (root.prim, root.up);
        let forward = dynamics
            .vehicles
            .iter()
            .find(|vehicle| vehicle.layout.chassis == body)
            .map(|vehicle| vehicle.layout.forward);
        let earlier = known.get(&holder).filter(|earlier| earlier.body == body);
        let offset = earlier.map_or_else(|| pose(holder).relative_to(pose(body)), |earlier| earlier.offset);
        let is_listed = (holder == body && forward.is_some()) || is_plain_group(world, holder);
        is_listed.then(|| {
            (holder, Assembly { body, offset, is_whole: is_carried(dynamics, world, holder), up, forward })
        })
    };
    let assemblies = Assemblies(holders.into_iter().filter_map(assembly).collect());
    world.insert_resource(assemblies);
}

fn pose_of(world: &World, prim: Entity) -> Pose {
    world.get::<SitePose>(prim).map_or(Pose::IDENTITY, |pose| pose.now.pose)
}

/// Whether a prim has no motion or role of its own, and is not the site.
fn is_plain_group(world: &World, prim: Entity) -> bool {
    let (scene, held) = (&world.resource::<Mission>().scene, world.entity(prim));
    let mut site = scene.site.iter().flat_map(|site| scene.ancestry(site.prim));
    let is_site = held.get::<PrimRef>().is_some_and(|prim| site.any(|id| scene.prim(id).path == *prim.path));
    let is_on_route = held.get::<PoseSource>().is_some_and(|source| source.vehicle().is_some());
    let is_driven = held.get::<SitePose>().is_some_and(SitePose::is_driven) && !is_on_route;
    !is_site && !is_driven && !held.contains::<Animated>() && !held.contains::<Member>()
}

/// Whether all the geometry at or beneath a prim is on a dynamic body.
fn is_carried(dynamics: &Dynamics, world: &World, prim: Entity) -> bool {
    let mut unvisited = vec![prim];
    while let Some(prim) = unvisited.pop() {
        if dynamics.places.contains_key(&prim) {
            continue;
        }
        if world
            .get::<PrimRef>(prim)
            .is_some_and(|prim| matches!(prim.content, Content::Geometry(_) | Content::Instancer(_)))
        {
            return false;
        }
        unvisited.extend(world.get::<PrimChildren>(prim).into_iter().flat_map(|children| children.iter()));
    }
    true
}
