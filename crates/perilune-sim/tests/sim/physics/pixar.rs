//! Random stages, held to the tables that `tools/reference/usd_physics.py` makes with Pixar's parser
//! and `ComputeMassProperties`.

use std::path::{Path, PathBuf};

use glam::{DMat3, DQuat, DVec3};
use perilune_scene::Asset;
use perilune_sim::{
    Mission, MissionOptions,
    physics::{Description, describe, description::Joint},
};
use serde_json::{Value, json};

use crate::TestResult;

/// A share of a row's largest number. Pixar works in single precision.
const TOLERANCE: f64 = 5e-5;

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(parts) => parts.iter().flat_map(numbers).collect(),
        value => value.as_f64().into_iter().collect(),
    }
}

fn agrees(field: &str, ours: &Value, theirs: &Value) -> bool {
    let (mine, expected) = (numbers(ours), numbers(theirs));
    if expected.is_empty() || mine.len() != expected.len() {
        return ours == theirs;
    }
    let largest = expected.iter().fold(0.0, |largest, number| number.abs().max(largest));
    let scale = |number: f64| if field == "drive" { number.abs() } else { largest };
    mine.iter().zip(expected).all(|(mine, expected)| (mine - expected).abs() <= TOLERANCE * scale(expected))
}

fn joint_row(joint: &Joint, enabled: &[&str]) -> Value {
    let (ends, axis) = (joint.ends.each_ref(), joint.axes.first());
    let drive = axis.and_then(|axis| axis.drive.as_ref());
    json!({
        "joint": joint.path,
        "owners": ends.map(|end| end.body.as_deref().filter(|body| enabled.contains(body))),
        "anchors_m": ends.map(|end| end.position_m),
        "axes": ends.map(|end| DMat3::from_quat(DQuat::from_array(end.rotation)).to_cols_array()),
        "direction": axis.and_then(|axis| axis.direction),
        "limits": axis.and_then(|axis| axis.lower_limit.zip(axis.upper_limit)),
        "drive": drive.map(|it| (it.stiffness, it.damping, it.max_effort, it.target_position, it.target_velocity)),
    })
}

/// A description in the table's terms. `enabled` are the dynamic and the kinematic bodies.
fn rows(description: &Description, enabled: &[&str]) -> Vec<Value> {
    let bodies = description.bodies.iter().map(|body| {
        let turn = DMat3::from_quat(DQuat::from_array(body.rotation));
        json!({
            "body": body.path,
            "mass_kg": body.mass_kg,
            "centre_m": (DVec3::from(body.position_m) + turn * DVec3::from(body.centre_of_mass_m)).to_array(),
            "inertia_kg_m2": (turn * DMat3::from_cols_array_2d(&body.inertia_kg_m2) * turn.transpose()).to_cols_array(),
        })
    });
    // Pixar's parser makes no shapes of a group's pieces, though its masses count them.
    let colliders = description.colliders.iter().filter(|it| !it.path.contains("/Piece")).map(|it| {
        let surface = [it.static_friction, it.dynamic_friction, it.restitution];
        json!({ "collider": it.path, "owner": it.body, "material": it.material, "surface": surface })
    });
    bodies.chain(colliders).chain(description.joints.iter().map(|joint| joint_row(joint, enabled))).collect()
}

/// How one stage differs from its table, and how many rows that has.
fn differences(stage: &Path) -> TestResult<(Vec<String>, usize)> {
    let table = std::fs::read_to_string(stage.with_extension("jsonl"))?;
    let table = table.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let enabled: Vec<_> =
        table.iter().filter_map(|row| row["body"].as_str().or(row["kinematic"].as_str())).collect();
    let scene = Mission::load(&Asset::File(stage.into()), &MissionOptions::default())?.scene;
    let (mut ours, mut found) = (rows(&describe(&scene)?, &enabled), Vec::new());
    let name = |row: &Value| ["body", "collider", "joint"].map(|kind| row[kind].clone());
    for theirs in table.iter().filter(|row| row["kinematic"].is_null()) {
        let mine = ours.iter().position(|row| name(row) == name(theirs)).map(|place| ours.swap_remove(place));
        let mine = mine.unwrap_or_default();
        for (field, expected) in theirs.as_object().ok_or("a row is not an object")? {
            if !agrees(field, &mine[field], expected) {
                found.push(format!(
                    "{} {}: {field} is {}, not {expected}",
                    stage.display(),
                    json!(name(theirs)),
                    mine[field]
                ));
            }
        }
    }
    found.extend(ours.iter().map(|row| format!("{}: Pixar has no {row}", stage.display())));
    Ok((found, table.len()))
}

#[test]
fn masses_owners_materials_and_joint_frames_are_pixars() -> TestResult {
    let committed = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/reference/usd_physics");
    let folder = std::env::var_os("PERILUNE_PHYSICS_STAGES").map_or_else(committed, PathBuf::from);
    let (mut found, mut count) = (Vec::new(), 0);
    for entry in std::fs::read_dir(folder)? {
        let stage = entry?.path();
        if stage.extension().is_some_and(|extension| extension == "usdc") {
            let (differences, rows) = differences(&stage)?;
            found.extend(differences);
            count += rows;
        }
    }
    assert!(found.is_empty(), "{} of {count} rows' values differ:\n{}", found.len(), found.join("\n"));
    assert!(count > 250, "only {count} rows");
    Ok(())
}
