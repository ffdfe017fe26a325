//! The results so far, kept beside the table so that a sweep resumes and its shards merge.
//!
//! Each shard appends to a JSON Lines file of its own: a [`Heading`], then a [`Line`] for each case.
//! Format 2 differs from format 1 in what its checksums cover, and in a line's `read`.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use perilune_frames::{Code, Diagnostic, Setting, StagedFile, inputs, text};
use serde::{Deserialize, Serialize};

use super::{
    axes::Shard,
    case::CaseResult,
    fingerprint::{Fingerprint, Sums},
};
use crate::jobs::outputs::unwritable;

const FORMAT_VERSION: u32 = 2;
/// Shards share a lock on this file, and a whole sweep or a merge has it alone.
const LOCK: &str = "lock";
const MOST_NAMED_FILES: usize = 6;

#[derive(Serialize, Deserialize)]
struct Heading {
    version: u32,
    /// A checksum of each kind of input.
    inputs: Sums,
}

#[derive(Serialize, Deserialize)]
struct Line<R> {
    /// Counted from 1, as in the table.
    case: usize,
    /// The checksums of the files that this case read and the heading does not cover.
    #[serde(default, skip_serializing_if = "Sums::is_empty")]
    read: Sums,
    #[serde(flatten)]
    result: R,
}

/// The folder of a sweep's results, locked against another sweep for as long as this lives.
pub(super) struct Journal<'a> {
    table: PathBuf,
    folder: PathBuf,
    fingerprint: Fingerprint<'a>,
    is_shard: bool,
    lock: Option<File>,
    /// Each file of results, with its format's version.
    files: BTreeMap<PathBuf, u32>,
    own: Option<(PathBuf, Mutex<File>)>,
}

impl<'a> Journal<'a> {
    pub fn open(table: &Path, fingerprint: Fingerprint<'a>, is_shard: bool) -> Result<Self, Diagnostic> {
        let folder = table.with_added_extension("cases");
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| File::options().read(true).append(true).create(true).open(folder.join(LOCK)))
            .map_err(unwritable(&folder))?;
        refuse_if_held(if is_shard { lock.try_lock_shared() } else { lock.try_lock() }, table)?;
        let (table, files) = (table.to_owned(), BTreeMap::new());
        Ok(Self { table, folder, fingerprint, is_shard, lock: Some(lock), files, own: None })
    }

    /// Adds the stored results to `results` by case index, and warns of what cannot be vouched for.
    pub fn read(
        &mut self,
        results: &mut BTreeMap<usize, CaseResult>,
    ) -> Result<Option<Diagnostic>, Diagnostic> {
        let listed = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            listed.filter(|path| path.extension().is_some_and(|end| end == "jsonl")).collect();
        paths.sort();
        let (mut unchecked, mut old_results) = (Vec::new(), 0);
        for path in paths {
            let text = inputs::unrecorded(|| text::read(&path))
                .map_err(|error| refuse(&path, Code::Unreadable, error))?;
            let mut lines = text.lines();
            let heading: Heading =
                serde_json::from_str(lines.next().unwrap_or_default()).map_err(|error| {
                    refuse(&path, Code::Malformed, format!("this is not a sweep's journal ({error})"))
                })?;
            let expected = match heading.version {
                FORMAT_VERSION => self.fingerprint.sums.clone(),
                ..FORMAT_VERSION => {
                    let sums;
                    (sums, unchecked) = self.fingerprint.in_format_1()?;
                    sums
                }
                later => {
                    return Err(refuse(
                        &path,
                        Code::Unsupported,
                        format!("a later release wrote this, in format {later}"),
                    ));
                }
            };
            let other_inputs = |name: &str| {
                refuse(
                    &path,
                    Code::Conflict,
                    format!("these results are of a sweep with other inputs ({name})"),
                )
            };
            if let Some((kind, _)) =
                expected.iter().find(|(kind, sum)| heading.inputs.get(*kind) != Some(sum))
            {
                return Err(other_inputs(kind));
            }
            // A line cut short by a crash or a full disk is a case to run again.
            for line in lines.filter_map(|line| serde_json::from_str::<Line<CaseResult>>(line).ok()) {
                if let Some(file) = self.fingerprint.changed(&line.read) {
                    return Err(other_inputs(file));
                }
                old_results += usize::from(heading.version < FORMAT_VERSION);
                results.extend(line.case.checked_sub(1).map(|index| (index, line.result)));
            }
            self.files.insert(path, heading.version);
        }
        Ok((old_results > 0).then(|| self.cannot_vouch(old_results, &unchecked)))
    }

    fn cannot_vouch(&self, count: usize, files: &[PathBuf]) -> Diagnostic {
        let name = |file: &PathBuf| format!(", {}", file.file_name().unwrap_or_default().display());
        let names: String = files.iter().take(MOST_NAMED_FILES).map(name).collect();
        let problem = format!(
            "{count} stored results are kept from release 0.1, which did not record which attributes were varied, \
             the order of DEMs and kernels{names} or other files that a case read; \
             if any of those has changed, remove the folder and the table, and run the sweep again"
        );
        Diagnostic::new(Code::Doubtful, problem).in_file(self.folder.display())
    }

    /// Opens a shard's file to add to.
    pub fn begin(&mut self, shard: Shard) -> Result<(), Diagnostic> {
        let mut path = self.folder.join(format!("shard-{}-of-{}.jsonl", shard.number, shard.count));
        if self.files.get(&path).is_some_and(|version| *version < FORMAT_VERSION) {
            path.set_extension(format!("v{FORMAT_VERSION}.jsonl"));
        }
        let heading = Heading { version: FORMAT_VERSION, inputs: self.fingerprint.sums.clone() };
        let open = || -> io::Result<File> {
            if !path.exists() {
                let mut file = StagedFile::create(&path)?;
                file.write_all(&serde_json::to_vec(&heading)?)?;
                file.prepare()?;
                // If the same shard has just made it in another process, the lock decides which goes on.
                file.commit_as(&path).or_else(|error| if path.exists() { Ok(()) } else { Err(error) })?;
            }
            File::options().read(true).append(true).open(&path)
        };
        let file = open().map_err(unwritable(&path))?;
        // On Windows a lock would also stop the other shards from reading the file.
        if cfg!(unix) {
            refuse_if_held(file.try_lock(), &self.table)?;
        }
        self.files.insert(path.clone(), FORMAT_VERSION);
        self.own = Some((path, Mutex::new(file)));
        Ok(())
    }

    /// Adds the result of a case that read `files`, from any thread.
    pub fn append(&self, index: usize, result: &CaseResult, files: &[PathBuf]) -> Result<(), Diagnostic> {
        let Some((path, file)) = &self.own else { return Ok(()) };
        let line = Line { case: index + 1, read: self.fingerprint.unforeseen(files)?, result };
        // The line break comes first, to close any line that was cut short.
        let line = format!("\n{}", serde_json::to_string(&line).map_err(unwritable(path))?);
        file.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(line.as_bytes())
            .map_err(unwritable(path))
    }

    /// Clears it away, once the table holds all that it did.
    pub fn remove(mut self) -> Result<(), Diagnostic> {
        self.own = None;
        self.files.keys().try_for_each(|path| fs::remove_file(path).map_err(unwritable(path)))
    }
}

impl Drop for Journal<'_> {
    fn drop(&mut self) {
        // Another shard may hold the lock still.
        if !self.is_shard {
            let _ = fs::remove_file(self.folder.join(LOCK));
            // A network file system keeps a removed file in the folder until it is closed.
            self.lock = None;
            // The folder stays if it holds results, or something of the user's own.
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

fn refuse(journal: &Path, code: Code, problem: impl Display) -> Diagnostic {
    let remedy = format!("choose another {}, or remove the folder to start again", Setting::Out);
    Diagnostic::new(code, format!("{problem}; {remedy}")).in_file(journal.display())
}

/// Some cluster file systems have no locks, and a sweep must still run on them.
fn refuse_if_held(locked: Result<(), TryLockError>, table: &Path) -> Result<(), Diagnostic> {
    let Err(TryLockError::WouldBlock) = locked else { return Ok(()) };
    let problem =
        format!("another sweep is working on this table; wait for it, or choose another {}", Setting::Out);
    Err(Diagnostic::new(Code::Conflict, problem).in_file(table.display()))
}
