//! Scripts through the crate's public interface. What they can do is tested in `tests/scenes/`.

mod errors;
mod limits;
mod lockstep;
mod modules;
mod standard;

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, channel},
};

use perilune_scene::Asset;
use perilune_script::{Outcome, ScriptError, ScriptPlugin};
use perilune_sim::{Mission, MissionOptions, SimError, Simulation};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SCENE: &str = r#"#usda 1.0
def Xform "Site" {
    double perilune:site:latitude = 10
    double perilune:site:longitude = 20
    string perilune:clock:epoch = "2027-03-01"
    token perilune:terrain:base = "sphere"
}"#;

/// A simulation, and a folder for its scripts.
struct Bench {
    folder: tempfile::TempDir,
    simulation: Simulation,
}

impl Bench {
    fn new() -> TestResult<Self> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("scene.usda"), SCENE)?;
        let mission = Mission::load(&folder.path().join("scene.usda").into(), &MissionOptions::default())?;
        Ok(Self { folder, simulation: Simulation::with(mission, |app| _ = app.add_plugins(ScriptPlugin))? })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> TestResult<Asset> {
        std::fs::create_dir_all(self.path(name).with_file_name(""))?;
        std::fs::write(self.path(name), contents)?;
        Ok(self.path(name).into())
    }

    /// Starts `work/main.rhai`, and gives what it will print.
    fn start(&mut self, script: impl AsRef<[u8]>) -> TestResult<Receiver<String>> {
        let (source, (print, printed)) = (self.write("work/main.rhai", script)?, channel());
        perilune_script::start(self.simulation.world_mut(), &source, move |line| {
            _ = print.send(line.to_owned())
        })?;
        Ok(printed)
    }

    fn outcome(&self) -> TestResult<Outcome> {
        Ok(perilune_script::outcome(self.simulation.world()).ok_or("no script was started")?)
    }

    /// What a script prints, or what stops it.
    fn run(mut self, script: impl AsRef<[u8]>) -> TestResult<Vec<String>> {
        let printed = self.start(script)?;
        self.simulation.run(|_| Ok::<_, SimError>(()))?;
        self.outcome()?.error.map_or(Ok(printed.try_iter().collect()), |error| Err(error.into()))
    }

    fn failure(self, script: &str) -> TestResult<ScriptError> {
        let error = self.run(script).err().ok_or_else(|| format!("this did not fail: {script}"))?;
        Ok(*error.downcast()?)
    }
}

/// Checks the status, the line and the message with which a script fails.
#[track_caller]
fn check_failure(script: &str, status: u8, line: usize, cause: &str) -> TestResult {
    let error = Bench::new()?.failure(script)?;
    let place = error.trace.first().filter(|place| place.file.ends_with("main.rhai")).map(|place| place.line);
    assert!(error.message.contains(cause), "{error}");
    assert_eq!((error.exit_status(), place), (status, Some(line)), "{error}");
    Ok(())
}
