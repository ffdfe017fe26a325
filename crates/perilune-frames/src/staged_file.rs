//! Output that appears whole or not at all.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use tempfile::TempPath;

use crate::{
    destination::Destination,
    inputs::{Claim, Inputs},
};

const BUFFER_BYTES: usize = 1 << 16;

/// The temporary files of the whole process.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A buffered file that takes its name only on [`commit`](Self::commit). Until then an earlier file
/// of that name is untouched, and dropping it leaves nothing behind.
///
/// It never replaces a file in the [`Inputs`] that the thread had entered when it was created, even one
/// that is read later. A device or a pipe, such as `/dev/stdout`, is written in place.
#[derive(Debug)]
pub struct StagedFile {
    writer: BufWriter<File>,
    route: Route,
    job: Option<(Inputs, Claim)>,
}

/// How the bytes reach their destination.
#[derive(Debug)]
enum Route {
    Renamed {
        staged: TempPath,
        destination: PathBuf,
        _listed: Listed,
    },
    InPlace {
        written: usize,
    },
    /// A device cannot seek, so a format that must is put together elsewhere and then copied to it.
    Spooled {
        device: File,
    },
}

/// A temporary file's entry in [`UNFINISHED`].
#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StagedFile {
    /// Starts writing beside `destination`. A name that the file could never take is refused now.
    pub fn create(destination: &Path) -> io::Result<Self> {
        let job = match Inputs::current() {
            Some(inputs) => Some((inputs.clone(), inputs.claim(destination)?)),
            None => None,
        };
        let destination = match Destination::of(destination)? {
            Destination::File(path) => path,
            other => {
                let writer = BufWriter::with_capacity(BUFFER_BYTES, other.open_in_place(destination)?);
                return Ok(Self { writer, route: Route::InPlace { written: 0 }, job });
            }
        };
        let mut list = unfinished();
        let (file, staged) = tempfile::Builder::new()
            .prefix(".perilune-")
            .suffix(".partial")
            .make_in(destination.parent().unwrap_or(&destination), |path| File::create_new(path))?
            .into_parts();
        list.insert(staged.to_path_buf());
        drop(list);
        if let Ok(earlier) = destination.metadata() {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(earlier.permissions());
        }
        let route = Route::Renamed { _listed: Listed(staged.to_path_buf()), staged, destination };
        Ok(Self { writer: BufWriter::with_capacity(BUFFER_BYTES, file), route, job })
    }

    /// Writes a whole file at once.
    pub fn write_whole(destination: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        let mut file = Self::create(destination)?;
        file.write_all(bytes.as_ref())?;
        file.commit()
    }

    /// Gives the file its name, replacing any earlier one.
    pub fn commit(mut self) -> io::Result<()> {
        self.prepare()?;
        match self.route {
            Route::Renamed { staged, destination, .. } => Ok(staged.persist(destination)?),
            Route::InPlace { .. } => Ok(()),
            Route::Spooled { mut device } => {
                self.writer.rewind()?;
                io::copy(self.writer.get_mut(), &mut device).map(drop)
            }
        }
    }

    /// Does all of [`commit`](Self::commit) that is likely to fail, and leaves the name alone. A job with
    /// several outputs prepares them all before it commits the first.
    #[doc(hidden)]
    pub fn prepare(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        let Route::Renamed { destination, .. } = &self.route else { return Ok(()) };
        // A network file system may report a full disk only now.
        self.writer.get_ref().sync_data()?;
        self.job.as_ref().map_or(Ok(()), |(inputs, _)| inputs.spare(destination))
    }

    /// Keeps what was written under `name` and not under its own, unless a file has that name.
    #[doc(hidden)]
    pub fn commit_as(mut self, name: &Path) -> io::Result<()> {
        self.writer.flush()?;
        match self.route {
            Route::Renamed { staged, .. } => Ok(staged.persist_noclobber(name)?),
            _ => self.commit(),
        }
    }

    /// Gives up the file, and opens what was written to it, for a writer that must start again.
    #[doc(hidden)]
    pub fn into_written(mut self) -> io::Result<File> {
        self.writer.flush()?;
        match &self.route {
            Route::Renamed { staged, .. } => File::open(staged),
            _ => Err(io::Error::new(io::ErrorKind::NotSeekable, "a device or a pipe cannot be read back")),
        }
    }

    /// Whether `destination` is a device or a pipe, which is written in place.
    #[doc(hidden)]
    pub fn is_written_in_place(destination: &Path) -> bool {
        matches!(Destination::of(destination), Ok(Destination::Descriptor(_) | Destination::Device))
    }

    /// Removes every unfinished file of the process and exits, for a signal that cannot wait.
    #[doc(hidden)]
    pub fn discard_all_and_exit(status: i32) -> ! {
        // The lock is held to the end, so that no other thread starts a file.
        let list = unfinished();
        list.iter().for_each(|path| _ = fs::remove_file(path));
        std::process::exit(status)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.writer.write(bytes)?;
        if let Route::InPlace { written } = &mut self.route {
            *written = written.saturating_add(count);
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for StagedFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        if let Route::InPlace { written } = self.route {
            if written > self.writer.buffer().len() {
                let problem = "this format cannot go to a device or a pipe; name a file";
                return Err(io::Error::new(io::ErrorKind::NotSeekable, problem));
            }
            // What is in the buffer goes to the new file.
            let device = std::mem::replace(self.writer.get_mut(), tempfile::tempfile()?);
            self.route = Route::Spooled { device };
        }
        self.writer.seek(position)
    }
}
