//! A file's bytes, which any thread may read in any order.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    panic::RefUnwindSafe,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use perilune_frames::inputs;

use crate::DemProblem;

/// A file on disk, in memory or on a server.
#[doc(hidden)]
pub trait ByteSource: Send + Sync + RefUnwindSafe {
    /// How many bytes it has.
    fn length(&self) -> u64;

    /// Fills `buffer` with the bytes from `offset` on.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Text that changes whenever the bytes do.
    fn version(&self) -> String {
        String::new()
    }
}

/// An open file.
pub(crate) struct OnDisk {
    file: Mutex<File>,
    length: u64,
}

impl OnDisk {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self { length: file.metadata()?.len(), file: Mutex::new(file) })
    }

    /// Opens one of the job's inputs.
    pub fn input(path: &Path) -> Result<Arc<dyn ByteSource>, DemProblem> {
        Ok(Arc::new(inputs::open(path).and_then(Self::new).map_err(DemProblem::Unreadable)?))
    }
}

impl ByteSource for OnDisk {
    fn length(&self) -> u64 {
        self.length
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)
    }

    fn version(&self) -> String {
        let metadata = self.file.lock().unwrap_or_else(PoisonError::into_inner).metadata();
        let describe =
            |found: Metadata| format!("{} {:?} {}", found.len(), found.modified().ok(), touched(&found));
        metadata.map(describe).unwrap_or_default()
    }
}

/// `cp -p` and `rsync -t` set a file's time of writing, but nothing can set the time of its last change.
#[cfg(unix)]
fn touched(metadata: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{}.{:09}", metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn touched(_: &Metadata) -> String {
    String::new()
}

/// Bytes in memory.
pub(crate) struct InMemory<T>(pub T);

impl<T: AsRef<[u8]> + Send + Sync + RefUnwindSafe> ByteSource for InMemory<T> {
    fn length(&self) -> u64 {
        self.0.as_ref().len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.0.as_ref().get(offset as usize..).unwrap_or_default().read_exact(buffer)
    }
}

/// A place in some bytes, for a parser that reads and seeks.
pub(super) struct Cursor {
    pub bytes: Arc<dyn ByteSource>,
    pub position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.length().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if count > 0 {
            self.bytes.read_at(self.position, &mut buffer[..count])?;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.bytes.length().checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
