//! A point of a route, and the fields by which a file or a script describes it.

use perilune_frames::{LatLon, text};
use perilune_sky::{Epoch, parse_duration};
use serde_json::Value;

/// The usual name of each field, for suggestions.
const FIELDS: [&str; 6] = ["time", "speed_mps", "halt", "name", "on", "off"];
/// Metres a second in each unit that may follow `speed` in a field's name.
const SPEED_UNITS: [(&str, f64); 8] = [
    ("", 1.0),
    ("mps", 1.0),
    ("ms", 1.0),
    ("cms", 0.01),
    ("cmps", 0.01),
    ("kmh", 1.0 / 3.6),
    ("kph", 1.0 / 3.6),
    ("mh", 1.0 / 3600.0),
];

/// A place that a [`Route`](super::Route) passes through, and what the vehicle does there.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub place: LatLon,
    /// When the vehicle arrives, if the route has times.
    pub epoch: Option<Epoch>,
    /// The speed over the map from here on, until a later waypoint gives another.
    pub speed_mps: Option<f64>,
    /// How long the vehicle stays.
    pub halt_s: f64,
    /// What events call it. It may be empty.
    pub name: String,
    /// The paths of the loads that are switched on while the vehicle stays.
    pub loads_on: Vec<String>,
    /// The paths of the loads that are switched off while the vehicle stays.
    pub loads_off: Vec<String>,
}

impl Waypoint {
    /// A place that is passed without stopping, whenever the vehicle's speed brings it there.
    pub fn at(place: LatLon) -> Self {
        Self { place, ..Self::default() }
    }

    /// A place that is reached at an epoch.
    pub fn timed(place: LatLon, epoch: Epoch) -> Self {
        Self { epoch: Some(epoch), ..Self::at(place) }
    }

    /// Takes a property or a cell, and says whether its name means anything. A blank one changes nothing.
    #[doc(hidden)]
    pub fn set(&mut self, field: &str, value: &Value) -> Result<bool, String> {
        let name = field.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let text = plain(value);
        let halt_unit = ["halt", "stay", "dwell", "wait"].iter().find_map(|word| name.strip_prefix(word));
        let halt_unit =
            halt_unit.filter(|unit| ["", "s", "min", "minutes", "h", "hours", "d", "days"].contains(unit));
        match (name.as_str(), name.strip_prefix("speed"), halt_unit) {
            (
                "time" | "utc" | "timeutc" | "epoch" | "datetime" | "timestamp" | "arrival" | "arrivalutc",
                ..,
            ) => {
                self.epoch = if text.is_empty() { self.epoch } else { Some(epoch(&text)?) };
            }
            ("name", ..) => self.name = text,
            ("on", ..) => self.loads_on = paths(value),
            ("off", ..) => self.loads_off = paths(value),
            (_, Some(_), _) | (_, _, Some(_)) if text.is_empty() => {}
            (_, Some(unit), _) => {
                let (_, unit_mps) = (SPEED_UNITS.iter().find(|(known, _)| *known == unit))
                    .ok_or_else(|| format!("the unit of `{field}` is not known; give `speed_mps`"))?;
                let speed = (text.replace(',', ".").parse::<f64>())
                    .map_err(|_| format!("its speed, `{text}`, is not a number; give metres a second"))?;
                self.speed_mps = Some(speed * unit_mps);
            }
            (_, _, Some(_)) if text.parse() == Ok(0.0) => self.halt_s = 0.0,
            (_, _, Some(unit)) => {
                let duration = format!("{}{unit}", text.replace(',', "."));
                self.halt_s = parse_duration(&duration).map_err(|error| error.to_string())?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The field that a name was probably meant to be. Short names are too like other words to tell.
    pub(super) fn intended_field(name: &str) -> Option<&'static str> {
        let is_near = |field: &&str| {
            field.len() > 3
                && text::is_misspelling(name, field)
                && name.len().abs_diff(field.len()) <= 1
                && name.to_lowercase().starts_with(&field[..2])
        };
        FIELDS.into_iter().chain(["speed", "coordTimes"]).find(is_near)
    }

    pub(super) fn switches_loads(&self) -> bool {
        !(self.loads_on.is_empty() && self.loads_off.is_empty())
    }
}

pub(super) fn epoch(text: &str) -> Result<Epoch, String> {
    text.parse::<Epoch>().map_err(|error| error.to_string())
}

/// A value as the text that a table would hold.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}

/// The items of a list, however deeply nested. A GIS that has no lists keeps one as text: either JSON, or
/// GDAL's `(2:first,second)`.
pub(super) fn items(value: &Value) -> Vec<String> {
    if let Value::Array(list) = value {
        return list
            .iter()
            .flat_map(|item| if item.is_array() { items(item) } else { vec![plain(item)] })
            .collect();
    }
    let text = plain(value);
    if let Ok(list @ Value::Array(_)) = serde_json::from_str(&text) {
        return items(&list);
    }
    let counted = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')?.split_once(':'));
    let list = counted.map_or(text.as_str(), |(_, list)| list);
    list.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

fn paths(value: &Value) -> Vec<String> {
    items(value).iter().flat_map(|item| item.split_whitespace()).map(str::to_owned).collect()
}
