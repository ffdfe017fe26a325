//! The commands that change the clocks, and the query that reads them.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::{Cause, Clock, Frames, Mission, SimAppExt, SimCommand, SimError, Sky, agenda};

/// Why the rate must stay at 1 for now, by the name of whatever needs that.
#[derive(Resource, Default, Debug)]
pub struct RateLocks(pub BTreeMap<&'static str, String>);

/// Sets how many celestial seconds pass in a world second.
#[derive(Clone, Debug, Deserialize)]
pub struct SetClockRate {
    /// From 0 to 100,000.
    pub rate: f64,
}

impl SimCommand for SetClockRate {
    const NAME: &'static str = "SetClockRate";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        if let Some(reason) = world.resource::<RateLocks>().0.values().next().filter(|_| self.rate != 1.0) {
            return Err(SimError::new(format!("the rate must stay at 1 while {reason}")));
        }
        let clock = world.resource_mut::<Clock>().into_inner();
        Ok(clock.celestial.set_rate(&clock.world, self.rate)?)
    }
}

/// Jumps the sky to an epoch. Nothing is integrated across the jump.
#[derive(Clone, Debug, Deserialize)]
pub struct SetEpoch {
    /// As `--epoch` takes it.
    pub epoch: String,
}

impl SimCommand for SetEpoch {
    const NAME: &'static str = "SetEpoch";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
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

impl SimCommand for Pause {
    const NAME: &'static str = "Pause";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        world.resource_mut::<Clock>().world.set_paused(true);
        Ok(())
    }
}

/// Starts world time again.
#[derive(Clone, Debug, Deserialize)]
pub struct Resume {}

impl SimCommand for Resume {
    const NAME: &'static str = "Resume";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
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
        .add_query("clock", |world, ()| {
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
