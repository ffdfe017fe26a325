//! Reference tables, kernels and seeded inputs.

use std::{collections::HashMap, fs, path::PathBuf};

use glam::DVec3;
use perilune_frames::{BodyId, Motion};
use perilune_sky::{
    Ephemeris, Epoch, SkyError,
    trajectory::{Trajectory, TrajectoryError},
};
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

/// The built-in kernels, and a text kernel with this data block.
pub fn try_text(text: &str) -> Result<Ephemeris, SkyError> {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("mine.tpc");
    fs::write(&path, format!("\\begindata\n{text}\n")).expect("written");
    Ephemeris::load(&[path])
}

pub fn with_text(text: &str) -> Ephemeris {
    try_text(text).expect("a sound kernel")
}

/// An SPK with no comments, as a big-endian machine writes it.
pub fn big_endian_spk(name: &str) -> Vec<u8> {
    let little = fs::read(kernel(name)).expect("read");
    let mut big = little.clone();
    big[1024..].chunks_mut(8).for_each(<[u8]>::reverse);
    big[88..96].copy_from_slice(b"BIG-IEEE");
    let mut integers = |at: usize, count: usize| {
        let bytes = at..at + 4 * count;
        big[bytes.clone()].copy_from_slice(&little[bytes.clone()]);
        big[bytes].chunks_mut(4).for_each(<[u8]>::reverse);
    };
    integers(8, 2);
    integers(76, 3);
    let mut record = 2;
    while record > 0 {
        let start = 1024 * (record - 1);
        (0..25).for_each(|summary| integers(start + 40 + 40 * summary, 6));
        record = f64::from_le_bytes(*little[start..].first_chunk().expect("a link")) as usize;
    }
    big
}

/// When the made-up kernels begin: 2026-12-08T11:06:40 TDB.
pub const START: Epoch = Epoch::from_et_s(8.5e8);

/// An OEM's segment about the Moon. Each state is seconds from [`START`], kilometres, and their rates.
pub fn oem_segment(metadata: &str, states: impl IntoIterator<Item = (f64, DVec3, DVec3)>) -> String {
    let line = |(after_s, at, rate): (f64, DVec3, DVec3)| {
        let numbers =
            format!("{:.6} {:.6} {:.6} {:.9} {:.9} {:.9}", at.x, at.y, at.z, rate.x, rate.y, rate.z);
        let second = 40_000.0 + after_s;
        let (day, hour, minute) =
            (8 + second as u32 / 86_400, second as u32 / 3600 % 24, second as u32 / 60 % 60);
        format!("2026-12-{day:02}T{hour:02}:{minute:02}:{:09.6} {numbers}\n", second % 60.0)
    };
    let states: String = states.into_iter().map(line).collect();
    format!("META_START\n{metadata}\nCENTER_NAME = MOON\nTIME_SYSTEM = TDB\nMETA_STOP\n{states}")
}

pub fn try_oem(segments: &str, ephemeris: &Ephemeris) -> Result<Trajectory, TrajectoryError> {
    Trajectory::from_oem(&format!("CCSDS_OEM_VERS = 2.0\n{segments}"), ephemeris)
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
