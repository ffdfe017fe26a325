//! Sites, attributes, asset roots and the bundle.

use perilune_frames::BodyId;
use perilune_scene::{Bundle, UpAxis};

use super::*;

#[test]
fn a_site_root_gives_place_time_terrain_and_script() -> TestResult {
    let folder = Folder::new();
    let scene = folder.load(format!(
        r#"{Z_UP_CENTIMETRES}def Xform "Site" {{
            double perilune:site:latitude = -86
            int perilune:site:longitude = 3
            token perilune:site:body = "Mars"
            double perilune:site:height = 12.5
            string perilune:clock:epoch = "2027-03-01"
            string perilune:clock:duration = "6h"
            double perilune:clock:rate = 1000
            asset[] perilune:terrain:dems = [@./dem/a.tif@, @..\b.tif@]
            int perilune:terrain:detailSeed = 7
            asset perilune:script = @run.rhai@
        }}"#
    ))?;
    let site = scene.site.as_ref().ok_or("no site")?;
    assert_eq!((site.body, site.place.latitude_deg, site.place.longitude_deg), (BodyId(499), -86.0, 3.0));
    assert_eq!((site.height_m, site.rate, site.detail_seed), (Some(12.5), Some(1000.0), Some(7)));
    assert_eq!((site.epoch.as_deref(), site.duration.as_deref()), (Some("2027-03-01"), Some("6h")));
    assert_eq!(site.dems, [folder.path("dem/a.tif"), folder.0.path().with_file_name("b.tif")]);
    assert_eq!(scene.script, Some(Asset::File(folder.path("run.rhai"))));
    assert_eq!((scene.up_axis, scene.meters_per_unit, scene.warnings.len()), (UpAxis::Z, 0.01, 0));
    Ok(())
}

#[test]
fn luncosims_anchor_places_a_scene_and_its_ground_stations_do_not() -> TestResult {
    let scene = load(
        r#"def Xform "World" {
            double lunco:anchor:lat = 26.13
            double lunco:anchor:lon = 3.63
            double lunco:anchor:height = -1900
            int lunco:anchor:body = 301
            double lunco:time:epochJd = 2461395.5
            def Xform "Madrid" {
                double lunco:anchor:lat = 40.4
            }
        }"#,
    )?;
    let site = scene.site.as_ref().ok_or("no site")?;
    assert_eq!((site.body, site.place.latitude_deg, site.height_m), (BodyId::MOON, 26.13, Some(-1900.0)));
    assert_eq!(site.epoch.as_deref(), Some("JD 2461395.5 TDB"));
    assert_warns(&scene, &["/World/Madrid", "top-level"]);
    Ok(())
}

#[test]
fn likely_slips_are_warned_of() -> TestResult {
    let folder = Folder::new();
    folder.write("part.usda", format!("{Z_UP_CENTIMETRES}def \"P\" {{\ndef \"Inner\" {{}}\n}}"));
    let scene = folder.load(
        r#"#usda 1.0
        def Xform "Site" {
            double perilune:site:latitude = 0
            double perilune:site:longitude = 0
            def Xform "Unlisted" {
                double3 xformOp:translate = (1, 0, 0)
                double perilune:clock:rate = 2
            }
            def Cube "Growing" {
                double size.timeSamples = { 0: 1, 1: 2 }
            }
            def "Lying" (references = @part.usda@</P>; instanceable = true) {
                over "Inner" {}
            }
            def "Lost" (references = @gone.usda@) {}
            def "Model" (references = @rover.glb@) {}
        }"#,
    )?;
    assert_warns(&scene, &["scene.usda", "centimetres"]);
    assert_warns(&scene, &["/Site/Unlisted", "xformOpOrder"]);
    assert_warns(&scene, &["/Site/Unlisted", "`perilune:clock:rate` is ignored"]);
    assert_warns(&scene, &["/Site/Growing", "`size`"]);
    assert_warns(&scene, &["/Site/Lying", "upAxis = \"Z\""]);
    assert_warns(&scene, &["/Site/Lying", "instanceable = false"]);
    assert_warns(&scene, &["/Site/Lost", "gone.usda"]);
    assert_warns(&scene, &["/Site/Model", "perilune:model"]);
    assert!(scene.files.contains(&folder.path("gone.usda")), "a reload should follow its arrival");
    Ok(())
}

#[test]
fn a_warning_about_an_arc_names_the_layer_by_its_file() -> TestResult {
    let folder = Folder::new();
    folder.write("part.usda", "#usda 1.0\ndef \"P\" {}\n");
    let scene = folder.load("#usda 1.0\ndef \"A\" (references = @part.usda@) {}\n")?;
    assert_warns(&scene, &["/A", "part.usda is left out", "`defaultPrim`"]);
    Ok(())
}

#[test]
fn targets_and_assets_follow_a_reference_through_an_asset_root() -> TestResult {
    let folder = Folder::new();
    folder.write(
        "library/vessels/rover.usda",
        r#"#usda 1.0
        def "Rover" (apiSchemas = ["PhysicsDriveAPI:angular", "Spare"]) {
            rel wheels = [<Left>, </Rover/Right>]
            double inputs:load.connect = <Left.outputs:power_w>
            asset manual = @../manual.txt@
        }"#,
    );
    let source = folder.write(
        "scene.usda",
        r#"#usda 1.0
        def "R" (references = @lunco://vessels/rover.usda@</Rover>; delete apiSchemas = ["Spare"]) {
            append rel wheels = </Spare>
        }"#,
    );
    let options =
        LoadOptions { asset_roots: vec![("lunco".into(), folder.path("library"))], ..LoadOptions::default() };
    let scene = Scene::load(&source, &options)?;
    let rover = prim(&scene, "/R");
    assert_eq!(rover.targets("wheels"), ["/R/Left", "/R/Right", "/Spare"]);
    assert_eq!(rover.connections("inputs:load"), ["/R/Left.outputs:power_w"]);
    assert_eq!(rover.asset("manual")?, Some(Asset::File(folder.path("library/manual.txt"))));
    assert_eq!(rover.attribute_names().collect::<Vec<_>>(), ["inputs:load", "manual"]);
    assert!(rover.has_api("PhysicsDriveAPI") && !rover.has_api("PhysicsDrive") && !rover.has_api("Spare"));
    Ok(())
}

#[test]
fn relocates_move_prims() -> TestResult {
    let folder = Folder::new();
    folder.write("part.usda", "#usda 1.0\ndef \"P\" {\ndef \"Old\" {\nint n = 4\n}\n}\n");
    let scene = folder.load(
        "#usda 1.0\n(relocates = { </A/Old>: </A/New> })\ndef \"A\" (references = @part.usda@</P>) {}\n",
    )?;
    assert_eq!((prim(&scene, "/A/New").number("n")?, scene.find("/A/Old")), (Some(4.0), None));
    Ok(())
}

#[test]
fn a_scene_reaches_into_the_bundle_and_paths_work_inside_it() -> TestResult {
    const BUNDLE: Bundle = &[
        ("scenes/a.usda", b"#usda 1.0\ndef \"A\" {\nasset perilune:script = @../scripts/a.rhai@\n}\n"),
        ("scripts/a.rhai", b"print(1)"),
    ];
    let folder = Folder::new();
    let source =
        folder.write("scene.usda", "#usda 1.0\ndef \"B\" (references = @perilune://scenes/a.usda@</A>) {}\n");
    let scene = Scene::load(&source, &LoadOptions { bundle: BUNDLE, ..LoadOptions::default() })?;
    assert_eq!(*scene.script.ok_or("no script")?.read()?, *b"print(1)");
    assert_eq!(Asset::bundled(BUNDLE, "scenes/b.usda"), None);
    Ok(())
}

#[test]
fn the_lines_that_a_warning_of_other_axes_gives_stand_the_asset_up_and_end_it() -> TestResult {
    let folder = Folder::new();
    folder.write("part.usda", "#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = \"Z\"\n)\ndef Xform \"P\" {}\n");
    let with =
        |ops: &str| folder.load(format!("{METRES}def \"A\" (references = @part.usda@</P>) {{\n{ops}\n}}"));
    let lines = ["double xformOp:rotateX = -90", "uniform token[] xformOpOrder = [\"xformOp:rotateX\"]"];
    assert_warns(&with("")?, &lines);
    assert_warns(&with(&lines.join("\n").replace("-90", "90"))?, &lines);
    let turned = with(&lines.join("\n"))?;
    assert_near(transform(&turned, "/A", None).transform_vector3(DVec3::Z), [0.0, 1.0, 0.0], 1e-12);
    assert!(turned.warnings.is_empty(), "{:?}", turned.warnings);
    Ok(())
}

#[test]
fn an_over_with_our_attributes_that_matches_no_prim_is_warned_of() -> TestResult {
    let scene = load(
        r#"def "Rover" {
            def "RightPanel" {}
            def "Chassis" {}
            over "RigthPanel" {
                double perilune:panel:area = 1
            }
            over "Chasis" {
                over "Mast" {
                    bool perilune:probe = 1
                }
            }
            over "Foreign" {
                double size = 1
            }
            class "Template" {
                bool perilune:probe = 1
            }
        }"#,
    )?;
    assert_warns(&scene, &["/Rover/RigthPanel", "did you mean `RightPanel`?"]);
    assert_warns(&scene, &["/Rover/Chasis", "did you mean `Chassis`?"]);
    assert_eq!(scene.warnings.len(), 2, "{:?}", scene.warnings);
    Ok(())
}
