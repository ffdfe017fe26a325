//! A site judged by all the ground that a lander may come down on, and not by one pixel.

mod outline;
mod window;

use std::sync::{Mutex, PoisonError};

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_terrain::Grid;
use rayon::prelude::*;

pub(super) use self::outline::Outline;
use self::window::Window;
use super::{MapKind, Maps, Progress, RasterError, Site, job::Tally, tile::Tile};
use crate::Ellipse;

/// The maps that sites are limited and ranked by.
pub(super) const RANKED_BY: [MapKind; 4] =
    [MapKind::SunMean, MapKind::EarthMean, MapKind::LongestDark, MapKind::Slope];
/// The maps whose figures over the footprint are listed for each site.
const LISTED: [MapKind; 8] = [
    MapKind::SunMean,
    MapKind::EarthMean,
    MapKind::LongestDark,
    MapKind::Slope,
    MapKind::Roughness,
    MapKind::LongestBlackout,
    MapKind::SunAndEarth,
    MapKind::ShadowDistance,
];
/// The work for each pixel grows with the footprint's width.
const WIDEST_RADIUS_PX: f64 = 1000.0;
/// Footprints are judged in square blocks of at least this many pixels a side.
const BLOCK_SIDE: usize = 128;

/// The ground about a site that counts in its rank: the pixels whose centres lie in an ellipse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    ellipse: Ellipse,
    /// How much of the footprint, from its worst pixel on, is passed over.
    tail_percent: f64,
}

/// A footprint, and how it does about every pixel in each map of [`RANKED_BY`].
#[derive(Debug)]
pub(super) struct Judged {
    pub footprint: Footprint,
    pub layers: [Vec<f32>; RANKED_BY.len()],
}

impl Footprint {
    /// A footprint that is as good as its worst pixel.
    pub fn new(ellipse: Ellipse) -> Self {
        Self { ellipse, tail_percent: 0.0 }
    }

    /// Judges light, darkness and the Earth by a percentile of the footprint. It is always the bad tail that
    /// is meant, so 5 and 95 both give the figure that 95% of the pixels match or beat. The slope is still
    /// that of the steepest pixel.
    pub fn at_percentile(self, percent: f64) -> Result<Self, Diagnostic> {
        if !(0.0..=100.0).contains(&percent) {
            let problem = format!("{} is {percent}; it must be from 0 to 100", Setting::Percentile);
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        Ok(Self { tail_percent: (percent.min(100.0 - percent) * 1e6).round() / 1e6, ..self })
    }

    /// The footprint's edge.
    pub fn ellipse(&self) -> Ellipse {
        self.ellipse
    }

    /// Fails if the footprint cannot be used on a grid, and warns if it would hold only one pixel.
    pub fn check(&self, grid: &Grid) -> Result<Option<Diagnostic>, Diagnostic> {
        let (setting, ellipse, pixel_m) = (Setting::Ellipse, self.ellipse, grid.pixel_m());
        let [width_m, height_m] = [grid.width(), grid.height()].map(|side| side as f64 * pixel_m);
        let (major_m, [along_m, across_m]) = (ellipse.semi_major_m(), ellipse.semi_axes_m());
        if 2.0 * major_m > width_m.hypot(height_m) || 2.0 * along_m.min(across_m) > width_m.min(height_m) {
            let problem = format!(
                "{setting} of {ellipse} does not fit on a map of {width_m:.0} by {height_m:.0} m; map a wider DEM"
            );
            return Err(Diagnostic::new(Code::NotCovered, problem));
        }
        if major_m > WIDEST_RADIUS_PX * pixel_m {
            let problem = format!(
                "{setting} of {ellipse} reaches more than the limit of {WIDEST_RADIUS_PX} pixels; map a coarser DEM"
            );
            return Err(Diagnostic::new(Code::Limit, problem));
        }
        Ok((major_m < 0.99 * pixel_m).then(|| {
            let problem = format!(
                "{setting} of {ellipse} is smaller than the map's pixels of {pixel_m:.1} m, so it tells little more than a site's own pixel; map a finer DEM"
            );
            Diagnostic::new(Code::Doubtful, problem)
        }))
    }

    /// How many of a footprint's pixels are worse than the one that it is judged by.
    fn passed_over(&self, kind: MapKind, pixels: usize) -> usize {
        let share = if is_hazard(kind) { 0.0 } else { self.tail_percent / 100.0 };
        ((share * pixels as f64 + 1e-9) as usize).min(pixels.saturating_sub(1))
    }

    /// The figures of each pixel of a block, by rows. They are NaN where the footprint leaves the map.
    fn judge(&self, maps: &Maps, block: Tile) -> Vec<[f32; RANKED_BY.len()]> {
        let outlines: Vec<_> =
            block.pixels().map(|pixel| Outline::new(self.ellipse, maps.grid(), pixel)).collect();
        let Some(area) = outline::bounds(outlines.iter().flatten(), maps.grid()) else {
            return vec![[f32::NAN; RANKED_BY.len()]; block.area()];
        };
        let width = maps.grid().width();
        let merits = RANKED_BY.map(|kind| {
            area.pixels().map(|(column, row)| merit(kind, maps.map(kind)[row * width + column])).collect()
        });
        let (mut window, mut spans) = (Window::new(area, merits), Vec::new());
        let figures = outlines.iter().map(|outline| {
            if !outline.is_some_and(|outline| outline.spans(maps.grid(), &mut spans)) {
                return [f32::NAN; RANKED_BY.len()];
            }
            let pixels = window.move_to(&spans);
            std::array::from_fn(|layer| {
                let kind = RANKED_BY[layer];
                merit(kind, window.lowest_but(layer, self.passed_over(kind, pixels)))
            })
        });
        figures.collect()
    }
}

/// One such pixel can end a mission, so none is passed over.
fn is_hazard(kind: MapKind) -> bool {
    matches!(kind, MapKind::Slope | MapKind::Roughness)
}

fn more_is_better(kind: MapKind) -> bool {
    matches!(kind, MapKind::SunMean | MapKind::EarthMean | MapKind::SunAndEarth)
}

/// Turns a map's value into one of which more is better, and back.
fn merit(kind: MapKind, value: f32) -> f32 {
    if more_is_better(kind) { value } else { -value }
}

impl Maps {
    /// Makes [`best_sites`](Self::best_sites) limit and rank sites by their footprints. A site whose footprint
    /// leaves the map or holds nodata is left out. The files gain the footprints' figures and outlines.
    pub fn with_footprint(
        mut self,
        footprint: Footprint,
        progress: Progress<'_>,
    ) -> Result<Self, Diagnostic> {
        footprint.check(self.grid())?;
        let (width, height) = (self.grid().width(), self.grid().height());
        let side = BLOCK_SIDE.max((footprint.ellipse.semi_major_m() / self.grid().pixel_m()) as usize);
        let tally = Tally::new(width * height, progress);
        let layers = Mutex::new(RANKED_BY.map(|_| vec![f32::NAN; width * height]));
        let fill = |block: Tile| -> Result<(), RasterError> {
            let figures = footprint.judge(&self, block);
            let mut layers = layers.lock().unwrap_or_else(PoisonError::into_inner);
            for ((column, row), figures) in block.pixels().zip(figures) {
                layers
                    .iter_mut()
                    .zip(figures)
                    .for_each(|(layer, figure)| layer[row * width + column] = figure);
            }
            tally.add(block.area())
        };
        Tile { left: 0, top: 0, width, height }.split(side).into_par_iter().try_for_each(fill)?;
        let layers = layers.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.judged = Some(Judged { footprint, layers });
        Ok(self)
    }

    /// The figures of a site's footprint by their columns in `sites.csv`, such as `sun_mean_worst` and
    /// `longest_dark_h_p95`. There are none without a [footprint](Self::with_footprint).
    pub fn footprint_figures(&self, site: &Site) -> Vec<(String, Option<f32>)> {
        self.figures_about(Some(site.pixel))
    }

    /// With no pixel, it gives the names alone.
    pub(super) fn figures_about(&self, pixel: Option<(usize, usize)>) -> Vec<(String, Option<f32>)> {
        let Some(Judged { footprint, .. }) = &self.judged else { return Vec::new() };
        let (grid, mut spans) = (self.grid(), Vec::new());
        let outline = pixel.and_then(|pixel| Outline::new(footprint.ellipse, grid, pixel));
        if !outline.is_some_and(|outline| outline.spans(grid, &mut spans)) {
            spans.clear();
        }
        let (mut worst, mut percentiles) = (Vec::new(), Vec::new());
        for kind in LISTED {
            let values = spans
                .iter()
                .flat_map(|(row, columns)| &self.map(kind)[row * grid.width()..][columns.clone()]);
            let mut merits: Vec<f32> =
                values.filter(|value| !value.is_nan()).map(|value| merit(kind, *value)).collect();
            merits.sort_unstable_by(f32::total_cmp);
            let figure = |index: usize| merits.get(index).map(|value| merit(kind, *value));
            worst.push((format!("{}_worst", kind.name()), figure(0)));
            if footprint.tail_percent > 0.0 && !is_hazard(kind) {
                let tail = footprint.tail_percent;
                let percent = if more_is_better(kind) { tail } else { 100.0 - tail } as f32;
                percentiles.push((
                    format!("{}_p{percent}", kind.name()),
                    figure(footprint.passed_over(kind, merits.len())),
                ));
            }
        }
        [worst, percentiles].concat()
    }
}
