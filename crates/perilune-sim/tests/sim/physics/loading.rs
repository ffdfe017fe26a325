//! What a scene's physics is refused, warned or faulted for.

use perilune_sim::{MissionOptions, Simulation, edit::TransformEntity, query_named};

use super::{BODY, crate_at, site};
use crate::{TestResult, at, mission, simulation};

fn joint(kind: &str, settings: &str) -> String {
    let apis = r#"(prepend apiSchemas = ["PhysicsDriveAPI:angular"])"#;
    format!(
        "{}def {kind} \"Joint\" {apis} {{\nrel physics:body1 = </Site/Crate>\n{settings}\n}}",
        crate_at("Crate", [0.0, 1.0, 0.0], "")
    )
}

#[test]
fn bad_values_are_errors_that_name_the_prim() {
    let with = |extra| crate_at("Crate", [0.0, 1.0, 0.0], extra);
    let cases = [
        (with("float physics:mass = -1"), "/Site/Crate: `physics:mass` is -1"),
        (with("float3 physics:diagonalInertia = (1, 0, 1)"), "/Site/Crate: `physics:diagonalInertia`"),
        (with("bool perilune:avatar = 1"), "/Site/Crate: perilune:avatar"),
        (format!("def Plane \"Sheet\" {BODY} {{}}"), "/Site/Sheet: a Plane is endless"),
        (joint("PhysicsRevoluteJoint", "token physics:axis = \"W\""), "/Site/Joint: `physics:axis` is `W`"),
        (
            joint("PhysicsRevoluteJoint", "float drive:angular:physics:damping = -2"),
            "/Site/Joint: `drive:angular",
        ),
        (format!("double perilune:physics:ceiling = 0\n{}", with("")), "/Site: `perilune:physics:ceiling`"),
    ];
    for (body, expected) in cases {
        let error = simulation(&site(&body)).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(error.contains(expected), "`{error}` lacks `{expected}`");
    }
}

#[test]
fn what_is_not_honoured_is_named() -> TestResult {
    let triangle = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\npoint3f[] points = [(0, 1, 0), (1, 1, 0), (0, 1, 1)]";
    let cases = [
        (joint("PhysxPhysicsGearJoint", ""), "/Site/Joint: the gear or mimic joint does not name two"),
        (
            joint("PhysicsFixedJoint", "rel physics:body0 = </Site/Gone>"),
            "names /Site/Gone, which does not exist",
        ),
        (format!("def Mesh \"Shard\" {BODY} {{\n{triangle}\n}}"), "/Site/Shard: the approximation `none`"),
        (
            format!("def Sphere \"Dot\" {BODY} {{\ndouble radius = 0\n}}"),
            "/Site/Dot: the collider has no extent",
        ),
        (crate_at("Crate", [0.0, -1.0, 0.0], ""), "/Site/Crate: the body starts 1.20 m into the ground"),
    ];
    for (body, expected) in cases {
        let warnings = simulation(&site(&body))?.warnings().join("\n");
        assert!(warnings.contains(expected), "`{warnings}` lacks `{expected}`");
    }
    Ok(())
}

#[test]
fn an_avatar_that_is_put_underground_stands_on_the_ground() -> TestResult {
    let walker = format!("def Xform \"Walker\" {{\nbool perilune:avatar = 1\n{}\n}}", at(0.0, -5.0, 0.0));
    let mut simulation = simulation(&site(&walker))?;
    let warnings = simulation.warnings().join("\n");
    assert!(warnings.contains("/Site/Walker: the avatar starts 5.00 m into the ground"), "{warnings}");
    simulation.wait(2.0);
    assert!(simulation.pose("/Site/Walker")?.pose.translation.y.abs() < 0.05);

    let (path, position_m) = ("/Site/Walker".to_owned(), Some([3.0, -5.0, 0.0]));
    simulation.send(TransformEntity { path, position_m, ..Default::default() })?;
    simulation.wait(2.0);
    assert!(simulation.pose("/Site/Walker")?.pose.translation.y.abs() < 0.05);
    Ok(())
}

#[test]
fn absurd_states_are_faults() -> TestResult {
    let cases = [
        (crate_at("Crate", [0.0, 1.0, 0.0], "vector3f physics:velocity = (inf, 0, 0)"), "is not finite"),
        (crate_at("Crate", [0.0, 1.0, 0.0], "vector3f physics:velocity = (1e30, 0, 0)"), "over 100 km/s"),
        (crate_at("Crate", [0.0, 1e30, 0.0], ""), "over 1e12 m"),
        (
            crate_at("Crate", [0.0, 600.0, 0.0], "").replace("size = 0.4", "size = 3000"),
            "too large or too fast",
        ),
        (r#"def Xform "Crate" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {}"#.into(), "has no collider"),
    ];
    for (body, expected) in cases {
        let mut simulation = simulation(&site(&body))?;
        simulation.wait(2.0);
        let faults: Vec<_> = simulation.faults().iter().map(ToString::to_string).collect();
        assert!(
            matches!(&faults[..], [fault] if fault.contains("/Site/Crate at tick") && fault.contains(expected)),
            "{faults:?}"
        );
    }
    Ok(())
}

#[test]
fn a_body_that_starts_in_orbit_needs_a_rate_of_one() -> TestResult {
    let options = MissionOptions { rate: Some(10.0), ..Default::default() };
    let error = Simulation::new(mission(&site(&crate_at("Crate", [0.0, 1e5, 0.0], "")), &options)?)
        .err()
        .ok_or("it loaded")?;
    assert!(error.to_string().contains("needs a rate of 1 and not 10"), "{error}");
    Ok(())
}

#[test]
fn asking_where_the_group_above_a_body_is_names_the_body_once() -> TestResult {
    let cart = format!("def Xform \"Cart\" {{\n{}}}", crate_at("Hull", [0.0, 1.0, 0.0], ""));
    for function in ["pose", "location", "sky"] {
        let mut simulation = simulation(&site(&cart))?;
        for path in ["/Site", "/Site/Cart/Hull", "/Site/Cart", "/Site/Cart"] {
            query_named(simulation.world_mut(), function, vec![path.into()])?;
        }
        let warnings: Vec<_> =
            simulation.warnings().iter().filter(|text| text.contains("stays where")).collect();
        assert_eq!(warnings.len(), 1, "{function}: {warnings:?}");
        assert!(warnings[0].starts_with("/Site/Cart ") && warnings[0].ends_with(" /Site/Cart/Hull"));
    }
    Ok(())
}
