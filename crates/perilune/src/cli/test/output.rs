//! The results, as text in the manner of `cargo test` and as JUnit XML.

use std::{
    io::{self, Write},
    path::Path,
    time::Duration,
};

use perilune_frames::StagedFile;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::case::{Record, Verdict};
use crate::cli::{Outcome, terminal};

pub fn print(text: &str) -> io::Result<()> {
    terminal::Stdout.write_all(terminal::printable(text).as_bytes())
}

pub fn heading(count: usize) -> String {
    format!("\nrunning {count} test{}\n", if count == 1 { "" } else { "s" })
}

pub fn line(record: &Record) -> String {
    let result = match &record.verdict {
        Verdict::Passed if record.blessed => "ok, blessed".to_owned(),
        Verdict::Passed => "ok".to_owned(),
        Verdict::Ignored(reason) => format!("ignored, {reason}"),
        Verdict::Failed(_) => "FAILED".to_owned(),
        Verdict::Broken(_) => "ERROR".to_owned(),
    };
    format!("test {} ... {result}\n", record.name)
}

fn problem(record: &Record) -> Option<&String> {
    match &record.verdict {
        Verdict::Failed(problem) | Verdict::Broken(problem) => Some(problem),
        Verdict::Passed | Verdict::Ignored(_) => None,
    }
}

fn details(record: &Record) -> String {
    let lines: String = record.output.iter().chain(problem(record)).map(|line| format!("{line}\n")).collect();
    format!("\n---- {} ----\n{lines}", record.name)
}

pub fn summary(records: &[Record], filtered_out: usize, time: Duration, show_output: bool) -> String {
    let (bad, good): (Vec<&Record>, Vec<&Record>) =
        records.iter().partition(|record| problem(record).is_some());
    let shown = good.iter().filter(|record| show_output && !record.output.is_empty());
    let mut text: String = shown.map(|record| details(record)).collect();
    if !bad.is_empty() {
        text += "\nfailures:\n";
        text.extend(bad.iter().map(|record| details(record)));
        text += "\nfailures:\n";
        text.extend(bad.iter().map(|record| format!("    {}\n", record.name)));
    }
    let passed = good.iter().filter(|record| matches!(record.verdict, Verdict::Passed)).count();
    let result = if bad.is_empty() && !records.is_empty() { "ok" } else { "FAILED" };
    let (failed, ignored, time_s) = (bad.len(), good.len() - passed, time.as_secs_f64());
    format!(
        "{text}\ntest result: {result}. {passed} passed; {failed} failed; {ignored} ignored; \
         {filtered_out} filtered out; finished in {time_s:.2}s\n\n"
    )
}

pub fn write_junit(path: &Path, records: &[Record], time: Duration) -> Outcome {
    let mut suite = TestSuite::new("perilune");
    suite.set_time(time).add_test_cases(records.iter().map(junit_case));
    let mut report = Report::new("perilune test");
    report.set_time(time).add_test_suite(suite);
    Ok(StagedFile::write_whole(path, report.to_string()?)?)
}

fn junit_case(record: &Record) -> TestCase {
    // XML has no place for these two, and the writer lets them through.
    let xml = |text: &str| terminal::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let (mut status, problem) = match &record.verdict {
        Verdict::Passed => (TestCaseStatus::success(), ""),
        Verdict::Ignored(reason) => (TestCaseStatus::skipped(), reason.as_str()),
        Verdict::Failed(problem) => (TestCaseStatus::non_success(NonSuccessKind::Failure), problem.as_str()),
        Verdict::Broken(problem) => (TestCaseStatus::non_success(NonSuccessKind::Error), problem.as_str()),
    };
    status.set_message(xml(problem.lines().next().unwrap_or_default())).set_description(xml(problem));
    let (folder, name) = record.name.rsplit_once('/').unwrap_or((".", &record.name));
    let mut case = TestCase::new(xml(name), status);
    case.set_classname(xml(folder)).set_assertions(record.assertions).set_time(record.time);
    if !record.output.is_empty() {
        case.set_system_out(xml(&record.output.join("\n")));
    }
    case
}
