//! The visit of one instant: its sky is sampled, and every instrument reads it.

use bevy::prelude::*;
use perilune_sky::{Epoch, SkySample};

use crate::{
    Agenda, Clock, GridId, Mission, Run, RuntimeFaults, Signals, Step, Tick, TickSet, Visit,
    agenda::APPOINTED, rules, watch,
};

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
        let is_watched = due.iter().any(|grid| !world.resource::<Agenda>().is_for_rows(*grid));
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

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Tick, visit_due.in_set(TickSet::Instruments));
}
