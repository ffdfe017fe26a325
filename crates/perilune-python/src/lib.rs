//! `perilune._native`, the private module beneath the Python package in `python/perilune`.
//!
//! It only converts: options and answers cross as plain values, arrays as bytes, and problems as the package's
//! exceptions. The package gives all of it names, types and documents.

mod arrays;
mod calls;
mod jobs;
mod models;
mod options;
mod pictures;
mod simulation;
mod surveys;
mod values;

use pyo3::prelude::*;

/// Composing a USD stage is mostly small allocations, where this is much the quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command line, and gives its exit status.
#[pyfunction]
fn command_line(py: Python<'_>, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| perilune::cli::main(words))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    calls::note_process();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<simulation::Simulation>()?;
    module.add_function(wrap_pyfunction!(command_line, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::run_job, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::encode_png, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::raster_layout, module)?)?;
    module.add_function(wrap_pyfunction!(arrays::write_raster, module)?)
}
