//! The tree of moving frames.

use crate::{Motion, Pose, ReferenceFrame};

/// One frame of a [`FrameTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId(usize);

/// Why a frame could not be found or placed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FrameError {
    /// No node stands for the named frame.
    #[error("there is no frame {0}; it needs a scene with a site, and kernels that hold the body")]
    Missing(ReferenceFrame),
    /// A node already stands for the named frame.
    #[error("the frame {0} is defined twice")]
    Duplicate(ReferenceFrame),
    /// The id belongs to another tree.
    #[error("{0:?} is not in this frame tree")]
    Unknown(FrameId),
    /// The frame would become its own ancestor.
    #[error("{0:?} cannot be placed beneath itself")]
    Cycle(FrameId),
}

#[derive(Clone, Debug)]
struct Node {
    parent: Option<FrameId>,
    motion: Motion,
}

/// Rigid frames nested to any depth, each moving within its parent.
#[derive(Clone, Debug)]
pub struct FrameTree(Vec<Node>);

impl Default for FrameTree {
    fn default() -> Self {
        Self(vec![Node { parent: None, motion: Motion::IDENTITY }])
    }
}

impl FrameTree {
    /// The frame that every tree starts with.
    pub const ROOT: FrameId = FrameId(0);

    /// Adds a frame that has `motion` within `parent`.
    pub fn insert(&mut self, parent: FrameId, motion: Motion) -> Result<FrameId, FrameError> {
        self.node(parent)?;
        self.0.push(Node { parent: Some(parent), motion });
        Ok(FrameId(self.0.len() - 1))
    }

    /// Every frame, oldest first.
    pub fn ids(&self) -> impl Iterator<Item = FrameId> + use<> {
        (0..self.0.len()).map(FrameId)
    }

    /// The frame's parent; the root has none.
    pub fn parent(&self, frame: FrameId) -> Result<Option<FrameId>, FrameError> {
        Ok(self.node(frame)?.parent)
    }

    /// The frame's motion within its parent.
    pub fn motion(&self, frame: FrameId) -> Result<Motion, FrameError> {
        Ok(self.node(frame)?.motion)
    }

    /// Moves a frame within its parent, and all that it holds with it.
    pub fn set_motion(&mut self, frame: FrameId, motion: Motion) -> Result<(), FrameError> {
        self.0.get_mut(frame.0).ok_or(FrameError::Unknown(frame))?.motion = motion;
        Ok(())
    }

    /// Puts a frame beneath another parent, where it has `motion`. Its children keep their local poses.
    pub fn reparent(&mut self, frame: FrameId, parent: FrameId, motion: Motion) -> Result<(), FrameError> {
        self.node(frame)?;
        self.node(parent)?;
        if self.lineage(parent).any(|ancestor| ancestor == frame) {
            return Err(FrameError::Cycle(frame));
        }
        self.0[frame.0] = Node { parent: Some(parent), motion };
        Ok(())
    }

    /// Expresses a motion given in `from` in `to`, with both frames' velocities and spins.
    pub fn convert(&self, motion: Motion, from: FrameId, to: FrameId) -> Result<Motion, FrameError> {
        let ancestor = self.common_ancestor(from, to)?;
        let raise = |motion, frame| {
            let below = self.lineage(frame).take_while(|frame| *frame != ancestor);
            below.fold(motion, |motion, frame| self.0[frame.0].motion * motion)
        };
        let raised = raise(motion, from);
        Ok(if to == ancestor { raised } else { raised.relative_to(raise(Motion::IDENTITY, to)) })
    }

    /// Expresses a pose given in `from` in `to`.
    pub fn convert_pose(&self, pose: Pose, from: FrameId, to: FrameId) -> Result<Pose, FrameError> {
        Ok(self.convert(Motion::at_rest(pose), from, to)?.pose)
    }

    /// The deepest frame that holds both.
    pub fn common_ancestor(&self, a: FrameId, b: FrameId) -> Result<FrameId, FrameError> {
        self.node(a)?;
        self.node(b)?;
        let (depth_a, depth_b) = (self.lineage(a).count(), self.lineage(b).count());
        let level_a = self.lineage(a).skip(depth_a.saturating_sub(depth_b));
        let level_b = self.lineage(b).skip(depth_b.saturating_sub(depth_a));
        Ok(level_a.zip(level_b).find(|(a, b)| a == b).map_or(Self::ROOT, |(a, _)| a))
    }

    /// A known frame, then its ancestors up to the root.
    fn lineage(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |frame| self.0[frame.0].parent)
    }

    fn node(&self, frame: FrameId) -> Result<&Node, FrameError> {
        self.0.get(frame.0).ok_or(FrameError::Unknown(frame))
    }
}
