//! Tracks of timed transforms, kept in a temporary file so that memory does not grow with a run.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::{env, vec};

use glam::DAffine3;
use perilune_frames::Code;

use crate::error::Problem;

/// A time and a transform.
pub(super) type Sample = (f64, DAffine3);

/// A sample in the file: its time, then the twelve numbers of its transform.
type Record = [f64; 13];

/// Samples that go to the file, and come back, together.
const BLOCK_SAMPLES: usize = 32;
/// The latest samples of a track stay in memory, where they can still be changed.
const KEPT_SAMPLES: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Spool {
    /// Made when the first block is full. It has no name, so even a killed run leaves nothing behind.
    file: Option<Arc<File>>,
    tracks: BTreeMap<String, SpooledTrack>,
    sample_count: usize,
}

#[derive(Clone, Debug, Default)]
struct SpooledTrack {
    /// Where each of its blocks starts in the file.
    blocks: Vec<u64>,
    latest: Vec<Sample>,
}

impl Spool {
    /// The samples in all its tracks.
    pub fn sample_count(&self) -> usize {
        self.sample_count
    }

    /// The paths that have samples, each before those of its descendants.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.tracks.keys().map(String::as_str)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.tracks.contains_key(path)
    }

    /// At least the last two samples of a track, if it has so many.
    pub fn latest_mut(&mut self, path: &str) -> &mut [Sample] {
        self.tracks.get_mut(path).map_or(&mut [], |track| &mut track.latest)
    }

    pub fn push(&mut self, path: &str, sample: Sample) -> io::Result<()> {
        let track = match self.tracks.get_mut(path) {
            Some(track) => track,
            None => self.tracks.entry(path.to_owned()).or_default(),
        };
        track.latest.push(sample);
        self.sample_count += 1;
        if track.latest.len() < BLOCK_SAMPLES + KEPT_SAMPLES {
            return Ok(());
        }
        let mut file: &File = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(tempfile::tempfile()?)),
        };
        let block: [Record; BLOCK_SAMPLES] = std::array::from_fn(|index| {
            let (time, transform) = track.latest[index];
            let mut record = [time; 13];
            transform.write_cols_to_slice(&mut record[1..]);
            record
        });
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytemuck::cast_slice(&block))?;
        track.blocks.push(start);
        track.latest.drain(..BLOCK_SAMPLES);
        Ok(())
    }

    /// Reads a track as it is now, from its start. Readers and the writer may take turns.
    pub fn read(&self, path: &str) -> Samples {
        let SpooledTrack { blocks, latest } = self.tracks.get(path).cloned().unwrap_or_default();
        Samples {
            file: self.file.clone(),
            blocks: blocks.into_iter(),
            latest: latest.into_iter(),
            block: Vec::new(),
        }
    }
}

/// The samples of one track, in order.
pub(super) struct Samples {
    file: Option<Arc<File>>,
    blocks: vec::IntoIter<u64>,
    latest: vec::IntoIter<Sample>,
    /// What is left of the block last read, in reverse.
    block: Vec<Sample>,
}

impl Samples {
    /// The next sample; none at the end of the track.
    pub fn next(&mut self) -> io::Result<Option<Sample>> {
        if self.block.is_empty()
            && let (Some(mut file), Some(start)) = (self.file.as_deref(), self.blocks.next())
        {
            let mut records: [Record; BLOCK_SAMPLES] = [[0.0; 13]; BLOCK_SAMPLES];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut records))?;
            self.block.extend(
                records.iter().rev().map(|record| (record[0], DAffine3::from_cols_slice(&record[1..]))),
            );
        }
        Ok(self.block.pop().or_else(|| self.latest.next()))
    }
}

pub(super) fn cannot_spool(error: &io::Error) -> Problem {
    let folder = env::temp_dir();
    let text = format!(
        "the motion cannot be kept in {}: {error}; make room there, or name another folder in TMPDIR",
        folder.display()
    );
    Problem::new(Code::Unwritable, text)
}
