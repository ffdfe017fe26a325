//! The simulation as a plugin, and as an app of its own with no window.

use std::time::{Duration, Instant};

use bevy::{
    app::{SubApps, TaskPoolOptions, TaskPoolPlugin},
    ecs::schedule::{Schedules, SingleThreadedExecutor},
    prelude::*,
};
use perilune_core::{
    Clock, ColumnRange, FlightRules, Mission, Pace, PrimIndex, PrimRef, PrimResults, RuleResult, Run,
    RunMode, RuntimeFault, RuntimeFaults, SimCommand, SimError, SitePose, Stride, TICK_S, Warnings,
    is_loaded, require_loaded, warn_if_left_behind, with_misspellings,
};
use perilune_frames::{Diagnostic, Motion, Pose};
use perilune_sky::Epoch;
use perilune_survey::SkyReading;
use serde_json::{Map, Value};

use crate::{camera, edit, route, spacecraft};

/// Everything that a [`Mission`] needs to run. It brings big_space's transform propagation, so
/// Bevy's own `TransformPlugin` must be disabled.
pub struct SimulationPlugin;

impl Plugin for SimulationPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((perilune_core::plugin, camera::plugin, edit::plugin, perilune_physics::plugin))
            .add_plugins((
                spacecraft::plugin,
                perilune_equipment::plugin,
                route::plugin,
                perilune_sensors::plugin,
            ));
    }
}

/// An app with the simulation's plugins, and no scene.
pub(crate) fn headless_app() -> App {
    let mut app = App::new();
    // A tick is too short to share out: Avian's scopes only wait on further threads.
    let task_pool_options = TaskPoolOptions::with_num_threads(1);
    app.add_plugins((TaskPoolPlugin { task_pool_options }, SimulationPlugin));
    app
}

/// A loaded mission with no window, which is stepped by hand or run to its end. It can be sent to another thread.
pub struct Simulation {
    /// All of the app but its runner, which is not `Send`.
    apps: SubApps,
    /// The mission that a failed load took away, which answers while no scene is loaded.
    unloaded: Option<Mission>,
    /// The clock that answers then.
    last_clock: Clock,
}

impl Simulation {
    /// Loads a mission at world time zero, after `extend` has added plugins of its own to the app.
    pub fn start(mission: Mission, extend: impl FnOnce(&mut App)) -> Result<Self, Diagnostic> {
        let mut app = headless_app();
        extend(&mut app);
        app.finish();
        app.cleanup();
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        perilune_core::load(app.world_mut(), mission)?;
        let last_clock = *app.world().resource();
        Ok(Self { apps: std::mem::take(app.sub_apps_mut()), unloaded: None, last_clock })
    }

    /// Loads a mission at world time zero.
    pub fn new(mission: Mission) -> Result<Self, SimError> {
        Self::with(mission, |_| {})
    }

    /// Loads a mission with further plugins, as [`start`](Self::start) does, but fails with a [`SimError`].
    pub fn with(mission: Mission, extend: impl FnOnce(&mut App)) -> Result<Self, SimError> {
        Ok(Self::start(mission, extend)?)
    }

    /// Replaces the scene, at world time zero.
    ///
    /// After an error none is loaded: the run has ended, commands and questions are refused, and
    /// [`mission`](Self::mission) and [`clock`](Self::clock) stay as they last were.
    pub fn load(&mut self, mission: Mission) -> Result<(), SimError> {
        let earlier = self.world().get_resource().or(self.unloaded.as_ref()).unwrap_or(&mission).clone();
        (self.unloaded, self.last_clock) = (Some(earlier), self.clock());
        perilune_core::load(self.world_mut(), mission)?;
        self.unloaded = None;
        Ok(())
    }

    /// Runs one step: a tick, or more while the [`Run`] skips idle ones.
    pub fn step(&mut self) {
        perilune_core::tick(self.world_mut());
        // Bevy frees its record of removed components only here.
        self.world_mut().clear_trackers();
    }

    /// Lets `seconds` pass in whole ticks, as a script's `wait` does, or fewer if the run ends.
    pub fn wait(&mut self, seconds: f64) {
        let end = self.clock().total_ticks().saturating_add((seconds / TICK_S).round() as u64);
        self.world_mut().resource_mut::<Run>().skip_idle_ticks(true);
        while self.clock().total_ticks() < end && !self.has_ended() {
            let left = end - self.clock().total_ticks();
            self.world_mut().resource_mut::<Stride>().limit(left);
            self.step();
        }
        self.world_mut().resource_mut::<Run>().skip_idle_ticks(false);
    }

    /// Runs in this mode until the run ends. `after_step` may take telemetry, show progress,
    /// [end](Run::end) the run, or stop it with an error. A run that nothing can end is an error.
    pub fn run_to_end(
        &mut self,
        mode: RunMode,
        after_step: impl FnMut(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.run_in(mode, |error| error, after_step)
    }

    /// Runs as fast as it can to the duration or, with none, to the script's end, or to a fault. It is
    /// [`run_to_end`](Self::run_to_end) in [`RunMode::Batch`], with an error type of the caller's choosing.
    pub fn run<E: From<SimError>>(
        &mut self,
        after_step: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        self.run_in(RunMode::Batch, |error| SimError::from(error).into(), after_step)
    }

    fn run_in<E>(
        &mut self,
        mode: RunMode,
        refusal: impl Fn(Diagnostic) -> E,
        mut after_step: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        require_loaded(self.world()).map_err(&refusal)?;
        self.check_rules().map_err(&refusal)?;
        self.world_mut().resource_mut::<Run>().set_mode(mode);
        if mode != RunMode::Endless {
            let can_end = self.world().resource::<Run>().check_can_end();
            can_end.map_err(|error| refusal(with_misspellings(self.world(), error)))?;
        }
        let mut step = |this: &mut Self| {
            if this.has_ended() {
                return Ok(());
            }
            let (run, faults) = (this.world().resource::<Run>(), this.world().resource());
            run.check_progress(&this.clock(), faults).map_err(&refusal)?;
            this.step();
            after_step(this)
        };
        let (mut pace, mut paced_until) = (Pace::default(), Instant::now());
        while !self.has_ended() {
            if matches!(mode, RunMode::Batch | RunMode::Test) {
                step(self)?;
                continue;
            }
            std::thread::sleep(pace.until_next_tick().saturating_sub(paced_until.elapsed()));
            let earlier = std::mem::replace(&mut paced_until, Instant::now());
            pace.advance((paced_until - earlier).as_secs_f64(), Duration::MAX, || step(self))?;
        }
        Ok(())
    }

    /// Applies a command now, between ticks.
    pub fn send(&mut self, command: impl SimCommand) -> Result<(), SimError> {
        command.apply(self.world_mut())
    }

    /// Applies a command by the name and fields that a script would give it, such as `SetClockRate`.
    pub fn command(&mut self, name: &str, fields: Map<String, Value>) -> Result<(), Diagnostic> {
        perilune_core::apply_named(self.world_mut(), name, fields)
    }

    /// Answers a script's function by its name and arguments, such as `battery`.
    pub fn query(&mut self, name: &str, arguments: Vec<Value>) -> Result<Value, Diagnostic> {
        perilune_core::query_named(self.world_mut(), name, arguments)
    }

    /// Projects the f64 poses onto big_space and propagates them, as a window does for each frame.
    pub fn present(&mut self) {
        self.apps.update();
    }

    /// The mission that is running.
    ///
    /// # Panics
    /// If the program has itself [`unload`](crate::unload)ed the world, and loaded nothing since.
    pub fn mission(&self) -> &Mission {
        self.unloaded.as_ref().filter(|_| !is_loaded(self.world())).unwrap_or_else(|| self.world().resource())
    }

    /// The world and celestial clocks, as of the last tick's end.
    pub fn clock(&self) -> Clock {
        *self.world().get_resource().unwrap_or(&self.last_clock)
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

    /// What each probe, panel, load, battery, antenna and model has measured, by kind in that order and
    /// then by path. It is whole once the run has ended.
    pub fn results(&self) -> Vec<PrimResults> {
        perilune_core::results(self.world())
    }

    /// The least and greatest value of each recorded quantity. They are whole once the run has ended.
    pub fn ranges(&self) -> Vec<ColumnRange> {
        perilune_core::column_ranges(self.world())
    }

    /// Each flight rule's margin and breaches. They are whole once the run has ended.
    pub fn rules(&self) -> Vec<RuleResult> {
        perilune_core::rule_results(self.world())
    }

    /// Refuses a flight rule on a column that only a script could add, if none is running.
    #[doc(hidden)]
    pub fn check_rules(&self) -> Result<(), Diagnostic> {
        let (world, run) = (self.world(), self.world().resource::<Run>());
        if run.script_running || run.has_ended() {
            return Ok(());
        }
        world.resource::<FlightRules>().require_columns(world.resource())
    }

    /// Whether the run is over, as it is while no scene is loaded.
    pub fn has_ended(&self) -> bool {
        !is_loaded(self.world()) || self.world().resource::<Run>().has_ended()
    }

    /// A prim's pose and velocities in the site frame.
    pub fn pose(&self, path: &str) -> Result<Motion, SimError> {
        require_loaded(self.world())?;
        let entity = self.world().resource::<PrimIndex>().require(path)?;
        Ok(self.world().get::<SitePose>(entity).map_or(Motion::IDENTITY, |pose| pose.now))
    }

    /// The pose in the site frame that a prim has at any epoch, on its trajectory or in its animation.
    /// What physics moves is known only within the last step.
    pub fn pose_at(&self, path: &str, epoch: Epoch) -> Result<Pose, Diagnostic> {
        require_loaded(self.world())?;
        perilune_core::pose_at(self.world(), path, epoch)
    }

    /// The Sun and the Earth as a prim sees them now.
    pub fn sky(&mut self, path: &str) -> Result<SkyReading, SimError> {
        require_loaded(self.world())?;
        let entity = self.world().resource::<PrimIndex>().require(path)?;
        warn_if_left_behind(self.world_mut(), entity);
        Ok(perilune_equipment::read_sky(self.world(), path)?)
    }

    /// The runtime faults so far, oldest first.
    pub fn faults(&self) -> &[RuntimeFault] {
        self.world().resource::<RuntimeFaults>().all()
    }

    /// The warnings so far, oldest first, each with its code, place and remedy.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.world().resource::<Warnings>().diagnostics()
    }

    /// The warnings so far, oldest first, as they are printed.
    pub fn warnings(&self) -> &[String] {
        self.world().resource::<Warnings>().all()
    }

    /// The Bevy world, for all that these methods do not reach.
    pub fn world(&self) -> &World {
        self.apps.main.world()
    }

    /// The Bevy world, to change.
    pub fn world_mut(&mut self) -> &mut World {
        self.apps.main.world_mut()
    }
}
