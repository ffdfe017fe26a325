//! Ctrl-C, SIGTERM and SIGHUP, each of which stops the command and leaves no unfinished file.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

use crate::frames::StagedFile;

/// How long a job may take to stop by itself. Slurm allows 30 s before it kills one.
const GRACE: Duration = Duration::from_secs(10);

static RECEIVED: AtomicBool = AtomicBool::new(false);
static IS_POLLED: AtomicBool = AtomicBool::new(false);

/// Whether a signal has come. Once a job has asked, it is trusted to stop and to tidy up after itself.
pub fn poll() -> bool {
    IS_POLLED.store(true, Relaxed);
    RECEIVED.load(Relaxed)
}

/// Handles the signals from now on. A second one ends the process at once.
pub fn catch() -> Result<(), ctrlc::Error> {
    keeping_nohup(|| {
        ctrlc::set_handler(|| {
            if RECEIVED.swap(true, Relaxed) || !IS_POLLED.load(Relaxed) {
                StagedFile::discard_all_and_exit(130);
            }
            thread::spawn(|| {
                thread::sleep(GRACE);
                StagedFile::discard_all_and_exit(130)
            });
        })
    })
}

/// `nohup` starts a command with SIGHUP ignored, and `install` would undo that.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe library can tell whether a signal is ignored")]
fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal installs no code that could run in a handler.
    let ignore = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore() == libc::SIG_IGN;
    let installed = install();
    if was_ignored {
        ignore();
    }
    installed
}

#[cfg(not(unix))]
fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    install()
}
