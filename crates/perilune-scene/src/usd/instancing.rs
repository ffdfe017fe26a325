//! Which arcs count inside an instance.
//!
//! Pixar's OpenUSD composes an instance's descendants without the opinions that lie outside it. Here
//! they are composed with those, which are then dropped. The two differ in one way: a prim index holds
//! each class once, under whichever arc reached it first, and that may be an arc that is dropped. Such a
//! class is put back if an arc that counts leads to it too.

use std::collections::HashSet;

use openusd::pcp::{LayerId, PrimIndex};
use openusd::sdf::Path;

use super::arc::Arc;

/// The arcs that give opinions to a prim, strongest first.
pub(super) struct CountedArcs<'a> {
    pub arcs: Vec<Arc<'a>>,
    /// Whether a class was put back, with the strength and the timing of the arc that was dropped.
    pub has_restored_class: bool,
}

/// `levels_below_instances` says how far the prim lies below each instance around it.
/// `authored_classes` gives what the specs at a path inherit or specialize, in an arc's layers.
pub(super) fn counted_arcs<'a>(
    index: &'a PrimIndex,
    levels_below_instances: &[usize],
    authored_classes: impl Fn(Arc<'_>, &Path) -> Vec<Path>,
) -> CountedArcs<'a> {
    let all = || index.nodes().map(|node| Arc { node, index });
    let mut restored: Vec<Arc<'a>> = Vec::new();
    let counts = |arc: Arc<'_>, restored: &[Arc<'_>]| {
        arc.is_inside(levels_below_instances)
            || arc.outwards().any(|outer| restored.iter().any(|class| class.is_same(outer)))
    };
    // Each class's sites, weakest first: where it is authored, and then each stronger layer stack.
    let mut classes: Vec<Vec<(LayerId, Path)>> = Vec::new();
    while all().any(|arc| arc.is_class() && !counts(arc, &restored)) {
        let counted = Arc::every(index).into_iter().filter(|&arc| counts(arc, &restored));
        classes = counted.flat_map(|arc| class_sites(arc, &authored_classes)).collect();
        let is_wanted = |arc: &Arc<'_>| classes.iter().flatten().any(|site| arc.is_at(site));
        let is_there =
            |arc: &Arc<'_>| all().any(|other| other.is_at(&arc.site()) && counts(other, &restored));
        let Some(class) = all().find(|arc| arc.is_class() && is_wanted(arc) && !is_there(arc)) else { break };
        restored.push(class);
    }

    let mut arcs: Vec<_> = all().filter(|&arc| counts(arc, &restored)).collect();
    for sites in classes.iter().filter(|sites| restored.iter().any(|class| sites.contains(&class.site()))) {
        let rank = |arc: &Arc<'_>| sites.iter().rev().position(|site| arc.is_at(site));
        let mut ranked: Vec<_> = arcs.iter().copied().filter(|arc| rank(arc).is_some()).collect();
        ranked.sort_by_key(rank);
        for (slot, arc) in arcs.iter_mut().filter(|arc| rank(arc).is_some()).zip(ranked) {
            *slot = arc;
        }
    }
    CountedArcs { arcs, has_restored_class: restored.iter().any(|class| class.node.has_specs()) }
}

/// Whether two arcs of a prim each name the same class, and it has opinions. The class goes under just
/// one of them, and openusd does not always pick the one that Pixar's OpenUSD does.
pub(super) fn shares_a_class(
    index: &PrimIndex,
    authored_classes: impl Fn(Arc<'_>, &Path) -> Vec<Path>,
) -> bool {
    let all = || index.nodes().map(|node| Arc { node, index });
    if !all().any(|arc| arc.is_class() && arc.node.has_specs()) {
        return false;
    }
    let mut named = HashSet::new();
    let sites = |arc: Arc<'_>| {
        let layer = arc.node.layer_id();
        authored_classes(arc, arc.node.path())
            .into_iter()
            .map(move |class| (layer, class))
            .collect::<HashSet<_>>()
    };
    all().flat_map(sites).any(|site| !named.insert(site))
}

/// For each class that is authored on an arc's prim, or on an ancestor that the arc also leads to, the
/// sites that it implies.
fn class_sites(
    arc: Arc<'_>,
    authored_classes: impl Fn(Arc<'_>, &Path) -> Vec<Path>,
) -> Vec<Vec<(LayerId, Path)>> {
    let prim = arc.node.path();
    let classes = arc.ancestors_of(prim).flat_map(|holder| {
        authored_classes(arc, &holder)
            .into_iter()
            .filter_map(move |class| prim.replace_prefix(&holder, &class))
    });
    let implied = |mut class: Path| {
        let site_in = |outer: Arc<'_>| {
            // A class outside the referenced prim keeps its path.
            let above =
                outer.node.map_to_parent().map_source_to_target(&class).unwrap_or_else(|| class.clone());
            (outer.node.layer_id(), std::mem::replace(&mut class, above))
        };
        arc.outwards().map(site_in).collect()
    };
    classes.map(implied).collect()
}
