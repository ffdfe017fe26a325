//! `perilune::terrain` in release 0.1.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    io,
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
};

use glam::{DVec2, DVec3};
use perilune::{frames::LatLon, terrain::*};

literals! {
    Rock { up: DVec3, diameter_m: f64, height_m: f64, seed: u64 }
    Surface { height_m: f64, freshness: f64 }
    Horizon { elevation_deg: f64, distance_m: f64, source: GroundSource }
    Skyline { horizons: Vec<Horizon> }
    TerrainSpec { dems: Vec<PathBuf>, base: Base, detail_seed: Option<i64> }
}

enums! {
    DemProblem {
        Unreadable(io::Error), UnknownFormat, Truncated { found: u64, needed: u64 }, Damaged(String),
        Encoding(String), NoGeoreferencing(&'static str), Projection(String), OtherBody(String),
        Kilometres(&'static str), Unit(String), Range { min: f64, max: f64 }, Empty,
        Size { width: usize, height: usize }, Band { wanted: usize, count: usize }, Label(String),
    }
    TerrainError { Dem { path: PathBuf, problem: DemProblem }, UnknownBase(String), NoGround }
    GroundSource { Dem, Tapered, Global, Sphere, Nothing, Overhead }
    Base { Global, Sphere, None }
}

traits! {
    Grid: Clone, Debug;
    TerrainSpec: Clone, Debug, Default, Eq, Hash;
    Skyline: Clone, Debug, Default, PartialEq;
    Base: Copy, Debug, Default, Display, Eq, FromStr<Err = TerrainError>, Hash;
    Surface: Copy, Debug, Default, PartialEq;
    GroundSource: Copy, Debug, Eq;
    Rock, Horizon: Copy, Debug, PartialEq;
    Dem, GeoTiffWriter, Terrain: Debug;
    TerrainError: Error;
    DemProblem: Error, From<tiff::TiffError>;
}

members! {
    Dem {
        open: fn(&Path) -> Result<(Dem, Vec<String>), TerrainError>,
        name: fn(&Dem) -> &str,
        path: fn(&Dem) -> PathBuf,
        grid: fn(&Dem) -> &Grid,
        measured_m: fn(&Dem, usize, usize) -> Option<f32>,
        height_along: fn(&Dem, DVec3) -> Option<f64>,
    }
    GeoTiffWriter {
        create: fn(&Path, &Grid, &[String], &str) -> io::Result<GeoTiffWriter>,
        write: fn(&mut GeoTiffWriter, usize, (usize, usize), usize, &[f32]) -> io::Result<()>,
        commit: fn(GeoTiffWriter) -> io::Result<()>,
    }
    Grid {
        width: fn(&Grid) -> usize,
        height: fn(&Grid) -> usize,
        pixel_m: fn(&Grid) -> f64,
        pixel_at: fn(&Grid, DVec3) -> Option<DVec2>,
        up_at: fn(&Grid, DVec2) -> Option<DVec3>,
        pixel_sides_m: fn(&Grid, DVec2) -> Option<[DVec3; 2]>,
    }
    GroundSource { name: fn(GroundSource) -> &'static str }
    Skyline { warning: fn(&Skyline) -> Option<String> }
    Terrain {
        load: fn(&TerrainSpec) -> Result<Terrain, TerrainError>,
        sphere: fn(f64) -> Terrain,
        radius_m: fn(&Terrain) -> f64,
        base: fn(&Terrain) -> Base,
        first_dem: fn(&Terrain) -> Option<&Dem>,
        warnings: fn(&Terrain) -> &[String],
        coverage_warning: fn(&Terrain, LatLon) -> Option<String>,
        sources: fn(&Terrain) -> Vec<String>,
        is_synthetic: fn(&Terrain) -> bool,
        height_range_m: fn(&Terrain) -> (f64, f64),
        ceiling_m: fn(&Terrain, DVec3, f64) -> f64,
        height: fn(&Terrain, LatLon) -> Option<f64>,
        height_along: fn(&Terrain, DVec3) -> Option<f64>,
        height_filtered: fn(&Terrain, DVec3, f64) -> Option<f64>,
        surface: fn(&Terrain, DVec3, f64) -> Option<Surface>,
        rocks: fn(&Terrain, DVec3, f64, Range<f64>) -> Vec<Rock>,
        resolution_m: fn(&Terrain, DVec3) -> f64,
        measured_resolution_m: fn(&Terrain, DVec3) -> f64,
        horizon_elevation_deg: fn(&Terrain, DVec3, f64) -> f64,
        horizon: fn(&Terrain, DVec3, f64) -> Horizon,
        skyline: fn(&Terrain, DVec3, usize) -> Skyline,
    }
}

items! {
    MAX_PIXELS: usize,
}

fn skyline_points(skyline: &Skyline) -> impl Iterator<Item = (f64, Horizon)> {
    Skyline::points(skyline)
}

fn terrain_dems(terrain: &Terrain) -> impl Iterator<Item = &Dem> {
    Terrain::dems(terrain)
}

mod simd {
    use perilune::terrain::simd::*;

    items! {
        limit_vectors: fn(u32),
        higher: fn(f32, f32) -> f32,
        lower: fn(f32, f32) -> f32,
    }

    fn call_vectorised<R>(kernel: impl FnOnce() -> R) -> R {
        vectorised::<R>(kernel)
    }
}
