//! The motion of a run, gathered sample by sample.

use std::io;

use glam::DAffine3;

use super::spool::Spool;

/// Samples closer than this are of one tick, whatever rounding has done to their times.
const SAME_TIME_S: f64 = 1e-3;

/// How the prims of a run moved, for [`Scene::save_layer`](crate::Scene::save_layer).
///
/// All but the latest samples wait in a temporary file. If that cannot be written, recording stops,
/// and saving the layer fails with the reason.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Recording {
    pub(super) spool: Spool,
    pub(super) failure: Option<io::Error>,
}

impl Recording {
    /// The samples of all the prims together.
    pub fn sample_count(&self) -> usize {
        self.spool.sample_count()
    }

    /// Whether the prim at `path` has any sample.
    pub fn contains(&self, path: &str) -> bool {
        self.spool.contains(path)
    }

    /// Notes a prim's transform to the site frame, at a world time no earlier than its last.
    ///
    /// A second sample at one time replaces the first, and a rest takes two however long it lasts.
    pub fn add(&mut self, path: &str, world_s: f64, transform: DAffine3) {
        match self.spool.latest_mut(path) {
            [.., last] if world_s - last.0 < SAME_TIME_S => last.1 = transform,
            [.., before, last] if before.1 == transform && last.1 == transform => last.0 = world_s,
            _ if self.failure.is_none() => self.failure = self.spool.push(path, (world_s, transform)).err(),
            _ => {}
        }
    }

    /// Drops every other sample, but for the ends of each track and of its rests.
    pub fn thin(&mut self) {
        let whole = std::mem::take(&mut self.spool);
        let thin_track = |path: &str| {
            let mut samples = whole.read(path);
            let (mut before, mut current, mut is_odd) = (None, samples.next()?, false);
            while let Some(sample) = current {
                let after = samples.next()?;
                if !is_odd || before == Some(sample.1) || after.is_none_or(|after| after.1 == sample.1) {
                    self.spool.push(path, sample)?;
                }
                (before, current, is_odd) = (Some(sample.1), after, !is_odd);
            }
            Ok(())
        };
        if let Err(error) = whole.paths().try_for_each(thin_track) {
            self.failure = Some(error);
        }
    }
}
