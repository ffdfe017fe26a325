//! How a caller follows a job, and stops it.

use std::sync::Arc;

use perilune_frames::{Code, Diagnostic};
use serde::Serialize;

use super::test_record::TestRecord;

/// Something that a job tells its [`Monitor`] while it works.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Event<'a> {
    /// How far the job has come, in its own unit: celestial seconds, cases, frames, rows or a share.
    #[non_exhaustive]
    Progress {
        /// The work done.
        done: f64,
        /// All the work, unless only the script's end will tell.
        total: Option<f64>,
    },
    /// A warning, as soon as it is known. The job's outcome lists it too.
    Warning(&'a Diagnostic),
    /// A line that the script printed.
    Printed(&'a str),
    /// A sweep has found some of its cases in its journal, and will run only the rest.
    #[non_exhaustive]
    Resuming {
        /// The cases still to run.
        left: usize,
        /// All the cases of the sweep, or of its shard.
        total: usize,
    },
    /// This many scene tests are about to run.
    TestsFound(usize),
    /// A scene test has ended. Tests are told of in order of name.
    TestEnded(&'a TestRecord),
}

type Listener = dyn Fn(Event<'_>) + Send + Sync;

/// Hears a job's [`Event`]s, and can cancel it. The default hears nothing and never cancels.
///
/// Both functions are called often and from any thread, so they should be quick.
///
/// ```
/// use std::sync::{Arc, atomic::{AtomicBool, Ordering}};
/// use perilune::{Code, jobs::{Event, Monitor, RunJob, scene_asset}};
///
/// let enough = Arc::new(AtomicBool::new(false));
/// let heard = enough.clone();
/// let monitor = Monitor::new(move |event| {
///     if let Event::Progress { done, .. } = event {
///         heard.store(done > 86_400.0, Ordering::Relaxed);
///     }
/// })
/// .cancel_when(move || enough.load(Ordering::Relaxed));
///
/// let stopped = RunJob::new(scene_asset("builtin:malapert")?).run(&monitor);
/// assert!(stopped.is_err_and(|problem| problem.code() == Code::Cancelled));
/// # Ok::<(), perilune::Diagnostic>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    listener: Option<Arc<Listener>>,
    is_cancelled: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Monitor {
    /// A monitor that passes each event to `listener`.
    pub fn new(listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), is_cancelled: None }
    }

    /// Stops the job once `is_cancelled` returns true. The job then fails with [`Code::Cancelled`] and
    /// leaves no unfinished file. It is asked between steps, and not while inputs are being loaded.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_cancelled: Some(Arc::new(is_cancelled)), ..self }
    }

    pub(super) fn tell(&self, event: Event<'_>) {
        self.listener.iter().for_each(|listener| listener(event));
    }

    /// Fails if the job is to stop.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        match self.is_cancelled.as_ref().is_some_and(|is_cancelled| is_cancelled()) {
            true => Err(Diagnostic::new(Code::Cancelled, "the job was cancelled")),
            false => Ok(()),
        }
    }

    /// Tells of progress, and fails if the job is to stop.
    pub(super) fn progress(&self, done: f64, total: Option<f64>) -> Result<(), Diagnostic> {
        self.tell(Event::Progress { done, total });
        self.check()
    }

    /// Where a script's `print` goes.
    pub(super) fn printer(&self) -> impl FnMut(&str) + Send + 'static {
        let monitor = self.clone();
        move |line| monitor.tell(Event::Printed(line))
    }
}
