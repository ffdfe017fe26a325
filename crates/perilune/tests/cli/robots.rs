//! Robots' descriptions that are wrong or too large, and the limits of sensors and recordings.

use crate::{Desk, root};

const MASS: &str =
    r#"<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>"#;
const BOX: &str = r#"<collision><geometry><box size="1 1 1"/></geometry></collision>"#;

fn robot(body: &str) -> String {
    format!(r#"<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{body}</robot>"#)
}

#[test]
fn inspect_says_what_was_inferred_and_warns_of_a_missing_mesh() {
    let scout = root().join("tests/robots/scout/urdf/scout.urdf.xacro");
    let ran = Desk::new().attempt(&["inspect", &scout.to_string_lossy()]);
    assert!(ran.status == Some(0) && ran.stderr.contains("lost.stl"), "{}", ran.stderr);
    for part in [
        "steering: left_rear_corner_joint, left_front_corner_joint",
        "differential",
        "no mass",
        "merged into base_link",
        "2 triangles",
    ] {
        assert!(ran.stdout.contains(part), "{part}: {}", ran.stdout);
    }
}

#[test]
fn a_robot_that_cannot_work_is_refused_with_the_cause_and_no_file() {
    let whole = format!(r#"<link name="a">{MASS}{BOX}</link>"#);
    let hinge = |parent, child| {
        format!(
            r#"<joint name="{parent}{child}" type="continuous"><parent link="{parent}"/><child link="{child}"/></joint>"#
        )
    };
    let cases = [
        (format!(r#"<link name="a">{BOX}</link>"#), "no link has a mass"),
        (format!(r#"<link name="a">{MASS}</link>"#), "no link has a collider"),
        (whole.clone() + hinge("a", "b").as_str(), "`b`"),
        (whole.replace("1 1 1", "1 1"), "size"),
        (whole.replace(r#"value="1""#, r#"value="${kg}""#), "kg"),
        (whole.clone() + r#"<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>"#, "itself"),
        (whole.clone() + r#"<xacro:include filename="$(find elsewhere)/a.xacro"/>"#, "elsewhere"),
        ((0..2001).map(|number| format!(r#"<link name="l{number}"/>"#)).collect(), "2000"),
        ("<link>".to_owned(), "r.xacro"),
    ];
    for (body, cause) in cases {
        let desk = Desk::new();
        desk.write("r.xacro", robot(&body));
        desk.refuse(&["convert", "r.xacro", "--out", "r.usda"], cause);
        desk.refuse(&["inspect", "r.xacro"], cause);
        assert!(!desk.path("r.usda").exists());
    }
}

#[test]
fn sensors_and_recordings_past_their_limits_are_refused() {
    let (desk, bench) = (Desk::new(), root().join("tests/scenes/sensors/bench.usda"));
    let run =
        |more: &[&str], cause| desk.refuse(&[&["run", &*bench.to_string_lossy()], more].concat(), cause);
    run(&["--duration", "1s", "--set", "/Site/Mast.perilune:lidar:channels=10000"], "2097152 rays");
    run(&["--duration", "1s", "--set", "/Site/Noisy.perilune:imu:rate=200"], "to 60");
    run(&["--duration", "2d", "--record", "long.mcap"], "at most a day");
    run(&["--duration", "1s", "--record", "run.bag"], ".mcap");
    assert!(!desk.path("long.mcap").exists());
}
