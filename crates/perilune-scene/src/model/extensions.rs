//! Which glTF extensions are read, which can be done without, and which cannot.

use perilune_frames::Code;
use serde_json::Value as Json;

use crate::error::Problem;

const READ: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// Whether the extension is about one of these topics, whoever its vendor is.
fn is_about(name: &str, topics: &[&str]) -> bool {
    let topic = name.split_once('_').map_or(name, |(_vendor, topic)| topic);
    topics.iter().any(|start| topic.starts_with(start))
}

/// Refuses a model whose shape cannot be known without an extension. One that only colours, lights or
/// animates it is left out instead, with a warning.
pub(super) fn check_required(required: Json) -> Result<(), Problem> {
    let is_dispensable =
        |name: &str| is_about(name, &["materials_", "texture_", "lights_", "animation_", "xmp"]);
    let mut names = required.as_array().into_iter().flatten().filter_map(Json::as_str);
    match names.find(|name| !READ.contains(name) && !is_dispensable(name)) {
        Some(name) => Err(Problem::new(
            Code::Unsupported,
            format!("it requires the extension `{name}`, which is not supported; export it without"),
        )),
        None => Ok(()),
    }
}

/// What to say of an extension that a model uses, if anything is lost without it.
pub(super) fn warning(name: &str) -> Option<String> {
    // Optional compression and image formats come with plain data to fall back on. A texture that has
    // none, and animations, draw their own warnings.
    let loses_nothing = is_about(name, &["draco_", "meshopt_", "texture_", "animation_", "xmp"]);
    match name {
        _ if READ.contains(&name) || loses_nothing => None,
        "EXT_mesh_gpu_instancing" => {
            Some(format!("`{name}` is left out, so each such node is drawn once; export it without"))
        }
        _ => Some(format!("it is drawn without its extension `{name}`")),
    }
}
