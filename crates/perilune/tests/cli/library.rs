//! The library's jobs, alone and against the command line.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use perilune::{
    Code, Diagnostic,
    jobs::{
        Event, InspectJob, Monitor, RunJob, SkyJob, SkylineJob, Status, SweepJob, TestJob, Variation,
        scene_asset, write_starter,
    },
};

use crate::{Desk, TestResult, root};

fn outpost() -> String {
    root().join("tests/scenes/power/outpost.usda").to_string_lossy().into_owned()
}

#[test]
fn a_run_gives_the_same_bytes_as_the_command() -> TestResult {
    let (desk, scene) = (Desk::new(), outpost());
    let words = [
        "run",
        &scene,
        "--duration",
        "20d",
        "--telemetry",
        "a.csv",
        "--report",
        "a.html",
        "--export",
        "a.usda",
    ];
    let printed = desk.succeed(&words);

    let mut job = RunJob::new(scene_asset(&scene)?);
    job.options.duration_s = Some(20.0 * 86_400.0);
    [job.telemetry, job.report, job.export] = ["b.csv", "b.html", "b.usda"].map(|name| Some(desk.path(name)));
    job.command = Some(format!("perilune {}", words.join(" ")));
    let outcome = job.run(&Monitor::default())?;

    assert!(printed.contains("of demand unmet"), "{printed}");
    assert_eq!(outcome.summary.to_string().replace("the `report` option", "--report"), printed);
    for end in ["csv", "html", "usda"] {
        assert!(desk.read(&format!("a.{end}")) == desk.read(&format!("b.{end}")), "the {end} files differ");
    }
    let json = serde_json::to_value(&outcome)?;
    assert_eq!(
        (&json["verdict"]["status"], &json["summary"]["elapsed_s"]),
        (&"ok".into(), &1_728_000.0.into())
    );
    Ok(())
}

#[test]
fn a_sweep_gives_the_same_table_as_the_command_and_the_same_figures_as_a_run() -> TestResult {
    let (desk, scene) = (Desk::new(), outpost());
    let vary = "/Site/Heater.perilune:load:power=10,20";
    desk.succeed(&["sweep", &scene, "--duration", "20d", "--vary", vary, "--out", "a.csv"]);

    let mut sweep = SweepJob::new(scene_asset(&scene)?);
    sweep.options.duration_s = Some(20.0 * 86_400.0);
    sweep.vary.push(Variation::new("/Site/Heater", "perilune:load:power", [10, 20]));
    let in_memory = sweep.run(&Monitor::default())?.cases;
    sweep.out = Some(desk.path("b.csv"));
    assert_eq!(sweep.run(&Monitor::default())?.cases, in_memory);
    assert_eq!(desk.read("a.csv"), desk.read("b.csv"));

    let mut run = RunJob::new(sweep.scene);
    run.options = sweep.options;
    run.options.scene.overrides.push("/Site/Heater.perilune:load:power=20".parse()?);
    let lowest = run.run(&Monitor::default())?.summary.figure("/Site/Battery", "lowest_charge");
    assert_eq!(lowest, Some(in_memory[1].figures["/Site/Battery.lowest_charge"]));
    Ok(())
}

#[test]
fn surveys_and_inspections_give_the_same_bytes_as_the_commands() -> TestResult {
    let (desk, monitor, site) = (Desk::new(), Monitor::default(), "-86,2");
    let words = ["sky", "--site", site, "--epoch", "2027-03-01", "--duration", "30d"];
    let mut sky = SkyJob::new(site.parse()?, "2027-03-01".parse()?);
    sky.duration_s = 30.0 * 86_400.0;
    let mut table = String::new();
    sky.write_csv(&monitor, |text| {
        table.push_str(text);
        Ok::<_, Diagnostic>(())
    })?;
    assert!(table == desk.succeed(&words));
    let elevations_deg: Vec<_> = sky.run(&monitor)?.rows.iter().map(|row| row.reading.sun_el_deg).collect();
    assert_eq!(elevations_deg, crate::columns(&table)?["sun_el_deg"]);
    assert_eq!(sky.windows(&monitor)?.csv(), desk.succeed(&[&words[..], &["--windows"]].concat()));

    let skyline = SkylineJob::new(site.parse()?).run(&monitor)?;
    assert_eq!(skyline.csv(true), desk.succeed(&["horizon", "--site", site, "--sources"]));

    let inspection = InspectJob::new(scene_asset("builtin:ridge")?).run()?;
    assert_eq!(inspection.to_string(), desk.succeed(&["inspect", "builtin:ridge"]));
    assert_eq!(
        serde_json::to_string(&inspection)?,
        desk.succeed(&["inspect", "builtin:ridge", "--json"]).trim()
    );
    Ok(())
}

#[test]
fn a_monitor_hears_the_script_and_a_failed_assertion_is_a_verdict_with_a_place() -> TestResult {
    let desk = Desk::new();
    desk.write("check.rhai", "print(\"down\");\nwait(1);\nassert(false, \"no\");");
    let mut job = RunJob::new(scene_asset("builtin:apollo11")?);
    job.script = Some(desk.path("check.rhai").into());
    let lines = Arc::new(Mutex::new(Vec::new()));
    let heard = lines.clone();
    let outcome = job.run(&Monitor::new(move |event| {
        if let (Event::Printed(line), Ok(mut heard)) = (event, heard.lock()) {
            heard.push(line.to_owned());
        }
    }))?;
    assert_eq!(*lines.lock().expect("no panic"), ["down"]);
    let problem = &outcome.verdict.problems[0];
    assert_eq!(
        (outcome.verdict.status, problem.code(), problem.place().line),
        (Status::Failed, Code::Assertion, Some(3))
    );
    assert_eq!(outcome.inputs, [desk.path("check.rhai").display().to_string()]);
    Ok(())
}

#[test]
fn a_cancelled_sweep_keeps_its_cases_and_resumes() -> TestResult {
    let desk = Desk::new();
    let mut job = SweepJob::new(scene_asset("builtin:apollo11")?);
    (job.epochs, job.out) = (Some("2027-01-01..2027-01-04".parse()?), Some(desk.path("t.csv")));
    job.options.base = Some("sphere".parse()?);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;

    let count = Arc::new(AtomicUsize::new(0));
    let heard = count.clone();
    let monitor = Monitor::new(move |event| match event {
        Event::Progress { done, .. } => heard.store(done as usize, Ordering::Relaxed),
        Event::Resuming { left, total, .. } => assert_eq!((left, total), (1, 4)),
        _ => {}
    });
    let done = count.clone();
    let impatient = monitor.clone().cancel_when(move || done.load(Ordering::Relaxed) == 3);
    assert!(
        one_thread.install(|| job.run(&impatient)).is_err_and(|problem| problem.code() == Code::Cancelled)
    );
    assert!(!desk.path("t.csv").exists());
    assert_eq!((job.run(&monitor)?.cases.len(), count.load(Ordering::Relaxed)), (4, 1));
    Ok(())
}

#[test]
fn the_starters_test_passes_through_the_library() -> TestResult {
    let desk = Desk::new();
    write_starter(&desk.path("mission"))?;
    let outcome = TestJob::new(vec![desk.path("mission/tests")]).run(&Monitor::default())?;
    assert_eq!(serde_json::to_value(&outcome)?["tests"][0]["status"], "passed");
    Ok(())
}

#[test]
fn the_library_names_its_own_options_and_the_command_its_flags() -> TestResult {
    let problem =
        SweepJob::new(scene_asset("builtin:apollo11")?).run(&Monitor::default()).err().ok_or("it ran")?;
    assert!(
        problem.remedy().starts_with("give the `epochs` option, the `sites` option or the `vary` option")
    );
    Desk::new().refuse(&["sweep", "builtin:apollo11", "--out", "t.csv"], "give --epochs, --sites or --vary");
    Ok(())
}
