//! The coordinate system of vector data, by the names that a GIS gives it.

use glam::{DAffine2, DVec2};
use perilune_frames::{LatLon, MOON_RADIUS_M};

use crate::{
    DemProblem, Grid,
    formats::wkt,
    geokeys::{GeoKeys, code, key},
    projection::MapProjection,
};

/// A coordinate system on the Moon's sphere, which turns a GIS's x and y into a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapSystem {
    projection: MapProjection,
    map_to_plane: DAffine2,
    is_geographic: bool,
}

impl MapSystem {
    /// The system that an elevation model's own coordinates are in.
    pub fn of_grid(grid: &Grid) -> Option<Self> {
        Self::from_keys(&grid.keys)
    }

    /// The system with a lunar IAU or Esri code, as in `urn:ogc:def:crs:IAU_2015::30135`, or the one that
    /// well-known text or a PROJ string spells out.
    ///
    /// GeoJSON's own `CRS84` and `EPSG:4326` count as longitude and latitude on the Moon, since a GIS
    /// labels plain degrees so.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_keys(&named_keys(name)?)
    }

    fn from_keys(keys: &GeoKeys) -> Option<Self> {
        let system = keys.coordinate_system().ok()?;
        Some(Self {
            projection: MapProjection::new(system.family, system.centre),
            map_to_plane: system.map_to_plane,
            is_geographic: keys.code(key::MODEL) == Some(code::GEOGRAPHIC),
        })
    }

    /// Whether x and y are longitude and latitude, and not lengths.
    pub fn is_geographic(&self) -> bool {
        self.is_geographic
    }

    /// The place at these coordinates, unless they are off the Moon.
    pub fn place(&self, map: DVec2) -> Option<LatLon> {
        let up = self.projection.inverse(self.map_to_plane.transform_point2(map))?;
        up.is_finite().then(|| LatLon::from_direction(up))
    }
}

impl Grid {
    /// A grid of `size` columns and rows in a [named](MapSystem::named) system. As in rasterio, the corner
    /// of a pixel is at x = a column + b row + c and y = d column + e row + f, for a `transform` of a to f.
    pub fn in_system(size: [usize; 2], transform: [f64; 6], system: &str) -> Result<Self, DemProblem> {
        let keys =
            named_keys(system).ok_or_else(|| DemProblem::Projection(format!("the system `{system}`")))?;
        let [a, b, c, d, e, f] = transform;
        Self::new(size[0], size[1], keys, DAffine2::from_cols_array(&[a, d, b, e, c, f]))
    }

    /// The six numbers that take a pixel's corner to the map, in the order that [`in_system`](Self::in_system) has.
    pub fn transform(&self) -> [f64; 6] {
        let [a, d, b, e, c, f] = self.corner_to_map.to_cols_array();
        [a, b, c, d, e, f]
    }

    /// Its coordinate system, as a PROJ string.
    pub fn proj_string(&self) -> String {
        // A grid is made only from keys that have a meaning.
        self.keys.coordinate_system().map(|system| system.proj_string).unwrap_or_default()
    }
}

fn named_keys(name: &str) -> Option<GeoKeys> {
    if name.contains('[') {
        wkt::geokeys(name).ok()
    } else if name.contains("proj=") {
        proj_keys(name)
    } else {
        coded_keys(name)
    }
}

fn coded_keys(name: &str) -> Option<GeoKeys> {
    let name = name.trim().to_uppercase();
    let number = name.rsplit([':', '/']).next()?;
    let authority = ["IAU", "ESRI", "EPSG", "OGC"].into_iter().find(|authority| name.contains(authority));
    let (method, latitude_deg, longitude_deg) = match (authority, number) {
        (Some("IAU"), "30100")
        | (Some("ESRI"), "104903")
        | (Some("EPSG"), "4326")
        | (_, "CRS84" | "CRS84H") => {
            return Some(GeoKeys::geographic(MOON_RADIUS_M));
        }
        (Some("IAU"), "30110") | (Some("ESRI"), "103881") => (code::EQUIRECTANGULAR, 0.0, 0.0),
        (Some("IAU"), "30115") => (code::EQUIRECTANGULAR, 0.0, 180.0),
        (Some("IAU"), "30130") | (Some("ESRI"), "103877") => (code::POLAR_STEREOGRAPHIC, 90.0, 0.0),
        (Some("IAU"), "30135") | (Some("ESRI"), "103878") => (code::POLAR_STEREOGRAPHIC, -90.0, 0.0),
        _ => return None,
    };
    Some(GeoKeys::projected(MOON_RADIUS_M, method, latitude_deg, longitude_deg))
}

fn proj_keys(text: &str) -> Option<GeoKeys> {
    let word = |name: &str| {
        text.split_whitespace()
            .find_map(|pair| pair.trim_start_matches('+').strip_prefix(name)?.strip_prefix('='))
    };
    let number = |name: &str| word(name)?.parse::<f64>().ok();
    let (radius_m, latitude_deg) = (number("R").or(number("a"))?, number("lat_0").unwrap_or(0.0));
    let method = match word("proj")? {
        "longlat" | "latlong" => return Some(GeoKeys::geographic(radius_m)),
        _ if word("units").is_some_and(|unit| unit != "m") => return None,
        "stere" if latitude_deg.abs() == 90.0 => code::POLAR_STEREOGRAPHIC,
        "stere" => code::STEREOGRAPHIC,
        "ortho" => code::ORTHOGRAPHIC,
        "eqc" => code::EQUIRECTANGULAR,
        "tmerc" => code::TRANSVERSE_MERCATOR,
        _ => return None,
    };
    let mut keys = GeoKeys::projected(radius_m, method, latitude_deg, number("lon_0").unwrap_or(0.0));
    for (key, value) in [
        (key::STANDARD_PARALLEL, number("lat_ts")),
        (key::ORIGIN_SCALE, number("k").or(number("k_0"))),
        (key::FALSE_EASTING, number("x_0")),
        (key::FALSE_NORTHING, number("y_0")),
    ] {
        value.into_iter().for_each(|value| keys.set_number(key, value));
    }
    Some(keys)
}
