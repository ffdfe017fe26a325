//! The `perilune` command.

/// Composing a USD stage is mostly small allocations, where this is much the quicker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    quieten_mesa();
    perilune::cli::main(std::env::args_os().collect()).into()
}

/// Mesa's layer that chooses a device asks Wayland first, and prints an error where there is no desktop to ask.
#[allow(unsafe_code, reason = "the layer can be switched off only through the environment")]
fn quieten_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .all(|name| std::env::var_os(name).is_none())
    {
        // SAFETY: no other thread has started, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
