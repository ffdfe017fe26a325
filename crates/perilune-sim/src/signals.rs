//! Named numbers that prims publish: the telemetry's columns, and what models and scripts read.

use bevy::{platform::collections::HashMap, prelude::*};
use perilune_frames::text::did_you_mean;

use crate::{SimAppExt, SimError, glance};

/// One signal of [`Signals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignalId(usize);

/// Every signal, as of the last [`Instant`](crate::Instant) visited. Those there once the scene has
/// loaded are recorded.
#[derive(Resource, Default, Debug)]
pub struct Signals {
    names: Vec<String>,
    values: Vec<f64>,
    by_name: HashMap<String, SignalId>,
}

impl Signals {
    /// The signal `<prim path>.<quantity>`, made if it is new, with the value 0.
    pub fn add(&mut self, prim: &str, quantity: &str) -> SignalId {
        *self.by_name.entry(format!("{prim}.{quantity}")).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.values.push(0.0);
            SignalId(self.names.len() - 1)
        })
    }

    /// The signal of this name, or an error that offers the nearest.
    pub fn find(&self, name: &str) -> Result<SignalId, SimError> {
        self.by_name.get(name).copied().ok_or_else(|| {
            SimError::new(format!("nothing records `{name}`{}", did_you_mean(name, &self.names)))
        })
    }

    /// A signal's value.
    pub fn get(&self, signal: SignalId) -> f64 {
        self.values[signal.0]
    }

    /// Publishes a value.
    pub fn set(&mut self, signal: SignalId, value: f64) {
        self.values[signal.0] = value;
    }

    /// The names, oldest first.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The values, in the order of the names.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Signals>().add_query("signal", |world, (name,): (String,)| {
        glance(world);
        let signals = world.resource::<Signals>();
        Ok(signals.get(signals.find(&name)?))
    });
}
