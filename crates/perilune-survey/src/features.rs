//! Points and lines written as GeoJSON, for a GIS.

use perilune_frames::{BodyId, Geodetic};
use serde::Serialize;
use serde_json::{Value, json};

/// One point or line, and what is said of it.
#[derive(Debug, Serialize)]
#[serde(tag = "type")]
pub struct Feature {
    geometry: Value,
    properties: Value,
}

impl Feature {
    /// A point, with its height above the reference sphere as its third coordinate.
    pub fn point(at: Geodetic, properties: Value) -> Self {
        let position = [at.place.longitude_deg, at.place.latitude_deg, at.height_m];
        Self { geometry: json!({ "type": "Point", "coordinates": position }), properties }
    }

    /// A line through points. One that crosses longitude 180 and not 0 has longitudes from 0 to 360, so that
    /// a GIS draws it unbroken.
    pub fn line(points: &[Geodetic], properties: Value) -> Self {
        let longitudes_from = |west_deg: f64| {
            let wrap = move |east_deg: f64| east_deg - 360.0 * ((east_deg - west_deg) / 360.0).floor();
            Vec::from_iter(points.iter().map(|point| wrap(point.place.longitude_deg)))
        };
        let is_broken = |all_deg: &[f64]| all_deg.array_windows().any(|[a, b]| (a - b).abs() > 180.0);
        let [usual, eastward] = [-180.0, 0.0].map(longitudes_from);
        let longitudes_deg = if is_broken(&usual) && !is_broken(&eastward) { eastward } else { usual };
        let position =
            |(at, longitude_deg): (&Geodetic, f64)| [longitude_deg, at.place.latitude_deg, at.height_m];
        let positions: Vec<_> = points.iter().zip(longitudes_deg).map(position).collect();
        Self { geometry: json!({ "type": "LineString", "coordinates": positions }), properties }
    }
}

/// The text of a GeoJSON file, with a line for each feature.
///
/// RFC 7946 knows only the Earth, so the file names the body's sphere in the older `crs` member, which GDAL
/// and QGIS still read.
pub fn collection(body: BodyId, features: impl IntoIterator<Item = impl Serialize>) -> String {
    let crs = json!({ "type": "name", "properties": { "name": format!("urn:ogc:def:crs:IAU_2015::{}00", body.0) } });
    let features: Vec<_> = features.into_iter().map(|feature| format!("\n{}", json!(feature))).collect();
    format!("{{\"type\":\"FeatureCollection\",\"crs\":{crs},\"features\":[{}\n]}}\n", features.join(","))
}
