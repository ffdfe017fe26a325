//! Meshes, shapes, instancers, cameras and lights.

use glam::Vec3;
use perilune_scene::{CameraProjection, LightKind};

use super::*;

/// The sum of the triangles' normals, each as long as its area.
fn area_vector(mesh: &Mesh) -> DVec3 {
    let areas =
        mesh.triangles().map(|triangle| triangle.map(|vertex| Vec3::from(mesh.positions[vertex as usize])));
    areas.map(|[a, b, c]| (b - a).cross(c - a).as_dvec3() / 2.0).sum()
}

const SQUARE: &str = "point3f[] points = [(0, 0, 0), (100, 0, 0), (100, 100, 0), (0, 100, 0)]
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    texCoord2f[] primvars:st = [(0, 0), (1, 1)] (interpolation = \"faceVarying\")
    int[] primvars:st:indices = [0, 0, 0, 1]\n";

#[test]
fn a_mesh_comes_out_y_up_in_metres_and_counter_clockwise() -> TestResult {
    let scene = Folder::new().load(format!(
        "{Z_UP_CENTIMETRES}def Mesh \"Right\" {{\n{SQUARE}}}\ndef Mesh \"Left\" {{\n{SQUARE}token orientation = \"leftHanded\"\n}}"
    ))?;
    for (path, up) in [("/Right", 1.0), ("/Left", -1.0)] {
        let mesh = mesh(&scene, path);
        assert_near(area_vector(mesh), [0.0, up, 0.0], 0.0);
        assert_eq!(mesh.normals, [[0.0, up as f32, 0.0]; 4]);
        let north_west =
            mesh.positions.iter().position(|&point| point == [0.0, 0.0, -1.0]).ok_or("no such corner")?;
        assert_eq!((mesh.uvs[north_west], mesh.uvs[0]), ([1.0, 0.0], [0.0, 1.0]), "v runs down the image");
    }
    Ok(())
}

#[test]
fn a_concave_face_is_covered_exactly_and_a_hole_is_not() -> TestResult {
    let scene = load(
        "def Mesh \"L\" {
            point3f[] points = [(2, 0, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0)]
            int[] faceVertexCounts = [6, 3]
            int[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 0, 4, 5]
            int[] holeIndices = [1]
        }",
    )?;
    let mesh = mesh(&scene, "/L");
    let areas = mesh
        .indices
        .chunks(3)
        .map(|indices| area_vector(&Mesh { indices: indices.to_vec(), ..mesh.clone() }).z);
    assert_eq!(areas.map(f64::abs).sum::<f64>(), 3.0);
    Ok(())
}

#[test]
fn normals_are_authored_smooth_or_flat() -> TestResult {
    let roof = "point3f[] points = [(0, 1, 0), (0, 1, 1), (1, 0, 0), (-1, 0, 0)]\nint[] faceVertexCounts = [3, 3]\nint[] faceVertexIndices = [0, 1, 2, 1, 0, 3]\n";
    let scene = load(&format!(
        "def Mesh \"Smooth\" {{\n{roof}}}
        def Mesh \"Flat\" {{\n{roof}token subdivisionScheme = \"none\"\n}}
        def Mesh \"Given\" {{\n{roof}normal3f[] normals = [(0, 0, 2), (3, 0, 0)] (interpolation = \"uniform\")\n}}
        def Mesh \"Short\" {{\n{roof}normal3f[] normals = [(0, 0, 1)]\n}}
        def Mesh \"Torn\" {{\nint[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n}}"
    ))?;
    assert_eq!(
        (mesh(&scene, "/Smooth").normals[0], mesh(&scene, "/Smooth").positions.len()),
        ([0.0, 1.0, 0.0], 4)
    );
    assert_near(
        Vec3::from(mesh(&scene, "/Flat").normals[0]).into(),
        [0.5_f64.sqrt(), 0.5_f64.sqrt(), 0.0],
        1e-6,
    );
    assert_eq!(mesh(&scene, "/Given").normals, [[[0.0, 0.0, 1.0]; 3], [[1.0, 0.0, 0.0]; 3]].concat());
    assert_warns(&scene, &["/Short", "`normals` is left out"]);
    assert_warns(&scene, &["/Torn", "names a point that it does not have"]);
    Ok(())
}

#[test]
fn instances_share_one_mesh_whatever_their_colour() -> TestResult {
    let scene = load(&format!(
        "class \"Tile\" {{\ndef Mesh \"Top\" {{\n{SQUARE}}}\n}}
        def \"A\" (references = </Tile>; instanceable = true) {{}}
        def \"B\" (references = </Tile>) {{\nover \"Top\" {{\ncolor3f[] primvars:displayColor = [(1, 0, 0)]\n}}\n}}
        def \"C\" (references = </Tile>) {{\nover \"Top\" {{\nint[] faceVertexIndices = [3, 2, 1, 0]\n}}\n}}"
    ))?;
    assert!(std::ptr::eq(mesh(&scene, "/A/Top"), mesh(&scene, "/B/Top")));
    assert_eq!(area_vector(mesh(&scene, "/C/Top")), -area_vector(mesh(&scene, "/A/Top")));
    assert_eq!(geometry(&scene, "/B/Top").materials[0].base_colour, [1.0, 0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn copies_of_one_face_keep_their_own_face_colours() -> TestResult {
    let coloured = |name: &str, colour: &str| {
        format!(
            "def \"{name}\" (references = </Tile>) {{\ncolor3f[] primvars:displayColor = [{colour}] (interpolation = \"uniform\")\n}}\n"
        )
    };
    let scene = load(
        &[
            format!("def Mesh \"Tile\" {{\n{SQUARE}}}\n"),
            coloured("Red", "(1, 0, 0)"),
            coloured("Blue", "(0, 0, 1)"),
        ]
        .concat(),
    )?;
    assert_eq!(mesh(&scene, "/Red").colours[0], [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(mesh(&scene, "/Blue").colours[0], [0.0, 0.0, 1.0, 1.0]);
    Ok(())
}

#[test]
fn shapes_take_their_schemas_fallbacks_and_the_stages_axes() -> TestResult {
    let scene = Folder::new().load(format!(
        "{Z_UP_CENTIMETRES}def Cube \"Cube\" {{}}\ndef Cone \"Cone\" {{\ntoken axis = \"Y\"\ndouble height = 300\n}}\ndef Capsule \"Capsule\" {{}}"
    ))?;
    assert!(matches!(geometry(&scene, "/Cube").shape, Shape::Cube { size_m: 0.02 }));
    assert!(matches!(
        geometry(&scene, "/Cone").shape,
        Shape::Cone { radius_m: 0.01, height_m: 3.0, axis: DVec3::NEG_Z }
    ));
    assert!(matches!(
        geometry(&scene, "/Capsule").shape,
        Shape::Capsule { radius_m: 0.005, height_m: 0.01, axis: DVec3::Y }
    ));
    assert_refused(load("def Sphere \"S\" {\ndouble radius = -1\n}"), &["/S", "`radius` is -1"]);
    Ok(())
}

#[test]
fn visibility_and_purpose_are_inherited() -> TestResult {
    let scene = load(
        r#"def "Hidden" {
            token visibility = "invisible"
            def Cube "A" { token visibility = "inherited"; }
        }
        def "Guide" {
            token purpose = "guide"
            def Cube "A" {}
            def Cube "Shown" { token purpose = "render"; }
        }"#,
    )?;
    assert_eq!(
        scene.prims.iter().filter(|prim| prim.visible).map(|prim| &prim.path).collect::<Vec<_>>(),
        ["/Guide/Shown"]
    );
    Ok(())
}

#[test]
fn nested_instancers_are_flattened_without_their_hidden_copies() -> TestResult {
    let scene = Folder::new().load(format!(
        r#"{Z_UP_CENTIMETRES}def PointInstancer "Field" (append inactiveIds = [2]) {{
            rel prototypes = </Field/Kinds/Pile>
            int[] protoIndices = [0, 0, 0]
            point3f[] positions = [(0, 0, 0), (1000, 0, 0), (0, 0, 0)]
            quatf[] orientations = [(1, 0, 0, 0), (0, 0, 0, 1), (1, 0, 0, 0)]
            int64[] invisibleIds = [0]
            over "Kinds" {{
                def PointInstancer "Pile" {{
                    rel prototypes = <Rock>
                    int[] protoIndices = [0, 0]
                    point3f[] positions = [(100, 0, 0), (0, 200, 0)]
                    float3[] scales = [(1, 1, 1), (1, 1, 3)]
                    def Sphere "Rock" {{
                        double xformOp:translateZ = 50
                        uniform token[] xformOpOrder = ["xformOp:translateZ"]
                    }}
                }}
            }}
        }}
        def Cube "After" {{}}"#
    ))?;
    assert_eq!(scene.prims.iter().map(|prim| &prim.path).collect::<Vec<_>>(), ["/Field", "/After"]);
    let Content::Instancer(instancer) = &prim(&scene, "/Field").content else { panic!("no instancer") };
    let [batch] = &instancer.batches[..] else { panic!("{instancer:?}") };
    assert_eq!(batch.transforms.len(), 2);
    assert_near(batch.transforms[0].translation, [9.0, 0.5, 0.0], 1e-12);
    assert_near(batch.transforms[1].translation, [10.0, 1.5, 2.0], 1e-12);

    let looped = "def PointInstancer \"P\" {\nrel prototypes = </P>\n}";
    assert_refused(load(looped), &["/P", "its own prototypes"]);
    Ok(())
}

#[test]
fn an_animated_prototype_is_warned_of() -> TestResult {
    let scene = load(
        r#"def PointInstancer "Field" {
            rel prototypes = </Field/Fan>
            int[] protoIndices = [0]
            point3f[] positions = [(0, 0, 0)]
            def Cube "Fan" {
                double xformOp:rotateY.timeSamples = { 0: 0, 24: 90 }
                uniform token[] xformOpOrder = ["xformOp:rotateY"]
            }
        }"#,
    )?;
    assert_warns(&scene, &["/Field/Fan", "not animated"]);
    Ok(())
}

#[test]
fn an_unturned_camera_in_a_z_up_stage_looks_down_with_north_at_the_top() -> TestResult {
    let scene = Folder::new().load(format!(
        "{Z_UP_CENTIMETRES}def Camera \"C\" {{\ntoken projection = \"orthographic\"\nfloat horizontalAperture = 5000\nfloat verticalAperture = 1000\n}}"
    ))?;
    let Content::Camera(camera) = prim(&scene, "/C").content else { panic!("no camera") };
    assert_near(camera.aim * DVec3::NEG_Z, [0.0, -1.0, 0.0], 1e-15);
    assert_near(camera.aim * DVec3::Y, [0.0, 0.0, -1.0], 1e-15);
    assert_eq!(
        (camera.projection, camera.near_m),
        (CameraProjection::Orthographic { width_m: 5.0, height_m: 1.0 }, 0.01)
    );
    Ok(())
}

#[test]
fn lights_are_in_lux_and_candela() -> TestResult {
    let scene = load(
        r#"def DistantLight "Sun" {
            float inputs:intensity = 1000
            float inputs:exposure = 3
            bool inputs:enableColorTemperature = 1
        }
        def SphereLight "Bulb" {
            float intensity = 100
            float radius = 2
        }
        def SphereLight "Spot" {
            float inputs:intensity = 100
            bool inputs:normalize = true
            float inputs:shaping:cone:angle = 40
            float inputs:shaping:cone:softness = 0.25
        }"#,
    )?;
    let [sun, bulb, spot] = ["/Sun", "/Bulb", "/Spot"].map(|path| match prim(&scene, path).content {
        Content::Light(light) => light,
        _ => panic!("{path} is no light"),
    });
    assert_eq!((sun.intensity, bulb.intensity, spot.intensity), (8000.0, 400.0 * std::f64::consts::PI, 25.0));
    assert_near(Vec3::from(sun.colour).into(), [1.0; 3], 0.06);
    assert_eq!(bulb.kind, LightKind::Sphere { radius_m: 2.0 });
    assert_eq!(spot.kind, LightKind::Spot { radius_m: 0.5, inner_angle_deg: 30.0, outer_angle_deg: 40.0 });
    Ok(())
}
