//! glTF and GLB files, spawn points and entities.

use glam::{DMat3, DQuat};
use perilune_scene::{Channel, LightKind, PrimId};
use serde_json::{Value, json};

use super::*;

/// A triangle that faces +Z, then the bytes of a picture.
fn buffer() -> Vec<u8> {
    let corners = [0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    corners.into_iter().flat_map(f32::to_le_bytes).chain([0, 1, 2, 0]).chain(*b"PNG!").collect()
}

pub fn document() -> Value {
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 40, "spot": {}}]}},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "Deck", "children": [1, 2, 3, 4], "translation": [1_000_000.125, 2, 3], "rotation": [0, 0.6, 0, 0.8], "scale": [2, 2, 2]},
            {"name": "Wheel.001", "mesh": 0, "translation": [1, 0, 0], "extras": {"entity": "spare"}},
            {"name": "Wheel.001", "mesh": 0},
            {"name": "Start", "translation": [0.1, 0.2, 0.3], "rotation": [0.5, 0.5, 0.5, 0.5], "scale": [3, 1, 2], "extras": {"spawn": "rover"}},
            {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}}],
        "meshes": [{"name": "Tyre", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "metallicRoughnessTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 1, "mimeType": "image/png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [2, 1, 0]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 40}, {"buffer": 0, "byteOffset": 40, "byteLength": 4}],
        "buffers": [{"byteLength": 44}],
    })
}

pub fn glb(document: &Value) -> Vec<u8> {
    let mut json = document.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let chunks =
        [&length(json.len())[..], b"JSON", &json, &length(buffer().len()), b"BIN\0", &buffer()].concat();
    [b"glTF", &length(2)[..], &length(12 + chunks.len()), &chunks].concat()
}

fn holder(name: &str, model: &str, more: &str) -> String {
    format!("def Xform \"{name}\" {{\nasset perilune:model = @{model}@\n{more}\n}}\n")
}

pub fn import(document: &Value) -> Result<Scene, SceneError> {
    let folder = Folder::new();
    folder.write("a.glb", glb(document));
    folder.load([METRES, &holder("A", "a.glb", "")].concat())
}

#[test]
fn nodes_become_prims_that_share_their_meshes() -> TestResult {
    let folder = Folder::new();
    folder.write("a.glb", glb(&document()));
    let scene =
        folder.load([Z_UP_CENTIMETRES, &holder("A", "a.glb", ""), &holder("B", "./a.glb", "")].concat())?;
    let wheel = "/A/Model/Deck/Wheel_001";
    assert!(std::ptr::eq(mesh(&scene, wheel), mesh(&scene, "/B/Model/Deck/Wheel_001_1")));
    assert_eq!(
        (mesh(&scene, wheel).positions[1], mesh(&scene, wheel).normals[1]),
        ([2.0, 0.0, 0.0], [0.0, 0.0, 1.0])
    );
    // The deck's turn has cosine 0.28 and sine 0.96, and f32 would lose the last digits.
    assert_near(transform(&scene, wheel, None).translation, [1_000_000.685, 2.0, 1.08], 1e-9);
    assert_eq!(transform(&scene, "/A/Model", None), DAffine3::IDENTITY);
    assert_eq!((prim(&scene, wheel).entity.as_deref(), prim(&scene, wheel).imported), (Some("spare"), true));

    let material = &geometry(&scene, wheel).materials[0];
    let metal = material.metallic_texture.as_ref().ok_or("no texture")?;
    assert_eq!(
        (material.base_colour, metal.channel, &*metal.image.read()?),
        ([1.0, 0.5, 0.0, 1.0], Channel::Blue, &b"PNG!"[..])
    );
    let Content::Camera(camera) = prim(&scene, "/A/Model/Deck/Node4").content else { panic!("no camera") };
    assert!((camera.vertical_fov_rad() - 0.5).abs() < 1e-12 && camera.far_m.is_infinite());
    let Content::Light(light) = prim(&scene, "/A/Model/Deck/Node4/SphereLight").content else {
        panic!("no light")
    };
    assert!(matches!(light.kind, LightKind::Spot { .. }) && light.intensity == 40.0);
    Ok(())
}

#[test]
fn a_spawn_point_is_where_it_is_drawn_with_the_mirror_cancelled() -> TestResult {
    let (deck, start) = (DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8), DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5));
    let position = DVec3::new(1_000_000.125, 2.0, 3.0) + deck * DVec3::new(0.2, 0.4, 0.6);
    for (handedness, x) in [("right", 1.0), ("left", -1.0)] {
        let folder = Folder::new();
        folder.write("a.glb", glb(&document()));
        let scene = folder.load(
            [
                Z_UP_CENTIMETRES,
                &holder("A", "a.glb", &format!("token perilune:model:handedness = \"{handedness}\"")),
            ]
            .concat(),
        )?;
        let [point] = &scene.spawn_points[..] else { panic!("{:?}", scene.spawn_points) };
        let mirror = DMat3::from_diagonal(DVec3::new(x, 1.0, 1.0));
        assert_eq!((&*point.name, &*scene.prim(point.prim).path), ("rover", "/A/Model/Deck/Start"));
        assert_near(point.pose.translation, (mirror * position).into(), 1e-9);
        assert!(
            DMat3::from_quat(point.pose.rotation)
                .abs_diff_eq(mirror * DMat3::from_quat(deck * start) * mirror, 1e-14)
        );
        assert_eq!(transform(&scene, "/A/Model", None).matrix3, mirror);
    }
    Ok(())
}

#[test]
fn buffers_may_lie_beside_the_file_or_inside_it() -> TestResult {
    let folder = Folder::new();
    folder.write("my data.bin", buffer());
    for uri in [
        "my%20data.bin",
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAgD8AAAAAAAECAFBORyE=",
    ] {
        let mut document = document();
        document["buffers"][0]["uri"] = uri.into();
        let scene = Scene::load(
            &folder.write("2 wheels.GLTF", format!("\u{feff}{document}")),
            &LoadOptions::default(),
        )?;
        assert_eq!(mesh(&scene, "/_2_wheels/Model/Deck/Wheel_001").positions[2], [0.0, 1.0, 0.0]);
    }
    Ok(())
}

#[test]
fn quantised_and_sparse_accessors_are_read() -> TestResult {
    let mut document = document();
    document["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    // Zeros, but for vertex 1, which is the bytes (0, 1, 2).
    document["accessors"][0] = json!({"componentType": 5121, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 1, 2], "sparse": {
        "count": 1, "indices": {"bufferView": 0, "byteOffset": 37, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 36},
    }});
    assert_eq!(
        mesh(&import(&document)?, "/A/Model/Deck/Wheel_001").positions,
        [[0.0; 3], [0.0, 1.0, 2.0], [0.0; 3]]
    );
    Ok(())
}

#[test]
fn a_mesh_keeps_only_the_vertices_that_it_uses() -> TestResult {
    let points = [[50.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 60.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let bytes: Vec<u8> =
        points.into_iter().flatten().flat_map(f32::to_le_bytes).chain([4, 1, 3, 0]).collect();
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "Part", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3", "min": [0, 0, 0], "max": [50, 60, 1]},
            {"bufferView": 0, "byteOffset": 60, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 64}],
        "buffers": [{"byteLength": 64, "uri": "a.bin"}],
    });
    let folder = Folder::new();
    folder.write("a.bin", bytes);
    let scene = Scene::load(&folder.write("a.gltf", document.to_string()), &LoadOptions::default())?;
    let part = mesh(&scene, "/a/Model/Part");
    assert_eq!(part.positions, [points[1], points[3], points[4]]);
    assert_eq!(part.normals, part.positions);
    assert_eq!(part.indices, [2, 0, 1]);
    Ok(())
}

#[test]
fn a_faulty_model_is_refused_with_its_cause() {
    for (pointer, value, cause) in [
        ("/buffers/0", json!({"byteLength": 44, "uri": "gone.bin"}), "gone.bin"),
        ("/buffers/0/byteLength", json!(4400), "44 bytes of 4400"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "accessor 0 runs past"),
        ("/accessors/1/byteOffset", json!(14), "names a vertex that it does not have"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9"),
        ("/nodes/0/children", json!([1, 0]), "its own ancestor"),
        ("/nodes/0/children", json!([17]), "nodes[0].children[0]"),
        ("/images/0", json!({}), "image 0"),
    ] {
        let mut document = document();
        *document.pointer_mut(pointer).expect(pointer) = value;
        assert_refused(import(&document), &["/A: ", "a.glb", cause]);
    }
    let mut document = document();
    document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_refused(import(&document), &["`KHR_draco_mesh_compression`"]);
    assert_refused(
        load(&holder("A", "a.glb", "token perilune:model:handedness = \"both\"")),
        &["/A", "\"both\""],
    );
    assert_refused(
        Scene::load(&Folder::new().write("cut.glb", &glb(&document)[..99]), &LoadOptions::default()),
        &["cut short"],
    );
}

#[test]
fn an_entity_is_one_node_one_mesh_or_one_usd_prim() -> TestResult {
    let folder = Folder::new();
    folder.write("a.glb", glb(&document()));
    let beside =
        folder.write("parts.usda", [METRES, "def Cube \"Box\" {}\ndef Sphere \"Ball\" {}\n"].concat());
    let entity = |reference| Scene::load_entity(reference, &beside, &LoadOptions::default());

    let wheel = entity("a.glb#Wheel.001")?;
    assert_near(
        transform(&wheel, "/a/Model/Wheel_001", None).transform_point3(DVec3::X),
        [0.56, 0.0, -1.92],
        1e-12,
    );
    assert_eq!(mesh(&entity("a.glb#Tyre")?, "/a/Model/Tyre").indices.len(), 3);
    let ball = entity("parts.usda#Ball")?;
    assert_eq!((ball.prims.len(), &*ball.prim(PrimId(0)).type_name), (1, "Sphere"));
    assert_refused(entity("a.glb#Tire"), &["did you mean `Tyre`"]);
    assert_refused(entity("parts.usda"), &["no `defaultPrim`"]);
    Ok(())
}
