//! Files that the release wrote open whole.

use std::{collections::BTreeMap, fs, path::Path};

use crate::{Desk, TestResult, kept};

fn rows(table: &Path) -> TestResult<Vec<BTreeMap<String, String>>> {
    Ok(csv::Reader::from_path(table)?.deserialize().collect::<Result<_, _>>()?)
}

#[test]
fn a_half_done_sweep_resumes_and_gives_the_release_s_table() -> TestResult {
    let desk = Desk::new()?;
    desk.write("site.usda", fs::read(kept("site.usda"))?)?;
    // The mark tells a stored case from one that was run again.
    let journal = fs::read_to_string(kept("shard-1-of-2.jsonl"))?;
    let marked = journal.replace(r#""message":"""#, r#""message":"from the journal""#);
    desk.write("table.csv.cases/shard-1-of-2.jsonl", marked)?;

    desk.succeed(
        "sweep site.usda --vary /Site/Heater.perilune:load:power=10,20,30,40 --out table.csv",
        None,
    )?;

    let (found, released) = (rows(&desk.path("table.csv"))?, rows(&kept("whole.csv"))?);
    let were_stored: Vec<_> = found.iter().map(|row| row["message"].contains("from the journal")).collect();
    assert_eq!(were_stored, [true, false, true, false]);
    for (found, released) in found.iter().zip(&released) {
        assert_eq!(found["status"], "ok");
        for (column, cell) in
            released.iter().filter(|(column, _)| !["status", "message"].contains(&column.as_str()))
        {
            let now = found.get(column).ok_or(format!("the column {column} has gone"))?;
            let (now, then): (f64, f64) = (now.parse()?, cell.parse()?);
            assert!((now - then).abs() <= 1e-6 * (1.0 + then.abs()), "{column} is {now}, and was {then}");
        }
    }
    Ok(())
}

#[test]
fn an_edit_layer_and_camera_settings_open() -> TestResult {
    let desk = Desk::new()?;
    desk.write("config/perilune/camera.toml", fs::read(kept("camera.toml"))?)?;
    desk.succeed("test --user-settings", Some(&kept("edits_open.rhai")))?;
    Ok(())
}
