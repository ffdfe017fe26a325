//! What scene tests cannot reach: the Rust interface, errors at load, and the same bytes everywhere.
//! The behaviour of bodies is tested in `tests/scenes/physics`.

mod determinism;
mod frames;
mod geared;
mod isaac;
mod loading;
mod pixar;
mod reading;
mod silence;
mod stock_joints;
mod wheels;

use perilune_sim::{
    MissionOptions, Simulation,
    physics::{Description, describe},
};
use serde_json::Value;

use crate::{TestResult, at, mission, sited, unsited};

const BODY: &str =
    r#"(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])"#;

/// A dynamic box 0.4 m across.
fn crate_at(name: &str, [x, y, z]: [f64; 3], extra: &str) -> String {
    format!("def Cube \"{name}\" {BODY} {{\ndouble size = 0.4\n{extra}\n{}\n}}\n", at(x, y, z))
}

fn site(body: &str) -> String {
    sited(10.0, 20.0, "2027-03-01T00:00:00Z", body)
}

/// A stage with no ground, and `body` inside `/W` under this gravity.
fn floating(gravity_mps2: f64, body: &str) -> String {
    let scene = format!("def PhysicsScene \"Scene\" {{\nfloat physics:gravityMagnitude = {gravity_mps2}\n}}");
    unsited(&format!("def Xform \"W\" {{\n{scene}\n{body}\n}}"))
}

/// A prim whose schemas are named without their `Physics` and `API`, unless they are PhysX's.
fn prim(kind: &str, name: &str, schemas: &[&str], inside: &str) -> String {
    let full = |schema: &&str| match schema.split_once(':') {
        _ if schema.starts_with("Physx") => format!("\"{schema}\""),
        Some((schema, instance)) => format!("\"Physics{schema}API:{instance}\""),
        None => format!("\"Physics{schema}API\""),
    };
    let schemas: Vec<_> = schemas.iter().map(full).collect();
    format!("def {kind} \"{name}\" (prepend apiSchemas = [{}]) {{\n{inside}\n}}\n", schemas.join(", "))
}

fn described(usda: &str) -> TestResult<Description> {
    Ok(describe(&mission(usda, &MissionOptions::default())?.scene)?)
}

/// One number of what a script's function says of a prim.
fn ask(simulation: &mut Simulation, function: &str, path: &str, field: &str) -> TestResult<f64> {
    Ok(simulation.query(function, vec![Value::from(path)])?[field].as_f64().ok_or("it is not a number")?)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
