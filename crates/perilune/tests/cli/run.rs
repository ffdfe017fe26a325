use std::process::Stdio;

use crate::{Desk, TestResult, columns, root};

#[test]
fn the_built_in_run_needs_no_file_and_sums_up_each_probe() {
    let summary = Desk::new().succeed(&["run"]);
    for expected in ["/Site/Summit", "lit ", "longest night", "Earth ", "█"] {
        assert!(summary.contains(expected), "{summary}");
    }
}

/// The Apollo Lunar Surface Journal gives 10.65 degrees of elevation and 88.81 of azimuth.
#[test]
fn apollo_11_lands_under_the_published_sun() -> TestResult {
    let desk = Desk::new();
    let scene = root().join("scenes/apollo11.usda");
    desk.succeed(&["run", &scene.to_string_lossy(), "--telemetry", "sky.csv"]);
    let table = columns(&desk.read("sky.csv"))?;
    assert!((table["/Site/Eagle.sun_el_deg"][0] - 10.65).abs() < 0.05);
    assert!((table["/Site/Eagle.sun_az_deg"][0] - 88.81).abs() < 0.05);
    Ok(())
}

/// Firefly Aerospace gives 06:18 UTC, 138 minutes into the scene, for the start of totality.
#[test]
fn totality_reaches_blue_ghost_at_the_published_time() -> TestResult {
    let desk = Desk::new();
    desk.succeed(&["run", "builtin:eclipse", "--every", "10s", "--telemetry", "sky.csv"]);
    let table = columns(&desk.read("sky.csv"))?;
    let first_dark = table["/Site/BlueGhost.sun_visible"]
        .iter()
        .position(|visible| *visible == 0.0)
        .ok_or("no totality")?;
    assert!((first_dark as f64 * 10.0 - 138.0 * 60.0).abs() <= 90.0, "row {first_dark}");
    Ok(())
}

#[test]
fn bad_input_is_refused_and_leaves_an_earlier_table_alone() {
    let desk = Desk::new();
    desk.write("sky.csv", "earlier");
    desk.write("broken.usda", "#usda 1.0\ndef Xform {");
    let cases: [(&[&str], &str); 9] = [
        (&["broken.usda"], "broken.usda"),
        (&["absent.usda"], "absent.usda"),
        (&["builtin:malapurt"], "`malapert`?"),
        (&["--site", "95,0"], "latitude 95"),
        (&["--epoch", "2090-01-01"], "2060-12-31"),
        (&["--rate", "-1"], "rate"),
        (&["--rate", "0"], "stopped"),
        (&["--every", "0.001s"], "rows"),
        (&["--dem", "absent.tif"], "absent.tif"),
    ];
    for (flags, cause) in cases {
        desk.refuse(&[&["run", "--telemetry", "sky.csv"], flags].concat(), cause);
    }
    assert_eq!(desk.read("sky.csv"), "earlier");
    assert_eq!(std::fs::read_dir(desk.path("")).map(Iterator::count).ok(), Some(2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_none() -> TestResult {
    let desk = Desk::new();
    desk.refuse(&["run", "--telemetry", "/dev/full"], "cannot write /dev/full");

    let (reader, writer) = std::io::pipe()?;
    drop(reader);
    let output = desk.command(&["run"]).stdout(writer).stderr(Stdio::piped()).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
