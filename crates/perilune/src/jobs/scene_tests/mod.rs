//! Finds scene tests, and runs them side by side.

mod case;
mod discovery;
mod header;
mod junit;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use perilune_frames::{Code, Diagnostic};
use perilune_sim::{Limit, MissionOptions};
use serde::Serialize;

pub use self::header::parse_time_limit;
use self::{case::Terms, discovery::Test};
use super::{
    context::Context,
    monitor::{Event, Monitor},
    outputs::{Reserved, unwritable},
    test_record::{TestRecord, TestStatus},
    verdict::{Status, Verdict},
};

/// Runs each `NAME.rhai` against the scene `NAME.usd*` beside it, or the one that its header names.
#[derive(Clone)]
#[non_exhaustive]
pub struct TestJob {
    /// Scripts, or folders to search. With none, it is `tests` if there is such a folder, or else the working one.
    pub paths: Vec<PathBuf>,
    /// If there are any, only the tests whose name holds one of these texts are run.
    pub filters: Vec<String>,
    /// What every test's scene is loaded with. A test's own header wins.
    pub options: MissionOptions,
    /// Flight rules for every test, besides those of its header and its scene.
    pub limits: Vec<Limit>,
    /// The wall time that each test may take, unless it gives its own. It is a minute at first.
    pub timeout: Duration,
    /// Whether to accept the present snapshots and pictures, and write them.
    pub bless: bool,
    /// Whether tests read and write the user's camera settings.
    pub user_settings: bool,
    /// A file for the results as JUnit XML.
    pub junit: Option<PathBuf>,
}

/// What a [`TestJob`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestOutcome {
    /// `Failed` if a test failed, and `Error` if one is broken or there are none.
    pub verdict: Verdict,
    /// Each test, in order of name.
    pub tests: Vec<TestRecord>,
    /// How many more were found, but matched no filter.
    pub filtered_out: usize,
    /// The wall time that it all took.
    pub wall_s: f64,
}

impl TestJob {
    /// The tests in these scripts and folders.
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self {
            paths,
            filters: Vec::new(),
            options: MissionOptions::default(),
            limits: Vec::new(),
            timeout: Duration::from_secs(60),
            bless: false,
            user_settings: false,
            junit: None,
        }
    }

    /// The names of the tests that would be run, in order.
    pub fn list(&self) -> Vec<String> {
        self.find().0.into_iter().map(|test| test.name).collect()
    }

    /// Runs the tests, on as many threads as Rayon's pool has. Progress is in tests.
    pub fn run(&self, monitor: &Monitor) -> Result<TestOutcome, Diagnostic> {
        let (began, context) = (Instant::now(), Context::new(monitor));
        let (tests, filtered_out) = self.find();
        tests
            .iter()
            .filter(|_| self.junit.is_some())
            .flat_map(Test::files)
            .for_each(|file| context.inputs.note(&file));
        self.options.dems.iter().chain(&self.options.kernels).for_each(|file| context.inputs.note(file));
        let junit = Reserved::optional(&context.inputs, self.junit.as_ref())?;

        monitor.tell(Event::TestsFound(tests.len()));
        let terms = Terms {
            options: self.options.clone(),
            limits: self.limits.clone(),
            timeout: self.timeout,
            bless: self.bless,
            user_settings: self.user_settings,
            inputs: context.inputs.clone(),
            monitor: monitor.clone(),
        };
        let tests = run_all(&tests, &terms);
        monitor.check()?;
        let wall_s = began.elapsed().as_secs_f64();
        // With no tests the paths were mistyped, and earlier results are worth more than an empty list.
        if let Some(name) = junit.filter(|name| !tests.is_empty() || !name.path.exists()) {
            let xml = junit::xml(&tests, wall_s).map_err(unwritable(name.path))?;
            name.stage(xml)?.commit()?;
        }
        Ok(TestOutcome { verdict: conclude(&tests, filtered_out), tests, filtered_out, wall_s })
    }

    /// The tests that match, and how many do not.
    fn find(&self) -> (Vec<Test>, usize) {
        let matches =
            |test: &Test| self.filters.is_empty() || self.filters.iter().any(|text| test.name.contains(text));
        let (tests, others): (Vec<_>, Vec<_>) = discovery::find(&self.paths).into_iter().partition(matches);
        (tests, others.len())
    }
}

/// Runs the tests on threads of their own, and reports them in order. On Rayon's pool, a test that
/// waited for its parallel work could be handed another test, and be timed for both.
fn run_all(tests: &[Test], terms: &Terms) -> Vec<TestRecord> {
    let (queue, (done, results)) = (Mutex::new(tests.iter().enumerate()), mpsc::channel());
    let monitor = &terms.monitor;
    let next = || monitor.check().ok().and_then(|()| queue.lock().ok()?.next());
    thread::scope(|scope| {
        for done in std::iter::repeat_n(done, rayon::current_num_threads().min(tests.len())) {
            scope.spawn(move || {
                while let Some((index, test)) = next() {
                    let _ = done.send((index, case::run(test, terms)));
                }
            });
        }
        let (mut records, mut early) = (Vec::new(), BTreeMap::new());
        for (index, record) in results.into_iter().take_while(|_| monitor.check().is_ok()) {
            early.insert(index, record);
            while let Some(record) = early.remove(&records.len()) {
                monitor.tell(Event::TestEnded(&record));
                records.push(record);
            }
            monitor.tell(Event::Progress { done: records.len() as f64, total: Some(tests.len() as f64) });
        }
        records
    })
}

fn conclude(records: &[TestRecord], filtered_out: usize) -> Verdict {
    let count = |is: fn(&TestStatus) -> bool| records.iter().filter(|record| is(&record.status)).count();
    let failed = count(|status| matches!(status, TestStatus::Failed(_)));
    let broken = count(|status| matches!(status, TestStatus::Broken(_)));
    let (status, code, problem) = match (records.len(), broken, failed) {
        (0, ..) if filtered_out > 0 => (
            Status::Error,
            Code::UnknownName,
            "the filter matches no test; list them to see their names".into(),
        ),
        (0, ..) => (
            Status::Error,
            Code::Missing,
            "no tests found; a test is a NAME.rhai with a NAME.usda beside it".into(),
        ),
        (_, 0, 0) => return Verdict::default(),
        (all, 0, _) => (Status::Failed, Code::Assertion, format!("{failed} of {all} tests failed")),
        (all, ..) => {
            (Status::Error, Code::Script, format!("{broken} of {all} tests could not give a verdict"))
        }
    };
    Verdict::new(status, Diagnostic::new(code, problem))
}
