//! Running one test.

use std::{
    fmt::Display,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use perilune_frames::{
    Code, Diagnostic, Setting,
    inputs::{self, Inputs},
};
use perilune_scene::Asset;
use perilune_script::testing::{Snapshots, TestingPlugin};
use perilune_sim::{
    Limit, Mission, MissionOptions, Run, RunMode, RuntimeFault, Simulation, camera, results::RuleResult,
};

use super::{discovery::Test, header::Header};
use crate::jobs::{
    launch,
    monitor::Monitor,
    outputs::unwritable,
    test_record::{TestRecord, TestStatus},
    verdict,
};

/// The most lines of a test's output that are kept.
const MOST_LINES: usize = 1000;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// What the job asks of every test.
#[derive(Clone)]
pub(super) struct Terms {
    pub options: MissionOptions,
    pub limits: Vec<Limit>,
    pub timeout: Duration,
    pub bless: bool,
    pub user_settings: bool,
    pub inputs: Inputs,
    pub monitor: Monitor,
}

/// What a test's thread tells its watcher.
enum News {
    Line(String),
    Assertions(usize),
    Blessed,
    End(TestStatus),
}

/// Runs a test on a thread that is left behind if it overruns, so that not even a hung model holds up the rest.
pub(super) fn run(test: &Test, terms: &Terms) -> TestRecord {
    let began = Instant::now();
    let (name, status) = (test.name.clone(), TestStatus::Passed);
    let mut record =
        TestRecord { name, status, assertions: 0, blessed: false, output: Vec::new(), wall_s: 0.0 };
    record.status = match test.plan.clone() {
        Err(problem) => TestStatus::Broken(problem),
        Ok((Header { ignore: Some(reason), .. }, _)) => TestStatus::Ignored(reason),
        Ok((header, scene)) => {
            let (limit, (news, heard)) = (header.timeout.unwrap_or(terms.timeout), mpsc::channel());
            let trial = Trial { test: test.clone(), header, terms: terms.clone(), news, began, limit };
            let hold = move || {
                let _entered = trial.terms.inputs.part().enter();
                trial.tell(News::End(trial.hold(&scene).err().unwrap_or(TestStatus::Passed)));
            };
            match thread::Builder::new().stack_size(STACK_BYTES).spawn(hold) {
                Ok(_) => listen(&mut record, || heard.recv_timeout(limit.saturating_sub(began.elapsed()))),
                Err(error) => broken(Code::Limit, error),
            }
        }
    };
    TestRecord { wall_s: began.elapsed().as_secs_f64(), ..record }
}

fn listen(record: &mut TestRecord, next: impl Fn() -> Result<News, RecvTimeoutError>) -> TestStatus {
    loop {
        match next() {
            Ok(News::Line(line)) if record.output.len() < MOST_LINES => record.output.push(line),
            Ok(News::Line(line)) => {
                record.output.truncate(MOST_LINES);
                record.output.extend(["...".to_owned(), line]);
            }
            Ok(News::Assertions(count)) => record.assertions = count,
            Ok(News::Blessed) => record.blessed = true,
            Ok(News::End(status)) => return status,
            Err(RecvTimeoutError::Timeout) => return out_of_time(),
            Err(RecvTimeoutError::Disconnected) => return broken(Code::Fault, "the simulation crashed"),
        }
    }
}

fn broken(code: Code, problem: impl Display) -> TestStatus {
    TestStatus::Broken(Diagnostic::new(code, problem))
}

fn out_of_time() -> TestStatus {
    let problem =
        format!("the test ran past its time limit; {} or `//! timeout: 5min` raises it", Setting::Timeout);
    TestStatus::Failed(Diagnostic::new(Code::Limit, problem))
}

struct Trial {
    test: Test,
    header: Header,
    terms: Terms,
    news: Sender<News>,
    began: Instant,
    limit: Duration,
}

impl Trial {
    fn tell(&self, news: News) {
        // Nobody listens once the time is up.
        let _ = self.news.send(news);
    }

    fn warn(&self, warning: &Diagnostic) {
        self.tell(News::Line(format!("warning: {warning}")));
    }

    /// Any status but a pass is the error.
    fn hold(&self, scene: &Asset) -> Result<(), TestStatus> {
        let mut simulation = match self.load(scene) {
            Ok(simulation) => simulation,
            Err(problem) => return self.excuse(&problem.to_string(), problem),
        };
        let news = self.news.clone();
        let print = move |line: &str| _ = news.send(News::Line(line.to_owned()));
        if let Err(error) = perilune_script::start(simulation.world_mut(), &self.script(), print) {
            simulation.diagnostics().iter().for_each(|warning| self.warn(warning));
            return self.excuse(&error.message.clone(), error.into());
        }
        let stored = self.test.snapshots();
        let snapshots =
            Snapshots::open(&stored, self.terms.bless).map_err(|error| broken(Code::Malformed, error))?;
        simulation.world_mut().insert_resource(snapshots);
        self.play(&mut simulation)?;
        self.judge(&simulation)?;

        #[cfg(feature = "render")]
        if simulation.world().resource::<perilune_view::Goldens>().has_blessed {
            self.tell(News::Blessed);
        }
        let saved = inputs::unrecorded(|| simulation.world().resource::<Snapshots>().save());
        if saved.map_err(unwritable(&stored)).map_err(TestStatus::Broken)? {
            self.tell(News::Blessed);
        }
        Ok(())
    }

    fn script(&self) -> Asset {
        Asset::File(self.test.script.clone())
    }

    fn load(&self, scene: &Asset) -> Result<Simulation, Diagnostic> {
        let mut mission = Mission::open(scene, &self.header.options(self.terms.options.clone()))?;
        // The scene's duration could end the run before the test had made its assertions.
        mission.duration_s = None;
        mission.add_limits(&self.header.limits);
        mission.add_limits(&self.terms.limits);
        if let Some(cadence) = self.header.every {
            mission.set_cadence(cadence);
        }
        launch::note_named_files(&self.terms.inputs, &mission.scene, Some(&self.script()));
        let mut simulation = launch::start_simulation(mission, None, &self.terms.monitor, |app| {
            app.add_plugins(TestingPlugin);
            #[cfg(feature = "render")]
            app.insert_resource(perilune_view::Goldens {
                folder: self.test.script.with_file_name(""),
                bless: self.terms.bless,
                has_blessed: false,
            });
        })?;
        if self.terms.user_settings {
            camera::load_settings(simulation.world_mut())?;
        } else {
            simulation.world_mut().insert_resource(camera::SettingsFile(None));
        }
        Ok(simulation)
    }

    /// Steps until the script ends, or a fault comes that the test does not expect.
    fn play(&self, simulation: &mut Simulation) -> Result<(), TestStatus> {
        simulation.world_mut().resource_mut::<Run>().set_mode(RunMode::Test);
        let mut warned = 0;
        while !simulation.has_ended() && self.unexpected(simulation.faults()).is_none() {
            self.terms.monitor.check().map_err(TestStatus::Broken)?;
            if self.began.elapsed() > self.limit {
                return Err(out_of_time());
            }
            simulation.step();
            for warning in simulation.diagnostics().iter().skip(warned) {
                self.warn(warning);
                warned += 1;
            }
        }
        Ok(())
    }

    /// Holds the way that the run ended to what the header expects.
    fn judge(&self, simulation: &Simulation) -> Result<(), TestStatus> {
        let outcome = perilune_script::outcome(simulation.world()).unwrap_or_default();
        let rules = simulation.rules();
        let expectations = self.header.expect_faults.len() + self.header.expect_breaches.len() + rules.len();
        self.tell(News::Assertions(outcome.assertions as usize + expectations));
        if let Some(fault) = self.unexpected(simulation.faults()) {
            let also = outcome.error.map(|error| format!("\n{error}")).unwrap_or_default();
            return Err(TestStatus::Failed(verdict::fault(fault).worded(format!("{fault}{also}"))));
        }
        match (outcome.error, &self.header.expect_error) {
            (Some(error), _) if error.is_assertion => return Err(TestStatus::Failed(error.into())),
            (Some(error), _) => self.excuse(&error.message.clone(), error.into())?,
            (None, Some(expected)) => return Err(unmet("error", expected, "none")),
            (None, None) if outcome.assertions == 0 && expectations == 0 => {
                let script = self.test.script.display();
                let problem = format!("{script} asserts nothing; call assert() or assert_near()");
                return Err(broken(Code::Missing, problem));
            }
            (None, None) => {}
        }
        self.judge_rules(&rules)?;
        let raised = |expected: &&String| {
            simulation.faults().iter().any(|fault| fault.to_string().contains(*expected))
        };
        let missing = self.header.expect_faults.iter().find(|expected| !raised(expected));
        missing.map_or(Ok(()), |expected| Err(unmet("fault", expected, "none")))
    }

    /// Fails unless the flight rules that were broken are those that the header expects.
    fn judge_rules(&self, rules: &[RuleResult]) -> Result<(), TestStatus> {
        if let Some(problem) = rules.iter().find_map(|rule| rule.unjudged.clone()) {
            return self.excuse(&problem.to_string(), problem);
        }
        let expected = &self.header.expect_breaches;
        let names = |rule: &RuleResult, text: &str| rule.limit.to_string().contains(text);
        let others = rules.iter().filter(|rule| !expected.iter().any(|text| names(rule, text)));
        if let Some(problem) = others.filter_map(RuleResult::problem).reduce(Diagnostic::with_note) {
            return Err(TestStatus::Failed(problem));
        }
        let came = |text: &&String| rules.iter().any(|rule| names(rule, text) && !rule.breaches.is_empty());
        expected.iter().find(|text| !came(text)).map_or(Ok(()), |text| Err(unmet("breach", text, "none")))
    }

    fn unexpected<'a>(&self, faults: &'a [RuntimeFault]) -> Option<&'a RuntimeFault> {
        faults
            .iter()
            .find(|fault| !self.header.expect_faults.iter().any(|text| fault.to_string().contains(text)))
    }

    /// Passes an error that the header expects. Only `message` counts, and not the line that it quotes.
    fn excuse(&self, message: &str, problem: Diagnostic) -> Result<(), TestStatus> {
        match &self.header.expect_error {
            Some(expected) if message.contains(expected) => Ok(()),
            Some(expected) => Err(unmet("error", expected, problem)),
            None => Err(TestStatus::Broken(problem)),
        }
    }
}

fn unmet(what: &str, expected: &str, actual: impl Display) -> TestStatus {
    let problem = format!("the expected {what} did not come");
    let line = format!("{problem}\n  expected: {expected}\n    actual: {actual}");
    TestStatus::Failed(Diagnostic::new(Code::Assertion, problem).worded(line))
}
