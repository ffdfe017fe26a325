//! A route as a list of waypoints: reading it, checking it and writing it.

use std::{fmt::Display, path::Path};

use glam::DVec2;
use perilune_frames::{Code, Diagnostic, LatLon, MOON_RADIUS_M, text};
use perilune_terrain::{MapSystem, Terrain};
use serde_json::{Value, json};

use super::{Waypoint, geojson, table};

/// The most waypoints that a route may have.
pub const MAX_WAYPOINTS: usize = 1_000_000;
/// A point this far from the vehicle is suspected of having its angles the wrong way round.
const FAR_M: f64 = 20e3;

/// The places that a vehicle passes through in turn, along great circles.
///
/// Either every waypoint has a time, or only the first has, or none. A place that is repeated with a later
/// time is a halt. [`timetable`](Self::timetable) says when each is reached.
///
/// ```
/// use perilune_frames::LatLon;
/// use perilune_survey::route::{Route, Waypoint};
///
/// let route = Route::new(vec![Waypoint::at(LatLon::new(0.0, 0.0)?), Waypoint::at(LatLon::new(0.1, 0.0)?)])?;
/// assert_eq!(route.length_m().round(), 3032.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    waypoints: Vec<Waypoint>,
    source: Source,
}

/// Where a route was read from, so that a problem can name the file and the point.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Source {
    pub file: Option<String>,
    /// The line of each waypoint, in a table.
    pub lines: Vec<usize>,
    pub warnings: Vec<Diagnostic>,
}

impl Source {
    pub fn problem(&self, code: Code, text: impl Display) -> Diagnostic {
        self.file.iter().fold(Diagnostic::new(code, text), Diagnostic::in_file)
    }

    pub fn problem_at(&self, index: usize, code: Code, text: impl Display) -> Diagnostic {
        let problem = self.problem(code, format!("point {}: {text}", index + 1));
        self.lines.get(index).into_iter().copied().fold(problem, Diagnostic::on_line)
    }

    /// Gives a waypoint one of the file's fields, and warns once of a name that looks misspelt.
    pub fn set(&mut self, waypoint: &mut Waypoint, field: &str, value: &Value) -> Result<(), String> {
        if !waypoint.set(field, value)?
            && let Some(intended) = Waypoint::intended_field(field)
        {
            let warning =
                self.problem(Code::Ignored, format!("`{field}` is not read; did you mean `{intended}`?"));
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(())
    }

    /// Turns a GIS's x and y into places. A GIS names no system that has no code, so numbers that cannot be
    /// degrees are taken to be in that of the first elevation model.
    pub fn places(
        &mut self,
        points: &[DVec2],
        named: Option<MapSystem>,
        terrain: &Terrain,
    ) -> Result<Vec<LatLon>, Diagnostic> {
        let mut system = named;
        if let (None, Some(index)) =
            (named, points.iter().position(|point| point.abs().max_element() > 360.0))
        {
            let of_dem =
                terrain.first_dem().and_then(|dem| Some((dem.name(), MapSystem::of_grid(dem.grid())?)));
            let Some((name, projection)) = of_dem.filter(|(_, system)| !system.is_geographic()) else {
                let text = format!(
                    "{} is not a longitude and a latitude, and the file names no projection; save it in IAU_2015:30100",
                    points[index]
                );
                return Err(self.problem_at(index, Code::InvalidValue, text));
            };
            let text = format!(
                "it names no coordinate system, so its numbers are taken to be in the projection of {name}; \
                 save it in IAU_2015:30100 to leave no doubt"
            );
            self.warnings.push(self.problem(Code::Doubtful, text));
            system = Some(projection);
        }
        let place = |point: DVec2| match system.filter(|system| !system.is_geographic()) {
            Some(system) => {
                system.place(point).ok_or(format!("{point} is off the Moon; check the projection"))
            }
            None if point.y.abs() > 90.0 => Err(format!(
                "its latitude, {}, is past a pole; give the longitude first, as in [{}, {}]",
                point.y, point.y, point.x
            )),
            None => LatLon::new(point.y, point.x).map_err(|error| error.to_string()),
        };
        let places = points.iter().enumerate();
        places
            .map(|(index, point)| {
                place(*point).map_err(|text| self.problem_at(index, Code::InvalidValue, text))
            })
            .collect()
    }
}

impl Route {
    /// Makes a route, if the waypoints' times are in order and their speeds and halts are possible.
    pub fn new(waypoints: Vec<Waypoint>) -> Result<Self, Diagnostic> {
        Self::checked(waypoints, Source::default())
    }

    /// Reads GeoJSON or a table of waypoints, whichever the file holds. The terrain gives the projection of
    /// a file that is in metres and names none.
    pub fn read(path: &Path, terrain: &Terrain) -> Result<Self, Diagnostic> {
        let text = text::read(path)
            .map_err(|error| Diagnostic::new(Code::Unreadable, error).in_file(path.display()))?;
        Self::parse(&text, &path.display().to_string(), terrain)
    }

    /// Reads the text of a route's file. Problems name it as `file`.
    pub fn parse(text: &str, file: &str, terrain: &Terrain) -> Result<Self, Diagnostic> {
        let mut source = Source { file: Some(file.to_owned()), ..Source::default() };
        let waypoints = match text.trim_start().chars().next() {
            Some('{' | '[') => geojson::waypoints(text, terrain, &mut source)?,
            _ if text.contains('\0') || text.trim_start().starts_with('<') => {
                let text = "it is neither GeoJSON nor CSV; convert it with `ogr2ogr route.geojson FILE`";
                return Err(source.problem(Code::Unsupported, text));
            }
            _ => table::waypoints(text, terrain, &mut source)?,
        };
        Self::checked(waypoints, source)
    }

    fn checked(waypoints: Vec<Waypoint>, source: Source) -> Result<Self, Diagnostic> {
        match waypoints.len() {
            0 => return Err(source.problem(Code::Missing, "the route has no points; give it some")),
            1..=MAX_WAYPOINTS => {}
            count => {
                let text = format!("the route has {count} points; simplify it to at most {MAX_WAYPOINTS}");
                return Err(source.problem(Code::Limit, text));
            }
        }
        let is_timed = waypoints[1..].iter().any(|waypoint| waypoint.epoch.is_some());
        for (index, waypoint) in waypoints.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| &waypoints[before]);
            if let Some(text) = fault(waypoint, before, is_timed) {
                return Err(source.problem_at(index, Code::InvalidValue, text));
            }
        }
        Ok(Self { waypoints, source })
    }

    /// Its points, in order. There is at least one.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    /// What reading the file left in doubt.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.source.warnings
    }

    /// Its length over the Moon's reference sphere, as a map measures it.
    pub fn length_m(&self) -> f64 {
        self.waypoints.windows(2).map(|leg| distance_m(leg[0].place, leg[1].place)).sum()
    }

    /// A problem with the waypoint at `index`, which names the route's file and counts the point from 1.
    pub fn problem_at(&self, index: usize, code: Code, text: impl Display) -> Diagnostic {
        self.source.problem_at(index, code, text)
    }

    /// Refuses a point that has no ground, or whose angles are plainly swapped for a vehicle that starts
    /// `near` a place. It returns a warning for the first point that no elevation model covers.
    pub fn check_against(&self, terrain: &Terrain, near: LatLon) -> Result<Option<Diagnostic>, Diagnostic> {
        let (mut previous, mut uncovered) = (near, None);
        for (index, &Waypoint { place, .. }) in self.waypoints.iter().enumerate() {
            let away_m = distance_m(previous, place);
            let longitude_deg =
                if place.longitude_deg > 180.0 { place.longitude_deg - 360.0 } else { place.longitude_deg };
            let swapped = LatLon::new(longitude_deg, place.latitude_deg);
            if away_m > FAR_M && swapped.is_ok_and(|swapped| distance_m(previous, swapped) < away_m / 10.0) {
                let text = format!(
                    "{place} is {:.0} km from {previous}, so its latitude and longitude seem to be swapped; \
                     GeoJSON gives the longitude first, and a script the latitude",
                    away_m / 1e3
                );
                return Err(self.problem_at(index, Code::InvalidValue, text));
            }
            if terrain.height(place).is_none() {
                let text = format!("{place} is off the terrain; move it, or add a DEM that covers it");
                return Err(self.problem_at(index, Code::NotCovered, text));
            }
            if uncovered.is_none() && terrain.coverage_diagnostic(place).is_some() {
                let text = format!(
                    "{place} is off every DEM, so the ground there comes from the {} base; move it, or add a DEM that covers it",
                    terrain.base()
                );
                uncovered = Some(self.problem_at(index, Code::NotCovered, text));
            }
            previous = place;
        }
        Ok(uncovered)
    }

    /// The route as a GeoJSON `Feature`: a `LineString` of longitudes and latitudes, with `coordTimes` if it
    /// has times. Each halt of a timed route is written as a repeated point.
    pub fn to_feature(&self) -> Value {
        let (mut coordinates, mut times) = (Vec::new(), Vec::new());
        for waypoint in &self.waypoints {
            let departure =
                waypoint.epoch.filter(|_| waypoint.halt_s > 0.0).map(|at| at.plus_s(waypoint.halt_s));
            for epoch in [waypoint.epoch].into_iter().chain(departure.map(Some)) {
                coordinates.push([waypoint.place.longitude_deg, waypoint.place.latitude_deg]);
                times.extend(epoch.map(|epoch| epoch.to_string()));
            }
        }
        let properties =
            if times.len() == coordinates.len() { json!({ "coordTimes": times }) } else { json!({}) };
        json!({ "type": "Feature", "properties": properties, "geometry": { "type": "LineString", "coordinates": coordinates } })
    }
}

/// What is wrong with a waypoint, given the one before it.
fn fault(waypoint: &Waypoint, before: Option<&Waypoint>, is_timed: bool) -> Option<String> {
    if let Err(error) = LatLon::new(waypoint.place.latitude_deg, waypoint.place.longitude_deg) {
        return Some(error.to_string());
    }
    // Where there are times, a table may well say that the speed at a halt is 0.
    let is_possible = |speed: &f64| speed.is_finite() && (*speed > 0.0 || (is_timed && *speed == 0.0));
    if let Some(speed) = waypoint.speed_mps.filter(|speed| !is_possible(speed)) {
        return Some(format!("its speed is {speed} m/s; give one above 0, and a `halt` to stand still"));
    }
    if !(waypoint.halt_s >= 0.0 && waypoint.halt_s.is_finite()) {
        return Some(format!("its halt is {} s; give one of 0 or more", waypoint.halt_s));
    }
    let Some(epoch) = waypoint.epoch else {
        return is_timed
            .then(|| "it has no time, though other points have; give each a time, or only the first".into());
    };
    let before = before?;
    let left = before.epoch?.plus_s(before.halt_s);
    let away_m = distance_m(before.place, waypoint.place);
    // Times are written to the millisecond.
    if epoch.since_s(left) < -2e-3 {
        Some(format!(
            "its time, {epoch}, is before the vehicle leaves the point before, at {left}; put the times in order"
        ))
    } else if epoch <= left && away_m > SAME_PLACE_M {
        Some(format!("it is {away_m:.1} m from the point before, at the same time; give it a later one"))
    } else {
        None
    }
}

/// Points nearer than this are one place, repeated.
pub(super) const SAME_PLACE_M: f64 = 1e-3;

/// The length of the great circle between two places.
pub(super) fn distance_m(from: LatLon, to: LatLon) -> f64 {
    // From the chord, which unlike the dot product keeps its digits for near places.
    2.0 * MOON_RADIUS_M * (from.up().distance(to.up()) / 2.0).min(1.0).asin()
}
