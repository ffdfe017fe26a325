//! The one record of the files that a job reads.
//!
//! Every reader in the workspace opens its files through [`read`] or [`open`]. Those note the file
//! in the [`Inputs`] that the thread has [entered](Inputs::enter), if it has entered one. A
//! [`StagedFile`](crate::StagedFile) then refuses to replace it, however its name is spelt.
//!
//! ```
//! use perilune_frames::{StagedFile, inputs::{self, Inputs}};
//!
//! let folder = tempfile::tempdir()?;
//! let orbit = folder.path().join("relay.oem");
//! std::fs::write(&orbit, "states")?;
//!
//! let record = Inputs::default();
//! let _entered = record.enter();
//! inputs::read(&orbit)?;
//! assert_eq!(record.files(), [orbit.clone()]);
//! assert!(StagedFile::create(&orbit).is_err());
//! # Ok::<(), std::io::Error>(())
//! ```

mod snapshot;

use std::{
    cell::RefCell,
    collections::HashSet,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use self::snapshot::Snapshot;
use crate::destination::Destination;

thread_local! {
    static CURRENT: RefCell<Option<Inputs>> = const { RefCell::new(None) };
}

/// The files that one job has read, in the order in which it first read them, and the names that it
/// has claimed for its outputs. Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Inputs(Arc<Record>);

#[derive(Debug, Default)]
struct Record {
    /// The record of the job that this one's is a part of.
    whole: Option<Inputs>,
    snapshot: Option<Arc<Snapshot>>,
    lists: Mutex<Lists>,
}

#[derive(Debug, Default)]
struct Lists {
    files: Vec<PathBuf>,
    known: HashSet<PathBuf>,
    /// With every link followed.
    claimed: HashSet<PathBuf>,
}

impl Inputs {
    /// A record that goes on giving each file as it is now, whatever is saved over it later.
    ///
    /// A file is copied into memory when it is first read or [noted](Self::note). If one changes that
    /// was not yet copied, or is too large to be, [`changed`](Self::changed) names it.
    pub fn frozen() -> Self {
        Self(Arc::new(Record { snapshot: Some(Arc::new(Snapshot::new())), ..Record::default() }))
    }

    /// A record for one part of this job, such as a case of a sweep. It lists only what that part
    /// reads, passes each file on to this record, and is frozen if this one is.
    pub fn part(&self) -> Self {
        let (whole, snapshot) = (Some(self.clone()), self.0.snapshot.clone());
        Self(Arc::new(Record { whole, snapshot, lists: Mutex::default() }))
    }

    /// The record that this thread has entered. A thread that works for a job enters the same one.
    pub fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Makes this the thread's record until the guard is dropped.
    pub fn enter(&self) -> Entered {
        Entered(CURRENT.replace(Some(self.clone())))
    }

    /// The files read or noted so far.
    pub fn files(&self) -> Vec<PathBuf> {
        self.lists().files.clone()
    }

    /// Counts a file as an input before it is read, such as a texture that only a picture would need.
    /// A name that no file has is passed over.
    pub fn note(&self, path: &Path) {
        if self.0.snapshot.as_ref().map_or_else(|| path.is_file(), |snapshot| snapshot.is_file(path)) {
            self.add(path);
        }
    }

    /// The CRC-32 of a file's contents, as this record gives them.
    pub fn checksum(&self, path: &Path) -> io::Result<u32> {
        match &self.0.snapshot {
            Some(snapshot) => snapshot.checksum(path),
            None => snapshot::checksum_on_disk(path),
        }
    }

    /// A file that a [frozen](Self::frozen) record can no longer give as it was at the start.
    pub fn changed(&self) -> Option<PathBuf> {
        self.0.snapshot.as_ref()?.changed()
    }

    /// Keeps a name for an output, so that nothing else in the job can write to it until the claim is
    /// dropped. It fails if the name is that of an input, is claimed already, or cannot be a file's.
    /// A device or a pipe may be claimed any number of times.
    pub fn claim(&self, output: &Path) -> io::Result<Claim> {
        self.spare(output)?;
        let Destination::File(path) = Destination::of(output)? else { return Ok(Claim(None)) };
        let is_claimed_above = self.and_wholes().skip(1).any(|whole| whole.lists().claimed.contains(&path));
        if is_claimed_above || !self.lists().claimed.insert(path.clone()) {
            return Err(taken("another output of this job has that name"));
        }
        Ok(Claim(Some((self.clone(), path))))
    }

    /// Fails if `output` is one of the job's inputs under any name.
    pub(crate) fn spare(&self, output: &Path) -> io::Result<()> {
        // Opening a pipe to compare it could wait for ever.
        let Some(Ok(handle)) = output.is_file().then(|| same_file::Handle::from_path(output)) else {
            return Ok(());
        };
        let is_output = |file: &&PathBuf| {
            file.is_file() && same_file::Handle::from_path(file).is_ok_and(|input| input == handle)
        };
        match self.and_wholes().last().unwrap_or(self).files().iter().find(is_output) {
            Some(input) if input == output => Err(taken("it is an input of this job")),
            Some(input) => Err(taken(&format!("it is an input of this job, read as {}", input.display()))),
            None => Ok(()),
        }
    }

    fn add(&self, path: &Path) {
        for record in self.and_wholes() {
            let mut lists = record.lists();
            if lists.known.insert(path.to_owned()) {
                lists.files.push(path.to_owned());
            }
        }
    }

    fn and_wholes(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |record| record.0.whole.as_ref())
    }

    fn lists(&self) -> MutexGuard<'_, Lists> {
        self.0.lists.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn taken(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::AlreadyExists, format!("{cause}; choose another name"))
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

/// The name of an output, kept from the rest of its job. Drop it just before writing the file.
#[derive(Debug)]
#[must_use = "the name is kept only while this is alive"]
pub struct Claim(Option<(Inputs, PathBuf)>);

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((record, path)) = &self.0 {
            record.lists().claimed.remove(path);
        }
    }
}

/// Opens a file that is read in parts, and notes it in the thread's record.
pub fn open(path: &Path) -> io::Result<File> {
    recorded(path, Snapshot::open, || File::open(path))
}

/// Reads a whole file, and notes it in the thread's record.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    recorded(path, Snapshot::read, || std::fs::read(path))
}

/// Whether there is a file to [`read`] at this path. A frozen record keeps to its first answer.
pub fn is_file(path: &Path) -> bool {
    let snapshot = Inputs::current().and_then(|record| record.0.snapshot.clone());
    snapshot.map_or_else(|| path.is_file(), |snapshot| snapshot.is_file(path))
}

/// Runs `work` with no record entered. It is for a job's own scratch files, and for saving a file
/// that the job reads in order to update it, such as settings or a blessed snapshot.
pub fn unrecorded<T>(work: impl FnOnce() -> T) -> T {
    let _outside = Entered(CURRENT.take());
    work()
}

fn recorded<T>(
    path: &Path,
    frozen: fn(&Snapshot, &Path) -> io::Result<T>,
    live: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    let Some(record) = Inputs::current() else { return live() };
    let found = record.0.snapshot.as_ref().map_or_else(live, |snapshot| frozen(snapshot, path))?;
    record.add(path);
    Ok(found)
}
