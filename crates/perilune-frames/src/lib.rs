//! Where things are: rigid f64 poses, the tree of frames that they live in, and geodesy.
//!
//! An f32 resolves 0.125 m at the Moon's radius, and an f64 resolves 30 µm at one astronomical
//! unit. So poses are f64, each names its frame, and [`FrameTree`] converts between two frames
//! through their nearest common ancestor: local work never passes through the solar system's scale.
//!
//! Frames are right-handed and in metres. Local ones have +Y up and -Z forward (at a site, +X is
//! east and -Z north). Celestial ones keep SPICE's axes, with +Z north.
//!
//! ```
//! use glam::DVec3;
//! use perilune_frames::{FrameTree, Motion, Pose};
//!
//! let mut tree = FrameTree::default();
//! let far = Motion::at_rest(Pose::from_translation(DVec3::X * 1e9));
//! let ship = tree.insert(FrameTree::ROOT, far)?;
//! let seat = Pose::from_translation(DVec3::X * 0.25);
//! let seen = tree.convert_pose(seat, ship, FrameTree::ROOT)?;
//! assert_eq!(seen.translation.x, 1e9 + 0.25);
//! # Ok::<(), perilune_frames::FrameError>(())
//! ```
//!
//! The crate is at the bottom of the workspace, so it also holds what all the others share:
//! [`Diagnostic`], the record of [`inputs`], [`text`] and [`StagedFile`].

mod body;
mod destination;
mod diagnostic;
mod geodesy;
pub mod inputs;
mod motion;
mod pose;
#[doc(hidden)]
pub mod random;
mod reference;
mod setting;
mod staged_file;
pub mod text;
mod tree;

pub use body::{BodyId, UnknownBody};
pub use diagnostic::{Code, Diagnostic, Place};
pub use geodesy::{AzEl, Geodetic, LatLon, MOON_RADIUS_M, PlaceError};
pub use motion::Motion;
pub use pose::{Pose, split_affine};
pub use reference::{ReferenceFrame, ReferenceFrameIndex};
pub use setting::Setting;
pub use staged_file::StagedFile;
pub use tree::{FrameError, FrameId, FrameTree};
