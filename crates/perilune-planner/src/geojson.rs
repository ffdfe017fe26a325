//! A schedule as the file that a vehicle follows.

use perilune_frames::{BodyId, Diagnostic};
use serde_json::{Value, json};

use super::{Activity, Leg, Request, Schedule};
use perilune_survey::{
    features::collection,
    route::{Route, Waypoint},
};

impl Schedule {
    /// The schedule as a route, with a time for each point. A halt is a point that is repeated.
    pub fn route(&self, request: &Request) -> Result<Route, Diagnostic> {
        let mut waypoints = vec![Waypoint::timed(request.origin, self.start)];
        for leg in &self.legs {
            if let (Activity::Stay(stop), Some(here)) = (leg.activity, waypoints.last_mut()) {
                here.name.clone_from(&request.stops[stop].name);
                here.loads_on.clone_from(&request.stops[stop].loads);
            }
            if !leg.times_s.is_empty() {
                waypoints.push(Waypoint::timed(leg.places[1], self.start.plus_s(leg.times_s.end)));
            }
        }
        Route::new(waypoints)
    }

    /// The schedule as GeoJSON: one `LineString` with `coordTimes`, and a `Point` for each halt.
    pub fn geojson(&self, request: &Request) -> Result<String, Diagnostic> {
        let mut line = self.route(request)?.to_feature();
        line["properties"]["vehicle"] = json!(request.vehicle);
        line["properties"]["distance_m"] = json!(self.distance_m());
        let halt = |leg: &Leg| {
            let (place, stop) = match leg.activity {
                Activity::Drive => return None,
                Activity::Wait => (leg.places[0], None),
                Activity::Stay(stop) => (leg.places[0], Some(&request.stops[stop])),
            };
            let mut properties = json!({
                "action": if stop.is_some() { "stay" } else { "wait" },
                "time": self.start.plus_s(leg.times_s.start).to_string(),
                "halt_s": ((leg.times_s.end - leg.times_s.start) * 1e3).round() / 1e3,
            });
            if let Some(stop) = stop {
                properties["name"] = json!(stop.name);
                properties["on"] = if stop.loads.is_empty() { Value::Null } else { json!(stop.loads) };
            }
            let geometry =
                json!({ "type": "Point", "coordinates": [place.longitude_deg, place.latitude_deg] });
            Some(json!({ "type": "Feature", "properties": properties, "geometry": geometry }))
        };
        Ok(collection(BodyId::MOON, [line].into_iter().chain(self.legs.iter().filter_map(halt))))
    }
}
