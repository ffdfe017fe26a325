//! The columns that a body records on request.

use super::*;

#[test]
fn a_rover_records_its_place_velocity_odometer_joints_and_wheels() -> TestResult {
    let all = r#"token[] perilune:record = ["place", "velocity", "odometer", "joints", "wheels"]"#;
    let mut simulation = climb(0.0, &(LUNAR.to_owned() + &shipped_rover(all, "")))?;
    drive(&mut simulation, 0.5, 0.0, 10.0)?;
    let north_m = -position_m(&mut simulation)?.z;
    let mut signal = |name: &str| {
        ask(&mut simulation, "signal", &format!("/Site/Rover/{name}")).map(|value| number(&value))
    };
    assert_near(signal("Chassis.latitude_deg")?.to_radians() * 1_737_400.0, north_m, 1e-4);
    assert_near(signal("Chassis.odometer_m")?, north_m, 0.02);
    // Its rims took 1 s to reach their speed.
    assert_near(signal("Chassis.encoder_m")?, 0.5 * 9.5, 0.02);
    assert_near(signal("Joints/WheelMiddleLeft.velocity_dps")?.abs(), 2_f64.to_degrees(), 0.1);
    assert_near(signal("WheelMiddleLeft.slip")?, 1.0 + signal("Chassis.vz_mps")? / 0.5, 1e-3);
    assert_near(
        signal("WheelMiddleLeft.torque_nm")?,
        signal("Joints/WheelMiddleLeft.effort_nm")?.abs(),
        1e-12,
    );
    Ok(())
}
