//! `perilune::sim` in release 0.1.

mod camera;
mod edit;
mod fmu;
mod link;
mod physics;
mod power;
mod spacecraft;

use std::{
    collections::BTreeMap,
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    ops::{Deref, Range},
    path::PathBuf,
    sync::Arc,
};

use bevy::{
    ecs::{
        component::Mutable,
        relationship::{Relationship, RelationshipTarget},
        schedule::ScheduleLabel,
    },
    prelude::{App, Component, Entity, IntoSystem, Plugin, Resource, SystemSet, World},
};
use glam::{DAffine3, DMat3, DVec3};
use perilune::{
    frames::{BodyId, FrameError, FrameId, FrameTree, Geodetic, LatLon, Motion, Pose, ReferenceFrameIndex},
    scene::{Asset, LoadOptions, Prim, PrimId, Scene, SceneError},
    sim::*,
    sky::{CelestialTime, Ephemeris, Epoch, SkyError, SkySample, TimeError, WorldTime},
    survey::{Lookout, SkyEvent, SkyReading, Window, WindowKind},
    terrain::{Base, Terrain, TerrainError},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

literals! {
    Clock { world: WorldTime, celestial: CelestialTime, beats: u64 }
    SimulationPresentationTime { share: f64 }
    Step { ticks: u64, beats: u64 }
    Pause {}
    Resume {}
    SetClockRate { rate: f64 }
    SetEpoch { epoch: String }
    RuntimeFault { prim: String, tick: u64, message: String }
    FramePose { frame: FrameId, pose: Pose }
    MissionOptions {
        epoch: Option<Epoch>, rate: Option<f64>, duration_s: Option<f64>, every_s: Option<f64>,
        site: Option<LatLon>, dems: Vec<PathBuf>, base: Option<Base>, kernels: Vec<PathBuf>,
        scene: LoadOptions,
    }
    Site { body: BodyId, origin: Geodetic, pose: Pose }
    PrimRef { scene: Arc<Scene>, id: PrimId, path: Arc<str> }
    Row { epoch: Epoch, world_s: f64, elapsed_s: f64, values: Vec<f64> }
}

newtypes! {
    RateLocks(BTreeMap<&'static str, String>), Presented(Option<FramePose>), Driven(Motion),
    Placement(DAffine3), PrimParent(Entity),
}

units! {
    Animated, ActiveCamera, OriginAnchor, Projection, SceneEntity, SimulationPlugin, Adopt, Load, Tick,
    Unload, Visit,
}

fields! {
    Instant { cause: Cause, elapsed_s: f64, world_s: f64, share: f64, sky: SkySample }
    Frames { tree: FrameTree, index: ReferenceFrameIndex<FrameId>, site: FrameId }
    Mission {
        scene: Arc<Scene>, ephemeris: Arc<Ephemeris>, terrain: Arc<Terrain>, site: Option<Site>, start: Epoch,
        rate: f64, duration_s: Option<f64>, every_s: Option<f64>, options: MissionOptions,
        warnings: Vec<String>,
    }
    SitePose { now: Motion, before: Pose, stretch: DMat3 }
    Run {
        until_s: Option<f64>, script_running: bool, ends_with_script: bool, ends_on_fault: bool,
        skips_idle_ticks: bool,
    }
}

enums! {
    Cause { Due, Glance, BeforeEdit, BeforeJump, AfterJump, End }
    TimeBase { World, Celestial }
    SimError {
        Scene(SceneError), Sky(SkyError), Time(TimeError), Terrain(TerrainError), Frame(FrameError),
        Invalid(String),
    }
    TickSet { Commands, Scripts, Plan, Clock, Animation, Physics, Poses, Instruments, Camera }
    VisitSet { Sky, Panels, ModelOutputs, Row, ModelInputs }
}

traits! {
    ProbeLog: Clone, Component<Mutability = Mutable>, Debug, Default;
    PrimRef: Clone, Component<Mutability = Mutable>, Deref<Target = Prim>;
    RuntimeFault: Clone, Debug, Display, PartialEq, Serialize;
    Adopt, Load, Tick, Unload, Visit: Clone, Debug, Eq, Hash, ScheduleLabel;
    Projection: Clone, Debug, Eq, Hash, SystemSet;
    Row: Clone, Debug, PartialEq;
    Frames: Clone, Debug, Resource<Mutability = Mutable>;
    Pause, Resume, SetClockRate, SetEpoch: Clone, Debug, SimCommand;
    MissionOptions: Clone, Default;
    Sky: Clone, Deref<Target = SkySample>, Resource<Mutability = Mutable>;
    Mission: Clone, Resource<Mutability = Mutable>;
    PrimParent: Component, Debug, Relationship<RelationshipTarget = PrimChildren>;
    Probe: Component<Mutability = Mutable>;
    OnGround: Component<Mutability = Mutable>, Copy, Debug, Default;
    Placement, SitePose: Component<Mutability = Mutable>, Copy, Debug, Default, PartialEq;
    FramePose, Driven: Component<Mutability = Mutable>, Copy, Debug, PartialEq;
    Animated, OriginAnchor: Component<Mutability = Mutable>, Debug;
    ActiveCamera: Component<Mutability = Mutable>, Debug, Default;
    PrimChildren: Component<Mutability = Mutable>, Debug, Deref<Target = Vec<Entity>>, RelationshipTarget;
    SceneEntity, Vantage: Component<Mutability = Mutable>, Default;
    SimulationPresentationTime, Presented: Copy, Debug, Default, PartialEq, Resource<Mutability = Mutable>;
    Step: Copy, Debug, Default, Resource<Mutability = Mutable>;
    Cause, GridId, TimeBase: Copy, Debug, Eq;
    SignalId: Copy, Debug, Eq, Hash;
    TickSet, VisitSet: Copy, Debug, Eq, Hash, SystemSet;
    Site: Copy, Debug, PartialEq;
    Clock: Copy, Resource<Mutability = Mutable>;
    Agenda, Stride, RateLocks, RuntimeFaults, Warnings, FrameGrids, Run, Signals, Telemetry: Debug, Default,
        Resource<Mutability = Mutable>;
    CommandQueue, CommandRegistry, PrimIndex, QueryRegistry: Default, Resource<Mutability = Mutable>;
    SimError: Error, From<FrameError>, From<SceneError>, From<SkyError>, From<TerrainError>, From<TimeError>;
    SimulationPlugin: Plugin;
    Instant: Resource<Mutability = Mutable>;
}

members! {
    Agenda { every: fn(&mut Agenda, &Clock, TimeBase, f64) -> GridId }
    Instant { epoch: fn(&Instant) -> Epoch, is_due: fn(&Instant, GridId) -> bool }
    Clock {
        epoch: fn(&Clock) -> Epoch,
        elapsed_s: fn(&Clock) -> f64,
        is_stopped: fn(&Clock) -> bool,
        has_reached: fn(&Clock, f64) -> bool,
        ticks_until: fn(&Clock, f64) -> Option<u64>,
    }
    SimulationPresentationTime { world_s: fn(&SimulationPresentationTime, &Clock, &Step) -> f64 }
    Step { seconds: fn(&Step) -> f64 }
    Stride { limit: fn(&mut Stride, u64) }
    CommandQueue { take_errors: fn(&mut CommandQueue) -> Vec<SimError> }
    RuntimeFaults { all: fn(&RuntimeFaults) -> &[RuntimeFault], is_empty: fn(&RuntimeFaults) -> bool }
    Warnings { all: fn(&Warnings) -> &[String] }
    Frames {
        fixed: fn(&Frames, BodyId) -> Result<FrameId, FrameError>,
        inertial: fn(&Frames, BodyId) -> Result<FrameId, FrameError>,
        express: fn(&Frames, FramePose, FrameId) -> Result<Pose, FrameError>,
        follow: fn(&mut Frames, &SkySample),
    }
    FrameGrids { get: fn(&FrameGrids, FrameId) -> Option<Entity> }
    Mission {
        load: fn(&Asset, &MissionOptions) -> Result<Mission, SimError>,
        reload: fn(&Mission, &MissionOptions) -> Result<Mission, SimError>,
        lookout: fn(&Mission, DVec3) -> Option<Arc<Lookout>>,
        geodetic: fn(&Mission, DVec3) -> Option<Geodetic>,
        clearance_m: fn(&Mission, DVec3) -> Option<f64>,
        on_ground: fn(&Mission, f64, f64, f64) -> Option<DVec3>,
    }
    SitePose {
        at: fn(&SitePose, f64) -> Pose,
        affine: fn(&SitePose) -> DAffine3,
        is_driven: fn(&SitePose) -> bool,
    }
    PrimIndex {
        get: fn(&PrimIndex, &str) -> Option<Entity>,
        find: fn(&PrimIndex, &str) -> Result<Entity, SimError>,
        subtree: fn(&PrimIndex, &str) -> Vec<Entity>,
        paths: fn(&PrimIndex) -> Vec<&str>,
    }
    PrimRef { resolve: fn(&PrimRef, &str) -> String }
    ProbeLog {
        windows: fn(&ProbeLog) -> Vec<Window>,
        spans_s: fn(&ProbeLog, WindowKind) -> Vec<Range<f64>>,
        duration_s: fn(&ProbeLog) -> f64,
    }
    Vantage { at: for<'a> fn(&'a mut Vantage, &Mission, DVec3) -> Option<&'a Lookout> }
    Run { end: fn(&mut Run), counted_s: fn(&Run, &Clock) -> f64, has_ended: fn(&Run) -> bool }
    Signals {
        add: fn(&mut Signals, &str, &str) -> SignalId,
        find: fn(&Signals, &str) -> Result<SignalId, SimError>,
        get: fn(&Signals, SignalId) -> f64,
        set: fn(&mut Signals, SignalId, f64),
        names: fn(&Signals) -> &[String],
        values: fn(&Signals) -> &[f64],
    }
    Simulation {
        new: fn(Mission) -> Result<Simulation, SimError>,
        load: fn(&mut Simulation, Mission) -> Result<(), SimError>,
        step: fn(&mut Simulation),
        wait: fn(&mut Simulation, f64),
        present: fn(&mut Simulation),
        mission: fn(&Simulation) -> &Mission,
        clock: fn(&Simulation) -> Clock,
        elapsed_s: fn(&Simulation) -> f64,
        has_ended: fn(&Simulation) -> bool,
        pose: fn(&Simulation, &str) -> Result<Motion, SimError>,
        sky: fn(&mut Simulation, &str) -> Result<SkyReading, SimError>,
        faults: fn(&Simulation) -> &[RuntimeFault],
        warnings: fn(&Simulation) -> &[String],
        world: fn(&Simulation) -> &World,
        world_mut: fn(&mut Simulation) -> &mut World,
    }
    Telemetry {
        columns: fn(&Telemetry) -> &[String],
        rows: fn(&Telemetry) -> &[Row],
        take_rows: fn(&mut Telemetry) -> Vec<Row>,
    }
}

items! {
    glance: fn(&mut World),
    BUNDLE: &[(&str, &[u8])],
    builtin_scene: fn(&str) -> Result<Asset, SimError>,
    read_scene: fn(&Asset, &LoadOptions) -> Result<Scene, SimError>,
    TICK_S: f64,
    apply_named: fn(&mut World, &str, Map<String, Value>) -> Result<(), SimError>,
    is_loaded: fn(&World) -> bool,
    load: fn(&mut World, Mission) -> Result<(), SimError>,
    tick: fn(&mut World),
    unload: fn(&mut World),
    settle_poses: fn(&mut World),
    despawn_prim: fn(&mut World, &str),
    query_named: fn(&mut World, &str, Vec<Value>) -> Result<Value, SimError>,
    review: fn(&Arc<Scene>) -> Vec<String>,
}

fn call_builtin_scene_names() -> impl Iterator<Item = &'static str> {
    builtin_scene_names()
}

fn command_queue_send<C: SimCommand>(queue: &mut CommandQueue, command: C) {
    CommandQueue::send::<C>(queue, command)
}

fn command_queue_pending(queue: &CommandQueue) -> impl Iterator<Item = &'static str> {
    CommandQueue::pending(queue)
}

fn command_registry_iter(
    registry: &CommandRegistry,
) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
    CommandRegistry::iter(registry)
}

fn runtime_faults_raise(faults: &mut RuntimeFaults, clock: &Clock, prim: &str, message: impl Display) {
    RuntimeFaults::raise(faults, clock, prim, message)
}

fn sim_error_new(message: impl Display) -> SimError {
    SimError::new(message)
}

fn sim_error_at(prim: &PrimRef, message: impl Display) -> SimError {
    SimError::at(prim, message)
}

fn warnings_push(warnings: &mut Warnings, warning: impl Into<String>) {
    Warnings::push(warnings, warning)
}

fn probe_log_events(log: &ProbeLog) -> impl Iterator<Item = &SkyEvent> {
    ProbeLog::events(log)
}

fn query_registry_names(registry: &QueryRegistry) -> impl Iterator<Item = &'static str> {
    QueryRegistry::names(registry)
}

fn simulation_with(mission: Mission, extend: impl FnOnce(&mut App)) -> Result<Simulation, SimError> {
    Simulation::with(mission, extend)
}

fn simulation_run<E: From<SimError>>(
    simulation: &mut Simulation,
    after_step: impl FnMut(&mut Simulation) -> Result<(), E>,
) -> Result<(), E> {
    Simulation::run::<E>(simulation, after_step)
}

fn simulation_send(simulation: &mut Simulation, command: impl SimCommand) -> Result<(), SimError> {
    Simulation::send(simulation, command)
}

fn simulation_prims_with<C: Component>(simulation: &Simulation) -> Vec<(&str, &C)> {
    Simulation::prims_with::<C>(simulation)
}

/// A user's own command.
#[derive(Deserialize)]
struct Beep {}

impl SimCommand for Beep {
    const NAME: &'static str = "Beep";

    fn apply(self, _: &mut World) -> Result<(), SimError> {
        Ok(())
    }
}

/// A user's own plugin, which calls each method of `SimAppExt`.
fn extend<C: SimCommand, A: DeserializeOwned + 'static, R: Serialize + 'static, S: Resource + Default>(
    app: &mut App,
    query: fn(&mut World, A) -> Result<R, SimError>,
    names: &[&'static str],
) {
    let adopt = || -> Result<(), SimError> { Ok(()) };
    app.add_command::<C>()
        .add_query::<A, R>("query", query)
        .init_scene_resource::<S>()
        .declare_attributes(names)
        .declare_relationships(names)
        .add_systems(Adopt, adopt.pipe(refuse));
}
