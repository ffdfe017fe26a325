//! Thrusters and tanks, held to the rocket equation and to statics.

use perilune_sim::physics::Throttle;

use super::*;
use crate::unsited;

const ENGINE: &str = "double perilune:thruster:maxForce = 1000\ndouble perilune:thruster:isp = 300\n";

/// A cube of 100 kg and 2 m that floats free, with `tank` and `engine` on two prims inside it.
fn ship(tank: &str, engine: &str) -> TestResult<Simulation> {
    Ok(simulation(&unsited(&format!(
        "def PhysicsScene \"Physics\" {{\nfloat physics:gravityMagnitude = 0\n}}\n\
         def Cube \"Ship\" {BODY} {{\nfloat physics:mass = 100\ndef Xform \"Tank\" {{\n{tank}\n}}\ndef Xform \"Engine\" {{\n{engine}\n}}\n}}"
    )))?)
}

#[test]
fn a_burn_to_empty_gives_tsiolkovskys_speed_and_then_nothing() -> TestResult {
    let mut simulation = ship("double perilune:tank:propellant = 10", ENGINE)?;
    simulation.send(Throttle::new("/Ship/Engine", 1.0))?;
    simulation.wait(35.0);
    let body = ask(&mut simulation, "body", "/Ship")?;
    assert_near(number(&body["speed_mps"]), 300.0 * 9.806_65 * 1.1_f64.ln(), 0.02);
    assert_eq!(
        [&body["mass_kg"], &ask(&mut simulation, "thruster", "/Ship/Engine")?["force_n"]],
        [100.0, 0.0]
    );
    assert_near(
        total(&simulation, "first_empty_s").ok_or("it never emptied")?,
        10.0 * 300.0 * 9.806_65 / 1000.0,
        0.02,
    );
    Ok(())
}

#[test]
fn propellant_moves_the_centre_of_mass_and_adds_inertia_until_it_is_burnt() -> TestResult {
    let tank = format!(
        "double perilune:tank:propellant = 25\ndouble perilune:tank:radius = 0.5\n{}",
        at(0.0, -1.0, 0.0)
    );
    let mut simulation = ship(&tank, ENGINE)?;
    simulation.send(Throttle::new("/Ship", 1.0))?;
    for _ in 0..3 {
        let body = ask(&mut simulation, "body", "/Ship")?;
        let left_kg = 25.0 - 1000.0 * simulation.clock().world.seconds() / (300.0 * 9.806_65);
        let inertia_kg_m2 = 100.0 * 4.0 / 6.0 + 0.4 * left_kg * 0.25 + 100.0 * left_kg / (100.0 + left_kg);
        assert_near(number(&body["propellant_kg"]), left_kg, 1e-9);
        assert_near(number(&body["centre_of_mass_m"][1]), -left_kg / (100.0 + left_kg), 1e-9);
        assert_near(number(&body["inertia_kg_m2"][0]), inertia_kg_m2, 1e-4);
        simulation.wait(20.0);
    }
    Ok(())
}

#[test]
fn a_thruster_off_the_centre_turns_its_body_and_keeps_to_its_range() -> TestResult {
    let engine = format!(
        "double perilune:thruster:maxForce = 10\ndouble perilune:thruster:minThrottle = 0.4\n{}",
        at(0.5, 0.0, 0.0)
    );
    let mut simulation = ship("", &engine)?;
    assert!(simulation.warnings()[0].contains("has no tank"));
    simulation.send(Throttle::new("/Ship/Engine", 0.1))?;
    simulation.wait(2.0);
    assert_near(simulation.pose("/Ship")?.angular_velocity.z, 4.0 * 0.5 * 2.0 / (100.0 * 4.0 / 6.0), 1e-6);
    for (path, level, cause) in
        [("/Ship/Engine", 1.5, "from 0 to 1"), ("/Ship/Tank", 1.0, "is not a thruster")]
    {
        assert!(
            simulation.send(Throttle::new(path, level)).is_err_and(|error| error.to_string().contains(cause))
        );
    }
    Ok(())
}
