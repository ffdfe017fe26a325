//! Shapes, meshes and materials.

use glam::DVec3;
use perilune_sim::{
    PrimIndex, despawn_prim,
    edit::{RemoveEntity, SpawnEntity, Undo},
};

use super::*;

const SQUARE: &str = "point3f[] points = [(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)]
    int[] faceVertexCounts = [4]
    uniform token subdivisionScheme = \"none\"";

fn before_camera(body: &str) -> TestResult<Simulation> {
    simulation(&unsited(&format!("{}{body}", front_camera())))
}

#[test]
fn intrinsic_shapes_have_their_outlines_and_depths() -> TestResult {
    let orthographic =
        front_camera().replace("Aperture = 20", "Aperture = 80\ntoken projection = \"orthographic\"");
    let pi = std::f64::consts::PI;
    for (shape, attributes, area_m2, nearest_m) in [
        ("Cube", "double size = 4", 16.0, 6.0),
        ("Sphere", "double radius = 3", 9.0 * pi, 5.0),
        ("Cylinder", "double radius = 2\ndouble height = 6", 4.0 * pi, 5.0),
        ("Cylinder", "double radius = 2\ndouble height = 6\nuniform token axis = \"X\"", 24.0, 6.0),
        ("Cone", "double radius = 3\ndouble height = 6\nuniform token axis = \"Y\"", 18.0, 6.5),
        (
            "Capsule",
            "double radius = 1.5\ndouble height = 4\nuniform token axis = \"Y\"",
            12.0 + 2.25 * pi,
            6.5,
        ),
        ("Plane", "double width = 6\ndouble length = 2", 12.0, 8.0),
    ] {
        let mut simulation =
            simulation(&unsited(&format!("{orthographic}def {shape} \"It\" {{\n{attributes}\n}}")))?;
        let depth = take(&mut simulation, Layer::Depth)?.picture;
        let covered_m2 = pixels().filter(|&(x, y)| depth.number(x, y) > Some(0.0)).count() as f64 / 64.0;
        let centre_m = f64::from(depth.number(32, 32).ok_or("no depth")?);
        assert!((covered_m2 / area_m2 - 1.0).abs() < 0.03, "{shape}: {covered_m2} m2");
        assert!((centre_m - nearest_m).abs() < 0.04, "{shape}: {centre_m} m");
    }
    Ok(())
}

#[test]
fn either_winding_and_a_mirror_are_lit_alike() -> TestResult {
    let square = |extra: &str| -> TestResult<Picture> {
        Ok(take(&mut before_camera(&format!("def Mesh \"It\" {{\n{SQUARE}\n{extra}\n}}"))?, Layer::Colour)?
            .picture)
    };
    let usual = square("int[] faceVertexIndices = [0, 1, 2, 3]")?;
    let left_handed =
        square("int[] faceVertexIndices = [3, 2, 1, 0]\nuniform token orientation = \"leftHanded\"")?;
    let mirrored = square(&format!(
        "int[] faceVertexIndices = [0, 1, 2, 3]\n{}",
        placed([0.0; 3], [0.0; 3], [-1.0, 1.0, 1.0])
    ))?;
    assert!(colour(&usual, 32, 32)[1] > 90);
    assert_eq!((differing(&usual, &left_handed, 1), differing(&usual, &mirrored, 1)), (0, 0));
    Ok(())
}

#[test]
fn a_crinkle_creases_the_shading_but_not_the_shape() -> TestResult {
    let layers = |extra: &str| -> TestResult<[Picture; 2]> {
        let mut simulation = before_camera(&format!("def Cube \"It\" {{\ndouble size = 4\n{extra}\n}}"))?;
        Ok([take(&mut simulation, Layer::Colour)?.picture, take(&mut simulation, Layer::Depth)?.picture])
    };
    let ([smooth, smooth_depth], [creased, creased_depth]) =
        (layers("")?, layers("float primvars:crinkle = 1")?);
    assert!(differing(&smooth, &creased, 5) > 500 && smooth_depth == creased_depth);
    Ok(())
}

#[test]
fn a_bare_asset_of_any_size_is_framed_whole() -> TestResult {
    for radius_m in [0.02, 300.0] {
        let mut simulation = simulation(&unsited(&format!(
            "def Sphere \"It\" {{\ndouble radius = {radius_m}\n{}\n}}",
            at(500.0, 0.0, 0.0)
        )))?;
        perilune_view::frame_bare_asset(simulation.world_mut())?;
        let prims = take(&mut simulation, Layer::Prim)?;
        assert_eq!([22, 42, 0, 63].map(|y| seen(&prims, 32, y)), ["/It", "/It", "sky", "sky"]);
    }
    Ok(())
}

#[test]
fn a_texture_lies_the_right_way_up_and_a_missing_one_is_named() -> TestResult {
    let folder = tempfile::tempdir()?;
    let quarters = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [128; 3]];
    image::RgbImage::from_fn(16, 16, |x, y| image::Rgb(quarters[(y / 8 * 2 + x / 8) as usize]))
        .save(folder.path().join("map.png"))?;
    std::fs::write(folder.path().join("broken.png"), "not a picture")?;
    let stage = |file: &str| {
        unsited(&format!(
            r#"{}def Mesh "It" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
                {SQUARE}
                int[] faceVertexIndices = [0, 1, 2, 3]
                texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
                rel material:binding = </Paint>
            }}
            def Material "Paint" {{
                token outputs:surface.connect = </Paint/Surface.outputs:surface>
                def Shader "Surface" {{
                    uniform token info:id = "UsdPreviewSurface"
                    color3f inputs:diffuseColor.connect = </Paint/Map.outputs:rgb>
                    token outputs:surface
                }}
                def Shader "Map" {{
                    uniform token info:id = "UsdUVTexture"
                    asset inputs:file = @{file}@
                    float3 outputs:rgb
                }}
            }}"#,
            front_camera()
        ))
    };
    let picture = take(&mut load(folder.path(), &stage("map.png"), |_| {})?, Layer::Colour)?.picture;
    assert_eq!(
        [(24, 24), (40, 24), (24, 40), (40, 40)].map(|(x, y)| hue(&picture, x, y)),
        ["red", "green", "blue", "grey"]
    );

    let mut broken = load(folder.path(), &stage("broken.png"), |_| {})?;
    take(&mut broken, Layer::Colour)?;
    assert!(
        broken
            .warnings()
            .iter()
            .any(|warning| warning.contains("broken.png") && warning.contains("material Paint"))
    );
    Ok(())
}

#[test]
fn subsets_take_their_own_materials_and_the_rest_the_display_colour() -> TestResult {
    let mut simulation = before_camera(
        r#"def Mesh "It" {
            point3f[] points = [(-2, -2, 0), (0, -2, 0), (2, -2, 0), (2, 2, 0), (0, 2, 0), (-2, 2, 0)]
            int[] faceVertexCounts = [4, 4]
            int[] faceVertexIndices = [0, 1, 4, 5, 1, 2, 3, 4]
            color3f[] primvars:displayColor = [(0, 0, 1)]
            def GeomSubset "Right" (prepend apiSchemas = ["MaterialBindingAPI"]) {
                uniform token elementType = "face"
                uniform token familyName = "materialBind"
                int[] indices = [1]
                rel material:binding = </Glow>
            }
        }
        def Material "Glow" {
            token outputs:surface.connect = </Glow/Surface.outputs:surface>
            def Shader "Surface" {
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor = (0, 0, 0)
                color3f inputs:emissiveColor = (0, 1, 0)
                token outputs:surface
            }
        }"#,
    )?;
    let picture = take(&mut simulation, Layer::Colour)?.picture;
    assert_eq!([hue(&picture, 24, 32), hue(&picture, 40, 32)], ["blue", "green"]);
    Ok(())
}

#[test]
fn instances_are_drawn_and_hidden_prims_and_guides_are_not() -> TestResult {
    let mut simulation = before_camera(&format!(
        r#"def PointInstancer "Many" {{
            rel prototypes = [</Many/Ball>]
            int[] protoIndices = [0, 0]
            point3f[] positions = [(-2, 2, 0), (2, 2, 0)]
            def Sphere "Ball" {{}}
        }}
        def Sphere "Hidden" {{
            token visibility = "invisible"
            {}
        }}
        def Sphere "Guide" {{
            uniform token purpose = "guide"
            {}
        }}"#,
        at(-2.0, -2.0, 0.0),
        at(2.0, -2.0, 0.0)
    ))?;
    let prims = take(&mut simulation, Layer::Prim)?;
    let found = [(16, 16), (48, 16), (32, 32), (16, 48), (48, 48)].map(|(x, y)| seen(&prims, x, y));
    assert_eq!(found, ["/Many", "/Many", "sky", "sky", "sky"]);
    Ok(())
}

#[test]
fn a_prim_is_seen_and_picked_from_its_spawning_to_its_removal() -> TestResult {
    let mut simulation = before_camera("")?;
    assert_eq!(seen(&take(&mut simulation, Layer::Prim)?, 48, 32), "sky");

    let ball = serde_json::json!({"name": "Late", "shape": "sphere", "size_m": 2, "position_m": [2, 0, 0]});
    simulation.send(serde_json::from_value::<SpawnEntity>(ball)?)?;
    let prims = take(&mut simulation, Layer::Prim)?;
    assert!(seen(&prims, 48, 32).starts_with("/Late"));
    let (entity, distance_m) =
        perilune_view::pick(simulation.world(), DVec3::new(2.0, 0.0, 8.0), DVec3::NEG_Z).ok_or("a miss")?;
    assert_eq!(Some(entity), simulation.world().resource::<PrimIndex>().get(seen(&prims, 48, 32)));
    assert!((distance_m - 7.0).abs() < 0.01);

    despawn_prim(simulation.world_mut(), "/Late");
    assert_eq!(seen(&take(&mut simulation, Layer::Prim)?, 48, 32), "sky");
    Ok(())
}

#[test]
fn a_saved_depth_tells_a_wall_at_8_m_from_one_at_8_2_m() -> TestResult {
    let depth = |z_m: f64| -> TestResult<Picture> {
        let wall = format!(
            "def Plane \"Wall\" {{\ndouble width = 20\ndouble length = 20\n{}\n}}",
            at(0.0, 0.0, z_m)
        );
        Ok(take(&mut before_camera(&wall)?, Layer::Depth)?.picture)
    };
    let folder = tempfile::tempdir()?;
    let golden = folder.path().join("wall.png");
    depth(0.0)?.save(&golden)?;
    assert_eq!(depth(-0.02)?.compare(&golden)?.differing, 0.0);
    assert_eq!(depth(-0.2)?.compare(&golden)?.differing, 1.0);
    Ok(())
}

#[test]
fn a_prim_keeps_its_colour_when_its_removal_is_undone() -> TestResult {
    let mut simulation = before_camera("def Sphere \"It\" {}")?;
    let before = take(&mut simulation, Layer::Prim)?;
    simulation.send(RemoveEntity { path: "/It".into() })?;
    simulation.send(Undo {})?;
    let after = take(&mut simulation, Layer::Prim)?;
    assert_eq!(seen(&after, 32, 32), "/It");
    assert_eq!(before.caption.legend(), after.caption.legend());
    Ok(())
}
