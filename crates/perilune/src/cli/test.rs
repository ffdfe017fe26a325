//! `perilune test`.

use std::{io::Write, path::PathBuf, time::Duration};

use crate::jobs::{Event, Monitor, TestJob, TestOutcome, TestRecord, TestStatus, parse_time_limit};

use super::{
    Failure, Outcome,
    failure::judge,
    options::{KernelArgs, MissionArgs, RuleArgs, SceneArgs, TerrainArgs},
    signals, terminal,
};

const EXAMPLES: &str = "\
Examples:
  perilune test
  perilune test tests/scenes --filter camera --junit results.xml
  perilune test traverse.rhai --bless

Exit status: 0 all passed, 1 a test failed, 2 a test cannot load or asserts nothing.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scripts, or folders to search [default: tests if there is such a folder, or else this one]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name holds this text. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "F.xml")]
    junit: Option<PathBuf>,
    /// Accept the present snapshots and images, and write them
    #[arg(long)]
    bless: bool,
    /// The wall time that each test may take, unless it gives its own
    #[arg(long, value_name = "D", default_value = "60s", value_parser = parse_time_limit)]
    timeout: Duration,
    /// Show what passing tests print, and their warnings
    #[arg(long)]
    show_output: bool,
    /// List the tests, and run none
    #[arg(long)]
    list: bool,
    /// Read and write your own camera settings, which tests otherwise leave alone
    #[arg(long)]
    user_settings: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    kernels: KernelArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: Args) -> Outcome {
    let mut job = TestJob::new(args.paths);
    let Args { terrain, kernels, scene, .. } = args;
    job.options = MissionArgs { terrain, kernels, scene, ..MissionArgs::default() }.options();
    (job.filters, job.junit, job.timeout) = (args.filter, args.junit, args.timeout);
    (job.bless, job.user_settings, job.limits) = (args.bless, args.user_settings, args.rules.limits);
    if args.list {
        return Ok(job.list().iter().try_for_each(|name| terminal::print(&format!("{name}\n")))?);
    }
    let monitor = Monitor::new(|event| match event {
        Event::TestsFound(count) => {
            show(format!("\nrunning {count} test{}\n", if count == 1 { "" } else { "s" }))
        }
        Event::TestEnded(record) => show(line(record)),
        _ => {}
    });
    let outcome = job.run(&monitor.cancel_when(signals::poll))?;
    show(summary(&outcome, args.show_output));
    if outcome.tests.is_empty() && outcome.filtered_out > 0 {
        return Err(Failure::input("--filter matches no test; --list shows their names"));
    }
    judge(outcome.verdict)
}

/// The status must give the verdict even when nobody reads the output.
fn show(text: String) {
    _ = terminal::print(&text).and_then(|()| terminal::Stdout.flush());
}

fn line(record: &TestRecord) -> String {
    let result = match &record.status {
        TestStatus::Passed if record.blessed => "ok, blessed".to_owned(),
        TestStatus::Passed => "ok".to_owned(),
        TestStatus::Ignored(reason) => format!("ignored, {reason}"),
        TestStatus::Failed(_) => "FAILED".to_owned(),
        _ => "ERROR".to_owned(),
    };
    format!("test {} ... {result}\n", record.name)
}

fn details(record: &TestRecord) -> String {
    let lines = record.output.iter().cloned().chain(record.problem().map(ToString::to_string));
    format!("\n---- {} ----\n{}", record.name, lines.map(|line| line + "\n").collect::<String>())
}

/// The failures and the totals, in the manner of `cargo test`.
fn summary(outcome: &TestOutcome, show_output: bool) -> String {
    let TestOutcome { tests, filtered_out, wall_s, .. } = outcome;
    let (bad, good): (Vec<_>, Vec<_>) = tests.iter().partition(|record| record.problem().is_some());
    let shown = good.iter().filter(|record| show_output && !record.output.is_empty());
    let mut text: String = shown.map(|record| details(record)).collect();
    if !bad.is_empty() {
        text += "\nfailures:\n";
        text.extend(bad.iter().map(|record| details(record)));
        text += "\nfailures:\n";
        text.extend(bad.iter().map(|record| format!("    {}\n", record.name)));
    }
    let passed = good.iter().filter(|record| record.status == TestStatus::Passed).count();
    let result = if outcome.verdict.is_ok() { "ok" } else { "FAILED" };
    let (failed, ignored) = (bad.len(), good.len() - passed);
    format!(
        "{text}\ntest result: {result}. {passed} passed; {failed} failed; {ignored} ignored; \
         {filtered_out} filtered out; finished in {wall_s:.2}s\n\n"
    )
}
