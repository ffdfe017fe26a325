//! The `perilune` command.

/// Composing a USD stage is mostly small allocations, where this is much the quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    perilune::cli::main(std::env::args_os().collect()).into()
}
