//! What can go wrong with kernels.

use std::path::PathBuf;

use perilune_frames::{BodyId, Code, Diagnostic, Setting};

use crate::Epoch;

/// How the problem of a [`SkyError::Kernel`] begins if the file cannot be read.
pub(crate) const UNREADABLE: &str = "cannot read it";
/// How the problem of a [`SkyError::Kernel`] begins if the file is past the limit on size.
pub(crate) const TOO_LARGE: &str = "it is larger than";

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
         and a lunar orientation PCK that cover it with {}",
        Setting::Kernels
    )]
    OutOfSpan {
        /// The epoch asked for.
        epoch: Epoch,
        /// The spans that can be sampled.
        covered: String,
    },
    /// No SPK names this object.
    #[error("no kernel has the position of object {0}; add its SPK with {kernels}", kernels = Setting::Kernels)]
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

impl From<SkyError> for Diagnostic {
    fn from(error: SkyError) -> Self {
        let diagnostic = match &error {
            SkyError::Kernel { path, problem } => {
                let known = [(UNREADABLE, Code::Unreadable), (TOO_LARGE, Code::Limit)];
                let code = known.into_iter().find(|(start, _)| problem.starts_with(start));
                at_its_line(code.map_or(Code::Malformed, |(_, code)| code), problem)
                    .in_file(path.display())
                    .worded(&error)
            }
            SkyError::OutOfSpan { .. } | SkyError::NotCovered { .. } => Self::new(Code::NotCovered, &error),
            SkyError::UnknownObject(_) => Self::new(Code::UnknownName, &error),
            SkyError::Unusable(_) => Self::new(Code::Unsupported, &error),
        };
        diagnostic.with_origin(error)
    }
}

/// A diagnostic from a problem that may begin with `line 7: `.
pub(crate) fn at_its_line(code: Code, problem: &str) -> Diagnostic {
    let parts = problem.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
    match parts.and_then(|(line, rest)| Some((line.parse().ok()?, rest))) {
        Some((line, rest)) => Diagnostic::new(code, rest).on_line(line).worded(problem),
        None => Diagnostic::new(code, problem),
    }
}
