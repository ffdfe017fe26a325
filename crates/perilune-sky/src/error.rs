//! What can go wrong with kernels.

use std::path::PathBuf;

use perilune_frames::BodyId;

use crate::Epoch;

/// A kernel that cannot be loaded, or a question that the loaded ones cannot answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SkyError {
    /// A file is missing, damaged or not a kernel.
    #[error("kernel {}: {problem}", path.display())]
    Kernel {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and the remedy.
        problem: String,
    },
    /// The Sun, the Earth or the Moon is unknown at this epoch.
    #[error(
        "{epoch} is outside the kernels, which span {covered}; choose an epoch within them, or add an SPK \
         and a lunar orientation PCK that cover it with --kernel"
    )]
    OutOfSpan {
        /// The epoch asked for.
        epoch: Epoch,
        /// The spans that can be sampled.
        covered: String,
    },
    /// No SPK names this object.
    #[error("no kernel has the position of object {0}; add its SPK with --kernel")]
    UnknownObject(BodyId),
    /// An object or a frame is known, but not at this epoch.
    #[error("the kernels give {what} for {covered}, and not at {epoch}")]
    NotCovered {
        /// The position or orientation that is lacking.
        what: String,
        /// The epoch asked for.
        epoch: Epoch,
        /// When it is known.
        covered: String,
    },
    /// The data that has priority at this epoch cannot be evaluated.
    #[error("{0}")]
    Unusable(String),
}
