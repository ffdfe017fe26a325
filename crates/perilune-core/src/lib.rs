//! What every part of a simulation shares: the tick, the clocks, poses, commands and signals.
//!
//! A [`Mission`] runs in a Bevy world in fixed ticks of 1/60 s. Physics, equipment and cameras are
//! plugins in other crates, which meet one another only through the schedules and resources here.
//!
//! | schedule | runs | for |
//! | --- | --- | --- |
//! | [`Adopt`] | when prims appear, at load or later | components read from `Added<PrimRef>` |
//! | [`SceneLoaded`] | once, after the first `Adopt` | what needs the whole scene |
//! | [`Tick`] | each step, in [`TickSet`] order | the world clock's work |
//! | [`Visit`] | at each [`Instant`] that the [`Agenda`] holds | the celestial clock's work |
//! | [`Unload`] | before the scene goes | what [`SceneEntity`] and scene resources miss |
//!
//! Change enters as a [`TypedCommand`], and scripts read through functions. [`SimAppExt`] and
//! [`AppExt`] register both. Programs use these through the `perilune` crate.

mod agenda;
mod animation;
mod app_ext;
mod assemblies;
mod attributes;
mod bundle;
mod clock;
mod clock_commands;
mod commands;
mod diagnostics;
mod extremes;
mod frames;
mod grids;
mod lifecycle;
mod lookouts;
mod mission;
mod movement;
mod pace;
mod pose_queries;
mod pose_source;
mod poses;
mod prim_poses;
mod prims;
mod queries;
mod recording;
mod results;
mod rules;
mod run;
mod schedule;
mod script_files;
mod signals;
mod sim_error;
mod telemetry;
mod visit;
mod watch;

pub use agenda::{Agenda, GridId, TimeBase};
pub use animation::Animated;
pub use app_ext::{AppExt, SimAppExt};
pub use bundle::{BUNDLE, builtin_scene, builtin_scene_names, read_scene};
pub use clock::{Clock, SimulationPresentationTime, Sky, Step, Stride, TICK_S};
pub use clock_commands::{EaseClockRate, Pause, RateLocks, Resume, SetClockRate, SetEpoch};
pub use commands::{CommandQueue, CommandRegistry, SimCommand, TypedCommand, apply_named};
pub use diagnostics::{RuntimeFault, RuntimeFaults, Warnings, refuse};
pub use extremes::{ColumnRange, Extremes, column_ranges};
pub use frames::{ActiveCamera, FramePose, Frames};
pub use grids::{FrameGrids, GridProjection, OriginAnchor, Presented};
pub use lifecycle::{SceneEntity, is_loaded, load, tick, unload};
pub use mission::{Mission, MissionOptions, Site};
pub use pace::Pace;
pub use perilune_survey::report::Topic;
pub use pose_source::{CelestialMotion, PoseSource};
pub use poses::{Driven, OnGround, Placement, SitePose, settle_poses};
pub use prim_poses::{PrimPoses, pose_at};
pub use prims::{PrimChildren, PrimIndex, PrimParent, PrimRef, despawn_prim};
pub use queries::{QueryRegistry, query_named};
pub use recording::Record;
pub use results::{
    Availability, Describe, History, Lane, Occurrence, PrimResults, Quantity, Role, Unit, readings, results,
};
pub use rules::{Breach, FlightRules, Limit, RuleResult, rule_results};
pub use run::{Run, RunMode};
pub use schedule::{Adopt, AdoptSet, SceneLoaded, Tick, TickSet, Unload, Visit, VisitSet};
pub use signals::{SignalId, Signals};
pub use sim_error::SimError;
pub use telemetry::{Row, Telemetry};
pub use visit::{Cause, Instant, refresh_signals};
#[doc(hidden)]
pub use {
    animation::time_code,
    assemblies::{Assemblies, Assembly, assembly_pose, warn_if_left_behind},
    attributes::{KnownProperties, choice, number_within, required_within, with_misspellings},
    diagnostics::Refusal,
    lifecycle::{plugin, require_loaded},
    movement::{MovementTracker, Tolerance},
    pose_source::{GroundMotion, Stage},
    prims::{PrimSpawn, adopt},
    queries::query_without_history,
    results::significant,
    script_files::{beneath, make_folder_for},
    signals::Connection,
    visit::{visit_change, visit_now},
};
