//! Columns that scripts add to the telemetry.

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic};
use serde::Deserialize;

use crate::{Clock, Signals, SimAppExt, Telemetry, TypedCommand};

/// More names than this come from a loop that makes a new one each time round.
const MOST_COLUMNS: usize = 1000;
/// The columns that telemetry and sweeps have of their own.
const TAKEN: [&str; 10] = [
    "utc",
    "et_s",
    "world_s",
    "case",
    "status",
    "message",
    "site",
    "latitude_deg",
    "longitude_deg",
    "height_m",
];

/// Sets a column of the script's own, which keeps its value until the next `Record` of that name.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The column's name: a letter, and then letters, digits and underscores.
    pub name: String,
    /// Its value. A script's `true` and `false` are 1 and 0.
    #[serde(deserialize_with = "number_or_flag")]
    pub value: f64,
}

impl Record {
    /// The command that sets the column `name` to `value`.
    pub fn new(name: impl Into<String>, value: f64) -> Self {
        Self { name: name.into(), value }
    }
}

fn number_or_flag<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    let number = value.as_f64().or(value.as_bool().map(f64::from));
    number.ok_or_else(|| serde::de::Error::custom(format!("a column holds numbers, and not {value}")))
}

/// How many columns scripts have made.
#[derive(Resource, Default)]
struct ScriptColumns(usize);

impl TypedCommand for Record {
    const NAME: &'static str = "Record";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let Self { name, value } = self;
        let is_word =
            name.starts_with(char::is_alphabetic) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        if !is_word {
            let problem = format!(
                "`{name}` cannot name a column; use a letter, and then letters, digits and underscores"
            );
            return Err(Diagnostic::new(Code::InvalidValue, problem));
        }
        if TAKEN.contains(&name.as_str()) {
            return Err(Diagnostic::new(
                Code::Conflict,
                format!("tables have a column `{name}` of their own; choose another name"),
            ));
        }
        let (known, made) = (world.resource::<Signals>().names().len(), world.resource::<ScriptColumns>().0);
        if made >= MOST_COLUMNS && !world.resource::<Signals>().names().contains(&name) {
            let problem = format!(
                "scripts may record {MOST_COLUMNS} columns at most; record each value under the same name"
            );
            return Err(Diagnostic::new(Code::Limit, problem));
        }
        let mut signals = world.resource_mut::<Signals>();
        let signal = signals.add_named(name.clone());
        signals.set(signal, value);
        world.resource_mut::<ScriptColumns>().0 += usize::from(signal.0 == known);
        let clock = *world.resource::<Clock>();
        world.resource_mut::<Telemetry>().note(&name, signal, value, &clock);
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<ScriptColumns>().add_command::<Record>();
}
