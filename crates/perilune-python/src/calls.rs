//! How the library is called: without the interpreter's lock, with no panic let out, and so that Ctrl-C stops it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{RecvTimeoutError, channel},
    },
    thread,
    time::Duration,
};

use perilune::{
    Code, Diagnostic, Setting,
    jobs::{Event, Monitor},
};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{options, values};

/// How often a long call looks for Ctrl-C, and tells of its progress.
const POLL: Duration = Duration::from_millis(50);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

static IMPORTED_BY: OnceLock<u32> = OnceLock::new();

pub fn note_process() {
    IMPORTED_BY.get_or_init(process::id);
}

/// Locks data that a panic cannot leave half written.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rayon's own threads do not survive a `fork`, so each child process has a pool of its own.
fn pool_after_fork() -> Result<Option<Arc<ThreadPool>>, Diagnostic> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let id = process::id();
    if IMPORTED_BY.get() == Some(&id) {
        return Ok(None);
    }
    let mut kept = lock(&POOL);
    if kept.as_ref().is_none_or(|(owner, _)| *owner != id) {
        let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        // Dropping the parent's pool would signal threads that are not there.
        std::mem::forget(
            kept.replace((id, Arc::new(pool.map_err(|error| Diagnostic::new(Code::Limit, error))?))),
        );
    }
    Ok(kept.as_ref().map(|(_, pool)| pool.clone()))
}

/// Does some work on this thread, and turns a panic into a problem.
pub fn guarded<T: Send>(work: impl FnOnce() -> Result<T, Diagnostic> + Send) -> Result<T, Diagnostic> {
    Setting::name_with(options::keyword);
    let in_pool = || match pool_after_fork()? {
        Some(pool) => pool.install(work),
        None => work(),
    };
    catch_unwind(AssertUnwindSafe(in_pool)).unwrap_or_else(|panic| {
        let words =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause = words.unwrap_or("a panic").replace(';', ",");
        Err(Diagnostic::new(Code::Other, format!("Perilune has a bug: {cause}; please report it")))
    })
}

/// Writes a script's line to Python's standard output, which a notebook has replaced.
pub fn print(line: &str) {
    // The run goes on when whoever read the lines has gone, as the command's does.
    Python::try_attach(|py| {
        _ = py.import("builtins").and_then(|builtins| builtins.call_method1("print", (line,)))
    });
}

#[derive(Default)]
struct Heard {
    progress: Option<(f64, Option<f64>)>,
    warnings: Vec<Diagnostic>,
}

/// Does long work on another thread, while this one passes on its progress and lets signal handlers run. An
/// exception from either cancels the work. Its warnings are given once it has ended.
pub fn watched<T: Send>(
    py: Python<'_>,
    progress: &Bound<'_, PyAny>,
    work: impl FnOnce(&Monitor) -> Result<T, Diagnostic> + Send,
) -> PyResult<T> {
    let (heard, is_cancelled) = (Arc::new(Mutex::new(Heard::default())), Arc::new(AtomicBool::new(false)));
    let (hearing, cancelling) = (heard.clone(), is_cancelled.clone());
    let monitor = Monitor::new(move |event| match event {
        Event::Progress { done, total, .. } => lock(&hearing).progress = Some((done, total)),
        Event::Warning(warning) => lock(&hearing).warnings.push(warning.clone()),
        Event::Printed(line) => print(line),
        _ => {}
    })
    .cancel_when(move || cancelling.load(Relaxed));

    let (progress, mut interruption) = (progress.clone().unbind(), None);
    let poll = |py: Python<'_>| {
        py.check_signals()?;
        let latest = lock(&heard).progress.take();
        latest.map_or(Ok(()), |latest| progress.call1(py, latest).map(drop))
    };
    let result = py.detach(|| {
        thread::scope(|scope| {
            let (finished, results) = channel();
            let thread = thread::Builder::new().name("perilune".into()).stack_size(STACK_BYTES);
            let started = thread.spawn_scoped(scope, move || _ = finished.send(guarded(|| work(&monitor))));
            started.map_err(|error| Diagnostic::new(Code::Limit, error))?;
            loop {
                match results.recv_timeout(POLL) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Timeout) if interruption.is_some() => {}
                    Err(RecvTimeoutError::Timeout) => {
                        interruption = Python::attach(poll).err();
                        is_cancelled.store(interruption.is_some(), Relaxed);
                    }
                    Err(closed) => return Err(Diagnostic::new(Code::Other, closed)),
                }
            }
        })
    });
    interruption.map_or(Ok(()), Err)?;
    let warnings = std::mem::take(&mut lock(&heard).warnings);
    values::warn(py, &warnings)?;
    result.map_err(|problem| values::exception(py, &problem))
}
