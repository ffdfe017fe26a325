//! Lookouts to test with.

use std::{path::PathBuf, sync::Arc};

use perilune_frames::{BodyId, LatLon, MOON_RADIUS_M};
use perilune_sky::{Ephemeris, Epoch};
use perilune_survey::{Lookout, SkyReading};
use perilune_terrain::{Terrain, TerrainSpec};

pub const DAY_S: f64 = 86_400.0;

pub fn repository(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("run by Cargo")).join("../..").join(path)
}

pub fn sky() -> Ephemeris {
    Ephemeris::load(&[]).expect("the built-in kernels load")
}

pub fn epoch(text: &str) -> Epoch {
    text.parse().expect("a valid epoch")
}

pub fn on_sphere(latitude_deg: f64, longitude_deg: f64, mast_m: f64) -> Lookout {
    above(Terrain::sphere(MOON_RADIUS_M), latitude_deg, longitude_deg, mast_m)
}

pub fn on_lola(latitude_deg: f64, longitude_deg: f64, mast_m: f64) -> Lookout {
    above(
        Terrain::load(&TerrainSpec::default()).expect("the built-in grid"),
        latitude_deg,
        longitude_deg,
        mast_m,
    )
}

pub fn read(lookout: &Lookout, epoch: Epoch) -> SkyReading {
    lookout.read(&sky().sample(epoch).expect("in the span")).expect("the Moon")
}

fn above(terrain: Terrain, latitude_deg: f64, longitude_deg: f64, mast_m: f64) -> Lookout {
    let place = LatLon::new(latitude_deg, longitude_deg).expect("a place");
    let eye_m = place.up() * (MOON_RADIUS_M + terrain.height(place).expect("ground") + mast_m);
    Lookout::new(Arc::new(terrain), BodyId::MOON, eye_m)
}
