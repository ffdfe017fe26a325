//! What `route` says when there is no route, or its input is bad.

use perilune::{
    Asset, Code,
    jobs::{Monitor, RouteJob},
};

use super::*;

/// The error of a command that must find no route, and write nothing.
#[track_caller]
fn why_not(desk: &Desk, to: &str, flags: &str) -> String {
    let ran = desk.attempt(&words(&command(to, flags)));
    assert!(ran.status == Some(1) && !desk.path("route.geojson").exists(), "{flags}: {}", ran.stderr);
    ran.stderr
}

/// The number that follows some words.
#[track_caller]
fn figure(text: &str, after: &str) -> f64 {
    let rest = text.split_once(after).map_or("", |(_, rest)| rest);
    rest.split([' ', '%'])
        .next()
        .and_then(|number| number.parse().ok())
        .unwrap_or_else(|| panic!("no `{after}` in {text}"))
}

#[test]
fn it_says_how_steep_the_gentlest_way_is() -> TestResult {
    let desk = desk_with("", |point_m| point_m.x.clamp(-50.0, 50.0) * 17.25_f64.to_radians().tan());
    let why = why_not(&desk, &at(300.0, 0.0), "--max-slope 15");
    assert!(
        why.contains("the slope binds")
            && (figure(&why, "crosses ") - 17.25).abs() < 0.02
            && why.contains("raise it to 17.3"),
        "{why}"
    );
    plan(&desk, &at(300.0, 0.0), "--max-slope 17.3").map(drop)
}

#[test]
fn it_says_how_low_the_best_route_runs_the_battery() {
    // With no panel, 600 m take 670 W for 100 minutes, from 2,000 Wh.
    let (desk, dark) = (desk_with(POWER, |_| 0.0), "--set /Site/Rover/Panel.perilune:panel:area=0");
    let why = why_not(
        &desk,
        &at(300.0, 0.0),
        &format!("{dark} --min-charge 0.5 --set /Site/Rover/Battery.perilune:battery:charge=1"),
    );
    assert!(why.contains("the charge binds") && (figure(&why, "falls to ") - 43.9).abs() < 0.3, "{why}");
    assert!((figure(&why, "no nearer than ") - 63.0).abs() < 12.0, "{why}");
    let why = why_not(&desk, &at(300.0, 0.0), dark);
    assert!((figure(&why, "and is ") - 123.0).abs() < 4.0, "{why}");
}

#[test]
fn it_says_when_darkness_time_or_a_keep_out_area_binds() {
    let desk = desk_with("", peak_m);
    // The stop is under 10 m inside the shadow, which is 100 s of driving, and the rule holds for five minutes more.
    let why = why_not(&desk, &at(0.0, 0.0), "--max-dark 0s --duration 2h");
    assert!(why.contains("the darkness binds") && (5.1..6.7).contains(&figure(&why, "a night of ")), "{why}");
    let why = why_not(&desk, &at(300.0, 0.0), "--duration 1h");
    assert!(why.contains("the time binds") && why.contains("600 m and takes 1.7 h"), "{why}");
    polygon(&desk, "fence.geojson", &[(100.0, -900.0), (101.0, -900.0), (101.0, 900.0), (100.0, 900.0)]);
    assert!(
        why_not(&desk, &at(300.0, 0.0), "--keep-out fence.geojson").contains("close every way to stop 1")
    );
}

#[test]
fn bad_input_is_named() {
    let (desk, stop, there) = (desk_with("", |_| 0.0), at(0.0, 0.0), place(0.0, 0.0));
    desk.write("line.geojson", r#"{"type": "LineString", "coordinates": [[0, -89], [1, -89]]}"#);
    desk.write(
        "swapped.geojson",
        r#"{"type": "Polygon", "coordinates": [[[-89, 10], [-89, 120], [-88, 120]]]}"#,
    );
    let swapped = format!("{},{}", there.longitude_deg, there.latitude_deg);
    for (to, flags, cause) in [
        (&swapped, "", "look swapped"),
        (&stop, &*format!("--to {}", at(0.0, 900.0)), "stop 2 at 88.98"),
        (&at(-300.0, 0.0), "", "already stands at"),
        (&stop, "--speed 0", "--speed is 0"),
        (&stop, "--min-charge 40", "such as 0.3 for 30%"),
        (&stop, "--min-charge 0.4", "needs a battery"),
        (&stop, "--minimise energy", "nothing in the vehicle draws power"),
        (&stop, "--vehicle /Site/Rovr", "did you mean `/Site/Rover`"),
        (&stop, "--stay 1h --stay 2h", "--stay gives 2 times"),
        (&stop, "--stay 1h --stay-load Mast", "not a load"),
        (&stop, "--keep-out line.geojson", "line.geojson: it has no polygon"),
        (&stop, "--keep-out swapped.geojson", "swapped.geojson: point 2"),
        (&stop, "--duration 22y", "to 7304d together"),
        (&stop, "--epochs 2027-01-01..2028-01-01 --step 1h", "lengthen --step to 9h"),
        (&stop, "--out site.usda", "site.usda"),
    ] {
        desk.refuse(&words(&command(to, flags)), cause);
    }
    assert!(!desk.path("route.geojson").exists());
}

#[test]
fn a_cancelled_job_writes_nothing() {
    let desk = desk_with("", |_| 0.0);
    let mut job = RouteJob::new(Asset::File(desk.path("site.usda")), "/Site/Rover", vec![place(0.0, 0.0)]);
    (job.speed_mps, job.options.duration_s, job.out) =
        (Some(0.1), Some(86_400.0), Some(desk.path("route.geojson")));
    assert!(
        job.run(&Monitor::default().cancel_when(|| true))
            .is_err_and(|problem| problem.code() == Code::Cancelled)
    );
    assert!(!desk.path("route.geojson").exists());
    assert!(
        job.run(&Monitor::default())
            .is_ok_and(|outcome| outcome.route.is_some() && outcome.outputs.len() == 1)
    );
}
