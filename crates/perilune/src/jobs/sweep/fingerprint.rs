//! What a sweep's results were computed from, as CRC-32 checksums.
//!
//! Files count by their contents and not by their paths, which may differ between shards.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crc32fast::Hasher;
use perilune_frames::{Code, Diagnostic};
use perilune_scene::Asset;
use perilune_terrain::{Dem, DemClone};

use super::case::Study;
use crate::jobs::launch;

/// A checksum for each of several names.
pub(super) type Sums = BTreeMap<String, u32>;

pub(super) struct Fingerprint<'a> {
    study: &'a Study,
    /// For each kind of input.
    pub sums: Sums,
    /// The absolute path of every file that `sums` covers.
    covered: BTreeSet<PathBuf>,
}

impl<'a> Fingerprint<'a> {
    pub fn of(study: &'a Study) -> Result<Self, Diagnostic> {
        let mut print = Self { study, sums: Sums::new(), covered: BTreeSet::new() };
        let (base, script) = (&study.base, study.script());
        let mut cases = Hasher::new();
        for (heading, cell) in (0..study.plan.len()).flat_map(|index| study.plan.case(index).labels()) {
            cases.update(format!("{heading:?}{cell:?}").as_bytes());
        }
        print.sums.extend([("flags".into(), flags(study)), ("cases".into(), cases.finalize())]);

        // Of two DEMs of one resolution, or two kernels of one body, the order decides which is used.
        print.add("terrain", None, base.terrain.dems().map(Dem::path).collect())?;
        if let Some(sampling) = &study.plan.sampling {
            // The touchdowns are among the labels, but the ground's errors are not.
            let errors = sampling.errors.map(|errors| [errors.rms_m(), errors.correlation_m()]);
            let drawn = serde_json::json!([sampling.seed, errors]).to_string();
            print.sums.insert("samples".into(), crc32fast::hash(drawn.as_bytes()));
            print.add("clones", None, sampling.clones.iter().map(DemClone::file).collect())?;
        }
        print.add("kernels", None, base.options.kernels.clone())?;
        print.add("script", script, script.map(launch::script_files).unwrap_or_default())?;
        let root = base.scene.source.path().map(Path::to_owned);
        let layers = by_name(base.scene.files.iter().filter(|file| Some(*file) != root.as_ref()).cloned());
        print.add("scene", Some(&base.scene.source), root.into_iter().chain(layers).collect())?;
        let others = study.inputs.files().into_iter().map(|file| absolute(&file));
        let others = by_name(others.filter(|file| !print.covered.contains(file)));
        print.add("other files", None, others)?;
        Ok(print)
    }

    /// Sums files in their order, after the name of `source` if that is built in.
    fn add(&mut self, kind: &str, source: Option<&Asset>, files: Vec<PathBuf>) -> Result<(), Diagnostic> {
        let mut sum = Hasher::new();
        if let Some(Asset::Bundled { name, .. }) = source {
            sum.update(name.as_bytes());
        }
        for file in files {
            sum.update(&self.checksum(&file)?.unwrap_or_default().to_le_bytes());
            self.covered.insert(absolute(&file));
        }
        self.sums.insert(kind.to_owned(), sum.finalize());
        Ok(())
    }

    /// None if there is no such file.
    fn checksum(&self, file: &Path) -> Result<Option<u32>, Diagnostic> {
        match self.study.inputs.checksum(file) {
            Ok(sum) => Ok(Some(sum)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Diagnostic::new(Code::Unreadable, error).in_file(file.display())),
        }
    }

    /// The checksums of those of a case's files that could not be foreseen, such as what its script
    /// spawned. Each is named from the scene's folder if it lies in it.
    pub fn unforeseen(&self, files: &[PathBuf]) -> Result<Sums, Diagnostic> {
        let (folder, mut sums) = (self.scene_folder(), Sums::new());
        for file in files.iter().map(|file| absolute(file)).filter(|file| !self.covered.contains(file)) {
            let name = file.strip_prefix(&folder).unwrap_or(&file).to_string_lossy().into_owned();
            sums.extend(self.checksum(&file)?.map(|sum| (name, sum)));
        }
        Ok(sums)
    }

    /// The name of a file that is no longer as [`unforeseen`](Self::unforeseen) found it.
    pub fn changed<'b>(&self, sums: &'b Sums) -> Option<&'b String> {
        let is_changed = |(name, sum): &(&String, &u32)| {
            let file = self.scene_folder().join(name);
            self.study.inputs.note(&file);
            self.checksum(&file).ok().flatten() != Some(**sum)
        };
        sums.iter().find(is_changed).map(|(name, _)| name)
    }

    fn scene_folder(&self) -> PathBuf {
        let scene = absolute(self.study.base.scene.source.path().unwrap_or(Path::new("built-in")));
        scene.parent().map(Path::to_owned).unwrap_or_default()
    }

    /// The checksums that a journal of format 1 holds, and the files that they leave out.
    pub fn in_format_1(&self) -> Result<(Sums, Vec<PathBuf>), Diagnostic> {
        let (study, base) = (self.study, &self.study.base);
        let mut cases = Hasher::new();
        for (_, cell) in (0..study.plan.len()).flat_map(|index| study.plan.case(index).labels()) {
            cases.update(cell.as_bytes());
        }
        let script = study.script().and_then(|script| script.read().ok()).unwrap_or_default();
        let sums =
            [("flags", flags(study)), ("cases", cases.finalize()), ("script", crc32fast::hash(&script))];
        let mut sums: Sums = sums.map(|(kind, sum)| (kind.to_owned(), sum)).into();

        let mut left_out = self.covered.clone();
        study.script().and_then(Asset::path).map(|script| left_out.remove(&absolute(script)));
        let dems: Vec<_> = base.terrain.dems().map(Dem::path).collect();
        for (kind, files) in
            [("scene", &base.scene.files), ("terrain", &dems), ("kernels", &base.options.kernels)]
        {
            let sum = sums.entry(kind.to_owned()).or_default();
            for file in files {
                *sum = sum.wrapping_add(self.checksum(file)?.unwrap_or_default());
                left_out.remove(&absolute(file));
            }
        }
        Ok((sums, by_name(left_out)))
    }
}

fn flags(study: &Study) -> u32 {
    let (base, options) = (&study.base, &study.base.options);
    let overrides: Vec<_> = options.scene.overrides.iter().map(ToString::to_string).collect();
    let place = options.site.map(|place| (place.latitude_deg, place.longitude_deg));
    let ground = options.base.map(|base| base.to_string());
    let flags =
        serde_json::json!([base.start.to_string(), base.rate, base.duration_s, place, ground, overrides]);
    // With no limits the sum is that of earlier releases.
    let limits: BTreeSet<_> = base.limits().iter().map(|limit| format!("\n{limit}")).collect();
    crc32fast::hash(format!("{flags}{}", String::from_iter(limits)).as_bytes())
}

fn absolute(file: &Path) -> PathBuf {
    std::path::absolute(file).unwrap_or_else(|_| file.to_owned())
}

/// Each file once, in an order that depends as little as it can on where the files are kept.
fn by_name(files: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut files: Vec<_> = files.into_iter().collect();
    files.sort_by(|a, b| (a.file_name(), a).cmp(&(b.file_name(), b)));
    files.dedup();
    files
}
