//! Rasters agree with single sites, and with closed forms.

mod footprints;
mod horizons;
mod maps;
mod pictures;
#[path = "../../../perilune-terrain/tests/terrain/polar_dem.rs"]
pub(crate) mod polar_dem;
mod records;
mod series;

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use perilune_frames::MOON_RADIUS_M;
use perilune_terrain::{Base, Terrain, TerrainSpec};

type TestResult = Result<(), Box<dyn std::error::Error>>;

fn load(dem: PathBuf, base: Base) -> Terrain {
    Terrain::load(&TerrainSpec { dems: vec![dem], base, detail_seed: None }).expect("the DEM loads")
}

fn fixture(name: &str) -> PathBuf {
    Path::new(&std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this"))
        .join("../../tests/reference/terrain")
        .join(name)
}

/// About `count` measured pixels spread over the first DEM: each one's index, coordinate and eye.
fn spread(terrain: &Terrain, count: usize, mast_m: f64) -> Vec<(usize, DVec2, DVec3)> {
    let dem = terrain.first_dem().expect("there is a DEM");
    let (width, pixels) = (dem.grid().width(), dem.grid().width() * dem.grid().height());
    let eye = |index: usize| {
        let pixel = DVec2::new((index % width) as f64, (index / width) as f64);
        let up = dem.measured_m(index % width, index / width).and(dem.grid().up_at(pixel))?;
        Some((index, pixel, up * (MOON_RADIUS_M + terrain.height_along(up)? + mast_m)))
    };
    (1..=count).filter_map(|index| eye(index * 1_000_003 % pixels)).collect()
}

fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) * percent / 100]
}
