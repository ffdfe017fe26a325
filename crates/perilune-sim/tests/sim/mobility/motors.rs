//! What drives take from a battery, held to the work that they do.

use super::*;

const BATTERY: &str = "/Site/Rover/Chassis/Battery";
const EFFICIENCY: &str = "double perilune:motor:efficiency = 0.7\n";

fn stored_j(simulation: &mut Simulation) -> TestResult<f64> {
    Ok(3600.0 * number(&ask(simulation, "battery", BATTERY)?["stored_wh"]))
}

fn powered(slope_deg: f64, soil: &str, motors: &str, capacity_wh: f64) -> TestResult<Simulation> {
    climb(
        slope_deg,
        &(soil.to_owned()
            + &shipped_rover(motors, &format!("double perilune:battery:capacityWh = {capacity_wh}"))),
    )
}

#[test]
fn on_rigid_ground_the_battery_pays_for_the_climb_and_the_idle_loss_alone() -> TestResult {
    let mut simulation =
        powered(10.0, "", &format!("{EFFICIENCY}double perilune:motor:idlePower = 2"), 100.0)?;
    drive(&mut simulation, 0.3, 0.0, 3.0)?;
    let (before_j, start_m) = (stored_j(&mut simulation)?, position_m(&mut simulation)?);
    simulation.wait(10.0);
    let climbed_j =
        180.0 * MOON_MPS2 * 10_f64.to_radians().sin() * (start_m.z - position_m(&mut simulation)?.z);
    // Six wheels run, and the four steering drives hold still.
    assert_near(before_j - stored_j(&mut simulation)?, climbed_j / 0.7 + 6.0 * 2.0 * 10.0, 0.02 * climbed_j);

    drive(&mut simulation, 0.0, 0.0, 5.0)?;
    let parked_j = stored_j(&mut simulation)?;
    simulation.wait(3600.0);
    assert_eq!(stored_j(&mut simulation)?, parked_j);
    let drawn_wh = number(&ask(&mut simulation, "signal", "/Site/Rover.motor_wh")?);
    assert_near(drawn_wh, 100.0 - parked_j / 3600.0, 1e-9);
    Ok(())
}

#[test]
fn on_soil_uphill_costs_more_than_the_climb_and_downhill_almost_nothing() -> TestResult {
    let mut per_km = Vec::new();
    for slope_deg in [12.0, 0.0, -12.0] {
        let mut simulation = powered(slope_deg, LUNAR, EFFICIENCY, 100.0)?;
        drive(&mut simulation, 0.3, 0.0, 30.0)?;
        let (used_wh, driven_m) =
            (100.0 - stored_j(&mut simulation)? / 3600.0, -position_m(&mut simulation)?.z);
        assert_near(total(&simulation, "distance_m").ok_or("no distance")?, driven_m, 0.05);
        assert_near(total(&simulation, "wh_per_km").ok_or("no energy")?, 1e3 * used_wh / driven_m, 0.5);
        assert_near(total(&simulation, "worst_tilt_deg").ok_or("no tilt")?, slope_deg.abs(), 0.7);
        per_km.push(1e3 * used_wh / driven_m);
    }
    let climb_wh = 180.0 * MOON_MPS2 * 12_f64.to_radians().sin() / 3.6 / 0.7;
    assert!(per_km[0] > climb_wh + 0.9 * per_km[1] && per_km[2] < 0.2 * per_km[1], "{per_km:?}");
    Ok(())
}

#[test]
fn an_empty_battery_stops_the_rover_whoever_asks_and_sunlight_starts_it_again() -> TestResult {
    let mut ends = Vec::new();
    for polls in [1, 100] {
        let mut simulation = powered(10.0, LUNAR, EFFICIENCY, 0.1)?;
        for _ in 0..polls {
            drive(&mut simulation, 0.3, 0.0, 30.0 / f64::from(polls))?;
            stored_j(&mut simulation)?;
        }
        let state = ask(&mut simulation, "vehicle", ROVER)?;
        assert!(
            state["powered"] == false && ask(&mut simulation, "body", ROVER)?["resting"] == true,
            "{state}"
        );
        ends.push(position_m(&mut simulation)?);
    }
    // 360 J at 70% lift 180 kg no further than 5 m up this slope.
    assert!(ends[0] == ends[1] && (-5.0..-1.5).contains(&ends[0].z), "{ends:?}");

    let panel = "double perilune:battery:capacityWh = 100\ndouble perilune:battery:charge = 0\ndouble perilune:panel:area = 1\n\
                 double perilune:panel:efficiency = 0.3\ntoken perilune:panel:tracking = \"sun\"";
    let noon = slope(0.0, DVec3::Z, MOON_MPS2, &shipped_rover(EFFICIENCY, panel)).replace("03-08", "03-22");
    let mut simulation = simulation(
        &noon.replace("over \"Battery\" {", &format!("over \"Battery\" {{\n{}", at(0.0, 3.0, 0.0))),
    )?;
    drive(&mut simulation, 0.3, 0.0, 310.0)?;
    assert_near(-position_m(&mut simulation)?.z, 0.3 * 10.0, 0.2);
    Ok(())
}

#[test]
fn a_motor_follows_its_line_from_stall_to_no_load() -> TestResult {
    let mut simulation = powered(15.0, "", "double perilune:motor:noLoadSpeed = 60", 100.0)?;
    drive(&mut simulation, 1.0, 0.0, 8.0)?;
    let torque_nm = 180.0 * MOON_MPS2 * 15_f64.to_radians().sin() * 0.25 / 6.0;
    let state = ask(&mut simulation, "vehicle", ROVER)?;
    assert_near(number(&state["speed_mps"]), 60_f64.to_radians() * (1.0 - torque_nm / 45.0) * 0.25, 0.002);
    assert_eq!(state["wheel_states"][0]["saturated"], true);
    Ok(())
}
