//! The named frames, and the index that finds what stands for each.

use std::{collections::BTreeMap, fmt};

use crate::{BodyId, FrameError};

/// A frame with a name of its own. Sites, vehicles and interiors nest below these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ReferenceFrame {
    /// The root. Under a sky it is the solar system's barycentre, with ecliptic J2000 axes.
    World,
    /// Inertial axes (+X the J2000 equinox, +Z the ecliptic's north) carried by a body.
    EclipticJ2000 {
        /// The body at the origin.
        center: BodyId,
    },
    /// Axes that turn with a body: +X through its prime meridian, +Z its north pole.
    BodyFixed {
        /// The body at the origin.
        body: BodyId,
    },
}

impl fmt::Display for ReferenceFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World => write!(f, "World"),
            Self::EclipticJ2000 { center } => write!(f, "EclipticJ2000({center})"),
            Self::BodyFixed { body } => write!(f, "BodyFixed({body})"),
        }
    }
}

/// Maps each [`ReferenceFrame`] to exactly one node. A missing or repeated frame is an error.
#[derive(Clone, Debug)]
pub struct ReferenceFrameIndex<Node>(BTreeMap<ReferenceFrame, Node>);

impl<Node> Default for ReferenceFrameIndex<Node> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<Node: Copy> ReferenceFrameIndex<Node> {
    /// Names `node` as `frame`, unless another node already is.
    pub fn insert(&mut self, frame: ReferenceFrame, node: Node) -> Result<(), FrameError> {
        if self.0.contains_key(&frame) {
            return Err(FrameError::Duplicate(frame));
        }
        self.0.insert(frame, node);
        Ok(())
    }

    /// The node that stands for `frame`.
    pub fn get(&self, frame: ReferenceFrame) -> Result<Node, FrameError> {
        self.0.get(&frame).copied().ok_or(FrameError::Missing(frame))
    }

    /// Every frame and its node, in a fixed order.
    pub fn iter(&self) -> impl Iterator<Item = (ReferenceFrame, Node)> {
        self.0.iter().map(|(frame, node)| (*frame, *node))
    }
}
