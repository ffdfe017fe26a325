//! Time and the sky, held to CSPICE through the tables that `tools/reference/sky.py` writes.

mod bad_kernels;
mod cadences;
mod clocks;
mod durations;
mod epochs;
mod fuzz;
mod samples;
mod support;
mod trajectory;
mod user_kernels;
