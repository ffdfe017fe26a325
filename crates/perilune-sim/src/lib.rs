//! The simulation: a headless Bevy app that runs a [`Mission`] in fixed ticks of 1/60 s.
//!
//! [`Simulation`] owns such an app. To run inside your own, add [`SimulationPlugin`], then call
//! [`load`] once and [`tick`] as time passes.
//!
//! Each concern is a plugin that meets the others in a few places:
//!
//! | schedule | runs | for |
//! | --- | --- | --- |
//! | [`Adopt`] | when prims appear, at load or later | components read from `Added<PrimRef>` |
//! | [`Load`] | once, after the first `Adopt` | what needs the whole scene |
//! | [`Tick`] | each step, in [`TickSet`] order | the world clock's work |
//! | [`Visit`] | at each [`Instant`] that the [`Agenda`] holds | the celestial clock's work |
//! | [`Unload`] | before the scene goes | what [`SceneEntity`] and scene resources miss |
//!
//! Change enters as a [`SimCommand`], and scripts read through queries; [`SimAppExt`] registers both.

pub mod camera;
pub mod edit;
pub mod fmu;
pub mod link;
pub mod physics;
pub mod power;
pub mod spacecraft;

mod agenda;
mod animation;
mod app_ext;
mod attributes;
mod bundle;
mod clock;
mod clock_commands;
mod commands;
mod diagnostics;
mod frames;
mod grids;
mod lifecycle;
mod lookouts;
mod mission;
mod poses;
mod prims;
mod probes;
mod queries;
mod review;
mod run;
mod schedule;
mod signals;
mod simulation;
mod telemetry;

pub use agenda::{Agenda, Cause, GridId, Instant, TimeBase, glance};
pub use animation::Animated;
pub use app_ext::SimAppExt;
pub use bundle::{BUNDLE, builtin_scene, builtin_scene_names, read_scene};
pub use clock::{Clock, SimulationPresentationTime, Sky, Step, Stride, TICK_S};
pub use clock_commands::{Pause, RateLocks, Resume, SetClockRate, SetEpoch};
pub use commands::{CommandQueue, CommandRegistry, SimCommand, apply_named};
pub use diagnostics::{RuntimeFault, RuntimeFaults, SimError, Warnings, refuse};
pub use frames::{ActiveCamera, FramePose, Frames};
pub use grids::{FrameGrids, OriginAnchor, Presented, Projection};
pub use lifecycle::{SceneEntity, SimulationPlugin, is_loaded, load, tick, unload};
pub use mission::{Mission, MissionOptions, Site};
pub use poses::{Driven, OnGround, Placement, SitePose, settle_poses};
pub use prims::{PrimChildren, PrimIndex, PrimParent, PrimRef, despawn_prim};
pub use probes::{Probe, ProbeLog, Vantage};
pub use queries::{QueryRegistry, query_named};
pub use review::review;
pub use run::Run;
pub use schedule::{Adopt, Load, Tick, TickSet, Unload, Visit, VisitSet};
pub use signals::{SignalId, Signals};
pub use simulation::Simulation;
pub use telemetry::{Row, Telemetry};
