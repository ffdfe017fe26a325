//! The sweep's table: a case's inputs, how it ended, and its figures.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use perilune_frames::{StagedFile, text::spreadsheet_safe};

use super::{
    case::CaseResult,
    plan::{Case, Plan},
};

/// The heading and the cell of each thing that the sweep varies.
pub fn inputs(case: &Case) -> Vec<(String, String)> {
    let mut cells = Vec::new();
    if let Some(site) = case.site {
        let place = site.place.as_ref().ok();
        cells.push(("site".into(), site.name.clone()));
        cells.push((
            "latitude_deg".into(),
            place.map(|place| place.latitude_deg.to_string()).unwrap_or_default(),
        ));
        cells.push((
            "longitude_deg".into(),
            place.map(|place| place.longitude_deg.to_string()).unwrap_or_default(),
        ));
    }
    cells.extend(case.epoch.map(|epoch| ("utc".into(), epoch.to_string())));
    cells.extend(
        case.overrides.iter().map(|set| (format!("{}.{}", set.prim, set.attribute), set.value.clone())),
    );
    cells
}

pub fn write(path: &Path, plan: &Plan, results: &BTreeMap<usize, CaseResult>) -> csv::Result<()> {
    let figures: BTreeSet<&String> = results.values().flat_map(|result| result.figures.keys()).collect();
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(StagedFile::create(path)?);
    let headings: Vec<_> = inputs(&plan.case(0)).into_iter().map(|(heading, _)| heading).collect();
    csv.serialize(("case", headings, "status", &figures, "message"))?;
    for (index, result) in results.range(..plan.len()) {
        let cells: Vec<_> =
            inputs(&plan.case(*index)).iter().map(|(_, cell)| spreadsheet_safe(cell).into_owned()).collect();
        let values: Vec<_> = figures.iter().map(|name| result.figures.get(*name)).collect();
        csv.serialize((index + 1, cells, result.status, values, spreadsheet_safe(&result.message)))?;
    }
    Ok(csv.into_inner().map_err(csv::IntoInnerError::into_error)?.commit()?)
}
