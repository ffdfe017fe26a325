//! Where a run's telemetry rows go: to a CSV file, and thinned to the report.

use std::path::Path;

use perilune_frames::{Diagnostic, StagedFile};
use perilune_sim::{Row, Simulation, Telemetry};

use crate::jobs::outputs::{Output, Reserved, unwritable};

/// The most rows kept for the report's plots.
const MOST_PLOTTED_ROWS: usize = 4096;

/// The telemetry file.
pub(super) struct Table<'a> {
    path: &'a Path,
    csv: csv::Writer<Output<'a>>,
    /// Whether something may be reading the rows as they come, between the lines that the script prints.
    is_stream: bool,
}

impl<'a> Table<'a> {
    pub fn create(name: Reserved<'a>, simulation: &Simulation) -> Result<Self, Diagnostic> {
        let path = name.path;
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(name.open()?);
        let columns = simulation.world().resource::<Telemetry>().columns().iter().map(String::as_str);
        csv.write_record(["utc", "et_s", "world_s"].into_iter().chain(columns)).map_err(unwritable(path))?;
        Ok(Self { path, csv, is_stream: StagedFile::is_written_in_place(path) })
    }

    pub fn write(&mut self, rows: &[Row]) -> Result<(), Diagnostic> {
        for row in rows {
            let record = (row.epoch.to_string(), row.epoch.et_s(), row.world_s, &row.values);
            self.csv.serialize(record).map_err(unwritable(self.path))?;
        }
        if self.is_stream && !rows.is_empty() {
            self.csv.flush().map_err(unwritable(self.path))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Output<'a>, Diagnostic> {
        self.csv.into_inner().map_err(csv::IntoInnerError::into_error).map_err(unwritable(self.path))
    }
}

/// Evenly spaced rows, however many pass through.
#[derive(Default)]
pub(super) struct Thinned {
    pub rows: Vec<Row>,
    seen: u64,
    halvings: u32,
}

impl Thinned {
    pub fn push(&mut self, row: Row) {
        if self.seen.is_multiple_of(1 << self.halvings) {
            self.rows.push(row);
        }
        self.seen += 1;
        if self.rows.len() > MOST_PLOTTED_ROWS {
            self.rows = std::mem::take(&mut self.rows).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }
}
