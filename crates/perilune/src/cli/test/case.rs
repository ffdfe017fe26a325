//! Running one test.

use std::{
    fmt::Display,
    path::Path,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use perilune_scene::Asset;
use perilune_script::{
    ScriptError, ScriptPlugin,
    testing::{Snapshots, TestingPlugin},
};
use perilune_sim::{Mission, Run, RuntimeFault, Simulation, camera};

use super::{Terms, discovery::Test, header::Header};

/// The most lines of a test's output that are kept.
const MOST_LINES: usize = 1000;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

pub enum Verdict {
    Passed,
    Ignored(String),
    /// The simulation did not do what the test expects.
    Failed(String),
    /// The test itself is at fault, and says nothing about the simulation.
    Broken(String),
}

/// What became of a test.
pub struct Record {
    pub name: String,
    pub verdict: Verdict,
    pub assertions: usize,
    /// Whether `--bless` rewrote anything.
    pub blessed: bool,
    /// What it printed, and its warnings.
    pub output: Vec<String>,
    pub time: Duration,
}

/// What a test's thread tells its watcher.
enum News {
    Line(String),
    Assertions(usize),
    Blessed,
    End(Verdict),
}

/// Runs a test on a thread that is left behind if it overruns, so that not even a hung model holds up the rest.
pub fn run(test: &Test, terms: &Terms) -> Record {
    let began = Instant::now();
    let (name, time) = (test.name.clone(), Duration::ZERO);
    let mut record =
        Record { name, verdict: Verdict::Passed, assertions: 0, blessed: false, output: Vec::new(), time };
    record.verdict = match test.plan.clone() {
        Err(problem) => Verdict::Broken(problem),
        Ok((Header { ignore: Some(reason), .. }, _)) => Verdict::Ignored(reason),
        Ok((header, scene)) => {
            let (limit, (news, heard)) = (header.timeout.unwrap_or(terms.timeout), mpsc::channel());
            let (script, terms) = (test.script.clone(), terms.clone());
            let trial = move || {
                let trial = Trial { header, terms, news, overrun: &|| began.elapsed() > limit };
                let verdict = trial.hold(&script, &scene).err().unwrap_or(Verdict::Passed);
                trial.tell(News::End(verdict));
            };
            match thread::Builder::new().stack_size(STACK_BYTES).spawn(trial) {
                Ok(_) => record.listen(|| heard.recv_timeout(limit.saturating_sub(began.elapsed()))),
                Err(error) => broken(error),
            }
        }
    };
    Record { time: began.elapsed(), ..record }
}

impl Record {
    fn listen(&mut self, next: impl Fn() -> Result<News, RecvTimeoutError>) -> Verdict {
        loop {
            match next() {
                Ok(News::Line(line)) if self.output.len() < MOST_LINES => self.output.push(line),
                Ok(News::Line(line)) => {
                    self.output.truncate(MOST_LINES);
                    self.output.extend(["...".to_owned(), line]);
                }
                Ok(News::Assertions(count)) => self.assertions = count,
                Ok(News::Blessed) => self.blessed = true,
                Ok(News::End(verdict)) => return verdict,
                Err(RecvTimeoutError::Timeout) => return out_of_time(),
                Err(RecvTimeoutError::Disconnected) => return broken("the simulation crashed"),
            }
        }
    }
}

fn broken(problem: impl Display) -> Verdict {
    Verdict::Broken(problem.to_string())
}

fn out_of_time() -> Verdict {
    Verdict::Failed("the test ran past its time limit; --timeout or `//! timeout: 5min` raises it".into())
}

struct Trial<'a> {
    header: Header,
    terms: Terms,
    news: Sender<News>,
    overrun: &'a dyn Fn() -> bool,
}

impl Trial<'_> {
    fn tell(&self, news: News) {
        // Nobody listens once the time is up.
        let _ = self.news.send(news);
    }

    fn warn(&self, warning: &str) {
        self.tell(News::Line(format!("warning: {warning}")));
    }

    /// Any verdict but a pass is the error.
    fn hold(&self, script: &Path, scene: &Asset) -> Result<(), Verdict> {
        let mut simulation = match self.load(script, scene) {
            Ok(simulation) => simulation,
            Err(error) => return self.excuse(error),
        };
        let snapshots =
            Snapshots::open(&script.with_extension("snap.json"), self.terms.bless).map_err(broken)?;
        simulation.world_mut().insert_resource(snapshots);
        self.play(&mut simulation)?;

        let outcome = perilune_script::outcome(simulation.world()).unwrap_or_default();
        let expectations = self.header.expect_faults.len();
        self.tell(News::Assertions(outcome.assertions as usize + expectations));
        if let Some(fault) = self.unexpected(simulation.faults()) {
            let also = outcome.error.map(|error| format!("\n{error}")).unwrap_or_default();
            return Err(Verdict::Failed(format!("{fault}{also}")));
        }
        match (outcome.error, &self.header.expect_error) {
            (Some(error), _) if error.is_assertion => return Err(Verdict::Failed(error.to_string())),
            (Some(error), _) => self.excuse(error)?,
            (None, Some(expected)) => return Err(unmet("error", expected, "none")),
            (None, None) if outcome.assertions == 0 && expectations == 0 => {
                return Err(broken(format!(
                    "{} asserts nothing; call assert() or assert_near()",
                    script.display()
                )));
            }
            (None, None) => {}
        }
        let raised = |expected: &&String| {
            simulation.faults().iter().any(|fault| fault.to_string().contains(*expected))
        };
        if let Some(expected) = self.header.expect_faults.iter().find(|expected| !raised(expected)) {
            return Err(unmet("fault", expected, "none"));
        }
        #[cfg(feature = "render")]
        if simulation.world().resource::<perilune_view::Goldens>().has_blessed {
            self.tell(News::Blessed);
        }
        if simulation.world().resource::<Snapshots>().save().map_err(broken)? {
            self.tell(News::Blessed);
        }
        Ok(())
    }

    fn load(&self, script: &Path, scene: &Asset) -> Result<Simulation, ScriptError> {
        let refused = |error: perilune_sim::SimError| ScriptError {
            is_assertion: false,
            message: error.to_string(),
            trace: Vec::new(),
        };
        let mut mission =
            Mission::load(scene, &self.header.options(self.terms.options.clone())).map_err(refused)?;
        // The scene's duration could end the run before the test had made its assertions.
        mission.duration_s = None;
        let mut simulation = Simulation::with(mission, |app| {
            app.add_plugins((ScriptPlugin, TestingPlugin));
            #[cfg(feature = "render")]
            app.add_plugins(perilune_view::PhotographPlugin).insert_resource(perilune_view::Goldens {
                folder: script.with_file_name(""),
                bless: self.terms.bless,
                has_blessed: false,
            });
        })
        .map_err(refused)?;
        if self.terms.user_settings {
            camera::load_settings(simulation.world_mut()).map_err(refused)?;
        } else {
            simulation.world_mut().insert_resource(camera::SettingsFile(None));
        }
        let news = self.news.clone();
        let print = move |line: &str| _ = news.send(News::Line(line.to_owned()));
        perilune_script::start(simulation.world_mut(), &Asset::File(script.to_owned()), print)
            .inspect_err(|_| simulation.warnings().iter().for_each(|warning| self.warn(warning)))?;
        Ok(simulation)
    }

    /// Steps until the script ends, or a fault comes that the test does not expect.
    fn play(&self, simulation: &mut Simulation) -> Result<(), Verdict> {
        let mut run = simulation.world_mut().resource_mut::<Run>();
        (run.ends_with_script, run.skips_idle_ticks) = (true, true);
        let mut warned = 0;
        while !simulation.has_ended() && self.unexpected(simulation.faults()).is_none() {
            if (self.overrun)() {
                return Err(out_of_time());
            }
            simulation.step();
            for warning in simulation.warnings().iter().skip(warned) {
                self.warn(warning);
                warned += 1;
            }
        }
        Ok(())
    }

    fn unexpected<'a>(&self, faults: &'a [RuntimeFault]) -> Option<&'a RuntimeFault> {
        faults
            .iter()
            .find(|fault| !self.header.expect_faults.iter().any(|text| fault.to_string().contains(text)))
    }

    /// Passes an error that the header expects. Only its message counts, and not the line that it quotes.
    fn excuse(&self, error: ScriptError) -> Result<(), Verdict> {
        match &self.header.expect_error {
            Some(expected) if error.message.contains(expected) => Ok(()),
            Some(expected) => Err(unmet("error", expected, error)),
            None => Err(broken(error)),
        }
    }
}

fn unmet(what: &str, expected: &str, actual: impl Display) -> Verdict {
    Verdict::Failed(format!("the expected {what} did not come\n  expected: {expected}\n    actual: {actual}"))
}
