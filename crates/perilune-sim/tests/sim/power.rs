//! Panels, loads and batteries.

mod batteries;
mod panels;

use std::path::{Path, PathBuf};

use bevy::prelude::Component;
use perilune_sim::{MissionOptions, PrimIndex, SimError, Simulation, refresh_signals};
use serde_json::Value;

use crate::{TestResult, mission, sited};

/// The site and the start of the tables that `tools/reference/power.py` writes.
pub fn reference_site(body: &str) -> String {
    sited(-80.0, 30.0, "2027-03-01T00:00:00", body)
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(&std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this")).join("../..").join(path)
}

/// A reference table's rows, without its header.
pub fn table(name: &str) -> TestResult<Vec<Vec<String>>> {
    let text = std::fs::read_to_string(repository(&format!("tests/reference/{name}.csv")))?;
    Ok(text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect())
}

/// Runs a scene to its end.
pub fn run(usda: &str, rate: f64, duration_s: f64, every_s: Option<f64>) -> Result<Simulation, SimError> {
    let options =
        MissionOptions { rate: Some(rate), duration_s: Some(duration_s), every_s, ..Default::default() };
    let mut simulation = Simulation::new(mission(usda, &options)?)?;
    simulation.run(|_| Ok::<(), SimError>(()))?;
    Ok(simulation)
}

/// A prim's component, as of the present.
pub fn part<'a, C: Component>(simulation: &'a mut Simulation, path: &str) -> &'a C {
    refresh_signals(simulation.world_mut());
    let entity = simulation.world().resource::<PrimIndex>().find(path).expect("a prim");
    simulation.world().get(entity).expect("the component")
}

pub fn signal(simulation: &mut Simulation, name: &str) -> f64 {
    let answer = perilune_sim::query_named(simulation.world_mut(), "signal", vec![Value::from(name)]);
    answer.expect("a signal").as_f64().expect("a number")
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Checks that each body makes the reference site fail to load, for the cause given.
#[track_caller]
pub fn assert_refused(cases: &[(String, &str)]) {
    for (body, cause) in cases {
        let error = crate::simulation(&reference_site(body)).err().map(|error| error.to_string());
        assert!(
            error.as_ref().is_some_and(|error| error.contains(cause) && error.contains("/Site/")),
            "{body}: {error:?}"
        );
    }
}
