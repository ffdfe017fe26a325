//! How a prim stands, in the world and in the layer that will be saved.

use std::sync::Arc;

use bevy::prelude::*;
use glam::{DAffine3, DMat3};
use perilune_frames::Pose;

use crate::{
    Animated, Driven, Mission, Placement, PrimIndex, PrimParent, PrimRef, SimError, SitePose, physics,
    settle_poses,
};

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
pub(super) struct Stance {
    pub pose: Pose,
    pub placement: Placement,
    pub is_animated: bool,
    pub edited: Option<Edited>,
    /// What to save of the bodies outside the prim that joints carry along with it. One that is not
    /// listed is saved where it arrives, or a chassis would be loaded without its wheels.
    pub jointed: Vec<(Arc<str>, Option<Edited>)>,
}

impl Stance {
    /// Makes the prim stand so, and gives how it stood.
    pub fn take_up(&self, world: &mut World, path: &str) -> Result<Self, SimError> {
        let entity = world.resource::<PrimIndex>().find(path)?;
        let mut before = Self {
            pose: site_pose(world, Some(entity)).now.pose,
            placement: world.get(entity).copied().unwrap_or_default(),
            is_animated: world.get::<Animated>(entity).is_some(),
            edited: world.get(entity).copied(),
            jointed: Vec::new(),
        };
        let others = bodies_outside(world, entity);
        physics::teleport(world, entity, self.pose)?;
        match self.is_animated {
            true => _ = world.entity_mut(entity).insert((self.placement, Animated)),
            false => _ = world.entity_mut(entity).insert(self.placement).remove::<Animated>(),
        }
        Edited::set(world, entity, self.edited);
        settle_poses(world);

        for (other, path, pose) in others {
            let listed = self.jointed.iter().find(|(listed, _)| *listed == path).map(|(_, edited)| *edited);
            if listed.is_some() || world.get::<Driven>(other).is_some_and(|driven| driven.0.pose != pose) {
                before.jointed.push((path, world.get(other).copied()));
                Edited::set(world, other, listed.unwrap_or_else(|| Edited::as_it_stands(world, other)));
            }
        }
        Ok(before)
    }
}

fn bodies_outside(world: &mut World, root: Entity) -> Vec<(Entity, Arc<str>, Pose)> {
    let mut bodies = world.query::<(Entity, &PrimRef, &Driven)>();
    let is_inside =
        |body| std::iter::successors(Some(body), |inner| parent_of(world, *inner)).any(|outer| outer == root);
    let outside = bodies.iter(world).filter(|(body, ..)| !is_inside(*body));
    outside.map(|(body, prim, driven)| (body, prim.path.clone(), driven.0.pose)).collect()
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
) -> Result<DAffine3, SimError> {
    let mut parent_affine = site_pose(world, parent).affine();
    if prim.is_on_ground()? {
        if site_pose(world, parent).is_driven() {
            return Err(SimError::at(
                prim,
                "it has perilune:onGround and rides on a body; move the body instead",
            ));
        }
        // Its authored height is its height above the ground, whatever has lifted its ancestors.
        let clearance_m = world.resource::<Mission>().clearance_m(wanted.translation);
        wanted.translation.y = clearance_m
            .ok_or_else(|| SimError::at(prim, "it has perilune:onGround, and there is no ground there"))?;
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
        .ok_or_else(|| SimError::at(prim, "its parent has a scale of 0"))
}
