//! Letting time pass, on the world clock or the celestial one.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bevy::prelude::World;
use perilune_frames::Setting;
use perilune_sim::{
    Clock, PrimIndex, Run, TICK_S,
    route::{RouteState, Traverse},
};
use perilune_sky::parse_duration;
use rhai::{Dynamic, Engine, FnPtr, NativeCallContext};

use crate::{
    ScriptError, limits,
    lockstep::{Answer, Session},
    values::amount,
};

pub(super) const NAMES: &[&str] = &["wait", "wait_for", "wait_for_arrival", "wait_until"];

/// A wait for an arrival looks up at least this often, in celestial time.
const ARRIVAL_LOOK_S: f64 = 300.0;

/// Suspends a script, and notices when it would never be done.
#[derive(Clone)]
pub(super) struct Waiter {
    pub session: Arc<Session>,
}

impl Waiter {
    /// Lets ticks pass, paused or not. Waiting for none keeps the turn, and so its budget.
    fn ticks(&self, ticks: u64, counted: bool) -> Answer<()> {
        if ticks == 0 {
            return Ok(());
        }
        let (mut end, session) = (None, self.session.clone());
        self.session.wait(move |world| {
            let clock = world.resource::<Clock>();
            if counted && end.is_none() && is_open_ended(world) {
                session.open_ended_waits.fetch_add(1, Relaxed);
            }
            end.get_or_insert(clock.total_ticks().saturating_add(ticks))
                .checked_sub(clock.total_ticks())
                .filter(|left| *left > 0)
        })?;
        self.check_open_ended_waits()
    }

    fn check_open_ended_waits(&self) -> Answer<()> {
        if self.session.open_ended_waits.load(Relaxed) > limits::OPEN_ENDED_WAITS {
            return Err(self.session.halt(ScriptError::new(format!(
                "the script has waited {} times, and nothing else would end this run; \
                 let its loop end, or give {} and keep the clock running",
                limits::OPEN_ENDED_WAITS,
                Setting::Duration
            ))));
        }
        Ok(())
    }

    /// Waits until `elapsed_s` celestial seconds have run, or until `interrupted` says so.
    pub fn until_elapsed(
        &self,
        elapsed_s: f64,
        interrupted: impl Fn(&World) -> bool + Send + 'static,
    ) -> Answer<()> {
        let stuck = Arc::new(AtomicBool::new(false));
        let is_stuck = stuck.clone();
        self.session.wait(move |world| {
            let clock = world.resource::<Clock>();
            if clock.has_reached(elapsed_s) || interrupted(world) {
                return None;
            }
            // In a window, someone can start the clock again.
            is_stuck.store(clock.is_stopped() && world.resource::<Run>().ends_with_script, Relaxed);
            (!is_stuck.load(Relaxed)).then(|| clock.ticks_until(elapsed_s).unwrap_or(1))
        })?;
        match stuck.load(Relaxed) {
            true => {
                Err("the clock is stopped, so this wait would never end; resume it, at a rate above 0".into())
            }
            false => Ok(()),
        }
    }

    fn celestial(&self, seconds: f64) -> Answer<()> {
        if seconds == 0.0 {
            return Ok(());
        }
        let (now_s, counts) =
            self.session.call(|world| (world.resource::<Clock>().elapsed_s(), is_open_ended(world)))?;
        self.session.open_ended_waits.fetch_add(u64::from(counts), Relaxed);
        self.check_open_ended_waits()?;
        self.until_elapsed(now_s + seconds, |_| false)
    }

    /// Waits until a prim has come to the end of its route, has been stopped, or has left it.
    fn arrival(&self, path: &str) -> Answer<bool> {
        let path = path.to_owned();
        let entity = self.session.call(move |world| {
            let entity = world.resource::<PrimIndex>().require(&path).map_err(|error| error.to_string())?;
            let no_route = format!("{path} is on no route; name a prim that follows one");
            world.get::<Traverse>(entity).and_then(Traverse::end).map(|_| entity).ok_or(no_route)
        })??;
        let end = move |world: &World| world.get::<Traverse>(entity).and_then(Traverse::end);
        loop {
            let (clock, planned, state) = self.session.call(move |world| {
                let clock = *world.resource::<Clock>();
                (clock, end(world), world.get::<Traverse>(entity).map(|it| it.state(clock.epoch())))
            })?;
            let (Some(planned), Some(RouteState::Waiting | RouteState::Driving | RouteState::Halted)) =
                (planned, state)
            else {
                return Ok(state == Some(RouteState::Arrived));
            };
            // A battery may run out at any time, and the script should hear of it soon.
            let wait_s = planned.since_s(clock.epoch()).clamp(1e-6, ARRIVAL_LOOK_S);
            self.until_elapsed(clock.elapsed_s() + wait_s, move |world| end(world) != Some(planned))?;
        }
    }

    fn until(
        &self,
        context: &NativeCallContext,
        condition: &Dynamic,
        timeout_s: &Dynamic,
        every: u64,
    ) -> Answer<bool> {
        let condition = condition.clone().try_cast::<FnPtr>();
        let condition =
            condition.ok_or("wait_until() needs a closure to ask again, as in wait_until(|| x() > 1, 60)")?;
        let (mut left, mut first) = (to_ticks("the timeout", timeout_s)?, true);
        loop {
            let answer: Dynamic = condition.call_within_context(context, ())?;
            let holds = answer
                .as_bool()
                .map_err(|_| format!("the condition must give true or false, not {answer:?}"))?;
            if holds || left == 0 {
                return Ok(holds);
            }
            let ticks = every.clamp(1, left);
            self.ticks(ticks, std::mem::take(&mut first))?;
            left -= ticks;
        }
    }
}

/// Whether nobody is watching the run, and only the script can end it.
fn is_open_ended(world: &World) -> bool {
    let run = world.resource::<Run>();
    run.ends_with_script && (run.until_s.is_none() || world.resource::<Clock>().is_stopped())
}

/// The nearest whole number of ticks, and at least one for any time at all.
fn to_ticks(name: &str, seconds: &Dynamic) -> Answer<u64> {
    if seconds.is_string() {
        return Err(format!(
            "{name} is a number of world seconds; wait_for({seconds:?}) lets celestial time pass"
        )
        .into());
    }
    let seconds = amount(name, seconds)?;
    if seconds > limits::LONGEST_WAIT_S {
        return Err(
            format!("{name} is {seconds:e} s; it may be at most {:e} s", limits::LONGEST_WAIT_S).into()
        );
    }
    Ok(((seconds / TICK_S).round() as u64).max(u64::from(seconds > 0.0)))
}

pub(super) fn register(engine: &mut Engine, waiter: &Waiter) {
    type Context<'a> = NativeCallContext<'a>;
    let [a, b, c, d, e] = std::array::from_fn(|_| waiter.clone());
    engine
        .register_fn("wait", move |seconds: Dynamic| a.ticks(to_ticks("the time to wait", &seconds)?, true))
        .register_fn("wait_for", move |duration: Dynamic| {
            b.celestial(match duration.is_string() {
                true => parse_duration(&duration.to_string()).map_err(|error| error.to_string())?,
                false => amount("the duration", &duration)?,
            })
        })
        .register_fn("wait_for_arrival", move |path: &str| e.arrival(path))
        .register_fn("wait_until", move |context: Context, condition: Dynamic, timeout_s: Dynamic| {
            c.until(&context, &condition, &timeout_s, 1)
        })
        .register_fn(
            "wait_until",
            move |context: Context, condition: Dynamic, timeout_s: Dynamic, every_s: Dynamic| {
                d.until(&context, &condition, &timeout_s, to_ticks("the interval", &every_s)?)
            },
        );
}
