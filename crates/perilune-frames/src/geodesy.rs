//! Places on a spherical body, and directions in their local horizons.

use std::{fmt, str::FromStr};

use glam::{DMat3, DQuat, DVec3};

use crate::Pose;

/// The sphere that lunar heights count from.
pub const MOON_RADIUS_M: f64 = 1_737_400.0;

/// Planetocentric latitude and east-positive longitude.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LatLon {
    /// From -90 to 90.
    pub latitude_deg: f64,
    /// From -180 to 360.
    pub longitude_deg: f64,
}

/// Why a latitude and longitude were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlaceError {
    /// Past a pole, or not a number.
    #[error("latitude {0} is outside -90 to 90 degrees; latitude comes before longitude")]
    Latitude(f64),
    /// Outside both usual ranges, or not a number.
    #[error("longitude {0} is outside -180 to 360 degrees east")]
    Longitude(f64),
    /// Not two angles.
    #[error("`{0}` is not LAT,LON in degrees with a decimal point, such as -89.5,222 or 89.5S,138W")]
    Syntax(String),
}

impl LatLon {
    /// A place, if both angles are in range.
    pub fn new(latitude_deg: f64, longitude_deg: f64) -> Result<Self, PlaceError> {
        if !(-90.0..=90.0).contains(&latitude_deg) {
            return Err(PlaceError::Latitude(latitude_deg));
        }
        if !(-180.0..=360.0).contains(&longitude_deg) {
            return Err(PlaceError::Longitude(longitude_deg));
        }
        Ok(Self { latitude_deg, longitude_deg })
    }

    /// The place beneath a body-fixed vector of any length. Its longitude is from -180 to 180.
    #[inline]
    pub fn from_direction(direction: DVec3) -> Self {
        Self {
            latitude_deg: direction.z.atan2(direction.truncate().length()).to_degrees(),
            longitude_deg: direction.y.atan2(direction.x).to_degrees(),
        }
    }

    /// The body-fixed unit vector to this place.
    #[inline]
    pub fn up(self) -> DVec3 {
        let (sin_lat, cos_lat) = self.latitude_deg.to_radians().sin_cos();
        let (sin_lon, cos_lon) = self.longitude_deg.to_radians().sin_cos();
        DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)
    }

    /// The body-fixed unit vectors east, north and up. At a pole, the longitude says which way north is.
    pub fn east_north_up(self) -> [DVec3; 3] {
        let (sin_lon, cos_lon) = self.longitude_deg.to_radians().sin_cos();
        let (east, up) = (DVec3::new(-sin_lon, cos_lon, 0.0), self.up());
        [east, up.cross(east), up]
    }

    /// The rotation from the local axes (+X east, +Y up, -Z north) to the body-fixed ones.
    pub fn local_axes(self) -> DQuat {
        let [east, north, up] = self.east_north_up();
        DQuat::from_mat3(&DMat3::from_cols(east, up, -north)).normalize()
    }
}

impl fmt::Display for LatLon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let longitude =
            if self.longitude_deg > 180.0 { self.longitude_deg - 360.0 } else { self.longitude_deg };
        let north = if self.latitude_deg < 0.0 { 'S' } else { 'N' };
        let east = if longitude < 0.0 { 'W' } else { 'E' };
        let digits = f.precision().unwrap_or(4);
        write!(f, "{:.digits$}°{north} {:.digits$}°{east}", self.latitude_deg.abs(), longitude.abs())
    }
}

impl FromStr for LatLon {
    type Err = PlaceError;

    /// Reads `-89.5,222`, `89.5 S, 138 W` or `89.5°S 138°W`.
    fn from_str(text: &str) -> Result<Self, PlaceError> {
        let plain = text.trim().to_uppercase().replace('\u{2212}', "-").replace('°', " ");
        let halves = (plain.split_once([',', ';']))
            .or_else(|| plain.find(['N', 'S']).map(|at| plain.split_at(at + 1)))
            .or_else(|| plain.split_once(' '));
        let angles = halves.and_then(|(lat, lon)| angle(lat, 'N', 'S').zip(angle(lon, 'E', 'W')));
        let (latitude, longitude) = angles.ok_or_else(|| PlaceError::Syntax(text.to_owned()))?;
        Self::new(latitude, longitude)
    }
}

/// Degrees with a sign or a hemisphere's letter. Both at once are ambiguous.
fn angle(text: &str, positive: char, negative: char) -> Option<f64> {
    let text = text.trim();
    let Some(number) = text.strip_suffix([positive, negative]) else {
        return text.parse().ok();
    };
    let size = number.trim().parse::<f64>().ok().filter(|size| *size >= 0.0)?;
    Some(if text.ends_with(negative) { -size } else { size })
}

/// A place and a height above the body's reference sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Geodetic {
    /// Latitude and longitude.
    pub place: LatLon,
    /// Above the reference sphere.
    pub height_m: f64,
}

impl Geodetic {
    /// The coordinates of a body-fixed position.
    pub fn from_position(position_m: DVec3, radius_m: f64) -> Self {
        Self { place: LatLon::from_direction(position_m), height_m: position_m.length() - radius_m }
    }

    /// The body-fixed position.
    pub fn position(self, radius_m: f64) -> DVec3 {
        self.place.up() * (radius_m + self.height_m)
    }

    /// The pose, in the body-fixed frame, of a site frame here.
    pub fn site_pose(self, radius_m: f64) -> Pose {
        Pose::new(self.position(radius_m), self.place.local_axes())
    }
}

/// A direction in a local horizon.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AzEl {
    /// Clockwise from north, from 0 to 360.
    pub azimuth_deg: f64,
    /// Above the horizontal.
    pub elevation_deg: f64,
}

impl AzEl {
    /// The angles of a vector in local axes (+X east, +Y up, -Z north).
    #[inline]
    pub fn from_local(direction: DVec3) -> Self {
        let (east, north) = (direction.x, -direction.z);
        let azimuth_deg = east.atan2(north).to_degrees();
        Self {
            azimuth_deg: if azimuth_deg < 0.0 { azimuth_deg + 360.0 } else { azimuth_deg },
            elevation_deg: direction.y.atan2((east * east + north * north).sqrt()).to_degrees(),
        }
    }

    /// The unit vector in local axes.
    pub fn to_local(self) -> DVec3 {
        let (sin_az, cos_az) = self.azimuth_deg.to_radians().sin_cos();
        let (sin_el, cos_el) = self.elevation_deg.to_radians().sin_cos();
        DVec3::new(cos_el * sin_az, sin_el, -cos_el * cos_az)
    }
}
