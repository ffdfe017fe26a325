//! The rows of one site, made in parallel and handed on in order.

use std::{ops::Range, sync::Arc};

use perilune_frames::{Diagnostic, LatLon};
use perilune_sky::{Cadence, Ephemeris, Epoch, SkyError};
use perilune_survey::Lookout;
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{SkyJob, SkyRow};

/// Threads make a block of rows each, and a batch of blocks is handed on before the next begins.
const ROWS_A_BLOCK: usize = 512;
const ROWS_A_BATCH: usize = 64 * ROWS_A_BLOCK;

/// What is seen from one site.
pub(super) struct View<'a> {
    pub ephemeris: &'a Ephemeris,
    pub terrain: Arc<Terrain>,
    pub site: LatLon,
    pub lookout: Lookout,
    pub ground_m: f64,
}

/// The epochs of the rows: those listed, or else even steps.
#[derive(Clone, Copy)]
pub(super) struct Steps<'a> {
    pub every: Cadence,
    pub listed: Option<&'a [Epoch]>,
    pub count: usize,
}

/// The sky of one site, row by row.
pub(super) struct Series<'a> {
    pub job: &'a SkyJob,
    pub view: View<'a>,
    pub steps: Steps<'a>,
}

impl Series<'_> {
    /// Computes blocks of rows and `convert`s them in parallel, and gives them to `take` in order.
    pub fn each_block<T: Send, E: From<Diagnostic>>(
        &self,
        convert: impl Fn(Vec<SkyRow>) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let rows = self.steps.count;
        let start = || self.job.ground_temperature(&self.view, self.epoch(0));
        let mut ground = self.job.temperature.then(start).transpose()?;
        for first in (0..rows).step_by(ROWS_A_BATCH) {
            let last = rows.min(first + ROWS_A_BATCH);
            // Each temperature follows from the last, so they are found in order.
            let mut kelvins = Vec::new();
            if let Some(ground) = &mut ground {
                for index in first..last {
                    kelvins.push(ground.at(self.epoch(index))?.ground_k);
                }
            }
            let ground_k = |index: usize| kelvins.get(index - first).copied();
            let starts = (first..last).into_par_iter().step_by(ROWS_A_BLOCK);
            let blocks: Vec<_> = starts
                .map(|start| self.block(start..last.min(start + ROWS_A_BLOCK), ground_k).map(&convert))
                .collect();
            for block in blocks {
                take(block?)?;
            }
        }
        Ok(())
    }

    fn epoch(&self, index: usize) -> Epoch {
        let SkyJob { start, duration_s, .. } = *self.job;
        match self.steps {
            Steps { listed: Some(epochs), .. } => epochs[index],
            Steps { every, .. } if every.is_utc() => every.epoch(start, index as u64),
            Steps { every, .. } => start.plus_s(every.offset_s(start, index as u64).min(duration_s)),
        }
    }

    fn block(
        &self,
        rows: Range<usize>,
        ground_k: impl Fn(usize) -> Option<f64>,
    ) -> Result<Vec<SkyRow>, Diagnostic> {
        let View { ephemeris, lookout, ground_m, .. } = &self.view;
        let row = |index: usize| {
            let epoch = self.epoch(index);
            let reading =
                lookout.read(&ephemeris.sample(epoch)?).ok_or(SkyError::UnknownObject(lookout.body()))?;
            Ok(SkyRow { epoch, et_s: epoch.et_s(), ground_m: *ground_m, reading, ground_k: ground_k(index) })
        };
        rows.map(row).collect()
    }
}
