//! Loads a scene, steps it, and reads the sky: `cargo run --release --example sunrise`.

use perilune::{Mission, MissionOptions, SimError, Simulation, builtin_scene};

fn main() -> Result<(), SimError> {
    // A world second is then an hour. For a file of your own, use `Asset::File`.
    let options = MissionOptions { rate: Some(3600.0), ..MissionOptions::default() };
    let mut simulation = Simulation::new(Mission::load(&builtin_scene("malapert")?, &options)?)?;
    while simulation.sky("/Site/NorthFlank")?.sun_visible < 1.0 && !simulation.has_ended() {
        simulation.wait(1.0);
    }
    let sky = simulation.sky("/Site/NorthFlank")?;
    println!(
        "{}: the Sun is at azimuth {:.1}, elevation {:.2}",
        simulation.clock().epoch(),
        sky.sun_az_deg,
        sky.sun_el_deg
    );
    Ok(())
}
