//! Columns that scripts add, and what a failed test says of the vehicles.

use crate::{Desk, TestResult, columns};

const SITE: &str = r#"#usda 1.0
(
    metersPerUnit = 1
)
def Xform "Site" {
    double perilune:site:latitude = 0
    double perilune:site:longitude = 0
    string perilune:clock:epoch = "2027-03-01T00:00:00Z"
    token perilune:terrain:base = "sphere"
    INSIDE
}"#;

#[test]
fn a_scripts_columns_hold_what_it_recorded_at_each_row_even_if_they_begin_late() -> TestResult {
    let desk = Desk::new();
    desk.write("site.usda", SITE.replace("INSIDE", ""));
    desk.write("log.rhai", r#"for second in 0..4 { record("square", second * second); if second == 2 { record("late", true); } wait(1); }"#);
    let run = |table| {
        desk.attempt(&["run", "site.usda", "--script", "log.rhai", "--every", "1s", "--telemetry", table])
    };
    assert_eq!(run("rows.csv").status, Some(0));
    let table = columns(&desk.read("rows.csv"))?;
    assert_eq!(table["square"], [0.0, 1.0, 4.0, 9.0, 9.0]);
    assert_eq!(format!("{:?}", table["late"]), "[NaN, NaN, 1.0, 1.0, 1.0]");

    let streamed = run("/dev/stdout");
    assert_eq!(columns(&streamed.stdout)?["square"], table["square"]);
    assert!(streamed.stderr.contains("`late` began after the header"), "{}", streamed.stderr);

    for (name, cause) in [("=cmd()", "cannot name a column"), ("utc", "of their own")] {
        desk.write("bad.rhai", format!("record({name:?}, 1);"));
        desk.refuse(&["run", "site.usda", "--script", "bad.rhai"], cause);
    }
    Ok(())
}

#[test]
fn a_failed_snapshot_lists_every_difference_the_time_and_the_dead_motors() {
    let desk = Desk::new();
    let rover = "def Xform \"Rover\" (references = @perilune://scenes/assets/rover.usda@) {\nbool perilune:onGround = 1\n}";
    desk.write("turn.usda", SITE.replace("INSIDE", rover));
    desk.write("turn.rhai", r#"drive("/Site/Rover", 0.5, 10); wait(4); assert_snapshot("end", pose("/Site/Rover/Chassis"), 1e-4);"#);
    desk.succeed(&["test", "--bless"]);

    let dead = ["Front", "Middle", "Rear"]
        .map(|end| format!("over \"Wheel{end}Right\" {{\nfloat drive:angular:physics:maxForce = 0\n}}\n"));
    desk.write(
        "turn.usda",
        SITE.replace(
            "INSIDE",
            &rover.replace("= 1\n", &format!("= 1\nover \"Joints\" {{\n{}}}\n", dead.concat())),
        ),
    );
    let ran = desk.attempt(&["test"]);
    let said = [ran.stdout, ran.stderr].concat();
    let parts = [
        "angular_velocity_dps",
        "position_m",
        "at 4.00 s",
        "/Site/Rover/Chassis is at",
        "asked for 0.50 m/s",
        "WheelMiddleRight is saturated at 0.0 N m",
    ];
    assert!(
        ran.status == Some(1)
            && parts.iter().all(|part| said.contains(part))
            && !said.contains("Left is saturated"),
        "{said}"
    );
}
