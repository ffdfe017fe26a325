//! The one record of the files that a job reads.
//!
//! Every reader in the workspace opens its files through [`read`] or [`open`]. Those note the file
//! in the [`Inputs`] that the thread has [entered](Inputs::enter), if it has entered one.

use std::{
    cell::RefCell,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

thread_local! {
    static CURRENT: RefCell<Option<Inputs>> = const { RefCell::new(None) };
}

/// The files that one job has read, in the order in which it first read them. Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Inputs(Arc<Mutex<Vec<PathBuf>>>);

impl Inputs {
    /// The record that this thread has entered. A thread that works for a job enters the same one.
    pub fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Makes this the thread's record until the guard is dropped.
    pub fn enter(&self) -> Entered {
        Entered(CURRENT.replace(Some(self.clone())))
    }

    /// The files read so far.
    pub fn files(&self) -> Vec<PathBuf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn note(&self, path: &Path) {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !files.iter().any(|file| file == path) {
            files.push(path.to_owned());
        }
    }
}

/// Keeps a thread's reads in one [`Inputs`], and restores the earlier record when it is dropped.
#[derive(Debug)]
#[must_use = "reads are recorded only while this is alive"]
pub struct Entered(Option<Inputs>);

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

/// Opens a file that is read in parts, and notes it in the thread's record.
pub fn open(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    Inputs::current().inspect(|inputs| inputs.note(path));
    Ok(file)
}

/// Reads a whole file, and notes it in the thread's record.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = std::fs::read(path)?;
    Inputs::current().inspect(|inputs| inputs.note(path));
    Ok(bytes)
}
