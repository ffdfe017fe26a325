//! A route on soil, held to the same rover on its wheels.

use perilune_sim::{
    MissionOptions, Simulation,
    physics::{Drive, WheelTracks},
    route::{LeaveRoute, RouteState, Traverse},
};

use super::{DEGREE_M, bodies::rover, events, load, on_the_equator};
use crate::{
    TestResult,
    power::{assert_near, part, signal},
};

const ROVER: &str = "/Site/Rover";
const MOTORS: &str = "double perilune:motor:efficiency = 0.7\ndouble perilune:motor:idlePower = 0.2\n";
/// With these, the battery holds only 1 Wh.
const WEAK: &str = "double perilune:motor:efficiency = 0.5\n";
const ROUTE: &str = "asset perilune:route:file = @way.csv@\ndouble perilune:route:speed = 0.25\n";

/// The rover on a plane that rises to the north, with a route of 100 m that way. The folder holds the DEM.
fn on_ramp(slope_deg: f64, site: &str, root: &str, rate: f64) -> TestResult<(Simulation, tempfile::TempDir)> {
    let folder = tempfile::tempdir()?;
    let height_m = |row: i32| (f64::from(32 - row) * 4.0 * slope_deg.to_radians().tan()) as f32;
    let heights: Vec<u8> = (0..65).flat_map(|row| height_m(row).to_le_bytes().repeat(65)).collect();
    std::fs::write(folder.path().join("ramp.img"), heights)?;
    let label = "PDS_VERSION_ID = PDS3\n^IMAGE = \"ramp.img\"\nOBJECT = IMAGE\nLINES = 65\nLINE_SAMPLES = 65\n\
        SAMPLE_TYPE = PC_REAL\nSAMPLE_BITS = 32\nUNIT = METER\nOFFSET = 1737400\nEND_OBJECT = IMAGE\n\
        OBJECT = IMAGE_MAP_PROJECTION\nMAP_PROJECTION_TYPE = \"EQUIRECTANGULAR\"\nA_AXIS_RADIUS = 1737.4 <KM>\n\
        CENTER_LATITUDE = 0\nCENTER_LONGITUDE = 0\nMAP_SCALE = 4 <M/PIX>\nLINE_PROJECTION_OFFSET = 32\n\
        SAMPLE_PROJECTION_OFFSET = 32\nEND_OBJECT = IMAGE_MAP_PROJECTION\nEND\n";
    let path = folder.path().join("ramp.lbl");
    std::fs::write(&path, label)?;
    let body = format!("asset[] perilune:terrain:dems = [@{}@]\n{site}\n{}", path.display(), rover(root, ""));
    let capacity = if root.contains(WEAK) { "Wh = 1" } else { "Wh = 1000" };
    let options = MissionOptions { rate: Some(rate), ..Default::default() };
    let usda = on_the_equator(&body).replace("\"sphere\"", "\"none\"").replace("Wh = 1000", capacity);
    Ok((load(&usda, &format!("lat,lon\n0,0\n{},0", 100.0 / DEGREE_M), &options)?, folder))
}

const LUNAR: &str = "token perilune:soil = \"lunar\"";

/// What the battery gives for each metre north, over so many world seconds.
fn wh_per_m(simulation: &mut Simulation, seconds: f64) -> f64 {
    let mut read = |wait_s| {
        simulation.wait(wait_s);
        ["Chassis/Battery.stored_wh", "Chassis.z_m"]
            .map(|name| signal(simulation, &format!("{ROVER}/{name}")))
    };
    let (before, after) = (read(seconds), read(seconds));
    (before[0] - after[0]) / (before[1] - after[1])
}

#[test]
fn a_metre_costs_what_it_does_on_wheels_within_a_tenth() -> TestResult {
    for (slope_deg, site) in [(0.0, LUNAR), (8.0, LUNAR), (15.0, LUNAR), (10.0, "")] {
        let (mut wheels, _dem) = on_ramp(slope_deg, site, MOTORS, 1.0)?;
        wheels.send(Drive { path: ROVER.into(), speed_mps: 0.27, turn_dps: 0.0 })?;
        let expected = wh_per_m(&mut wheels, 12.0);
        let (mut routed, _dem) = on_ramp(slope_deg, site, &format!("{MOTORS}{ROUTE}"), 100.0)?;
        assert_near(wh_per_m(&mut routed, 1.0), expected, 0.1 * expected);
        let slip = routed.query("route", vec![ROVER.into()])?["slip"].as_f64().ok_or("no slip")?;
        let speed_mps = signal(&mut wheels, "/Site/Rover/Chassis.speed_mps");
        assert_near(slip, 1.0 - speed_mps / 0.27, 0.1 * slip + 0.005);
        assert!(routed.warnings().iter().all(|warning| !warning.contains("per metre")));
    }
    Ok(())
}

#[test]
fn ground_that_it_cannot_climb_stops_it_and_a_loose_patch_stops_it_there() -> TestResult {
    let (mut steep, _dem) = on_ramp(32.0, LUNAR, &format!("{MOTORS}{ROUTE}"), 1000.0)?;
    steep.wait(1.0);
    assert_eq!(
        events(&steep),
        [("Stuck, as its wheels dig in on a slope of 32.0 degrees".to_owned(), 0.0, None)]
    );

    let patch = format!(
        "{LUNAR}\ndef Xform \"Slick\" {{\ndouble perilune:soil:radius = 10\ndouble perilune:soil:frictionAngle = 5\n{}\n}}",
        crate::at(0.0, 0.0, -60.0)
    );
    let (mut patchy, _dem) = on_ramp(12.0, &patch, &format!("{MOTORS}{ROUTE}"), 1000.0)?;
    patchy.wait(1.0);
    assert_near(signal(&mut patchy, "/Site/Rover.latitude_deg") * DEGREE_M, 50.0, 2.1);
    Ok(())
}

#[test]
fn an_empty_battery_stops_it_at_the_same_place_at_any_rate() -> TestResult {
    let mut ends_m = Vec::new();
    for rate in [100.0, 1e5] {
        let root = format!("{WEAK}{ROUTE}");
        let (mut simulation, _dem) = on_ramp(10.0, "", &root, rate)?;
        simulation.wait(2000.0 / rate);
        let epoch = simulation.clock().epoch();
        assert_eq!(part::<Traverse>(&mut simulation, ROVER).state(epoch), RouteState::Flat);
        ends_m.push(signal(&mut simulation, "/Site/Rover.odometer_m"));
    }
    // Half of 1 Wh lifts 180 kg this far along the slope, and it is stopped within a second.
    assert_near(ends_m[0], 1800.0 / (180.0 * 1.624 * 10_f64.to_radians().sin()) + 0.25, 0.1);
    assert_near(ends_m[0], ends_m[1], 1e-6);
    Ok(())
}

#[test]
fn it_leaves_the_same_tracks_at_any_rate_and_physics_goes_on_from_them() -> TestResult {
    let imprints = |simulation: &Simulation| -> Vec<_> {
        simulation.world().resource::<WheelTracks>().0.ruts().flat_map(|rut| rut.imprints.clone()).collect()
    };
    let (mut slow, _dem) = on_ramp(5.0, LUNAR, ROUTE, 100.0)?;
    let (mut fast, _dem) = on_ramp(5.0, LUNAR, ROUTE, 1e5)?;
    slow.wait(5.0);
    fast.wait(0.1);
    let sorted = |mut imprints: Vec<perilune_terrain::soil::Imprint>| {
        imprints.sort_by(|a, b| {
            a.position_m.z.total_cmp(&b.position_m.z).then(a.position_m.x.total_cmp(&b.position_m.x))
        });
        imprints
    };
    let laid = sorted(imprints(&fast));
    assert!(laid.len() > 6 * 400 && laid == sorted(imprints(&slow)));
    assert!(laid.iter().all(|imprint| (0.003..0.03).contains(&imprint.depth_m)));

    fast.send(LeaveRoute::new(ROVER))?;
    fast.wait(3.0);
    let tracks = &fast.world().resource::<WheelTracks>().0;
    assert!(fast.faults().is_empty() && tracks.ruts().all(|rut| rut.reach_m < 10.0));
    Ok(())
}
