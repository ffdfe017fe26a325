//! Spawn points and entity markers.

use std::collections::HashMap;

use glam::DAffine3;
use perilune_frames::Pose;

use crate::error::Warnings;
use crate::{PrimId, Scene, SceneError};

pub(crate) const SPAWN: &str = "perilune:spawn";
pub(crate) const ENTITY: &str = "perilune:entity";

/// A named place at which scripts create entities.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnPoint {
    /// Its name. Instances of one asset repeat it; their prims' paths tell them apart.
    pub name: String,
    /// The prim or glTF node that marks it.
    pub prim: PrimId,
    /// Its canonical pose in the site frame.
    pub pose: Pose,
}

impl SpawnPoint {
    /// The canonical pose of a spawn point whose prim is drawn with `site_transform`.
    ///
    /// It stands where the prim is drawn and faces along the prim's drawn -Z, with no scale. Under
    /// a mirror M = diag(-1, 1, 1) its own X is mirrored back, so a node at p, R gives M p, M R M.
    pub fn canonical_pose(site_transform: DAffine3) -> Pose {
        let axes = site_transform.matrix3;
        Pose::looking_to(site_transform.translation, -axes.z_axis, axes.y_axis)
    }
}

/// Lists the spawn points and flags the entity markers.
pub(crate) fn read(scene: &mut Scene, warnings: &mut Warnings) -> Result<(), SceneError> {
    let mut first_by_name = HashMap::new();
    for id in scene.ids() {
        scene.prims[id.0].entity = scene.prim(id).text(ENTITY)?.map(str::to_owned);
        let prim = scene.prim(id);
        let Some(name) = prim.text(SPAWN)? else { continue };
        let name = if name.is_empty() { prim.name() } else { name }.to_owned();
        let first = *first_by_name.entry(name.clone()).or_insert(id);
        if first != id {
            let first = &scene.prim(first).path;
            warnings.add(
                &prim.path,
                format!("the spawn name `{name}` already means {first}; address this one by its path"),
            );
        }
        let pose = SpawnPoint::canonical_pose(scene.site_transform(id, None));
        scene.spawn_points.push(SpawnPoint { name, prim: id, pose });
    }
    Ok(())
}
