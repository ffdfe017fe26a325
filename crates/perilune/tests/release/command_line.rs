//! The release's flags and attributes are still taken, and its tables keep their columns.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{Desk, TestResult, in_tests, kept};

const TERRAIN: &str = "--dem a.tif --dem b.tif --base global";
const KERNELS: &str = "--kernel a.bsp --kernel b.bpc";
const SCENE: &str = "--asset-root lunco=assets --set /Site.perilune:site:height=2";
const CLOCK_AND_SITE: &str = "--epoch 2027-03-01T12:00 --rate 60 --duration 29.5d --site -89.5,-137";
const MISSION: &[&str] = &[CLOCK_AND_SITE, TERRAIN, KERNELS, SCENE];

/// Each command with all of its own flags, and the groups of flags that it shares.
const COMMANDS: &[(&str, &[&str])] = &[
    ("run a.usda --script a.rhai --user-settings --telemetry a.csv --every 1h --report a.html", MISSION),
    ("run a.usda --export b.usda", &[]),
    #[cfg(feature = "render")]
    (
        "view a.usda --script a.rhai --size 640x360 --resolution-scale 0.5 --quit --screenshot a.png \
         --benchmark 100 --log-commands",
        MISSION,
    ),
    #[cfg(feature = "render")]
    (
        "render a.usda --out a.png --camera /Site/Eye --size 640x360 --layer depth --samples 4 --exposure -1 \
         --no-stars --no-paths --earth-line --caption --script a.rhai --every 1h --fps 30 --last",
        MISSION,
    ),
    ("inspect a.usda --time -48 --json", &[SCENE]),
    (
        "test a b --filter a --filter b --junit a.xml --bless --timeout 5min --show-output --list \
         --user-settings",
        &[TERRAIN, KERNELS, SCENE],
    ),
    (
        "sky --site 89.5S,137W --mast 2 --epoch 2027-03-01 --duration 18.6y --every 90s --windows --body Moon",
        &[TERRAIN, KERNELS],
    ),
    ("horizon --site -89.5,222 --out a.tif --mast 2 --azimuths 720 --sources", &[TERRAIN]),
    (
        "map --out maps --mast 2 --epoch 2027-03-01 --duration 1y --every 6h --azimuths 360 --max-slope 15 \
         --min-sun 0.5 --min-earth 0.25 --max-dark 3d --separation 500 --sites 10",
        &[TERRAIN, KERNELS],
    ),
    (
        "sweep a.usda --out a.csv --epochs 2027-01-01..2027-12-31 --step 7d --sites b.csv --script a.rhai \
         --vary /Mast.xformOp:translate=(0,2,0),(0,10,0) --vary /Ball.radius=1,2 --shard 1/4 --merge",
        MISSION,
    ),
    ("new mission", &[]),
    ("completions bash", &[]),
];

/// A `--help` at the end stops a command once each flag and value before it has been read.
#[test]
fn every_flag_is_taken() -> TestResult {
    let desk = Desk::new()?;
    for (own, shared) in COMMANDS {
        desk.succeed(&format!("{own} {} --threads 2 --help", shared.join(" ")), None)?;
    }
    for wrong in ["run --no-such-flag --help", "run --rate fast --threads 2 --help"] {
        assert_eq!(
            desk.attempt(wrong, None)?.status.code(),
            Some(2),
            "`--help` hides the fault in `{wrong}`"
        );
    }
    desk.succeed("--version", None)?;
    Ok(())
}

/// An attribute that nothing reads is named in a warning.
#[test]
fn every_attribute_is_known() -> TestResult {
    let desk = Desk::new()?;
    let named_in_warnings = |scene: &Path| -> TestResult<Vec<String>> {
        let found: Value = serde_json::from_str(&desk.succeed("inspect --json", Some(scene))?)?;
        let warnings = found["warnings"].as_array().ok_or("no list of warnings")?;
        Ok(warnings.iter().map(Value::to_string).filter(|warning| warning.contains("perilune:")).collect())
    };
    assert_eq!(named_in_warnings(&kept("interface/attributes.usda"))?, [""; 0]);
    desk.write("unknown.usda", "#usda 1.0\ndef Xform \"Mast\"\n{\n    bool perilune:unheardOf = 1\n}\n")?;
    assert_eq!(named_in_warnings(&desk.path("unknown.usda"))?.len(), 1);
    Ok(())
}

#[test]
fn inspect_keeps_its_keys() -> TestResult {
    let text = Desk::new()?.succeed("inspect --json", Some(&in_tests("formats/files-1/mission.usda")))?;
    let found: Value = serde_json::from_str(&text)?;
    let keys = "/up_axis /meters_per_unit /warnings /prims/0/path /prims/0/type /prims/0/world/15 \
        /spawn_points/0/name /spawn_points/0/path /spawn_points/0/position_m/2 /spawn_points/0/rotation/3";
    for key in keys.split_whitespace() {
        assert!(found.pointer(key).is_some(), "{key} is missing from {found}");
    }
    assert!(found["prims"].as_array().is_some_and(|prims| prims.iter().any(|prim| prim["entity"] == "flag")));
    Ok(())
}

/// Checks that a table begins with the columns that it had, so that they can still be picked by number.
#[track_caller]
fn assert_columns(table: &str, released: &str) {
    let found: Vec<_> = table.lines().next().unwrap_or_default().split(',').collect();
    assert!(found.starts_with(&Vec::from_iter(released.split(','))), "{found:?} were {released}");
}

#[test]
fn telemetry_keeps_its_columns() -> TestResult {
    let desk = Desk::new()?;
    desk.succeed("run --duration 1s --every 1s --telemetry rows.csv", Some(&kept("interface/parts.usda")))?;
    let released = fs::read_to_string(kept("interface/columns.txt"))?;
    assert_columns(&fs::read_to_string(desk.path("rows.csv"))?, &Vec::from_iter(released.lines()).join(","));
    Ok(())
}

#[test]
fn site_studies_keep_their_columns_and_files() -> TestResult {
    let desk = Desk::new()?;
    assert_columns(
        &desk.succeed("sky --site 0,0 --base sphere --epoch 2027-03-01", None)?,
        "utc,et_s,ground_m,sun_az_deg,sun_el_deg,sun_distance_m,sun_visible,\
         earth_az_deg,earth_el_deg,earth_distance_m,earth_visible",
    );
    assert_columns(
        &desk.succeed("sky --site 0,0 --base sphere --epoch 2027-03-01 --duration 1d --windows", None)?,
        "window,start_utc,end_utc,start_et_s,end_et_s,duration_s,opened_by,closed_by",
    );
    assert_columns(
        &desk.succeed("horizon --site 0,0 --base sphere --azimuths 4 --sources", None)?,
        "azimuth_deg,elevation_deg,distance_m,source",
    );

    let map = "map --out maps --base none --epoch 2027-03-01 --duration 1d --dem";
    desk.succeed(map, Some(&in_tests("scenes/physics/saddle.tif")))?;
    assert_columns(
        &fs::read_to_string(desk.path("maps/sites.csv"))?,
        "rank,latitude,longitude,ground_m,sun_mean,earth_mean,longest_dark_h,slope_deg,column,row",
    );
    for name in ["sun_mean", "earth_mean", "longest_dark_h", "permanent_shadow", "slope_deg"] {
        for file in ["tif", "png"].map(|extension| format!("maps/{name}.{extension}")) {
            assert!(desk.path(&file).is_file(), "{file} was not written");
        }
    }
    Ok(())
}
