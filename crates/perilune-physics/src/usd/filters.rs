//! Collision groups and filtered pairs.
//!
//! The rules come from the whole scene, and name prims by their paths. So they hold in whatever
//! order prims are removed and restored.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use perilune_frames::Diagnostic;
use perilune_scene::PrimId;

use super::stage::Stage;
use crate::parts::Filter;

struct Group {
    id: PrimId,
    /// The path of its collection.
    colliders: String,
    /// The first of the groups that it is merged with, which stands for them all.
    leader: PrimId,
    inverted: bool,
    filtered: Vec<PrimId>,
}

pub struct Rules {
    groups: Vec<Group>,
    /// Prims, and what the colliders in them may not touch.
    pairs: BTreeMap<PrimId, Vec<PrimId>>,
    named: BTreeSet<PrimId>,
}

impl Rules {
    pub fn read(stage: &Stage) -> Result<Self, Diagnostic> {
        let (mut groups, mut leaders, mut pairs) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for id in stage.scene.ids() {
            let (attributes, prim) = (stage.attributes(id), stage.scene.prim(id));
            let targets =
                |name| attributes.targets(name).iter().filter_map(|path| stage.scene.find(path)).collect();
            if prim.type_name == "PhysicsCollisionGroup" {
                let merged = attributes.text("physics:mergeGroup")?.filter(|name| !name.is_empty());
                groups.push(Group {
                    id,
                    colliders: format!("{}.collection:colliders", prim.path),
                    leader: merged.map_or(id, |name| *leaders.entry(name).or_insert(id)),
                    inverted: attributes.flag("physics:invertFilteredGroups")? == Some(true),
                    filtered: targets("physics:filteredGroups"),
                });
            }
            let mut avoided: Vec<_> = targets("physics:filteredPairs");
            avoided.extend(stage.wheel_mounts(id).map(|[_, vehicle]| vehicle));
            if attributes.flag("physxArticulation:enabledSelfCollisions")? == Some(false) {
                // On a link or a joint, the setting covers the links beside it.
                let is_part = prim.has_api("PhysicsRigidBodyAPI") || prim.type_name.ends_with("Joint");
                let whole = prim.parent.filter(|_| is_part).unwrap_or(id);
                if stage.scene.site.as_ref().is_none_or(|site| site.prim != whole) {
                    pairs.entry(whole).or_insert_with(Vec::new).push(whole);
                }
            }
            if !avoided.is_empty() {
                pairs.entry(id).or_insert_with(Vec::new).append(&mut avoided);
            }
        }
        let named = pairs.values().flatten().copied().collect();
        Ok(Self { groups, pairs, named })
    }

    pub fn filter(&self, stage: &Stage, collider: PrimId) -> Filter {
        let tag = |id: &PrimId| Arc::from(stage.node(collider).prim.resolve(&stage.scene.prim(*id).path));
        let mut filter = Filter::default();
        for id in stage.scene.ancestry(collider) {
            filter.tags.extend(self.named.get(&id).map(tag));
            filter.avoided.extend(self.pairs.get(&id).into_iter().flatten().map(tag));
        }
        let holding =
            self.groups.iter().filter(|group| stage.scene.collection_holds(&group.colliders, collider));
        let joined: BTreeSet<_> = holding.map(|group| group.leader).collect();
        filter.tags.extend(joined.iter().map(tag));
        for group in self.groups.iter().filter(|group| joined.contains(&group.leader)) {
            let others = self.groups.iter().filter(|other| group.filtered.contains(&other.id));
            let others = others.map(|other| tag(&other.leader));
            if group.inverted {
                filter.permitted.push(others.collect());
            } else {
                filter.avoided.extend(others);
            }
        }
        filter
    }
}
