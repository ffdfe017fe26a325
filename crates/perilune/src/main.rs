//! The `perilune` command.

mod cli;

/// Composing a USD stage is mostly small allocations, where this is much the quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    perilune::Setting::name_with(cli::flag);
    cli::main()
}
