//! The results so far, kept beside the table so that a sweep resumes and its shards merge.
//!
//! Each shard appends to a JSON Lines file of its own: a [`Heading`], then a line for each case.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use perilune_frames::StagedFile;
use perilune_scene::Asset;
use perilune_sim::Mission;
use serde::{Deserialize, Serialize};

use super::{Shard, case::CaseResult, plan::Plan, table};
use crate::cli::{Failure, Outcome, outputs};

const FORMAT_VERSION: u32 = 1;

/// What the results were computed from. Files count by content, since shards' paths may differ.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Heading {
    version: u32,
    /// A CRC-32 of each kind of input.
    inputs: BTreeMap<String, u32>,
}

#[derive(Serialize, Deserialize)]
struct Line<R> {
    /// Counted from 1, as in the table.
    case: usize,
    #[serde(flatten)]
    result: R,
}

pub fn describe(plan: &Plan, base: &Mission, script: Option<&Asset>) -> Outcome<Heading> {
    let options = &base.options;
    let overrides: Vec<_> = options.scene.overrides.iter().map(ToString::to_string).collect();
    let place = options.site.map(|place| (place.latitude_deg, place.longitude_deg));
    let base_layer = options.base.map(|base| base.to_string());
    let flags = serde_json::to_vec(&(
        base.start.to_string(),
        base.rate,
        base.duration_s,
        place,
        base_layer,
        overrides,
    ))?;

    let mut cases = crc32fast::Hasher::new();
    (0..plan.len())
        .flat_map(|index| table::inputs(&plan.case(index)))
        .for_each(|(_, cell)| cases.update(cell.as_bytes()));
    let script = script
        .map(|script| script.read().map_err(|error| Failure::input(format!("{script}: {error}"))))
        .transpose()?;
    let inputs = [
        ("flags", crc32fast::hash(&flags)),
        ("cases", cases.finalize()),
        ("scene", checksum(&base.scene.files)?),
        ("script", crc32fast::hash(&script.unwrap_or_default())),
        ("terrain", checksum(&outputs::dems(&base.terrain))?),
        ("kernels", checksum(&options.kernels)?),
    ];
    Ok(Heading { version: FORMAT_VERSION, inputs: inputs.map(|(name, sum)| (name.to_owned(), sum)).into() })
}

/// Of the files' contents, in any order.
fn checksum<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<u32> {
    let mut present = paths.into_iter().filter(|path| path.is_file());
    present.try_fold(0_u32, |sum, path| Ok(sum.wrapping_add(crc32fast::hash(&fs::read(path)?))))
}

/// The folder of a sweep's results.
pub struct Journal {
    folder: PathBuf,
    heading: Heading,
    files: Vec<PathBuf>,
}

impl Journal {
    /// The journal of the table `out`, and the results already in it, by case index.
    pub fn read(out: &Path, heading: Heading) -> Outcome<(Self, BTreeMap<usize, CaseResult>)> {
        let folder = out.with_added_extension("cases");
        let listed = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let files: Vec<_> =
            listed.filter(|path| path.extension().is_some_and(|found| found == "jsonl")).collect();
        let mut results = BTreeMap::new();
        for path in &files {
            let refuse = |problem: String| {
                Failure::input(format!(
                    "{}: {problem}; choose another --out, or remove the folder to start again",
                    path.display()
                ))
            };
            let text = perilune_frames::text::read(path).map_err(|error| refuse(error.to_string()))?;
            let mut lines = text.lines();
            let found: Heading = serde_json::from_str(lines.next().unwrap_or_default())
                .map_err(|error| refuse(format!("this is not a sweep's journal ({error})")))?;
            if found.version > FORMAT_VERSION {
                return Err(refuse(format!("a later release wrote this, in format {}", found.version)));
            }
            if let Some((name, _)) =
                heading.inputs.iter().find(|(name, sum)| found.inputs.get(*name) != Some(sum))
            {
                return Err(refuse(format!("these results are of a sweep with other inputs ({name})")));
            }
            // A line cut short by a crash or a full disk is a case to run again.
            let whole = lines.filter_map(|line| serde_json::from_str::<Line<CaseResult>>(line).ok());
            results.extend(whole.filter_map(|line| Some((line.case.checked_sub(1)?, line.result))));
        }
        Ok((Self { folder, heading, files }, results))
    }

    /// Opens a shard's file to add to.
    pub fn recorder(&mut self, shard: Shard) -> Outcome<Recorder> {
        let path = self.folder.join(format!("shard-{}-of-{}.jsonl", shard.number, shard.count));
        let open = || -> io::Result<File> {
            fs::create_dir_all(&self.folder)?;
            if !path.exists() {
                StagedFile::write_whole(&path, serde_json::to_vec(&self.heading)?)?;
            }
            File::options().append(true).open(&path)
        };
        let file = Mutex::new(open().map_err(Failure::writing(&path))?);
        if !self.files.contains(&path) {
            self.files.push(path.clone());
        }
        Ok(Recorder { path, file })
    }

    /// Clears it away, once the table holds all that it did.
    pub fn remove(self) -> io::Result<()> {
        self.files.iter().try_for_each(fs::remove_file)?;
        // The folder stays if the user has put something of their own in it.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }
}

/// Adds results to a journal, from any thread.
pub struct Recorder {
    path: PathBuf,
    file: Mutex<File>,
}

impl Recorder {
    pub fn append(&self, index: usize, result: &CaseResult) -> Outcome {
        // The line break comes first, to close any line that was cut short.
        let line = format!("\n{}", serde_json::to_string(&Line { case: index + 1, result })?);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(Failure::writing(&self.path))
    }
}
