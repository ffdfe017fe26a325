//! Exact order statistics in a window that slides over a raster.
//!
//! This is Huang's running median, with a bit for each pixel's rank in place of a histogram. Moving the
//! window flips the bits of the pixels that enter and leave, so it costs the perimeter and not the area.

use std::ops::Range;

use super::outline::Span;
use crate::raster::tile::Tile;

/// The pixels of an area that are in the window, in each of `N` layers.
pub(super) struct Window<const N: usize> {
    area: Tile,
    /// Each pixel's place in each layer's order.
    ranks: Vec<[u32; N]>,
    layers: [Ranked; N],
    /// For each row of the area, the indices of the pixels that are in the window.
    held: Vec<Range<usize>>,
    held_rows: Range<usize>,
}

/// A set of ranks, with a cursor that stays near the last answer.
struct Ranked {
    /// The area's values, NaN first and then from least to greatest.
    sorted: Vec<f32>,
    bits: Vec<u64>,
    /// A word of `bits`, and how many bits are set before it.
    cursor: usize,
    before: usize,
}

impl<const N: usize> Window<N> {
    /// An empty window on layers of values, each by rows of the area.
    pub fn new(area: Tile, values: [Vec<f32>; N]) -> Self {
        let mut ranks = vec![[0; N]; area.area()];
        let layers = std::array::from_fn(|layer| {
            let mut order: Vec<(f32, u32)> = values[layer].iter().copied().zip(0..).collect();
            order.sort_unstable_by(|(a, _), (b, _)| b.is_nan().cmp(&a.is_nan()).then(a.total_cmp(b)));
            order.iter().zip(0..).for_each(|((_, index), rank)| ranks[*index as usize][layer] = rank);
            let sorted = order.into_iter().map(|(value, _)| value).collect();
            Ranked { sorted, bits: vec![0; area.area().div_ceil(64)], cursor: 0, before: 0 }
        });
        Self { area, ranks, layers, held: vec![0..0; area.height], held_rows: 0..0 }
    }

    /// Makes the window these spans of consecutive rows, and gives its number of pixels.
    pub fn move_to(&mut self, spans: &[Span]) -> usize {
        let first = spans.first().map_or(0, |(row, _)| row - self.area.top);
        let rows = first..first + spans.len();
        for row in std::mem::replace(&mut self.held_rows, rows.clone()).filter(|row| !rows.contains(row)) {
            self.hold(row, 0..0);
        }
        for (row, columns) in spans {
            let start = self.area.index(columns.start, *row);
            self.hold(row - self.area.top, start..start + columns.len());
        }
        spans.iter().map(|(_, columns)| columns.len()).sum()
    }

    fn hold(&mut self, row: usize, new: Range<usize>) {
        let old = std::mem::replace(&mut self.held[row], new.clone());
        for (one, other, enters) in [(&old, &new, false), (&new, &old, true)] {
            for index in (one.start..one.end.min(other.start)).chain(one.start.max(other.end)..one.end) {
                self.layers
                    .iter_mut()
                    .zip(self.ranks[index])
                    .for_each(|(layer, rank)| layer.flip(rank, enters));
            }
        }
    }

    /// A layer's least value in the window but `skipped`, which is fewer than the window holds. NaN is least.
    pub fn lowest_but(&mut self, layer: usize, skipped: usize) -> f32 {
        let Ranked { sorted, bits, cursor, before } = &mut self.layers[layer];
        while *before > skipped {
            *cursor -= 1;
            *before -= bits[*cursor].count_ones() as usize;
        }
        while *before + bits[*cursor].count_ones() as usize <= skipped {
            *before += bits[*cursor].count_ones() as usize;
            *cursor += 1;
        }
        let word = (*before..skipped).fold(bits[*cursor], |word, _| word & (word - 1));
        sorted[64 * *cursor + word.trailing_zeros() as usize]
    }
}

impl Ranked {
    #[inline]
    fn flip(&mut self, rank: u32, enters: bool) {
        let word = rank as usize / 64;
        self.bits[word] ^= 1 << (rank % 64);
        let change = usize::from(word < self.cursor);
        self.before = if enters { self.before + change } else { self.before - change };
    }
}
