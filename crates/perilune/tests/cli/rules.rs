//! Flight rules, least and greatest values, and the table of events.

use std::collections::BTreeMap;

use perilune::{
    Epoch,
    jobs::{Monitor, RunJob, Summary, scene_asset, script_asset},
};

use crate::{Desk, TestResult, columns};

/// It is night at this epoch, and the Sun rises a week later.
const NIGHT: &str = "2027-03-08T00:00:00Z";
const HALF_FULL: &str = "/Site/Rover/Battery.charge>0.5";
const HOUR_S: f64 = 3600.0;

/// At the middle of the near side, on the smooth Moon.
fn scene(prims: &str) -> String {
    format!(
        r#"#usda 1.0
        (metersPerUnit = 1
        upAxis = "Y")
        def Xform "Site" {{
            double perilune:site:latitude = 0
            double perilune:site:longitude = 0
            string perilune:clock:epoch = "{NIGHT}"
            token perilune:terrain:base = "sphere"
            {prims}
        }}"#
    )
}

/// 1,500 Wh last its 100 W for 15 hours.
fn rover(attributes: &str) -> Desk {
    let desk = Desk::new();
    let prims = format!(
        r#"def Xform "Rover" {{
            {attributes}
            def Xform "Mast" {{
                bool perilune:probe = 1
                bool perilune:antenna = 1
                double perilune:panel:area = 1
                double perilune:panel:efficiency = 0.3
                token perilune:panel:tracking = "sun"
                double3 xformOp:translate = (0, 2, 0)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }}
            def Scope "Battery" {{
                double perilune:battery:capacityWh = 1500
            }}
            def Scope "Avionics" {{
                double perilune:load:power = 100
            }}
        }}"#
    );
    desk.write("a.usda", scene(&prims));
    desk
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn rows(text: &str) -> TestResult<Vec<BTreeMap<String, String>>> {
    Ok(csv::Reader::from_reader(text.as_bytes()).deserialize().collect::<Result<_, _>>()?)
}

fn summary(desk: &Desk, limits: &[&str], change: impl FnOnce(&mut RunJob)) -> TestResult<Summary> {
    let mut job = RunJob::new(scene_asset(desk.path("a.usda"))?);
    job.limits = limits.iter().map(|limit| limit.parse()).collect::<Result<_, _>>()?;
    job.script = desk.path("a.rhai").exists().then(|| script_asset(desk.path("a.rhai"))).transpose()?;
    change(&mut job);
    Ok(job.run(&Monitor::default())?.summary)
}

fn range(summary: &Summary, column: &str) -> [f64; 2] {
    let range = summary.ranges.iter().find(|range| range.column == column).expect(column);
    [range.least, range.greatest]
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[test]
fn a_broken_rule_fails_the_run_with_the_same_events_at_any_rate_and_any_rows() -> TestResult {
    let desk = rover("");
    let kept = desk.succeed(&words(&format!("run a.usda --duration 6h --limit {HALF_FULL}")));
    assert!(kept.contains(&format!("kept    {HALF_FULL}, margin 0.1\n")), "{kept}");

    let limit = "/Site/Rover/Battery.charge>0.4321";
    let outputs =
        ["", "--rate 100000", "--every 7min --telemetry t.csv", "--rate 77 --report r.html"].map(|flags| {
            let ran = desk.attempt(&words(&format!(
                "run a.usda --duration 12h --limit {limit} --events e.csv {flags}"
            )));
            assert!(
                ran.status == Some(1) && ran.stderr.contains("was broken at 2027-03-08T08:31:0"),
                "{}",
                ran.stderr
            );
            let (_, findings) = ran.stdout.split_once("world time").expect("a summary");
            (findings.to_owned(), desk.read("e.csv"))
        });
    assert!(outputs.iter().all(|output| *output == outputs[0]), "{outputs:#?}");
    assert!(outputs[0].0.contains(&format!("BROKEN  {limit}, margin -0.2321")), "{}", outputs[0].0);
    assert!(desk.read("r.html").contains("charge&gt;0.4321 broken after"));
    let events = rows(&outputs[0].1)?;
    let broken = events.last().ok_or("no events")?;
    assert_eq!(
        ["prim", "event", "detail"].map(|name| &broken[name]),
        ["/Site/Rover/Battery", "limit broken", limit]
    );
    assert_near(
        broken["et_s"].parse::<f64>()? - NIGHT.parse::<Epoch>()?.et_s(),
        (1.0 - 0.4321) * 15.0 * HOUR_S,
        0.01,
    );
    Ok(())
}

#[test]
fn rules_and_questions_change_no_row_and_questions_change_no_summary() {
    let desk = rover("");
    let script = |question: &str| {
        format!(
            r#"for hour in 0..30 {{ wait_for("1234s"); {question} wait_for("2366s");
               command("SetLoad", #{{ path: "/Site/Rover/Avionics", on: hour % 2 == 0 }}); }}"#
        )
    };
    desk.write("quiet.rhai", script(""));
    desk.write("asking.rhai", script(r#"signal("/Site/Rover/Mast.power_w");"#));
    let limits = "--limit /Site/Rover/Mast.power_w<200 --limit /Site/Rover/Avionics.load_w<50";
    let [plain, ruled, asked] =
        [("quiet", ""), ("quiet", limits), ("asking", limits)].map(|(name, limits)| {
            let flags =
                format!("--epoch 2027-03-14T12:00 --rate 60 --every 1000s --telemetry t.csv {limits}");
            (
                desk.attempt(&words(&format!("run a.usda --script {name}.rhai {flags}"))).stdout,
                desk.read("t.csv"),
            )
        });
    assert_eq!(ruled.0.matches("BROKEN").count(), 2, "{}", ruled.0);
    assert!(plain.1 == ruled.1 && ruled == asked);
}

#[test]
fn a_rule_on_sunlight_is_restored_at_the_sunrise_that_root_finding_gives() -> TestResult {
    let desk = rover("");
    let ran = desk
        .attempt(&words("run a.usda --duration 8d --limit /Site/Rover/Mast.sun_visible>0 --events e.csv"));
    assert_eq!(ran.status, Some(1));
    let events = rows(&desk.read("e.csv"))?;
    let time_s = |name: &str| -> TestResult<f64> {
        Ok(events.iter().find(|row| row["event"] == name).ok_or(name)?["et_s"].parse()?)
    };
    assert_eq!(time_s("limit broken")?, NIGHT.parse::<Epoch>()?.et_s());
    assert_near(time_s("limit restored")?, time_s("sunrise")?, 1.0);
    assert_near(time_s("empty")? - time_s("contact")?, 15.0 * HOUR_S, 0.01);
    assert!(time_s("recharging")? > time_s("sunrise")? && time_s("contact ends").is_err());
    assert!(columns(&desk.read("e.csv"))?["et_s"].is_sorted());
    Ok(())
}

#[test]
fn a_dip_of_the_charge_between_two_looks_is_found() -> TestResult {
    let desk = rover("");
    let at_dawn = |job: &mut RunJob| {
        job.options.epoch = "2027-03-15T00:00".parse().ok();
        job.options.duration_s = Some(24.0 * HOUR_S);
    };
    let lowest =
        summary(&desk, &[], at_dawn)?.figure("/Site/Rover/Battery", "lowest_charge").ok_or("no figure")?;
    let limits = [1e-9, -1e-9].map(|beyond| format!("/Site/Rover/Battery.charge>{}", lowest + beyond));
    let found = summary(&desk, &[&limits[0], &limits[1]], at_dawn)?;
    assert!(lowest > 0.0 && lowest < 0.99, "{lowest}");
    assert_eq!(range(&found, "/Site/Rover/Battery.charge"), [lowest, 1.0]);
    let ([breach], []) = (&found.rules[0].breaches[..], &found.rules[1].breaches[..]) else {
        panic!("{found}")
    };
    assert!(breach.end_s.is_some_and(|end_s| end_s - breach.start_s < 10.0), "{breach:?}");
    Ok(())
}

#[test]
fn a_load_that_is_on_for_two_seconds_breaks_its_rule_for_two_seconds() -> TestResult {
    let desk = rover("");
    let set =
        |watts| format!(r#"command("SetLoad", #{{ path: "/Site/Rover/Avionics", power_w: {watts} }});"#);
    desk.write("a.rhai", format!("wait(1000); {} wait(2); {} wait(1000);", set(400), set(100)));
    let found = summary(&desk, &["/Site/Rover/Avionics.load_w<=100"], |_| {})?;
    let [breach] = found.rules[0].breaches[..] else { panic!("{found}") };
    assert_near(breach.start_s, 1000.0, 0.01);
    assert_near(breach.end_s.ok_or("no end")?, 1002.0, 0.01);
    assert_eq!(
        (found.rules[0].margin, range(&found, "/Site/Rover/Avionics.load_w")),
        (-300.0, [100.0, 400.0])
    );
    Ok(())
}

#[test]
fn a_thrown_ball_breaks_a_ceiling_between_the_ticks_that_ballistics_gives() -> TestResult {
    let desk = Desk::new();
    let ball = r#"def Sphere "Ball" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
        string[] perilune:limits = ["y_m < 14"]
        double radius = 0.1
        vector3f physics:velocity = (0, 4, 0)
        double3 xformOp:translate = (0, 10, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"#;
    desk.write("a.usda", scene(ball));
    let found = summary(&desk, &[], |job| job.options.duration_s = Some(4.5))?;
    let gravity_mps2: f64 = 4.9028e12 / 1_737_400.0_f64.powi(2);
    let [breach] = found.rules[0].breaches[..] else { panic!("{found}") };
    let passing_mps = (16.0 - 8.0 * gravity_mps2).sqrt();
    assert_near(breach.start_s, (4.0 - passing_mps) / gravity_mps2, 0.025);
    assert_near(breach.end_s.ok_or("no end")?, (4.0 + passing_mps) / gravity_mps2, 0.025);
    assert_near(range(&found, "/Site/Ball.y_m")[1], 10.0 + 8.0 / gravity_mps2, 0.02);
    Ok(())
}

#[test]
fn a_long_run_s_least_sunlight_is_that_of_its_eclipse() -> TestResult {
    let desk = Desk::new();
    desk.write("a.usda", scene("def Xform \"Eye\" {\nbool perilune:probe = 1\n}"));
    // The eclipse of 14 March 2025 was total from 06:26 to 07:31, which no look at 03:00 or 09:00 sees.
    let found = summary(&desk, &[], |job| {
        (job.options.epoch, job.options.duration_s) = ("2025-03-12T03:00".parse().ok(), Some(96.0 * HOUR_S));
    })?;
    assert_eq!(range(&found, "/Site/Eye.sun_visible"), [0.0, 1.0]);
    assert!(found.to_string().contains("/Site/Eye.sun_el_deg "), "{found}");
    Ok(())
}

#[test]
fn a_sweep_gives_margins_extremes_and_the_discharge_that_sizes_the_battery() -> TestResult {
    let desk = rover("");
    let sweep =
        "sweep a.usda --duration 10h --out t.csv --vary /Site/Rover/Avionics.perilune:load:power=30,100,300";
    desk.succeed(&words(sweep));
    let messages: Vec<_> = rows(&desk.read("t.csv"))?.into_iter().map(|row| row["message"].clone()).collect();
    assert_eq!(messages, ["", "", "/Site/Rover/Battery: battery empty after 5 h"]);

    assert_eq!(desk.attempt(&words(&format!("{sweep} --limit {HALF_FULL}"))).status, Some(1));
    let (table, cases) = (columns(&desk.read("t.csv"))?, rows(&desk.read("t.csv"))?);
    assert_eq!(Vec::from_iter(cases.iter().map(|case| &case["status"])), ["ok", "failed", "failed"]);
    assert!(cases[2]["message"].contains("was broken") && cases[2]["message"].contains("battery empty"));
    for (name, expected) in [
        ("margin(charge>0.5)", &[0.3, -1.0 / 6.0, -0.5][..]),
        ("first_breach_s(charge>0.5)", &[7.5 * HOUR_S, 2.5 * HOUR_S]),
        ("min(stored_wh)", &[1200.0, 500.0, 0.0]),
        ("max(stored_wh)", &[1500.0; 3]),
        ("deepest_discharge_wh", &[300.0, 1000.0, 3000.0]),
    ] {
        let found = &table[&format!("/Site/Rover/Battery.{name}")];
        assert_eq!(found.len(), expected.len(), "{name}");
        found.iter().zip(expected).for_each(|(found, expected)| assert_near(*found, *expected, 2e-3));
    }

    desk.succeed(&words(&format!("{sweep} --shard 1/2")));
    desk.refuse(&words(&format!("{sweep} --limit {HALF_FULL}")), "other inputs (flags)");
    Ok(())
}

#[test]
fn a_battery_of_the_deepest_discharge_just_lasts_the_night() -> TestResult {
    let desk = rover("");
    let with_capacity = |capacity_wh: f64| {
        summary(&desk, &[], |job| {
            let set = format!("/Site/Rover/Battery.perilune:battery:capacityWh={capacity_wh}");
            job.options.scene.overrides.extend(set.parse());
            (job.options.epoch, job.options.duration_s) = ("2027-03-13".parse().ok(), Some(72.0 * HOUR_S));
        })
    };
    let figure = |summary: &Summary, name| summary.figure("/Site/Rover/Battery", name).expect(name);
    let needed_wh = figure(&with_capacity(1500.0)?, "deepest_discharge_wh");
    assert_near(figure(&with_capacity(needed_wh + 1.0)?, "lowest_charge") * (needed_wh + 1.0), 1.0, 1e-6);
    assert_near(figure(&with_capacity(needed_wh - 1.0)?, "unmet_wh"), 1.0, 1e-6);
    Ok(())
}

#[test]
fn a_test_is_held_to_the_rules_of_its_scene_its_header_and_the_flag() {
    let desk = rover(r#"string[] perilune:limits = ["Battery.charge > 0.5"]"#);
    let outcome = |header: &str, hours: u32, flags: &str| {
        desk.write("a.rhai", format!("{header}\nwait_for(\"{hours}h\");"));
        let ran = desk.attempt(&words(&format!("test a.rhai {flags}")));
        (ran.status, ran.stdout.contains("was broken"))
    };
    assert_eq!(outcome("", 7, ""), (Some(0), false));
    assert_eq!(outcome("", 8, ""), (Some(1), true));
    assert_eq!(outcome("//! expect-breach: charge > 0.5", 8, ""), (Some(0), false));
    assert_eq!(outcome("//! expect-breach: charge > 0.5", 7, ""), (Some(1), false));
    assert_eq!(outcome("//! limit: /Site/Rover/Avionics.load_wh<650", 7, ""), (Some(1), true));
    assert_eq!(outcome("", 7, "--limit /Site/Rover/Avionics.load_wh<650"), (Some(1), true));
}

#[test]
fn a_bad_rule_is_refused_with_its_cause() {
    let desk = rover("");
    let nearest = "did you mean `/Site/Rover/Battery.charge`?";
    for (limit, cause) in [
        ("/Site/Rover/Batery.charge>0.5", nearest),
        ("charge>0.5", nearest),
        ("/Site/Rover/Battery.charge", "with the quotes in a shell"),
        ("/Site/Rover/Battery.charge>50%", "0.3 for a share"),
        ("/Site/Rover/Battery.charge>nan", "does not end in a number"),
        ("0.2</Site/Rover/Battery.charge<0.9", "two comparisons"),
        ("0.2</Site/Rover/Battery.charge", "does not begin with a column"),
    ] {
        desk.refuse(&["run", "a.usda", "--duration", "1h", "--limit", limit], cause);
    }
    desk.refuse(&words("sweep a.usda --duration 1h --epochs 2027-01-01..2027-01-03 --out t.csv --limit /Site/Rover/Battery.chrage>0"), nearest);
    let authored = "run a.usda --duration 1h --set /Site/Rover/Battery.perilune:limits=chrage>0.5";
    desk.refuse(&words(authored), "a.usda: /Site/Rover/Battery.perilune:limits: the rule");
    desk.refuse(&words(authored), nearest);
    desk.refuse(&words("run a.usda --duration 1h --events a.usda"), "cannot write");
}
