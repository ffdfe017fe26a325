//! Reference tables, kernels and seeded inputs.

use std::{collections::HashMap, path::PathBuf};

use glam::DVec3;
use perilune_frames::{BodyId, Motion};
use perilune_sky::{Ephemeris, Epoch};
use proptest::test_runner::{Config, RngSeed};

pub fn repository(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("run by Cargo")).join("../..").join(path)
}

pub fn kernel(name: &str) -> PathBuf {
    repository("tests/reference/kernels").join(name)
}

pub fn built_in() -> Ephemeris {
    Ephemeris::load(&[]).expect("the built-in kernels load")
}

pub fn epoch(text: &str) -> Epoch {
    text.parse().expect("a valid epoch")
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1969), failure_persistence: None, ..Config::default() }
}

#[derive(Debug)]
pub struct Row(HashMap<String, String>);

pub fn table(name: &str) -> Vec<Row> {
    let mut reader =
        csv::Reader::from_path(repository(&format!("tests/reference/sky_{name}.csv"))).expect("a table");
    let rows: Vec<Row> = reader.deserialize().map(|row| Row(row.expect("a row"))).collect();
    assert!(!rows.is_empty(), "table {name} is empty");
    rows
}

impl Row {
    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().expect("a number")
    }

    pub fn body(&self, column: &str) -> BodyId {
        BodyId(self.number(column) as i32)
    }

    pub fn epoch(&self) -> Epoch {
        Epoch::from_et_s(self.number("et"))
    }

    pub fn vector(&self, prefix: &str) -> DVec3 {
        DVec3::from(["x", "y", "z"].map(|axis| self.number(&format!("{prefix}{axis}"))))
    }

    /// Holds a body's frame to this row: within a centimetre at the barycentre, and 2 mm on the Moon.
    pub fn assert_motion(&self, ephemeris: &Ephemeris) {
        let sample = ephemeris.sample(self.epoch()).expect("within the kernels");
        let Motion { pose, velocity, angular_velocity } = sample.body(self.body("body")).expect("a body");
        let errors = [
            pose.translation.distance(self.vector("") * 1e3) / 0.01,
            velocity.distance(self.vector("v") * 1e3) / 1e-7,
            (pose.rotation * DVec3::X).distance(self.vector("x")) / 1e-9,
            (pose.rotation * DVec3::Z).distance(self.vector("z")) / 1e-9,
            angular_velocity.distance(self.vector("w")) / 1e-13,
        ];
        assert!(errors.iter().all(|error| *error < 1.0), "{errors:?} tolerances from {self:?}");
    }
}
