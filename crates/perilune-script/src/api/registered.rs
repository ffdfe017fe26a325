//! A function for each command and query that the simulation's plugins have registered.

use std::any::TypeId;

use bevy::prelude::World;
use perilune_core::{CommandRegistry, QueryRegistry, apply_named, query_named, query_without_history};
use rhai::{Dynamic, Engine, NativeCallContext};
use serde_json::{Map, Value};

use super::assertions::Asserter;
use crate::{
    lockstep::{Answer, Session, lock},
    values::{from_json, to_json, to_query_json},
};

/// The most arguments that a function takes in order. A command's further fields go by name.
const MOST_ARGUMENTS: usize = 6;

pub(super) fn names(world: &World) -> Vec<String> {
    let commands = world.resource::<CommandRegistry>().iter().map(|(name, _)| snake_case(name));
    commands.chain(world.resource::<QueryRegistry>().names().chain(["command"]).map(String::from)).collect()
}

pub(super) fn register(engine: &mut Engine, world: &World, asserter: &Asserter) {
    let session = asserter.session.clone();
    register_any(engine, "command", to_json, move |_, arguments| match arguments {
        [Value::String(name)] => send(&session, name, Map::new()),
        [Value::String(name), Value::Object(fields)] => send(&session, name, fields.clone()),
        _ => Err(r#"command() takes a name and a map, as in command("Zoom", #{ clearance_m: 500 })"#.into()),
    });
    for (name, fields) in world.resource::<CommandRegistry>().iter() {
        let session = asserter.session.clone();
        register_any(engine, &snake_case(name), to_json, move |_, arguments| {
            send(&session, name, name_arguments(name, fields, arguments)?)
        });
    }
    for name in world.resource::<QueryRegistry>().names() {
        let (asserter, asserts) = (asserter.clone(), name.starts_with("assert_"));
        let history = world.resource::<QueryRegistry>().history_field(name);
        register_any(
            engine,
            name,
            if asserts { to_json } else { to_query_json },
            move |context, arguments| {
                let arguments = arguments.to_vec();
                let (file, line) =
                    (context.call_source().unwrap_or_default(), context.call_position().line());
                let wants_history = history
                    .zip(line)
                    .is_none_or(|(field, line)| asserter.sources.may_read(file, line, name, field));
                let query = if wants_history { query_named } else { query_without_history };
                let answer = asserter.session.call(move |world| query(world, name, arguments))?;
                let answer = answer.map_err(|error| error.to_string())?;
                if asserts {
                    return asserter.record(context, answer.as_str().map(String::from)).map(Dynamic::from);
                }
                Ok(from_json(answer, &mut lock(&asserter.session.known_keys)))
            },
        );
    }
}

/// Registers a function for arguments of any type and number, so that it can say what is wrong with them.
fn register_any(
    engine: &mut Engine,
    name: &str,
    convert: fn(&str, &Dynamic) -> Answer<Value>,
    function: impl Fn(&NativeCallContext, &[Value]) -> Answer<Dynamic> + Clone + Send + Sync + 'static,
) {
    for count in 0..=MOST_ARGUMENTS {
        let function = function.clone();
        engine.register_raw_fn(name, vec![TypeId::of::<Dynamic>(); count], move |context, arguments| {
            let what = format!("an argument of {}()", context.fn_name());
            let arguments =
                arguments.iter().map(|argument| convert(&what, argument)).collect::<Answer<Vec<_>>>()?;
            function(&context, &arguments)
        });
    }
}

/// Pairs arguments with a command's fields in order. A map at the end gives fields by name.
fn name_arguments(command: &str, fields: &[&str], arguments: &[Value]) -> Answer<Map<String, Value>> {
    let (mut named, in_order) = match arguments {
        [in_order @ .., Value::Object(named)] => (named.clone(), in_order),
        _ => (Map::new(), arguments),
    };
    if in_order.len() > fields.len() {
        return Err(format!("too many arguments for {}({})", snake_case(command), fields.join(", ")).into());
    }
    for (field, value) in fields.iter().zip(in_order) {
        if named.insert((*field).to_owned(), value.clone()).is_some() {
            return Err(format!("{}() is given `{field}` twice", snake_case(command)).into());
        }
    }
    Ok(named)
}

fn send(session: &Session, name: &str, fields: Map<String, Value>) -> Answer<Dynamic> {
    let name = name.to_owned();
    session.call(move |world| apply_named(world, &name, fields))?.map_err(|error| error.to_string())?;
    Ok(Dynamic::UNIT)
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
