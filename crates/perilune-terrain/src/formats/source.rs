//! A band's heights, read a window at a time whatever the format.

use std::panic::{RefUnwindSafe, UnwindSafe};

use glam::DVec2;

use crate::{DemProblem, window::Window};

/// The shape of a band, or of one of its overviews.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: [usize; 2],
    /// The columns and rows that must be decoded to get any one of them.
    pub chunk: [usize; 2],
}

impl Layout {
    /// How many pixels of `full` one of these spans, across and down.
    pub fn stride(self, full: Self) -> DVec2 {
        DVec2::new(full.size[0] as f64 / self.size[0] as f64, full.size[1] as f64 / self.size[1] as f64)
    }
}

/// A tile or a strip that does not decode.
#[derive(Clone, Debug)]
pub(crate) struct Damage {
    /// Names the tile and the cause, as in "its tile 7 (...) is corrupt (...)".
    pub text: String,
}

impl Damage {
    pub fn problem(&self) -> DemProblem {
        DemProblem::Damaged(format!("{}; download or export it again", self.text))
    }
}

/// The heights in a window.
#[derive(Default)]
pub(crate) struct Pixels {
    /// By rows, with NaN for nodata and damage. It is empty if the file stores nothing there.
    pub values: Vec<f32>,
    pub damage: Vec<Damage>,
    /// How many were made NaN for lying outside the range that the file calls valid.
    pub invalid: usize,
}

impl Pixels {
    /// Gives every pixel of the window a value, which is NaN if it had none.
    pub fn allocate(&mut self, window: Window) -> Result<&mut [f32], DemProblem> {
        (self.values.try_reserve_exact(window.area() - self.values.len()))
            .map_err(|_| DemProblem::Size { width: window.width, height: window.height })?;
        self.values.resize(window.area(), f32::NAN);
        Ok(&mut self.values)
    }
}

/// One band of an open file. Its values are in the file's unit, and radii have the Moon's taken off.
pub(crate) trait Source: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The band itself, and then its overviews, finest first.
    fn layouts(&self) -> Vec<Layout>;

    /// Reads a window that lies within one of the [`layouts`](Self::layouts).
    fn read(&self, image: usize, window: Window) -> Result<Pixels, DemProblem>;

    /// Text that changes whenever the values do.
    fn version(&self) -> String;
}
