//! Whether an elevation model departs from the ground beneath it by more than real ones do.
//!
//! A wrong scale, unit, sign, datum or place shows as a residual against coarser data. So does real
//! relief that the coarser pixels average away, so the limits grow with those pixels and with the
//! relief around, and shrink as the model covers more of them. docs/terrain.md sets the limits
//! beside the residuals of LOLA's south polar grid.

use glam::{DVec2, DVec3};
use perilune_frames::{Code, Diagnostic, MOON_RADIUS_M};

use crate::{
    Base, Dem, GroundSource,
    dem::{Interpolation, range},
    error::dem_warning,
    layer::{Sample, Stack},
};

/// The model is compared at this many points a side, and at its lowest and highest pixels.
const LATTICE: usize = 48;
/// Published models of one place differ in the mean by up to about two thirds of this.
const DATUM_M: f64 = 250.0;

/// A warning about a model that does not fit the measured ground `below` it, if there is any.
pub(crate) fn warning(dem: &Dem, below: Stack<'_>) -> Option<Diagnostic> {
    let below = Stack { interpolation: Interpolation::Bilinear, ..below };
    let predicate = filler(dem, below).or_else(|| misfit(dem, below))?;
    Some(dem_warning(dem.name(), Code::Doubtful, &predicate))
}

/// The ground beneath a direction, where it is data. A sphere says nothing about real heights.
fn measured(below: Stack<'_>, up: DVec3) -> Option<Sample> {
    Some(below.sample(up)).filter(|it| it.source == GroundSource::Dem || below.base == Base::Global)
}

/// One pixel of the model against the ground beneath it.
struct Comparison {
    up: DVec3,
    residual_m: f64,
    coarse_pixel_m: f64,
}

impl Comparison {
    fn at(dem: &Dem, below: Stack<'_>, index: usize) -> Option<Self> {
        let (column, row) = (index % dem.grid().width(), index / dem.grid().width());
        let height_m = f64::from(dem.measured_m(column, row)?);
        let up = dem.grid().up_at(DVec2::new(column as f64, row as f64))?;
        let ground = measured(below, up)?;
        Some(Self { up, residual_m: height_m - ground.height_m, coarse_pixel_m: ground.resolution_m })
    }

    /// The first pixel that has this very height.
    fn of_height(dem: &Dem, below: Stack<'_>, height_m: f64) -> Option<Self> {
        Self::at(dem, below, dem.heights().iter().position(|&other| f64::from(other) == height_m)?)
    }

    /// The span of the heights beneath, here and `reach_m` to each side.
    fn relief_m(&self, below: Stack<'_>, reach_m: f64) -> f64 {
        let (across, along) = self.up.any_orthonormal_pair();
        let around = [DVec3::ZERO, across, -across, along, -along].map(|step| {
            let up = (self.up + step * (reach_m / MOON_RADIUS_M)).normalize();
            measured(below, up).map_or(f32::NAN, |ground| ground.height_m as f32)
        });
        let (lowest_m, highest_m) = range(&around);
        (highest_m - lowest_m).max(0.0)
    }
}

/// Finds undeclared nodata: a lowest or highest value that a cliff parts from all the others.
fn filler(dem: &Dem, below: Stack<'_>) -> Option<String> {
    let (lowest_m, highest_m) = range(dem.heights());
    let cliff_m = (3.0 * dem.grid().pixel_m()).max(100.0);
    [lowest_m, highest_m].into_iter().find_map(|extreme_m| {
        Comparison::of_height(dem, below, extreme_m).filter(|it| it.residual_m.abs() > DATUM_M)?;
        let others = dem.heights().iter().filter(|&&height| f64::from(height) != extreme_m);
        let gap_m = others.fold(f64::INFINITY, |gap_m, &height| gap_m.min((f64::from(height) - extreme_m).abs()));
        (gap_m > cliff_m && gap_m.is_finite()).then(|| {
            format!("has pixels at exactly {extreme_m} m, which is {gap_m:.0} m from any other of its heights; if they are missing data, declare their stored value with `gdal_translate -a_nodata VALUE`")
        })
    })
}

fn misfit(dem: &Dem, below: Stack<'_>) -> Option<String> {
    let (width, height, pixel_m) = (dem.grid().width(), dem.grid().height(), dem.grid().pixel_m());
    let spread = |length: usize| {
        let count = length.min(LATTICE);
        (0..count).map(move |step| step * (length - 1) / (count - 1))
    };
    let lattice = spread(height).flat_map(|row| spread(width).map(move |column| row * width + column));
    let mut points: Vec<_> = lattice.filter_map(|index| Comparison::at(dem, below, index)).collect();
    let share = points.len() as f64 / (width.min(LATTICE) * height.min(LATTICE)) as f64;
    let (lowest_m, highest_m) = range(dem.heights());
    points.extend([lowest_m, highest_m].into_iter().filter_map(|it| Comparison::of_height(dem, below, it)));
    points.sort_by(|a, b| a.residual_m.abs().total_cmp(&b.residual_m.abs()));
    let last = points.len().checked_sub(1)?;

    let coarse_m = points.iter().map(|point| point.coarse_pixel_m).fold(pixel_m, f64::max);
    let some = points.iter().step_by(last / 64 + 1);
    let relief_m =
        some.clone().map(|point| point.relief_m(below, coarse_m)).sum::<f64>() / some.count() as f64;
    let side_m = (share * (width * height) as f64).sqrt() * pixel_m;
    let unresolved_m = (0.05 * coarse_m + 0.4 * relief_m).min(0.24 * coarse_m);
    let median_limit_m = DATUM_M + unresolved_m * (coarse_m / side_m).min(1.0);
    let limits = [
        (last / 2, median_limit_m, "or more over half of its area"),
        (last * 9 / 10, 2.0 * median_limit_m, "or more over a tenth of its area"),
        (last, 600.0 + 0.37 * coarse_m, "at one place"),
    ];
    limits.into_iter().find_map(|(rank, limit_m, extent)| {
        let residual_m = points[rank].residual_m.abs();
        (residual_m > limit_m).then(|| {
            format!("differs from the coarser ground beneath it by {residual_m:.0} m {extent}, where real DEMs stay within {limit_m:.0} m; check its georeferencing, its height scale and offset, and its nodata value")
        })
    })
}
