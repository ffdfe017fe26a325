//! SPICE kernels: files in, positions and axes out.
//!
//! ANISE interpolates the segments of spacecraft SPKs. Which segment applies, and in which frame,
//! is decided here by SPICE's rules, because ANISE ignores a segment's frame and lets the first of
//! two overlapping segments win. Everything comes out in metres and ecliptic J2000 axes.

mod bodies;
mod catalogue;
mod chebyshev;
mod coverage;
mod daf;
mod frames;
mod iau;
mod interpolated;
mod loader;
mod pool;
mod segment;

pub(crate) use catalogue::{Catalogue, State};
pub(crate) use coverage::Coverage;
pub(crate) use frames::EQUATOR;
pub(crate) use loader::Loader;
