//! No command loses a file: neither an input, nor an earlier result, nor what lies behind a device.

use std::fs;
#[cfg(unix)]
use std::process::Stdio;

use crate::{Desk, TestResult};

const SITE: &str = r#"#usda 1.0
(
    upAxis = "Y"
    metersPerUnit = 1
)
def Xform "Site" {
    double perilune:site:latitude = 0
    double perilune:site:longitude = 0
    string perilune:clock:epoch = "2027-02-19T00:00:00Z"
    token perilune:terrain:base = "sphere"
    def Xform "Mast" {
        bool perilune:probe = 1
        asset notes = @skin.png@
    }
}
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("site.usda", SITE);
    desk.write("skin.png", "named, and never read");
    desk.write("main.rhai", "wait(1); import \"params\" as params; assert(params::POWER == 10);");
    desk.write("params.rhai", "export const POWER = 10;");
    desk
}

fn names(desk: &Desk) -> TestResult<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(desk.path(""))? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    Ok(names)
}

#[test]
fn no_command_replaces_a_file_that_is_imported_or_only_named() -> TestResult {
    let desk = desk();
    fs::hard_link(desk.path("params.rhai"), desk.path("linked.csv"))?;
    desk.write("site.rhai", desk.read("main.rhai"));
    desk.write("sites.csv", "lat,lon\n1,2\n");
    let before = names(&desk)?;
    for line in [
        "run site.usda --script main.rhai --report params.rhai",
        "run site.usda --script main.rhai --telemetry linked.csv",
        "run site.usda --duration 1s --telemetry skin.png",
        "sweep site.usda --script main.rhai --sites sites.csv --out params.rhai",
        "sweep site.usda --duration 1s --sites sites.csv --out ./sites.csv",
        "test site.rhai --junit site.usda",
        "test site.rhai --junit params.rhai",
        #[cfg(feature = "render")]
        "render site.usda --out skin.png",
        #[cfg(feature = "render")]
        "view site.usda --screenshot skin.png",
    ] {
        desk.refuse(&line.split(' ').collect::<Vec<_>>(), "is an input");
    }
    assert_eq!((desk.read("params.rhai").len(), desk.read("skin.png").len()), (24, 21));
    assert_eq!(names(&desk)?, before);
    Ok(())
}

#[test]
fn a_file_that_is_first_read_during_the_run_is_spared_and_the_rows_are_kept() {
    let desk = desk();
    desk.write("late.rhai", "wait(1); let name = \"par\" + \"ams\"; import name as params;");
    let ran = desk.attempt(&["run", "site.usda", "--script", "late.rhai", "--telemetry", "params.rhai"]);
    assert!(ran.status == Some(2) && ran.stderr.contains("went to params.partial.rhai"), "{}", ran.stderr);
    assert_eq!(desk.read("params.rhai"), "export const POWER = 10;");
    assert!(desk.read("params.partial.rhai").starts_with("utc,"));
}

#[test]
fn a_report_lists_scripts_and_their_modules() {
    let desk = desk();
    desk.succeed(&["run", "site.usda", "--script", "main.rhai", "--report", "r.html"]);
    assert!(desk.read("r.html").contains("params.rhai"));
}

#[test]
fn a_mistake_in_a_script_leaves_earlier_results_alone_and_a_failed_assertion_does_not() {
    let desk = desk();
    let flags = ["--telemetry", "t.csv", "--report", "r.html", "--export", "e.usda"];
    let run = [&["run", "site.usda", "--script", "main.rhai"], &flags[..]].concat();
    desk.succeed(&run);
    let read_all = || ["t.csv", "r.html", "e.usda"].map(|name| desk.read(name));
    let earlier = read_all();

    desk.write("main.rhai", "wait(3); sky(\"/Site/Mats\");");
    desk.refuse(&run, "the rows so far went to t.partial.csv, and t.csv is as it was");
    desk.refuse(&run, "the report went to r.partial2.html");
    assert!(read_all() == earlier);
    assert_eq!(desk.read("t.partial.csv").lines().count(), 1 + 4);

    desk.write("main.rhai", "wait(3); assert(false);");
    assert_eq!(desk.attempt(&run).status, Some(1));
    assert_eq!(desk.read("t.csv"), desk.read("t.partial.csv"));
}

#[test]
fn a_bad_name_is_refused_before_the_run() {
    let desk = desk();
    desk.write("main.rhai", "print(\"began\"); assert(true);");
    desk.write("site.rhai", "assert(true);");
    desk.write("mine.usda", SITE);
    for (flags, cause) in [
        (["--export", "film.usdc"], "must end in .usda"),
        (["--export", "mine.usda"], "Perilune did not write"),
        (["--report", "folder/"], "it is a folder"),
        (["--telemetry", "."], "it is a folder"),
    ] {
        let ran = desk.attempt(&[&["run", "site.usda", "--script", "main.rhai"], &flags[..]].concat());
        assert!(
            ran.status == Some(2) && ran.stderr.contains(cause) && ran.stdout.is_empty(),
            "{}",
            ran.stderr
        );
    }
    let ran = desk.attempt(&["test", "site.rhai", "--junit", "absent/results.xml"]);
    assert!(ran.status == Some(2) && ran.stdout.is_empty(), "{}", ran.stdout);
}

#[test]
#[cfg(unix)]
fn standard_output_is_written_in_place_whether_it_is_added_to_or_not() -> TestResult {
    let desk = desk();
    let run = ["run", "site.usda", "--duration", "2s", "--telemetry", "/dev/stdout"];
    let piped = desk.succeed(&run);
    assert!(piped.starts_with("utc,") && piped.contains("· never\n"), "{piped}");
    for (appends, start) in [(true, "earlier\n"), (false, "")] {
        desk.write("log", start);
        let log = fs::File::options().write(true).append(appends).open(desk.path("log"))?;
        assert!(desk.command(&run).stdout(log).status()?.success());
        assert_eq!(desk.read("log"), format!("{start}{piped}"));
    }
    let sweep = [
        "sweep",
        "site.usda",
        "--duration",
        "1s",
        "--epochs",
        "2027-01-01..2027-01-02",
        "--out",
        "/dev/stdout",
    ];
    assert_eq!(desk.succeed(&sweep).lines().count(), 3);
    desk.refuse(&[&sweep[..], &["--shard", "1/2"]].concat(), "give --out a file");
    Ok(())
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_hides_no_failure_and_costs_no_other_file() -> TestResult {
    let desk = desk();
    desk.write("site.rhai", "wait(2); assert(false);");
    for line in [
        "run site.usda --script site.rhai --every 0.001s --telemetry /dev/stdout --report r.html",
        "sweep site.usda --script site.rhai --epochs 2027-01-01..2027-01-01 --out /dev/stdout",
        "test site.rhai --junit /dev/stdout",
    ] {
        let (reader, writer) = std::io::pipe()?;
        drop(reader);
        let mut command = desk.command(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(command.stdout(writer).stderr(Stdio::null()).status()?.code(), Some(1), "{line}");
    }
    assert!(desk.path("r.html").exists());
    Ok(())
}

#[test]
#[cfg(unix)]
fn each_signal_leaves_nothing_behind_and_nohup_is_honoured() -> TestResult {
    use std::{io::BufRead, process::Command};

    let desk = desk();
    desk.write("endless.rhai", "wait(1); print(1); loop { wait(1); }");
    desk.write("brief.rhai", "print(1); wait(1);");
    let before = names(&desk)?;
    let status_after = |prefix: &str, flags: &str, signals: &str| -> TestResult<Option<i32>> {
        let line = format!("{prefix} exec \"$0\" run site.usda --telemetry t.csv {flags}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_perilune")]).current_dir(desk.path(""));
        let mut child = shell.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        std::io::BufReader::new(child.stdout.take().ok_or("no pipe")?).read_line(&mut String::new())?;
        let kill = format!("for name in {signals}; do kill -$name {}; done", child.id());
        Command::new("sh").args(["-c", &kill]).stderr(Stdio::null()).status()?;
        Ok(child.wait()?.code())
    };
    // The tests may themselves be run under nohup, so SIGHUP is followed by a signal that always counts.
    for signals in ["TERM", "HUP TERM", "TERM TERM"] {
        assert_eq!(status_after("", "--script endless.rhai", signals)?, Some(130), "{signals}");
        assert_eq!(names(&desk)?, before, "{signals}");
    }
    assert_eq!(status_after("trap '' HUP;", "--script brief.rhai --real-time", "HUP")?, Some(0));
    Ok(())
}

#[test]
fn real_time_changes_no_byte() {
    let desk = desk();
    let run = |flags: &[&str]| {
        let summary = desk.succeed(
            &[&["run", "site.usda", "--rate", "3600", "--duration", "15min", "--telemetry", "t.csv"], flags]
                .concat(),
        );
        (summary, desk.read("t.csv"))
    };
    assert!(run(&["--real-time"]) == run(&[]));
}

/// A leap second ended 2016, and TDB drifts from UTC by 1.6 ms between January and April.
#[test]
fn a_utc_step_keeps_rows_and_epochs_on_the_hour() {
    let desk = desk();
    let span = ["--epoch", "2016-12-31", "--duration", "100d", "--every", "6h UTC"];
    desk.succeed(&[&["run", "site.usda", "--rate", "100000", "--telemetry", "run.csv"], &span[..]].concat());
    let sky = desk.succeed(&[&["sky", "--site", "0,0", "--base", "sphere"], &span[..]].concat());
    let epochs = ["--epochs", "2016-12-31..2017-04-10", "--step", "25d UTC"];
    desk.succeed(&[&["sweep", "site.usda", "--duration", "1s", "--out", "sweep.csv"], &epochs[..]].concat());
    // The leap second puts the last midnight a second past 100 days.
    for (table, rows) in [(desk.read("run.csv"), 400), (sky, 400), (desk.read("sweep.csv"), 5)] {
        assert_eq!((table.lines().count() - 1, table.matches(":00:00.000Z").count()), (rows, rows));
    }
}
