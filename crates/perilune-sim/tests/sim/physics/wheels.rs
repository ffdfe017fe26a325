//! What is taken for a vehicle, and what is said of the rest.

use perilune_frames::{Code, Diagnostic};
use perilune_sim::{
    Simulation,
    edit::{RemoveEntity, Undo},
    physics::Drive,
};

use super::{ask, assert_near, crate_at, described, floating, prim, site};
use crate::{TestResult, at, simulation};

fn rover(inside: &str) -> String {
    let reference = "prepend references = @perilune://scenes/assets/rover.usda@";
    site(&format!("def Xform \"Rover\" ({reference}) {{\nbool perilune:onGround = true\n{inside}\n}}"))
}

fn drive(simulation: &mut Simulation, path: &str) -> Result<(), Diagnostic> {
    Ok(simulation.send(Drive { path: path.into(), speed_mps: 0.5, turn_dps: 0.0 })?)
}

#[test]
fn the_rover_is_described_as_its_manual_has_it() -> TestResult {
    let description = described(&rover(""))?;
    let [vehicle] = &description.vehicles[..] else { panic!("{description}") };
    assert_eq!(
        (&*vehicle.chassis, &vehicle.problem, description.bodies.len()),
        ("/Site/Rover/Chassis", &None, 16)
    );
    assert_near(vehicle.mass_kg, 180.0, 1e-4);
    assert_eq!(
        (vehicle.wheels.len(), vehicle.wheels.iter().filter(|wheel| wheel.steering.is_some()).count()),
        (6, 4)
    );
    vehicle.wheels.iter().for_each(|wheel| assert_near(wheel.radius_m, 0.25, 1e-6));
    assert!(description.bodies.iter().all(|body| body.main_body == vehicle.chassis));
    let text = description.to_string();
    println!("{text}");
    assert!(
        text.contains("is a vehicle of 180 kg with 6 wheels: forward (0, 0, -1), up (0, 1, 0)"),
        "{text}"
    );
    assert!(text.contains("45 N m at most"), "{text}");
    assert_eq!(
        serde_json::to_value(&description)?["vehicles"][0]["wheels"][5]["axle"],
        vehicle.wheels[5].axle
    );
    assert_eq!(described(&site(""))?.to_string(), "");
    Ok(())
}

#[test]
fn a_vehicle_fixed_to_the_world_names_the_joint_and_drives_without_it() -> TestResult {
    let usda =
        rover(&prim("PhysicsFixedJoint", "base_joint", &[], "rel physics:body1 = </Site/Rover/Chassis>"));
    let mut simulation = simulation(&usda)?;
    let error = drive(&mut simulation, "/Site/Rover").err().ok_or("it drove")?.to_string();
    assert!(
        error.contains("has no wheels to drive: it is fixed to the world by /Site/Rover/base_joint; remove"),
        "{error}"
    );
    assert!(error.ends_with(described(&usda)?.vehicles[0].problem.as_deref().ok_or("no problem")?));

    simulation.send(RemoveEntity { path: "/Site/Rover/base_joint".into() })?;
    drive(&mut simulation, "/Site/Rover")?;
    simulation.wait(2.0);
    assert_near(ask(&mut simulation, "vehicle", "/Site/Rover", "speed_mps")?, 0.5, 0.02);
    Ok(())
}

#[test]
fn a_wheel_that_is_removed_and_restored_is_driven_again() -> TestResult {
    let axle = described(&rover(""))?.vehicles[0].wheels[0].axle.clone();
    let mut simulation = simulation(&rover(""))?;
    simulation.send(RemoveEntity { path: axle.clone() })?;
    simulation.send(Undo {})?;
    drive(&mut simulation, "/Site/Rover")?;
    simulation.wait(2.0);
    assert_near(ask(&mut simulation, "joint", &axle, "velocity")?.abs().to_radians(), 0.5 / 0.25, 0.05);
    Ok(())
}

#[test]
fn each_joint_that_is_no_axle_is_named_with_its_reason() -> TestResult {
    let (hinge, driven) = ("PhysicsRevoluteJoint", &["Drive:angular"][..]);
    let limits = "float physics:lowerLimit = -30\nfloat physics:upperLimit = 30";
    let candidates = [
        ("Sphere", hinge, driven, "", "only /W/J0 is an axle"),
        ("Sphere", hinge, &[], "", "/W/J1 (no PhysicsDriveAPI:angular)"),
        ("Sphere", hinge, driven, limits, "/W/J2 (limited from -30 to 30 degrees)"),
        ("Sphere", hinge, driven, "uniform token physics:axis = \"Y\"", "/W/J3 (axis 90 degrees from level)"),
        ("Capsule", hinge, driven, "", "/W/J4 (its body is not round about the axis)"),
        ("Sphere", "PhysicsSphericalJoint", &[], "", "/W/J5 (not a PhysicsRevoluteJoint)"),
    ];
    let mut parts = crate_at("Hull", [0.0; 3], "float physics:mass = 1e6");
    for (index, (shape, kind, schemas, settings, _)) in candidates.iter().enumerate() {
        let x_m = 3.0 * (index + 1) as f64;
        let ends = format!(
            "rel physics:body0 = </W/Hull>\nrel physics:body1 = </W/B{index}>\npoint3f physics:localPos0 = ({x_m}, 0, 0)"
        );
        parts += &prim(shape, &format!("B{index}"), &["RigidBody", "Collision"], &at(x_m, 0.0, 0.0));
        parts += &prim(kind, &format!("J{index}"), schemas, &format!("{ends}\n{settings}"));
    }
    let error = simulation(&floating(0.0, &parts))?
        .query("vehicle", vec!["/W/Hull".into()])
        .err()
        .ok_or("it is one")?;
    assert_eq!((error.code(), error.place().prim.as_deref()), (Code::WrongKind, Some("/W/Hull")));
    for (.., reason) in candidates {
        assert!(error.message().contains(reason), "`{error}` lacks `{reason}`");
    }
    Ok(())
}
