//! The prims of a scene as physics sees them: each with its pose, and the body that it is part of.

use std::{cell::RefCell, collections::BTreeMap};

use bevy::prelude::*;
use glam::DQuat;
use perilune_core::{PrimRef, SitePose};
use perilune_frames::Pose;
use perilune_scene::{PrimId, Scene};

use super::{
    attributes::{Attributes, Ledger},
    vehicles::ATTACHMENT,
};

/// Half a turn about X.
const FLIP: DQuat = DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);

pub struct Node<'a> {
    pub entity: Entity,
    pub prim: &'a PrimRef,
    pub pose: &'a SitePose,
    pub animated: bool,
    /// Whether it has just appeared. An undone removal brings back only a part of a scene.
    pub fresh: bool,
}

impl Node<'_> {
    pub fn is_mirrored(&self) -> bool {
        self.pose.stretch.determinant() < 0.0
    }

    /// A rotation that is authored in the prim's own axes, in its rigid frame.
    ///
    /// That frame takes a mirror as a negative scale of X alone. Pixar's takes it as a negative scale
    /// of all three axes, under which a hinge turns as its mirror image does.
    pub fn orient(&self, authored: DQuat) -> DQuat {
        if self.is_mirrored() { FLIP * authored } else { authored }
    }
}

/// The prims of the scene being adopted that exist.
pub struct Stage<'a> {
    pub scene: &'a Scene,
    pub nodes: BTreeMap<PrimId, Node<'a>>,
    /// Where the scene's own world stands in the site frame, if it is an asset spawned into another.
    pub spawned_at: Option<Pose>,
    /// Whether boxes stand in for meshes, whose colliders are slow to build.
    pub boxes_meshes: bool,
    pub ledger: RefCell<Ledger<'a>>,
}

impl<'a> Stage<'a> {
    pub fn new(scene: &'a Scene, nodes: BTreeMap<PrimId, Node<'a>>) -> Self {
        let ledger =
            Ledger::new(scene, nodes.values().filter(|node| node.fresh).map(|node| node.prim.id)).into();
        Self { scene, nodes, spawned_at: None, boxes_meshes: false, ledger }
    }

    /// For an id from [`Self::find`], or of an ancestor of one.
    pub fn node(&self, id: PrimId) -> &Node<'a> {
        &self.nodes[&id]
    }

    /// The attributes of any prim of the scene, even one that has been removed.
    pub fn attributes(&self, id: PrimId) -> Attributes<'_, 'a> {
        Attributes::new(self.scene, id, self.nodes.get(&id).map(|node| node.prim), &self.ledger)
    }

    pub fn fresh(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.values().filter(|node| node.fresh)
    }

    pub fn find(&self, path: &str) -> Option<PrimId> {
        self.scene.find(path).filter(|id| self.nodes.contains_key(id))
    }

    /// A prim, and then those whose transforms it follows.
    pub fn lineage(&self, id: PrimId) -> impl Iterator<Item = PrimId> {
        std::iter::successors(Some(id), |id| self.scene.transform_parent(*id))
    }

    /// The dynamic or kinematic body that a prim is part of: the nearest enabled one at or above it.
    pub fn body(&self, id: PrimId) -> Option<PrimId> {
        self.scene.ancestry(id).find(|id| self.is_body(*id))
    }

    /// What a prim moves with: its body, or else a disabled one, which is static.
    pub fn owner(&self, id: PrimId) -> Option<PrimId> {
        self.body(id)
            .or_else(|| self.lineage(id).find(|id| self.scene.prim(*id).has_api("PhysicsRigidBodyAPI")))
    }

    pub fn is_dynamic(&self, id: PrimId) -> bool {
        self.is_body(id) && !matches!(self.scene.prim(id).flag("physics:kinematicEnabled"), Ok(Some(true)))
    }

    /// A flag of the wrong type is refused where the body is read.
    fn is_body(&self, id: PrimId) -> bool {
        let prim = self.scene.prim(id);
        (prim.has_api("PhysicsRigidBodyAPI")
            && !matches!(prim.flag("physics:rigidBodyEnabled"), Ok(Some(false))))
            || self.wheel_mounts(id).is_some()
    }

    /// For a PhysX vehicle's wheel: the dynamic body that it hangs from, and the outermost one above that.
    pub fn wheel_mounts(&self, id: PrimId) -> Option<[PrimId; 2]> {
        let mut above = self
            .scene
            .prim(id)
            .has_api(ATTACHMENT)
            .then(|| self.scene.ancestry(id).skip(1))?
            .filter(|id| !self.scene.prim(*id).has_api(ATTACHMENT) && self.is_dynamic(*id));
        let carrier = above.next()?;
        Some([carrier, above.last().unwrap_or(carrier)])
    }

    /// Whether a prim is part of one of LunCoSim's vessels, which leave out what their own loader derives.
    pub fn is_luncosims(&self, id: PrimId) -> bool {
        self.scene
            .ancestry(id)
            .any(|id| self.scene.prim(id).api_schemas.iter().any(|it| it.starts_with("LunCo")))
    }

    /// The kilograms in a cubic metre that the stage's unit of density stands for.
    pub fn density_unit(&self) -> f64 {
        self.scene.kilograms_per_unit / self.scene.meters_per_unit.powi(3)
    }
}
