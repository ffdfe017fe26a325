//! Where a run's telemetry rows go: to a CSV file, and thinned to the report.

use std::path::Path;

use perilune_frames::StagedFile;
use perilune_sim::{Row, Simulation, Telemetry};

use super::{Failure, Outcome};

/// The most rows kept for the report's plots.
const MOST_PLOTTED_ROWS: usize = 4096;

/// The telemetry file.
pub struct Table<'a> {
    path: &'a Path,
    csv: csv::Writer<StagedFile>,
}

impl<'a> Table<'a> {
    pub fn create(path: &'a Path, simulation: &Simulation) -> Outcome<Self> {
        let file = StagedFile::create(path).map_err(Failure::writing(path))?;
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let columns = simulation.world().resource::<Telemetry>().columns().iter().map(String::as_str);
        csv.write_record(["utc", "et_s", "world_s"].into_iter().chain(columns))
            .map_err(Failure::writing(path))?;
        Ok(Self { path, csv })
    }

    pub fn write(&mut self, row: &Row) -> Outcome {
        let record = (row.epoch.to_string(), row.epoch.et_s(), row.world_s, &row.values);
        self.csv.serialize(record).map_err(Failure::writing(self.path))
    }

    pub fn commit(self) -> Outcome {
        let file = self.csv.into_inner().map_err(csv::IntoInnerError::into_error);
        file.and_then(StagedFile::commit).map_err(Failure::writing(self.path))
    }
}

/// Evenly spaced rows, however many pass through.
#[derive(Default)]
pub struct Thinned {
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
