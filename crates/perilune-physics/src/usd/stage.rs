//! The prims of a scene as physics sees them: each with its pose, and the body that it is part of.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_core::{PrimRef, SitePose};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_scene::{Prim, PrimId, Scene};

pub struct Node<'a> {
    pub entity: Entity,
    pub prim: &'a PrimRef,
    pub pose: &'a SitePose,
    pub animated: bool,
    /// Whether it has just appeared. An undone removal brings back only a part of a scene.
    pub fresh: bool,
}

/// The prims of the scene being adopted that exist.
pub struct Stage<'a> {
    pub scene: &'a Scene,
    pub nodes: BTreeMap<PrimId, Node<'a>>,
    /// Where the scene's own world stands in the site frame.
    pub origin: Pose,
    /// Whether boxes stand in for meshes, whose colliders are slow to build.
    pub boxes_meshes: bool,
}

impl<'a> Stage<'a> {
    /// For an id from [`Self::find`], or of an ancestor of one.
    pub fn node(&self, id: PrimId) -> &Node<'a> {
        &self.nodes[&id]
    }

    pub fn fresh(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.values().filter(|node| node.fresh)
    }

    pub fn find(&self, path: &str) -> Option<PrimId> {
        self.scene.find(path).filter(|id| self.nodes.contains_key(id))
    }

    pub fn target(&self, prim: &Prim, relationship: &str) -> Option<PrimId> {
        self.find(prim.targets(relationship).first()?)
    }

    /// A prim, and then those whose transforms it follows.
    pub fn lineage(&self, id: PrimId) -> impl Iterator<Item = PrimId> {
        std::iter::successors(Some(id), |id| self.scene.transform_parent(*id))
    }

    /// The rigid body that a prim is part of, dynamic or not.
    pub fn owner(&self, id: PrimId) -> Option<PrimId> {
        self.lineage(id).find(|id| self.scene.prim(*id).has_api("PhysicsRigidBodyAPI"))
    }
}

/// A number that must be finite and not negative.
pub fn amount(prim: &PrimRef, name: &str) -> Result<Option<f64>, Diagnostic> {
    match prim.number(name)? {
        Some(value) if !(0.0..f64::INFINITY).contains(&value) => Err(prim.diagnostic(
            Code::InvalidValue,
            format!("`{name}` is {value}; give it a finite value of 0 or more"),
        )),
        value => Ok(value),
    }
}

/// A number that must be finite and not negative, and for which 0 means that it is not set.
pub fn positive(prim: &PrimRef, name: &str) -> Result<Option<f64>, Diagnostic> {
    Ok(amount(prim, name)?.filter(|value| *value > 0.0))
}

pub(super) fn density_unit(stage: &Stage) -> f64 {
    stage.scene.kilograms_per_unit / stage.scene.meters_per_unit.powi(3)
}
