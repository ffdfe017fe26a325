//! Waypoints from a table, one a row: by latitude and longitude, or by a GIS's `X` and `Y`.

use glam::DVec2;
use perilune_frames::{Code, Diagnostic};
use perilune_terrain::Terrain;
use serde_json::Value;

use super::{Waypoint, file::Source};
use crate::places::{self, DELIMITERS, Row, Table};

pub(super) fn waypoints(
    text: &str,
    terrain: &Terrain,
    source: &mut Source,
) -> Result<Vec<Waypoint>, Diagnostic> {
    let table = match Table::parse(text, "waypoint") {
        Ok(table) => table,
        Err(problem) => {
            by_x_and_y(text, terrain, source)?.ok_or_else(|| source.problem(Code::Malformed, problem))?
        }
    };
    source.lines = table.rows.iter().map(|row| row.line).collect();
    let mut waypoints = Vec::with_capacity(table.rows.len());
    for (index, row) in table.rows.into_iter().enumerate() {
        let waypoint = waypoint(row, &table.headings, source);
        waypoints.push(waypoint.map_err(|text| source.problem_at(index, Code::InvalidValue, text))?);
    }
    Ok(waypoints)
}

fn waypoint(row: Row, headings: &[String], source: &mut Source) -> Result<Waypoint, String> {
    let mut waypoint = Waypoint { name: row.name, ..Waypoint::at(row.place?) };
    for (heading, cell) in headings.iter().zip(row.cells) {
        source.set(&mut waypoint, heading, &Value::String(cell))?;
    }
    Ok(waypoint)
}

/// None if the first row does not have those headings.
fn by_x_and_y(text: &str, terrain: &Terrain, source: &mut Source) -> Result<Option<Table>, Diagnostic> {
    let sheet = DELIMITERS.into_iter().find_map(|delimiter| {
        let rows = places::rows(text, delimiter);
        let column =
            |names: [&str; 3]| rows.first()?.iter().position(|cell| names.contains(&&*cell.to_lowercase()));
        Some(([column(["x", "x_m", "easting"])?, column(["y", "y_m", "northing"])?], rows))
    });
    let Some((columns, rows)) = sheet else { return Ok(None) };
    let body = &rows[1..];
    source.lines = body.iter().map(places::line_of).collect();
    let points = body.iter().enumerate().map(|(index, row)| {
        let [x, y] = columns.map(|column| row.get(column)?.replace(',', ".").parse::<f64>().ok());
        x.zip(y).map(DVec2::from).filter(|point| point.is_finite()).ok_or_else(|| {
            source.problem_at(index, Code::Malformed, "its x and y are not two numbers; fill them in")
        })
    });
    let points = points.collect::<Result<Vec<_>, _>>()?;
    let rows_read = body.iter().zip(source.places(&points, None, terrain)?).map(|(row, place)| Row {
        line: places::line_of(row),
        name: String::new(),
        place: Ok(place),
        cells: places::cells(row),
    });
    Ok(Some(Table { headings: places::cells(&rows[0]), rows: rows_read.collect() }))
}
