//! A model's JSON, parsed and checked. The gltf crate refuses much that glTF 2.0 allows, so each such
//! thing is respelt or taken out before the crate sees it.

use gltf::Document;
use gltf::json::validation::{Error, Validate};
use gltf::json::{Path, Root};
use perilune_frames::Code;
use serde::Deserialize;
use serde_json::Value as Json;

use super::extensions;
use crate::error::Problem;

/// The parsed JSON of a model.
pub(super) struct Parsed {
    pub document: Document,
    /// The nodes as written, because the gltf crate rounds transforms to f32.
    pub nodes: Json,
    /// Whether it had animations, skins or morph targets, which have been taken out.
    pub was_animated: bool,
}

/// The JSON and the binary chunk of a GLB file. As the format asks, chunks of other types are skipped.
pub(super) fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Problem> {
    const HEADER_BYTES: usize = 12;
    let number_at =
        |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    if let Some(version) = number_at(bytes, 4).filter(|&version| version != 2) {
        return Err(other_version(version));
    }
    let split = || {
        let (mut rest, mut chunks) = (bytes.get(HEADER_BYTES..number_at(bytes, 8)?)?, Vec::new());
        // A chunk is its length, its type in four letters, and its data.
        while let Some(length) = number_at(rest, 0) {
            chunks.push((&rest.split_off(..8)?[4..], rest.split_off(..length)?));
        }
        let first = |wanted: &[u8]| chunks.iter().find(|(kind, _)| *kind == wanted).map(|&(_, data)| data);
        Some((first(b"JSON")?, first(b"BIN\0")))
    };
    split().ok_or_else(|| "this GLB is cut short or damaged; copy or export it again".into())
}

fn other_version(version: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Unsupported, format!("it is glTF {version}; export it as glTF 2.0"))
}

pub(super) fn parse(text: &str) -> Result<Parsed, Problem> {
    let not_gltf = |error: serde_json::Error| format!("this is not a glTF 2.0 file: {error}");
    // Some exporters pad a GLB's JSON with zeros, where the format asks for spaces.
    let mut json: Json = serde_json::from_str(text.trim_end_matches('\0')).map_err(not_gltf)?;
    if let Some(version) = json["asset"]["version"].as_str().filter(|version| !version.starts_with("2.")) {
        return Err(other_version(version));
    }
    extensions::check_required(take(&mut json, "extensionsRequired"))?;
    spell_whole_numbers_as_integers(&mut json);
    let was_animated = take_out_what_is_not_read(&mut json);

    let root = Root::deserialize(&json).map_err(|error| {
        // Only a reading of the text itself can say on which line the fault is.
        let with_line = Root::from_str(text).err();
        not_gltf(with_line.filter(|same| same.to_string().starts_with(&error.to_string())).unwrap_or(error))
    })?;
    validate(&root)?;
    Ok(Parsed {
        document: Document::from_json_without_validation(root),
        nodes: take(&mut json, "nodes"),
        was_animated,
    })
}

/// Removes a member from an object, and gives null if there is none.
fn take(object: &mut Json, key: &str) -> Json {
    object.as_object_mut().and_then(|members| members.remove(key)).unwrap_or_default()
}

fn items<'a>(object: &'a mut Json, key: &str) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    object.get_mut(key).and_then(Json::as_array_mut).into_iter().flatten()
}

/// glTF lets an integer be written `3.0` or `3e0`.
fn spell_whole_numbers_as_integers(json: &mut Json) {
    let is_exact_count = |number: &f64| number.is_sign_positive() && number.fract() == 0.0 && *number < 1e15;
    match json {
        Json::Array(items) => items.iter_mut().for_each(spell_whole_numbers_as_integers),
        Json::Object(members) => members.values_mut().for_each(spell_whole_numbers_as_integers),
        _ if let Some(number) = json.as_f64().filter(is_exact_count) => *json = (number as u64).into(),
        _ => {}
    }
}

/// Extensions add animation targets and vertex attributes that the gltf crate calls invalid. Says
/// whether anything that moves the model was among what it took out.
fn take_out_what_is_not_read(json: &mut Json) -> bool {
    let mut was_animated = false;
    let mut take_animation = |object: &mut Json, key| {
        was_animated |= take(object, key).as_array().is_some_and(|items| !items.is_empty());
    };
    take_animation(json, "animations");
    take_animation(json, "skins");
    items(json, "nodes").for_each(|node| drop(take(node, "skin")));
    for primitive in items(json, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        take_animation(primitive, "targets");
        if let Some(attributes) = primitive.get_mut("attributes").and_then(Json::as_object_mut) {
            attributes.retain(|name, _| {
                matches!(&**name, "POSITION" | "NORMAL" | "COLOR_0") || name.starts_with("TEXCOORD_")
            });
        }
    }
    for scene in items(json, "scenes").filter_map(Json::as_object_mut) {
        scene.entry("nodes").or_insert_with(|| Json::Array(Vec::new()));
    }
    was_animated
}

/// Runs the gltf crate's checks, on which its accessors rely, less those that the format does not make.
fn validate(root: &Root) -> Result<(), String> {
    // They look up each position accessor before checking that there is one.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut accessors = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = accessors.find(|index| index.value() >= root.accessors.len()) {
        return Err(format!("a mesh uses accessor {index}, which the file does not have"));
    }
    let mut errors = Vec::new();
    root.validate(root, Path::new, &mut |path, error| {
        // An accessor needs no view, a primitive no positions, and a texture no image.
        let path = path();
        let is_optional =
            ["accessors", "meshes", "textures"].iter().any(|list| path.as_str().starts_with(list));
        if !(error == Error::Missing && is_optional) {
            errors.push((path, error));
        }
    });
    if errors.is_empty() { Ok(()) } else { Err(gltf::Error::Validation(errors).to_string()) }
}
