//! The graph of a search: all the open pixels, a corridor or a tube of them, or one from each block.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    ground::{Ground, Pixel},
    itinerary::Itinerary,
    model::Model,
};

/// A king's moves and a knight's. No heading is more than 13.3 degrees from one, so a path on them is at most
/// 2.8% longer than a straight line.
#[rustfmt::skip]
pub(super) const MOVES: [[i32; 2]; 16] = [
    [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1],
    [2, 1], [1, 2], [-1, 2], [-2, 1], [-2, -1], [-1, -2], [1, -2], [2, -1],
];

/// A route in a tube may be this many of the light's steps early or late, and this share of its time so far.
const LEEWAY_STEPS: f64 = 3.0;
const LEEWAY_SHARE: f64 = 0.03;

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
    /// For each node of a tube, when a label may be there. Other lattices have none.
    windows_s: Vec<Option<Range<f32>>>,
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
        let mut lattice = Self { stride, open: 0, columns, pixels, moves: Vec::new(), windows_s: Vec::new() };
        for &terminal in &ground.terminals {
            let node = lattice.node_of(ground, terminal);
            lattice.pixels[node as usize] = Some(terminal);
        }
        lattice.joined(ground)
    }

    /// Every open pixel within `reach` columns and rows of a path, at any time.
    pub fn corridor(ground: &Ground, path: &[Pixel], reach: i32) -> Self {
        let ends = path.iter().zip(path.iter().skip(1).chain(path.last()));
        let lines = ends.map(|(from, to)| ([*from, *to], 0.0..0.0));
        Self { windows_s: Vec::new(), ..Self::about(ground, lines, reach) }
    }

    /// The same about a route, but each pixel only at about the times when the route passes it.
    pub fn tube(model: &Model, route: &Itinerary, reach: i32) -> Self {
        let (request, mut here, mut now_s) = (model.request, model.ground.terminals[0], model.start_s);
        let lines = route.0.iter().map(|waypoint| {
            let (from, left_s) = (std::mem::replace(&mut here, waypoint.pixel), now_s);
            now_s += f64::from(model.ground.distance_m(from, here)) / request.speed_mps;
            now_s =
                now_s.max(waypoint.until_s) + waypoint.stop.map_or(0.0, |stop| request.stops[stop].stay_s);
            let leeway_s = LEEWAY_STEPS * model.light.sun.step_s + LEEWAY_SHARE * (now_s - model.start_s);
            ([from, here], (left_s - leeway_s) as f32..(now_s + leeway_s) as f32)
        });
        Self::about(model.ground, lines, reach)
    }

    fn about(ground: &Ground, lines: impl Iterator<Item = ([Pixel; 2], Range<f32>)>, reach: i32) -> Self {
        let mut windows_s: Vec<Option<Range<f32>>> = vec![None; ground.open.len()];
        for ([from, to], Range { start, end }) in lines {
            ground.all_along(from, to, |crossed| {
                let steps =
                    (-reach..=reach).flat_map(|rows| (-reach..=reach).map(move |columns| [columns, rows]));
                let near = steps.filter_map(|step| ground.beside(crossed, step));
                for pixel in near.filter(|pixel| ground.open[*pixel as usize]) {
                    let window_s = windows_s[pixel as usize].get_or_insert(start..end);
                    *window_s = window_s.start.min(start)..window_s.end.max(end);
                }
                true
            });
        }
        let pixels =
            windows_s.iter().zip(0..).map(|(window_s, pixel)| window_s.as_ref().map(|_| pixel)).collect();
        Self { stride: 1, open: 0, columns: ground.grid.width(), pixels, moves: Vec::new(), windows_s }
            .joined(ground)
    }

    /// Whether a label may be at a node at a time.
    #[inline]
    pub fn admits(&self, node: Node, time_s: f64) -> bool {
        let window_s = self.windows_s.get(node as usize).and_then(Option::as_ref);
        window_s.is_none_or(|window_s| window_s.contains(&(time_s as f32)))
    }

    /// How long its nodes are open on average, in a search of so long.
    pub fn open_s(&self, duration_s: f64) -> f64 {
        if self.windows_s.is_empty() {
            return duration_s;
        }
        let lengths_s =
            self.windows_s.iter().flatten().map(|window_s| f64::from(window_s.end - window_s.start));
        duration_s.min(lengths_s.sum::<f64>() / self.open as f64)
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
