//! What a tile's pixels see at one epoch.

use glam::DVec3;
use perilune_terrain::Grid;

use super::{
    Almanac, QUANTUM_DEG, Skylines, TILT_DEG,
    exposure::{STRIPS, strips},
    patches,
    track::Pass,
};
use crate::raster::{
    simd::{higher, lower, vectorised},
    tile::{Plane, Tile, coordinate},
};

/// A tile's skylines, made ready to be read epoch by epoch.
pub(in crate::raster) struct Moments<'a> {
    skylines: &'a Skylines,
    almanac: &'a Almanac,
    tile: Tile,
    patches: Vec<(Tile, Plane)>,
    /// How far each pixel's horizon tilts from its patch's, to the right and forward.
    tilts_deg: [Vec<f32>; 2],
    strips: [(f32, f64); STRIPS],
}

impl<'a> Moments<'a> {
    /// `skylines` are those that were cast for `tile`.
    pub fn new(skylines: &'a Skylines, almanac: &'a Almanac, grid: &Grid, tile: Tile) -> Self {
        let (patches, mut tilts_deg) =
            (patches(grid, tile), [vec![0.0; tile.area()], vec![0.0; tile.area()]]);
        for (patch, plane) in &patches {
            for (column, row) in patch.pixels() {
                let up = grid.up_at(coordinate(column, row)).unwrap_or(DVec3::ZERO);
                for (tilts_deg, axis) in tilts_deg.iter_mut().zip([plane.right, plane.forward]) {
                    tilts_deg[tile.index(column, row)] = up.dot(axis).to_degrees() as f32;
                }
            }
        }
        Self { skylines, almanac, tile, patches, tilts_deg, strips: strips() }
    }

    /// The visible share of the Sun's disc and of the Earth's at each of the tile's pixels, by rows.
    pub fn visible(&self, epoch: usize) -> [Vec<f32>; 2] {
        [0, 1].map(|body| {
            let mut shares = vec![0.0; self.tile.area()];
            for (patch, plane) in &self.patches {
                let pass = self.almanac.pass(epoch, body, *plane, self.skylines.ranges_deg.len());
                self.strips.iter().for_each(|strip| self.add_strip(*patch, pass, *strip, &mut shares));
            }
            shares
        })
    }

    /// Adds what shows above the skyline of one upright strip of the disc, as the means count it too.
    fn add_strip(&self, patch: Tile, pass: Pass, (across, half_height): (f32, f64), shares: &mut [f32]) {
        let (Skylines { quanta, ranges_deg }, area) = (self.skylines, self.tile.area());
        let azimuth = pass.azimuth_of_strip(across, ranges_deg.len());
        let (steps, share) =
            ([0, 1].map(|next| (azimuth as usize + next) % ranges_deg.len()), azimuth.fract());
        let half_deg = half_height as f32 * pass.radius_deg;
        let (top_deg, weight) = (pass.elevation_deg + half_deg, pass.unocculted / STRIPS as f32);
        if steps.iter().all(|step| top_deg < ranges_deg[*step][0] - TILT_DEG) {
            return;
        }
        let (sin, cos) = (azimuth * std::f32::consts::TAU / ranges_deg.len() as f32).sin_cos();
        for row in patch.top..patch.top + patch.height {
            let (start, count) = (self.tile.index(patch.left, row), patch.width);
            let [before, after] = steps.map(|step| &quanta[step * area + start..][..count]);
            let [right_deg, forward_deg] =
                self.tilts_deg.each_ref().map(|tilts_deg| &tilts_deg[start..][..count]);
            let shares = &mut shares[start..][..count];
            vectorised(
                #[inline(always)]
                || {
                    for pixel in 0..count {
                        let (before, after) = (f32::from(before[pixel]), f32::from(after[pixel]));
                        let ridge_deg = (before + (after - before) * share) * QUANTUM_DEG
                            - right_deg[pixel] * sin
                            - forward_deg[pixel] * cos;
                        shares[pixel] +=
                            weight * lower(1.0, higher(0.0, (top_deg - ridge_deg) * (0.5 / half_deg)));
                    }
                },
            );
        }
    }
}
