//! Heights and rays at Malapert Massif on the global grid, without and with synthetic detail.

use divan::{Bencher, black_box, counter::ItemsCount};
use perilune_frames::LatLon;
use perilune_terrain::{Terrain, TerrainSpec};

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
