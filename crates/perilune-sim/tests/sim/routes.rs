//! Prims on routes: where they are, what they see and draw, and what they refuse.

mod bodies;
mod soil;

use glam::DVec3;
use perilune_frames::{LatLon, MOON_RADIUS_M};
use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, SetEpoch, SimError, Simulation, Telemetry};
use perilune_sky::Epoch;

use crate::{
    TestResult, at,
    power::{assert_near, signal},
    sited,
};

const START: &str = "2027-03-20T00:00:00Z";
const DEGREE_M: f64 = MOON_RADIUS_M * std::f64::consts::PI / 180.0;

/// A mast with a probe, a panel and an antenna; a battery; and three loads.
fn cart(attributes: &str) -> String {
    format!(
        r#"def Xform "Rover" {{
            bool perilune:onGround = 1
            asset perilune:route:file = @way.csv@
            {attributes}
            def Xform "Mast" {{
                bool perilune:probe = 1
                bool perilune:antenna = 1
                double perilune:panel:area = 1
                double perilune:panel:efficiency = 0.3
                token perilune:panel:tracking = "sun"
                {}
            }}
            def Scope "Battery" {{ double perilune:battery:capacityWh = 5000 }}
            def Scope "Heater" {{ double perilune:load:power = 10 }}
            def Scope "Drill" {{
                double perilune:load:power = 100
                bool perilune:load:on = 0
            }}
            def Scope "Lamp" {{
                double perilune:load:power = 36
                bool perilune:load:whileMoving = 1
            }}
        }}"#,
        at(0.0, 2.0, 0.0)
    )
}

/// Loads a stage that has `way.csv` beside it.
fn load(usda: &str, way: &str, options: &MissionOptions) -> TestResult<Simulation> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("way.csv"), way)?;
    std::fs::write(folder.path().join("scene.usda"), usda)?;
    Ok(Simulation::new(Mission::load(&Asset::File(folder.path().join("scene.usda")), options)?)?)
}

fn run(usda: &str, way: &str, rate: f64, duration_s: f64, every_s: Option<f64>) -> TestResult<Simulation> {
    let options =
        MissionOptions { rate: Some(rate), duration_s: Some(duration_s), every_s, ..Default::default() };
    let mut simulation = load(usda, way, &options)?;
    simulation.run(|_| Ok::<(), SimError>(()))?;
    Ok(simulation)
}

fn column(simulation: &Simulation, name: &str) -> Vec<f64> {
    let telemetry = simulation.world().resource::<Telemetry>();
    let index = telemetry.columns().iter().position(|column| column == name).expect("the column");
    telemetry.rows().iter().map(|row| row.values[index]).collect()
}

/// The route's events: each label, and the seconds after the start at which it began and ended.
fn events(simulation: &Simulation) -> Vec<(String, f64, Option<f64>)> {
    let after_s = |epoch: Epoch| (epoch.since_s(simulation.mission().start) * 1e3).round() / 1e3;
    let routes = simulation.results().into_iter().filter(|result| result.kind == "Route");
    let events = routes.flat_map(|result| result.history.events);
    events.map(|event| (event.label, after_s(event.start), event.end.map(after_s))).collect()
}

/// 100 m north, an hour's drilling, and 50 m east.
fn dogleg() -> String {
    let (north, east) = (100.0 / DEGREE_M, 50.0 / DEGREE_M);
    format!(
        "name,lat,lon,halt,on,off\n,0,0,,,\nOutcrop,{north},0,1h,Drill,/Site/Rover/Heater\n,{north},{east},,,"
    )
}

fn on_the_equator(body: &str) -> String {
    sited(0.0, 0.0, START, body)
}

/// Synthetic craters near the south pole, whose shadows a mast drives in and out of.
fn among_craters(body: &str) -> String {
    let body = format!("int perilune:terrain:detailSeed = 7\n{body}");
    sited(-86.535425, 59.94397, "2027-01-11T18:00:00Z", &body).replace("\"sphere\"", "\"global\"")
}

const INTO_A_CRATER: &str = "lat,lon,halt\n-86.535425,59.94397,\n-86.5366,59.935,20min\n-86.5376,59.95,";

#[test]
fn it_keeps_to_its_speed_halts_turns_and_switches_its_loads() -> TestResult {
    let mut simulation = run(
        &on_the_equator(&cart("double perilune:route:speed = 0.1")),
        &dogleg(),
        1e5,
        6000.0,
        Some(250.0),
    )?;
    let [latitudes, longitudes, headings, odometers] =
        ["latitude_deg", "longitude_deg", "heading_deg", "odometer_m"]
            .map(|name| column(&simulation, &format!("/Site/Rover.{name}")));
    for (row, north_m, east_m, heading_deg) in
        [(2, 50.0, 0.0, 0.0), (10, 100.0, 0.0, 0.0), (19, 100.0, 15.0, 90.0), (24, 100.0, 50.0, 90.0)]
    {
        assert_near(latitudes[row] * DEGREE_M, north_m, 1e-5);
        assert_near(longitudes[row] * DEGREE_M, east_m, 1e-5);
        assert_near((headings[row] + 1.0) % 360.0 - 1.0, heading_deg, 1e-4);
        assert_near(odometers[row], north_m + east_m, 1e-5);
    }
    for (load, expected_wh) in [("Drill", 100.0), ("Heater", 10.0 * 2400.0 / 3600.0), ("Lamp", 15.0)] {
        assert_near(signal(&mut simulation, &format!("/Site/Rover/{load}.load_wh")), expected_wh, 1e-6);
    }
    let expected = [
        ("Sets out", 0.0, None),
        ("Halt at Outcrop", 1000.0, Some(4600.0)),
        ("Arrives at point 3", 5100.0, None),
    ];
    assert_eq!(
        events(&simulation),
        expected.map(|(label, start_s, end_s)| (label.to_owned(), start_s, end_s))
    );
    assert_eq!(simulation.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn no_result_depends_on_the_rate_or_the_rows() -> TestResult {
    let usda = among_craters(&cart("double perilune:route:speed = 0.02"));
    let mut outcomes = Vec::new();
    for (rate, every_s) in [(1e5, None), (1.0, Some(700.0)), (777.0, Some(61.0))] {
        let mut simulation = run(&usda, INTO_A_CRATER, rate, 7200.0, every_s)?;
        let values = ["Mast.energy_wh", "Battery.stored_wh", "Lamp.load_wh"]
            .map(|name| signal(&mut simulation, &format!("/Site/Rover/{name}")));
        let results = simulation.results().into_iter().flat_map(|result| result.history.events);
        outcomes
            .push((values, results.map(|event| (event.name, event.start.to_string())).collect::<Vec<_>>()));
    }
    assert!(outcomes[0].1.iter().any(|(name, _)| name == "sunset"), "{:?}", outcomes[0]);
    for (values, events) in &outcomes[1..] {
        values.iter().zip(outcomes[0].0).for_each(|(value, first)| assert_near(*value, first, 1e-7));
        assert_eq!(*events, outcomes[0].1);
    }
    Ok(())
}

/// The skyline on the move is interpolated between stations, and a fixed eye's is cast where it stands.
#[test]
fn a_moving_probe_sees_what_a_fixed_one_would_and_the_vehicle_leans_as_the_ground_does() -> TestResult {
    let simulation = run(
        &among_craters(&cart("double perilune:route:speed = 0.02")),
        INTO_A_CRATER,
        1e5,
        5400.0,
        Some(47.0),
    )?;
    let (mission, mut errors) = (simulation.mission(), [0.0; 2]);
    let [sun, earth, tilts] = ["/Mast.sun_visible", "/Mast.earth_visible", ".tilt_deg"]
        .map(|name| column(&simulation, &format!("/Site/Rover{name}")));
    for (index, row) in simulation.world().resource::<Telemetry>().rows().iter().enumerate() {
        let eye_m = simulation.pose_at("/Site/Rover/Mast", row.epoch)?.translation;
        let seen = mission
            .lookout(eye_m)
            .and_then(|lookout| lookout.read(&mission.ephemeris.sample(row.epoch).ok()?))
            .ok_or("no sky")?;
        errors[0] += (seen.sun_visible - sun[index]).abs() / sun.len() as f64;
        errors[1] += (seen.earth_visible - earth[index]).abs() / sun.len() as f64;

        let (pose, site) =
            (simulation.pose_at("/Site/Rover", row.epoch)?, mission.site.ok_or("no site")?.pose);
        let gaps_m = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(x, z)| {
            let (up, radius_m) = (site * pose).transform_point(DVec3::new(x, 0.0, z)).normalize_and_length();
            radius_m - MOON_RADIUS_M - mission.terrain.height_filtered(up, 0.0).unwrap_or(f64::NAN)
        });
        // Only a twist of the ground is left, which no plane can follow.
        assert_near(gaps_m[0], gaps_m[2], 0.02);
        assert_near(gaps_m[1], gaps_m[3], 0.02);
        assert_near(gaps_m.iter().sum(), 0.0, 0.02);
        assert_near(tilts[index], (pose.rotation * DVec3::Y).angle_between(DVec3::Y).to_degrees(), 0.01);
    }
    assert!(
        sun.contains(&0.0) && sun.contains(&1.0) && tilts.iter().any(|tilt_deg| *tilt_deg > 8.0),
        "the way is too easy"
    );
    assert!(errors[0] < 0.02 && errors[1] < 0.02, "{errors:?}");
    Ok(())
}

#[test]
fn setting_the_epoch_moves_it_along_its_route_and_counts_no_distance() -> TestResult {
    let way = format!("lat,lon,time\n0,0,{START}\n0,{},2027-03-21T00:00:00Z", 1000.0 / DEGREE_M);
    let mut simulation = load(&on_the_equator(&cart("")), &way, &MissionOptions::default())?;
    for (epoch, east_m) in [
        ("2027-03-20T18:00:00Z", 750.0),
        ("2027-03-25", 1000.0),
        ("2027-03-19", 0.0),
        ("2027-03-20T06:00:00Z", 250.0),
    ] {
        simulation.send(SetEpoch { epoch: epoch.to_owned() })?;
        assert_near(simulation.pose("/Site/Rover/Mast")?.pose.translation.x, east_m, 0.01);
        assert_near(signal(&mut simulation, "/Site/Rover.odometer_m"), east_m, 0.01);
    }
    simulation.wait(864.0);
    assert_near(signal(&mut simulation, "/Site/Rover.odometer_m"), 260.0, 0.01);
    assert_near(signal(&mut simulation, "/Site/Rover/Lamp.load_wh"), 8.64, 1e-6);
    Ok(())
}

#[test]
fn it_crosses_the_pole_in_a_straight_line() -> TestResult {
    let usda = sited(-89.999, 0.0, START, &cart("double perilune:route:speed = 0.1"));
    let simulation = run(&usda, "lat,lon\n-89.999,0\n-89.999,180", 100.0, 600.0, Some(100.0))?;
    let places = column(&simulation, "/Site/Rover.latitude_deg")
        .into_iter()
        .zip(column(&simulation, "/Site/Rover.longitude_deg"));
    for (row, (latitude, longitude)) in places.enumerate() {
        let point_m = LatLon::new(latitude, longitude)?.up() * MOON_RADIUS_M;
        assert_near(point_m.x, 0.001 * DEGREE_M - 10.0 * row as f64, 1e-5);
        assert_near(point_m.y, 0.0, 1e-5);
    }
    Ok(())
}

#[test]
fn what_cannot_be_followed_is_refused_and_what_is_doubtful_is_warned_of() -> TestResult {
    let (plain, speed) = ("lat,lon\n0,0\n0.001,0", "double perilune:route:speed = 1");
    let refused = [
        (cart("double perilune:route:speed = 0"), plain, "/Site/Rover: perilune:route:speed is 0"),
        (cart(""), plain, "way.csv:3: point 2: nothing says when it is reached"),
        (cart(speed).replace("way.csv", "lost.csv"), plain, "cannot read"),
        (
            cart(speed),
            "lat,lon,halt,on\n0,0,1h,Dril",
            "way.csv:2: point 1: there is no prim at `/Site/Rover/Dril`; did you mean `/Site/Rover/Drill`?",
        ),
        (cart(speed), "lat,lon,halt,on\n0,0,1h,Mast", "/Site/Rover/Mast is not a load"),
        (
            format!(
                "def Xform \"Truck\" {{\nasset perilune:route:file = @way.csv@\n{speed}\n{}\n}}",
                cart(speed)
            ),
            plain,
            "it rides on something that moves",
        ),
    ];
    for (body, way, cause) in refused {
        let error = load(&on_the_equator(&body), way, &MissionOptions::default())
            .err()
            .map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{cause}: {error:?}");
    }
    let doubtful = [
        ("lat,lon,time\n0,0,2027-01-01\n0.001,0,2027-01-02", "before the run starts"),
        ("lat,lon,time\n0,0,2027-04-01\n0.001,0,2027-04-02", "after the run ends"),
        ("lat,lon,time\n0,0,2027-03-20\n0.1,0,2027-03-20 00:10", "overrides the speed of 1 m/s"),
        ("lat,lon,on\n0,0,Drill\n0.001,0,", "the vehicle does not stay here"),
    ];
    for (way, cause) in doubtful {
        let simulation = run(&on_the_equator(&cart(speed)), way, 100.0, 60.0, None)?;
        assert!(
            matches!(simulation.warnings(), [warning] if warning.contains(cause)),
            "{cause}: {:?}",
            simulation.warnings()
        );
    }
    Ok(())
}
