//! A vehicle of physics bodies on a route.

use glam::DVec3;
use perilune_sim::{MissionOptions, SimError, Simulation};

use super::{DEGREE_M, START, column, dogleg, load, on_the_equator, run};
use crate::{
    TestResult, at,
    power::{assert_near, signal},
    sited,
};

/// The shipped rover, with a battery of 1,000 Wh.
pub fn rover(attributes: &str, chassis: &str) -> String {
    format!(
        r#"def Xform "Rover" (references = @perilune://scenes/assets/rover.usda@) {{
            bool perilune:onGround = 1
            {attributes}
            over "Chassis" {{
                over "Battery" {{ double perilune:battery:capacityWh = 1000 }}
                {chassis}
            }}
        }}"#
    )
}

pub const ROUTED: &str = "asset perilune:route:file = @way.csv@\ndouble perilune:route:speed = 0.1";

#[test]
fn its_bodies_go_along_in_few_steps_and_its_wheels_roll() -> TestResult {
    let options = MissionOptions { duration_s: Some(6000.0), every_s: Some(500.0), ..Default::default() };
    let (mut simulation, mut steps) = (
        load(
            &on_the_equator(&rover(ROUTED, "")),
            &dogleg().replace("Drill,/Site/Rover/Heater", ","),
            &options,
        )?,
        0,
    );
    simulation.run(|_| {
        steps += 1;
        Ok::<(), SimError>(())
    })?;
    assert!(steps < 5, "{steps} steps");
    assert_near(column(&simulation, "/Site/Rover/Chassis.z_m")[1], -50.0, 0.01);
    assert_near(column(&simulation, "/Site/Rover/Chassis.speed_mps")[1], 0.1, 1e-4);
    assert_near(column(&simulation, "/Site/Rover/Chassis.x_m")[12], 50.0, 0.01);

    // The point of a rolling wheel that is on the ground stands still.
    let pose_at = |seconds| {
        simulation.pose_at("/Site/Rover/WheelFrontLeft", simulation.mission().start.plus_s(seconds))
    };
    let (before, after) = (pose_at(100.0)?, pose_at(100.1)?);
    let bottom_m = before.translation.with_y(0.0);
    assert_near(after.translation.distance(before.translation), 0.01, 1e-6);
    assert!(after.transform_point(before.inverse_transform_point(bottom_m)).distance(bottom_m) < 5e-4);
    assert_eq!(simulation.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_panel_is_shaded_by_its_own_vehicle_and_by_what_it_passes_at_any_rate() -> TestResult {
    let panel = |name: &str, y_m| {
        format!(
            "def Xform \"{name}\" {{\ndouble perilune:panel:area = 0.01\ndouble perilune:panel:efficiency = 1\n{}\n}}",
            at(0.0, y_m, 0.0)
        )
    };
    // At noon, a roof 20 m long lies over the middle of the way.
    let roof = format!(
        "def Cube \"Roof\" (prepend apiSchemas = [\"PhysicsCollisionAPI\"]) {{\ndouble size = 20\n{}\n}}",
        at(0.0, 15.0, -50.0)
    );
    let usda = sited(
        0.0,
        0.0,
        "2027-03-22T10:00:00Z",
        &format!("{}\n{roof}", rover(ROUTED, &(panel("Over", 3.0) + "\n" + &panel("Under", -0.4)))),
    );
    let way = format!("lat,lon\n0,0\n{},0", 100.0 / DEGREE_M);
    let energies = |simulation: &mut Simulation| {
        ["Over", "Under"].map(|name| signal(simulation, &format!("/Site/Rover/Chassis/{name}.energy_wh")))
    };
    let mut fast = run(&usda, &way, 1e5, 1000.0, Some(100.0))?;
    let open_w = column(&fast, "/Site/Rover/Chassis/Over.power_w")[0];
    let [over_wh, under_wh] = energies(&mut fast);
    assert_near(over_wh, 0.8 * open_w * 1000.0 / 3600.0, 0.005 * over_wh);
    assert!(open_w > 13.0 && under_wh == 0.0, "{open_w} W above, {under_wh} Wh below");
    assert_near(energies(&mut run(&usda, &way, 1.0, 1000.0, None)?)[0], over_wh, 1e-9);
    Ok(())
}

#[test]
fn it_passes_through_a_free_body_and_leaves_it_at_rest() -> TestResult {
    let crate_ = format!(
        "def Cube \"Crate\" (prepend apiSchemas = [\"PhysicsRigidBodyAPI\", \"PhysicsCollisionAPI\"]) {{\ndouble size = 1\n{}\n}}",
        at(0.0, 0.5, -2.0)
    );
    let usda = sited(0.0, 0.0, START, &format!("{}\n{crate_}", rover(ROUTED, "")));
    let simulation = run(&usda, &format!("lat,lon\n0,0\n{},0", 10.0 / DEGREE_M), 60.0, 200.0, None)?;
    assert!(simulation.pose("/Site/Crate")?.pose.translation.distance(DVec3::new(0.0, 0.5, -2.0)) < 0.01);
    assert_near(simulation.pose("/Site/Rover/Chassis")?.pose.translation.z, -10.0, 0.01);
    Ok(())
}
