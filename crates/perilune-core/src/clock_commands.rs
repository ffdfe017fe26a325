//! The commands that change the clocks, and the query that reads them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic};
use serde::Deserialize;
use serde_json::json;

use crate::{AppExt, Cause, Clock, Frames, Mission, SimAppExt, Sky, TypedCommand, agenda};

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
        if let Some(reason) = world.resource::<RateLocks>().0.values().next().filter(|_| self.rate != 1.0) {
            return Err(Diagnostic::new(Code::Conflict, format!("the rate must stay at 1 while {reason}")));
        }
        let clock = world.resource_mut::<Clock>().into_inner();
        Ok(clock.celestial.set_rate(&clock.world, self.rate)?)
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
        agenda::visit_now(world, Cause::BeforeJump);
        let clock = world.resource_mut::<Clock>().into_inner();
        clock.celestial.seek(&clock.world, epoch);
        world.resource_mut::<Frames>().follow(&sample);
        world.insert_resource(Sky(sample));
        agenda::visit_now(world, Cause::AfterJump);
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
