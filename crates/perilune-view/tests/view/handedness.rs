//! An asymmetric glTF model under each handedness.

use super::*;

/// One triangle, used twice: red at +X, and green at +Y. Its glTF normals face +Z.
const MODEL: &str = r#"{
    "asset": {"version": "2.0"},
    "scene": 0,
    "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"name": "Hand", "mesh": 0, "translation": [2, 0, 0]}, {"name": "Head", "mesh": 1, "translation": [0, 2, 0]}],
    "meshes": [
        {"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "material": 0}]},
        {"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "material": 1}]}
    ],
    "materials": [
        {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0}},
        {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0}}
    ],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
        {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC3"}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 72}],
    "buffers": [{"uri": "model.bin", "byteLength": 72}]
}"#;

fn picture(handedness: &str) -> TestResult<Picture> {
    let folder = tempfile::tempdir()?;
    let vectors: [[f32; 3]; 6] = [
        [-1.0, -1.0, 0.0],
        [1.0, -1.0, 0.0],
        [-1.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0],
    ];
    std::fs::write(
        folder.path().join("model.bin"),
        vectors.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    std::fs::write(folder.path().join("model.gltf"), MODEL)?;
    let stage = unsited(&format!(
        r#"{}def DistantLight "Key" {{}}
        def Xform "It" {{
            asset perilune:model = @model.gltf@
            token perilune:model:handedness = "{handedness}"
        }}"#,
        front_camera()
    ));
    Ok(take(&mut load(folder.path(), &stage, |_| {})?, Layer::Colour)?.picture)
}

#[test]
fn a_left_handed_model_is_the_mirror_image_and_is_lit_from_the_front() -> TestResult {
    let (right, left) = (picture("right")?, picture("left")?);
    let probes = [(44, 36), (19, 36), (26, 14), (37, 14)];
    assert_eq!(probes.map(|(x, y)| hue(&right, x, y)), ["red", "grey", "green", "grey"]);
    assert_eq!(probes.map(|(x, y)| hue(&left, x, y)), ["grey", "red", "grey", "green"]);
    assert!(
        colour(&left, 19, 36)[0].abs_diff(colour(&right, 44, 36)[0]) <= 1 && colour(&left, 19, 36)[0] > 180
    );
    Ok(())
}
