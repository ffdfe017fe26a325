//! Whole jobs, as the command line does them: runs, sweeps, scene tests, surveys, routes and pictures.
//!
//! A job is a plain struct. Make it with `new`, set the fields that you need, and run it with a
//! [`Monitor`], which hears its progress and warnings and can cancel it:
//!
//! ```
//! use perilune::jobs::{Monitor, RunJob, scene_asset};
//!
//! let mut job = RunJob::new(scene_asset("builtin:apollo11")?);
//! job.options.duration_s = Some(3600.0);
//! let outcome = job.run(&Monitor::default())?;
//! assert!(outcome.verdict.is_ok());
//! println!("{}", outcome.summary);
//! # Ok::<(), perilune::Diagnostic>(())
//! ```
//!
//! An `Err` means that the job could not be done. A simulation that faults, or a test that fails, is an
//! outcome with a [`Verdict`] that says so. Outcomes serialise with serde. No job prints anything or
//! handles a signal, and none replaces a file that it has read.

mod context;
mod convert;
mod dem;
mod inspection;
mod launch;
mod monitor;
mod outputs;
#[cfg(feature = "render")]
mod render;
mod report;
mod route;
mod run;
mod scene_tests;
mod starter;
mod summary;
mod survey;
mod sweep;
mod test_record;
mod trails;
mod verdict;

pub use convert::{ConvertJob, ConvertOutcome};
pub use dem::{CropJob, CropOutcome, CroppedFile, DemProduct, dem_products};
pub use inspection::{InspectJob, InspectedPrim, InspectedSpawnPoint, Inspection};
pub use launch::{scene_asset, script_asset, start_simulation};
pub use monitor::{Event, Monitor};
#[doc(hidden)]
pub use outputs::check_output;
pub use perilune_planner::Objective;
#[cfg(feature = "render")]
pub use render::{DatasetJob, DatasetOutcome, RenderJob, RenderOutcome};
pub use route::{ItineraryStep, PlannedRoute, RouteJob, RouteOutcome, StartDate};
pub use run::{RunJob, RunOutcome, SteppedRun};
#[doc(hidden)]
pub use scene_tests::parse_time_limit;
pub use scene_tests::{TestJob, TestOutcome};
pub use starter::write_starter;
pub use summary::{EventRow, SiteSummary, Summary};
pub use survey::{
    HorizonJob, HorizonOutcome, MapJob, MapOutcome, RankedSite, SkyJob, SkyRow, SkyTable, SkyWindow,
    SkyWindows, SkylineJob, SkylinePoint, SkylineTable, WindowShare, heights,
};
pub use sweep::{
    CaseRecord, CaseStatistics, EpochRange, Shard, Spread, SweepJob, SweepOutcome, SweepStatistics, Variation,
};
pub use test_record::{TestRecord, TestStatus};
pub use verdict::{Status, Verdict};
