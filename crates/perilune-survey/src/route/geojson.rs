//! Waypoints from GeoJSON (RFC 7946), with the older `crs` member that GDAL and QGIS still write.

use glam::DVec2;
use perilune_frames::{Code, Diagnostic};
use perilune_terrain::{MapSystem, Terrain};
use serde_json::{Map, Value};

use super::{
    Waypoint,
    file::{SAME_PLACE_M, Source, distance_m},
    waypoint::{epoch, items},
};

/// How near a line must begin to the end of the one before, and a marked halt must be to a vertex.
const SNAP_M: f64 = 5.0;

/// The lines or the points of one geometry, and the properties of its feature.
struct Shape<'a> {
    is_line: bool,
    parts: Vec<&'a [Value]>,
    properties: Option<&'a Map<String, Value>>,
}

/// The vertices of the file's lines, end to end; or, if it has none, its points in order.
pub(super) fn waypoints(
    text: &str,
    terrain: &Terrain,
    source: &mut Source,
) -> Result<Vec<Waypoint>, Diagnostic> {
    let root: Value = serde_json::from_str(text).map_err(|error| {
        source
            .problem(Code::Malformed, format!("it is not JSON ({error}); export it again"))
            .on_line(error.line())
    })?;
    let system = named_system(&root).map_err(|text| source.problem(Code::Unsupported, text))?;
    let mut shapes = Vec::new();
    gather(&root, None, &mut shapes);
    let has_line = shapes.iter().any(|shape| shape.is_line);
    let (path, marks): (Vec<_>, Vec<_>) = shapes.into_iter().partition(|shape| shape.is_line == has_line);
    if path.is_empty() {
        return Err(
            source.problem(Code::Missing, "it has no line and no points; draw the route as a LineString")
        );
    }
    let mut waypoints = read(&path, system, terrain, source)?;
    for mark in marks {
        // A line's own points are the ones that messages count.
        let marked = read(&[mark], system, terrain, &mut source.clone()).map_err(|problem| {
            let text = problem.message().split_once(": ").map_or("", |(_, text)| text);
            source.problem(problem.code(), format!("a Point beside the line: {text}; {}", problem.remedy()))
        })?;
        for mark in marked {
            attach(mark, &mut waypoints).map_err(|text| source.problem(Code::Conflict, text))?;
        }
    }
    Ok(waypoints)
}

pub(super) fn named_system(root: &Value) -> Result<Option<MapSystem>, String> {
    let properties = &root["crs"]["properties"];
    let name = match (root["crs"].as_str().or(properties["name"].as_str()), &properties["code"]) {
        _ if root["crs"].is_null() => return Ok(None),
        (Some(name), _) => name.to_owned(),
        (None, code) => format!("{}:{code}", root["crs"]["type"].as_str().unwrap_or_default()),
    };
    MapSystem::named(&name).map(Some).ok_or_else(|| {
        format!("its coordinate system, `{name}`, is not one of the Moon's that is read; save it in IAU_2015:30100")
    })
}

fn gather<'a>(object: &'a Value, properties: Option<&'a Map<String, Value>>, shapes: &mut Vec<Shape<'a>>) {
    let list = |value: &'a Value| value.as_array().map_or(&[][..], Vec::as_slice);
    let (coordinates, properties) = (&object["coordinates"], object["properties"].as_object().or(properties));
    let (is_line, parts) = match object["type"].as_str() {
        Some("LineString") => (true, vec![list(coordinates)]),
        Some("MultiLineString") => (true, list(coordinates).iter().map(list).collect()),
        Some("Point") => (false, vec![std::slice::from_ref(coordinates)]),
        Some("MultiPoint") => (false, vec![list(coordinates)]),
        Some("Feature") => return gather(&object["geometry"], properties, shapes),
        // Polygons, such as ground to keep out of, are no part of the way.
        _ => {
            let members = list(&object["features"]).iter().chain(list(&object["geometries"]));
            return members.for_each(|member| {
                gather(member, properties.filter(|_| object["features"].is_null()), shapes)
            });
        }
    };
    if parts.iter().any(|part| !part.is_empty()) {
        shapes.push(Shape { is_line, parts, properties });
    }
}

fn read(
    shapes: &[Shape],
    system: Option<MapSystem>,
    terrain: &Terrain,
    source: &mut Source,
) -> Result<Vec<Waypoint>, Diagnostic> {
    // A third number is a height, which the terrain gives instead.
    let positions = shapes.iter().flat_map(|shape| shape.parts.iter().copied().flatten()).enumerate();
    let points = positions.map(|(index, position)| {
        position[0].as_f64().zip(position[1].as_f64()).map(DVec2::from).ok_or_else(|| {
            source.problem_at(index, Code::Malformed, "it is not two numbers; write [longitude, latitude]")
        })
    });
    let points = points.collect::<Result<Vec<_>, _>>()?;
    let mut waypoints: Vec<_> =
        source.places(&points, system, terrain)?.into_iter().map(Waypoint::at).collect();
    let mut next = 0;
    for shape in shapes {
        let first = next;
        for part in shape.parts.iter().filter(|part| !part.is_empty()) {
            let gap_m = distance_m(waypoints[next.max(1) - 1].place, waypoints[next].place);
            if shape.is_line && gap_m > SNAP_M {
                let text = format!(
                    "it begins a line {gap_m:.0} m from the end of the line before; join the lines, or keep only one"
                );
                return Err(source.problem_at(next, Code::Conflict, text));
            }
            next += part.len();
        }
        describe(shape, &mut waypoints[first..next], source)
            .map_err(|(index, text)| source.problem_at(first + index, Code::InvalidValue, text))?;
    }
    Ok(waypoints)
}

/// Gives a shape's times to each of its points, and its other properties to the first.
fn describe(shape: &Shape, waypoints: &mut [Waypoint], source: &mut Source) -> Result<(), (usize, String)> {
    let mut times = Vec::new();
    for (field, value) in shape.properties.into_iter().flatten() {
        match field.to_lowercase().as_str() {
            "coordtimes" | "times" => times = items(value),
            "coordinateproperties" if !value["times"].is_null() => times = items(&value["times"]),
            // These name the line, or tell of its end.
            "name" | "arrival" | "arrival_utc" if shape.is_line => {}
            _ => source.set(&mut waypoints[0], field, value).map_err(|text| (0, text))?,
        }
    }
    if times.is_empty() {
        return Ok(());
    }
    if times.len() != waypoints.len() {
        let text = format!(
            "its line has {} points and {} `coordTimes`; give a time for each point, or remove the times and give a speed",
            waypoints.len(),
            times.len()
        );
        return Err((0, text));
    }
    // Beside times, a line's `halt` can only be their total.
    waypoints[0].halt_s = 0.0;
    for (index, (waypoint, time)) in waypoints.iter_mut().zip(times).enumerate() {
        waypoint.epoch = Some(epoch(&time).map_err(|text| (index, text))?);
    }
    Ok(())
}

/// Gives a vertex of the line the name, halt and switches of a point that is drawn on it.
fn attach(mark: Waypoint, waypoints: &mut [Waypoint]) -> Result<(), String> {
    let is_timed = waypoints.last().is_some_and(|last| last.epoch.is_some());
    // A way may pass a place twice: prefer the visit nearest the mark's time, and then one that halts.
    let rank = |index: usize| {
        let waypoint = &waypoints[index];
        let moves_on =
            waypoints.get(index + 1).is_none_or(|next| distance_m(waypoint.place, next.place) > SAME_PLACE_M);
        let apart_s = mark.epoch.zip(waypoint.epoch).map_or(0.0, |(one, other)| one.since_s(other).abs());
        ((distance_m(mark.place, waypoint.place) * 10.0) as u64, apart_s as u64, moves_on)
    };
    let near = (0..waypoints.len()).filter(|index| distance_m(mark.place, waypoints[*index].place) <= SNAP_M);
    let Some(index) = near.min_by_key(|index| rank(*index)) else {
        if mark.switches_loads() || (!is_timed && (mark.halt_s > 0.0 || mark.speed_mps.is_some())) {
            return Err(format!(
                "the Point at {:.5} is not on a vertex of the line; snap it to one",
                mark.place
            ));
        }
        return Ok(());
    };
    let waypoint = &mut waypoints[index];
    if !is_timed {
        waypoint.halt_s += mark.halt_s;
        waypoint.speed_mps = mark.speed_mps.or(waypoint.speed_mps);
    }
    if waypoint.name.is_empty() {
        waypoint.name = mark.name;
    }
    waypoint.loads_on.extend(mark.loads_on);
    waypoint.loads_off.extend(mark.loads_off);
    Ok(())
}
