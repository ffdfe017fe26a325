//! One table holds the results of one set of inputs.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use perilune::jobs::{Event, Monitor, SweepJob, scene_asset};

use crate::{Desk, TestResult, columns, root};

const SITE: &str = r#"#usda 1.0
(
    upAxis = "Y"
    metersPerUnit = 1
    subLayers = [@first.usda@, @second.usda@]
)
def Xform "Site" {
    double perilune:site:latitude = 0
    double perilune:site:longitude = 0
    string perilune:clock:epoch = "2027-02-19T00:00:00Z"
    string perilune:clock:duration = "2s"
    token perilune:terrain:base = "sphere"
    def Xform "Lamp" {
        double perilune:load:power = 1
    }
}
"#;
const TWO_DAYS: &str = "--epochs 2027-01-01..2027-01-02";

fn heater(power_w: u32) -> String {
    format!(
        "#usda 1.0\nover \"Site\" {{\ndef Xform \"Heater\" {{\ndouble perilune:load:power = {power_w}\n}}\n}}\n"
    )
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("site.usda", SITE);
    desk.write("first.usda", heater(50));
    desk.write("second.usda", heater(70));
    desk.write("main.rhai", "import \"params\" as params; assert(params::POWER == 10);");
    desk.write(
        "late.rhai",
        "let name = \"par\" + \"ams\"; import name as params; assert(params::POWER == 10);",
    );
    desk.write("params.rhai", "export const POWER = 10;");
    desk
}

fn sweep(flags: &str) -> Vec<&str> {
    "sweep site.usda --out t.csv".split(' ').chain(flags.split(' ')).collect()
}

#[test]
fn results_of_other_inputs_are_not_resumed() {
    let edit_module = |desk: &Desk| desk.write("params.rhai", "export const POWER = 90;");
    let swap_layers = |desk: &Desk| {
        desk.write("first.usda", heater(70));
        desk.write("second.usda", heater(50));
    };
    let cases = [
        ("--script main.rhai", edit_module as fn(&Desk), "(script)"),
        ("--script late.rhai", edit_module, "(params.rhai)"),
        ("--rate 1", swap_layers, "(scene)"),
    ];
    for (flags, change, cause) in cases {
        let desk = desk();
        desk.succeed(&sweep(&format!("{TWO_DAYS} {flags} --shard 1/2")));
        change(&desk);
        desk.refuse(&sweep(&format!("{TWO_DAYS} {flags}")), cause);
    }
    let desk = desk();
    desk.succeed(&sweep("--vary /Site/Heater.perilune:load:power=10,20 --shard 1/2"));
    desk.refuse(&sweep("--vary /Site/Lamp.perilune:load:power=10,20"), "(cases)");
}

#[test]
fn shards_merge_wherever_their_inputs_lay() -> TestResult {
    let (here, there) = (desk(), desk());
    let flags = format!("{TWO_DAYS} --script late.rhai");
    here.succeed(&sweep(&format!("{flags} --shard 1/2")));
    there.succeed(&sweep(&format!("{flags} --shard 2/2")));
    let journal = "t.csv.cases/shard-2-of-2.jsonl";
    fs::rename(there.path(journal), here.path(journal))?;
    drop(there);
    here.succeed(&sweep(&format!("{flags} --merge")));
    assert_eq!(here.read("t.csv").matches(",ok,").count(), 2);
    Ok(())
}

/// A sweep of two days through the library, which calls `midway` when it is about to run its cases.
fn sweep_with(desk: &Desk, script: &str, midway: impl FnOnce() + Send + 'static) -> TestResult<String> {
    let mut job = SweepJob::new(scene_asset(desk.path("site.usda"))?);
    (job.epochs, job.out) = (Some("2027-01-01..2027-01-02".parse()?), Some(desk.path("t.csv")));
    job.script = Some(desk.path(script).into());
    let midway = Arc::new(Mutex::new(Some(midway)));
    job.run(&Monitor::new(move |event| {
        if let (Event::Progress { .. }, Ok(mut midway)) = (event, midway.lock()) {
            midway.take().into_iter().for_each(|midway| midway());
        }
    }))?;
    Ok(desk.read("t.csv"))
}

fn save(path: PathBuf, text: &str) {
    fs::write(&path, text).expect("a file");
    // A file system's own clock may lag by a few milliseconds.
    let file = fs::File::options().write(true).open(path);
    file.and_then(|file| file.set_modified(std::time::SystemTime::now())).expect("a time");
}

#[test]
fn files_saved_during_a_sweep_do_not_reach_it() -> TestResult {
    let desk = desk();
    let [layer, module, script] = ["first.usda", "params.rhai", "main.rhai"].map(|name| desk.path(name));
    let table = sweep_with(&desk, "main.rhai", move || {
        save(layer, &heater(5));
        save(module, "export const POWER = 90;");
        fs::remove_file(script).expect("the script");
    })?;
    assert_eq!(
        (&columns(&table)?["/Site/Heater.load_w"][..], table.matches(",ok,").count()),
        (&[50.0; 2][..], 2)
    );

    let module = desk.path("params.rhai");
    let unforeseen = sweep_with(&desk, "late.rhai", move || save(module, "export const POWER = 10;"));
    assert!(unforeseen.is_err_and(|problem| problem.to_string().contains("saved during the sweep")));
    Ok(())
}

#[test]
fn a_second_sweep_on_one_table_is_refused() -> TestResult {
    let desk = desk();
    let mut rivals = ["", " --shard 1/2"].map(|shard| desk.command(&sweep(&format!("{TWO_DAYS}{shard}"))));
    let table = sweep_with(&desk, "main.rhai", move || {
        for rival in &mut rivals {
            let output = rival.output().expect("the binary starts");
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(2) && said.contains("another sweep is working"), "{said}");
        }
    })?;
    assert!(table.lines().count() == 3 && !desk.path("t.csv.cases").exists());
    Ok(())
}

#[test]
fn an_attribute_that_something_else_sets_cannot_be_varied() {
    let desk = desk();
    let power = "/Site/Lamp.perilune:load:power";
    for (flags, cause) in [
        ("--vary /Site.perilune:clock:duration=1d,2d --duration 10d", "--duration sets it too"),
        ("--vary /Site.perilune:clock:rate=1,2 --rate 3", "--rate sets"),
        ("--vary /Site.perilune:site:height=1,2 --site 3,4", "--site sets"),
        ("--vary /Site.perilune:terrain:base=global,sphere --base sphere", "--base sets"),
        ("--vary /Site.perilune:script=main.rhai,late.rhai --script main.rhai", "--script sets"),
        ("--vary /Site.lunco:anchor:lat=1,2", "`perilune:site:latitude` sets"),
        (&format!("--vary /Site.perilune:clock:epoch=2027-01-01,2027-02-01 {TWO_DAYS}"), "--epochs sets"),
        (&format!("--vary {power}=1,2 --set {power}=3"), "--set sets"),
        (&format!("--vary {power}=1,2 --vary {power}=3,4"), "varied twice"),
    ] {
        desk.refuse(&sweep(flags), cause);
    }
}

#[test]
fn each_case_runs_the_script_that_it_varies() {
    let desk = desk();
    desk.write(
        "site.usda",
        SITE.replace("    def Xform \"Lamp\"", "    asset perilune:script = @main.rhai@\ndef Xform \"Lamp\""),
    );
    desk.write("fails.rhai", "assert(false);");
    assert_eq!(desk.attempt(&sweep("--vary /Site.perilune:script=main.rhai,fails.rhai")).status, Some(1));
    let table = desk.read("t.csv");
    assert!(table.contains("main.rhai,ok,") && table.contains("fails.rhai,failed,"), "{table}");
}

#[test]
fn parallel_cases_each_keep_their_saved_edits() -> TestResult {
    let desk = desk();
    desk.write("save.rhai", "save_edits();");
    desk.succeed(&sweep("--epochs 2027-01-01..2027-01-16 --script save.rhai --threads 8"));
    let names = fs::read_dir(desk.path(""))?.flatten().map(|entry| entry.file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with("site.edits")).count(), 16);
    Ok(())
}

/// The stored results are marked, so that the table shows that they were kept and not run again.
#[test]
fn a_stored_journal_of_format_2_resumes() -> TestResult {
    let (desk, stored) = (Desk::new(), root().join("tests/formats/sweep-2"));
    for name in ["site.usda", "late.rhai", "params.rhai"] {
        desk.write(name, fs::read(stored.join(name))?);
    }
    let journal = fs::read_to_string(stored.join("shard-1-of-2.jsonl"))?;
    desk.write("t.csv.cases/shard-1-of-2.jsonl", journal.replace(r#""message":"""#, r#""message":"kept""#));
    let ran = desk.attempt(&sweep("--script late.rhai --vary /Site/Lamp.perilune:load:power=10,20,30"));
    assert!(ran.status == Some(0) && !ran.stderr.contains("warning"), "{}", ran.stderr);
    let table = desk.read("t.csv");
    assert_eq!(
        (table.matches(",kept").count(), &columns(&table)?["/Site/Lamp.load_w"][..]),
        (2, &[10.0, 20.0, 30.0][..])
    );
    Ok(())
}
