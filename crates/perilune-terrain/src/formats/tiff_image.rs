//! One image of a TIFF: where its tiles or strips lie, and the samples in any window of it.

use std::{ops::Range, sync::Arc};

use super::{
    ByteSource, Damage, Layout, Pixels,
    codec::{Coding, Samples},
};
use crate::{DemProblem, MAX_PIXELS, window::Window};

pub(super) struct TiffImage {
    pub bytes: Arc<dyn ByteSource>,
    /// How a message places one of its tiles, as in " of its mask". It is empty for the first image.
    pub title: String,
    pub size: [usize; 2],
    pub chunk: [usize; 2],
    pub is_tiled: bool,
    pub bands: usize,
    pub coding: Coding,
    /// Each chunk's place in the file: by rows, and band after band if those lie apart.
    pub chunks: Vec<Range<u64>>,
}

/// A run of bytes that decodes on its own.
struct Piece {
    number: usize,
    /// Its pixels, which may pass the image's edge.
    window: Window,
    /// It is empty where a sparse file leaves out a chunk of nodata.
    bytes: Range<u64>,
}

impl TiffImage {
    /// Checks that every chunk lies within the file, and is small enough to decode.
    pub fn checked(mut self) -> Result<Self, DemProblem> {
        let [width, height] = self.chunk;
        if self.is_tiled && width > self.size[0].max(1 << 14) {
            return Err(DemProblem::damaged(format!("its tiles are {width} pixels wide")));
        }
        let row_bytes = self.coding.row_bytes(width) as u64;
        if self.is_read_by_rows() {
            let strips = self.size[1].div_ceil(height);
            for (number, bytes) in self.chunks.iter_mut().enumerate().filter(|(_, bytes)| !bytes.is_empty()) {
                let rows = height.min(self.size[1] - number % strips * height);
                bytes.end = bytes.start.saturating_add(row_bytes.saturating_mul(rows as u64));
            }
        } else if row_bytes.saturating_mul(height.min(self.size[1]) as u64) > 8 * MAX_PIXELS as u64 {
            return Err(DemProblem::Size { width: self.size[0], height: self.size[1] });
        }
        let (found, needed) =
            (self.bytes.length(), self.chunks.iter().map(|bytes| bytes.end).max().unwrap_or(0));
        if needed > found { Err(DemProblem::Truncated { found, needed }) } else { Ok(self) }
    }

    /// Uncompressed strips are read a run of pixels at a time, since one strip may be the whole raster.
    fn is_read_by_rows(&self) -> bool {
        !self.is_tiled && self.coding.is_plain()
    }

    pub fn layout(&self) -> Layout {
        Layout { size: self.size, chunk: if self.is_read_by_rows() { [1, 1] } else { self.chunk } }
    }

    fn pieces(&self, band: usize, window: Window) -> impl Iterator<Item = Piece> {
        let [across, down] = [0, 1].map(|axis| self.size[axis].div_ceil(self.chunk[axis]));
        let first = if self.coding.interleaved < self.bands { band * across * down } else { 0 };
        let by_rows = self.is_read_by_rows();
        window.cells(if by_rows { [self.size[0], 1] } else { self.chunk }).map(move |[column, row]| {
            let number = first + if by_rows { row / self.chunk[1] } else { row * across + column };
            let bytes = self.chunks.get(number).cloned().unwrap_or_default();
            if !by_rows {
                return Piece { number, window: Window::cell([column, row], self.chunk), bytes };
            }
            let [start, end] = [window.left, window.columns().end]
                .map(|column| self.coding.row_bytes(row % self.chunk[1] * self.size[0] + column) as u64);
            let bytes = if bytes.is_empty() { bytes } else { bytes.start + start..bytes.start + end };
            Piece { number, window: Window { top: row, height: 1, ..window }, bytes }
        })
    }

    /// Calls `update` with each of the window's `pixels` and a band's sample there. Those of a chunk that
    /// is left out or corrupt become NaN.
    pub fn read(
        &self,
        band: usize,
        window: Window,
        pixels: &mut Pixels,
        update: impl Fn(&mut f32, f64),
    ) -> Result<(), DemProblem> {
        for piece in self.pieces(band, window) {
            let shared = piece.window.within(window);
            let samples = self.decode(&piece, band)?.unwrap_or_else(|damage| {
                pixels.damage.push(damage);
                None
            });
            if samples.is_none() && pixels.values.is_empty() {
                continue;
            }
            let values = pixels.allocate(window)?;
            for row in shared.rows() {
                let line = &mut values[window.index(shared.left, row)..][..shared.width];
                match &samples {
                    Some(samples) => {
                        samples.update(
                            [shared.left - piece.window.left, row - piece.window.top],
                            line,
                            &update,
                        );
                    }
                    None => line.fill(f32::NAN),
                }
            }
        }
        Ok(())
    }

    /// Makes NaN each of the window's `pixels` at which a band of this image is zero.
    pub fn mask(&self, band: usize, window: Window, pixels: &mut Pixels) -> Result<(), DemProblem> {
        if pixels.values.is_empty() {
            return Ok(());
        }
        self.read(band, window, pixels, |value, mask| {
            if mask == 0.0 || mask.is_nan() {
                *value = f32::NAN;
            }
        })
    }

    /// The outer error is the file's, and the inner one this piece's alone.
    fn decode(&self, piece: &Piece, band: usize) -> Result<Result<Option<Samples>, Damage>, DemProblem> {
        if piece.bytes.is_empty() {
            return Ok(Ok(None));
        }
        let mut stored = vec![0; (piece.bytes.end - piece.bytes.start) as usize];
        self.bytes.read_at(piece.bytes.start, &mut stored).map_err(DemProblem::Unreadable)?;
        let (window, size) =
            (piece.window.within(Window::whole(self.size)), [piece.window.width, piece.window.height]);
        let samples = self.coding.decode(stored, size, window.height, band % self.coding.interleaved);
        Ok(samples.map(Some).map_err(|cause| {
            let (kind, number, title) =
                (if self.is_tiled { "tile" } else { "strip" }, piece.number, &self.title);
            let (right, bottom) = (window.columns().end - 1, window.rows().end - 1);
            let place = format!("columns {} to {right}, rows {} to {bottom}", window.left, window.top);
            Damage { text: format!("{kind} {number}{title} ({place}) is corrupt or truncated ({cause})") }
        }))
    }
}
