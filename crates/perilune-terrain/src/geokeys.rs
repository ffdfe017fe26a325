//! A coordinate system as GeoTIFF keys state it. PDS3 labels and well-known text are translated to the same keys.

use std::collections::BTreeMap;

/// Key numbers, from the GeoTIFF standard.
pub(crate) mod key {
    pub const MODEL: u16 = 1024;
    pub const RASTER: u16 = 1025;
    pub const CITATION: u16 = 1026;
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
    pub const PROJECTED_CITATION: u16 = 3073;
    pub const PROJECTION: u16 = 3074;
    pub const METHOD: u16 = 3075;
    pub const LINEAR_UNIT: u16 = 3076;
    pub const LINEAR_UNIT_SIZE: u16 = 3077;
    pub const STANDARD_PARALLEL: u16 = 3078;
    pub const ORIGIN_LONGITUDE: u16 = 3080;
    pub const ORIGIN_LATITUDE: u16 = 3081;
    pub const FALSE_EASTING: u16 = 3082;
    pub const FALSE_NORTHING: u16 = 3083;
    pub const FALSE_ORIGIN_LONGITUDE: u16 = 3084;
    pub const FALSE_ORIGIN_LATITUDE: u16 = 3085;
    pub const FALSE_ORIGIN_EASTING: u16 = 3086;
    pub const FALSE_ORIGIN_NORTHING: u16 = 3087;
    pub const CENTRE_LONGITUDE: u16 = 3088;
    pub const CENTRE_LATITUDE: u16 = 3089;
    pub const CENTRE_EASTING: u16 = 3090;
    pub const CENTRE_NORTHING: u16 = 3091;
    pub const ORIGIN_SCALE: u16 = 3092;
    pub const CENTRE_SCALE: u16 = 3093;
    pub const POLE_LONGITUDE: u16 = 3095;
    pub const VERTICAL_SYSTEM: u16 = 4096;
    pub const VERTICAL_UNIT: u16 = 4099;
}

/// Values of keys, from the same standard.
pub(crate) mod code {
    pub const PROJECTED: u16 = 1;
    pub const GEOGRAPHIC: u16 = 2;
    pub const PIXEL_IS_AREA: u16 = 1;
    pub const PIXEL_IS_POINT: u16 = 2;
    pub const TRANSVERSE_MERCATOR: u16 = 1;
    pub const STEREOGRAPHIC: u16 = 14;
    pub const POLAR_STEREOGRAPHIC: u16 = 15;
    pub const OBLIQUE_STEREOGRAPHIC: u16 = 16;
    pub const EQUIRECTANGULAR: u16 = 17;
    pub const ORTHOGRAPHIC: u16 = 21;
    pub const METRE: u16 = 9001;
    pub const FOOT: u16 = 9002;
    pub const SURVEY_FOOT: u16 = 9003;
    pub const KILOMETRE: u16 = 9036;
    pub const RADIAN: u16 = 9101;
    pub const DEGREE: u16 = 9102;
    pub const GON: u16 = 9106;
    pub const DEGREE_AS_SUPPLIED: u16 = 9122;
    pub const USER_DEFINED: u16 = 32767;
}

const DOUBLES_TAG: u16 = 34736;
const TEXT_TAG: u16 = 34737;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Code(u16),
    Numbers(Vec<f64>),
    Text(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoKeys(pub(crate) BTreeMap<u16, Value>);

impl GeoKeys {
    /// Entries that point outside their tables are left out, and missed later if they matter.
    pub(crate) fn decode(directory: &[u16], doubles: &[f64], text: &str) -> Self {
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
    pub(crate) fn encode(&self) -> (Vec<u16>, Vec<f64>, String) {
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

    pub(crate) fn code(&self, key: u16) -> Option<u16> {
        if let Some(Value::Code(code)) = self.0.get(&key) { Some(*code) } else { None }
    }

    /// The number under the first of these keys that has one: writers differ in which they use.
    pub(crate) fn number(&self, keys: &[u16]) -> Option<f64> {
        keys.iter().find_map(|key| {
            if let Value::Numbers(numbers) = self.0.get(key)? { numbers.first().copied() } else { None }
        })
    }

    pub(crate) fn set_number(&mut self, key: u16, number: f64) {
        self.0.insert(key, Value::Numbers(vec![number]));
    }

    /// Whether the keys name a vertical system too.
    pub(crate) fn is_vertical(&self) -> bool {
        self.0.range(key::VERTICAL_SYSTEM..=key::VERTICAL_UNIT).next().is_some()
    }

    /// The well-known text that Esri's programs and GDAL put in a citation, for what keys cannot say.
    pub(crate) fn esri_text(&self) -> Option<&str> {
        [key::PROJECTED_CITATION, key::CITATION, key::GEOGRAPHIC_CITATION].iter().find_map(|key| {
            let Value::Text(text) = self.0.get(key)? else { return None };
            Some(text.split_once("ESRI PE String = ")?.1.trim_end_matches('|'))
        })
    }

    /// Longitude and latitude, in degrees, on a sphere.
    pub(crate) fn geographic(radius_m: f64) -> Self {
        let citation = Value::Text("GCS Name = Moon|Datum = Moon|Ellipsoid = Moon|".to_owned());
        let mut keys = Self(BTreeMap::from([(key::GEOGRAPHIC_CITATION, citation)]));
        keys.set_codes([
            (key::MODEL, code::GEOGRAPHIC),
            (key::RASTER, code::PIXEL_IS_AREA),
            (key::ANGULAR_UNIT, code::DEGREE),
        ]);
        keys.set_codes(
            [key::GEOGRAPHIC_SYSTEM, key::DATUM, key::ELLIPSOID].map(|key| (key, code::USER_DEFINED)),
        );
        keys.set_number(key::SEMI_MAJOR_AXIS, radius_m);
        keys.set_number(key::SEMI_MINOR_AXIS, radius_m);
        keys
    }

    /// A projection of a sphere in metres, about an origin.
    pub(crate) fn projected(radius_m: f64, method: u16, latitude_deg: f64, longitude_deg: f64) -> Self {
        let mut keys = Self::geographic(radius_m);
        keys.set_codes([
            (key::MODEL, code::PROJECTED),
            (key::LINEAR_UNIT, code::METRE),
            (key::METHOD, method),
        ]);
        keys.set_codes([key::PROJECTED_SYSTEM, key::PROJECTION].map(|key| (key, code::USER_DEFINED)));
        let (latitude_key, longitude_key) = match method {
            code::POLAR_STEREOGRAPHIC => (key::ORIGIN_LATITUDE, key::POLE_LONGITUDE),
            code::TRANSVERSE_MERCATOR => (key::ORIGIN_LATITUDE, key::ORIGIN_LONGITUDE),
            _ => (key::CENTRE_LATITUDE, key::CENTRE_LONGITUDE),
        };
        keys.set_number(latitude_key, latitude_deg);
        keys.set_number(longitude_key, longitude_deg);
        keys
    }

    fn set_codes(&mut self, codes: impl IntoIterator<Item = (u16, u16)>) {
        self.0.extend(codes.into_iter().map(|(key, code)| (key, Value::Code(code))));
    }
}

/// The code of a projection that is read, by any name that labels and well-known text give it.
pub(crate) fn method_named(name: &str) -> Option<u16> {
    Some(match squeezed(name).trim_end_matches("projection").trim_end_matches("spherical") {
        "simplecylindrical"
        | "equirectangular"
        | "equirectangularcylindrical"
        | "equidistantcylindrical"
        | "cylindricalequidistant"
        | "equidistant"
        | "platecarree"
        | "platecarre" => code::EQUIRECTANGULAR,
        "polarstereographic"
        | "polarstereographicvarianta"
        | "polarstereographicvariantb"
        | "northpolarstereographic"
        | "southpolarstereographic"
        | "stereographicnorthpole"
        | "stereographicsouthpole" => code::POLAR_STEREOGRAPHIC,
        "stereographic" | "obliquestereographic" | "doublestereographic" => code::STEREOGRAPHIC,
        "orthographic" | "polarorthographic" | "obliqueorthographic" => code::ORTHOGRAPHIC,
        "transversemercator" | "gausskruger" => code::TRANSVERSE_MERCATOR,
        _ => return None,
    })
}

/// A name's letters and digits, in lower case, so that its spellings compare equal.
pub(crate) fn squeezed(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
}
