//! Moving, turning and scaling a prim.

use bevy::prelude::*;
use glam::{DAffine3, DMat3, DVec3};
use perilune_core::{
    Animated, Driven, Placement, PoseSource, PrimIndex, PrimRef, TypedCommand, Warnings, assembly_pose,
};
use perilune_frames::{Code, Diagnostic, Pose};
use serde::Deserialize;

use super::{
    checked_position, checked_rotation,
    history::{self, Edit},
    placing::{Edited, Placing, parent_of, placement_for, site_pose},
    resting,
    subtree::is_spawned_root,
};
use crate::physics;

/// Puts a prim somewhere in the site frame, with all that is beneath it. What is not given is kept.
///
/// The path of a vehicle means the vehicle where it now is, however far it has driven.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct TransformEntity {
    /// The prim.
    pub path: String,
    /// Its new position in the site frame.
    pub position_m: Option<[f64; 3]>,
    /// Its new rotation in the site frame, as x, y, z, w.
    pub rotation: Option<[f64; 4]>,
    /// Its new scale along its own axes, with its ancestors' scale counted in: the diagonal of [`SitePose::stretch`](perilune_core::SitePose).
    /// A live body keeps its size until the saved scene is loaded.
    pub scale: Option<[f64; 3]>,
    /// Whether it then rises or sinks until its lowest point, or else its origin, is on the ground.
    #[serde(default)]
    pub snap_to_ground: bool,
}

/// The stretch with another diagonal, and the same shear.
fn rescaled(stretch: DMat3, scale: [f64; 3]) -> Result<DMat3, Diagnostic> {
    let [x, y, z] = scale;
    if ![x.abs(), y, z].iter().all(|factor| (1e-9..=1e9).contains(factor)) {
        return Err(Diagnostic::new(
            Code::InvalidValue,
            format!("scale is {scale:?}; each must be from 1e-9 to 1e9, or X negative for a mirror"),
        ));
    }
    let sheared = stretch * DMat3::from_diagonal(DVec3::from(scale) / stretch.diagonal());
    Ok(if sheared.is_finite() { sheared } else { DMat3::from_diagonal(scale.into()) })
}

impl TransformEntity {
    fn placing(
        &self,
        world: &World,
        entity: Entity,
        prim: &PrimRef,
        is_simulated: bool,
    ) -> Result<Placing, Diagnostic> {
        let now = assembly_pose(world, entity).unwrap_or_default();
        let mut pose = Pose::new(
            self.position_m.map_or(Ok(now.now.pose.translation), checked_position)?,
            self.rotation.map_or(Ok(now.now.pose.rotation), checked_rotation)?,
        );
        let authored =
            world.get::<Edited>(entity).filter(|_| is_simulated).map_or(now.stretch, |edited| edited.stretch);
        let stretch = self.scale.map_or(Ok(authored), |scale| rescaled(authored, scale))?;
        let drawn = if is_simulated { now.stretch } else { stretch };
        if self.snap_to_ground {
            pose.translation.y +=
                resting::rise_m(world, prim, &now, pose.to_affine() * DAffine3::from_mat3(drawn))?;
        }
        let place = |stretch| {
            placement_for(
                world,
                prim,
                parent_of(world, entity),
                pose.to_affine() * DAffine3::from_mat3(stretch),
            )
        };
        let edited = Some(Edited { placement: place(stretch)?, stretch });
        Ok(Placing {
            pose,
            placement: Placement(place(drawn)?),
            is_animated: false,
            edited,
            jointed: Vec::new(),
        })
    }
}

impl TypedCommand for TransformEntity {
    const NAME: &'static str = "TransformEntity";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let entity = world.resource::<PrimIndex>().require(&self.path)?;
        let prim = world
            .get::<PrimRef>(entity)
            .filter(|prim| prim.is_xformable() || is_spawned_root(world, prim))
            .cloned();
        let prim = prim.ok_or_else(|| {
            Diagnostic::new(
                Code::WrongKind,
                format!("{} takes no transform; move a prim inside it", self.path),
            )
        })?;
        let held = world.entity(entity);
        if held.get::<PoseSource>().is_some_and(|source| source.vehicle().is_some()) {
            return Err(
                prim.diagnostic(Code::Conflict, "its route dictates where it is; send LeaveRoute first")
            );
        }
        if held.contains::<Driven>()
            && !held.contains::<physics::RigidBody>()
            && !held.contains::<physics::Avatar>()
        {
            return Err(
                prim.diagnostic(Code::Conflict, "a trajectory dictates where it is, so it cannot be moved")
            );
        }
        let subtree = world.resource::<PrimIndex>().subtree(&prim.path);
        let is_simulated = subtree.into_iter().any(|inner| site_pose(world, Some(inner)).is_driven());
        let was_animated = world.get::<Animated>(entity).is_some();
        let placing = self.placing(world, entity, &prim, is_simulated)?;
        history::commit(world, &Edit::Place(prim.path.clone(), Box::new(placing)))?;

        let notes = [
            (
                is_simulated && self.scale.is_some(),
                "a live body keeps its size; its new scale applies once it is saved and loaded",
            ),
            (was_animated, "it has been placed, so its animation no longer plays"),
            (
                prim.imported && !is_spawned_root(world, &prim),
                "a glTF node's edit cannot be saved; move the prim that has perilune:model instead",
            ),
        ];
        for (_, note) in notes.into_iter().filter(|(applies, _)| *applies) {
            world.resource_mut::<Warnings>().add(prim.diagnostic(Code::Ignored, note));
        }
        Ok(())
    }
}
