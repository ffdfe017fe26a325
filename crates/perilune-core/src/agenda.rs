//! The in-tick scheduler.
//!
//! A tick at 100,000x spans 28 minutes. So rows, integration nodes and model steps lie on grids
//! counted from the run's start, and each step visits those it passed, in order, with the sky of
//! each one's own epoch. What is computed there does not depend on where the ticks fell.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_sky::{Cadence, Epoch, SkySample};

use crate::{
    Clock, Mission, Run, RuntimeFaults, Signals, SimAppExt, Step, Stride, TICK_S, Tick, TickSet, Visit,
    clock::at_or_before, rules, watch,
};

/// The most points of one grid that skipping puts in one step, which bounds the rows held in memory.
const POINTS_PER_SKIP: f64 = 4096.0;

/// The clock that a grid counts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeBase {
    /// World seconds.
    World,
    /// Elapsed celestial seconds.
    Celestial,
}

/// One grid of the [`Agenda`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridId(usize);

#[derive(Debug)]
struct TimeGrid {
    base: TimeBase,
    step_s: f64,
    /// For a grid whose points keep to UTC, and so are not evenly spaced: its cadence and its start.
    utc: Option<(Cadence, Epoch)>,
    visited: u64,
    next_s: f64,
    /// Whether only telemetry rows lie on it, so that no result may depend on its points.
    is_for_rows: bool,
}

impl TimeGrid {
    fn advance(&mut self) {
        self.visited += 1;
        self.next_s = match self.utc {
            Some((cadence, start)) => cadence.offset_s(start, self.visited),
            None => self.visited as f64 * self.step_s,
        };
    }
}

/// Stands among an instant's grids if an appointment falls there.
const APPOINTED: GridId = GridId(usize::MAX);

/// The instants to visit: the points of grids, and each prim's next appointment in celestial seconds run.
#[derive(Resource, Default, Debug)]
pub struct Agenda(Vec<TimeGrid>, BTreeMap<Entity, f64>);

impl Agenda {
    /// Asks for one visit once `elapsed_s` celestial seconds have run, in place of the prim's last such
    /// request. It is a node for every instrument, so the time must not depend on the rate or on the rows.
    #[doc(hidden)]
    pub fn appoint(&mut self, prim: Entity, elapsed_s: Option<f64>) {
        match elapsed_s {
            Some(elapsed_s) => self.1.insert(prim, elapsed_s),
            None => self.1.remove(&prim),
        };
    }

    /// Asks for a visit at 0, `step_s`, 2 `step_s`... from now on. The step must be positive and finite.
    pub fn every(&mut self, clock: &Clock, base: TimeBase, step_s: f64) -> GridId {
        let grid = self.even_grid(clock, base, step_s);
        self.0[grid.0].is_for_rows = false;
        grid
    }

    fn even_grid(&mut self, clock: &Clock, base: TimeBase, step_s: f64) -> GridId {
        let shared =
            self.0.iter().position(|grid| grid.base == base && grid.step_s == step_s && grid.utc.is_none());
        GridId(shared.unwrap_or_else(|| {
            let now_s = if base == TimeBase::World { clock.world.seconds() } else { clock.elapsed_s() };
            let visited = if now_s > 0.0 { (now_s / step_s) as u64 + 1 } else { 0 };
            let next_s = visited as f64 * step_s;
            self.0.push(TimeGrid { base, step_s, utc: None, visited, next_s, is_for_rows: true });
            self.0.len() - 1
        }))
    }

    /// Asks, as the run starts, for a visit at each row of a cadence of celestial time.
    pub(crate) fn at_cadence(&mut self, clock: &Clock, cadence: Cadence) -> GridId {
        let (base, step_s) = (TimeBase::Celestial, cadence.nominal_s());
        if !cadence.is_utc() {
            return self.even_grid(clock, base, step_s);
        }
        let utc = Some((cadence, clock.epoch()));
        self.0.push(TimeGrid { base, step_s, utc, visited: 0, next_s: 0.0, is_for_rows: true });
        GridId(self.0.len() - 1)
    }

    /// The earliest point that the clock has reached, as world and elapsed seconds, and its grids.
    fn take_next(&mut self, clock: &Clock, until_s: f64, due: &mut Vec<GridId>) -> Option<(f64, f64)> {
        let earliest =
            |base| self.0.iter().filter(|grid| grid.base == base).map(|grid| grid.next_s).reduce(f64::min);
        let now_s = clock.world.seconds();
        let celestial = (earliest(TimeBase::Celestial)
            .into_iter()
            .chain(self.1.values().copied())
            .reduce(f64::min))
        .filter(|elapsed_s| clock.has_reached(*elapsed_s))
        .map(|elapsed_s| (clock.celestial.world_s_at(elapsed_s).unwrap_or(now_s).min(now_s), elapsed_s));
        let world = earliest(TimeBase::World)
            .filter(|world_s| at_or_before(*world_s, now_s))
            .map(|world_s| (world_s, clock.celestial.elapsed_at(world_s)));
        // Where the two coincide the celestial point gives the epoch, which then is the same at any rate.
        let (world_s, elapsed_s) = match (celestial, world) {
            (Some(celestial), Some(world)) if !at_or_before(celestial.0, world.0) => world,
            _ => celestial.or(world)?,
        };
        if !at_or_before(elapsed_s, until_s) {
            return None;
        }
        due.clear();
        for (index, grid) in self.0.iter_mut().enumerate() {
            if at_or_before(grid.next_s, if grid.base == TimeBase::World { world_s } else { elapsed_s }) {
                grid.advance();
                due.push(GridId(index));
            }
        }
        if self.1.extract_if(.., |_, next_s| at_or_before(*next_s, elapsed_s)).count() > 0 {
            due.push(APPOINTED);
        }
        Some((world_s, elapsed_s))
    }
}

/// Why an instant is visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is a point of one or more grids.
    Due,
    /// Someone wants the present [`Signals`](crate::Signals). The visit must change no later result.
    Glance,
    /// Prims are about to come or go: keep what has been integrated with things as they are.
    BeforeEdit,
    /// The epoch is about to jump: close what is being integrated.
    BeforeJump,
    /// The epoch has jumped: start again from here.
    AfterJump,
    /// The run is over.
    End,
}

/// What becomes of the signals that a visit publishes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// They are shown, in a row or an answer, and count toward nothing.
    Show,
    /// They count toward the extremes, and are held to the flight rules.
    Watch,
    /// They are one step of a search, which may go back in time as far as the last watched instant.
    Trial,
}

/// The moment being visited. Every system of the [`Visit`] schedule reads its time and sky here.
#[derive(Resource)]
pub struct Instant {
    /// Why it is visited.
    pub cause: Cause,
    /// Celestial seconds run so far.
    pub elapsed_s: f64,
    /// World seconds, which may fall between ticks.
    pub world_s: f64,
    /// How far through the last step it lies, for [`SitePose::at`](crate::SitePose::at).
    pub share: f64,
    /// The sky at its epoch.
    pub sky: SkySample,
    due: Vec<GridId>,
    purpose: Purpose,
}

impl Instant {
    /// The epoch that is visited.
    pub fn epoch(&self) -> Epoch {
        self.sky.epoch()
    }

    /// Whether it is a point of `grid`.
    pub fn is_due(&self, grid: GridId) -> bool {
        self.due.contains(&grid)
    }

    /// Whether some prim has an [appointment](Agenda::appoint) here.
    #[doc(hidden)]
    pub fn is_appointed(&self) -> bool {
        self.is_due(APPOINTED)
    }

    /// Whether an instrument that is sampled on `grid` keeps what it finds here.
    #[doc(hidden)]
    pub fn is_node(&self, grid: GridId) -> bool {
        self.is_due(grid) || self.is_appointed() || !matches!(self.cause, Cause::Due | Cause::Glance)
    }

    /// Whether it is one of the instants that results are taken from, which no row or question adds to.
    #[doc(hidden)]
    pub fn is_watched(&self) -> bool {
        self.purpose == Purpose::Watch
    }

    /// Whether it is a glance at a time that may lie before the present. A node or a change that is waiting
    /// for the next visit must go on waiting.
    #[doc(hidden)]
    pub fn is_trial(&self) -> bool {
        self.purpose == Purpose::Trial
    }
}

/// Brings the [`Signals`](crate::Signals) and every instrument up to the present, without changing any later result.
pub fn refresh_signals(world: &mut World) {
    visit_now(world, Cause::Glance);
}

/// Visits the present because what is being integrated has changed, as when a load is switched. Unlike
/// [`refresh_signals`], it counts toward the extremes and the flight rules, so a question must not call it.
pub fn visit_change(world: &mut World) {
    visit_present(world, Cause::Glance, Purpose::Watch);
}

/// Visits the present, or the run's end if the last tick overshot it.
pub fn visit_now(world: &mut World, cause: Cause) {
    visit_present(world, cause, if cause == Cause::Glance { Purpose::Show } else { Purpose::Watch });
}

fn visit_present(world: &mut World, cause: Cause, purpose: Purpose) {
    let clock = *world.resource::<Clock>();
    let overshot = world.resource::<Run>().until_s.filter(|until_s| clock.has_reached(*until_s));
    let world_s =
        overshot.and_then(|until_s| clock.celestial.world_s_at(until_s)).unwrap_or(clock.world.seconds());
    visit(world, (cause, purpose), world_s, overshot.unwrap_or(clock.elapsed_s()), Vec::new());
}

/// Brings the signals to an instant that has passed, for the watch to count them.
pub(crate) fn glance_at(world: &mut World, elapsed_s: f64) {
    glance(world, Purpose::Watch, elapsed_s);
}

/// Brings the signals to any instant since the last watched one, and keeps nothing.
pub(crate) fn visit_on_trial(world: &mut World, elapsed_s: f64) {
    glance(world, Purpose::Trial, elapsed_s);
}

fn glance(world: &mut World, purpose: Purpose, elapsed_s: f64) {
    let (clock, now_s) = (world.resource::<Clock>(), world.resource::<Clock>().world.seconds());
    let world_s = clock.celestial.world_s_at(elapsed_s).unwrap_or(now_s).min(now_s);
    run_visit(world, (Cause::Glance, purpose), world_s, elapsed_s, Vec::new());
}

pub(crate) fn visit_due(world: &mut World) {
    let clock = *world.resource::<Clock>();
    let mut due = Vec::new();
    loop {
        // A visit may bring the run's end forward.
        let until_s = world.resource::<Run>().until_s.unwrap_or(f64::INFINITY);
        let next = world.resource_mut::<Agenda>().take_next(&clock, until_s, &mut due);
        let Some((world_s, elapsed_s)) = next else {
            return watch::look_until(world, clock.elapsed_s().min(until_s), false);
        };
        let is_watched = due
            .iter()
            .any(|grid| world.resource::<Agenda>().0.get(grid.0).is_none_or(|grid| !grid.is_for_rows));
        watch::look_until(world, elapsed_s, is_watched);
        let faults = world.resource::<RuntimeFaults>().all().len();
        let purpose = if is_watched { Purpose::Watch } else { Purpose::Show };
        visit(world, (Cause::Due, purpose), world_s, elapsed_s, due.clone());
        if world.resource::<Run>().ends_on_fault && world.resource::<RuntimeFaults>().all().len() > faults {
            // Nothing after a fault is recorded, however much of the step is left.
            return world.resource_mut::<Run>().stop_at(elapsed_s);
        }
    }
}

fn visit(world: &mut World, why: (Cause, Purpose), world_s: f64, elapsed_s: f64, due: Vec<GridId>) {
    if why.1 != Purpose::Watch {
        return run_visit(world, why, world_s, elapsed_s, due);
    }
    watch::take_uncounted(world, elapsed_s);
    rules::search_until(world, elapsed_s);
    run_visit(world, why, world_s, elapsed_s, due);
    watch::take(world, elapsed_s);
}

fn run_visit(
    world: &mut World,
    (cause, purpose): (Cause, Purpose),
    world_s: f64,
    elapsed_s: f64,
    due: Vec<GridId>,
) {
    let (clock, step_s) = (*world.resource::<Clock>(), world.resource::<Step>().seconds());
    let share =
        if step_s > 0.0 { (1.0 - (clock.world.seconds() - world_s) / step_s).clamp(0.0, 1.0) } else { 1.0 };
    match world.resource::<Mission>().ephemeris.sample(clock.celestial.epoch_at(elapsed_s)) {
        Ok(sky) => {
            let instant = Instant { cause, elapsed_s, world_s, share, sky, due, purpose };
            match world.get_resource_mut::<Instant>() {
                Some(mut old) => *old = instant,
                None => world.insert_resource(instant),
            }
            world.resource_mut::<Signals>().is_in_visit = true;
            world.run_schedule(Visit);
            world.resource_mut::<Signals>().is_in_visit = false;
        }
        Err(error) => world.resource_mut::<RuntimeFaults>().raise(&clock, "", error),
    }
}

fn bound_skip(agenda: Res<Agenda>, clock: Res<Clock>, mut stride: ResMut<Stride>) {
    for grid in &agenda.0 {
        let span_s = grid.step_s * POINTS_PER_SKIP;
        let ticks = match grid.base {
            TimeBase::World => Some((span_s / TICK_S) as u64),
            TimeBase::Celestial => clock.ticks_until(clock.elapsed_s() + span_s),
        };
        stride.limit(ticks.unwrap_or(u64::MAX));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Agenda>()
        .add_systems(Tick, (bound_skip.in_set(TickSet::Plan), visit_due.in_set(TickSet::Instruments)));
}
