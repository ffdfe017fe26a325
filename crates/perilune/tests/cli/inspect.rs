//! `perilune inspect`.

use serde_json::{Value, json};

use super::{Desk, TestResult};

const STAGE: &str = r#"#usda 1.0
(
    upAxis = "Z"
    metersPerUnit = 0.01
)
def Xform "Site" {
    double perilune:site:latitude = -85
    double perilune:site:longitude = 30
    def Xform "Pad" (references = @parts://pad.usda@</Pad>) {
        double3 xformOp:translate = (100, 200, 300)
        double3 xformOp:translate.timeSamples = { -10: (0, 0, 0), 0: (400, 0, 0) }
        uniform token[] xformOpOrder = ["xformOp:translate"]
        string perilune:spawn = "rover"
    }
}
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("stage.usda", STAGE);
    desk.write("library/pad.usda", "#usda 1.0\ndef \"Pad\" {\ndef Cube \"Slab\" {}\n}\n");
    desk
}

fn report(desk: &Desk, flags: &[&str]) -> TestResult<Value> {
    Ok(serde_json::from_str(&desk.succeed(&[&["inspect", "stage.usda", "--json"], flags].concat()))?)
}

#[test]
fn json_has_matrices_in_stage_units_and_spawn_points_in_the_site_frame() -> TestResult {
    let report = report(&desk(), &["--asset-root", "parts=library"])?;
    let world = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 100.0, 200.0, 300.0, 1.0];
    assert_eq!(report["prims"][2], json!({"path": "/Site/Pad/Slab", "type": "Cube", "world": world}));
    assert_eq!((&report["up_axis"], &report["meters_per_unit"]), (&json!("Z"), &json!(0.01)));
    assert_eq!(report["warnings"], json!([]));
    assert_eq!(report["spawn_points"][0]["position_m"], json!([1.0, 3.0, -2.0]));
    Ok(())
}

#[test]
fn time_and_overrides_move_a_prim() -> TestResult {
    let desk = desk();
    assert_eq!(report(&desk, &["--time", "-5"])?["prims"][1]["world"][12], 200.0);
    assert_eq!(report(&desk, &["--set", "/Site/Pad.xformOp:translate=7,8,9"])?["prims"][1]["world"][13], 8.0);
    Ok(())
}

#[test]
fn a_missing_layer_is_a_warning_that_names_the_prim_and_the_flag() -> TestResult {
    let warnings = report(&desk(), &[])?["warnings"].to_string();
    assert!(warnings.contains("/Site/Pad") && warnings.contains("--asset-root parts=DIR"), "{warnings}");
    Ok(())
}

#[test]
fn the_tree_gives_east_north_and_up_in_metres() {
    let tree = desk().succeed(&["inspect", "stage.usda"]);
    let pad: Vec<_> = tree.lines().last().expect("a row").split_whitespace().collect();
    assert_eq!(pad, ["Pad", "Xform", "1.000", "2.000", "3.000", "animated,", "spawn", "point", "\"rover\""]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let desk = desk();
    desk.write("cut.usda", &STAGE[..STAGE.len() - 4]);
    desk.refuse(&["inspect", "cut.usda"], "cut.usda: line");
    desk.refuse(&["inspect", "absent.usdz"], "absent.usdz");
    desk.refuse(&["inspect", "stage.usda", "--time", "nan"], "--time");
    desk.refuse(&["inspect", "stage.usda", "--set", "/Site/Pat.size=1"], "did you mean `/Site/Pad`");
}

#[test]
fn a_folder_or_a_bare_name_given_as_the_scene_offers_what_was_meant() {
    let desk = desk();
    for command in ["inspect", "run"] {
        desk.refuse(&[command, "."], ".: it is a folder; name a scene in it, such as ./stage.usda");
        desk.refuse(&[command, "library"], "such as library/pad.usda");
        desk.refuse(&[command, "malapert"], "did you mean `builtin:malapert`?");
    }
}

#[test]
fn a_runs_warnings_are_given_though_the_scene_could_not_run() {
    let desk = Desk::new();
    let stage = r#"#usda 1.0
    def Mesh "Hull" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0, 1, 0), (1, 1, 0), (0, 1, 1)]
        token physics:approximation = "sdf"
        bool perilune:prob = 1
        bool perliune:onGround = 1
        asset perilune:fmu:file = @absent.fmu@
    }"#;
    desk.write("stage.usda", stage);
    let ran = desk.attempt(&["inspect", "stage.usda"]);
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    for expected in ["/Hull: the approximation `sdf`", "`perilune:probe`?", "`perilune:onGround`?"] {
        assert!(ran.stderr.contains(expected), "{}", ran.stderr);
    }
    assert!(!ran.stderr.contains("fmu"), "{}", ran.stderr);

    let report = desk.succeed(&["inspect", "stage.usda", "--json", "--set", "/Hull.physics:mass=-1"]);
    assert!(report.contains("a run would be refused") && report.contains("`physics:mass` is -1"), "{report}");
}

#[test]
fn physics_is_shown_as_it_was_read() -> TestResult {
    let desk = Desk::new();
    desk.succeed(&["new", "."]);
    let words = ["inspect", "mission.usda", "--set", "/Site/Rover/Chassis.physics:mass=123"];
    let report: Value = serde_json::from_str(&desk.succeed(&[&words[..], &["--json"]].concat()))?;
    let (bodies, rover) = (&report["physics"]["bodies"], &report["physics"]["vehicles"][0]);
    let chassis = bodies.as_array().into_iter().flatten().find(|body| body["path"] == rover["chassis"]);
    assert_eq!(chassis.map(|body| &body["mass_kg"]), Some(&json!(123.0)));
    assert_eq!(rover["wheels"].as_array().map(Vec::len), Some(6));
    let text = desk.succeed(&words);
    assert!(text.contains("with 6 wheels: forward (0, 0, -1)") && text.contains("drive: "), "{text}");
    Ok(())
}
