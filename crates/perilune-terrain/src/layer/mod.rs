//! The stack of elevation models over a base, and the ground that they make together.

mod holes;
mod rim;
mod stack;

use glam::{DVec2, DVec3};
use perilune_frames::MOON_RADIUS_M;

pub(crate) use stack::{Sample, Stack};

use crate::{Dem, GroundSource, ceiling::Ceiling, dem::Interpolation, global};
use rim::Rim;

/// The taper spans at least this many pixels of the coarser ground,
const TAPER_PIXELS: f64 = 4.0;
/// and at least this many times the largest disagreement, so that it adds about 2% of slope.
const TAPER_PER_RESIDUAL: f64 = 50.0;
/// Outside a model, the stated resolution coarsens by this much for each metre.
const COARSENING: f64 = 0.5;

/// A model, and how the coarser ground beneath is bent to meet it.
#[derive(Debug)]
pub(crate) struct Layer {
    pub dem: Dem,
    ceiling: Ceiling,
    rim: Rim,
    /// The greatest height difference from the coarser ground along its edges and holes.
    pub largest_residual_m: f64,
    pub taper_m: f64,
    has_gaps: bool,
    centre: DVec3,
    /// It changes nothing farther from `centre` than this chord of the unit sphere.
    reach: f64,
}

impl Layer {
    pub fn new(mut dem: Dem, below: Stack<'_>) -> Self {
        let mut gap = Gap::default();
        let hole_edges = holes::edge_residuals(&dem, below, &mut gap);
        Rim::survey(&dem, below, &mut gap);
        let pixel_m = dem.grid().pixel_m();
        let taper_m =
            (TAPER_PIXELS * gap.coarse_pixel_m.max(pixel_m)).max(TAPER_PER_RESIDUAL * gap.largest_m);
        if let Some(residuals) = hole_edges {
            holes::fill(&mut dem, residuals, below, taper_m);
        }
        let grid = dem.grid();
        let centre = grid.up_at(grid.last_pixel() / 2.0).unwrap_or(DVec3::Z);
        let chords =
            rim::perimeter(grid).map(|pixel| grid.up_at(pixel).map_or(2.0, |up| up.distance(centre)));
        let extent = if grid.period.is_some() { 2.0 } else { chords.fold(0.0, f64::max) };
        Self {
            ceiling: Ceiling::new(&dem),
            rim: Rim::new(&dem, below),
            largest_residual_m: gap.largest_m,
            taper_m,
            has_gaps: dem.heights().iter().any(|height| height.is_nan()),
            centre,
            reach: extent + (taper_m.max(global::PIXEL_M / COARSENING) + pixel_m) / MOON_RADIUS_M,
            dem,
        }
    }

    /// The ground along a unit vector, given everything coarser.
    #[inline]
    pub fn sample(&self, up: DVec3, below: Stack<'_>) -> Sample {
        let near = up.distance_squared(self.centre) <= self.reach * self.reach;
        let Some(pixel) = near.then(|| self.dem.grid().pixel_at(up)).flatten() else {
            return below.sample(up);
        };
        let height_m = self.dem.height_at(pixel, below.interpolation);
        if height_m.is_nan() {
            return self.sample_outside(up, pixel, below);
        }
        Sample {
            height_m,
            source: if self.dem.is_filled(pixel) { GroundSource::Tapered } else { GroundSource::Dem },
            lattice: below.layers.len() + 1,
            pixel,
            resolution_m: self.dem.grid().pixel_m(),
        }
    }

    fn sample_outside(&self, up: DVec3, pixel: DVec2, below: Stack<'_>) -> Sample {
        let mut sample = below.sample(up);
        let (grid, edge) = (self.dem.grid(), self.dem.clamp(pixel));
        let Some(edge_up) = grid.up_at(edge) else { return sample };
        let distance_m = up.distance(edge_up) * MOON_RADIUS_M;
        sample.resolution_m = sample.resolution_m.min(grid.pixel_m() + COARSENING * distance_m);
        if distance_m >= self.taper_m || sample.height_m.is_nan() || edge == pixel {
            return sample;
        }
        let distance_px = distance_m / grid.pixel_m();
        let mut residual_m = self.rim.mean_residual_m(edge, distance_px);
        if distance_px < 1.0 {
            // The rim is tabled at pixel centres, and the coarser ground may bend between them.
            let exact_m = self.dem.height_at(edge, below.interpolation) - below.sample(edge_up).height_m;
            if !exact_m.is_nan() {
                residual_m = exact_m + (residual_m - exact_m) * distance_px;
            }
        }
        sample.height_m += residual_m * fade(distance_m / self.taper_m);
        sample.source = GroundSource::Tapered;
        sample
    }

    /// No ground within `radius_rad` of a unit vector is higher.
    pub fn ceiling_m(&self, up: DVec3, radius_rad: f64, below: Stack<'_>) -> f64 {
        if up.distance(self.centre) > self.reach + radius_rad {
            return below.ceiling_m(up, radius_rad);
        }
        let [low, high] = self.dem.grid().cap_box(up, radius_rad);
        let own_m =
            || self.ceiling.over([low, high]) + headroom_m(self.dem.grid().pixel_m(), below.interpolation);
        let (inner_low, inner_high) = (self.dem.clamp(low), self.dem.clamp(high));
        if [inner_low, inner_high] == [low, high] && !self.has_gaps {
            return own_m();
        }
        let around_m = below.ceiling_m(up, radius_rad) + self.rim.range_m.1;
        let misses = inner_low.cmpgt(high).any() || inner_high.cmplt(low).any();
        if misses { around_m } else { around_m.max(own_m()) }
    }

    /// The range of heights, given that of the ground beneath.
    pub fn height_range_m(&self, (lowest_m, highest_m): (f64, f64)) -> (f64, f64) {
        let around = (lowest_m + self.rim.range_m.0, highest_m + self.rim.range_m.1);
        let (lowest, highest) = crate::dem::range(self.dem.heights());
        (around.0.min(lowest), around.1.max(highest))
    }
}

/// How far synthetic detail, which comes with the bicubic surface, can rise above a model's pixels.
pub(crate) fn headroom_m(pixel_m: f64, interpolation: Interpolation) -> f64 {
    match interpolation {
        Interpolation::Bilinear => 0.0,
        Interpolation::Bicubic => 0.1 * pixel_m + 2.0,
    }
}

/// How much a model disagrees with the ground beneath its edges.
#[derive(Default)]
struct Gap {
    largest_m: f64,
    coarse_pixel_m: f64,
}

impl Gap {
    /// The model's height above the coarser ground at a pixel, where both exist.
    fn measure(&mut self, dem: &Dem, pixel: DVec2, below: Stack<'_>) -> Option<f64> {
        let height_m = dem.height_at(pixel, Interpolation::Bilinear);
        let coarse = below.sample(dem.grid().up_at(pixel)?);
        let residual_m = Some(height_m - coarse.height_m).filter(|residual| !residual.is_nan())?;
        self.largest_m = self.largest_m.max(residual_m.abs());
        if coarse.lattice > 0 || below.base == crate::Base::Global {
            self.coarse_pixel_m = self.coarse_pixel_m.max(coarse.resolution_m);
        }
        Some(residual_m)
    }
}

/// From 1 at the edge to 0 at the taper's end, level at both.
fn fade(share: f64) -> f64 {
    let share = share.min(1.0);
    1.0 - share * share * (3.0 - 2.0 * share)
}
