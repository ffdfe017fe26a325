//! The scenes and scripts built into the binary.

use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use perilune_scene::{Asset, LoadOptions, Scene};

/// The repository's `scenes/**/*.usda` and `scripts/**/*.rhai`, by path from its root.
pub const BUNDLE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

/// The shipped missions, such as `malapert`.
pub fn builtin_scene_names() -> impl Iterator<Item = &'static str> {
    let stems = BUNDLE.iter().filter_map(|(path, _)| path.strip_prefix("scenes/")?.strip_suffix(".usda"));
    stems.filter(|stem| !stem.contains('/'))
}

/// A shipped mission by name.
pub fn builtin_scene(name: &str) -> Result<Asset, Diagnostic> {
    Asset::bundled(BUNDLE, &format!("scenes/{name}.usda")).ok_or_else(|| {
        Diagnostic::new(
            Code::UnknownName,
            format!("no built-in scene is called `{name}`{}", did_you_mean(name, builtin_scene_names())),
        )
    })
}

/// Reads a scene that may name built-in files. A missing one with a shipped mission's name offers that.
pub fn read_scene(source: &Asset, options: &LoadOptions) -> Result<Scene, Diagnostic> {
    Scene::open(source, &LoadOptions { bundle: BUNDLE, ..options.clone() }).map_err(|error| {
        let typed = source.to_string();
        let stem = typed.strip_suffix(".usda").unwrap_or(&typed);
        match builtin_scene_names().find(|name| *name == stem && !source.exists()) {
            Some(name) => {
                Diagnostic::new(Code::Unreadable, format!("{error}; did you mean `builtin:{name}`?"))
            }
            None => error,
        }
    })
}
