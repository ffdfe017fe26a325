//! Time and the sky, held to CSPICE through the tables that `tools/reference` writes.

mod anise;
mod bad_kernels;
mod cadences;
mod clocks;
mod durations;
mod epochs;
mod frames;
mod fuzz;
mod gaps;
mod hifitime;
mod resampling;
mod samples;
mod spacing;
mod support;
mod text_kernels;
mod trajectory;
mod user_kernels;
