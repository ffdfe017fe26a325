//! Elevation models too large to hold: the parts of them that a place needs, in memory or as files.
//!
//! Such a model is read as a *nest*, as in a clipmap (Tanner, Migdal and Jones, 1998): its own pixels about
//! the place, and ever wider windows of ever coarser [`Level`]s beyond.

mod crop;
mod level;
mod pyramid;

use glam::DVec2;
use perilune_frames::{Code, Diagnostic, LatLon, MOON_RADIUS_M};

pub use crop::Cropper;
pub(crate) use level::Level;
pub use pyramid::cache_folder;

use crate::{DemProblem, Grid, formats::Pixels, window::Window};

/// A model with more pixels than this, which are 256 MB, is read as a nest.
pub(crate) const MOST_WHOLE_PIXELS: usize = 1 << 26;
/// Each window of a nest reaches this many of its own pixels from the middle,
const REACH_PX: usize = 2048;
/// which lies on a lattice of this spacing, so that places near each other share a nest.
const SNAP_PX: f64 = 512.0;

/// A square of ground about a place, with its sides along a DEM's rows and columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    centre: LatLon,
    radius_m: f64,
}

impl Region {
    /// The square that reaches `radius_m` from its centre to each side.
    pub fn new(centre: LatLon, radius_m: f64) -> Result<Self, Diagnostic> {
        if radius_m > 0.0 && radius_m.is_finite() {
            return Ok(Self { centre, radius_m });
        }
        Err(Diagnostic::new(
            Code::InvalidValue,
            format!("the radius is {radius_m}; give one above 0, in metres"),
        ))
    }

    /// Its middle.
    pub fn centre(&self) -> LatLon {
        self.centre
    }

    /// The pixels of a grid that cover it, as far as the grid goes.
    pub(crate) fn window(&self, grid: &Grid) -> Result<Window, DemProblem> {
        let is_inside = |pixel: &DVec2| {
            pixel.cmpge(DVec2::splat(-0.5)).all() && pixel.cmple(grid.last_pixel() + 0.5).all()
        };
        let middle = grid.pixel_at(self.centre.up()).filter(is_inside).ok_or_else(|| {
            let own = grid.up_at(grid.last_pixel() / 2.0).map(LatLon::from_direction).unwrap_or_default();
            let km = own.up().angle_between(self.centre.up()) * MOON_RADIUS_M / 1e3;
            DemProblem::Encoding(format!(
                "it does not hold {}, which is {km:.1} km from its middle at {own}; check the place, and give its latitude first",
                self.centre
            ))
        })?;
        let sides_m =
            grid.pixel_sides_m(middle).map_or([grid.pixel_m(); 2], |sides| sides.map(|side| side.length()));
        let reach = self.radius_m / DVec2::from(sides_m);
        let (low, high) = ((middle - reach).floor(), (middle + reach).ceil() + 1.0);
        Ok(Window::spanning(low.x as usize..high.x as usize, low.y as usize..high.y as usize)
            .within(grid.all()))
    }
}

impl std::str::FromStr for Region {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let invalid = |problem: &dyn std::fmt::Display| Diagnostic::new(Code::InvalidValue, problem);
        let parts = text.rsplit_once(',').filter(|(place, _)| place.contains(','));
        let (place, radius_m) =
            parts.and_then(|(place, radius)| Some((place, radius.trim().parse().ok()?))).ok_or_else(
                || invalid(&"expected LAT,LON,RADIUS in degrees and metres, such as -89.5,-137,2000"),
            )?;
        Self::new(place.parse().map_err(|error| invalid(&error))?, radius_m)
    }
}

/// The pixels of a large model that are read at their own size for a place. There may be none.
pub(crate) fn fine_window(grid: &Grid, place: LatLon) -> Window {
    let Some(pixel) = grid.pixel_at(place.up()) else { return Window::whole([0; 2]) };
    let middle = (pixel / SNAP_PX).round() * SNAP_PX;
    let [low, high] = [-1.0, 1.0].map(|side| (middle + side * REACH_PX as f64).min(grid.last_pixel() + 1.0));
    Window::spanning(low.x as usize..high.x as usize, low.y as usize..high.y as usize)
}

/// Reads the nest about some pixels, finest first, less any window that has no ground. A corrupt tile among
/// those pixels is an error, and any other that is met adds a warning.
pub(crate) fn nest(
    whole: &Level,
    name: &str,
    fine: Window,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Grid, Pixels)>, DemProblem> {
    let (mut level, mut window, mut parts, mut damage) = (whole.clone(), fine, Vec::new(), Vec::new());
    loop {
        let mut pixels = level.read(window, &|_| true)?;
        match pixels.damage.first() {
            Some(first) if level.grid.width() == whole.grid.width() => return Err(first.problem()),
            _ => damage.extend(pixels.damage.drain(..).map(|each| each.text)),
        }
        if let Some((ground, pixels)) = trimmed(window, pixels) {
            parts
                .push((level.grid.window([ground.left, ground.top], [ground.width, ground.height])?, pixels));
        }
        if window == level.grid.all() {
            break;
        }
        let coarser = pyramid::stored(level.coarser()?, name, &mut damage)?;
        let share = DVec2::splat(coarser.grid.width() as f64 / level.grid.width() as f64);
        let margin = REACH_PX - REACH_PX / level::FACTOR;
        window = match coarser.grid.all() {
            all if all.area() <= 4 * REACH_PX * REACH_PX => all,
            _ if window.area() == 0 => window,
            all => window.scaled(share).widened(margin).within(all),
        };
        level = coarser;
    }
    damage.sort();
    damage.dedup();
    warnings.extend(damage.first().map(|first| {
        let count = damage.len();
        format!("has {count} damaged in the far ground, where coarser ground stands in: {first}; download or export it again")
    }));
    Ok(parts)
}

/// The least part of a window that has all its ground, since filling the rest from coarser ground would be slow.
fn trimmed(window: Window, mut pixels: Pixels) -> Option<(Window, Pixels)> {
    let (mut columns, mut rows) = (window.columns().end..0, window.rows().end..0);
    for (line, row) in pixels.values.chunks(window.width.max(1)).zip(window.top..) {
        let is_ground = |value: &f32| !value.is_nan();
        if let Some((first, last)) = line.iter().position(is_ground).zip(line.iter().rposition(is_ground)) {
            columns = columns.start.min(window.left + first)..columns.end.max(window.left + last + 1);
            rows = rows.start.min(row)..row + 1;
        }
    }
    let ground =
        Some(Window::spanning(columns, rows)).filter(|ground| ground.width >= 2 && ground.height >= 2)?;
    if ground != window {
        let mut values = vec![f32::NAN; ground.area()];
        ground.copy_from(&mut values, window, &pixels.values);
        pixels.values = values;
    }
    Some((ground, pixels))
}
