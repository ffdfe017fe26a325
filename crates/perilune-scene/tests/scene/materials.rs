//! Bindings, `UsdPreviewSurface` and display colours.

use std::sync::Arc;

use glam::Vec2;
use perilune_scene::{AlphaMode, Channel, Image, Wrap};

use super::*;

fn material(name: &str, red: f32) -> String {
    format!(
        r#"def Material "{name}" {{
            token outputs:surface.connect = <Surface.outputs:surface>
            def Shader "Surface" {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor = ({red}, 0, 0)
            }}
        }}
        "#
    )
}

const TWO_FACES: &str = "point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    int[] faceVertexCounts = [3, 3]
    int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]\n";

#[test]
fn the_nearest_binding_wins_unless_an_outer_one_insists() -> TestResult {
    let scene = load(&format!(
        r#"{}{}def "Weak" {{
            rel material:binding = </Outer>
            rel material:binding:collection:picked = [</Weak.collection:picked>, </Inner>]
            rel collection:picked:includes = <Group>
            rel collection:picked:excludes = <Group/Spared>
            def Cube "Bound" {{ rel material:binding = </Inner>; }}
            def Cube "Steel" {{ rel material:binding:physics = </Inner>; }}
            def "Group" {{
                def Cube "Picked" {{}}
                def Cube "Spared" {{}}
            }}
        }}
        def "Strong" {{
            rel material:binding = </Outer> (bindMaterialAs = "strongerThanDescendants")
            def Cube "Bound" {{ rel material:binding = </Inner>; }}
        }}"#,
        material("Outer", 0.25),
        material("Inner", 0.75),
    ))?;
    let paths = ["/Weak/Bound", "/Weak/Steel", "/Weak/Group/Picked", "/Weak/Group/Spared", "/Strong/Bound"];
    assert_eq!(
        paths.map(|path| geometry(&scene, path).materials[0].base_colour[0]),
        [0.75, 0.25, 0.75, 0.25, 0.25]
    );
    Ok(())
}

#[test]
fn an_mdl_material_has_its_diffuse_colour_times_its_tint() -> TestResult {
    let scene = load(
        r#"def Material "Paint" {
            token outputs:mdl:surface.connect = <Shader.outputs:out>
            def Shader "Shader" {
                uniform asset info:mdl:sourceAsset = @OmniPBR.mdl@
                color3f inputs:diffuse_color_constant = (1, 0.5, 0.25)
                color3f inputs:diffuse_tint = (0.5, 1, 1)
                token outputs:out
            }
        }
        def Cube "Box" { rel material:binding = </Paint>; }"#,
    )?;
    assert_eq!(geometry(&scene, "/Box").materials[0].base_colour, [0.5, 0.5, 0.25, 1.0]);
    Ok(())
}

#[test]
fn subsets_have_their_own_materials_which_instances_share() -> TestResult {
    let scene = load(&format!(
        r#"class "Panel" {{
            {}
            def Mesh "Skin" {{
                {TWO_FACES}
                color3f[] primvars:displayColor = [(0, 1, 0)]
                float[] primvars:displayOpacity = [0.5]
                def GeomSubset "Cells" {{
                    int[] indices = [1, 7]
                    rel material:binding = </Panel/Red>
                }}
            }}
        }}
        def "A" (references = </Panel>) {{}}
        def "B" (references = </Panel>) {{}}"#,
        material("Red", 1.0)
    ))?;
    let (mesh, materials) = (mesh(&scene, "/A/Skin"), &geometry(&scene, "/A/Skin").materials);
    assert_eq!(
        mesh.subsets.iter().map(|subset| (&*subset.name, subset.indices.clone())).collect::<Vec<_>>(),
        [("Cells", 0..3), ("", 3..6)]
    );
    assert_eq!(mesh.positions[mesh.indices[2] as usize], [0.0, 1.0, 0.0]);
    assert_eq!(
        (materials[0].base_colour, materials[1].base_colour),
        ([1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5])
    );
    assert_eq!(materials[1].alpha, AlphaMode::Blend);
    assert!(Arc::ptr_eq(&materials[0], &geometry(&scene, "/B/Skin").materials[0]));
    Ok(())
}

#[test]
fn a_display_colour_for_each_face_goes_into_the_vertices() -> TestResult {
    let scene = load(&format!(
        "def Mesh \"M\" {{\n{TWO_FACES}color3f[] primvars:displayColor = [(1, 0, 0), (0, 0, 1)] (interpolation = \"uniform\")\n}}"
    ))?;
    assert_eq!(mesh(&scene, "/M").colours, [[[1.0, 0.0, 0.0, 1.0]; 3], [[0.0, 0.0, 1.0, 1.0]; 3]].concat());
    assert_eq!(geometry(&scene, "/M").materials[0].base_colour, [1.0; 4]);
    Ok(())
}

#[test]
fn textures_are_traced_through_the_materials_interface() -> TestResult {
    let folder = Folder::new();
    let picture = folder.write("maps/foil.png", b"picture");
    let scene = folder.load(format!(
        r#"{METRES}def Mesh "M" {{
            {TWO_FACES}
            float2[] primvars:st = [(9, 9)]
            float2[] primvars:wrap = [(0.25, 1)]
            rel material:binding = </Foil>
        }}
        def Material "Foil" {{
            asset inputs:picture = @maps/foil.png@
            token outputs:surface.connect = <Surface.outputs:surface>
            def Shader "Surface" {{
                uniform token info:id = "UsdPreviewSurface"
                color3f inputs:diffuseColor.connect = </Foil/Map.outputs:rgb>
                float inputs:roughness.connect = </Foil/Map.outputs:g>
                float inputs:metallic = 0.5
                float inputs:metallic.connect = </Foil/Lost.outputs:r>
            }}
            def Shader "Map" {{
                uniform token info:id = "UsdUVTexture"
                asset inputs:file.connect = </Foil.inputs:picture>
                float4 inputs:scale = (1, 0.5, 1, 1)
                token inputs:wrapS = "mirror"
                float2 inputs:st.connect = </Foil/Place.outputs:result>
            }}
            def Shader "Lost" {{
                uniform token info:id = "UsdUVTexture"
                asset inputs:file = @lost.png@
            }}
            def Shader "Place" {{
                uniform token info:id = "UsdTransform2d"
                float2 inputs:scale = (2, 3)
                float2 inputs:in.connect = </Foil/Reader.outputs:result>
            }}
            def Shader "Reader" {{
                uniform token info:id = "UsdPrimvarReader_float2"
                string inputs:varname = "wrap"
            }}
        }}"#
    ))?;
    let material = &geometry(&scene, "/M").materials[0];
    let (colour, roughness) = material
        .base_colour_texture
        .as_ref()
        .zip(material.roughness_texture.as_ref())
        .ok_or("no textures")?;
    assert_eq!(
        (&colour.image, colour.srgb, colour.wrap),
        (&Image::Asset(picture), true, [Wrap::Mirror, Wrap::Repeat])
    );
    assert_eq!((roughness.channel, roughness.srgb, material.roughness), (Channel::Green, false, 0.5));
    // USD's (0.25, 1) scales to (0.5, 3), which is two images above the top.
    assert_eq!(colour.uv_transform.transform_point2(mesh(&scene, "/M").uvs[0].into()), Vec2::new(0.5, -2.0));
    assert_eq!((material.metallic, &material.metallic_texture), (0.5, &None));
    assert_warns(&scene, &["/Foil/Lost", "lost.png"]);
    Ok(())
}
