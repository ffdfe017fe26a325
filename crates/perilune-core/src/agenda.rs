//! The in-tick scheduler.
//!
//! A tick at 100,000x spans 28 minutes. So rows, integration nodes and model steps lie on grids
//! counted from the run's start, and each step visits those it passed, in order, with the sky of
//! each one's own epoch. What is computed there does not depend on where the ticks fell.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_sky::{Cadence, Epoch};

use crate::{Clock, SimAppExt, Stride, TICK_S, Tick, TickSet, clock::at_or_before};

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
pub(crate) const APPOINTED: GridId = GridId(usize::MAX);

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

    /// Whether only telemetry rows lie on a grid.
    pub(crate) fn is_for_rows(&self, grid: GridId) -> bool {
        self.0.get(grid.0).is_some_and(|grid| grid.is_for_rows)
    }

    /// The earliest point that the clock has reached, as world and elapsed seconds, and its grids.
    pub(crate) fn take_next(
        &mut self,
        clock: &Clock,
        until_s: f64,
        due: &mut Vec<GridId>,
    ) -> Option<(f64, f64)> {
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
    app.init_scene_resource::<Agenda>().add_systems(Tick, bound_skip.in_set(TickSet::Plan));
}
