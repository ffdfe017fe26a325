//! Wheels in soil: held to measurements, to Bekker's closed form and to the law's own steady state.

use perilune_sim::physics::WheelTracks;
use perilune_terrain::soil::{LoadedWheel, Soil, SteadyState, Wheel};

use super::*;

const GROUSERS: &str = "int perilune:wheel:grousers = 24\ndouble perilune:wheel:grouserHeight = 0.025";

/// The slip over 5 s, once the rims have been at `speed_mps` for 8.
fn steady_slip(simulation: &mut Simulation, speed_mps: f64) -> TestResult<f64> {
    drive(simulation, speed_mps, 0.0, 8.0)?;
    let start_m = position_m(simulation)?;
    simulation.wait(5.0);
    Ok(1.0 - (start_m.z - position_m(simulation)?.z) / (5.0 * speed_mps))
}

#[test]
fn a_rover_on_grc_1_slips_as_nasa_glenn_measured() -> TestResult {
    // Of the VIPER test rover: each slip lies between those measured 3 degrees to either side.
    for (slope_deg, measured) in
        [(5.0, 0.03..0.12), (10.0, 0.08..0.32), (15.0, 0.22..0.62), (20.0, 0.53..0.84)]
    {
        let body = format!("token perilune:soil = \"grc-1\"\n{}", cart(88.0, [0.25, 0.2], GROUSERS));
        let slip = steady_slip(&mut simulation(&slope(slope_deg, DVec3::NEG_Z, 9.81, &body))?, 0.2)?;
        assert!(measured.contains(&slip), "{slip} on {slope_deg} degrees");
    }
    Ok(())
}

#[test]
fn physics_settles_to_the_steady_state_that_routes_use() -> TestResult {
    let mut wheels = [LoadedWheel::new(Wheel::new(0.25, 0.2), 45.0); 4];
    wheels[2..].iter_mut().for_each(|rear| rear.rut_share = 1.0);
    for slope_deg in [-12.0, 0.0, 8.0, 16.0] {
        let steady =
            SteadyState::on_slope(&wheels, &Soil::LUNAR, MOON_MPS2, slope_deg).ok_or("it cannot climb")?;
        let mut simulation = climb(slope_deg, &(LUNAR.to_owned() + &cart(180.0, [0.25, 0.2], "")))?;
        assert_near(steady_slip(&mut simulation, 0.3)?, steady.slip, 0.005 + 0.08 * steady.slip.abs());
        let pushing_nm: f64 =
            of_wheels(&mut simulation, "torque_nm")?.iter().map(|torque_nm| torque_nm.max(0.0)).sum();
        assert_near(
            pushing_nm / 0.25 / (1.0 - steady.slip),
            steady.shaft_j_per_m,
            0.05 * steady.shaft_j_per_m + 0.1,
        );
    }
    Ok(())
}

#[test]
fn a_standing_wheel_sinks_about_as_bekker_says_and_bears_its_share() -> TestResult {
    for mass_kg in [100.0, 400.0] {
        let mut simulation = climb(0.0, &(LUNAR.to_owned() + &cart(mass_kg, [0.25, 0.2], "")))?;
        simulation.wait(10.0);
        let load_n = mass_kg * MOON_MPS2 / 4.0;
        let bekker_m = (3.0 * load_n / (2.0 * (1400.0 + 0.2 * 820_000.0) * 0.5_f64.sqrt())).powf(2.0 / 3.0);
        // Wong and Reece's pressure falls away behind its peak, and bears 0.72 of what Bekker's does.
        assert_near(
            0.25 - position_m(&mut simulation)?.y,
            bekker_m * 0.72_f64.powf(-2.0 / 3.0),
            0.02 * bekker_m,
        );
        of_wheels(&mut simulation, "load_n")?
            .into_iter()
            .for_each(|borne_n| assert_near(borne_n, load_n, 0.01 * load_n));
        assert_eq!(ask(&mut simulation, "body", ROVER)?["touching"], serde_json::json!(["ground"]));
    }
    Ok(())
}

#[test]
fn a_parked_rover_comes_to_rest_and_holds_it_with_physics_awake() -> TestResult {
    for uphill in [DVec3::NEG_Z, DVec3::X] {
        let mut simulation =
            simulation(&slope(15.0, uphill, MOON_MPS2, &(LUNAR.to_owned() + &shipped_rover("", ""))))?;
        drive(&mut simulation, 0.3, 0.0, 4.0)?;
        drive(&mut simulation, 0.0, 0.0, 12.0)?;
        assert_eq!(ask(&mut simulation, "body", ROVER)?["resting"], true);
        let parked_m = position_m(&mut simulation)?;
        simulation.send(perilune_sim::physics::Torque { path: ROVER.into(), torque_nm: [0.0, 1e-9, 0.0] })?;
        simulation.wait(30.0);
        assert_near(position_m(&mut simulation)?.distance(parked_m), 0.0, 1e-4);
    }
    Ok(())
}

#[test]
fn wheels_of_any_size_crawl_reverse_turn_and_stop() -> TestResult {
    for (mass_kg, radius_m, width_m) in [(1.0, 0.03, 0.04), (20.0, 0.1, 0.08), (1500.0, 0.5, 0.35)] {
        let mut simulation = climb(0.0, &(LUNAR.to_owned() + &cart(mass_kg, [radius_m, width_m], "")))?;
        let slips =
            [radius_m, -radius_m, 0.2 * radius_m].map(|speed_mps| steady_slip(&mut simulation, speed_mps));
        let mut wheels = [LoadedWheel::new(Wheel::new(radius_m, width_m), mass_kg / 4.0); 4];
        wheels[2..].iter_mut().for_each(|rear| rear.rut_share = 1.0);
        let steady = SteadyState::on_slope(&wheels, &Soil::LUNAR, MOON_MPS2, 0.0).ok_or("it cannot move")?;
        for slip in slips {
            assert_near(slip?, steady.slip, 0.05 + 0.3 * steady.slip);
        }
        drive(&mut simulation, 0.0, 5.0, 10.0)?;
        let state = ask(&mut simulation, "vehicle", ROVER)?;
        assert!((1.0..5.5).contains(&number(&state["turn_dps"])), "{radius_m} m: {state}");
        drive(&mut simulation, 0.0, 0.0, 15.0)?;
        assert_eq!(ask(&mut simulation, "body", ROVER)?["resting"], true, "{radius_m} m");
    }
    Ok(())
}

#[test]
fn a_crawl_of_a_millimetre_a_second_is_smooth() -> TestResult {
    let mut simulation = climb(5.0, &(LUNAR.to_owned() + &cart(180.0, [0.25, 0.2], "")))?;
    drive(&mut simulation, 0.001, 0.0, 60.0)?;
    for _ in 0..120 {
        simulation.step();
        assert_near(number(&ask(&mut simulation, "vehicle", ROVER)?["speed_mps"]), 0.00085, 0.00015);
    }
    Ok(())
}

#[test]
fn the_shipped_rover_turns_on_the_spot_and_drifts_down_a_side_slope() -> TestResult {
    let rover = LUNAR.to_owned() + &shipped_rover("", "");
    let mut level = climb(0.0, &rover)?;
    drive(&mut level, 0.0, 10.0, 9.0)?;
    assert_near(number(&ask(&mut level, "vehicle", ROVER)?["turn_dps"]), 10.0, 0.3);
    assert_near(position_m(&mut level)?.with_y(0.0).length(), 0.0, 0.06);

    let mut across = simulation(&slope(12.0, DVec3::X, MOON_MPS2, &rover))?;
    drive(&mut across, 0.3, 0.0, 20.0)?;
    let DVec3 { x, z, .. } = position_m(&mut across)?;
    assert!(z < -5.0 && (0.02..0.25).contains(&(x / z)), "it went {x} m uphill and {z} m along");
    Ok(())
}

#[test]
fn on_too_steep_a_slope_it_digs_in_stops_and_says_so() -> TestResult {
    let mut simulation = climb(32.0, &(LUNAR.to_owned() + &shipped_rover("", "")))?;
    drive(&mut simulation, 0.3, 0.0, 40.0)?;
    let state = ask(&mut simulation, "vehicle", ROVER)?;
    assert!(state["stuck"] == true && number(&state["speed_mps"]).abs() < 0.01, "{state}");
    assert!(number(&state["encoder_m"]) > 11.0 && position_m(&mut simulation)?.z.abs() < 1.5, "{state}");
    assert!(
        of_wheels(&mut simulation, "sinkage_m")?.iter().all(|sinkage_m| (0.04..0.2).contains(sinkage_m)),
        "{state}"
    );
    assert!(
        simulation.results().iter().any(|results| results
            .history
            .events
            .iter()
            .any(|event| event.name == "stuck"))
    );
    Ok(())
}

#[test]
fn a_loose_patch_is_felt_only_within_it_and_tracks_are_as_deep_as_the_wheels_sank() -> TestResult {
    let patch = format!(
        "def Xform \"Loose\" {{\ndouble perilune:soil:radius = 3\ndouble perilune:soil:frictionalModulus = 96375\n{}\n}}",
        at(0.0, 0.0, -8.0)
    );
    let mut simulation = climb(0.0, &format!("{LUNAR}{patch}\n{}", cart(180.0, [0.25, 0.2], "")))?;
    drive(&mut simulation, 0.5, 0.0, 7.0)?;
    let firm_m = of_wheels(&mut simulation, "sinkage_m")?;
    simulation.wait(10.5);
    // The patch's modulus is an eighth, and sinkage goes as its power of -2/3, less what shear bears.
    assert_near(of_wheels(&mut simulation, "sinkage_m")?[0] / firm_m[0], 4.0, 0.4);
    assert_near(firm_m[2] / firm_m[0], 0.5_f64.powf(2.0 / 3.0), 0.07);

    let tracks = &simulation.world().resource::<WheelTracks>().0;
    let imprints = tracks
        .ruts()
        .flat_map(|rut| &rut.imprints)
        .filter(|imprint| (-4.0..-2.5).contains(&imprint.position_m.z));
    assert_near(imprints.map(|imprint| imprint.depth_m).fold(0.0, f64::max), firm_m[0], 0.1 * firm_m[0]);
    Ok(())
}

#[test]
fn colliders_and_rocks_stay_rigid_under_wheels_on_soil() -> TestResult {
    let slab = format!(
        "def Cube \"Slab\" (prepend apiSchemas = [\"PhysicsCollisionAPI\"]) {{\ndouble size = 6\n{}\n}}",
        at(0.0, -2.98, -6.0)
    );
    let mut simulation = climb(0.0, &format!("{LUNAR}{slab}\n{}", cart(180.0, [0.25, 0.2], "")))?;
    drive(&mut simulation, 0.5, 0.0, 13.0)?;
    assert_near(position_m(&mut simulation)?.y, 0.27, 0.002);
    assert!(of_wheels(&mut simulation, "slip")?.iter().all(|slip| slip.abs() < 0.01));

    let rough =
        |body: &str| super::climb(0.0, &format!("{LUNAR}int perilune:terrain:detailSeed = 7\n{body}"));
    let mission = rough("")?.mission().clone();
    let site = mission.site.ok_or("no site")?.pose;
    let rock =
        *mission.terrain.rocks(site.translation.normalize(), 60.0, 0.3..0.6).first().ok_or("no rock")?;
    let DVec3 { x, z, .. } = site.inverse_transform_point(rock.up * site.translation.length());
    let placed =
        format!("def Xform \"Rover\" {{\nbool perilune:onGround = 1\n{}\n", at(x + 0.8, 0.0, z + 0.6));
    let mut simulation =
        rough(&cart(180.0, [0.25, 0.2], "").replacen("def Xform \"Rover\" {\n", &placed, 1))?;
    simulation.wait(5.0);
    let (loads_n, sinkages_m) =
        (of_wheels(&mut simulation, "load_n")?, of_wheels(&mut simulation, "sinkage_m")?);
    assert!(sinkages_m[0] == 0.0 && loads_n[0] > 0.0 && sinkages_m[1] > 0.01, "{loads_n:?} {sinkages_m:?}");
    assert_near(loads_n.iter().sum(), 180.0 * MOON_MPS2, 5.0);
    Ok(())
}

#[test]
fn with_no_soil_named_the_ground_is_rigid() -> TestResult {
    let mut simulation = climb(10.0, &cart(180.0, [0.25, 0.2], GROUSERS))?;
    assert_near(steady_slip(&mut simulation, 0.3)?, 0.0, 0.002);
    assert!(simulation.results().is_empty() && simulation.warnings().is_empty());
    Ok(())
}
