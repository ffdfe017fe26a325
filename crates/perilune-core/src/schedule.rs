//! The schedules and their order.

use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use crate::{Instant, Run, Step};

/// Runs when prims have appeared, at load or later, and have their first [`SitePose`](crate::SitePose).
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Adopt;

/// Runs once for each scene, after its prims have been through [`Adopt`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SceneLoaded;

/// One step of the simulation.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tick;

/// Runs at each [`Instant`](crate::Instant) inside a step.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Visit;

/// Runs before a scene's entities and resources are dropped.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unload;

/// The parts of [`Adopt`], in order. On a prim of several kinds, it is also the order of their columns.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AdoptSet {
    /// Bodies join physics, and are stood on the ground.
    Bodies,
    /// Models are instantiated, and their outputs become signals.
    Models,
    /// Prims that move on celestial time get their [`PoseSource`](crate::PoseSource).
    PoseSources,
    /// Probes are made, now that each knows what carries it.
    Probes,
    /// Batteries, panels and loads are made and wired.
    Power,
    /// Antennas find their targets.
    Links,
    /// Flight rules find their columns, now that every signal has been added.
    Rules,
}

/// The parts of a [`Tick`], in order. Once the run has ended, those after `Plan` are skipped.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TickSet {
    /// Queued commands are applied.
    Commands,
    /// Scripts have their turn, and apply their commands at once.
    Scripts,
    /// Whatever needs every tick says so to the [`Stride`](crate::Stride).
    Plan,
    /// The clocks advance, and the sky and the frames take the step's last sample.
    Clock,
    /// USD animation writes placements. Skipped while paused.
    Animation,
    /// Physics and trajectories write [`Driven`](crate::Driven). Skipped while paused.
    Physics,
    /// Site poses follow from both.
    Poses,
    /// The [`Visit`] schedule runs for each instant that the step passed.
    Instruments,
    /// The camera moves, paused or not.
    Camera,
}

/// The parts of a [`Visit`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VisitSet {
    /// Probes and antennas read the sky.
    Sky,
    /// Panels, loads and batteries.
    Panels,
    /// Models step up to this instant and publish.
    ModelOutputs,
    /// The telemetry row is taken.
    Row,
    /// Models read the inputs for their next step.
    ModelInputs,
}

pub(crate) fn plugin(app: &mut App) {
    // A tick is microseconds of work, which a thread pool only slows; and one thread fixes the order.
    for label in [Adopt.intern(), SceneLoaded.intern(), Tick.intern(), Visit.intern(), Unload.intern()] {
        let mut schedule = Schedule::new(label);
        schedule.set_executor(SingleThreadedExecutor::new());
        app.add_schedule(schedule);
    }
    let moving = (TickSet::Animation, TickSet::Physics).chain().run_if(|step: Res<Step>| step.ticks > 0);
    let advancing = (TickSet::Clock, moving, TickSet::Poses, TickSet::Instruments, TickSet::Camera)
        .chain()
        .run_if(|run: Res<Run>| !run.has_ended());
    let adopt = (
        AdoptSet::Bodies,
        AdoptSet::Models,
        AdoptSet::PoseSources,
        AdoptSet::Probes,
        AdoptSet::Power,
        AdoptSet::Links,
        AdoptSet::Rules,
    );
    app.configure_sets(Adopt, adopt.chain());
    app.configure_sets(Tick, (TickSet::Commands, TickSet::Scripts, TickSet::Plan, advancing).chain());
    // What is read or switched here holds from the instant on, and a trial may lie in the past.
    let inputs = VisitSet::ModelInputs.run_if(|instant: Res<Instant>| !instant.is_trial());
    let visit = (VisitSet::Sky, VisitSet::Panels, VisitSet::ModelOutputs, VisitSet::Row, inputs);
    app.configure_sets(Visit, visit.chain());
}
