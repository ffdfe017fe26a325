//! The ground, held to GDAL, PROJ, marched rays and closed forms.

mod bad_input;
mod departures;
mod detail;
mod formats;
mod fuzz;
mod labels;
mod layering;
mod metadata;
mod polar_dem;
mod skylines;
mod soil;
mod uncertainty;

use std::path::{Path, PathBuf};

use glam::DVec3;
use perilune_terrain::{Base, Terrain, TerrainError, TerrainSpec};

type TestResult = Result<(), Box<dyn std::error::Error>>;

/// A file that `tools/reference/terrain.py` writes.
fn fixture(name: &str) -> PathBuf {
    Path::new(&std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this"))
        .join("../../tests/reference/terrain")
        .join(name)
}

fn load(dems: &[&Path], base: Base) -> Result<Terrain, TerrainError> {
    Terrain::load(&TerrainSpec { dems: dems.iter().map(PathBuf::from).collect(), base, detail_seed: None })
}

fn eye_m(terrain: &Terrain, up: DVec3, mast_m: f64) -> DVec3 {
    up * (terrain.radius_m() + terrain.height_along(up).expect("there is ground") + mast_m)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Debug) {
    assert!((found - expected).abs() <= tolerance, "{what:?}: {found}, not {expected}");
}
