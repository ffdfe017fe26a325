//! Models that the host program supplies, which are wired and stepped just as FMUs are.

use std::{collections::BTreeMap, ops::ControlFlow};

use bevy::prelude::Resource;

use super::{Description, Variable};

/// A running model, as FMI's co-simulation interface has it. Each error says what went wrong, in words.
pub trait Cosimulation: Send + Sync {
    /// Gives a numeric variable a value. A Boolean is 0 or 1.
    fn set(&mut self, variable: &Variable, value: f64) -> Result<(), String>;

    /// Gives a variable of text a value.
    fn set_text(&mut self, variable: &Variable, text: &str) -> Result<(), String>;

    /// Reads a numeric variable.
    fn get(&mut self, variable: &Variable) -> Result<f64, String>;

    /// Is called once the scene's values have been set.
    fn begin_initialising(&mut self) -> Result<(), String> {
        Ok(())
    }

    /// Is called at time 0, once the connected inputs have been set and before any output is read.
    fn finish_initialising(&mut self) -> Result<(), String>;

    /// Advances by one step with its inputs held, and breaks to end the run.
    fn step(&mut self, from_s: f64, length_s: f64) -> Result<ControlFlow<()>, String>;

    /// Something that the user should hear of.
    fn take_warning(&mut self) -> Option<String> {
        None
    }
}

type Factory = dyn Fn() -> Result<(Description, Box<dyn Cosimulation>), String> + Send + Sync;

/// The models that take the place of an FMU at some prims. Insert it before a mission is loaded.
#[derive(Resource, Default)]
pub struct HostedModels(pub(super) BTreeMap<String, Box<Factory>>);

impl HostedModels {
    /// Has `factory` make the model of the prim at `path`, afresh each time that a mission is loaded.
    pub fn insert(
        &mut self,
        path: impl Into<String>,
        factory: impl Fn() -> Result<(Description, Box<dyn Cosimulation>), String> + Send + Sync + 'static,
    ) {
        self.0.insert(path.into(), Box::new(factory));
    }
}
