//! The pixels of a search: where they are, how they lie, and which may be driven on.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3};
use perilune_frames::{LatLon, MOON_RADIUS_M};
use perilune_terrain::Grid;
use rayon::prelude::*;

use perilune_survey::route::Area;

use super::Request;
use perilune_survey::raster::Facet;

/// A pixel's index, by rows.
pub(super) type Pixel = u32;

/// A line that passes this near a pixel touches it. It allows for a great circle's bend on the map.
const GRAZE_PX: f64 = 0.02;

pub(super) struct Ground {
    pub grid: Grid,
    /// The unit vector at the grid's middle.
    pub middle: DVec3,
    /// From the middle to each pixel's point, on the reference sphere and in body-fixed axes.
    pub offsets_m: Vec<Vec3>,
    /// The slope is NaN where the ground is not measured.
    pub facets: Vec<Facet>,
    pub kept_out: Vec<bool>,
    /// Which pixels the rules of slope and keep-out allow.
    pub open: Vec<bool>,
    /// The pixels of the origin and of each stop.
    pub terminals: Vec<Pixel>,
    /// A pixel's point is its centre, or else the first of those places that lies in it.
    pub moved: BTreeMap<Pixel, DVec3>,
    /// What a vehicle draws besides while it stands at a stop. A route's file switches loads for a whole halt.
    pub standing_w: BTreeMap<Pixel, f32>,
}

impl Ground {
    pub fn new(grid: Grid, facets: Vec<Facet>, request: &Request) -> Self {
        let last = DVec2::new(grid.width() as f64, grid.height() as f64) - 1.0;
        let middle = grid.up_at(last / 2.0).unwrap_or(request.origin.up());
        let kept_out = rasterise(&grid, &request.rules.keep_out);
        let is_open = |(facet, kept_out): (&Facet, &bool)| {
            f64::from(facet.slope_deg) <= request.rules.max_slope_deg && !kept_out
        };
        let open = facets.iter().zip(&kept_out).map(is_open).collect();
        let (offsets_m, terminals, moved, standing_w) = Default::default();
        let mut ground =
            Self { grid, middle, offsets_m, facets, kept_out, open, terminals, moved, standing_w };
        for place in request.places() {
            let pixel = ground.pixel_under(place.up());
            ground.terminals.push(pixel);
            ground.moved.entry(pixel).or_insert(place.up());
        }
        for (stop, pixel) in
            request.stops.iter().zip(&ground.terminals[1..]).filter(|(stop, _)| stop.load_w > 0.0)
        {
            ground.standing_w.insert(*pixel, stop.load_w as f32);
        }
        let offset_m = |pixel| ((ground.up(pixel) - middle) * MOON_RADIUS_M).as_vec3();
        ground.offsets_m = (0..ground.facets.len() as Pixel).into_par_iter().map(offset_m).collect();
        ground
    }

    pub fn pixel(&self, column: usize, row: usize) -> Pixel {
        (row * self.grid.width() + column) as Pixel
    }

    /// The nearest pixel to a unit vector.
    pub fn pixel_under(&self, up: DVec3) -> Pixel {
        let at = self.grid.pixel_at(up).unwrap_or_default().round();
        self.pixel((at.x as usize).min(self.grid.width() - 1), (at.y as usize).min(self.grid.height() - 1))
    }

    pub fn column_and_row(&self, pixel: Pixel) -> [i32; 2] {
        let width = self.grid.width() as Pixel;
        [(pixel % width) as i32, (pixel / width) as i32]
    }

    /// The pixel so many columns and rows from another, if the grid has one there.
    pub fn beside(&self, pixel: Pixel, step: [i32; 2]) -> Option<Pixel> {
        let [column, row] = self.column_and_row(pixel);
        let (column, row) = (usize::try_from(column + step[0]).ok()?, usize::try_from(row + step[1]).ok()?);
        (column < self.grid.width() && row < self.grid.height()).then(|| self.pixel(column, row))
    }

    /// The unit vector of a pixel's point.
    pub fn up(&self, pixel: Pixel) -> DVec3 {
        self.moved.get(&pixel).copied().or_else(|| self.grid.up_at(self.centre(pixel))).unwrap_or(self.middle)
    }

    pub fn place(&self, pixel: Pixel) -> LatLon {
        LatLon::from_direction(self.up(pixel))
    }

    pub fn distance_m(&self, from: Pixel, to: Pixel) -> f32 {
        self.offsets_m[from as usize].distance(self.offsets_m[to as usize])
    }

    /// Whether `test` holds for every pixel that the line between two pixels' points touches.
    pub fn all_along(&self, from: Pixel, to: Pixel, mut test: impl FnMut(Pixel) -> bool) -> bool {
        let [from, to] = [from, to].map(|pixel| {
            let (centre, inside) = (self.centre(pixel), 0.5 - 2.0 * GRAZE_PX);
            let moved = self.moved.get(&pixel).and_then(|up| self.grid.pixel_at(*up));
            moved.map_or(centre, |at| at.clamp(centre - inside, centre + inside))
        });
        supercover(&self.grid, from, to).all(|(column, row)| test(self.pixel(column, row)))
    }

    /// Whether the rules of slope and keep-out allow a straight drive.
    pub fn is_clear(&self, from: Pixel, to: Pixel) -> bool {
        self.all_along(from, to, |pixel| self.open[pixel as usize])
    }

    fn centre(&self, pixel: Pixel) -> DVec2 {
        DVec2::from_array(self.column_and_row(pixel).map(f64::from))
    }
}

/// The column and row of every pixel of a grid that a segment touches.
fn supercover(grid: &Grid, from: DVec2, to: DVec2) -> impl Iterator<Item = (usize, usize)> + use<> {
    let touched = |low: f64, high: f64, count: usize| {
        (low + 0.5 - GRAZE_PX).floor() as usize..((high + 1.5 + GRAZE_PX).floor() as usize).min(count)
    };
    let (height, step) = (grid.height(), to - from);
    touched(from.x.min(to.x), from.x.max(to.x), grid.width()).flat_map(move |column| {
        let row_at = |side: f64| match step.x {
            0.0 => from.y + step.y * (side + 0.5),
            _ => from.y + step.y * ((column as f64 + side - from.x) / step.x).clamp(0.0, 1.0),
        };
        let (left, right) = (row_at(-0.5), row_at(0.5));
        touched(left.min(right), left.max(right), height).map(move |row| (column, row))
    })
}

/// The pixels that any of the areas touches: those that its rings cross, and by the even-odd rule those within.
fn rasterise(grid: &Grid, areas: &[Area]) -> Vec<bool> {
    let (width, height) = (grid.width(), grid.height());
    let mut inside = vec![false; width * height];
    for area in areas {
        let mut crossings: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for ring in area {
            let corners: Vec<DVec2> = ring.iter().filter_map(|place| grid.pixel_at(place.up())).collect();
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                supercover(grid, from, to).for_each(|(column, row)| inside[row * width + column] = true);
                for row in from.y.min(to.y).ceil() as usize..(from.y.max(to.y).ceil() as usize).min(height) {
                    let column = from.x + (to.x - from.x) * (row as f64 - from.y) / (to.y - from.y);
                    crossings.entry(row).or_default().push(column);
                }
            }
        }
        for (row, mut columns) in crossings {
            columns.sort_by(f64::total_cmp);
            for pair in columns.as_chunks::<2>().0 {
                let [first, end] = pair.map(|column| (column.ceil() as usize).min(width));
                inside[row * width..][first..end].fill(true);
            }
        }
    }
    inside
}
