//! What happened in a run, as a table.

use perilune_frames::text::spreadsheet_safe;
use perilune_sim::Simulation;

use crate::jobs::{EventRow, Summary};

pub(super) fn table(simulation: &Simulation) -> Result<Vec<u8>, csv::Error> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    csv.write_record(["utc", "et_s", "prim", "event", "detail"])?;
    for EventRow { utc, et_s, prim, event, detail } in Summary::of(simulation).events() {
        csv.serialize((utc.to_string(), et_s, prim, spreadsheet_safe(&event), spreadsheet_safe(&detail)))?;
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}
