//! A script that a host runs to its end, between the steps that the host itself takes.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use bevy::prelude::World;
use perilune_scene::Asset;
use serde_json::Value;

use crate::{ScriptError, engine::Exchange, lockstep::lock, running::Running};

/// What text that has no file is called. Its modules come from the working folder.
const NAMELESS: &str = "<script>";

/// A script whose turns fall between two steps, so that it ends with no further time gone by.
pub struct Call {
    running: Running,
    exchange: Exchange,
    /// Whether the user wrote the script, so that its lines are worth quoting.
    is_quoted: bool,
}

impl Call {
    /// Compiles a script's file.
    pub fn of_script(
        world: &World,
        source: &Asset,
        print: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self, ScriptError> {
        Self::new(world, (source, None), Value::Null, print)
    }

    /// Compiles a script's text.
    pub fn of_text(
        world: &World,
        text: &str,
        print: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self, ScriptError> {
        let text = text.replace("\r\n", "\n");
        Self::new(world, (&Asset::File(NAMELESS.into()), Some(text)), Value::Null, print)
    }

    /// Calls one of the [functions of scripts](crate::function_names), such as `wait_for_sunrise`.
    pub fn of_function(world: &World, name: &str, arguments: Vec<Value>) -> Result<Self, ScriptError> {
        if !crate::function_names(world).iter().any(|known| known == name) {
            return Err(ScriptError::new(format!("`{name}` is not a function")));
        }
        let list: Vec<_> = (0..arguments.len()).map(|index| format!("arguments[{index}]")).collect();
        let source = (&Asset::File(NAMELESS.into()), Some(format!("{name}({})", list.join(", "))));
        Ok(Self { is_quoted: false, ..Self::new(world, source, arguments.into(), |_| {})? })
    }

    fn new(
        world: &World,
        source: (&Asset, Option<String>),
        arguments: Value,
        print: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self, ScriptError> {
        let exchange = Arc::new(Mutex::new(arguments));
        Ok(Self {
            running: Running::launch(world, source, Some(exchange.clone()), print)?,
            exchange,
            is_quoted: true,
        })
    }

    /// Lets the script go on until it waits, and gives the most ticks that may pass before its next turn; or
    /// until it ends, and gives the value of its last expression.
    pub fn take_turn(&mut self, world: &mut World) -> ControlFlow<Result<Value, ScriptError>, u64> {
        match self.running.take_turn(world) {
            Ok(ticks) => ControlFlow::Continue(ticks),
            Err(None) => ControlFlow::Break(Ok(lock(&self.exchange).take())),
            Err(Some(mut error)) => {
                error.trace.retain(|_| self.is_quoted);
                ControlFlow::Break(Err(error))
            }
        }
    }
}
