//! What openusd 0.6 or Pixar's OpenUSD gets wrong, where Pixar's table cannot be the judge.

use std::io::{Cursor, Write};

use glam::DVec3;
use perilune_scene::{LoadOptions, Scene};
use zip::write::SimpleFileOptions;

use super::*;

fn edge_case(name: &str) -> Result<Scene, SceneError> {
    open(reference_stage(&format!("edge-cases/{name}")))
}

#[test]
fn an_inverted_scale_along_one_axis_is_its_reciprocal() -> TestResult {
    let scene = load(
        r#"def Xform "A" {
            half xformOp:scaleY = 4
            uniform token[] xformOpOrder = ["!invert!xformOp:scaleY"]
        }"#,
    )?;
    assert_near(transform(&scene, "/A", None).transform_point3(DVec3::ONE), [1.0, 0.25, 1.0], 0.0);
    let all = edge_case("all-op-types.usda")?;
    assert!(
        all.prims.len() > 50 && all.stage_matrices(None).iter().all(|matrix| matrix.determinant() != 0.0)
    );
    Ok(())
}

#[test]
fn small_scales_invert_and_a_pair_cancels_even_when_singular() -> TestResult {
    let scene = edge_case("invert-small-scale.usda")?;
    for (path, scale) in [("/Tiny", 1e5), ("/TinyM", 1e5), ("/Pair", 1.0)] {
        assert_near(transform(&scene, path, None).transform_vector3(DVec3::ONE), [scale; 3], 1e-9);
    }
    Ok(())
}

#[test]
fn slerp_is_true_to_a_micron_at_the_lunar_radius() -> TestResult {
    let scene = edge_case("samples-slerp.usda")?;
    for (name, whole_turn_deg) in [("0_3", 0.3), ("3_5", 3.5), ("90", 90.0), ("270", -90.0_f64)] {
        let (sin, cos) = (0.37 * whole_turn_deg).to_radians().sin_cos();
        let site =
            transform(&scene, &format!("/quatd_{name}/Site"), Some(3.7)).translation / scene.meters_per_unit;
        assert_near(site, [1_737_400.0 * cos, 1_737_400.0 * sin, 0.0], 1e-6);
    }
    Ok(())
}

#[test]
fn a_cycle_of_payloads_is_cut_with_a_warning() -> TestResult {
    assert_warns(&edge_case("cycle-payload.usda")?, &["/A/B", "leads back to itself"]);
    Ok(())
}

#[test]
fn a_class_implied_by_a_reference_keeps_its_own_layers_time() -> TestResult {
    let folder = Folder::new();
    folder.write("part.usda", "#usda 1.0\nclass \"Mover\" {}\ndef Xform \"Part\" (inherits = </Mover>) {}\n");
    let scene = folder.load(format!(
        r#"{METRES}class "Mover" {{
            double xformOp:translateX.timeSamples = {{ 0: 0, 10: 10 }}
            uniform token[] xformOpOrder = ["xformOp:translateX"]
        }}
        def "A" (references = @part.usda@</Part> (offset = 3)) {{}}"#
    ))?;
    assert_near(transform(&scene, "/A", Some(4.0)).translation, [4.0, 0.0, 0.0], 0.0);
    Ok(())
}

#[test]
fn text_as_editors_save_it_gives_the_same_scene() -> TestResult {
    let clean = format!("{METRES}def Xform \"Mât\" {{\n string note = \"\"\"a\n\\\"b\\\" é\"\"\"\n}}\n");
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = clean.replacen("1.0", "1.0  ", 1);
    for saved in [
        clean.clone().into_bytes(),
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        spaced.into(),
        utf16,
    ] {
        assert_eq!(prim(&Folder::new().load(saved)?, "/Mât").text("note")?, Some("a\n\"b\" é"));
    }
    Ok(())
}

#[test]
fn rare_types_and_unknown_metadata_are_read() -> TestResult {
    let scene = load(
        r#"def "A" (
            active = 1
            pivot = (1, 2)
            origin = @a.ma@
        ) {
            uint[] counts = [1, 2]
            Vec3f old = (1, 2, 3)
            asset picture.timeSamples = { 0: @a.png@ }
            float limit.timeSamples = { 0: -inf }
            varying rel link = </A>
        }"#,
    )?;
    let a = prim(&scene, "/A");
    assert_eq!(
        (a.numbers("counts")?, a.vector("old")?),
        (Some(vec![1.0, 2.0]), Some(DVec3::new(1.0, 2.0, 3.0)))
    );
    assert_eq!(a.asset("picture")?, Some(scene.source.sibling("a.png")));
    assert_eq!((a.number("limit")?, a.targets("link")), (Some(f64::NEG_INFINITY), &["/A".to_owned()][..]));
    Ok(())
}

fn package(members: &[(&str, &[u8])]) -> TestResult<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(
            *name,
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

#[test]
fn packages_nest_and_their_assets_can_be_read() -> TestResult {
    let wheel = b"#usda 1.0\n(defaultPrim = \"W\")\ndef \"W\" {\nasset note = @./docs/note.txt@\n}\n";
    let inner = package(&[("wheel.usda", wheel), ("docs/note.txt", b"round")])?;
    let root = b"#usda 1.0\ndef \"Wheel\" (references = @./parts/inner.usdz@) {}\n";
    let folder = Folder::new();
    let source = folder.write("rover.usdz", package(&[("rover.usda", root), ("parts/inner.usdz", &inner)])?);
    let scene = Scene::load(&source, &LoadOptions::default())?;
    assert_eq!(*prim(&scene, "/Wheel").asset("note")?.ok_or("no note")?.read()?, *b"round");
    assert_eq!(scene.files, [folder.path("rover.usdz")]);
    Ok(())
}

#[test]
fn a_package_with_a_changed_byte_is_refused() -> TestResult {
    let mut bytes = package(&[("a.usda", b"#usda 1.0\ndef \"A\" {\ndouble mass = 1234\n}\n")])?;
    let at = bytes.windows(4).position(|digits| digits == b"1234").ok_or("the layer is not stored")?;
    bytes[at] = b'9';
    let folder = Folder::new();
    assert_refused(
        Scene::load(&folder.write("a.usdz", bytes), &LoadOptions::default()),
        &["a.usdz", "checksum"],
    );
    Ok(())
}

#[test]
fn a_crate_file_too_old_for_openusd_is_refused() -> TestResult {
    let mut bytes = std::fs::read(reference_stage("random/ops.usdc"))?;
    bytes[9] = 3;
    assert_refused(Folder::new().load(bytes), &["version 0.3", "usdcat"]);
    Ok(())
}

#[test]
fn a_layer_that_pixar_cannot_parse_is_used_with_a_warning() -> TestResult {
    let folder = Folder::new();
    folder.write("part.usda", "#usda 1.0\ndef \"P\" {\n  double a = 1 double b = 2\n}\n");
    let scene = folder.load(format!("{METRES}def \"A\" (references = @part.usda@</P>) {{}}"))?;
    assert_eq!(prim(&scene, "/A").number("b")?, Some(2.0));
    assert_warns(&scene, &["/A", "part.usda", "line 3"]);
    Ok(())
}

/// When an upgrade of openusd fails this, the matching step in `usd/text.rs` can go.
#[test]
fn openusd_still_refuses_what_is_respelt_for_it() -> TestResult {
    for name in [
        "number-forms",
        "c-comments",
        "active-capitalised",
        "non-ascii-suffix",
        "animation-block/root",
        "array-edit/root",
    ] {
        let text = std::fs::read_to_string(reference_stage(&format!("edge-cases/{name}.usda")))?;
        assert!(openusd::usda::parse(&text).is_err(), "{name}");
    }
    Ok(())
}

#[test]
fn a_class_that_two_arcs_lead_to_is_warned_of() -> TestResult {
    let scene = open(reference_stage("edge-cases/instance-class-reached-twice/root.usda"))?;
    assert_warns(&scene, &["/Copy/Inheriting, /Copy/Specializing", "lead to one class"]);

    let classes = "class \"C\" {}\nclass \"A\" (inherits = </C>) {}\nclass \"B\" (inherits = </C>) {}\n";
    let twice = load(&format!("{classes}def \"Both\" (references = [</A>, </B>]) {{}}"))?;
    assert_warns(&twice, &["/Both", "lead to one class"]);
    let once = load(&format!("{classes}def \"One\" (references = </A>) {{}}"))?;
    assert!(once.warnings.is_empty(), "{:?}", once.warnings);
    Ok(())
}
