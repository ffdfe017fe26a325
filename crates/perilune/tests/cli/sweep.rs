mod inputs;
mod sampling;
mod sites;

use crate::{Desk, TestResult, columns, root};

const SITES: &str = "name,latitude,longitude\nNear side,0,0\nFar side,0.5,180\nCrête,-30.25,-40\n";
const SWEEP: [&str; 12] = [
    "sweep",
    "builtin:apollo11",
    "--base",
    "sphere",
    "--duration",
    "1d",
    "--sites",
    "sites.csv",
    "--epochs",
    "2027-04-06..2027-04-20",
    "--step",
    "14d",
];

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("sites.csv", SITES);
    desk
}

fn sweep<'a>(flags: &[&'a str]) -> Vec<&'a str> {
    [&SWEEP, flags].concat()
}

fn table_of(desk: &Desk) -> String {
    desk.succeed(&sweep(&["--out", "whole.csv"]));
    desk.read("whole.csv")
}

/// The Moon was new on 6 April 2027 and full on the 20th.
#[test]
fn each_site_and_epoch_is_a_row() -> TestResult {
    let desk = desk();
    let table = columns(&table_of(&desk))?;
    assert_eq!(table["/Site/Eagle.lit_share"], [0.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    assert_eq!(table["/Site/Eagle.earth_share"], [1.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
    assert!(!desk.path("whole.csv.cases").exists());
    Ok(())
}

#[test]
fn a_taller_mast_sees_the_sun_for_longer() -> TestResult {
    let desk = Desk::new();
    let heights = "/Site/Eagle.xformOp:translate=(0,2,0),(0,2000,0)";
    desk.succeed(&[
        "sweep",
        "builtin:apollo11",
        "--base",
        "sphere",
        "--duration",
        "29.53d",
        "--vary",
        heights,
        "--out",
        "t.csv",
    ]);
    let nights_s = &columns(&desk.read("t.csv"))?["/Site/Eagle.longest_night_s"];
    // The horizon dips by acos(R / (R + h)) at both ends of the night, and the Sun turns 12.19 degrees a day.
    let dip_deg = |height_m: f64| (1_737_400.0 / (1_737_400.0 + height_m)).acos().to_degrees();
    let expected_s = 2.0 * (dip_deg(2000.0) - dip_deg(2.0)) / 12.19 * 86_400.0;
    assert!(((nights_s[0] - nights_s[1]) / expected_s - 1.0).abs() < 0.01, "{nights_s:?}");
    Ok(())
}

#[test]
fn shards_merge_and_a_stopped_sweep_resumes_to_the_same_table() {
    let desk = desk();
    let whole = table_of(&desk);
    desk.succeed(&sweep(&["--out", "t.csv", "--shard", "2/2"]));
    desk.refuse(&sweep(&["--out", "t.csv", "--merge"]), "3 of 6 cases");
    desk.refuse(&sweep(&["--out", "t.csv", "--rate", "5"]), "other inputs (flags)");
    desk.succeed(&sweep(&["--out", "t.csv", "--shard", "1/2", "--threads", "1"]));
    let journal = desk.read("t.csv.cases/shard-1-of-2.jsonl");
    desk.succeed(&sweep(&["--out", "t.csv", "--merge"]));
    assert_eq!(desk.read("t.csv"), whole);

    desk.write("cut.csv.cases/shard-1-of-2.jsonl", &journal[..journal.len() - 9]);
    assert!(desk.attempt(&sweep(&["--out", "cut.csv"])).stderr.contains("4 of 6 cases are left"));
    assert_eq!(desk.read("cut.csv"), whole);
}

#[test]
fn a_bad_case_does_not_stop_the_rest_and_names_stay_text() {
    let desk = Desk::new();
    desk.write("sites.csv", "name,lat,lon\n=1+1,10,20\nTypo,95,0\nUnquoted,-89,5,137,2\n");
    assert_eq!(desk.attempt(&sweep(&["--out", "t.csv"])).status, Some(1));
    let table = desk.read("t.csv");
    for expected in [
        "1,'=1+1,10,20,",
        ",ok,",
        "line 3 of the sites: latitude 95",
        "line 4 of the sites: it has more cells",
    ] {
        assert!(table.contains(expected), "{table}");
    }
}

#[test]
fn site_lists_read_as_spreadsheets_save_them() {
    let desk = desk();
    let clean = table_of(&desk);
    let european = "Candidates;;\r\n\r\nSite;Latitude (°);Longitude (°)\r\nNear side;0;0\r\n;;\r\nFar side;0,5;180\r\nCrête;-30,25;-40\r\n";
    let utf16 =
        format!("\u{feff}{}", SITES.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{european}").into_bytes(), utf16] {
        desk.write("sites.csv", saved);
        assert_eq!(table_of(&desk), clean);
    }
    let unclear: [(&[u8], &str); 3] = [
        (b"name,lat,lon\nCr\xEAte,1,2\n", "UTF-8"),
        (b"A,1,2\n", "header"),
        (b"lat (S),lon (W)\n1,2\n", "north and east"),
    ];
    for (saved, cause) in unclear {
        desk.write("sites.csv", saved);
        desk.refuse(&sweep(&["--out", "t.csv"]), cause);
    }
}

#[test]
fn a_stored_journal_still_merges() -> TestResult {
    let (desk, stored) = (desk(), root().join("tests/formats/sweep-1"));
    desk.write("t.csv.cases/shard-1-of-1.jsonl", std::fs::read(stored.join("shard-1-of-1.jsonl"))?);
    let said = desk.attempt(&sweep(&["--out", "t.csv", "--merge"])).stderr;
    assert!(said.contains("warning: t.csv.cases: 6 stored results are kept from release 0.1"), "{said}");
    assert_eq!(desk.read("t.csv"), std::fs::read_to_string(stored.join("table.csv"))?);
    Ok(())
}

#[test]
fn too_many_cases_are_refused() {
    let flags =
        ["sweep", "builtin:apollo11", "--epochs", "2027-01-01..2040-01-01", "--step", "1s", "--out", "t.csv"];
    Desk::new().refuse(&flags, "limit");
}
