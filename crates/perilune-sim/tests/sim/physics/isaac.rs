//! What Isaac Sim's files add to a joint, against the closed forms of one body on one axis.

use glam::DVec3;
use perilune_sim::{Simulation, physics::SetVelocity};

use super::{ask, assert_near, crate_at, floating, prim};
use crate::{TestResult, simulation};

const PHYSX: [&str; 3] = ["Drive:angular", "PhysxJointAPI", "JointState:angular"];
/// 10 kg, and 2 kg m² about every axis.
const ROTOR: &str = "float physics:mass = 10\nfloat3 physics:diagonalInertia = (2, 2, 2)";
/// A drive that gives 3 N m at any speed that it reaches.
const TORQUE: &str =
    "float drive:angular:physics:damping = 1e6\nfloat drive:angular:physics:targetVelocity = 1e4
    float drive:angular:physics:maxForce = 3";

/// One body on a joint to the world, whose axis is X. Every attribute must have been read.
fn jointed(kind: &str, gravity_mps2: f64, schemas: &[&str], settings: &str) -> TestResult<Simulation> {
    let joint = prim(kind, "J", schemas, &format!("rel physics:body1 = </W/B>\n{settings}"));
    let simulation = simulation(&floating(gravity_mps2, &(crate_at("B", [0.0; 3], ROTOR) + &joint)))?;
    assert_eq!(simulation.warnings(), [""; 0]);
    Ok(simulation)
}

/// The angle and the speed of the hinge, in degrees, after so long.
fn spin(gravity_mps2: f64, schemas: &[&str], settings: &str, seconds: f64) -> TestResult<[f64; 2]> {
    let mut simulation = jointed("PhysicsRevoluteJoint", gravity_mps2, schemas, settings)?;
    simulation.wait(seconds);
    // A joint is read as the last substep began.
    let speed_dps = simulation.pose("/W/B")?.angular_velocity.x.to_degrees();
    let since_s = seconds.min(1.0 / 360.0);
    Ok([ask(&mut simulation, "joint", "/W/J", "position")? + speed_dps * since_s, speed_dps])
}

#[test]
fn a_joint_starts_in_its_state() -> TestResult {
    for start_deg in [45.0, -400.0] {
        let state = format!(
            "float state:angular:physics:position = {start_deg}\nfloat state:angular:physics:velocity = 20"
        );
        for seconds in [0.0, 1.0] {
            let [angle, speed] = spin(0.0, &PHYSX, &state, seconds)?;
            assert_near(angle, start_deg + 20.0 * seconds, 0.06);
            assert_near(speed, 20.0, 1e-6);
        }
    }
    let slider = jointed("PhysicsPrismaticJoint", 0.0, &[], "float state:linear:physics:position = 0.5")?;
    assert!(slider.pose("/W/B")?.pose.translation.abs_diff_eq(DVec3::X * 0.5, 1e-12));

    let states = "float state:rotX:physics:position = 10\nfloat state:rotY:physics:position = 20
        float state:rotZ:physics:position = 30\nfloat state:rotY:physics:velocity = 7";
    let mut general = jointed("PhysicsJoint", 0.0, &[], states)?;
    for (axis, angle, speed) in [("rotX", 10.0, 0.0), ("rotY", 20.0, 7.0), ("rotZ", 30.0, 0.0)] {
        let reading = general.query("joint", vec!["/W/J".into(), axis.into()])?;
        assert_near(reading["position"].as_f64().ok_or("no position")?, angle, 1e-9);
        assert_near(reading["velocity"].as_f64().ok_or("no velocity")?, speed, 1e-9);
    }
    Ok(())
}

/// A heavy base and two links of 1 m along X, on hinges about Z. The elbow's ends are the other way round.
fn arm(extra: &str) -> String {
    let hinge = |name, [first, second]: [&str; 2], [first_m, second_m]: [f64; 2], angle: f64| {
        let settings = format!(
            "rel physics:body0 = </W/{first}>\nrel physics:body1 = </W/{second}>\nuniform token physics:axis = \"Z\"
            point3f physics:localPos0 = ({first_m}, 0, 0)\npoint3f physics:localPos1 = ({second_m}, 0, 0)
            float state:angular:physics:position = {angle}"
        );
        prim("PhysicsRevoluteJoint", name, &["JointState:angular"], &settings)
    };
    let parts = [
        crate_at("Base", [0.0; 3], "float physics:mass = 1000"),
        crate_at("Upper", [1.0, 0.0, 0.0], ""),
        crate_at("Lower", [2.0, 0.0, 0.0], ""),
        hinge("Elbow", ["Lower", "Upper"], [-1.0, 0.0], 90.0),
        hinge("Shoulder", ["Base", "Upper"], [0.0, -1.0], 90.0),
    ];
    floating(0.0, &(parts.concat() + extra))
}

#[test]
fn a_state_moves_all_that_hangs_from_its_joint_unless_it_is_in_a_loop() -> TestResult {
    let posed = simulation(&arm(""))?;
    for (path, expected) in
        [("/W/Base", DVec3::ZERO), ("/W/Upper", DVec3::Y), ("/W/Lower", DVec3::new(1.0, 1.0, 0.0))]
    {
        assert!(posed.pose(path)?.pose.translation.abs_diff_eq(expected, 1e-12), "{path}");
    }
    let tie = prim(
        "PhysicsDistanceJoint",
        "Tie",
        &[],
        "rel physics:body0 = </W/Base>\nrel physics:body1 = </W/Lower>",
    );
    let looped = simulation(&arm(&tie))?;
    assert!(
        looped.warnings().concat().contains("/W/Elbow: the joint's state is ignored"),
        "{:?}",
        looped.warnings()
    );
    assert_eq!(looped.pose("/W/Lower")?.pose.translation, DVec3::X * 2.0);
    Ok(())
}

#[test]
fn no_drive_passes_the_speed_limit() -> TestResult {
    let drives = [
        ("float drive:angular:physics:damping = 1000\nfloat drive:angular:physics:targetVelocity = 100", 1.0),
        (
            "float drive:angular:physics:stiffness = 1e15\nfloat drive:angular:physics:targetPosition = -90",
            -1.0,
        ),
        (
            "float drive:angular:physics:stiffness = 1e7\nfloat drive:angular:physics:targetPosition = 90\nfloat drive:angular:physics:maxForce = 500",
            1.0,
        ),
    ];
    for (drive, sign) in drives {
        let [angle, speed] =
            spin(0.0, &PHYSX, &format!("{drive}\nfloat physxJoint:maxJointVelocity = 10"), 1.0)?;
        assert_near(angle, 10.0 * sign, 0.02);
        assert_near(speed, 10.0 * sign, 0.02);
    }
    let [angle, _] = spin(
        0.0,
        &PHYSX,
        &format!("{}\nfloat physxJointAxis:angular:maxJointVelocity = 60", drives[1].0),
        2.0,
    )?;
    assert_near(angle, -90.0, 1e-3);

    let falling = "uniform token physics:axis = \"Y\"\nfloat physxJoint:maxJointVelocity = 0.5";
    let mut slider = jointed("PhysicsPrismaticJoint", 2.0, &[], falling)?;
    slider.wait(1.0);
    assert_near(slider.pose("/W/B")?.velocity.y, -0.5, 1e-6);
    Ok(())
}

#[test]
fn an_armature_adds_to_the_joints_inertia() -> TestResult {
    let [_, speed] = spin(0.0, &PHYSX, &format!("{TORQUE}\nfloat physxJoint:armature = 4"), 1.0)?;
    assert_near(speed.to_radians(), 3.0 / (2.0 + 4.0), 1e-6);

    let mut slider = jointed(
        "PhysicsPrismaticJoint",
        2.0,
        &[],
        "uniform token physics:axis = \"Y\"\nfloat physxJoint:armature = 30",
    )?;
    slider.send(SetVelocity {
        path: "/W/B".into(),
        velocity_mps: [0.0, 3.0, 0.0],
        angular_velocity_dps: None,
    })?;
    slider.wait(1.0);
    assert_near(slider.pose("/W/B")?.velocity.y, 3.0 - 2.0 * 10.0 / 40.0, 1e-6);
    Ok(())
}

#[test]
fn friction_grows_with_the_load_and_holds_what_cannot_overcome_it() -> TestResult {
    let speed_rad_s = |gravity_mps2, friction: &str| -> TestResult<f64> {
        Ok(spin(gravity_mps2, &PHYSX, &format!("{TORQUE}\n{friction}"), 1.0)?[1].to_radians())
    };
    // The bearing carries 10 kg, so at 2 m/s² a coefficient of 0.05 gives 1 N m.
    assert_near(speed_rad_s(0.0, "float physxJoint:jointFriction = 0.05")?, 1.5, 1e-6);
    assert_near(speed_rad_s(2.0, "float physxJoint:jointFriction = 0.05")?, 1.0, 2e-3);
    assert_near(speed_rad_s(2.0, "float physxJoint:jointFriction = 0.2")?, 0.0, 1e-6);

    let efforts = |holding: f64| {
        format!(
            "float physxJointAxis:angular:staticFrictionEffort = {holding}\nfloat physxJointAxis:angular:dynamicFrictionEffort = 1"
        )
    };
    assert_near(speed_rad_s(0.0, &efforts(3.5))?, 0.0, 1e-6);
    assert_near(speed_rad_s(0.0, &efforts(2.0))?, 1.0, 2e-3);

    let per_radian = 0.05f64.to_degrees();
    let viscous = speed_rad_s(0.0, "float physxJointAxis:angular:viscousFrictionCoefficient = 0.05")?;
    assert_near(viscous, 3.0 / per_radian * (1.0 - (-per_radian / 2.0).exp()), 2e-3);
    Ok(())
}

#[test]
fn an_acceleration_drive_counts_degrees_only_with_physxs_schemas() -> TestResult {
    let drive = "uniform token drive:angular:physics:type = \"acceleration\"
        float drive:angular:physics:damping = 0.1\nfloat drive:angular:physics:targetVelocity = 100";
    for (schemas, per_s) in [(&PHYSX[..1], 0.1), (&PHYSX[..2], 0.1f64.to_degrees())] {
        assert_near(spin(0.0, schemas, drive, 0.25)?[1], 100.0 * (1.0 - (-per_s * 0.25).exp()), 0.4);
    }
    Ok(())
}
