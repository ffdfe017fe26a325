//! A list of candidate sites, as a spreadsheet saves it.

use std::path::Path;

use perilune_frames::{Code, Diagnostic, LatLon, text};
use perilune_survey::places::{Row, Table};

/// A row of the list. One that gives no place is a failed case, and does not stop the others.
pub(super) struct Candidate {
    pub name: String,
    pub place: Result<LatLon, Diagnostic>,
}

pub(super) fn read(path: &Path) -> Result<Vec<Candidate>, Diagnostic> {
    let text =
        text::read(path).map_err(|error| Diagnostic::new(Code::Unreadable, error).in_file(path.display()))?;
    let table = Table::parse(&text, "site")
        .map_err(|problem| Diagnostic::new(Code::Malformed, problem).in_file(path.display()))?;
    Ok(table.rows.into_iter().map(candidate).collect())
}

/// The places of a list in which every row must give one.
#[cfg(feature = "render")]
pub(in crate::jobs) fn read_sites(path: &Path) -> Result<Vec<LatLon>, Diagnostic> {
    read(path)?.into_iter().map(|candidate| candidate.place).collect()
}

fn candidate(Row { line, name, place, .. }: Row) -> Candidate {
    let place = place.map_err(|problem| {
        let worded = format!("line {line} of the sites: {problem}");
        Diagnostic::new(Code::InvalidValue, problem).on_line(line).worded(worded)
    });
    Candidate { name, place }
}
