//! The results as JUnit XML.

use std::time::Duration;

use perilune_frames::text::printable;
use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use crate::jobs::test_record::{TestRecord, TestStatus};

pub(super) fn xml(records: &[TestRecord], wall_s: f64) -> Result<String, SerializeError> {
    let time = Duration::from_secs_f64(wall_s);
    let mut suite = TestSuite::new("perilune");
    suite.set_time(time).add_test_cases(records.iter().map(case));
    let mut report = Report::new("perilune test");
    report.set_time(time).add_test_suite(suite);
    report.to_string()
}

fn case(record: &TestRecord) -> TestCase {
    // XML has no place for these two, and the writer lets them through.
    let xml = |text: &str| printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let (mut status, problem) = match &record.status {
        TestStatus::Passed => (TestCaseStatus::success(), String::new()),
        TestStatus::Ignored(reason) => (TestCaseStatus::skipped(), reason.clone()),
        TestStatus::Failed(problem) => {
            (TestCaseStatus::non_success(NonSuccessKind::Failure), problem.to_string())
        }
        TestStatus::Broken(problem) => {
            (TestCaseStatus::non_success(NonSuccessKind::Error), problem.to_string())
        }
    };
    status.set_message(xml(problem.lines().next().unwrap_or_default())).set_description(xml(&problem));
    let (folder, name) = record.name.rsplit_once('/').unwrap_or((".", &record.name));
    let mut case = TestCase::new(xml(name), status);
    case.set_classname(xml(folder)).set_assertions(record.assertions);
    case.set_time(Duration::from_secs_f64(record.wall_s));
    if !record.output.is_empty() {
        case.set_system_out(xml(&record.output.join("\n")));
    }
    case
}
