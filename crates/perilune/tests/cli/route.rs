//! `route`, held to closed forms, to `sky`, and to runs of the files that it writes.

mod refusals;

use glam::DVec2;
use perilune::frames::LatLon;
use serde_json::{Value, json};

use super::*;
use crate::polar_dem::{PolarDem, hills_m, up_at};

/// 30 km from the south pole, toward the Earth. At [`NOON`] the Sun is 2.4 degrees up, beyond the Earth's side.
const PLAIN: PolarDem = PolarDem { centre_m: DVec2::new(0.0, 30_000.0), side: 81, pixel_m: 10.0 };
const NOON: &str = "2027-10-15T12:00:00Z";
const MAST: &str = r#"def Xform "Mast" {
    bool perilune:probe = 1
    double3 xformOp:translate = (0, 2, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"#;
const POWER: &str = r#"def Xform "Panel" {
    double perilune:panel:area = 1
    double perilune:panel:efficiency = 0.2
    token perilune:panel:tracking = "sun"
    double3 xformOp:translate = (0, 2, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Scope "Battery" {
    double perilune:battery:capacityWh = 2000
    double perilune:battery:charge = 0.5
}
def Scope "Avionics" {
    double perilune:load:power = 70
}
def Scope "Drill" {
    double perilune:load:power = 300
    bool perilune:load:on = 0
}
def Xform "Drive" {
    double perilune:load:power = 600
    bool perilune:load:whileMoving = 1
}"#;

/// The place so many metres right and up of the plain's middle.
fn place(x_m: f64, y_m: f64) -> LatLon {
    LatLon::from_direction(up_at(PLAIN.centre_m + DVec2::new(x_m, y_m)))
}

fn at(x_m: f64, y_m: f64) -> String {
    format!("{},{}", place(x_m, y_m).latitude_deg, place(x_m, y_m).longitude_deg)
}

/// A rover 300 m left of the plain's middle, on ground whose heights are given about that middle.
fn desk_with(parts: &str, height_m: impl Fn(DVec2) -> f64) -> Desk {
    let (desk, LatLon { latitude_deg, longitude_deg }) = (Desk::new(), place(-300.0, 0.0));
    PLAIN.write(desk.0.path(), "dem", |point_m| height_m(point_m - PLAIN.centre_m));
    let site = format!(
        "double perilune:site:latitude = {latitude_deg}\ndouble perilune:site:longitude = {longitude_deg}\n\
         string perilune:clock:epoch = \"{NOON}\"\ntoken perilune:terrain:base = \"sphere\"\nasset[] perilune:terrain:dems = [@dem.lbl@]"
    );
    let rover = format!("def Xform \"Rover\" {{\nbool perilune:onGround = 1\n{MAST}\n{parts}\n}}");
    desk.write(
        "site.usda",
        format!("#usda 1.0\n(\nmetersPerUnit = 1\n)\ndef Xform \"Site\" {{\n{site}\n{rover}\n}}\n"),
    );
    desk
}

/// A command that plans to `to`, at 0.1 m/s and within three days unless `flags` say otherwise.
fn command(to: &str, flags: &str) -> String {
    let defaults =
        [("--speed", "0.1"), ("--duration", "3d"), ("--vehicle", "/Site/Rover"), ("--out", "route.geojson")];
    let unsaid = defaults
        .iter()
        .filter(|(flag, _)| !flags.contains(flag))
        .map(|(flag, value)| format!("{flag} {value} "));
    format!("route site.usda --to {to} {}{flags}", unsaid.collect::<String>())
}

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}

/// The itinerary's columns, and the hours and metres of the whole.
fn plan(desk: &Desk, to: &str, flags: &str) -> TestResult<(String, f64, f64)> {
    let itinerary = desk.succeed(&words(&command(to, flags)));
    let table = columns(&itinerary)?;
    Ok((itinerary, table["duration_s"].iter().sum::<f64>() / 3600.0, table["distance_m"].iter().sum()))
}

/// The telemetry of a run of the route.
fn drive(desk: &Desk, hours: f64) -> TestResult<BTreeMap<String, Vec<f64>>> {
    let flags = format!("--duration {}s --every 1min --telemetry rows.csv", (hours * 60.0).ceil() * 60.0);
    desk.succeed(&words(&format!(
        "run site.usda --set /Site/Rover.perilune:route:file=route.geojson {flags}"
    )));
    columns(&desk.read("rows.csv"))
}

fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

fn corners(desk: &Desk) -> TestResult<usize> {
    let file: Value = serde_json::from_str(&desk.read("route.geojson"))?;
    Ok(file["features"][0]["geometry"]["coordinates"].as_array().ok_or("no line")?.len())
}

fn polygon(desk: &Desk, name: &str, corners_m: &[(f64, f64)]) {
    let ring: Vec<_> =
        corners_m.iter().map(|&(x, y)| [place(x, y).longitude_deg, place(x, y).latitude_deg]).collect();
    desk.write(name, json!({ "type": "Polygon", "coordinates": [ring] }).to_string());
}

/// A cone 40 m high and 100 m across, 300 m sunward of the plain's middle.
fn peak_m(point_m: DVec2) -> f64 {
    (40.0 - 0.8 * point_m.distance(DVec2::new(0.0, 300.0))).max(0.0)
}

#[test]
fn over_open_ground_it_drives_one_straight_leg_that_a_run_follows() -> TestResult {
    let desk = desk_with("", |_| 0.0);
    let (_, hours, metres) = plan(&desk, &at(303.0, 171.0), "--itinerary steps.csv")?;
    let straight_m = DVec2::new(603.0, 171.0).length();
    assert!(
        (metres - straight_m).abs() < 0.1 && (hours * 360.0 - straight_m).abs() < 0.1,
        "{metres} m, {hours} h"
    );
    assert_eq!((corners(&desk)?, desk.read("steps.csv").lines().count()), (2, 3));
    let (rows, end) = (drive(&desk, hours)?, place(303.0, 171.0));
    for (column, wanted_deg) in [("latitude_deg", end.latitude_deg), ("longitude_deg", end.longitude_deg)] {
        assert!(
            rows[&format!("/Site/Rover.{column}")]
                .last()
                .is_some_and(|last| (last - wanted_deg).abs() < 1e-6)
        );
    }
    Ok(())
}

#[test]
fn it_goes_round_steep_ground_and_keep_out_areas_by_a_taut_line() -> TestResult {
    // Each ends 200 m up the plain, and its pixels a little farther.
    let wall = desk_with("", |point_m| if point_m.x.abs() < 15.0 && point_m.y < 185.0 { 20.0 } else { 0.0 });
    let fence = desk_with("", |_| 0.0);
    polygon(&fence, "fence.geojson", &[(-20.0, -900.0), (20.0, -900.0), (20.0, 192.0), (-20.0, 192.0)]);
    for (desk, flags) in [(wall, "--max-slope 15"), (fence, "--keep-out fence.geojson")] {
        let (_, _, metres) = plan(&desk, &at(300.0, 0.0), flags)?;
        let taut_m = 2.0 * DVec2::new(275.0, 195.0).length() + 50.0;
        assert!(
            (taut_m..1.015 * taut_m).contains(&metres) && corners(&desk)? <= 5,
            "{flags}: {metres} m, not {taut_m}"
        );
    }
    Ok(())
}

#[test]
fn in_unbroken_sunlight_it_arrives_as_the_shadow_leaves_the_stop() -> TestResult {
    let (desk, stop) = (desk_with("", peak_m), at(0.0, 0.0));
    let sky = format!(
        "sky --site {stop} --mast 2 --dem dem.lbl --base sphere --epoch {NOON} --duration 3d --every 5min"
    );
    let visible = &columns(&desk.succeed(&words(&sky)))?["sun_visible"];
    let dawn_h = visible.iter().position(|share| *share > 0.0).ok_or("no dawn")? as f64 / 12.0;
    assert!(dawn_h > 3.0, "the stop is lit after {dawn_h} h");
    let (itinerary, hours, _) = plan(&desk, &stop, "--max-dark 0s")?;
    assert!(
        (dawn_h - 0.1..dawn_h + 1.0).contains(&hours) && itinerary.contains("wait"),
        "{hours} h, and dawn is at {dawn_h}"
    );
    assert!(least(&drive(&desk, hours)?["/Site/Rover/Mast.sun_visible"]) > 0.0);

    // Of three dates, the last needs no wait, and the middle one less than the first.
    let dates = desk.succeed(&words(&command(
        &stop,
        "--max-dark 0s --epochs 2027-10-15T12:00..2027-10-17T00:00 --step 12h",
    )));
    let taken_s = &columns(&dates)?["duration_s"];
    assert!(
        taken_s.len() == 4 && taken_s[0] > taken_s[1] && (least(taken_s) - 3000.0).abs() < 1.0,
        "{dates}"
    );
    assert!(dates.lines().any(|row| row.contains("chosen,3000.") || row.contains("chosen,2999.")), "{dates}");
    Ok(())
}

#[test]
fn the_last_start_date_is_tried_though_a_day_of_utc_is_a_little_short() -> TestResult {
    let dates = desk_with("", |_| 0.0)
        .succeed(&words(&command(&at(0.0, 0.0), "--epochs 2028-06-10..2028-06-24 --step 7d")));
    assert_eq!(columns(&dates)?["duration_s"].len(), 3, "{dates}");
    Ok(())
}

#[test]
fn it_waits_for_just_the_charge_that_the_drive_and_the_stay_take() -> TestResult {
    let desk = desk_with(POWER, |_| 0.0);
    let sky = format!("sky --site {} --mast 2 --base sphere --epoch {NOON}", at(0.0, 0.0));
    let sun_w = 0.2
        * 1361.0
        * (149_597_870_700.0 / columns(&desk.succeed(&words(&sky)))?["sun_distance_m"][0]).powi(2);
    let (itinerary, hours, metres) =
        plan(&desk, &at(300.0, 0.0), "--min-charge 0.4 --stay 2h --stay-load Drill --return")?;
    // The battery may fall by 200 Wh, and the Sun must make up the rest.
    let balance_h = (600.0 * 1200.0 / 360.0 + 300.0 * 2.0 - 200.0) / (sun_w - 70.0);
    assert!(
        (0.999 * balance_h..1.04 * balance_h).contains(&hours) && metres < 1215.0,
        "{hours} h, not {balance_h}\n{itinerary}"
    );
    let rows = drive(&desk, hours)?;
    assert!((0.4..0.42).contains(&least(&rows["/Site/Rover/Battery.charge"])));
    assert!(
        rows["/Site/Rover/Drill.load_wh"].last().is_some_and(|drawn_wh| (600.0..700.0).contains(drawn_wh))
    );
    Ok(())
}

#[test]
fn the_shortest_route_waits_for_the_light_that_the_quickest_goes_round() -> TestResult {
    // The cone's shadow, which ends 270 m from it, lies across the way at first.
    let desk = desk_with("", |point_m| peak_m(point_m + DVec2::Y * 150.0).min(13.5));
    let [quickest, shortest] = ["time", "distance"]
        .map(|what| plan(&desk, &at(300.0, 0.0), &format!("--max-dark 0s --duration 7d --minimise {what}")));
    let ((_, quick_h, long_m), (_, slow_h, short_m)) = (quickest?, shortest?);
    assert!(
        short_m < 606.0 && long_m > 620.0 && quick_h < 3.0 && slow_h > 24.0,
        "{long_m} m in {quick_h} h; {short_m} m in {slow_h} h"
    );
    Ok(())
}

#[test]
fn it_drives_only_once_the_earth_has_risen() -> TestResult {
    let (desk, start) = (desk_with("", |_| 0.0), "--epoch 2027-10-06");
    let sky =
        format!("sky --site {} --mast 2 --base sphere {start} --duration 20d --every 30min", at(0.0, 0.0));
    let rise_h = columns(&desk.succeed(&words(&sky)))?["earth_visible"]
        .iter()
        .position(|share| *share > 0.0)
        .ok_or("no rise")? as f64
        / 2.0;
    let (_, hours, _) = plan(&desk, &at(-200.0, 0.0), &format!("--need-earth {start} --duration 20d"))?;
    assert!(
        rise_h > 24.0 && (rise_h - 0.5..rise_h + 4.0).contains(&hours),
        "{hours} h, and the Earth rises after {rise_h}"
    );
    let ran =
        desk.attempt(&words(&command(&at(-200.0, 0.0), &format!("--need-earth {start} --duration 1d"))));
    assert!(ran.status == Some(1) && ran.stderr.contains("the Earth view binds"), "{}", ran.stderr);
    Ok(())
}

#[test]
fn among_hills_it_keeps_its_rules_and_is_the_same_on_any_number_of_threads() -> TestResult {
    let desk =
        desk_with(POWER, |point_m| 0.5 * hills_m(point_m, 500.0) + 2.0 * peak_m(point_m + DVec2::X * 150.0));
    let files = [1, 3].map(|threads| {
        let flags = format!(
            "--to {} --max-dark 2h --min-charge 0.3 --max-slope 7 --report route.html --threads {threads}",
            at(0.0, 300.0)
        );
        plan(&desk, &at(300.0, -100.0), &flags).map(|(_, hours, _)| (desk.read("route.geojson"), hours))
    });
    let [one, three] = files;
    let ((file, hours), three) = (one?, three?);
    assert_eq!(file, three.0);
    let rows = drive(&desk, hours)?;
    let nights = rows["/Site/Rover/Mast.sun_visible"].split(|share| *share > 0.0).map(<[f64]>::len);
    let (night_min, charge) = (nights.max().unwrap_or(0), least(&rows["/Site/Rover/Battery.charge"]));
    assert!(
        (1..=121).contains(&night_min) && charge >= 0.3,
        "{night_min} min of night, a charge of {charge}"
    );
    let page = desk.read("route.html");
    assert!(
        ["data:image/jpeg", "stop 2, 10-1", "Lowest charge", "permanent shadow", "Slope along"]
            .iter()
            .all(|part| page.contains(part))
    );
    Ok(())
}

#[test]
fn a_scene_may_name_the_route_that_is_to_be_planned() -> TestResult {
    let desk =
        desk_with("asset perilune:route:file = @route.geojson@\ndouble perilune:route:speed = 0.2", |_| 0.0);
    for _ in 0..2 {
        let itinerary = desk.succeed(&words(&format!(
            "route site.usda --vehicle /Site/Rover --to {} --duration 1d --out route.geojson",
            at(0.0, 0.0)
        )));
        assert!((columns(&itinerary)?["duration_s"][0] - 1500.0).abs() < 1.0, "{itinerary}");
    }
    Ok(())
}
