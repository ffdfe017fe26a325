//! A rectangle of a raster's pixels.

use std::ops::Range;

/// Some columns and rows of a raster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Window {
    pub fn whole([width, height]: [usize; 2]) -> Self {
        Self { left: 0, top: 0, width, height }
    }

    pub fn spanning(columns: Range<usize>, rows: Range<usize>) -> Self {
        Self { left: columns.start, top: rows.start, width: columns.len(), height: rows.len() }
    }

    /// One cell of a lattice of rectangles that starts at the raster's corner.
    pub fn cell([column, row]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        Self { left: column * width, top: row * height, width, height }
    }

    pub fn columns(self) -> Range<usize> {
        self.left..self.left + self.width
    }

    pub fn rows(self) -> Range<usize> {
        self.top..self.top + self.height
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// Where one of the raster's pixels comes among the window's, by rows.
    #[inline]
    pub fn index(self, column: usize, row: usize) -> usize {
        (row - self.top) * self.width + column - self.left
    }

    /// Whether a pixel coordinate lies among its pixels' centres.
    pub fn holds(self, pixel: glam::DVec2) -> bool {
        let is_among = |span: Range<usize>, at: f64| span.start as f64 <= at && at + 1.0 <= span.end as f64;
        is_among(self.columns(), pixel.x) && is_among(self.rows(), pixel.y)
    }

    /// The pixels that are in both. There may be none.
    pub fn within(self, other: Self) -> Self {
        let shared = |a: Range<usize>, b: Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        Self::spanning(shared(self.columns(), other.columns()), shared(self.rows(), other.rows()))
    }

    /// The window with `margin` more pixels on each side, as far as the first column and row allow.
    pub fn widened(self, margin: usize) -> Self {
        let widen = |span: Range<usize>| span.start.saturating_sub(margin)..span.end + margin;
        Self::spanning(widen(self.columns()), widen(self.rows()))
    }

    /// The least window that covers the same ground in a raster with `factor` times as many pixels each way.
    pub fn scaled(self, factor: glam::DVec2) -> Self {
        let scale = |span: Range<usize>, factor: f64| {
            (span.start as f64 * factor) as usize..(span.end as f64 * factor).ceil() as usize
        };
        Self::spanning(scale(self.columns(), factor.x), scale(self.rows(), factor.y))
    }

    /// The column and row of each [`cell`](Self::cell) of this size that the window touches, by rows.
    pub fn cells(self, [width, height]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
        let touched = |span: Range<usize>, side: usize| span.start / side..span.end.div_ceil(side);
        let (columns, rows) = (touched(self.columns(), width), touched(self.rows(), height));
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    /// Copies the pixels that this window's `values` share with another's.
    pub fn copy_from(self, values: &mut [f32], other: Self, others: &[f32]) {
        let shared = self.within(other);
        for row in shared.rows().filter(|_| shared.width > 0 && !others.is_empty()) {
            values[self.index(shared.left, row)..][..shared.width]
                .copy_from_slice(&others[other.index(shared.left, row)..][..shared.width]);
        }
    }
}
