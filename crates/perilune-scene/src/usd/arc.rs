//! One node of openusd's prim index, seen as the arc that leads to it.

use openusd::pcp::{ArcType, LayerId, Node, PrimIndex};
use openusd::sdf::Path;

#[derive(Clone, Copy)]
pub(super) struct Arc<'a> {
    pub node: &'a Node,
    pub index: &'a PrimIndex,
}

impl<'a> Arc<'a> {
    /// Every arc of an index, even those that lead to no spec of this prim.
    pub fn every(index: &'a PrimIndex) -> Vec<Self> {
        let (mut arcs, mut pending) = (Vec::new(), Vec::from_iter(index.root()));
        while let Some(node) = pending.pop().map(|id| index.node(id)) {
            pending.extend(node.children());
            arcs.push(Self { node, index });
        }
        arcs
    }

    pub fn is_same(self, other: Arc<'_>) -> bool {
        std::ptr::eq(self.node, other.node)
    }

    pub fn is_class(self) -> bool {
        matches!(self.node.arc(), ArcType::Inherit | ArcType::Specialize)
    }

    /// The root of the layer stack that it leads to, and the path there.
    pub fn site(self) -> (LayerId, Path) {
        (self.node.layer_id(), self.node.path().clone())
    }

    pub fn is_at(self, (layer, path): &(LayerId, Path)) -> bool {
        self.node.layer_id() == *layer && self.node.path() == path
    }

    /// This arc, and then each before it.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |arc| arc.parent())
    }

    /// The arc before this one; none for the prim's own node.
    pub fn parent(self) -> Option<Self> {
        // To make `specializes` the weakest arc, its node is copied to the top of the index.
        let is_original = |origin: &Self| {
            self.node.arc() == ArcType::Specialize
                && origin.node.layer_id() == self.node.layer_id()
                && origin.node.path() == self.node.path()
        };
        self.origin().filter(is_original).map_or_else(|| self.holder(), Self::parent)
    }

    /// Whether it comes of an arc authored `levels` above the prim, and not only of ones elsewhere.
    pub fn stems_from(self, levels: usize) -> bool {
        let Some(holder) = self.holder() else { return false };
        match self.origin() {
            Some(origin) => origin.stems_from(levels) || holder.stems_from(levels),
            None => self.levels_up() == levels || holder.stems_from(levels),
        }
    }

    /// Whether it counts for a prim that lies so many levels below each instance around it.
    pub fn is_inside(self, levels_below_instances: &[usize]) -> bool {
        levels_below_instances.iter().all(|&levels| self.stems_from(levels))
    }

    /// Whether an `inherits` on this very prim leads here.
    pub fn has_own_inherit(self) -> bool {
        self.outwards().any(|arc| arc.node.arc() == ArcType::Inherit && arc.levels_up() == 0)
    }

    /// The node that this one hangs from. The prim's own hangs from a synthetic one, which is left out.
    fn holder(self) -> Option<Self> {
        let holder = self.node.parent().filter(|_| self.node.arc() != ArcType::Root)?;
        Some(Self { node: self.index.node(holder), ..self })
    }

    /// The arc that this one echoes; none if it is authored.
    fn origin(self) -> Option<Self> {
        let origin = self.node.origin().filter(|&origin| Some(origin) != self.node.parent())?;
        Some(Self { node: self.index.node(origin), ..self })
    }

    /// `path` and its ancestors, up to the level at which this arc is authored.
    pub fn ancestors_of(self, path: &Path) -> impl Iterator<Item = Path> + use<> {
        std::iter::successors(Some(path.clone()), Path::parent).take(self.levels_up() + 1)
    }

    /// How many levels above the prim it is authored.
    fn levels_up(self) -> usize {
        let depth = self.holder().map_or(0, |holder| holder.node.path().prim_element_count());
        depth.saturating_sub(self.node.namespace_depth().into())
    }
}
