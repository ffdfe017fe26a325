//! Collision groups and filtered pairs.

use std::collections::{BTreeMap, BTreeSet};

use perilune_frames::Diagnostic;
use perilune_scene::PrimId;

use super::stage::Stage;
use crate::parts::Filter;

struct Group {
    id: PrimId,
    /// The first of the groups that it is merged with, which stands for them all.
    leader: PrimId,
    inverted: bool,
}

pub(super) struct Rules {
    groups: Vec<Group>,
    /// Prims, and what the colliders in them may not touch.
    pairs: BTreeMap<PrimId, Vec<PrimId>>,
    named: BTreeSet<PrimId>,
}

impl Rules {
    pub fn read(stage: &Stage) -> Result<Self, Diagnostic> {
        let (mut groups, mut leaders, mut pairs) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for prim in stage.nodes.values().map(|node| node.prim) {
            if prim.type_name == "PhysicsCollisionGroup" {
                let merged = prim.text("physics:mergeGroup")?.filter(|name| !name.is_empty());
                let leader = merged.map_or(prim.id, |name| *leaders.entry(name).or_insert(prim.id));
                groups.push(Group {
                    id: prim.id,
                    leader,
                    inverted: prim.flag("physics:invertFilteredGroups")? == Some(true),
                });
            }
            let mut avoided: Vec<_> =
                prim.targets("physics:filteredPairs").iter().filter_map(|path| stage.find(path)).collect();
            if prim.flag("physxArticulation:enabledSelfCollisions")? == Some(false) {
                // On a link or a joint, the setting covers the links beside it.
                let is_part = prim.has_api("PhysicsRigidBodyAPI") || prim.type_name.ends_with("Joint");
                let whole = prim.parent.filter(|_| is_part).unwrap_or(prim.id);
                if stage.scene.site.as_ref().is_none_or(|site| site.prim != whole) {
                    pairs.entry(whole).or_insert_with(Vec::new).push(whole);
                }
            }
            if !avoided.is_empty() {
                pairs.entry(prim.id).or_insert_with(Vec::new).append(&mut avoided);
            }
        }
        let named = pairs.values().flatten().copied().collect();
        Ok(Self { groups, pairs, named })
    }

    pub fn filter(&self, stage: &Stage, collider: PrimId) -> Filter {
        let entity = |id: &PrimId| stage.node(*id).entity;
        let mut filter = Filter::default();
        for id in stage.scene.ancestry(collider) {
            filter.tags.extend(self.named.get(&id).map(entity));
            filter.avoided.extend(self.pairs.get(&id).into_iter().flatten().map(entity));
        }
        let joined: BTreeSet<_> = self
            .groups
            .iter()
            .filter(|group| group.holds(stage, collider))
            .map(|group| group.leader)
            .collect();
        filter.tags.extend(joined.iter().map(entity));
        for group in self.groups.iter().filter(|group| joined.contains(&group.leader)) {
            let listed = stage.scene.prim(group.id).targets("physics:filteredGroups");
            let others = self.groups.iter().filter(|other| listed.contains(&stage.scene.prim(other.id).path));
            let others = others.map(|other| entity(&other.leader));
            if group.inverted {
                filter.permitted.push(others.collect());
            } else {
                filter.avoided.extend(others);
            }
        }
        filter
    }
}

impl Group {
    /// The nearest prim that the collection mentions decides.
    fn holds(&self, stage: &Stage, collider: PrimId) -> bool {
        let group = stage.scene.prim(self.id);
        let verdict = stage.scene.ancestry(collider).find_map(|id| {
            let lists = |relationship| group.targets(relationship).contains(&stage.scene.prim(id).path);
            let excluded = lists("collection:colliders:excludes");
            (excluded || lists("collection:colliders:includes")).then_some(!excluded)
        });
        verdict.unwrap_or(false)
    }
}
