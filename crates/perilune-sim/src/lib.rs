//! The simulation: a headless Bevy app that runs a [`Mission`] in fixed ticks of 1/60 s.
//!
//! [`Simulation`] owns such an app. To run inside your own, add [`SimulationPlugin`], then call
//! [`load`] once and [`tick`] as time passes.
//!
//! This crate holds the cameras, editing, routes and spacecraft. It assembles them with the core, physics,
//! equipment and sensors, and re-exports those. Each is a plugin that meets the others in a few places:
//!
//! | schedule | runs | for |
//! | --- | --- | --- |
//! | [`Adopt`] | when prims appear, at load or later | components read from `Added<PrimRef>` |
//! | [`SceneLoaded`] | once, after the first `Adopt` | what needs the whole scene |
//! | [`Tick`] | each step, in [`TickSet`] order | the world clock's work |
//! | [`Visit`] | at each [`Instant`] that the [`Agenda`] holds | the celestial clock's work |
//! | [`Unload`] | before the scene goes | what [`SceneEntity`] and scene resources miss |
//!
//! Change enters as a [`SimCommand`], and scripts read through queries; [`SimAppExt`] registers both.

pub mod camera;
pub mod edit;
pub mod route;
pub mod spacecraft;

mod release_0_1;
mod review;
mod simulation;

pub use perilune_core::{
    ActiveCamera, Adopt, Agenda, Animated, BUNDLE, Cause, Clock, CommandQueue, CommandRegistry, Driven,
    EaseClockRate, FrameGrids, FramePose, Frames, GridId, GridProjection, Instant, Limit, Mission,
    MissionOptions, OnGround, OriginAnchor, Pause, Placement, Presented, PrimChildren, PrimIndex, PrimParent,
    PrimPoses, PrimRef, QueryRegistry, RateLocks, Record, Resume, Row, Run, RunMode, RuntimeFault,
    RuntimeFaults, SceneEntity, SceneLoaded, SetClockRate, SetEpoch, SignalId, Signals, SimAppExt,
    SimCommand, SimError, SimulationPresentationTime, Site, SitePose, Sky, Step, Stride, TICK_S, Telemetry,
    Tick, TickSet, TimeBase, Unload, Visit, VisitSet, Warnings, builtin_scene_names, despawn_prim, is_loaded,
    refresh_signals, settle_poses, tick, unload,
};
pub use perilune_equipment::{Probe, ProbeLog, Vantage, fmu, link, power, thermal};
pub use perilune_physics as physics;
pub use perilune_sensors as sensors;
pub use release_0_1::*;
pub use review::diagnose;
pub use simulation::{Simulation, SimulationPlugin};

/// What each feature has measured, as data: see [`Simulation::results`].
pub mod results {
    pub use perilune_core::{
        Availability, Breach, ColumnRange, History, Lane, Occurrence, PrimResults, Quantity, Role,
        RuleResult, Unit,
    };
}
