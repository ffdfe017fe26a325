//! Rectangles of a raster, each small enough to be flat on a plane of its own.

use glam::{DMat2, DVec2, DVec3};
use perilune_frames::MOON_RADIUS_M;
use perilune_terrain::Grid;

/// A tile's pixels may differ by this share in size or direction from those at its middle.
const DISTORTION: f64 = 0.004;
/// A smaller tile costs more to sweep than its rays do.
const SMALLEST_SIDE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tile {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Tile {
    /// Covers a grid with tiles of at most `side` pixels, smaller where its projection bends.
    pub fn cover(grid: &Grid, side: usize) -> Vec<Self> {
        let whole = Self { left: 0, top: 0, width: grid.width(), height: grid.height() };
        let (mut waiting, mut tiles) = (whole.split(side), Vec::new());
        while let Some(tile) = waiting.pop() {
            let longer = tile.width.max(tile.height);
            if longer < 2 * SMALLEST_SIDE || tile.flat_plane(grid).is_some() {
                tiles.push(tile);
            } else {
                waiting.extend(tile.split(longer.div_ceil(2)));
            }
        }
        tiles
    }

    /// Nearly equal parts of at most `side` pixels a side.
    pub fn split(self, side: usize) -> Vec<Self> {
        let cuts = |start: usize, length: usize| {
            let count = length.div_ceil(side.max(1));
            (0..count).map(move |index| {
                (start + length * index / count, length * (index + 1) / count - length * index / count)
            })
        };
        let row = |(top, height)| {
            cuts(self.left, self.width).map(move |(left, width)| Self { left, top, width, height })
        };
        cuts(self.top, self.height).flat_map(row).collect()
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// The column and row of each pixel, by rows.
    pub fn pixels(self) -> impl Iterator<Item = (usize, usize)> {
        (self.top..self.top + self.height)
            .flat_map(move |row| (self.left..self.left + self.width).map(move |column| (column, row)))
    }

    /// Where one of the raster's pixels comes among [`pixels`](Self::pixels).
    pub fn index(self, column: usize, row: usize) -> usize {
        (row - self.top) * self.width + column - self.left
    }

    pub fn corner(self) -> DVec2 {
        coordinate(self.left, self.top)
    }

    pub fn middle(self) -> DVec2 {
        self.corner() + coordinate(self.width - 1, self.height - 1) / 2.0
    }

    /// The plane at its middle, if its pixels and their near neighbours form a regular lattice there.
    pub fn flat_plane(self, grid: &Grid) -> Option<Plane> {
        let plane = Plane::at(grid, self.middle())?;
        let half = coordinate(self.width, self.height) / 2.0 + SMALLEST_SIDE as f64 / 2.0;
        let to_pixels = plane.lattice_m.inverse();
        for corner in [half, -half, half.with_x(-half.x), half.with_y(-half.y)] {
            let at = |step: DVec2| Some(plane.project(grid.up_at(self.middle() + corner + step)?));
            let here = at(DVec2::ZERO)?;
            let stretch = (here.length() / (2.0 * MOON_RADIUS_M)).powi(2);
            for step in [DVec2::X, DVec2::Y] {
                if (to_pixels * (at(step)? - here)).distance(step) + stretch > DISTORTION {
                    return None;
                }
            }
        }
        Some(plane)
    }
}

pub(super) fn coordinate(column: usize, row: usize) -> DVec2 {
    DVec2::new(column as f64, row as f64)
}

/// A stereographic plane in metres, with y towards the raster's first row. Great circles through
/// its centre are straight, and those that pass nearby almost so.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub right: DVec3,
    pub forward: DVec3,
    pub up: DVec3,
    /// From steps in columns and rows to the plane.
    pub lattice_m: DMat2,
}

impl Plane {
    pub fn at(grid: &Grid, pixel: DVec2) -> Option<Self> {
        let up = grid.up_at(pixel)?;
        // A row of pixels on a pole has no side beyond it.
        let inward = (coordinate(grid.width(), grid.height()) / 2.0 - pixel).signum() * 0.1;
        let sides = grid.pixel_sides_m(pixel).or_else(|| grid.pixel_sides_m(pixel + inward))?;
        let forward = (-sides[1]).reject_from_normalized(up).try_normalize()?;
        let right = forward.cross(up);
        let [across, down] = sides.map(|side| DVec2::new(side.dot(right), side.dot(forward)));
        Some(Self { right, forward, up, lattice_m: DMat2::from_cols(across, down) })
    }

    /// The same axes, carried to a place nearby.
    pub fn carried_to(self, up: DVec3) -> Self {
        let forward = self.forward - (self.up + up) * (self.forward.dot(up) / (1.0 + self.up.dot(up)));
        Self { right: forward.cross(up), forward, up, ..self }
    }

    pub fn project(&self, up: DVec3) -> DVec2 {
        DVec2::new(up.dot(self.right), up.dot(self.forward)) * (2.0 * MOON_RADIUS_M / (1.0 + up.dot(self.up)))
    }

    pub fn unproject(&self, point_m: DVec2) -> DVec3 {
        let half = point_m / (2.0 * MOON_RADIUS_M);
        let squared = half.length_squared();
        (self.up * (1.0 - squared) + (self.right * half.x + self.forward * half.y) * 2.0) / (1.0 + squared)
    }
}
