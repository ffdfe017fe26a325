//! Rows of signals, taken on an even grid of celestial time.

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::Epoch;

use crate::{
    Agenda, Clock, GridId, Instant, Mission, SceneLoaded, Signals, SimAppExt, Visit, VisitSet, refuse,
};

/// The shortest time between rows. Epochs resolve 0.1 µs.
const SHORTEST_STEP_S: f64 = 1e-3;

/// The signals at one instant.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its epoch.
    pub epoch: Epoch,
    /// World seconds.
    pub world_s: f64,
    /// Celestial seconds run.
    pub elapsed_s: f64,
    /// In the order of [`Telemetry::columns`].
    pub values: Vec<f64>,
}

/// The rows that the host has not yet taken.
#[derive(Resource, Default, Debug)]
pub struct Telemetry {
    grid: Option<GridId>,
    /// Each column's place among the signals. They are sorted, so that no plugin's order shows.
    order: Option<Vec<usize>>,
    columns: Vec<String>,
    rows: Vec<Row>,
}

impl Telemetry {
    /// The `<prim path>.<quantity>` of each value in a row.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The rows held.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Hands over the rows held, so that a long run's memory stays flat.
    pub fn take_rows(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.rows)
    }
}

fn schedule_rows(
    mission: Res<Mission>,
    clock: Res<Clock>,
    mut agenda: ResMut<Agenda>,
    mut telemetry: ResMut<Telemetry>,
) -> Result<(), Diagnostic> {
    let Some(cadence) = mission.cadence() else { return Ok(()) };
    let every_s = cadence.nominal_s();
    if !(SHORTEST_STEP_S..f64::INFINITY).contains(&every_s) {
        return Err(Diagnostic::new(
            Code::InvalidValue,
            format!("{} is {every_s} s; rows must be at least {SHORTEST_STEP_S} s apart", Setting::Every),
        ));
    }
    telemetry.grid = Some(agenda.at_cadence(&clock, cadence));
    Ok(())
}

fn take_row(instant: Res<Instant>, signals: Res<Signals>, telemetry: ResMut<Telemetry>) {
    let Telemetry { grid, order, columns, rows } = telemetry.into_inner();
    if !grid.is_some_and(|grid| instant.is_due(grid)) {
        return;
    }
    let order = order.get_or_insert_with(|| {
        let names = signals.names();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|index| names[*index].split_once('.').map(|(prim, _)| prim));
        *columns = order.iter().map(|index| names[*index].clone()).collect();
        order
    });
    let values = order.iter().map(|index| signals.values()[*index]).collect();
    rows.push(Row { epoch: instant.epoch(), world_s: instant.world_s, elapsed_s: instant.elapsed_s, values });
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Telemetry>()
        .add_systems(SceneLoaded, schedule_rows.pipe(refuse))
        .add_systems(Visit, take_row.in_set(VisitSet::Row));
}
