//! Files as they were when a job began.

use std::{
    collections::HashMap,
    fs::{File, Metadata},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::SystemTime,
};

/// Scenes, scripts and trajectories fit; the DEMs and kernels that do not are seldom edited.
const LARGEST_COPY_BYTES: u64 = 128 << 20;
const ALL_COPIES_BYTES: u64 = 1 << 30;

#[derive(Debug)]
pub(super) struct Snapshot {
    began: SystemTime,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// By absolute path. None is a name that had no file.
    entries: HashMap<PathBuf, Option<Arc<Entry>>>,
    copied_bytes: u64,
    /// The files that were too large to copy.
    watched: Vec<(PathBuf, Stamp)>,
    /// The first file that had been saved again before anything asked for it.
    missed: Option<PathBuf>,
}

#[derive(Debug)]
struct Entry {
    stamp: Stamp,
    copy: Option<Vec<u8>>,
    checksum: OnceLock<u32>,
}

/// A file's length and when it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self(metadata.len(), metadata.modified().ok())
    }

    fn holds_for(self, metadata: io::Result<Metadata>) -> bool {
        metadata.is_ok_and(|metadata| Self::of(&metadata) == self)
    }
}

impl Snapshot {
    pub(super) fn new() -> Self {
        Self { began: SystemTime::now(), state: Mutex::default() }
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.entry(path)?.copy.clone().map_or_else(|| std::fs::read(path), Ok)
    }

    pub(super) fn open(&self, path: &Path) -> io::Result<File> {
        let entry = self.entry(path)?;
        let Some(copy) = &entry.copy else { return File::open(path) };
        if path.is_file()
            && let Ok(file) = File::open(path)
            && entry.stamp.holds_for(file.metadata())
        {
            return Ok(file);
        }
        let mut file = tempfile::tempfile()?;
        file.write_all(copy)?;
        file.rewind()?;
        Ok(file)
    }

    pub(super) fn is_file(&self, path: &Path) -> bool {
        // A pipe or a device might never end, so it is not copied merely for being named.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return false;
        }
        // A file that cannot be read is still there, and reading it will say why.
        self.entry(path)
            .map_or_else(|error| error.kind() != io::ErrorKind::NotFound && path.is_file(), |_| true)
    }

    pub(super) fn checksum(&self, path: &Path) -> io::Result<u32> {
        let entry = self.entry(path)?;
        if let Some(known) = entry.checksum.get() {
            return Ok(*known);
        }
        let sum =
            entry.copy.as_ref().map_or_else(|| checksum_on_disk(path), |copy| Ok(crc32fast::hash(copy)))?;
        Ok(*entry.checksum.get_or_init(|| sum))
    }

    pub(super) fn changed(&self) -> Option<PathBuf> {
        let state = self.state();
        let saved_again = || state.watched.iter().find(|(path, stamp)| !stamp.holds_for(path.metadata()));
        state.missed.clone().or_else(|| saved_again().map(|(path, _)| path.clone()))
    }

    fn entry(&self, path: &Path) -> io::Result<Arc<Entry>> {
        let (key, mut state) = (std::path::absolute(path)?, self.state());
        if let Some(known) = state.entries.get(&key) {
            return known
                .clone()
                .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"));
        }
        let taken = self.take(path, &mut state).map(Arc::new);
        if taken.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::NotFound) {
            state.entries.insert(key, taken.as_ref().ok().cloned());
        }
        taken
    }

    fn take(&self, path: &Path, state: &mut State) -> io::Result<Entry> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        let mut copy = None;
        if length <= LARGEST_COPY_BYTES && state.copied_bytes + length <= ALL_COPIES_BYTES {
            state.copied_bytes += file.read_to_end(copy.insert(Vec::new()))? as u64;
        }
        let metadata = file.metadata()?;
        let stamp = Stamp::of(&metadata);
        // A time in the future comes from a file server's clock, and says nothing.
        let since_start = self.began..=SystemTime::now();
        if metadata.is_file() && stamp.1.is_some_and(|written| since_start.contains(&written)) {
            state.missed.get_or_insert_with(|| path.to_owned());
        }
        if copy.is_none() {
            state.watched.push((path.to_owned(), stamp));
        }
        Ok(Entry { stamp, copy, checksum: OnceLock::new() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn checksum_on_disk(path: &Path) -> io::Result<u32> {
    let (mut file, mut sum) =
        (BufReader::with_capacity(1 << 20, File::open(path)?), crc32fast::Hasher::new());
    loop {
        let block = file.fill_buf()?;
        if block.is_empty() {
            return Ok(sum.finalize());
        }
        sum.update(block);
        let length = block.len();
        file.consume(length);
    }
}
