//! The ground's temperature and the thermal node, held to Diviner and to closed forms.

use glam::DVec2;
use perilune::{frames::LatLon, terrain::Dem};

use super::*;
use crate::polar_dem::{PolarDem, up_at};

const STEFAN_BOLTZMANN: f64 = 5.670_374e-8;

fn table(desk: &Desk, command: &str) -> TestResult<BTreeMap<String, Vec<f64>>> {
    columns(&desk.succeed(&command.split_whitespace().collect::<Vec<_>>()))
}

fn greatest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

#[test]
fn nights_are_diviners_and_noon_is_in_balance_with_the_sun() -> TestResult {
    // Hours after noon, and kelvins, from Hayne et al. (2017).
    for (latitude_deg, measured) in [
        (0, [(8.48, 107.5), (11.51, 100.38), (16.49, 94.13)]),
        (60, [(8.5, 94.48), (11.51, 88.46), (16.5, 82.33)]),
    ] {
        let flags = "--base sphere --temperature --epoch 2027-03-15 --duration 30d --every 1h";
        let rows = table(&Desk::new(), &format!("sky --site {latitude_deg},0 {flags}"))?;
        let noon = (0..720)
            .max_by(|a, b| rows["sun_el_deg"][*a].total_cmp(&rows["sun_el_deg"][*b]))
            .ok_or("no rows")?;
        for (hours, kelvin) in measured {
            let found_k = rows["ground_k"][noon + (hours * 29.53_f64).round() as usize];
            assert!((found_k - kelvin).abs() < 1.5, "{found_k} K, not {kelvin}, at {latitude_deg} degrees");
        }
        let sun_w_m2 = 1361.0 * (149_597_870_700.0 / rows["sun_distance_m"][noon]).powi(2);
        let bare_k = (0.88 * sun_w_m2 / (0.95 * STEFAN_BOLTZMANN)).powf(0.25);
        assert!(latitude_deg > 0 || (bare_k - 2.0..bare_k).contains(&rows["ground_k"][noon]));
    }
    Ok(())
}

#[test]
fn the_start_date_does_not_matter() -> TestResult {
    let last_k = |span: &str| -> TestResult<f64> {
        let rows = table(&Desk::new(), &format!("sky --site -86,2 --temperature --every 1d {span}"))?;
        Ok(*rows["ground_k"].last().ok_or("no rows")?)
    };
    let (long_k, short_k) =
        (last_k("--epoch 2027-01-01 --duration 90d")?, last_k("--epoch 2027-03-31 --duration 1d")?);
    assert!((long_k - short_k).abs() < 1.0, "{long_k} and {short_k}");
    Ok(())
}

#[test]
fn a_shadowed_floor_is_warmed_by_its_walls_as_ingersoll_found_at_a_site_and_in_a_map() -> TestResult {
    // A bowl 2 km wide and 400 m deep, at 82 degrees south.
    let (desk, bowl) = (Desk::new(), PolarDem { centre_m: DVec2::Y * 243e3, side: 61, pixel_m: 40.0 });
    let depth_m = |across_m: f64| 1050.0 - (1450.0_f64.powi(2) - across_m.min(1000.0).powi(2)).sqrt();
    bowl.write(desk.0.path(), "bowl", |point_m| depth_m(point_m.distance(bowl.centre_m)));
    let (place, flags) = (
        LatLon::from_direction(up_at(bowl.centre_m)),
        "--dem bowl.lbl --base sphere --temperature --epoch 2027-03-01 --duration 30d",
    );
    let rows = table(&desk, &format!("sky --site {},{} {flags}", place.latitude_deg, place.longitude_deg))?;
    let sun_w_m2 = 1361.0 * greatest(&rows["sun_el_deg"]).to_radians().sin();
    let (view, albedo) = (0.16 / 1.16, 0.12);
    let trapped = view * (1.0 - albedo) / (1.0 - albedo * view) * (1.0 + albedo * (1.0 - view) / 0.95);
    let (right_k, site_k) = ((sun_w_m2 * trapped / STEFAN_BOLTZMANN).powf(0.25), greatest(&rows["ground_k"]));
    assert!(
        greatest(&rows["sun_visible"]) == 0.0 && (site_k - right_k).abs() < 6.0,
        "{site_k}, not {right_k}"
    );

    table(&desk, &format!("map {flags} --azimuths 90 --out maps"))?;
    let raster = perilune::terrain::WrittenRaster::open(&desk.path("maps/temperature_max_k.tif"))?;
    let bytes = std::fs::read(desk.path("maps/temperature_max_k.tif"))?;
    let map_k = f32::from_ne_bytes(bytes[raster.start as usize + 4 * (30 * 61 + 30)..][..4].try_into()?);
    assert!((f64::from(map_k) - site_k).abs() < 4.0, "{map_k} in the map, and {site_k} at the site");
    assert!(Dem::open(&desk.path("maps/temperature_max_k.tif")).is_err(), "kelvins are not heights");
    Ok(())
}

/// A night at 0 N 0 E, on a sphere.
fn night(prims: &str) -> String {
    format!(
        r#"#usda 1.0
        (metersPerUnit = 1)
        def Xform "Site" {{
            double perilune:site:latitude = 0
            double perilune:site:longitude = 0
            string perilune:clock:epoch = "2027-03-05"
            token perilune:terrain:base = "sphere"
            {prims}
        }}"#
    )
}

#[test]
fn a_blanket_and_louvres_settle_where_their_losses_match_the_heat_within() -> TestResult {
    let desk = Desk::new();
    let node = |name: &str, rest: &str| {
        format!(
            "def Xform \"{name}\" {{\ndouble perilune:thermal:mass = 0.1\ndouble perilune:thermal:area = 1
            double perilune:thermal:insulation = 0.02\ndouble perilune:thermal:emissivity = 0.8
            double perilune:thermal:dissipation = 5\n{rest}\n}}\n"
        )
    };
    let radiator = "double perilune:thermal:radiatorArea = 0.5\ndouble perilune:thermal:radiatorShutBelow =";
    let nodes = [
        ("Blanket", String::new()),
        ("Shut", format!("{radiator} 300")),
        ("Ajar", format!("{radiator} 200")),
    ];
    desk.write("night.usda", night(&nodes.map(|(name, rest)| node(name, &rest)).concat()));
    desk.succeed(&["run", "night.usda", "--duration", "1d", "--every", "1d", "--telemetry", "rows.csv"]);
    let rows = columns(&desk.read("rows.csv"))?;
    let last = |column: &str| rows[&format!("/Site/{column}")][1];
    // Half of a sphere's view is ground, and two emittances in series add as resistances do.
    let sink_k4 = 0.5 * 0.95 * last("Blanket.ground_k").powi(4);
    let per_m2 = STEFAN_BOLTZMANN / (1.0 / 0.02 + 1.0 / 0.8);
    for (name, area_m2) in [("Blanket", 1.0), ("Shut", 1.5)] {
        let (right_k, kelvin) =
            ((5.0 / (area_m2 * per_m2) + sink_k4).powf(0.25), last(&format!("{name}.temperature_k")));
        assert!((kelvin - right_k).abs() < 0.2, "{name} is at {kelvin} K, not {right_k}");
    }
    assert!((200.0..202.0).contains(&last("Ajar.temperature_k")), "louvres hold it where they begin to open");
    Ok(())
}

#[test]
fn a_moving_gauge_reads_the_ground_that_it_has_come_to() -> TestResult {
    let desk = Desk::new();
    desk.write("night.usda", night("def Xform \"Rover\" {\nbool perilune:ground:temperature = 1\nasset perilune:route:file = @way.geojson@\n}"));
    desk.write(
        "way.geojson",
        r#"{"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[0, 0], [-3, 0]]},
            "properties": {"coordTimes": ["2027-03-05T00:00:00Z", "2027-03-05T12:00:00Z"]}}"#,
    );
    desk.succeed(&["run", "night.usda", "--duration", "1d", "--every", "1d", "--telemetry", "rows.csv"]);
    let kelvin = columns(&desk.read("rows.csv"))?["/Site/Rover.ground_k"][1];
    let [stayed, arrived] = ["0,0", "0,-3"].map(|site| {
        table(&desk, &format!("sky --site {site} --base sphere --temperature --epoch 2027-03-06"))
    });
    let (stayed_k, arrived_k) = (stayed?["ground_k"][0], arrived?["ground_k"][0]);
    assert!(
        (kelvin - arrived_k).abs() < 0.1 && (kelvin - stayed_k).abs() > 0.2,
        "{kelvin}: {stayed_k} to {arrived_k}"
    );
    Ok(())
}

#[test]
fn a_heater_makes_up_what_a_radiator_loses_at_any_rate_until_the_battery_is_empty() -> TestResult {
    let desk = Desk::new();
    desk.write(
        "night.usda",
        night(
            r#"def Xform "Box" {
                double perilune:thermal:mass = 10
                double perilune:thermal:area = 0
                double perilune:thermal:radiatorArea = 0.1
                double perilune:thermal:radiatorEmissivity = 0.8
                double perilune:thermal:temperature = 270
                double perilune:thermal:heaterPower = 100
                double perilune:thermal:setpoint = 270
                double3 xformOp:translate = (0, 1, 0)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }
            def Scope "Battery" {
                double perilune:battery:capacityWh = 600
            }"#,
        ),
    );
    let [slow, fast] = ["1000", "100000"].map(|rate| {
        desk.succeed(&[
            "run",
            "night.usda",
            "--duration",
            "2d",
            "--every",
            "1h",
            "--rate",
            rate,
            "--telemetry",
            "rows.csv",
        ]);
        columns(&desk.read("rows.csv"))
    });
    let (slow, rows) = (slow?, fast?);
    let (kelvins, per_k4) = (&rows["/Site/Box.temperature_k"], 0.08 * STEFAN_BOLTZMANN);
    assert_eq!(*kelvins, slow["/Site/Box.temperature_k"]);
    let lost_w = per_k4 * 270.0_f64.powi(4);
    assert!((rows["/Site/Box.heater_w"][12] - lost_w).abs() < 0.1 && (kelvins[12] - 270.0).abs() < 0.1);
    // Once the battery is empty, 9,000 J/K cool by radiation alone.
    let cooling_s = 3600.0 * (48.0 - 600.0 / lost_w);
    let cold_k = (270.0_f64.powi(-3) + 3.0 * per_k4 * cooling_s / 9000.0).powf(-1.0 / 3.0);
    assert!((kelvins[48] - cold_k).abs() < 0.5, "{} K, not {cold_k}", kelvins[48]);
    let sky = table(&desk, "sky --site 0,0 --base sphere --temperature --epoch 2027-03-05 --duration 2d")?;
    assert!((rows["/Site/Box.ground_k"][48] - sky["ground_k"][48]).abs() < 0.01);
    Ok(())
}
