//! A raster's tiles, shared among several processes. They are the tiles of a single process, so there are no seams.

use std::{fs, io::Write, path::PathBuf};

use perilune_frames::StagedFile;

use super::RasterError;

/// Where a raster's tiles are kept between the processes that compute them and the one that merges them.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// With none, every tile is computed and none is kept.
    pub folder: Option<PathBuf>,
    /// Which of how many shards this is, counted from 0. With none it is the merge, which takes every tile.
    pub shard: Option<[usize; 2]>,
}

impl Parts {
    /// Whether a tile is this process's to find.
    pub(super) fn wants(&self, tile: usize) -> bool {
        self.shard.is_none_or(|[own, count]| tile % count == own)
    }

    /// The `count` values called `name` as they were kept, or else as `compute` finds them.
    pub(super) fn values(
        &self,
        name: std::fmt::Arguments<'_>,
        count: usize,
        compute: impl FnOnce() -> Result<Vec<f32>, RasterError>,
    ) -> Result<Vec<f32>, RasterError> {
        let Some(path) = self.folder.as_ref().map(|folder| folder.join(format!("{name}.f32"))) else {
            return compute();
        };
        if let Some(bytes) = fs::read(&path).ok().filter(|bytes| bytes.len() == 4 * count) {
            return Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect());
        }
        let values = compute()?;
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let keep = |mut file: StagedFile| file.write_all(&bytes).and_then(|()| file.commit());
        StagedFile::create(&path).and_then(keep).map_err(RasterError::writing(&path))?;
        Ok(values)
    }
}
