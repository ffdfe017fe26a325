//! What glTF 2.0 allows loads, less what cannot be drawn, which is warned of.

use serde_json::{Value, json};

use super::models::{document, glb, import};
use super::*;

const WHEEL: &str = "/A/Model/Deck/Wheel_001";

/// Sets members of the usual document. A path that ends in `-` adds to a list.
fn with(changes: &[(&str, Value)]) -> Value {
    let mut document = document();
    for (path, value) in changes {
        let (parent, key) = path.rsplit_once('/').expect(path);
        match document.pointer_mut(parent).expect(parent) {
            Value::Array(items) => items.push(value.clone()),
            object => object[key] = value.clone(),
        }
    }
    document
}

#[test]
fn what_loses_nothing_loads_without_a_word() -> TestResult {
    let no_view = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
    for changes in [
        &[("/scenes/-", json!({"name": "Empty"}))][..],
        &[("/accessors/-", no_view.clone())],
        &[("/accessors/-", no_view), ("/meshes/0/primitives/0/attributes/NORMAL", json!(2))],
        &[("/accessors/0/count", json!(3.0)), ("/nodes/1/mesh", json!(0.0))],
        &[("/meshes/0/primitives/0/attributes/_TEMPERATURE", json!(1))],
        &[("/meshes/0/primitives/0/attributes/VENDOR_splats:SCALE", json!(0))],
        &[("/buffers/-", json!({"byteLength": 64}))],
        &[
            ("/extensionsUsed/-", json!("KHR_draco_mesh_compression")),
            ("/extensionsUsed/-", json!("EXT_texture_webp")),
        ],
        &[
            ("/extras", json!([1, "two"])),
            ("/nodes/2/extras", json!("text")),
            ("/asset/version", json!("2.1")),
        ],
    ] {
        let scene = import(&with(changes))?;
        assert_eq!(mesh(&scene, WHEEL).normals, [[0.0, 0.0, 1.0]; 3], "{changes:?}");
        assert!(scene.warnings.is_empty(), "{:?}", scene.warnings);
    }
    Ok(())
}

#[test]
fn what_cannot_be_drawn_is_left_out_and_named() -> TestResult {
    let pointer = json!([{
        "samplers": [{"input": 1, "output": 1}],
        "channels": [{"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/a"}}}}],
    }]);
    let unlit = json!("KHR_materials_unlit");
    for (changes, warning) in [
        (&[("/animations", pointer)][..], "animations"),
        (&[("/skins", json!([{"joints": [0]}])), ("/nodes/1/skin", json!(0))], "skins"),
        (&[("/meshes/0/primitives/0/targets", json!([{"COLOR_0": 0}]))], "morph targets"),
        (&[("/meshes/0/primitives/-", json!({"attributes": {"NORMAL": 0}}))], "no positions"),
        (
            &[("/meshes/0/primitives/-", json!({"attributes": {"POSITION": 0}, "mode": 1}))],
            "points and lines",
        ),
        (&[("/textures/-", json!({}))], "no PNG or JPEG image"),
        (&[("/images/-", json!({"uri": "https://example.org/a.png"}))], "a.png is left out"),
        (
            &[("/materials/0/normalTexture", json!({"index": 0, "texCoord": 1}))],
            "one set of texture coordinates",
        ),
        (&[("/extensionsUsed/-", json!("VENDOR_anything"))], "without its extension `VENDOR_anything`"),
        (
            &[("/extensionsUsed/-", unlit.clone()), ("/extensionsRequired", json!([unlit]))],
            "`KHR_materials_unlit`",
        ),
    ] {
        let scene = import(&with(changes))?;
        assert_eq!(mesh(&scene, WHEEL).indices.len(), 3, "{changes:?}");
        assert_warns(&scene, &["a.glb", warning]);
        assert_eq!(scene.warnings.len(), 1, "{:?}", scene.warnings);
    }
    Ok(())
}

#[test]
fn a_model_may_show_nothing() -> TestResult {
    assert_eq!(import(&json!({"asset": {"version": "2.0"}}))?.prims.len(), 2);
    let scene = import(&with(&[("/scenes/-", json!({})), ("/scene", json!(1))]))?;
    assert_eq!(scene.prims.len(), 2);
    assert_warns(&scene, &["default scene is empty"]);
    Ok(())
}

#[test]
fn a_glb_may_hold_chunks_of_other_types() -> TestResult {
    let mut bytes = glb(&document());
    bytes.extend([&4_u32.to_le_bytes()[..], b"MORE", b"data"].concat());
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    let scene = Scene::load(&Folder::new().write("a.glb", bytes), &LoadOptions::default())?;
    assert_eq!(mesh(&scene, "/a/Model/Deck/Wheel_001").positions[1], [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_member_of_the_wrong_type_is_refused_with_its_line() {
    let text = "{\"asset\": {\"version\": \"2.0\"},\n\"scene\": \"first\"}";
    assert_refused(
        Scene::load(&Folder::new().write("a.gltf", text), &LoadOptions::default()),
        &["\"first\"", "line 2"],
    );
}
