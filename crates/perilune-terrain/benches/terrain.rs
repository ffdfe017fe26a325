//! Heights and rays at Malapert Massif on the global grid, without and with synthetic detail,
//! and the transverse Mercator projection beside proj4rs.

use divan::{Bencher, black_box, counter::ItemsCount};
use perilune_frames::LatLon;
use perilune_terrain::{Dem, Terrain, TerrainSpec};
use proj4rs::Proj;

const MALAPERT: LatLon = LatLon { latitude_deg: -86.0, longitude_deg: 2.0 };
const COUNT: usize = 360;

fn main() {
    divan::main();
}

fn terrain(detail: bool) -> Terrain {
    Terrain::load(&TerrainSpec { detail_seed: detail.then_some(1), ..TerrainSpec::default() })
        .expect("the built-in grid")
}

#[divan::bench(args = [false, true])]
fn heights(bencher: Bencher, detail: bool) {
    let (terrain, [east, _, up]) = (terrain(detail), MALAPERT.east_north_up());
    let row: Vec<_> =
        (0..COUNT).map(|step| (up * terrain.radius_m() + east * 0.1 * step as f64).normalize()).collect();
    bencher
        .counter(ItemsCount::new(COUNT))
        .bench(|| row.iter().filter_map(|&up| terrain.height_along(black_box(up))).sum::<f64>());
}

#[divan::bench(args = [false, true], sample_count = 10)]
fn rays(bencher: Bencher, detail: bool) {
    let terrain = terrain(detail);
    let eye_m = MALAPERT.up() * (terrain.radius_m() + terrain.height(MALAPERT).expect("ground") + 2.0);
    bencher.counter(ItemsCount::new(COUNT)).bench(|| terrain.skyline(black_box(eye_m), COUNT));
}

/// Places in zone 25 south of the lunar transverse Mercator grid.
fn places() -> impl Iterator<Item = LatLon> {
    (0..COUNT).map(|step| LatLon { latitude_deg: -9.0, longitude_deg: 15.0 + step as f64 / COUNT as f64 })
}

#[divan::bench]
fn transverse_mercator(bencher: Bencher) {
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/reference/terrain/metadata/transverse_mercator.tif"
    );
    let (dem, ups) =
        (Dem::open(path.as_ref()).expect("the DEM").0, places().map(LatLon::up).collect::<Vec<_>>());
    bencher.counter(ItemsCount::new(COUNT)).bench(|| {
        ups.iter().filter_map(|&up| dem.grid().pixel_at(black_box(up))).map(|at| at.x + at.y).sum::<f64>()
    });
}

/// The ground is asked about by direction, so finding a latitude and longitude is part of the job.
#[divan::bench]
fn transverse_mercator_by_proj4rs(bencher: Bencher) {
    let [degrees, map] = ["longlat", "tmerc +lon_0=16 +k=0.999 +x_0=250000 +y_0=2500000"]
        .map(|words| Proj::from_proj_string(&format!("+proj={words} +R=1737400")).expect("a projection"));
    let ups: Vec<_> = places().map(LatLon::up).collect();
    let project = |up: glam::DVec3| {
        let mut point = (up.y.atan2(up.x), up.z.asin());
        proj4rs::transform::transform(&degrees, &map, &mut point).ok().map(|()| point.0 + point.1)
    };
    bencher
        .counter(ItemsCount::new(COUNT))
        .bench_local(|| ups.iter().filter_map(|&up| project(black_box(up))).sum::<f64>());
}
