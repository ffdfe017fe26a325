//! A coordinate system as GeoTIFF keys state it. PDS3 labels are translated to the same keys.

use std::collections::BTreeMap;

use glam::{DAffine2, DVec2};
use perilune_frames::{LatLon, MOON_RADIUS_M};

use crate::{DemProblem, projection::Family};

/// Key numbers, from the GeoTIFF standard.
pub(super) mod key {
    pub const MODEL: u16 = 1024;
    pub const RASTER: u16 = 1025;
    pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
    pub const GEOGRAPHIC_CITATION: u16 = 2049;
    pub const DATUM: u16 = 2050;
    pub const ANGULAR_UNIT: u16 = 2054;
    pub const ELLIPSOID: u16 = 2056;
    pub const SEMI_MAJOR_AXIS: u16 = 2057;
    pub const SEMI_MINOR_AXIS: u16 = 2058;
    pub const INVERSE_FLATTENING: u16 = 2059;
    pub const PRIME_MERIDIAN: u16 = 2061;
    pub const PROJECTED_SYSTEM: u16 = 3072;
    pub const PROJECTION: u16 = 3074;
    pub const METHOD: u16 = 3075;
    pub const LINEAR_UNIT: u16 = 3076;
    pub const LINEAR_UNIT_SIZE: u16 = 3077;
    pub const STANDARD_PARALLEL: u16 = 3078;
    pub const ORIGIN_LONGITUDE: u16 = 3080;
    pub const ORIGIN_LATITUDE: u16 = 3081;
    pub const FALSE_EASTING: u16 = 3082;
    pub const FALSE_NORTHING: u16 = 3083;
    pub const CENTRE_LONGITUDE: u16 = 3088;
    pub const CENTRE_LATITUDE: u16 = 3089;
    pub const ORIGIN_SCALE: u16 = 3092;
    pub const CENTRE_SCALE: u16 = 3093;
    pub const POLE_LONGITUDE: u16 = 3095;
    pub const VERTICAL_UNIT: u16 = 4099;
}

/// Values of keys, from the same standard.
pub(super) mod code {
    pub const PROJECTED: u16 = 1;
    pub const GEOGRAPHIC: u16 = 2;
    pub const PIXEL_IS_AREA: u16 = 1;
    pub const PIXEL_IS_POINT: u16 = 2;
    pub const STEREOGRAPHIC: u16 = 14;
    pub const POLAR_STEREOGRAPHIC: u16 = 15;
    pub const OBLIQUE_STEREOGRAPHIC: u16 = 16;
    pub const EQUIRECTANGULAR: u16 = 17;
    pub const ORTHOGRAPHIC: u16 = 21;
    pub const METRE: u16 = 9001;
    pub const KILOMETRE: u16 = 9036;
    pub const RADIAN: u16 = 9101;
    pub const DEGREE: u16 = 9102;
    pub const DEGREE_AS_SUPPLIED: u16 = 9122;
    pub const USER_DEFINED: u16 = 32767;
}

const DOUBLES_TAG: u16 = 34736;
const TEXT_TAG: u16 = 34737;

/// Published lunar spheres run from 1,737,150 to 1,738,000 m.
const RADIUS_TOLERANCE_M: f64 = 2000.0;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Code(u16),
    Numbers(Vec<f64>),
    Text(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoKeys(pub(super) BTreeMap<u16, Value>);

/// How map coordinates relate to the sphere.
pub(crate) struct CoordinateSystem {
    pub family: Family,
    pub centre: LatLon,
    /// To the plane of the unit sphere's projection.
    pub map_to_plane: DAffine2,
}

impl GeoKeys {
    /// Entries that point outside their tables are left out, and missed later if they matter.
    pub(super) fn decode(directory: &[u16], doubles: &[f64], text: &str) -> Self {
        let entries = directory.as_chunks().0.iter().skip(1).filter_map(|&[key, tag, count, value]| {
            let span = usize::from(value)..usize::from(value) + usize::from(count);
            let value = match tag {
                0 => Value::Code(value),
                DOUBLES_TAG => Value::Numbers(doubles.get(span)?.to_vec()),
                TEXT_TAG => Value::Text(text.get(span)?.to_owned()),
                _ => return None,
            };
            Some((key, value))
        });
        Self(entries.collect())
    }

    /// The directory, doubles and text tags.
    pub(super) fn encode(&self) -> (Vec<u16>, Vec<f64>, String) {
        let (mut directory, mut doubles, mut text) =
            (vec![1, 1, 0, self.0.len() as u16], Vec::new(), String::new());
        for (&key, value) in &self.0 {
            match value {
                Value::Code(code) => directory.extend([key, 0, 1, *code]),
                Value::Numbers(numbers) => {
                    directory.extend([key, DOUBLES_TAG, numbers.len() as u16, doubles.len() as u16]);
                    doubles.extend(numbers);
                }
                Value::Text(words) => {
                    directory.extend([key, TEXT_TAG, words.chars().count() as u16, text.len() as u16]);
                    text.extend(words.chars().map(|letter| if letter.is_ascii() { letter } else { '?' }));
                }
            }
        }
        (directory, doubles, text)
    }

    pub(super) fn code(&self, key: u16) -> Option<u16> {
        if let Some(Value::Code(code)) = self.0.get(&key) { Some(*code) } else { None }
    }

    /// The number under the first of these keys that has one: writers differ in which they use.
    pub(super) fn number(&self, keys: &[u16]) -> Option<f64> {
        keys.iter().find_map(|key| {
            if let Value::Numbers(numbers) = self.0.get(key)? { numbers.first().copied() } else { None }
        })
    }

    pub(crate) fn coordinate_system(&self) -> Result<CoordinateSystem, DemProblem> {
        let radius_m = self.radius_m()?;
        let meridian_deg = self.number(&[key::PRIME_MERIDIAN]).unwrap_or(0.0);
        if self.code(key::MODEL) == Some(code::GEOGRAPHIC) {
            let unit_rad = match self.code(key::ANGULAR_UNIT) {
                None | Some(code::DEGREE | code::DEGREE_AS_SUPPLIED) => 1.0_f64.to_radians(),
                Some(code::RADIAN) => 1.0,
                Some(other) => return Err(DemProblem::Projection(format!("angular unit {other}"))),
            };
            let centre = LatLon { latitude_deg: 0.0, longitude_deg: meridian_deg };
            let map_to_plane = DAffine2::from_scale(DVec2::splat(unit_rad));
            return Ok(CoordinateSystem { family: Family::Cylindrical, centre, map_to_plane });
        }
        let number = |keys: &[u16]| self.number(keys).unwrap_or(0.0);
        let longitude_deg =
            meridian_deg + number(&[key::POLE_LONGITUDE, key::ORIGIN_LONGITUDE, key::CENTRE_LONGITUDE]);
        let mut centre =
            LatLon { latitude_deg: number(&[key::ORIGIN_LATITUDE, key::CENTRE_LATITUDE]), longitude_deg };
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
            Some(other) => (self.number(&[key::LINEAR_UNIT_SIZE]))
                .ok_or_else(|| DemProblem::Projection(format!("linear unit {other}")))?,
        };
        let false_origin = DVec2::new(number(&[key::FALSE_EASTING]), number(&[key::FALSE_NORTHING]));
        let per_unit = unit_m / (radius_m * scale);
        let map_to_plane =
            DAffine2::from_scale_angle_translation(per_unit, 0.0, origin - false_origin * per_unit);
        Ok(CoordinateSystem { family, centre, map_to_plane })
    }

    /// The radius of the coordinate system's sphere, which must be the Moon's.
    pub(super) fn radius_m(&self) -> Result<f64, DemProblem> {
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
        1 => "transverse Mercator",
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
