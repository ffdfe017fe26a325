//! Resident memory through a year of single ticks at 100,000x, and through 100 reloads. Linux only.

use std::error::Error;

use perilune::{Mission, MissionOptions, Simulation, builtin_scene, sim::Telemetry};

fn resident() -> Result<String, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    Ok(status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?.trim().to_owned())
}

fn main() -> Result<(), Box<dyn Error>> {
    let year_s = 365.25 * 86_400.0;
    let options =
        MissionOptions { duration_s: Some(year_s), every_s: Some(3600.0), ..MissionOptions::default() };
    let mut simulation = Simulation::new(Mission::load(&builtin_scene("malapert")?, &options)?)?;
    for month in [1.0, 6.0, 12.0] {
        while simulation.elapsed_s() < month / 12.0 * year_s {
            simulation.step();
            simulation.present();
            simulation.world_mut().resource_mut::<Telemetry>().take_rows();
        }
        println!("month {month}: {}", resident()?);
    }

    let first = Mission::load(&builtin_scene("ridge")?, &MissionOptions::default())?;
    for reloads in 1..=100 {
        simulation.load(first.reload(&first.options)?)?;
        simulation.wait(0.1);
        simulation.present();
        if [10, 50, 100].contains(&reloads) {
            println!("reload {reloads}: {}", resident()?);
        }
    }
    Ok(())
}
