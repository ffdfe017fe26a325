//! A model at one resolution, read a window at a time.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use crate::{
    DemProblem, Grid, MAX_PIXELS,
    formats::{Band, Pixels, Source},
    window::Window,
};

/// Each level's pixels are this many times as wide as the last one's.
pub(super) const FACTOR: usize = 4;
/// One thread decodes at least this many columns and rows at a time.
const PIECE: [usize; 2] = [4096, 256];

/// Hears the share of the work that is done, and says whether to go on.
pub(crate) type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// A band, one of its overviews, or the means of squares of either's pixels.
#[derive(Clone)]
pub(crate) struct Level {
    pub grid: Grid,
    source: Arc<dyn Source>,
    image: usize,
    /// The side of those squares. It is 1 where the file stores this level.
    reduction: usize,
}

impl Level {
    pub fn of(band: Band) -> Self {
        Self { grid: band.grid, source: band.source.into(), image: 0, reduction: 1 }
    }

    /// Whether reading it means reading a finer level.
    pub(super) fn is_reduced(&self) -> bool {
        self.reduction > 1
    }

    /// Text that changes whenever its values do.
    pub(super) fn version(&self) -> String {
        format!("{} {} {} {:?}", self.source.version(), self.image, self.reduction, self.grid.corner_to_map)
    }

    /// The next level, which is one of the file's overviews if it has one of about the right size.
    pub(super) fn coarser(&self) -> Result<Self, DemProblem> {
        let layouts = self.source.layouts();
        let own = layouts[self.image];
        let fits = |image: &usize| (layouts[*image].stride(own).x / FACTOR as f64 - 1.0).abs() < 0.3;
        let overview = (self.image + 1..layouts.len()).find(fits).filter(|_| !self.is_reduced());
        let (size, stride) = match overview {
            Some(image) => (layouts[image].size, layouts[image].stride(own)),
            None => {
                let size = [self.grid.width(), self.grid.height()].map(|side| side.div_ceil(FACTOR).max(2));
                (size, DVec2::splat(FACTOR as f64))
            }
        };
        let corner_to_map = self.grid.corner_to_map * DAffine2::from_scale(stride);
        Ok(Self {
            grid: Grid::new(size[0], size[1], self.grid.keys.clone(), corner_to_map)?,
            source: self.source.clone(),
            image: overview.unwrap_or(self.image),
            reduction: if overview.is_some() { 1 } else { self.reduction * FACTOR },
        })
    }

    /// The columns and rows that are best read together, since they share the file's tiles or strips.
    pub(super) fn piece(&self) -> [usize; 2] {
        let chunk = self.source.layouts()[self.image].chunk;
        [0, 1].map(|axis| PIECE[axis].next_multiple_of(chunk[axis]).div_ceil(self.reduction))
    }

    /// Reads a window on all threads. It has no values if the file stores nothing there.
    pub fn read(&self, window: Window, progress: Progress<'_>) -> Result<Pixels, DemProblem> {
        if window.area() > MAX_PIXELS {
            return Err(DemProblem::Size { width: window.width, height: window.height });
        }
        let (piece, done, mut all) = (self.piece(), AtomicUsize::new(0), Pixels::default());
        let parts = window.cells(piece).map(|cell| Window::cell(cell, piece).within(window));
        let parts: Vec<Window> = parts.filter(|part| part.area() > 0).collect();
        let read = |part: &Window| {
            let share = done.fetch_add(1, Ordering::Relaxed) as f64 / parts.len() as f64;
            if progress(share) { self.read_part(*part) } else { Err(DemProblem::stopped()) }
        };
        for batch in parts.chunks(2 * rayon::current_num_threads()) {
            let found: Vec<_> = batch.par_iter().map(read).collect();
            for (part, pixels) in batch.iter().zip(found) {
                let pixels = pixels?;
                if !pixels.values.is_empty() {
                    window.copy_from(all.allocate(window)?, *part, &pixels.values);
                }
                all.invalid += pixels.invalid;
                all.damage.extend(pixels.damage);
            }
        }
        Ok(all)
    }

    fn read_part(&self, part: Window) -> Result<Pixels, DemProblem> {
        let (side, size) = (self.reduction, self.source.layouts()[self.image].size);
        let stored = part.scaled(DVec2::splat(side as f64)).within(Window::whole(size));
        let mut pixels =
            if stored.area() > 0 { self.source.read(self.image, stored)? } else { Pixels::default() };
        if side > 1 && !pixels.values.is_empty() {
            let mut sums = vec![(0.0_f64, 0_u32); part.area()];
            for (row, line) in pixels.values.chunks(stored.width).enumerate() {
                for ((sum, count), run) in sums[row / side * part.width..].iter_mut().zip(line.chunks(side)) {
                    for value in run.iter().filter(|value| !value.is_nan()) {
                        (*sum, *count) = (*sum + f64::from(*value), *count + 1);
                    }
                }
            }
            pixels.values = sums.into_iter().map(|(sum, count)| (sum / f64::from(count)) as f32).collect();
        }
        Ok(pixels)
    }
}
