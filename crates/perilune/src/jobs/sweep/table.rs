//! The sweep's table: a case's inputs, how it ended, and its figures.

use std::collections::{BTreeMap, BTreeSet};

use perilune_frames::{Diagnostic, text::spreadsheet_safe};
use serde::Serialize;

use super::{case::CaseResult, plan::Plan};
use crate::jobs::{
    outputs::{Output, Reserved, unwritable},
    verdict::Status,
};

/// One row of a sweep's table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CaseRecord {
    /// Its number, counted from 1.
    pub case: usize,
    /// The heading and the cell of each thing that was varied, such as `utc` and the case's epoch.
    pub varied: Vec<(String, String)>,
    /// How it ended.
    pub status: Status,
    /// Why it failed, or else its own warnings; and then whatever went amiss, such as an empty battery.
    pub message: String,
    /// Its results by column, such as `/Site/Mast.lit_share`. One that has no value is left out.
    pub figures: BTreeMap<String, f64>,
}

impl CaseRecord {
    pub(super) fn new(
        plan: &Plan,
        index: usize,
        CaseResult { status, message, figures }: CaseResult,
    ) -> Self {
        Self { case: index + 1, varied: plan.case(index).labels(), status, message, figures }
    }
}

/// The many least and greatest values come after the figures that are read first.
pub(super) fn is_extreme(figure: &str) -> bool {
    figure.contains("min(") || figure.contains("max(")
}

/// Writes the whole table, which has still to be committed.
pub(super) fn stage<'a>(name: Reserved<'a>, cases: &[CaseRecord]) -> Result<Output<'a>, Diagnostic> {
    let path = name.path;
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(name.open()?);
    let names: BTreeSet<&String> = cases.iter().flat_map(|case| case.figures.keys()).collect();
    let mut figures = Vec::from_iter(names);
    figures.sort_by_key(|name| is_extreme(name));
    let headings: Vec<_> =
        cases.iter().take(1).flat_map(|case| &case.varied).map(|(heading, _)| heading).collect();
    csv.serialize(("case", headings, "status", &figures, "message")).map_err(unwritable(path))?;
    for case in cases {
        let cells: Vec<_> = case.varied.iter().map(|(_, cell)| spreadsheet_safe(cell)).collect();
        let values: Vec<_> = figures.iter().map(|name| case.figures.get(*name)).collect();
        let row = (case.case, cells, case.status, values, spreadsheet_safe(&case.message));
        csv.serialize(row).map_err(unwritable(path))?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error).map_err(unwritable(path))
}
