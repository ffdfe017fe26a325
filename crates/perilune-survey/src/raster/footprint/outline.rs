//! Which pixels lie in an ellipse on the ground.

use std::ops::Range;

use glam::{DMat2, DVec2};
use perilune_frames::LatLon;
use perilune_terrain::Grid;

use crate::{
    Ellipse,
    raster::tile::{Plane, Tile, coordinate},
};

/// A pixel whose centre is on the edge is inside, whatever the rounding.
const SLACK_PX: f64 = 1e-6;

/// A row of the raster, and some of its columns.
pub(super) type Span = (usize, Range<usize>);

/// An ellipse in a raster's pixel coordinates. Each pixel has its own, since north turns across a polar map.
#[derive(Clone, Copy)]
pub(in crate::raster) struct Outline {
    centre: DVec2,
    /// From the unit circle to steps in columns and rows.
    matrix: DMat2,
}

impl Outline {
    pub fn new(ellipse: Ellipse, grid: &Grid, (column, row): (usize, usize)) -> Option<Self> {
        let centre = coordinate(column, row);
        let plane = Plane::at(grid, centre)?;
        let [east, north, _] = LatLon::from_direction(plane.up).east_north_up();
        let [east, north] =
            [east, north].map(|axis| DVec2::new(axis.dot(plane.right), axis.dot(plane.forward)));
        let matrix = plane.lattice_m.inverse() * DMat2::from_cols(east, north) * ellipse.matrix_m();
        matrix.is_finite().then_some(Self { centre, matrix })
    }

    /// The pixel coordinate of the point of the edge that is this angle round it.
    pub fn edge(&self, angle_rad: f64) -> DVec2 {
        self.centre + self.matrix * DVec2::from_angle(angle_rad)
    }

    /// How many columns and rows it reaches from its centre.
    fn reach(&self) -> DVec2 {
        DVec2::new(self.matrix.row(0).length(), self.matrix.row(1).length()) + SLACK_PX
    }

    /// Whether all of it is on the raster's pixels.
    fn fits(&self, grid: &Grid) -> bool {
        let far_corner = coordinate(grid.width(), grid.height()) - 0.5;
        (self.centre - self.reach()).min_element() > -0.5
            && (self.centre + self.reach()).cmplt(far_corner).all()
    }

    /// Lists its pixels for each of a run of rows, unless it leaves the raster. A row may have none.
    pub(super) fn spans(&self, grid: &Grid, spans: &mut Vec<Span>) -> bool {
        if !self.fits(grid) {
            return false;
        }
        // The chords of an ellipse have their middles on a line, and the lengths of a circle's.
        let (rows, reach) = (self.reach().y, self.reach().x);
        let lean = self.matrix.row(0).dot(self.matrix.row(1)) / (rows * rows);
        let widest = (reach * reach - (lean * rows).powi(2)).max(0.0).sqrt();
        let span = |step: isize| {
            let (middle, share) = (self.centre.x + lean * step as f64, step as f64 / rows);
            let half = widest * (1.0 - share * share).max(0.0).sqrt() + SLACK_PX;
            let (first, end) = ((middle - half + 1.0) as usize, (middle + half + 1.0) as usize);
            ((self.centre.y as isize + step) as usize, first..end)
        };
        spans.clear();
        spans.extend((-(rows as isize)..=rows as isize).map(span));
        true
    }
}

/// A rectangle that holds the spans of all these outlines, if any is on the raster.
pub(super) fn bounds<'a>(outlines: impl Iterator<Item = &'a Outline>, grid: &Grid) -> Option<Tile> {
    let boxes =
        outlines.filter(|it| it.fits(grid)).map(|it| (it.centre - it.reach(), it.centre + it.reach()));
    let (low, high) = boxes.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))?;
    let (left, top) = (low.x as usize, low.y as usize);
    let (right, bottom) = ((high.x as usize + 2).min(grid.width()), (high.y as usize + 2).min(grid.height()));
    Some(Tile { left, top, width: right - left, height: bottom - top })
}
