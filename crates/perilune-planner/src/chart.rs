//! Chooses the grid that a search works on.

use glam::{DVec2, DVec3};
use perilune_frames::{Code, Diagnostic, LatLon, MOON_RADIUS_M, Setting};
use perilune_terrain::{Dem, Grid, Terrain};

use super::Request;
use perilune_survey::raster::Bands;

/// A larger DEM is cropped about the stops to this many pixels.
const MOST_PIXELS: usize = 2048 * 2048;
/// A grid of the planner's own is this many times as wide as the stops are far apart,
const OWN_WIDTH: f64 = 3.0;
/// and has this many pixels a side: the first, unless a DEM is finer.
const OWN_SIDES: [f64; 2] = [192.0, 1024.0];
const FINEST_OWN_PIXEL_M: f64 = 1.0;
const WIDEST_OWN_M: f64 = 600_000.0;

/// The grid of a search.
pub(super) struct Chart<'a> {
    pub grid: Grid,
    /// The DEM that the grid is a window of, and the window's first column and row.
    window: Option<(&'a Dem, [usize; 2])>,
}

impl<'a> Chart<'a> {
    /// What the vehicle can reach of the finest DEM that holds it and all its stops. With no DEM, or with one
    /// that is too bent to sweep for skylines, the ground is sampled on a stereographic grid about them.
    pub fn new(terrain: &'a Terrain, request: &Request) -> Result<Self, Diagnostic> {
        if terrain.dems().next().is_none() {
            return Self::own(request, f64::INFINITY);
        }
        let holds_all = |dem: &'a Dem| {
            Some((dem, request.places().map(|place| pixel_of(dem, place)).collect::<Option<Vec<_>>>()?))
        };
        let (dem, pixels) =
            terrain.dems().find_map(holds_all).ok_or_else(|| off_the_terrain(terrain, request))?;
        let window = Self::window(dem, &pixels, request.speed_mps * request.duration_s)?;
        if Bands::are_quick_on(&window.grid) { Ok(window) } else { Self::own(request, dem.grid().pixel_m()) }
    }

    fn window(dem: &'a Dem, pixels: &[DVec2], reach_m: f64) -> Result<Self, Diagnostic> {
        let grid = dem.grid();
        let (low, high) = bounds(pixels.iter().copied());
        let framed = |margin: f64| {
            let end = (high + margin).ceil().min(DVec2::new(grid.width() as f64, grid.height() as f64) - 1.0);
            let corner = (low - margin).floor().max(DVec2::ZERO);
            [corner, end - corner + 1.0].map(|pair| [pair.x as usize, pair.y as usize])
        };
        // A vehicle that is to come back to the stops can go only half its reach beyond them.
        let widest = (reach_m / 2.0 / grid.pixel_m()).clamp(16.0, 1e6);
        let margins =
            std::iter::successors(Some(widest), |margin| Some(margin * 0.95).filter(|next| *next > 2.0));
        let Some([corner, size]) = margins.map(framed).find(|[_, size]| size[0] * size[1] <= MOST_PIXELS)
        else {
            let [_, [width, height]] = framed(4.0);
            let pixel_m =
                (1.5 * grid.pixel_m() * ((width * height) as f64 / MOST_PIXELS as f64).sqrt()).ceil();
            let text = format!(
                "the stops span {width} x {height} of its pixels, and a search holds {MOST_PIXELS}; plan the trip in parts, or resample the DEM to {pixel_m} m with `gdalwarp -tr {pixel_m} {pixel_m} -r average`"
            );
            return Err(Diagnostic::new(Code::Limit, text).in_file(dem.name()));
        };
        let grid = grid
            .window(corner, size)
            .map_err(|why| Diagnostic::new(Code::Unsupported, why).in_file(dem.name()))?;
        Ok(Self { grid, window: Some((dem, corner)) })
    }

    fn own(request: &Request, data_pixel_m: f64) -> Result<Self, Diagnostic> {
        let distance_m = |place: LatLon, up: DVec3| place.up().angle_between(up) * MOON_RADIUS_M;
        let from_origin_m = |place: LatLon| distance_m(place, request.origin.up());
        let farthest =
            request.stops.iter().max_by(|a, b| from_origin_m(a.place).total_cmp(&from_origin_m(b.place)));
        let centre =
            farthest.map_or(request.origin.up(), |stop| stop.place.up().midpoint(request.origin.up()));
        let width_m =
            2.0 * OWN_WIDTH * request.places().map(|place| distance_m(place, centre)).fold(0.0, f64::max);
        if let Some(stop) = farthest.filter(|_| width_m > WIDEST_OWN_M || centre.length() < 0.5) {
            let (km, most_km) = (from_origin_m(stop.place) / 1e3, WIDEST_OWN_M / OWN_WIDTH / 1e3);
            let remedy = match swapped(stop.place).filter(|place| from_origin_m(*place) < most_km * 1e3) {
                Some(_) => SWAPPED,
                None => "plan the trip in parts",
            };
            let (name, place) = (&stop.name, stop.place);
            let text = format!(
                "{name} at {place} is {km:.0} km away, and the stops of a search lie within {most_km} km; {remedy}"
            );
            return Err(Diagnostic::new(Code::Limit, text));
        }
        let pixel_m =
            data_pixel_m.clamp(width_m / OWN_SIDES[1], width_m / OWN_SIDES[0]).max(FINEST_OWN_PIXEL_M);
        let side = ((width_m / pixel_m).round() as usize).max(32);
        let grid = Grid::stereographic(LatLon::from_direction(centre), side, pixel_m);
        Ok(Self { grid: grid.map_err(|why| Diagnostic::new(Code::Unsupported, why))?, window: None })
    }

    /// Whether a pixel's slope is the one that a map gives it. It is not in a hole, or where the DEM was cropped.
    pub fn is_measured(&self, column: usize, row: usize) -> bool {
        let Some((dem, [left, top])) = self.window else { return true };
        let is_cut = |at: usize, start: usize, length: usize, whole: usize| {
            (at == 0 && start > 0) || (at + 1 == length && start + length < whole)
        };
        dem.measured_m(left + column, top + row).is_some()
            && !is_cut(column, left, self.grid.width(), dem.grid().width())
            && !is_cut(row, top, self.grid.height(), dem.grid().height())
    }

    /// The grid in words.
    pub fn description(&self) -> String {
        let size =
            format!("{} x {} pixels of {:.1} m", self.grid.width(), self.grid.height(), self.grid.pixel_m());
        self.window.map_or(format!("{size} about the stops"), |(dem, _)| format!("{size} of {}", dem.name()))
    }
}

const SWAPPED: &str = "its latitude and longitude look swapped, so give the latitude first";

fn swapped(place: LatLon) -> Option<LatLon> {
    LatLon::new(place.longitude_deg, place.latitude_deg).ok()
}

/// The least and the greatest coordinates.
pub(super) fn bounds(points: impl Iterator<Item = DVec2>) -> (DVec2, DVec2) {
    points
        .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
}

/// The measured pixel that holds a place.
fn pixel_of(dem: &Dem, place: LatLon) -> Option<DVec2> {
    let pixel = dem.grid().pixel_at(place.up())?.round();
    (pixel.min_element() >= 0.0).then(|| dem.measured_m(pixel.x as usize, pixel.y as usize))?.map(|_| pixel)
}

fn off_the_terrain(terrain: &Terrain, request: &Request) -> Diagnostic {
    let is_held = |place: LatLon| terrain.dems().any(|dem| pixel_of(dem, place).is_some());
    let names = terrain.dems().map(Dem::name).collect::<Vec<_>>().join(", ");
    let add = format!("add a DEM that covers the whole way with {}", Setting::Dems);
    let text = match request.stops.iter().find(|stop| !is_held(stop.place)) {
        _ if !is_held(request.origin) => {
            format!("the vehicle at {} stands off the terrain of {names}; {add}", request.origin)
        }
        Some(stop) => {
            let remedy = if swapped(stop.place).is_some_and(is_held) {
                SWAPPED.to_owned()
            } else {
                format!("move it, or {add}")
            };
            format!("{} at {} is off the terrain of {names}; {remedy}", stop.name, stop.place)
        }
        None => format!("no one of {names} holds both the vehicle and all its stops; {add}"),
    };
    Diagnostic::new(Code::NotCovered, text)
}
