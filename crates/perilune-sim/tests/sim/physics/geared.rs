//! Gear and mimic joints, and the wheels of PhysX's vehicle schemas.

use serde_json::json;

use super::*;
use crate::simulation;

/// A box that turns about the vertical on a hinge from `parent`, or from the world.
fn arm(name: &str, x: f64, parent: &str, schemas: &[&str], settings: &str) -> String {
    let body0 = if parent.is_empty() { String::new() } else { format!("rel physics:body0 = </W/{parent}>") };
    let hinge = format!(
        "{body0}\nrel physics:body1 = </W/{name}>\ntoken physics:axis = \"Y\"\npoint3f physics:localPos0 = ({x}, 0, 0)\n{settings}"
    );
    crate_at(name, [x, 0.0, 0.0], "")
        + &prim("PhysicsRevoluteJoint", &format!("{name}Hinge"), schemas, &hinge)
}

fn driven(parent: &str) -> String {
    let drive = "float drive:angular:physics:targetPosition = 20\nfloat drive:angular:physics:stiffness = 50\nfloat drive:angular:physics:damping = 10";
    arm("A", 1.0, parent, &["Drive:angular"], drive)
}

fn follower_deg(body: &str) -> TestResult<f64> {
    let mut simulation = simulation(&floating(0.0, body))?;
    simulation.wait(5.0);
    assert_near(ask(&mut simulation, "joint", "/W/AHinge", "position")?, 20.0, 0.1);
    ask(&mut simulation, "joint", "/W/BHinge", "position")
}

const MIMIC: &str = "rel physxMimicJoint:rotY:referenceJoint = </W/AHinge>\nfloat physxMimicJoint:rotY:gearing = -2\nfloat physxMimicJoint:rotY:offset = 5";

#[test]
fn a_mimic_joint_keeps_physxs_sum_at_zero() -> TestResult {
    let body = crate_at("Base", [0.0; 3], "")
        + &driven("Base")
        + &arm("B", -1.0, "Base", &["PhysxMimicJointAPI:rotY"], MIMIC);
    assert_near(follower_deg(&body)?, 35.0, 0.2);
    Ok(())
}

#[test]
fn gears_on_a_fixed_frame_turn_against_each_other() -> TestResult {
    let gear =
        "rel physics:body0 = </W/A>\nrel physics:body1 = </W/B>\nrel physxGearJoint:hinge0 = </W/AHinge>
        rel physxGearJoint:hinge1 = </W/BHinge>\nfloat physxGearJoint:gearRatio = 0.5";
    let body = driven("") + &arm("B", -1.0, "", &[], "") + &prim("PhysxPhysicsGearJoint", "Gear", &[], gear);
    assert_near(follower_deg(&body)?, -10.0, 0.1);
    Ok(())
}

#[test]
fn a_mimic_of_another_assembly_is_warned_of() -> TestResult {
    let bases = crate_at("Base", [0.0; 3], "") + &crate_at("Other", [0.0; 3], "");
    let body = bases + &driven("Base") + &arm("B", -1.0, "Other", &["PhysxMimicJointAPI:rotY"], MIMIC);
    assert!(simulation(&floating(0.0, &body))?.warnings().join("").contains("another assembly"));
    Ok(())
}

#[test]
fn a_physx_vehicle_sags_on_its_springs_and_steers() -> TestResult {
    let wheel = |(index, [x, z]): (usize, [f64; 2])| {
        let settings = format!(
            "int physxVehicleWheelAttachment:index = {index}\nfloat physxVehicleWheel:radius = 0.3\nfloat physxVehicleWheel:width = 0.2
            float physxVehicleWheel:mass = 5\nfloat physxVehicleSuspension:springStrength = 1000
            float physxVehicleSuspension:springDamperRate = 300\nfloat physxVehicleSuspension:travelDistance = 0.2\n{}",
            at(x, -0.4, z)
        );
        let schemas = ["PhysxVehicleWheelAttachmentAPI", "PhysxVehicleWheelAPI", "PhysxVehicleSuspensionAPI"];
        prim("Xform", &format!("Wheel{index}"), &schemas, &settings)
    };
    let wheels: String =
        [[0.7, 0.8], [-0.7, 0.8], [0.7, -0.8], [-0.7, -0.8]].into_iter().enumerate().map(wheel).collect();
    let hull = prim("Cube", "Hull", &["Collision"], "double size = 0.6");
    let car = format!(
        "float physics:mass = 200\nfloat physxVehicleAckermannSteering:maxSteerAngle = 0.6\n{}\n{hull}{wheels}",
        at(0.0, 0.7, 0.0)
    );
    let schemas = ["RigidBody", "Mass", "PhysxVehicleAPI", "PhysxVehicleAckermannSteeringAPI"];
    let mut simulation = simulation(&site(&prim("Xform", "Car", &schemas, &car)))?;
    simulation.wait(5.0);
    // Each spring bears 50 kg.
    assert_near(simulation.pose("/Site/Car")?.pose.translation.y, 0.7 - 50.0 * 1.624 / 1000.0, 0.005);
    let fields = json!({ "path": "/Site/Car", "speed_mps": 1, "turn_dps": 10 });
    simulation.command("Drive", serde_json::from_value(fields)?)?;
    simulation.wait(8.0);
    let motion = simulation.pose("/Site/Car")?;
    assert_near(motion.velocity.length(), 1.0, 0.05);
    assert_near(motion.angular_velocity.y.to_degrees(), 10.0, 1.0);
    Ok(())
}
