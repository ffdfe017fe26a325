//! What became of one scene test.

use perilune_frames::Diagnostic;
use serde::Serialize;

/// How a scene test ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TestStatus {
    /// Every assertion held.
    Passed,
    /// It was not run, for this reason.
    Ignored(String),
    /// The simulation did not do what the test expects.
    Failed(Diagnostic),
    /// The test itself is at fault, and says nothing about the simulation.
    Broken(Diagnostic),
}

/// The result of one scene test.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestRecord {
    /// Its script's path, without the extension.
    pub name: String,
    /// How it ended.
    pub status: TestStatus,
    /// How many assertions it made.
    pub assertions: usize,
    /// Whether blessing rewrote a snapshot or a picture.
    pub blessed: bool,
    /// What it printed, and its warnings.
    pub output: Vec<String>,
    /// The wall time that it took.
    pub wall_s: f64,
}

impl TestRecord {
    /// Why the test failed or is broken, if it did or is.
    pub fn problem(&self) -> Option<&Diagnostic> {
        match &self.status {
            TestStatus::Failed(problem) | TestStatus::Broken(problem) => Some(problem),
            TestStatus::Passed | TestStatus::Ignored(_) => None,
        }
    }
}
