//! World matrices against those of Pixar's OpenUSD, which `tools/reference/scene.py` tabulates.

use glam::{DAffine3, DMat4};

use super::{TestResult, open, reference_stage};

/// One prim of one stage at one time, in the stage's own axes and units.
pub struct Row {
    pub stage: String,
    pub time_code: Option<f64>,
    pub prim: String,
    pub world: DAffine3,
}

pub fn table() -> TestResult<Vec<Row>> {
    let row = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let numbers = cells[3..].iter().map(|cell| cell.parse()).collect::<Result<Vec<f64>, _>>()?;
        Ok(Row {
            stage: cells[0].to_owned(),
            time_code: cells[1].parse().ok(),
            prim: cells[2].to_owned(),
            world: DAffine3::from_cols_slice(&numbers),
        })
    };
    std::fs::read_to_string(reference_stage("../usd_matrices.csv"))?.lines().skip(1).map(row).collect()
}

#[test]
fn every_reference_stage_has_pixars_prims_and_matrices() -> TestResult {
    let table = table()?;
    assert!(table.len() > 500);
    for rows in table.chunk_by(|a, b| (&a.stage, a.time_code) == (&b.stage, b.time_code)) {
        let Row { stage, time_code, .. } = &rows[0];
        let scene = open(reference_stage(stage))?;
        assert_eq!(scene.prims.len(), rows.len(), "{stage}");
        let matrices = scene.stage_matrices(*time_code);
        for Row { prim, world, .. } in rows {
            let (found, expected) =
                (matrices[scene.find(prim).ok_or(format!("{stage} lacks {prim}"))?.0], DMat4::from(*world));
            let size = expected.abs().to_cols_array().into_iter().fold(1.0, f64::max);
            assert!(
                found.abs_diff_eq(expected, 1e-11 * size),
                "{stage} {prim} at {time_code:?}:\n{found}\n{expected}"
            );
        }
    }
    Ok(())
}
