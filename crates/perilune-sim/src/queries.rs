//! Functions through which scripts read the simulation.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use perilune_frames::text::did_you_mean;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::SimError;

type Answer = Arc<dyn Fn(&mut World, Value) -> Result<Value, SimError> + Send + Sync>;

/// Every query that can be asked by name.
#[derive(Resource, Default)]
pub struct QueryRegistry(BTreeMap<&'static str, Answer>);

impl QueryRegistry {
    pub(crate) fn add<A: DeserializeOwned + 'static, R: Serialize + 'static>(
        &mut self,
        name: &'static str,
        query: fn(&mut World, A) -> Result<R, SimError>,
    ) {
        let answer = move |world: &mut World, arguments| {
            let arguments = serde_json::from_value(arguments)
                .map_err(|error| SimError::new(format!("wrong arguments for {name}(): {error}")))?;
            serde_json::to_value(query(world, arguments)?).map_err(SimError::new)
        };
        self.0.insert(name, Arc::new(answer));
    }

    /// The queries' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

/// Answers a query given by name. Call it only between ticks, or from [`TickSet::Scripts`](crate::TickSet).
pub fn query_named(world: &mut World, name: &str, arguments: Vec<Value>) -> Result<Value, SimError> {
    let registry = world.resource::<QueryRegistry>();
    let Some(answer) = registry.0.get(name).cloned() else {
        return Err(SimError::new(format!(
            "`{name}` is not a function{}",
            did_you_mean(name, registry.names())
        )));
    };
    // serde reads the empty tuple from null, not from an empty list.
    answer(world, if arguments.is_empty() { Value::Null } else { Value::Array(arguments) })
}
