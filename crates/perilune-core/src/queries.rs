//! Functions through which scripts read the simulation.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

type Answer = Arc<dyn Fn(&mut World, Value, bool) -> Result<Value, Diagnostic> + Send + Sync>;

struct Registered {
    answer: Answer,
    history: Option<&'static str>,
}

/// Every query that can be asked by name.
#[derive(Resource, Default)]
pub struct QueryRegistry(BTreeMap<&'static str, Registered>);

impl QueryRegistry {
    pub(crate) fn add<A: DeserializeOwned, R: Serialize>(
        &mut self,
        name: &'static str,
        history: Option<&'static str>,
        query: impl Fn(&mut World, A, bool) -> Result<R, Diagnostic> + Send + Sync + 'static,
    ) {
        let answer = move |world: &mut World, arguments, wants_history| {
            let arguments = serde_json::from_value(arguments).map_err(|error| {
                Diagnostic::new(Code::InvalidValue, format!("wrong arguments for {name}(): {error}"))
            })?;
            serde_json::to_value(query(world, arguments, wants_history)?)
                .map_err(|error| Diagnostic::new(Code::InvalidValue, error))
        };
        self.0.insert(name, Registered { answer: Arc::new(answer), history });
    }

    /// The queries' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    /// The field of a query's answer that grows with the run, if it has one.
    #[doc(hidden)]
    pub fn history_field(&self, name: &str) -> Option<&'static str> {
        self.0.get(name)?.history
    }
}

/// Answers a query given by name. Call it only between ticks, or from [`TickSet::Scripts`](crate::TickSet).
pub fn query_named(world: &mut World, name: &str, arguments: Vec<Value>) -> Result<Value, Diagnostic> {
    answer(world, name, arguments, true)
}

/// Answers a query given by name for a caller that will not read its
/// [`history_field`](QueryRegistry::history_field), which is left out.
pub fn query_without_history(
    world: &mut World,
    name: &str,
    arguments: Vec<Value>,
) -> Result<Value, Diagnostic> {
    let mut answer = answer(world, name, arguments, false)?;
    if let Some((fields, history)) =
        answer.as_object_mut().zip(world.resource::<QueryRegistry>().history_field(name))
    {
        fields.remove(history);
    }
    Ok(answer)
}

fn answer(
    world: &mut World,
    name: &str,
    arguments: Vec<Value>,
    wants_history: bool,
) -> Result<Value, Diagnostic> {
    let registry = world.resource::<QueryRegistry>();
    let Some(answer) = registry.0.get(name).map(|query| query.answer.clone()) else {
        let hint = did_you_mean(name, registry.names());
        return Err(Diagnostic::new(Code::UnknownName, format!("`{name}` is not a function{hint}")));
    };
    // serde reads the empty tuple from null, not from an empty list.
    answer(world, if arguments.is_empty() { Value::Null } else { Value::Array(arguments) }, wants_history)
}
