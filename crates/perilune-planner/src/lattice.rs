//! The graph of a search: all the open pixels, a corridor of them, or one from each block.

use rayon::prelude::*;

use super::ground::{Ground, Pixel};

/// A king's moves and a knight's. No heading is more than 13.3 degrees from one, so a path on them is at most
/// 2.8% longer than a straight line.
#[rustfmt::skip]
pub(super) const MOVES: [[i32; 2]; 16] = [
    [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1],
    [2, 1], [1, 2], [-1, 2], [-2, 1], [-2, -1], [-1, -2], [1, -2], [2, -1],
];

/// A block's index, by rows.
pub(super) type Node = u32;

pub(super) struct Lattice {
    /// The side of a block, in pixels.
    pub stride: usize,
    /// How many blocks have a pixel to stand on.
    pub open: usize,
    columns: usize,
    /// The pixel that stands for each block.
    pixels: Vec<Option<Pixel>>,
    /// For each block, a bit for each of the moves that are clear.
    moves: Vec<u16>,
}

impl Lattice {
    /// Each block stands on a stop, or else on its open pixel nearest to its middle.
    pub fn coarse(ground: &Ground, stride: usize) -> Self {
        let (width, height) = (ground.grid.width(), ground.grid.height());
        let columns = width.div_ceil(stride);
        let mut within: Vec<_> = (0..stride * stride).map(|index| (index % stride, index / stride)).collect();
        within
            .sort_by_key(|(x, y)| (2 * x + 1).abs_diff(stride).pow(2) + (2 * y + 1).abs_diff(stride).pow(2));
        let standing = |node: usize| {
            let inside =
                within.iter().map(|(x, y)| (node % columns * stride + x, node / columns * stride + y));
            let mut pixels =
                inside.filter(|&(x, y)| x < width && y < height).map(|(x, y)| ground.pixel(x, y));
            pixels.find(|pixel| ground.open[*pixel as usize])
        };
        let pixels = (0..columns * height.div_ceil(stride)).into_par_iter().map(standing).collect();
        let mut lattice = Self { stride, open: 0, columns, pixels, moves: Vec::new() };
        for &terminal in &ground.terminals {
            let node = lattice.node_of(ground, terminal);
            lattice.pixels[node as usize] = Some(terminal);
        }
        lattice.joined(ground)
    }

    /// Every open pixel within `reach` columns and rows of some paths.
    pub fn corridor(ground: &Ground, paths: &[&[Pixel]], reach: i32) -> Self {
        let mut pixels = vec![None; ground.open.len()];
        for (from, to) in
            paths.iter().flat_map(|path| path.iter().zip(path.iter().skip(1).chain(path.last())))
        {
            ground.all_along(*from, *to, |crossed| {
                let steps =
                    (-reach..=reach).flat_map(|rows| (-reach..=reach).map(move |columns| [columns, rows]));
                for near in steps.filter_map(|step| ground.beside(crossed, step)) {
                    pixels[near as usize] = ground.open[near as usize].then_some(near);
                }
                true
            });
        }
        Self { stride: 1, open: 0, columns: ground.grid.width(), pixels, moves: Vec::new() }.joined(ground)
    }

    fn joined(self, ground: &Ground) -> Self {
        let clear_moves = |(node, from): (usize, &Option<Pixel>)| {
            let Some(from) = *from else { return 0 };
            let is_clear = |step: [i32; 2]| {
                let column = (node % self.columns)
                    .checked_add_signed(step[0] as isize)
                    .filter(|column| *column < self.columns)?;
                let row = (node / self.columns).checked_add_signed(step[1] as isize)?;
                Some(ground.is_clear(from, (*self.pixels.get(row * self.columns + column)?)?))
            };
            MOVES.iter().enumerate().map(|(bit, step)| u16::from(is_clear(*step) == Some(true)) << bit).sum()
        };
        let moves = self.pixels.par_iter().enumerate().map(clear_moves).collect();
        Self { moves, open: self.pixels.iter().flatten().count(), ..self }
    }

    pub fn nodes(&self) -> usize {
        self.pixels.len()
    }

    pub fn node_of(&self, ground: &Ground, pixel: Pixel) -> Node {
        let [column, row] = ground.column_and_row(pixel).map(|at| at as usize / self.stride);
        (row * self.columns + column) as Node
    }

    /// The pixel that an open node stands on.
    pub fn pixel(&self, node: Node) -> Pixel {
        self.pixels[node as usize].unwrap_or_default()
    }

    pub fn neighbours(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        let (bits, columns) = (self.moves[node as usize], self.columns as i32);
        let clear = MOVES.iter().enumerate().filter(move |(bit, _)| bits >> bit & 1 == 1);
        clear.map(move |(_, step)| node.wrapping_add_signed(step[1] * columns + step[0]))
    }
}
