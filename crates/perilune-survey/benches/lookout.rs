//! What a tick pays for the sky, on the built-in grid beside Shackleton.

use std::sync::Arc;

use divan::Bencher;
use perilune_frames::{BodyId, LatLon};
use perilune_sky::{Ephemeris, Epoch};
use perilune_survey::Lookout;
use perilune_terrain::{Terrain, TerrainSpec};

/// A tick at 100,000x.
const TICK_S: f64 = 100_000.0 / 60.0;

fn main() {
    divan::main();
}

fn ephemeris() -> Ephemeris {
    Ephemeris::load(&[]).expect("the built-in kernels")
}

/// Makes a lookout that has cast no rays.
fn lookouts() -> impl Fn() -> Lookout {
    let terrain = Arc::new(Terrain::load(&TerrainSpec::default()).expect("the built-in grid"));
    let place = LatLon::new(-89.5, -137.0).expect("a place");
    let eye_m = place.up() * (terrain.radius_m() + terrain.height(place).expect("ground") + 2.0);
    move || Lookout::new(terrain.clone(), BodyId::MOON, eye_m)
}

/// Gives the ticks of one month, round and round.
fn ticks() -> impl FnMut() -> Epoch {
    let mut tick = 0;
    move || {
        tick = (tick + 1) % 1560;
        Epoch::from_et_s(8.6e8 + f64::from(tick) * TICK_S)
    }
}

#[divan::bench(min_time = 0.2)]
fn sample(bencher: Bencher) {
    let (sky, mut next) = (ephemeris(), ticks());
    bencher.bench_local(|| sky.sample(next()));
}

#[divan::bench(min_time = 0.5)]
fn sample_and_read_from_a_fixed_eye(bencher: Bencher) {
    let (sky, mut next, lookout) = (ephemeris(), ticks(), lookouts()());
    bencher.bench_local(|| sky.sample(next()).map(|sample| lookout.read(&sample)));
}

#[divan::bench(min_time = 0.5)]
fn sample_and_read_from_a_new_eye(bencher: Bencher) {
    let (sky, mut next, lookout) = (ephemeris(), ticks(), lookouts());
    bencher.bench_local(|| sky.sample(next()).map(|sample| lookout().read(&sample)));
}

#[divan::bench(min_time = 0.5)]
fn events_of_a_tick_from_a_fixed_eye(bencher: Bencher) {
    let (sky, mut next, lookout) = (ephemeris(), ticks(), lookouts()());
    bencher.bench_local(|| {
        let from = next();
        lookout.events(&sky, from, from.plus_s(TICK_S))
    });
}
