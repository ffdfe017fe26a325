//! What a set of GeoTIFF keys means: a projection of the Moon's sphere, or the reason why it is not one.

use glam::{DAffine2, DVec2};
use perilune_frames::{LatLon, MOON_RADIUS_M};

use crate::{
    DemProblem,
    geokeys::{GeoKeys, Value, code, key},
    projection::Family,
};

/// Published lunar spheres run from 1,737,150 to 1,738,000 m.
const RADIUS_TOLERANCE_M: f64 = 2000.0;

/// How map coordinates relate to the sphere.
pub(crate) struct CoordinateSystem {
    pub family: Family,
    pub centre: LatLon,
    /// To the plane of the unit sphere's projection.
    pub map_to_plane: DAffine2,
    /// The same system, for other programs.
    pub proj_string: String,
}

impl GeoKeys {
    pub(crate) fn coordinate_system(&self) -> Result<CoordinateSystem, DemProblem> {
        let radius_m = self.radius_m()?;
        if let Some(spelt_out) = self.spelt_out_utm() {
            return spelt_out.coordinate_system();
        }
        let meridian_deg = self.number(&[key::PRIME_MERIDIAN]).unwrap_or(0.0);
        if self.code(key::MODEL) == Some(code::GEOGRAPHIC) {
            let unit_rad = match self.code(key::ANGULAR_UNIT) {
                None | Some(code::DEGREE | code::DEGREE_AS_SUPPLIED) => 1.0_f64.to_radians(),
                Some(code::RADIAN) => 1.0,
                Some(other) => return Err(DemProblem::Projection(format!("angular unit {other}"))),
            };
            let centre = LatLon { latitude_deg: 0.0, longitude_deg: meridian_deg };
            let map_to_plane = DAffine2::from_scale(DVec2::splat(unit_rad));
            let proj_string = format!("+proj=longlat +R={radius_m} +pm={meridian_deg}");
            return Ok(CoordinateSystem { family: Family::Cylindrical, centre, map_to_plane, proj_string });
        }
        if let Some(unit) = self
            .code(key::ANGULAR_UNIT)
            .filter(|unit| (code::RADIAN..=code::GON).contains(unit) && *unit != code::DEGREE)
        {
            return Err(DemProblem::Projection(format!("a projection whose angles are in unit {unit}")));
        }
        let number = |keys: &[u16]| self.number(keys).unwrap_or(0.0);
        let longitude_deg = meridian_deg
            + number(&[
                key::POLE_LONGITUDE,
                key::ORIGIN_LONGITUDE,
                key::FALSE_ORIGIN_LONGITUDE,
                key::CENTRE_LONGITUDE,
            ]);
        let mut centre = LatLon {
            latitude_deg: number(&[key::ORIGIN_LATITUDE, key::FALSE_ORIGIN_LATITUDE, key::CENTRE_LATITUDE]),
            longitude_deg,
        };
        let mut scale = DVec2::splat(self.number(&[key::ORIGIN_SCALE, key::CENTRE_SCALE]).unwrap_or(1.0));
        let mut origin = DVec2::ZERO;
        let family = match self.code(key::METHOD) {
            Some(code::POLAR_STEREOGRAPHIC) => {
                // The latitude given is that of true scale; its sign chooses the pole.
                let true_scale_deg = self.number(&[key::STANDARD_PARALLEL]).unwrap_or(centre.latitude_deg);
                scale *= (1.0 + true_scale_deg.abs().to_radians().sin()) / 2.0;
                centre.latitude_deg = 90.0_f64.copysign(true_scale_deg);
                Family::Stereographic
            }
            Some(code::STEREOGRAPHIC | code::OBLIQUE_STEREOGRAPHIC) => Family::Stereographic,
            Some(code::ORTHOGRAPHIC) => Family::Orthographic,
            Some(code::EQUIRECTANGULAR) => {
                scale = DVec2::new(number(&[key::STANDARD_PARALLEL]).to_radians().cos(), 1.0);
                origin.y = centre.latitude_deg.to_radians();
                Family::Cylindrical
            }
            Some(code::TRANSVERSE_MERCATOR) => {
                origin.y = std::mem::take(&mut centre.latitude_deg).to_radians();
                Family::TransverseMercator
            }
            Some(other) => return Err(DemProblem::Projection(method_name(other))),
            None => {
                return Err(DemProblem::Projection(
                    "a projection that its GeoTIFF keys do not spell out".to_owned(),
                ));
            }
        };
        let unit_m = match self.code(key::LINEAR_UNIT) {
            None | Some(code::METRE) => 1.0,
            Some(code::KILOMETRE) => 1000.0,
            Some(code::FOOT) => 0.3048,
            Some(code::SURVEY_FOOT) => 1200.0 / 3937.0,
            Some(other) => (self.number(&[key::LINEAR_UNIT_SIZE]))
                .ok_or_else(|| DemProblem::Projection(format!("linear unit {other}")))?,
        };
        let false_origin = DVec2::new(
            number(&[key::FALSE_EASTING, key::CENTRE_EASTING, key::FALSE_ORIGIN_EASTING]),
            number(&[key::FALSE_NORTHING, key::CENTRE_NORTHING, key::FALSE_ORIGIN_NORTHING]),
        );
        let per_unit = unit_m / (radius_m * scale);
        let map_to_plane =
            DAffine2::from_scale_angle_translation(per_unit, 0.0, origin - false_origin * per_unit);
        let method = match family {
            Family::Stereographic => format!("stere +k={}", scale.x),
            Family::Orthographic => "ortho".to_owned(),
            Family::Cylindrical => format!("eqc +lat_ts={}", number(&[key::STANDARD_PARALLEL])),
            Family::TransverseMercator => format!("tmerc +k={}", scale.x),
        };
        let latitude_deg = if origin.y == 0.0 { centre.latitude_deg } else { origin.y.to_degrees() };
        let DVec2 { x, y } = false_origin * unit_m;
        let unit = if unit_m == 1.0 { "units=m".to_owned() } else { format!("to_meter={unit_m}") };
        let proj_string = format!(
            "+proj={method} +lat_0={latitude_deg} +lon_0={longitude_deg} +x_0={x} +y_0={y} +R={radius_m} +{unit}"
        );
        Ok(CoordinateSystem { family, centre, map_to_plane, proj_string })
    }

    /// GDAL gives a transverse Mercator that happens to be a UTM zone by that zone's EPSG code alone.
    fn spelt_out_utm(&self) -> Option<Self> {
        let zone = self.code(key::PROJECTION).filter(|_| self.code(key::METHOD).is_none())?;
        let false_northing_m = match zone {
            16001..=16060 => 0.0,
            16101..=16160 => 1e7,
            _ => return None,
        };
        let mut keys = self.clone();
        keys.0.insert(key::METHOD, Value::Code(code::TRANSVERSE_MERCATOR));
        keys.set_number(key::ORIGIN_LONGITUDE, f64::from(zone % 100) * 6.0 - 183.0);
        keys.set_number(key::ORIGIN_SCALE, 0.9996);
        keys.set_number(key::FALSE_EASTING, 5e5);
        keys.set_number(key::FALSE_NORTHING, false_northing_m);
        Some(keys)
    }

    /// The radius of the coordinate system's sphere, which must be the Moon's.
    pub(crate) fn radius_m(&self) -> Result<f64, DemProblem> {
        let Some(radius_m) = self.number(&[key::SEMI_MAJOR_AXIS]) else {
            let systems = [key::PROJECTED_SYSTEM, key::GEOGRAPHIC_SYSTEM, key::DATUM, key::ELLIPSOID];
            return Err(
                match systems
                    .iter()
                    .filter_map(|&key| self.code(key))
                    .find(|code| (1..code::USER_DEFINED).contains(code))
                {
                    Some(epsg) => DemProblem::OtherBody(format!("EPSG:{epsg} is on the Earth")),
                    None => DemProblem::NoGeoreferencing("it names no coordinate system"),
                },
            );
        };
        if radius_m.is_nan() || (radius_m - MOON_RADIUS_M).abs() > RADIUS_TOLERANCE_M {
            return Err(DemProblem::OtherBody(format!("its radius is {radius_m} m")));
        }
        let squashed =
            self.number(&[key::SEMI_MINOR_AXIS]).is_some_and(|polar_m| (polar_m - radius_m).abs() > 1.0);
        if squashed
            || self.number(&[key::INVERSE_FLATTENING]).is_some_and(|inverse| inverse > 0.0 && inverse < 1e6)
        {
            return Err(DemProblem::Projection("a coordinate system on an ellipsoid".to_owned()));
        }
        Ok(radius_m)
    }
}

fn method_name(method: u16) -> String {
    let name = match method {
        7 => "Mercator",
        8 | 9 => "Lambert conformal conic",
        10 => "Lambert azimuthal equal-area",
        11 => "Albers",
        12 => "azimuthal equidistant",
        24 => "sinusoidal",
        _ => return format!("GeoTIFF projection {method}"),
    };
    format!("the {name} projection")
}
