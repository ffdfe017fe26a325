//! Wheels and pads on soil, motors on a battery, and thrusters with their tanks.

mod motors;
mod pads;
mod records;
mod refusals;
mod thrusters;
mod wheels;

use glam::DVec3;
use perilune_sim::{Simulation, physics::Drive};
use serde_json::Value;

use crate::{TestResult, at, simulation, sited};

const BODY: &str =
    r#"(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])"#;
const LUNAR: &str = "token perilune:soil = \"lunar\"\n";
const MOON_MPS2: f64 = 1.62;
const ROVER: &str = "/Site/Rover";

/// Level ground under a gravity that leans, as if the ground rose by `slope_deg` toward `uphill`.
fn slope(slope_deg: f64, uphill: DVec3, gravity_mps2: f64, body: &str) -> String {
    let (sin, cos) = slope_deg.to_radians().sin_cos();
    let DVec3 { x, y, z } = -(DVec3::Y * cos + uphill * sin);
    let gravity = format!(
        "vector3f physics:gravityDirection = ({x}, {y}, {z})\nfloat physics:gravityMagnitude = {gravity_mps2}"
    );
    // The Sun is down here for the next week.
    sited(
        0.0,
        0.0,
        "2027-03-08T00:00:00Z",
        &format!("{body}\ndef PhysicsScene \"Physics\" {{\n{gravity}\n}}"),
    )
}

/// Lunar ground that rises ahead of a vehicle.
fn climb(slope_deg: f64, body: &str) -> TestResult<Simulation> {
    Ok(simulation(&slope(slope_deg, DVec3::NEG_Z, MOON_MPS2, body))?)
}

/// The shipped rover, with `root` on its root prim and `battery` on its battery's.
fn shipped_rover(root: &str, battery: &str) -> String {
    format!(
        "def Xform \"Rover\" (references = @perilune://scenes/assets/rover.usda@) {{\nbool perilune:onGround = 1\n{root}\n\
         over \"Chassis\" {{\nover \"Battery\" {{\n{battery}\n}}\n}}\n}}\n"
    )
}

/// A rigid frame on four driven wheels that do not steer. `wheel` goes on each wheel.
fn cart(mass_kg: f64, [radius_m, width_m]: [f64; 2], wheel: &str) -> String {
    let (wheel_kg, most_nm) = (mass_kg / 40.0, 20.0 * mass_kg * radius_m);
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].into_iter().enumerate().map(
        |(index, (x, z))| {
            let (x, z) = (3.2 * radius_m * x, 2.4 * radius_m * z);
            format!(
                r#"def Cylinder "Wheel{index}" {BODY} {{
                uniform token axis = "X"
                double radius = {radius_m}
                double height = {width_m}
                float physics:mass = {wheel_kg}
                {wheel}
                {}
            }}
            def PhysicsRevoluteJoint "Axle{index}" (prepend apiSchemas = ["PhysicsDriveAPI:angular"]) {{
                rel physics:body0 = </Site/Rover/Hull>
                rel physics:body1 = </Site/Rover/Wheel{index}>
                point3f physics:localPos0 = ({x}, 0, {z})
                float drive:angular:physics:damping = {most_nm}
                float drive:angular:physics:maxForce = {most_nm}
            }}
            "#,
                at(x, radius_m, z)
            )
        },
    );
    let hull = format!(
        "def Cube \"Hull\" {BODY} {{\ndouble size = {}\nfloat physics:mass = {}\n{}\n}}",
        0.4 * radius_m,
        0.9 * mass_kg,
        at(0.0, radius_m, 0.0)
    );
    format!("def Xform \"Rover\" {{\n{hull}\n{}}}\n", corners.collect::<String>())
}

fn drive(simulation: &mut Simulation, speed_mps: f64, turn_dps: f64, seconds: f64) -> TestResult {
    simulation.send(Drive { path: ROVER.into(), speed_mps, turn_dps })?;
    simulation.wait(seconds);
    simulation.faults().first().map_or(Ok(()), |fault| Err(fault.to_string().into()))
}

fn ask(simulation: &mut Simulation, function: &str, path: &str) -> TestResult<Value> {
    Ok(simulation.query(function, vec![path.into()])?)
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

/// One field of each wheel's state.
fn of_wheels(simulation: &mut Simulation, field: &str) -> TestResult<Vec<f64>> {
    let state = ask(simulation, "vehicle", ROVER)?;
    Ok(state["wheel_states"]
        .as_array()
        .ok_or("no wheels")?
        .iter()
        .map(|wheel| number(&wheel[field]))
        .collect())
}

/// Where the rover's main body is.
fn position_m(simulation: &mut Simulation) -> TestResult<DVec3> {
    Ok(serde_json::from_value::<[f64; 3]>(ask(simulation, "body", ROVER)?["frame_position_m"].take())?.into())
}

fn total(simulation: &Simulation, name: &str) -> Option<f64> {
    let results = simulation.results();
    results
        .iter()
        .flat_map(|results| &results.history.totals)
        .find(|total| total.name == name)
        .map(|total| total.value)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
