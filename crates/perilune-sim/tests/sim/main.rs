//! The simulation through its public interface.

mod attributes;
mod camera;
mod clocks;
mod diagnostics;
mod edit;
mod fmu;
mod fuzz;
mod grids;
mod lifecycle;
mod link;
mod mobility;
mod physics;
mod poses;
mod power;
mod probes;
mod routes;
mod runs;
mod spacecraft;
mod vehicle_paths;

use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, SimError, Simulation};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A Y-up stage in metres with `body` inside `/Site`, which stands on the smooth Moon.
fn sited(latitude: f64, longitude: f64, epoch: &str, body: &str) -> String {
    unsited(&format!(
        r#"def Xform "Site" {{
            double perilune:site:latitude = {latitude}
            double perilune:site:longitude = {longitude}
            string perilune:clock:epoch = "{epoch}"
            token perilune:terrain:base = "sphere"
            {body}
        }}"#
    ))
}

/// A Y-up stage in metres, at 24 time codes a second.
fn unsited(body: &str) -> String {
    format!("#usda 1.0\n(\nupAxis = \"Y\"\nmetersPerUnit = 1\ntimeCodesPerSecond = 24\n)\n{body}\n")
}

/// The op stack of a plain translation.
fn at(x: f64, y: f64, z: f64) -> String {
    format!(
        "double3 xformOp:translate = ({x:?}, {y:?}, {z:?})\nuniform token[] xformOpOrder = [\"xformOp:translate\"]"
    )
}

fn mission(usda: &str, options: &MissionOptions) -> Result<Mission, SimError> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("scene.usda");
    std::fs::write(&path, usda).expect("a writable folder");
    Mission::load(&Asset::File(path), options)
}

fn simulation(usda: &str) -> Result<Simulation, SimError> {
    Simulation::new(mission(usda, &MissionOptions::default())?)
}
