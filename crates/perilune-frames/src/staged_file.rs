//! Output that appears whole or not at all.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use tempfile::TempPath;

/// A buffered file that takes its name only on [`commit`](Self::commit). Until then an earlier file
/// of that name is untouched, and dropping it leaves nothing behind.
#[derive(Debug)]
pub struct StagedFile {
    writer: BufWriter<File>,
    /// None for a device or a pipe, such as `/dev/stdout`, which renaming would replace.
    staged: Option<TempPath>,
    destination: PathBuf,
}

impl StagedFile {
    /// Starts writing beside `destination`.
    pub fn create(destination: &Path) -> io::Result<Self> {
        if destination.exists() && !destination.is_file() {
            let writer = BufWriter::new(File::create(destination)?);
            return Ok(Self { writer, staged: None, destination: destination.to_owned() });
        }
        let destination = destination.canonicalize().or_else(|_| std::path::absolute(destination))?;
        let (file, staged) = tempfile::Builder::new()
            .prefix(".perilune-")
            .suffix(".partial")
            .make_in(destination.parent().unwrap_or(&destination), |path| File::create_new(path))?
            .into_parts();
        if let Ok(earlier) = destination.metadata() {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(earlier.permissions());
        }
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), staged: Some(staged), destination })
    }

    /// Writes a whole file at once.
    pub fn write_whole(destination: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        let mut file = Self::create(destination)?;
        file.write_all(bytes.as_ref())?;
        file.commit()
    }

    /// Gives the file its name, replacing any earlier one.
    pub fn commit(mut self) -> io::Result<()> {
        self.writer.flush()?;
        let Some(staged) = self.staged else { return Ok(()) };
        // A network file system may report a full disk only now.
        self.writer.get_ref().sync_data()?;
        Ok(staged.persist(&self.destination)?)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for StagedFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.writer.seek(position)
    }
}
