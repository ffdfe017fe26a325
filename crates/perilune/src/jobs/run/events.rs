//! What happened in a run, as a table, from what each feature says of itself.

use perilune_frames::text::spreadsheet_safe;
use perilune_sim::{Simulation, results::Occurrence};
use perilune_sky::Epoch;

/// What ends this near the end of the run was cut short by it.
const END_ROUNDING_S: f64 = 1e-4;

/// CSV with a row for each event, and one for the end of each that lasted, in order of epoch.
pub(super) fn table(simulation: &Simulation) -> Result<Vec<u8>, csv::Error> {
    let (results, end) =
        (simulation.results(), simulation.clock().celestial.epoch_at(simulation.elapsed_s()));
    let mut rows: Vec<(Epoch, &str, &str, &str)> = Vec::new();
    for feature in &results {
        for Occurrence { name, label, detail, start, end: finish, ending, .. } in &feature.history.events {
            // A label that says more than the name serves as the detail.
            let detail = if detail.is_empty() && !label.eq_ignore_ascii_case(name) { label } else { detail };
            rows.push((*start, &feature.prim, name, detail));
            let finish = finish.filter(|finish| finish.since_s(end).abs() > END_ROUNDING_S);
            rows.extend(
                finish.zip(ending.as_deref()).map(|(at, name)| (at, &*feature.prim, name, &**detail)),
            );
        }
    }
    rows.sort_by(|a, b| a.0.et_s().total_cmp(&b.0.et_s()));

    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    csv.write_record(["utc", "et_s", "prim", "event", "detail"])?;
    for (epoch, prim, event, detail) in rows {
        csv.serialize((
            epoch.to_string(),
            epoch.et_s(),
            prim,
            spreadsheet_safe(event),
            spreadsheet_safe(detail),
        ))?;
    }
    csv.into_inner().map_err(|error| error.into_error().into())
}
