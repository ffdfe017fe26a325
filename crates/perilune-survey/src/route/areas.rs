//! Polygons from GeoJSON, in the same coordinate systems as a route.

use std::path::Path;

use glam::DVec2;
use perilune_frames::{Code, Diagnostic, LatLon, text};
use perilune_terrain::Terrain;
use serde_json::Value;

use super::{file::Source, geojson};

/// A polygon: its outer ring, and then its holes.
pub type Area = Vec<Vec<LatLon>>;

/// Reads every `Polygon` and `MultiPolygon` of a file, and gives what that left in doubt too.
pub fn read_areas(path: &Path, terrain: &Terrain) -> Result<(Vec<Area>, Vec<Diagnostic>), Diagnostic> {
    let mut source = Source { file: Some(path.display().to_string()), ..Source::default() };
    let text = text::read(path).map_err(|error| source.problem(Code::Unreadable, error))?;
    let root: Value = serde_json::from_str(&text).map_err(|error| {
        let text = format!("it is not GeoJSON ({error}); convert it with `ogr2ogr areas.geojson FILE`");
        source.problem(Code::Malformed, text).on_line(error.line())
    })?;
    let system = geojson::named_system(&root).map_err(|text| source.problem(Code::Unsupported, text))?;
    let (mut polygons, mut others) = (Vec::new(), 0);
    gather(&root, &mut polygons, &mut others);
    if polygons.is_empty() {
        return Err(source.problem(
            Code::Missing,
            "it has no polygon; draw each area as a Polygon, or buffer its lines and points",
        ));
    }
    if others > 0 {
        let text = format!(
            "its {others} lines and points enclose nothing, and are not kept out of; buffer them into polygons"
        );
        source.warnings.push(source.problem(Code::Ignored, text));
    }

    // Points are counted through the whole file.
    let rings = || polygons.iter().flat_map(|polygon| list(polygon)).map(list);
    let mut points = Vec::new();
    for ring in rings() {
        if ring.len() < 3 {
            return Err(source.problem_at(
                points.len(),
                Code::Malformed,
                "it begins a ring of under three points; redraw the area",
            ));
        }
        for position in ring {
            let point = position[0].as_f64().zip(position[1].as_f64()).map(DVec2::from);
            let problem = || {
                source.problem_at(
                    points.len(),
                    Code::Malformed,
                    "it is not two numbers; write [longitude, latitude]",
                )
            };
            points.push(point.ok_or_else(problem)?);
        }
    }
    let mut places = source.places(&points, system, terrain)?.into_iter();
    let mut area = |polygon: &Value| {
        list(polygon).iter().map(|ring| places.by_ref().take(list(ring).len()).collect()).collect()
    };
    Ok((polygons.iter().map(|polygon| area(polygon)).collect(), source.warnings))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn gather<'a>(object: &'a Value, polygons: &mut Vec<&'a Value>, others: &mut usize) {
    match object["type"].as_str() {
        Some("Polygon") => polygons.push(&object["coordinates"]),
        Some("MultiPolygon") => polygons.extend(list(&object["coordinates"])),
        Some("Feature") => gather(&object["geometry"], polygons, others),
        _ if object["coordinates"].is_array() => *others += 1,
        _ => list(&object["features"])
            .iter()
            .chain(list(&object["geometries"]))
            .for_each(|member| gather(member, polygons, others)),
    }
}
