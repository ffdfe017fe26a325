//! SPICE kernels: files in, positions and axes out, in metres and ecliptic J2000 axes.
//!
//! ANISE reads the directory of every binary kernel (`daf`), and reads and evaluates every segment
//! (`data_sets`), the built-in ones included. The rest is what it lacks or gets wrong: speed
//! (`resampled`), the choice of a segment (`chains`), frames, text kernels (`pool`),
//! meta-kernels (`loader`) and the checks on load. `tests/sky/anise.rs` has a test for each, which
//! fails once ANISE can take that job over.

mod bodies;
mod built_in_frames;
mod catalogue;
mod chains;
mod coverage;
mod daf;
mod data_sets;
mod definitions;
mod dynamic_frames;
mod frames;
mod iau;
mod keywords;
mod loader;
mod pool;
mod resampled;
mod segment;

pub use bodies::Body;
pub(crate) use built_in_frames::EQUATOR;
pub(crate) use catalogue::Catalogue;
pub(crate) use chains::State;
pub(crate) use coverage::Coverage;
pub(crate) use data_sets::{STATE_WORDS, Table};
pub(crate) use frames::Frame;
pub(crate) use loader::Loader;
