//! Masses, owners and joint frames, on stages small enough to work out by hand.

use avian3d::parry::mass_properties::MassProperties;
use glam::{DMat3, DVec3};

use super::{ask, assert_near, described, floating, prim};
use crate::{TestResult, at, simulation};

fn cube(name: &str, schemas: &[&str], x_m: f64, extra: &str) -> String {
    prim("Cube", name, schemas, &format!("double size = 1\n{}\n{extra}", at(x_m, 0.0, 0.0)))
}

/// The mass, the centre of mass and the moments of a body that holds these prims. A run must agree.
fn weigh(inside: &str) -> TestResult<(f64, DVec3, DVec3)> {
    let usda = floating(0.0, &prim("Xform", "B", &["RigidBody", "Mass"], inside));
    let body = described(&usda)?.bodies.swap_remove(0);
    let run = simulation(&usda)?.query("body", vec!["/W/B".into()])?;
    let moments = [0, 1, 2].map(|axis| body.inertia_kg_m2[axis][axis]);
    assert_eq!(run["mass_kg"], body.mass_kg);
    assert_eq!(run["inertia_kg_m2"], serde_json::json!(moments));
    Ok((body.mass_kg, body.centre_of_mass_m.into(), moments.into()))
}

#[test]
fn a_groups_mass_is_shared_among_its_shapes() -> TestResult {
    let pieces: String =
        (0..4).map(|index| cube(&format!("C{index}"), &[], 2.0 * f64::from(index), "")).collect();
    let (mass_kg, centre_m, moments) =
        weigh(&prim("Xform", "Tank", &["Collision", "Mass"], &format!("float physics:mass = 10\n{pieces}")))?;
    assert_near(mass_kg, 10.0, 1e-9);
    assert_near(centre_m.x, 3.0, 1e-9);
    assert_near(moments.y, 10.0 / 6.0 + 2.5 * 20.0, 1e-9);
    Ok(())
}

#[test]
fn a_collider_has_its_own_centre_of_mass_and_inertia() -> TestResult {
    let own = "float physics:mass = 100\npoint3f physics:centerOfMass = (0, -0.5, 0)\nfloat3 physics:diagonalInertia = (2, 3, 4)";
    let (_, centre_m, moments) = weigh(&cube("C", &["Collision", "Mass"], 1.0, own))?;
    assert!(centre_m.abs_diff_eq(DVec3::new(1.0, -0.5, 0.0), 1e-9), "{centre_m}");
    assert!(moments.abs_diff_eq(DVec3::new(2.0, 3.0, 4.0), 1e-9), "{moments}");
    Ok(())
}

#[test]
fn a_moved_centre_of_mass_adds_to_the_derived_inertia() -> TestResult {
    let moved = "float physics:mass = 6\npoint3f physics:centerOfMass = (1, 0, 0)";
    let (_, _, moments) = weigh(&format!("{moved}\n{}", cube("C", &["Collision"], 0.0, "")))?;
    assert!(moments.abs_diff_eq(DVec3::new(1.0, 7.0, 7.0), 1e-9), "{moments}");
    Ok(())
}

#[test]
fn a_disabled_body_joins_the_one_above_and_a_disabled_collider_weighs_nothing() -> TestResult {
    let hull = cube("Hull", &["Collision"], 0.0, "");
    let payload = cube("Payload", &["Collision", "RigidBody"], 0.9, "bool physics:rigidBodyEnabled = 0");
    assert_near(weigh(&format!("{hull}{payload}"))?.0, 2000.0, 1e-9);
    let off = cube("Off", &["Collision"], 2.0, "bool physics:collisionEnabled = 0");
    assert_near(weigh(&format!("{hull}{off}"))?.0, 1000.0, 1e-9);
    Ok(())
}

#[test]
fn a_wheel_and_a_tiny_part_keep_their_principal_axes() -> TestResult {
    let wheel = DMat3::from_diagonal(DVec3::new(2.0, 1.0, 1.0));
    let parrys = MassProperties::with_inertia_matrix(DVec3::ZERO, 1.0, wheel).reconstruct_inertia_matrix();
    assert!(!parrys.abs_diff_eq(wheel, 0.1), "Parry finds a wheel's axes now, and needs no checking");

    // Each is a solid box, whose moments are m (b² + c²) / 12.
    let assert_box = |parts: &str, size_m: DVec3| -> TestResult {
        let (mass_kg, _, moments) = weigh(parts)?;
        let expected = (size_m.length_squared() - size_m * size_m) * mass_kg / 12.0;
        assert!(moments.abs_diff_eq(expected, 1e-6 * expected.x), "{moments} for {expected}");
        Ok(())
    };
    for size_m in [DVec3::new(0.25, 1.0, 1.0), DVec3::new(0.002, 0.01, 0.02)] {
        let DVec3 { x, y, z } = size_m / 2.0;
        let half = |name, side: f64| {
            let ops = format!(
                "double3 xformOp:translate = ({}, 0, 0)\ndouble3 xformOp:scale = ({}, {y}, {z})",
                side * x / 2.0,
                x / 2.0
            );
            prim(
                "Cube",
                name,
                &["Collision"],
                &format!("{ops}\nuniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:scale\"]"),
            )
        };
        assert_box(&(half("Left", -1.0) + &half("Right", 1.0)), size_m)?;

        let corners: Vec<_> =
            [-x, x].into_iter().flat_map(|x| [(x, -y, -z), (x, y, -z), (x, y, z), (x, -y, z)]).collect();
        let mesh = format!(
            "point3f[] points = {corners:?}\nint[] faceVertexCounts = [4, 4]\nint[] faceVertexIndices = [3, 2, 1, 0, 4, 5, 6, 7]
            uniform token physics:approximation = \"convexHull\""
        );
        assert_box(&prim("Mesh", "Hull", &["Collision", "MeshCollision"], &mesh), size_m)?;
    }
    Ok(())
}

#[test]
fn a_mirrored_mechanism_moves_as_the_mirror_image() -> TestResult {
    let run = |scale: DVec3, axis: &str| -> TestResult<[DVec3; 2]> {
        let hinge = format!(
            "rel physics:body0 = </W/M/Base>\nrel physics:body1 = </W/M/Arm>\npoint3f physics:localPos1 = (-2, -1, -1)
            uniform token physics:axis = \"{axis}\"\nfloat drive:angular:physics:stiffness = 2000
            float drive:angular:physics:damping = 1000\nfloat drive:angular:physics:targetPosition = 70"
        );
        let thrown = "vector3f physics:velocity = (1, 2, 3)\nvector3f physics:angularVelocity = (30, 20, 10)";
        let parts = [
            cube("Base", &["RigidBody", "Collision"], 0.0, "bool physics:kinematicEnabled = 1"),
            super::crate_at("Arm", [2.0, 1.0, 1.0], ""),
            prim("PhysicsRevoluteJoint", "J", &["Drive:angular"], &hinge),
            cube(
                "Thrown",
                &["RigidBody", "Collision"],
                9.0,
                &format!("{thrown}\ndef Xform \"Tip\" {{\n{}\n}}", at(1.0, 1.0, 0.0)),
            ),
        ];
        let DVec3 { x, y, z } = scale;
        let ops = format!(
            "double3 xformOp:scale = ({x}, {y}, {z})\nuniform token[] xformOpOrder = [\"xformOp:scale\"]"
        );
        let mut simulation =
            simulation(&floating(0.0, &prim("Xform", "M", &[], &format!("{ops}\n{}", parts.concat()))))?;
        simulation.wait(1.0);
        assert_eq!(simulation.warnings(), [""; 0]);
        Ok([
            simulation.pose("/W/M/Arm")?.pose.translation,
            simulation.pose("/W/M/Thrown/Tip")?.pose.translation,
        ])
    };
    for axis in ["X", "Y", "Z"] {
        let plain = run(DVec3::ONE, axis)?;
        assert!(plain[0].distance(DVec3::new(2.0, 1.0, 1.0)) > 1.0);
        for scale in [DVec3::NEG_ONE, DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.0, 1.0, -1.0)] {
            for (mirrored, plain) in run(scale, axis)?.into_iter().zip(plain) {
                assert!(mirrored.abs_diff_eq(plain * scale, 1e-6), "{axis}, {scale}: {mirrored} for {plain}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_joint_reads_its_authored_angle_before_the_first_step() -> TestResult {
    let turned = "double xformOp:rotateX = 30\nuniform token[] xformOpOrder = [\"xformOp:rotateX\"]";
    let body = prim(
        "Cube",
        "B",
        &["RigidBody", "Collision"],
        &format!("{turned}\nvector3f physics:angularVelocity = (5, 0, 0)"),
    );
    let joint = prim("PhysicsRevoluteJoint", "J", &[], "rel physics:body1 = </W/B>");
    let mut simulation = simulation(&floating(0.0, &format!("{body}{joint}")))?;
    assert_near(ask(&mut simulation, "joint", "/W/J", "position")?, 30.0, 1e-9);
    assert_near(ask(&mut simulation, "joint", "/W/J", "velocity")?, 5.0, 1e-9);
    Ok(())
}
