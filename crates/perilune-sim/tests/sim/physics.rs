//! What scene tests cannot reach: the Rust interface, errors at load, and the same bytes everywhere.
//! The behaviour of bodies is tested in `tests/scenes/physics`.

mod determinism;
mod frames;
mod loading;

use crate::{at, sited};

const BODY: &str =
    r#"(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])"#;

/// A dynamic box 0.4 m across.
fn crate_at(name: &str, [x, y, z]: [f64; 3], extra: &str) -> String {
    format!("def Cube \"{name}\" {BODY} {{\ndouble size = 0.4\n{extra}\n{}\n}}\n", at(x, y, z))
}

fn site(body: &str) -> String {
    sited(10.0, 20.0, "2027-03-01T00:00:00Z", body)
}
