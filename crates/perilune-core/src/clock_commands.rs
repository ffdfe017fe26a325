//! The commands that change the clocks, and the query that reads them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic};
use serde::Deserialize;
use serde_json::json;

use crate::{
    AppExt, Cause, Clock, Frames, Mission, SimAppExt, Sky, Stride, TICK_S, Tick, TickSet, TypedCommand, visit,
};

/// Why the rate must stay at 1 for now, by the name of whatever needs that.
#[derive(Resource, Default, Debug)]
pub struct RateLocks(pub BTreeMap<&'static str, String>);

/// Sets how many celestial seconds pass in a world second.
#[derive(Clone, Debug, Deserialize)]
pub struct SetClockRate {
    /// From 0 to 100,000.
    pub rate: f64,
}

impl TypedCommand for SetClockRate {
    const NAME: &'static str = "SetClockRate";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        set_rate(world, self.rate)?;
        world.insert_resource(Easing(None));
        Ok(())
    }
}

fn set_rate(world: &mut World, rate: f64) -> Result<(), Diagnostic> {
    if let Some(reason) = world.resource::<RateLocks>().0.values().next().filter(|_| rate != 1.0) {
        return Err(Diagnostic::new(Code::Conflict, format!("the rate must stay at 1 while {reason}")));
    }
    let clock = world.resource_mut::<Clock>().into_inner();
    Ok(clock.celestial.set_rate(&clock.world, rate)?)
}

/// Takes the rate smoothly to another, by even ratios, as a film's time-lapse wants.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct EaseClockRate {
    /// From 0 to 100,000.
    pub rate: f64,
    /// How long the change takes, paused seconds included: from 0 to an hour.
    pub duration_s: f64,
}

impl EaseClockRate {
    /// A change to this rate over so many seconds.
    pub fn new(rate: f64, duration_s: f64) -> Self {
        Self { rate, duration_s }
    }
}

/// The rates at the ends of the change under way, and the ticks at which it begins and ends.
#[derive(Resource, Default)]
struct Easing(Option<([f64; 2], [u64; 2])>);

impl TypedCommand for EaseClockRate {
    const NAME: &'static str = "EaseClockRate";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        if !(0.0..=3600.0).contains(&self.duration_s) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("duration_s is {}; it must be from 0 to 3600", self.duration_s),
            ));
        }
        // Trying the rate refuses what `SetClockRate` would.
        let (clock, ticks) = (*world.resource::<Clock>(), (self.duration_s / TICK_S).round() as u64);
        SetClockRate { rate: self.rate }.execute(world)?;
        if ticks > 0 {
            world.insert_resource(clock);
            world.insert_resource(Easing(Some((
                [clock.celestial.rate(), self.rate],
                [0, ticks].map(|more| clock.total_ticks() + more),
            ))));
        }
        Ok(())
    }
}

/// Gives the coming tick its rate.
fn ease(world: &mut World) {
    let Easing(Some(([from, to], [first, last]))) = *world.resource() else { return };
    let done = (world.resource::<Clock>().total_ticks() + 1 - first) as f64 / (last - first) as f64;
    let rate = (from.asinh() + (to.asinh() - from.asinh()) * done * done * (3.0 - 2.0 * done)).sinh();
    world.resource_mut::<Stride>().limit(1);
    if set_rate(world, if done < 1.0 { rate.clamp(from.min(to), from.max(to)) } else { to }).is_err()
        || done >= 1.0
    {
        world.insert_resource(Easing(None));
    }
}

/// Jumps the sky to an epoch. Nothing is integrated across the jump.
#[derive(Clone, Debug, Deserialize)]
pub struct SetEpoch {
    /// The epoch as text, such as `2026-12-25T12:00:00Z`.
    pub epoch: String,
}

impl TypedCommand for SetEpoch {
    const NAME: &'static str = "SetEpoch";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let epoch = self.epoch.parse()?;
        let sample = world.resource::<Mission>().ephemeris.sample(epoch)?;
        visit::visit_now(world, Cause::BeforeJump);
        let clock = world.resource_mut::<Clock>().into_inner();
        clock.celestial.seek(&clock.world, epoch);
        world.resource_mut::<Frames>().follow(&sample);
        world.insert_resource(Sky(sample));
        visit::visit_now(world, Cause::AfterJump);
        Ok(())
    }
}

/// Stops world time, and with it physics, animation and the sky.
#[derive(Clone, Debug, Deserialize)]
pub struct Pause {}

impl TypedCommand for Pause {
    const NAME: &'static str = "Pause";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        world.resource_mut::<Clock>().world.set_paused(true);
        Ok(())
    }
}

/// Starts world time again.
#[derive(Clone, Debug, Deserialize)]
pub struct Resume {}

impl TypedCommand for Resume {
    const NAME: &'static str = "Resume";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        world.resource_mut::<Clock>().world.set_paused(false);
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<RateLocks>()
        .add_command::<SetClockRate>()
        .init_scene_resource::<Easing>()
        .add_systems(
            Tick,
            ease.run_if(|easing: Res<Easing>| easing.0.is_some())
                .after(TickSet::Scripts)
                .before(TickSet::Plan),
        )
        .add_command::<EaseClockRate>()
        .add_command::<SetEpoch>()
        .add_command::<Pause>()
        .add_command::<Resume>()
        .add_function("clock", |world, ()| {
            let clock = world.resource::<Clock>();
            Ok(json!({
                "world_s": clock.world.seconds(),
                "et_s": clock.epoch().et_s(),
                "utc": clock.epoch().to_string(),
                "elapsed_s": clock.elapsed_s(),
                "rate": clock.celestial.rate(),
                "paused": clock.world.is_paused(),
            }))
        });
}
