//! How a prim stands, in the world and in the layer that will be saved.

use std::sync::Arc;

use bevy::prelude::*;
use glam::{DAffine3, DMat3};
use perilune_core::{
    Animated, Assemblies, Driven, Mission, Placement, PrimIndex, PrimParent, PrimRef, SitePose,
    assembly_pose, settle_poses,
};
use perilune_frames::{Code, Diagnostic, Pose};

use crate::physics;

/// What an edit has made of a prim, as it will be saved.
#[derive(Component, Clone, Copy, Debug)]
pub(super) struct Edited {
    pub placement: DAffine3,
    /// In the site frame. A live body is not drawn with it.
    pub stretch: DMat3,
}

impl Edited {
    pub fn set(world: &mut World, entity: Entity, edited: Option<Self>) {
        match edited {
            Some(edited) => _ = world.entity_mut(entity).insert(edited),
            None => _ = world.entity_mut(entity).remove::<Self>(),
        }
    }

    /// That a body stands where it does now.
    fn as_it_stands(world: &World, entity: Entity) -> Option<Self> {
        let now = site_pose(world, Some(entity));
        let stretch = world.get::<Self>(entity).map_or(now.stretch, |edited| edited.stretch);
        let wanted = now.now.pose.to_affine() * DAffine3::from_mat3(stretch);
        let placement = placement_for(world, world.get(entity)?, parent_of(world, entity), wanted).ok()?;
        Some(Self { placement, stretch })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Placing {
    pub pose: Pose,
    pub placement: Placement,
    pub is_animated: bool,
    pub edited: Option<Edited>,
    /// What to save of the other bodies that go along with the prim. One outside it that is not listed
    /// is saved where it arrives, or a chassis would be loaded without its wheels.
    pub jointed: Vec<(Arc<str>, Option<Edited>)>,
}

impl Placing {
    /// Makes the prim stand so, and gives how it stood.
    pub fn apply(&self, world: &mut World, path: &str) -> Result<Self, Diagnostic> {
        let entity = world.resource::<PrimIndex>().require(path)?;
        let mut before = Self {
            pose: assembly_pose(world, entity).unwrap_or_default().now.pose,
            placement: world.get(entity).copied().unwrap_or_default(),
            is_animated: world.get::<Animated>(entity).is_some(),
            edited: world.get(entity).copied(),
            jointed: Vec::new(),
        };
        let others = other_bodies(world, entity);
        physics::move_bodies(world, entity, self.pose)?;
        match self.is_animated {
            true => _ = world.entity_mut(entity).insert((self.placement, Animated)),
            false => _ = world.entity_mut(entity).insert(self.placement).remove::<Animated>(),
        }
        Edited::set(world, entity, self.edited);
        settle_poses(world);

        for (other, path, pose, is_inside) in others {
            let listed = self.jointed.iter().find(|(listed, _)| *listed == path).map(|(_, edited)| *edited);
            if listed.is_some() || world.get::<Driven>(other).is_some_and(|driven| driven.0.pose != pose) {
                before.jointed.push((path, world.get(other).copied()));
                Edited::set(
                    world,
                    other,
                    listed.unwrap_or_else(|| Edited::as_it_stands(world, other).filter(|_| !is_inside)),
                );
            }
        }
        Ok(before)
    }
}

/// The bodies whose saved places may change with `root`'s, each with whether it lies inside `root`.
///
/// One inside needs no edit of its own, and one that has had an edit loses it if `root` stands for it.
fn other_bodies(world: &mut World, root: Entity) -> Vec<(Entity, Arc<str>, Pose, bool)> {
    let mut bodies = world.query::<(Entity, &PrimRef, &Driven, Has<Edited>)>();
    let is_assembly =
        world.resource::<Assemblies>().0.get(&root).is_some_and(|found| found.is_whole && found.body != root);
    let listed = bodies.iter(world).filter_map(|(body, prim, driven, is_edited)| {
        let is_inside =
            std::iter::successors(Some(body), |inner| parent_of(world, *inner)).any(|outer| outer == root);
        (!is_inside || (is_assembly && is_edited))
            .then(|| (body, prim.path.clone(), driven.0.pose, is_inside))
    });
    listed.collect()
}

pub(super) fn site_pose(world: &World, entity: Option<Entity>) -> SitePose {
    entity.and_then(|entity| world.get(entity)).copied().unwrap_or_default()
}

pub(super) fn parent_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<PrimParent>(entity).map(|parent| parent.0)
}

/// The placement beneath `parent` that gives a prim this transform in the site frame.
pub(super) fn placement_for(
    world: &World,
    prim: &PrimRef,
    parent: Option<Entity>,
    mut wanted: DAffine3,
) -> Result<DAffine3, Diagnostic> {
    let mut parent_affine = site_pose(world, parent).affine();
    if prim.is_on_ground()? {
        if site_pose(world, parent).is_driven() {
            return Err(prim.diagnostic(
                Code::Conflict,
                "it has perilune:onGround and rides on a body; move the body instead",
            ));
        }
        // Its authored height is its height above the ground, whatever has lifted its ancestors.
        let clearance_m = world.resource::<Mission>().clearance_m(wanted.translation);
        wanted.translation.y = clearance_m.ok_or_else(|| {
            prim.diagnostic(Code::NotCovered, "it has perilune:onGround, and there is no ground there")
        })?;
        let ancestors = std::iter::successors(parent, |ancestor| parent_of(world, *ancestor));
        let placements = ancestors.filter_map(|ancestor| world.get::<Placement>(ancestor));
        parent_affine = placements.fold(DAffine3::IDENTITY, |inner, outer| outer.0 * inner);
    }
    // Subtracting first keeps a small offset from a far parent.
    let undo = parent_affine.matrix3.inverse();
    let placement = DAffine3::from_mat3_translation(
        undo * wanted.matrix3,
        undo * (wanted.translation - parent_affine.translation),
    );
    Some(placement)
        .filter(DAffine3::is_finite)
        .ok_or_else(|| prim.diagnostic(Code::InvalidValue, "its parent has a scale of 0"))
}
