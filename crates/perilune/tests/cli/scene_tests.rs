//! `perilune test`: the repository's own suite, and that the runner can fail.

mod manual;

use super::{Desk, TestResult, root};

const SCENE: &str = r#"#usda 1.0
def Xform "Site" {
    double perilune:site:latitude = 10
    double perilune:site:longitude = 20
    string perilune:clock:epoch = "2027-03-01"
    token perilune:terrain:base = "sphere"
    def Xform "Mast" {
        bool perilune:probe = 1
    }
}"#;

/// The built-in kernels end in 2060, which stops the clock with a fault.
const OFF_THE_END: &str = "//! epoch: 2059-12-01\n//! rate: 100000\nwait(600);";

fn desk_with(tests: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (name, script) in tests {
        desk.write(&format!("{name}.usda"), SCENE);
        desk.write(&format!("{name}.rhai"), script);
    }
    desk
}

#[test]
fn the_suite_passes() {
    let suite = root().join("tests/scenes");
    assert!(
        Desk::new()
            .succeed(&["test", &suite.to_string_lossy(), "--timeout", "10min"])
            .contains("test result: ok")
    );
}

#[test]
fn each_way_to_end_has_its_status_text_and_xml() {
    let expects_fault = format!("//! expect-fault: clock has stopped\n{OFF_THE_END}");
    for (script, status, said, xml) in [
        ("assert(true);", 0, "case ... ok", r#"assertions="1""#),
        ("\nassert_near(1, 3, 1);", 1, "case.rhai:2: assertion failed", "<failure"),
        ("wait(1);", 2, "asserts nothing", "<error"),
        ("if false { assert(true); }", 2, "asserts nothing", "<error"),
        ("assert(true); zoom(-1);", 2, "clearance_m", "<error"),
        ("let = ;", 2, "case.rhai:1: syntax error", "<error"),
        ("//! scene: lost.usda\nassert(true);", 2, "lost.usda", "<error"),
        ("//! timout: 1s\nassert(true);", 2, "did you mean `timeout`", "<error"),
        ("//! epoch 2027-06-01T12:00\nassert(true);", 2, "write `//! epoch: 2027-06-01T12:00`", "<error"),
        ("//! rate: 10\r//! ignore: old\rassert(false);", 0, "ignored, old", "<skipped"),
        ("//! rate = 10\nassert(true);", 2, "write `//! rate: 10`", "<error"),
        ("assert(true);\n//! rate: 10", 2, "case.rhai:2: `rate` comes after code", "<error"),
        ("//! scene and script are in\n//! every way plain.\nassert(true);", 0, "case ... ok", "<testcase"),
        ("//! timeout: 0.2s\nassert(true); wait_until(|| false, 1e9);", 1, "time limit", "<failure"),
        ("//! ignore: too slow\nassert(false);", 0, "ignored, too slow", "<skipped"),
        ("//! expect-error: clearance_m\nzoom(-1);", 0, "case ... ok", "<testcase"),
        ("//! expect-error: zoom(\nzoom(-1);", 1, "expected error did not come", "<failure"),
        ("//! expect-error: clearance_m\nassert(true);", 1, "actual: none", "<failure"),
        (OFF_THE_END, 1, "fault at tick", "<failure"),
        (&expects_fault, 0, "case ... ok", "<testcase"),
        ("//! expect-fault: NaN\nassert(true);", 1, "expected fault did not come", "<failure"),
        (r#"print("\x1b[2J"); assert(false, "<&]]>");"#, 1, r"\u{1b}[2J", "&lt;&amp;]]&gt;"),
    ] {
        let desk = desk_with(&[("case", script)]);
        let ran = desk.attempt(&["test", "--junit", "results.xml"]);
        assert!(
            ran.status == Some(status) && ran.stdout.contains(said),
            "{script}: {:?}{}",
            ran.status,
            ran.stdout
        );
        assert!(desk.read("results.xml").contains(xml), "{script}: {}", desk.read("results.xml"));
    }
}

#[test]
fn tests_are_found_filtered_and_reported_in_order() {
    let slow = "import \"checks\" as checks; wait_until(|| false, 5); checks::sane();";
    let desk = desk_with(&[("a b/slow", slow), ("a b/quick.v2", "assert(true);"), ("c", "assert(false);")]);
    desk.write("a b/checks.rhai", "fn sane() { assert(true); }");
    desk.write("program.rhai", "wait(1);");
    assert_eq!(desk.succeed(&["test", "--list"]), "a b/quick.v2\na b/slow\nc\n");
    assert_eq!(desk.succeed(&["test", "--list", "c.usda", "c", "a b/quick.v2"]), "a b/quick.v2\nc\n");

    let all = desk.attempt(&["test", "--threads", "3"]);
    assert!(
        all.stdout.contains("test a b/quick.v2 ... ok\ntest a b/slow ... ok\ntest c ... FAILED\n"),
        "{}",
        all.stdout
    );
    assert!(
        desk.succeed(&["test", "--filter", "slow"]).contains("1 passed; 0 failed; 0 ignored; 2 filtered out")
    );
    desk.refuse(&["test", "--filter", "nothing"], "matches no test");

    desk.write("astray.rhai", "assert(true);");
    for path in [".", "absent"] {
        let ran = desk.attempt(&["test", path]);
        assert!(ran.status == Some(2) && ran.stdout.contains(" ... ERROR"), "{}", ran.stdout);
    }
    Desk::new().refuse(&["test"], "no tests found");
}

#[test]
fn snapshots_are_blessed_only_when_asked_and_only_where_they_differ() -> TestResult {
    let script =
        |a: f64, b: f64| format!(r#"assert_snapshot("a", [{a:?}], 0.1); assert_snapshot("b", {b:?}, 0.1);"#);
    let desk = desk_with(&[("case", &script(1.0, 2.0))]);
    assert!(
        desk.attempt(&["test"]).stdout.contains("record it with --bless")
            && !desk.path("case.snap.json").exists()
    );
    assert!(desk.succeed(&["test", "--bless"]).contains("ok, blessed"));

    desk.write("case.rhai", script(1.05, 3.0));
    let ran = desk.attempt(&["test"]);
    assert!(
        ran.status == Some(1) && ran.stdout.contains("expected: 2.0 ± 0.1\n    actual: 3.0"),
        "{}",
        ran.stdout
    );
    desk.succeed(&["test", "--bless"]);
    let blessed = desk.read("case.snap.json");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&blessed)?,
        serde_json::json!({ "a": [1.0], "b": 3.0 })
    );

    desk.write("case.rhai", script(7.0, 7.0) + "assert(false);");
    assert_eq!((desk.attempt(&["test", "--bless"]).status, desk.read("case.snap.json")), (Some(1), blessed));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn the_users_settings_are_left_alone_unless_asked_for() {
    let script = r#"assert_eq(settings().zoom_step, 1.25); set_setting("zoom_step", 4, true);"#;
    let desk = desk_with(&[("case", script)]);
    desk.write("config/perilune/camera.toml", "zoom_step = 3");
    desk.succeed(&["test"]);
    assert_eq!(desk.read("config/perilune/camera.toml"), "zoom_step = 3");
    assert!(desk.attempt(&["test", "--user-settings"]).stdout.contains("actual: 3.0"));

    desk.succeed(&["run", "case.usda", "--script", "case.rhai"]);
    assert_eq!(desk.read("config/perilune/camera.toml"), "version = 1\nzoom_step = 4\n");
}

#[test]
fn a_scripted_run_repeats_byte_for_byte() {
    let script = r#"
        spawn_entity("Rover", #{ asset: "perilune://scenes/assets/rover.usda" });
        drive("/Site/Rover", 0.5, 10);
        follow("/Site/Rover/Chassis");
        wait(2);
        print([pose("/Site/Rover/Chassis"), camera()]);
        remove_entity("/Site/Rover");
        import "earth_moon_tour";
        set_clock_rate(100000);
        print([wait_for_sunrise("/Site/Mast"), camera()]);"#;
    let desk = desk_with(&[("case", script)]);
    let [first, second] = ["1", "4"].map(|threads| {
        let flags = ["--every", "1h", "--telemetry", "rows.csv", "--threads", threads];
        let printed = desk.succeed(&[&["run", "case.usda", "--script", "case.rhai"], &flags[..]].concat());
        (printed, desk.read("rows.csv"))
    });
    assert!(first == second && first.1.lines().count() > 200 && first.0.contains("clearance_m"), "{first:?}");
}
