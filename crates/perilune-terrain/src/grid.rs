//! Where a raster's pixels lie on the Moon.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DAffine2, DVec2, DVec3};
use perilune_frames::{LatLon, MOON_RADIUS_M};

use crate::{
    DemProblem,
    geokeys::{GeoKeys, Value, code, key},
    projection::{Family, MapProjection},
    window::Window,
};

/// A raster's size and georeferencing. A pixel coordinate is (column, row), whole at pixel centres.
#[derive(Clone, Debug)]
pub struct Grid {
    width: usize,
    height: usize,
    projection: MapProjection,
    plane_to_pixel: DAffine2,
    pixel_to_plane: DAffine2,
    pixel_m: f64,
    /// Columns in a whole turn of longitude, if the raster goes all the way round.
    pub(crate) period: Option<usize>,
    /// The rows, just past the first and the last, at which such a raster closes over a pole.
    pub(crate) pole_rows: [Option<f64>; 2],
    pub(crate) keys: GeoKeys,
    /// From the outer corner of the first pixel to the coordinate system's own units.
    pub(crate) corner_to_map: DAffine2,
}

impl Grid {
    pub(crate) fn new(
        width: usize,
        height: usize,
        keys: GeoKeys,
        corner_to_map: DAffine2,
    ) -> Result<Self, DemProblem> {
        let system = keys.coordinate_system()?;
        let mut pixel_to_plane =
            system.map_to_plane * corner_to_map * DAffine2::from_translation(DVec2::splat(0.5));
        let middle = DVec2::new(width as f64 - 1.0, height as f64 - 1.0) / 2.0;
        let mut centre = system.centre;
        if system.family == Family::Cylindrical {
            // With the seam opposite the raster, -180..180 and 0..360 need no separate handling.
            let longitude_rad = pixel_to_plane.transform_point2(middle).x;
            pixel_to_plane.translation.x -= longitude_rad;
            centre = LatLon {
                latitude_deg: 0.0,
                longitude_deg: centre.longitude_deg + longitude_rad.to_degrees(),
            };
        }
        let mut grid = Self {
            width,
            height,
            projection: MapProjection::new(system.family, centre),
            plane_to_pixel: pixel_to_plane.inverse(),
            pixel_to_plane,
            pixel_m: 0.0,
            period: None,
            pole_rows: [None; 2],
            keys,
            corner_to_map,
        };
        grid.pixel_m = grid.pixel_sides_m(middle).map_or(f64::NAN, |[x, y]| x.length().max(y.length()));
        if !(grid.plane_to_pixel.is_finite() && (1e-4..1e6).contains(&grid.pixel_m)) {
            return Err(DemProblem::NoGeoreferencing("its origin or pixel size does not put it on the Moon"));
        }
        if system.family == Family::Cylindrical {
            grid.close_round_the_globe()?;
        }
        Ok(grid)
    }

    /// A square of `side` pixels of `pixel_m`, in a stereographic projection about `centre` with north up.
    #[doc(hidden)]
    pub fn stereographic(centre: LatLon, side: usize, pixel_m: f64) -> Result<Self, DemProblem> {
        let number = |value: f64| Value::Numbers(vec![value]);
        let keys = GeoKeys(
            [
                (key::MODEL, Value::Code(code::PROJECTED)),
                (key::METHOD, Value::Code(code::STEREOGRAPHIC)),
                (key::SEMI_MAJOR_AXIS, number(MOON_RADIUS_M)),
                (key::ORIGIN_LATITUDE, number(centre.latitude_deg)),
                (key::ORIGIN_LONGITUDE, number(centre.longitude_deg)),
            ]
            .into(),
        );
        let steps_m = DVec2::new(pixel_m, -pixel_m);
        let corner_m = steps_m * (side as f64 / -2.0);
        Self::new(side, side, keys, DAffine2::from_scale_angle_translation(steps_m, 0.0, corner_m))
    }

    /// The grid of the `size` columns and rows that begin at `corner`.
    #[doc(hidden)]
    pub fn window(&self, corner: [usize; 2], size: [usize; 2]) -> Result<Self, DemProblem> {
        let shift = DAffine2::from_translation(DVec2::new(corner[0] as f64, corner[1] as f64));
        Self::new(size[0], size[1], self.keys.clone(), self.corner_to_map * shift)
    }

    fn close_round_the_globe(&mut self) -> Result<(), DemProblem> {
        let steps = self.pixel_to_plane.matrix2;
        let last_row = self.height as f64 - 1.0;
        let latitudes =
            [0.0, last_row].map(|row| self.pixel_to_plane.transform_point2(DVec2::new(0.0, row)).y);
        let columns = TAU / steps.x_axis.x.abs();
        if latitudes.iter().any(|latitude| latitude.abs() > FRAC_PI_2 + 1e-6)
            || self.width as f64 > columns + 2.5
        {
            return Err(DemProblem::NoGeoreferencing("it runs past a pole or more than once round the Moon"));
        }
        let upright = steps.x_axis.y == 0.0 && steps.y_axis.x == 0.0;
        if upright && (columns - columns.round()).abs() < 0.02 && self.width as f64 >= columns.round() {
            self.period = Some(columns.round() as usize);
            let poles =
                [FRAC_PI_2, -FRAC_PI_2].map(|pole| self.plane_to_pixel.transform_point2(DVec2::Y * pole).y);
            self.pole_rows = [-1.0..0.0, last_row + 1e-9..last_row + 1.0]
                .map(|near| poles.into_iter().find(|row| near.contains(row)));
        }
        Ok(())
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The longer side, on the ground, of the middle pixel.
    pub fn pixel_m(&self) -> f64 {
        self.pixel_m
    }

    /// The pixel coordinate of a body-fixed unit vector, which may lie outside the raster.
    #[inline]
    pub fn pixel_at(&self, up: DVec3) -> Option<DVec2> {
        Some(self.plane_to_pixel.transform_point2(self.projection.forward(up)?))
    }

    /// The body-fixed unit vector at a pixel coordinate, unless that is off the Moon.
    #[inline]
    pub fn up_at(&self, pixel: DVec2) -> Option<DVec3> {
        self.projection.inverse(self.pixel_to_plane.transform_point2(pixel))
    }

    /// The body-fixed steps on the reference sphere to the next column and to the next row.
    pub fn pixel_sides_m(&self, pixel: DVec2) -> Option<[DVec3; 2]> {
        const STEP: f64 = 0.05;
        let side = |axis: DVec2| {
            Some(
                (self.up_at(pixel + axis * STEP)? - self.up_at(pixel - axis * STEP)?)
                    * (MOON_RADIUS_M / (2.0 * STEP)),
            )
        };
        Some([side(DVec2::X)?, side(DVec2::Y)?])
    }

    pub(crate) fn is_cylindrical(&self) -> bool {
        self.projection.family == Family::Cylindrical
    }

    pub(crate) fn all(&self) -> Window {
        Window::whole([self.width, self.height])
    }

    pub(crate) fn last_pixel(&self) -> DVec2 {
        DVec2::new(self.width as f64 - 1.0, self.height as f64 - 1.0)
    }

    /// The corners of a box of pixel coordinates that holds a spherical cap.
    pub(crate) fn cap_box(&self, up: DVec3, radius_rad: f64) -> [DVec2; 2] {
        let Some(plane) = self.projection.forward(up) else {
            return [DVec2::NEG_INFINITY, DVec2::INFINITY];
        };
        let centre = self.plane_to_pixel.transform_point2(plane);
        let reach = self.plane_to_pixel.matrix2.abs() * self.projection.reach(plane, up, radius_rad);
        [centre - reach, centre + reach]
    }
}
