#[cfg(unix)]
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

/// The published start of totality is 06:18 UTC, 138 minutes into the scene.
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
    let full = desk.command(&["run"]).stdout(std::fs::File::create("/dev/full")?).output()?;
    assert!(String::from_utf8(full.stderr)?.contains("cannot write to standard output"));
    desk.refuse(&["run", "--telemetry", "-"], "/dev/stdout");

    let (reader, writer) = std::io::pipe()?;
    drop(reader);
    let output = desk.command(&["run"]).stdout(writer).stderr(Stdio::piped()).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

#[test]
fn no_output_replaces_an_input() {
    let desk = Desk::new();
    desk.succeed(&["new", "."]);
    let scene = desk.read("mission.usda");
    desk.refuse(&["run", "mission.usda", "--export", "./mission.usda"], "is an input");
    desk.refuse(&["run", "mission.usda", "--telemetry", "out", "--report", "out"], "another output");
    desk.refuse(
        &["run", "mission.usda", "--report", "absent/report.html"],
        "cannot write absent/report.html",
    );
    assert_eq!(desk.read("mission.usda"), scene);
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_the_earlier_table_and_nothing_else() -> TestResult {
    use std::io::BufRead;

    let desk = Desk::new();
    desk.write("sky.csv", "earlier");
    desk.write("endless.rhai", "wait(1); print(1); loop { wait(1); }");
    let flags = ["run", "--script", "endless.rhai", "--rate", "1", "--telemetry", "sky.csv"];
    let mut child = desk.command(&flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    std::io::BufReader::new(child.stdout.take().ok_or("no pipe")?).read_line(&mut String::new())?;
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status()?;
    assert_eq!(child.wait()?.code(), Some(130));
    assert_eq!(desk.read("sky.csv"), "earlier");
    assert_eq!(std::fs::read_dir(desk.path(""))?.count(), 2);
    Ok(())
}

#[test]
fn an_export_plays_back_the_run() -> TestResult {
    let desk = Desk::new();
    desk.succeed(&["new", "."]);
    let show = r#"print(pose("/Site/Rover/Chassis").position_m[2]);"#;
    desk.write(
        "go.rhai",
        format!(r#"command("Drive", #{{ path: "/Site/Rover", speed_mps: 0.5 }}); wait(4); {show}"#),
    );
    desk.write("watch.rhai", format!("wait(4); {show}"));
    let first_number = |printed: String| printed.lines().next().unwrap_or_default().parse::<f64>();
    let driven_m =
        first_number(desk.succeed(&["run", "mission.usda", "--script", "go.rhai", "--export", "film.usda"]))?;
    let played_m = first_number(desk.succeed(&["run", "film.usda", "--script", "watch.rhai"]))?;
    assert!(driven_m < -1.0 && (driven_m - played_m).abs() < 1e-6, "{driven_m} and {played_m}");
    Ok(())
}
