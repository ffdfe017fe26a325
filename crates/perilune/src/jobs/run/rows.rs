//! Where a run's telemetry rows go: to a CSV file, and thinned to the report.

use std::path::Path;

use perilune_frames::{Code, Diagnostic, StagedFile};
use perilune_sim::{Row, Simulation, Telemetry};

use crate::jobs::outputs::{Output, Reserved, unwritable};

/// The most rows kept for the report's plots.
const MOST_PLOTTED_ROWS: usize = 4096;

const TIMES: [&str; 3] = ["utc", "et_s", "world_s"];

/// The telemetry file.
pub(super) struct Table<'a> {
    path: &'a Path,
    csv: csv::Writer<Output<'a>>,
    /// Whether something may be reading the rows as they come, between the lines that the script prints.
    is_stream: bool,
    columns: Vec<String>,
    /// How many columns the header names. It waits for the first step, in which a script may add some.
    headed: Option<usize>,
}

fn writer(output: Output<'_>) -> csv::Writer<Output<'_>> {
    csv::WriterBuilder::new().has_headers(false).flexible(true).from_writer(output)
}

impl<'a> Table<'a> {
    pub fn create(name: Reserved<'a>, simulation: &Simulation) -> Result<Self, Diagnostic> {
        let (path, columns) = (name.path, simulation.world().resource::<Telemetry>().columns().to_vec());
        Ok(Self {
            path,
            csv: writer(name.open()?),
            is_stream: StagedFile::is_written_in_place(path),
            columns,
            headed: None,
        })
    }

    /// Takes on the columns that scripts have added. A stream cannot, once its header has gone.
    pub fn widen(&mut self, columns: &[String]) -> Option<Diagnostic> {
        let first = columns.get(self.columns.len())?;
        if self.is_stream && self.headed.is_some() {
            let problem = format!(
                "the column `{first}` began after the header was sent to {}, and is left out; record it before the script's first wait, or write to a file",
                self.path.display()
            );
            return Some(Diagnostic::new(Code::Ignored, problem));
        }
        self.columns = columns.to_vec();
        None
    }

    pub fn write(&mut self, rows: &[Row]) -> Result<(), Diagnostic> {
        if self.headed.is_none() {
            self.write_header().map_err(unwritable(self.path))?;
        }
        for row in rows {
            let values = &row.values[..row.values.len().min(self.columns.len())];
            let unrecorded = vec![f64::NAN; self.columns.len() - values.len()];
            let record = (row.epoch.to_string(), row.epoch.et_s(), row.world_s, values, unrecorded);
            self.csv.serialize(record).map_err(unwritable(self.path))?;
        }
        if self.is_stream && !rows.is_empty() {
            self.csv.flush().map_err(unwritable(self.path))?;
        }
        Ok(())
    }

    fn write_header(&mut self) -> csv::Result<()> {
        self.headed = Some(self.columns.len());
        self.csv.write_record(TIMES.into_iter().chain(self.columns.iter().map(String::as_str)))
    }

    pub fn finish(mut self) -> Result<Output<'a>, Diagnostic> {
        self.write(&[])?;
        let (path, is_whole) = (self.path, self.headed == Some(self.columns.len()));
        let mut output =
            self.csv.into_inner().map_err(csv::IntoInnerError::into_error).map_err(unwritable(path))?;
        if is_whole {
            return Ok(output);
        }
        // The rows from before a script's last column are short of it, and so is the header.
        let earlier = output.start_again().map_err(unwritable(path))?;
        let mut table = Self { csv: writer(output), headed: None, ..self };
        table.write(&[])?;
        for record in csv::ReaderBuilder::new().flexible(true).from_reader(earlier).byte_records() {
            let record = record.map_err(unwritable(path))?;
            let cells = record.iter().chain(std::iter::repeat(&b"NaN"[..]));
            table
                .csv
                .write_record(cells.take(TIMES.len() + table.columns.len()))
                .map_err(unwritable(path))?;
        }
        table.finish()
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
