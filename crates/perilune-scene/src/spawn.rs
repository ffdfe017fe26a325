//! Spawn points and entity markers.

use std::collections::HashMap;

use perilune_frames::Code;

use crate::attributes::{ENTITY, SPAWN};
use crate::error::Warnings;
use crate::{Scene, SceneError, SpawnPoint};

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
                Code::Conflict,
                &prim.path,
                format!("the spawn name `{name}` already means {first}; address this one by its path"),
            );
        }
        let pose = SpawnPoint::canonical_pose(scene.site_transform(id, None));
        scene.spawn_points.push(SpawnPoint { name, prim: id, pose });
    }
    Ok(())
}
