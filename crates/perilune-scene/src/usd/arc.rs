//! One node of openusd's prim index, seen as the arc that leads to it.

use openusd::pcp::{ArcType, Node, PrimIndex};
use openusd::sdf::LayerOffset;

#[derive(Clone, Copy)]
pub(super) struct Arc<'a> {
    pub node: &'a Node,
    pub index: &'a PrimIndex,
}

impl Arc<'_> {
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

    /// Whether an `inherits` on this very prim leads here.
    pub fn has_own_inherit(self) -> bool {
        let mut chain = std::iter::successors(Some(self), |arc| arc.parent());
        chain.any(|arc| arc.node.arc() == ArcType::Inherit && arc.levels_up() == 0)
    }

    /// From the node's time to the stage's. openusd's own total is wrong for a class that a
    /// reference implies in a stronger layer: it takes on the reference's offset.
    pub fn time_offset(self) -> LayerOffset {
        let outer = self.parent().map_or(LayerOffset::IDENTITY, Self::time_offset);
        match self.node.arc() {
            ArcType::Reference | ArcType::Payload => {
                outer.concatenate(&self.node.map_to_parent().time_offset())
            }
            _ => outer,
        }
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

    /// How many levels above the prim it is authored.
    fn levels_up(self) -> usize {
        let depth = self.holder().map_or(0, |holder| holder.node.path().prim_element_count());
        depth.saturating_sub(self.node.namespace_depth().into())
    }
}
