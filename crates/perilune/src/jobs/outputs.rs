//! A job's output files: checked before the work, and given their names after it.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use perilune_frames::{
    Code, Diagnostic, Setting, StagedFile,
    inputs::{Claim, Inputs},
};
use perilune_scene::Asset;
use perilune_sim::Mission;

use super::launch;

/// Past this a table is of no use to anyone, and its step was mistyped.
const MOST_ROWS: f64 = 1e8;

/// For `map_err`: says which file could not be written.
pub(super) fn unwritable<E: Display>(path: &Path) -> impl Fn(E) -> Diagnostic {
    move |cause| {
        let line = format!("cannot write {}: {cause}", path.display());
        Diagnostic::new(Code::Unwritable, cause).in_file(path.display()).worded(line)
    }
}

/// The name of an output that is known to be writable, and that nothing else in the job can take.
pub(super) struct Reserved<'a> {
    pub path: &'a Path,
    claim: Claim,
}

impl<'a> Reserved<'a> {
    /// Fails if the file cannot be written, or would replace an input or another output.
    pub fn new(inputs: &Inputs, path: &'a Path) -> Result<Self, Diagnostic> {
        if path == Path::new("-") {
            let problem = "`-` does not mean standard output here; give a file, or /dev/stdout";
            return Err(Diagnostic::new(Code::Unwritable, problem));
        }
        // Opening a pipe twice would end its reader's input.
        if !StagedFile::is_written_in_place(path) {
            StagedFile::create(path).map_err(unwritable(path))?;
        }
        Ok(Self { path, claim: inputs.claim(path).map_err(unwritable(path))? })
    }

    /// Reserves an output that may not have been asked for.
    pub fn optional(inputs: &Inputs, path: Option<&'a PathBuf>) -> Result<Option<Self>, Diagnostic> {
        path.map(|path| Self::new(inputs, path)).transpose()
    }

    /// Frees the name, for a writer that stages the file itself.
    pub fn release(self) -> &'a Path {
        drop(self.claim);
        self.path
    }

    pub fn open(self) -> Result<Output<'a>, Diagnostic> {
        let path = self.release();
        let file = StagedFile::create(path).map_err(unwritable(path))?;
        Ok(Output { path, file: Some(file) })
    }

    /// Writes the whole of the file, which has still to be committed.
    pub fn stage(self, bytes: impl AsRef<[u8]>) -> Result<Output<'a>, Diagnostic> {
        let mut output = self.open()?;
        output.write_all(bytes.as_ref()).map_err(unwritable(output.path))?;
        Ok(output)
    }
}

/// An output that is being written. If it is a pipe whose reader has had enough, as `head` soon has, the
/// rest goes nowhere, so that the job still reaches its verdict and its other files.
pub(super) struct Output<'a> {
    pub path: &'a Path,
    file: Option<StagedFile>,
}

impl<'a> Output<'a> {
    /// One that its own writer has staged.
    pub fn of(path: &'a Path, file: StagedFile) -> Self {
        Self { path, file: Some(file) }
    }

    fn attempt<T>(&mut self, step: impl FnOnce(&mut StagedFile) -> io::Result<T>) -> io::Result<Option<T>> {
        match self.file.as_mut().map(step).transpose() {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.file = None;
                Ok(None)
            }
            other => other,
        }
    }

    /// Empties the file, and gives what it held.
    pub fn start_again(&mut self) -> io::Result<File> {
        let written = self.file.take().ok_or(io::ErrorKind::BrokenPipe)?.into_written()?;
        self.file = Some(StagedFile::create(self.path)?);
        Ok(written)
    }

    /// Finds whatever would stop the file from taking its name.
    pub fn prepare(&mut self) -> Result<(), Diagnostic> {
        self.attempt(StagedFile::prepare).map(drop).map_err(unwritable(self.path))
    }

    pub fn commit(mut self) -> Result<(), Diagnostic> {
        self.attempt(StagedFile::flush).map_err(unwritable(self.path))?;
        self.file.map_or(Ok(()), StagedFile::commit).map_err(unwritable(self.path))
    }

    /// Keeps the file of a job that went wrong without replacing an earlier one, and says where it is.
    pub fn set_aside(self) -> Result<PathBuf, Diagnostic> {
        let name = name_aside(self.path);
        match self.file {
            Some(file) if name != self.path => file.commit_as(&name).map_err(unwritable(&name))?,
            _ => self.commit()?,
        }
        Ok(name)
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.attempt(|file| file.write(bytes))?.unwrap_or(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(StagedFile::flush).map(drop)
    }
}

/// `path` if that replaces nothing, or else the first free one of `F.partial.csv`, `F.partial2.csv` and so on.
pub(super) fn name_aside(path: &Path) -> PathBuf {
    if !path.exists() || StagedFile::is_written_in_place(path) {
        return path.to_owned();
    }
    let numbers = [String::new()].into_iter().chain((2_u32..).map(|number| number.to_string()));
    let extension = path.extension().unwrap_or_default();
    let mut names =
        numbers.map(|number| path.with_extension(format!("partial{number}")).with_added_extension(extension));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Tells the user where `what`, which was meant for `wanted`, has been kept.
pub(super) fn aside_note(what: &str, wanted: &Path, kept: &Path) -> String {
    let spared =
        if kept == wanted { String::new() } else { format!(", and {} is as it was", wanted.display()) };
    format!("{what} went to {}{spared}", kept.display())
}

/// Fails if a front end's own output cannot be written, or would replace one of `inputs` or a file that the
/// mission or its script names.
pub fn check_output(
    path: &Path,
    inputs: &Inputs,
    mission: &Mission,
    script: Option<&Asset>,
) -> Result<(), Diagnostic> {
    launch::note_named_files(inputs, &mission.scene, script);
    Reserved::new(inputs, path).map(drop)
}

/// Fails if a table would have too many rows.
pub(super) fn check_rows(duration_s: f64, every_s: f64) -> Result<(), Diagnostic> {
    if duration_s / every_s > MOST_ROWS {
        let every = Setting::Every;
        let problem = format!("{every} {every_s}s would write over {MOST_ROWS} rows; use a longer step");
        return Err(Diagnostic::new(Code::Limit, problem));
    }
    Ok(())
}
