//! The simulation as an app of its own, with no window.

use bevy::{
    app::{TaskPoolOptions, TaskPoolPlugin},
    ecs::schedule::{Schedules, SingleThreadedExecutor},
    prelude::*,
};
use perilune_frames::Motion;
use perilune_survey::SkyReading;

use crate::{
    Clock, Mission, PrimIndex, PrimRef, Run, RuntimeFault, RuntimeFaults, SimCommand, SimError,
    SimulationPlugin, SitePose, Stride, TICK_S, Warnings, attributes::with_misspellings, lifecycle, probes,
};

/// An app with the simulation's plugins, and no scene.
pub(crate) fn headless_app() -> App {
    let mut app = App::new();
    // A tick is too short to share out: Avian's scopes only wait on further threads.
    let task_pool_options = TaskPoolOptions::with_num_threads(1);
    app.add_plugins((TaskPoolPlugin { task_pool_options }, SimulationPlugin));
    app
}

/// A loaded mission that runs as fast as it can.
pub struct Simulation(App);

impl Simulation {
    /// Loads a mission, at world time zero.
    pub fn new(mission: Mission) -> Result<Self, SimError> {
        Self::with(mission, |_| {})
    }

    /// The same, after `extend` has added plugins of its own.
    pub fn with(mission: Mission, extend: impl FnOnce(&mut App)) -> Result<Self, SimError> {
        let mut app = headless_app();
        extend(&mut app);
        app.finish();
        app.cleanup();
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut simulation = Self(app);
        simulation.load(mission)?;
        Ok(simulation)
    }

    /// Replaces the scene. After an error none is loaded, and only another `load` may follow.
    pub fn load(&mut self, mission: Mission) -> Result<(), SimError> {
        lifecycle::load(self.world_mut(), mission)
    }

    /// Runs one step: a tick, or more while the [`Run`] skips idle ones.
    pub fn step(&mut self) {
        lifecycle::tick(self.world_mut());
        // Bevy frees its record of removed components only here.
        self.world_mut().clear_trackers();
    }

    /// Lets `seconds` pass in whole ticks, as a script's `wait` does, or fewer if the run ends.
    pub fn wait(&mut self, seconds: f64) {
        let end = self.clock().beats.saturating_add((seconds / TICK_S).round() as u64);
        self.world_mut().resource_mut::<Run>().skips_idle_ticks = true;
        while self.clock().beats < end && !self.has_ended() {
            let left = end - self.clock().beats;
            self.world_mut().resource_mut::<Stride>().limit(left);
            self.step();
        }
        self.world_mut().resource_mut::<Run>().skips_idle_ticks = false;
    }

    /// Runs to the duration or, with none, to the script's end, or to a fault. `after_step` may take
    /// telemetry, show progress or [end](Run::end) the run. A run that nothing can end is an error.
    pub fn run<E: From<SimError>>(
        &mut self,
        mut after_step: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut run = self.world_mut().resource_mut::<Run>();
        (run.ends_with_script, run.ends_on_fault, run.skips_idle_ticks) = (true, true, true);
        if run.until_s.is_none() && !run.script_running {
            let remedy = "give --duration or --script, or set perilune:clock:duration";
            let error = SimError::new(format!("nothing would end this run; {remedy}"));
            return Err(with_misspellings(self.world(), error).into());
        }
        while !self.has_ended() {
            let (run, clock) = (self.world().resource::<Run>(), self.clock());
            let short = run.until_s.is_some_and(|until_s| !clock.has_reached(until_s));
            if short && clock.is_stopped() && !run.script_running && self.faults().is_empty() {
                let remedy = "use a rate above 0, and resume before the script ends";
                return Err(SimError::new(format!(
                    "the clock is stopped, so the duration would never pass; {remedy}"
                ))
                .into());
            }
            self.step();
            after_step(self)?;
        }
        Ok(())
    }

    /// Applies a command now, between ticks.
    pub fn send(&mut self, command: impl SimCommand) -> Result<(), SimError> {
        command.apply(self.world_mut())
    }

    /// Projects the f64 poses onto big_space and propagates them, as a window does for each frame.
    pub fn present(&mut self) {
        self.0.update();
    }

    /// What is running.
    pub fn mission(&self) -> &Mission {
        self.world().resource()
    }

    /// The clocks.
    pub fn clock(&self) -> Clock {
        *self.world().resource()
    }

    /// The celestial seconds run, short of any that the last tick went past the duration.
    pub fn elapsed_s(&self) -> f64 {
        self.world().resource::<Run>().counted_s(&self.clock())
    }

    /// Each prim that has a `C`, such as a [`ProbeLog`](crate::ProbeLog), in order of path.
    pub fn prims_with<C: Component>(&self) -> Vec<(&str, &C)> {
        let Some(mut prims) = self.world().try_query::<(&PrimRef, &C)>() else { return Vec::new() };
        let mut found: Vec<_> = prims.iter(self.world()).map(|(prim, part)| (&*prim.path, part)).collect();
        found.sort_by_key(|(path, _)| *path);
        found
    }

    /// Whether the run is over.
    pub fn has_ended(&self) -> bool {
        self.world().resource::<Run>().has_ended()
    }

    /// A prim's pose and velocities in the site frame.
    pub fn pose(&self, path: &str) -> Result<Motion, SimError> {
        let entity = self.world().resource::<PrimIndex>().find(path)?;
        Ok(self.world().get::<SitePose>(entity).map_or(Motion::IDENTITY, |pose| pose.now))
    }

    /// The Sun and the Earth as a prim sees them now.
    pub fn sky(&mut self, path: &str) -> Result<SkyReading, SimError> {
        probes::read_sky(self.world_mut(), (path.to_owned(),))
    }

    /// The faults so far.
    pub fn faults(&self) -> &[RuntimeFault] {
        self.world().resource::<RuntimeFaults>().all()
    }

    /// The warnings so far.
    pub fn warnings(&self) -> &[String] {
        self.world().resource::<Warnings>().all()
    }

    /// The Bevy world, for all else.
    pub fn world(&self) -> &World {
        self.0.world()
    }

    /// The same, to change.
    pub fn world_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }
}
