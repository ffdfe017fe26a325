//! What only a scene test can call: `assert_snapshot` and `telemetry`.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use perilune_core::AppExt;
use perilune_frames::{Code, Diagnostic, Setting, StagedFile, text};
use perilune_sim::{Mission, Row, SimError, Telemetry};
use serde_json::{Map, Value};

use crate::{difference::difference, limits};

/// Adds `assert_snapshot` and `telemetry`. They need [`Snapshots`] in the world, and a host that leaves the rows alone.
pub struct TestingPlugin;

impl Plugin for TestingPlugin {
    fn build(&self, app: &mut App) {
        app.add_function("assert_snapshot", assert_snapshot).add_function("telemetry", telemetry);
    }
}

/// One test's recorded values, which a JSON file holds by name.
#[derive(Resource, Debug)]
pub struct Snapshots {
    path: PathBuf,
    bless: bool,
    stored: BTreeMap<String, Value>,
    taken: BTreeMap<String, Value>,
}

impl Snapshots {
    /// Reads a test's snapshot file, if there is one. With `bless`, values that differ from it are accepted.
    pub fn open(path: &Path, bless: bool) -> Result<Self, SimError> {
        let stored = match text::read(path) {
            Ok(text) => serde_json::from_str(&text).map_err(|error| error.to_string()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeMap::new()),
            Err(error) => Err(error.to_string()),
        };
        let stored = stored.map_err(|error| {
            SimError::new(format!(
                "{}: {error}; mend it, or delete it and run with {}",
                path.display(),
                Setting::Bless
            ))
        })?;
        Ok(Self { path: path.to_owned(), bless, stored, taken: BTreeMap::new() })
    }

    /// When blessing, makes the file hold the values taken and no others. Says whether that changed it.
    pub fn save(&self) -> io::Result<bool> {
        if !self.bless || self.taken == self.stored {
            return Ok(false);
        }
        StagedFile::write_whole(&self.path, serde_json::to_string_pretty(&self.taken)? + "\n")?;
        Ok(true)
    }
}

fn assert_snapshot(
    world: &mut World,
    (name, value, tolerance): (String, Value, f64),
) -> Result<Option<String>, Diagnostic> {
    let snapshots = world.get_resource_mut::<Snapshots>();
    let snapshots = snapshots
        .ok_or_else(|| Diagnostic::new(Code::Missing, "snapshots work only in a scene test"))?
        .into_inner();
    if tolerance < 0.0 {
        return Err(Diagnostic::new(
            Code::InvalidValue,
            format!("the tolerance must be 0 or more, not {tolerance}"),
        ));
    }
    if snapshots.taken.contains_key(&name) {
        return Err(Diagnostic::new(
            Code::Conflict,
            format!("the snapshot `{name}` is taken twice; give each its own name"),
        ));
    }
    let (stored, file) = (snapshots.stored.get(&name), snapshots.path.display());
    let failure = match stored {
        Some(stored) => difference(&value, stored, tolerance).map(|difference| {
            format!("snapshot `{name}` of {file}, which {} would update: {difference}", Setting::Bless)
        }),
        None => Some(format!("{file} has no snapshot `{name}`; record it with {}", Setting::Bless)),
    };
    // A value that still agrees is kept, so that blessing changes only what has changed.
    snapshots.taken.insert(name, stored.filter(|_| failure.is_none()).cloned().unwrap_or(value));
    Ok(failure.filter(|_| !snapshots.bless))
}

fn telemetry(world: &mut World, (): ()) -> Result<Map<String, Value>, Diagnostic> {
    if world.resource::<Mission>().every_s.is_none() {
        return Err(Diagnostic::new(
            Code::Missing,
            "no rows are being taken; begin the test with a line such as `//! every: 1h`",
        ));
    }
    let telemetry = world.resource::<Telemetry>();
    if telemetry.rows().len() > limits::ELEMENTS {
        let (rows, most) = (telemetry.rows().len(), limits::ELEMENTS);
        return Err(Diagnostic::new(
            Code::Limit,
            format!("{rows} rows are more than telemetry() gives, {most}; lengthen `//! every:`"),
        ));
    }
    let column = |cell: &dyn Fn(&Row) -> Value| telemetry.rows().iter().map(cell).collect::<Value>();
    let mut columns = Map::new();
    columns.insert("utc".into(), column(&|row| row.epoch.to_string().into()));
    columns.insert("et_s".into(), column(&|row| row.epoch.et_s().into()));
    columns.insert("world_s".into(), column(&|row| row.world_s.into()));
    for (index, name) in telemetry.columns().iter().enumerate() {
        columns.insert(name.clone(), column(&|row| row.values.get(index).copied().into()));
    }
    Ok(columns)
}
