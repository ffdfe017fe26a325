//! The folder in which the shards of a raster job leave their tiles for the merge.

use std::{
    fmt::Debug,
    fs,
    path::{Path, PathBuf},
};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_survey::raster::Parts;
use perilune_terrain::Terrain;

use crate::jobs::{Shard, outputs::unwritable};

pub(super) struct Shards {
    pub parts: Parts,
    /// Holds a folder for each set of inputs that shards have been run on.
    root: PathBuf,
    own: Option<Shard>,
}

impl Shards {
    /// `request` is all but the terrain that the tiles depend on. A merge is refused until every shard is done.
    pub fn new(
        out: &Path,
        (own, is_merge): (Option<Shard>, bool),
        terrain: &Terrain,
        request: &dyn Debug,
    ) -> Result<Self, Diagnostic> {
        let mut root = out.components().as_path().as_os_str().to_owned();
        root.push(".shards");
        let mut shards = Self { parts: Parts::default(), root: root.into(), own };
        if own.is_none() && !is_merge {
            return Ok(shards);
        }
        let folder = shards.root.join(format!("{:08x}", fingerprint(terrain, request)));
        match own {
            Some(_) => fs::create_dir_all(&folder).map_err(unwritable(&folder))?,
            None => check_done(&folder)?,
        }
        shards.parts = Parts { folder: Some(folder), shard: own.map(|own| [own.number - 1, own.count]) };
        Ok(shards)
    }

    /// Marks a shard as done, or after a merge removes what the shards left.
    pub fn finish(self) -> Result<(), Diagnostic> {
        match (self.parts.folder, self.own) {
            (Some(folder), Some(own)) => {
                let path = folder.join(mark(own.number, own.count));
                fs::write(&path, "").map_err(unwritable(&path))?;
            }
            (Some(folder), None) => _ = fs::remove_dir_all(folder).and_then(|()| fs::remove_dir(self.root)),
            (None, _) => {}
        }
        Ok(())
    }
}

fn mark(number: usize, count: usize) -> String {
    format!("{number}.done-of-{count}")
}

fn check_done(folder: &Path) -> Result<(), Diagnostic> {
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let counts = names.filter_map(|name| name.to_str()?.split_once(".done-of-")?.1.parse::<usize>().ok());
    let missing = |count: usize| {
        let numbers = (1..=count).filter(|number| !folder.join(mark(*number, count)).exists());
        numbers.map(|number| format!("{number}/{count}")).collect::<Vec<_>>()
    };
    let counts: std::collections::BTreeSet<usize> = counts.collect();
    let problem = match counts.into_iter().map(missing).min_by_key(Vec::len) {
        Some(missing) if missing.is_empty() => return Ok(()),
        Some(missing) => {
            let (count, first) = (missing.len(), missing[..missing.len().min(10)].join(", "));
            format!(
                "{count} of the shards have not finished, such as {first}; run them with {}",
                Setting::Shard
            )
        }
        None => format!(
            "no shard has finished with these options and files; run each with {}, and the same options",
            Setting::Shard
        ),
    };
    Err(Diagnostic::new(Code::Missing, problem))
}

fn fingerprint(terrain: &Terrain, request: &dyn Debug) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(format!("{} {:?} {request:?}", env!("CARGO_PKG_VERSION"), terrain.sources()).as_bytes());
    for dem in terrain.dems() {
        hasher.update(format!("{:?}", dem.grid().transform()).as_bytes());
        for row in 0..dem.grid().height() {
            let heights =
                (0..dem.grid().width()).map(|column| dem.measured_m(column, row).unwrap_or(f32::MAX));
            hasher.update(&heights.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
        }
    }
    hasher.finalize()
}
