//! Map projections of the unit sphere. Radius, scale and false origin belong to the [`Grid`](crate::Grid).

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, DVec3};
use perilune_frames::LatLon;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Longitude from the centre's meridian and latitude, in radians.
    Cylindrical,
    Stereographic,
    Orthographic,
    /// The spherical form: Snyder, "Map Projections: A Working Manual", chapter 8.
    TransverseMercator,
}

/// Works on direction vectors, so that the azimuthal families need no trigonometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MapProjection {
    pub family: Family,
    east: DVec3,
    north: DVec3,
    centre: DVec3,
}

impl MapProjection {
    /// The centre of a cylindrical or a transverse Mercator projection is on the equator.
    pub fn new(family: Family, centre: LatLon) -> Self {
        let [east, north, centre] = centre.east_north_up();
        Self { family, east, north, centre }
    }

    #[inline]
    pub fn forward(&self, up: DVec3) -> Option<DVec2> {
        let (across, along) = (DVec2::new(up.dot(self.east), up.dot(self.north)), up.dot(self.centre));
        match self.family {
            Family::Cylindrical => {
                let from_axis = (across.x * across.x + along * along).sqrt();
                Some(DVec2::new(across.x.atan2(along), (across.y / from_axis).atan()))
            }
            Family::Stereographic => (along > -0.999).then(|| across * (2.0 / (1.0 + along))),
            Family::Orthographic => (along > 0.0).then_some(across),
            Family::TransverseMercator => {
                (across.x.abs() < 0.999).then(|| DVec2::new(across.x.atanh(), across.y.atan2(along)))
            }
        }
    }

    #[inline]
    pub fn inverse(&self, plane: DVec2) -> Option<DVec3> {
        let squared = plane.length_squared();
        let (across, along) = match self.family {
            Family::Cylindrical => {
                let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (plane.x.sin_cos(), plane.y.sin_cos());
                if plane.y.abs() > FRAC_PI_2 + 1e-9 {
                    return None;
                }
                (DVec2::new(cos_lat * sin_lon, sin_lat), cos_lat * cos_lon)
            }
            Family::Stereographic => (plane * (4.0 / (4.0 + squared)), (4.0 - squared) / (4.0 + squared)),
            Family::Orthographic if squared <= 1.0 => (plane, (1.0 - squared).sqrt()),
            Family::Orthographic => return None,
            Family::TransverseMercator => {
                let ((sin, cos), shrinking) = (plane.y.sin_cos(), plane.x.cosh().recip());
                (DVec2::new(plane.x.tanh(), sin * shrinking), cos * shrinking)
            }
        };
        Some(self.east * across.x + self.north * across.y + self.centre * along)
    }

    /// How far in each axis the image of a spherical cap can reach from the image of its centre.
    pub fn reach(&self, plane: DVec2, up: DVec3, radius_rad: f64) -> DVec2 {
        match self.family {
            Family::Cylindrical => {
                let from_axis = up.truncate().length() - radius_rad;
                DVec2::new((radius_rad / from_axis.max(1e-12)).min(10.0), radius_rad)
            }
            Family::Stereographic => {
                let farthest = plane.length() + 4.0 * radius_rad;
                DVec2::splat(radius_rad * (1.0 + farthest * farthest / 4.0))
            }
            Family::Orthographic => DVec2::splat(radius_rad),
            Family::TransverseMercator => {
                // The scale is the secant of the angle from the central meridian's plane.
                let farthest_rad = up.dot(self.east).abs().min(1.0).asin() + radius_rad;
                DVec2::splat((radius_rad / farthest_rad.min(FRAC_PI_2).cos()).min(20.0))
            }
        }
    }
}
