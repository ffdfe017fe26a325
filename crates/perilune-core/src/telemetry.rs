//! Rows of signals, taken on an even grid of celestial time.

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::Epoch;

use crate::{
    Agenda, Clock, GridId, Instant, Mission, SceneLoaded, SignalId, Signals, SimAppExt, Visit, VisitSet,
    refuse,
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
    /// In the order of [`Telemetry::columns`]. A row ends short of the columns that a script began after it.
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
    /// The places among the columns of those that scripts have added.
    scripted: Vec<usize>,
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

    /// Hands over the rows held, but for one of the present moment that a script may yet record into.
    #[doc(hidden)]
    pub fn take_settled_rows(&mut self, clock: &Clock) -> Vec<Row> {
        let open = self.rows.pop_if(|row| !self.scripted.is_empty() && is_present(row, clock));
        std::mem::replace(&mut self.rows, open.into_iter().collect())
    }

    /// Gives a script's signal a column, and puts its value in the row of the present moment, which was
    /// taken before the script had its turn.
    pub(crate) fn note(&mut self, name: &str, signal: SignalId, value: f64, clock: &Clock) {
        let Some(order) = &mut self.order else { return };
        let column =
            self.scripted.iter().copied().find(|column| order[*column] == signal.0).unwrap_or_else(|| {
                self.scripted.push(order.len());
                order.push(signal.0);
                self.columns.push(name.to_owned());
                order.len() - 1
            });
        if let Some(row) = self.rows.last_mut().filter(|row| is_present(row, clock)) {
            row.values.resize(order.len(), f64::NAN);
            row.values[column] = value;
        }
    }
}

/// Whether a row is of this tick boundary. Epochs resolve 0.1 µs.
fn is_present(row: &Row, clock: &Clock) -> bool {
    (row.elapsed_s - clock.elapsed_s()).abs() < 1e-6 && (row.world_s - clock.world.seconds()).abs() < 1e-6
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
    let Telemetry { grid, order, columns, rows, .. } = telemetry.into_inner();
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
