//! `run --track`, and the report's map of the same paths.

use perilune::{Epoch, frames::MOON_RADIUS_M};
use serde_json::Value;

use crate::{Desk, TestResult, root};

/// A cart that goes 30 m east in 10 s, stands for 20 s, and goes 40 m north in 10 s.
fn cart(latitude_deg: f64, longitude_deg: f64) -> Desk {
    let desk = Desk::new();
    desk.write(
        "a.usda",
        format!(
            r#"#usda 1.0
            (metersPerUnit = 1
            timeCodesPerSecond = 1)
            def Xform "Site" {{
                double perilune:site:latitude = {latitude_deg}
                double perilune:site:longitude = {longitude_deg}
                string perilune:clock:epoch = "2027-03-20T00:00:00Z"
                token perilune:terrain:base = "sphere"
                def Xform "Cart" {{
                    double3 xformOp:translate.timeSamples = {{ 0: (0, 2, 0), 10: (30, 2, 0), 30: (30, 2, 0), 40: (30, 2, -40) }}
                    uniform token[] xformOpOrder = ["xformOp:translate"]
                }}
            }}"#
        ),
    );
    desk
}

/// The only line of a track: its properties, and each point's seconds, metres east and north, and height.
fn line(desk: &Desk, start: &str, longitude_deg: f64) -> TestResult<(Value, Vec<[f64; 4]>)> {
    let file: Value = serde_json::from_str(&desk.read("t.geojson"))?;
    assert_eq!(file["crs"]["properties"]["name"], "urn:ogc:def:crs:IAU_2015::30100");
    let [feature] = &file["features"].as_array().ok_or("no features")?[..] else { panic!("{file}") };
    assert_eq!((&feature["type"], &feature["geometry"]["type"]), (&"Feature".into(), &"LineString".into()));
    let positions: Vec<[f64; 3]> = serde_json::from_value(feature["geometry"]["coordinates"].clone())?;
    let times: Vec<String> = serde_json::from_value(feature["properties"]["coordTimes"].clone())?;
    assert_eq!(times.len(), positions.len());
    let mut points = Vec::new();
    for ([east_deg, north_deg, height_m], time) in positions.into_iter().zip(times) {
        let [east_m, north_m] =
            [east_deg - longitude_deg, north_deg].map(|deg| deg.to_radians() * MOON_RADIUS_M);
        points.push([time.parse::<Epoch>()?.since_s(start.parse()?), east_m, north_m, height_m]);
    }
    Ok((feature["properties"].clone(), points))
}

#[test]
fn a_track_keeps_corners_and_halts_and_is_unbroken_across_longitude_180() -> TestResult {
    for longitude_deg in [-20.0, 179.9995] {
        let desk = cart(0.0, longitude_deg);
        desk.succeed(&["run", "a.usda", "--duration", "35s", "--track", "t.geojson"]);
        let (properties, points) = line(&desk, "2027-03-20", longitude_deg)?;
        let expected =
            [[0.0, 0.0, 0.0, 2.0], [10.0, 30.0, 0.0, 2.0], [30.0, 30.0, 0.0, 2.0], [35.0, 30.0, 20.0, 2.0]];
        let errors = points.as_flattened().iter().zip(expected.as_flattened()).map(|(a, b)| (a - b).abs());
        assert!(points.len() == 4 && errors.fold(0.0, f64::max) < 0.01, "{points:?}");
        assert_eq!(properties["prim"], "/Site/Cart");
        assert_eq!(properties["length_m"].as_f64().map(f64::round), Some(50.0));
    }
    Ok(())
}

#[test]
fn a_wheeled_vehicle_has_one_line_that_ends_where_its_telemetry_does() -> TestResult {
    let (desk, scene) = (Desk::new(), root().join("tests/scenes/physics/skid_steering.usda"));
    desk.write("a.rhai", r#"drive("/Site/Cart", 0.5, 0); wait(6);"#);
    let flags = "--site 0,0 --epoch 2027-03-20 --script a.rhai --track t.geojson --telemetry t.csv";
    desk.succeed(&Vec::from_iter(["run", &scene.to_string_lossy()].into_iter().chain(flags.split(' '))));
    let ((properties, points), table) =
        (line(&desk, "2027-03-20", 0.0)?, crate::columns(&desk.read("t.csv"))?);
    assert_eq!(properties["prim"], "/Site/Cart/Hull");
    let ([_, east_m, north_m, _], last) = (points[points.len() - 1], |name: &str| table[name][6]);
    assert!(east_m.hypot(north_m) > 2.0, "{points:?}");
    assert!((east_m - last("/Site/Cart/Hull.x_m")).hypot(north_m + last("/Site/Cart/Hull.z_m")) < 0.02);
    Ok(())
}

/// 200 m east in 2,000 s, a halt of an hour, and 100 m north in 1,000 s, all within a few ticks.
#[test]
fn a_route_s_track_events_and_rules_are_the_same_at_any_rate_and_its_track_can_be_followed() -> TestResult {
    let (desk, degree_m) = (cart(0.0, 0.0), MOON_RADIUS_M.to_radians());
    let (east_deg, north_deg) = (200.0 / degree_m, 100.0 / degree_m);
    desk.write(
        "r.csv",
        format!("name,lat,lon,speed,halt\nA,0,0,0.1,\nB,0,{east_deg},,1h\nC,{north_deg},{east_deg},,\n"),
    );
    desk.write(
        "a.usda",
        String::from_iter(desk.read("a.usda").split_inclusive('\n').filter(|line| !line.contains("xformOp"))),
    );
    let run = |route: &str, rate: u32| {
        let flags = format!(
            "run a.usda --duration 2h --rate {rate} --set /Site/Cart.perilune:route:file={route} \
             --track t.geojson --events e.csv --limit /Site/Cart.odometer_m<250"
        );
        let ran = desk.attempt(&Vec::from_iter(flags.split_whitespace()));
        assert_eq!(ran.status, Some(1), "{}", ran.stderr);
        [desk.read("t.geojson"), desk.read("e.csv")]
    };
    let (slow, fast) = (run("r.csv", 1), run("r.csv", 100_000));
    assert_eq!(slow, fast);
    let events: Vec<_> =
        fast[1].lines().skip(1).map(|row| row.split(',').nth(3).unwrap_or_default()).collect();
    assert_eq!(events, ["sets out", "halt", "halt ends", "limit broken", "arrives"]);
    let times_s = &crate::columns(&fast[1])?["et_s"];
    assert!(
        times_s.iter().zip([0.0, 2000.0, 5600.0, 6100.0, 6600.0]).all(|(at_s, right_s)| (at_s
            - times_s[0]
            - right_s)
            .abs()
            < 0.01),
        "{times_s:?}"
    );

    let corners = [
        [0.0; 4],
        [2000.0, 200.0, 0.0, 0.0],
        [5600.0, 200.0, 0.0, 0.0],
        [6600.0, 200.0, 100.0, 0.0],
        [7200.0, 200.0, 100.0, 0.0],
    ];
    desk.write("again.geojson", &fast[0]);
    for route in ["r.csv", "again.geojson"] {
        run(route, 100_000);
        let (_, points) = line(&desk, "2027-03-20", 0.0)?;
        let errors = points.as_flattened().iter().zip(corners.as_flattened()).map(|(a, b)| (a - b).abs());
        assert!(points.len() == 5 && errors.fold(0.0, f64::max) < 0.01, "{route}: {points:?}");
    }
    Ok(())
}

#[test]
fn a_track_needs_a_site_and_says_when_it_is_empty() {
    let desk = Desk::new();
    desk.write("plain.usda", "#usda 1.0\ndef Xform \"Box\" {}\n");
    desk.refuse(&["run", "plain.usda", "--duration", "1s", "--track", "t.geojson"], "--track needs a site");
    let ran = desk.attempt(&["run", "builtin:apollo11", "--duration", "1s", "--track", "t.geojson"]);
    assert!(ran.status == Some(0) && ran.stderr.contains("--track is empty"), "{}", ran.stderr);
}

/// At longitude 90 east, north runs to the right of a south polar map, and east runs down it.
#[test]
fn the_report_s_traverse_is_turned_as_the_maps_of_its_dem_are() -> TestResult {
    let desk = cart(-89.0, 90.0);
    let dem =
        crate::polar_dem::PolarDem { centre_m: glam::DVec2::new(30_324.0, 0.0), side: 16, pixel_m: 100.0 };
    let dem = dem.write(&desk.path(""), "slope", |at_m| at_m.y / 100.0);
    desk.succeed(&[
        "run",
        "a.usda",
        "--duration",
        "40s",
        "--dem",
        &dem.to_string_lossy(),
        "--report",
        "r.html",
    ]);
    let page = desk.read("r.html");
    assert!(page.contains("44) rotate(90.0)"));
    let end = |class: &str| -> TestResult<glam::DVec2> {
        let (_, rest) = page.split_once(&format!("<circle class=\"{class}\" cx=\"")).ok_or("no circle")?;
        let parts: Vec<_> = rest.splitn(4, '"').collect();
        Ok(glam::DVec2::new(parts[0].parse()?, parts[2].parse()?))
    };
    let (start, end) = (end("start")?, end("end")?);
    assert!((end - start).normalize().distance(glam::DVec2::new(0.8, 0.6)) < 0.01, "{start} {end}");
    assert!((start + end).distance(glam::DVec2::splat(640.0)) < 1.0, "the ground is centred on the path");
    Ok(())
}
