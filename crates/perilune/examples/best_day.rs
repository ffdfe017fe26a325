//! Sweeps a month for the landing day with the most sunlight, and writes a report of that day:
//! `cargo run --release --example best_day -- FOLDER`.

use std::{error::Error, path::PathBuf};

use perilune::jobs::{CaseRecord, Event, Monitor, RunJob, SweepJob, scene_asset};

const SUNLIGHT: &str = "/Site/NorthFlank.lit_share";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder for the results")?);
    std::fs::create_dir_all(&folder)?;
    let monitor = Monitor::new(|event| {
        if let Event::Warning(warning) = event {
            eprintln!("warning: {warning}");
        }
    });

    let mut sweep = SweepJob::new(scene_asset("builtin:malapert")?);
    sweep.options.duration_s = Some(20.0 * 86_400.0);
    sweep.epochs = Some("2027-03-01..2027-03-31".parse()?);
    sweep.step = "1d UTC".parse()?;
    sweep.out = Some(folder.join("days.csv"));
    let cases = sweep.run(&monitor)?.cases;

    let sunlight = |case: &CaseRecord| case.figures.get(SUNLIGHT).copied().unwrap_or(0.0);
    let best = cases.iter().max_by(|a, b| sunlight(a).total_cmp(&sunlight(b))).ok_or("there are no cases")?;
    let (_, landing) =
        best.varied.iter().find(|(heading, _)| heading == "utc").ok_or("no epoch was varied")?;
    println!("Landing at {landing} gives sunlight {:.1}% of the time.\n", 100.0 * sunlight(best));

    let mut run = RunJob::new(sweep.scene);
    run.options = sweep.options;
    run.options.epoch = Some(landing.parse()?);
    run.report = Some(folder.join("best_day.html"));
    print!("{}", run.run(&monitor)?.summary);
    Ok(())
}
