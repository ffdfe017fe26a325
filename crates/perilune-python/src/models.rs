//! A model written in Python, as the simulation steps it.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex},
};

use perilune::sim::fmu::{Cosimulation, Description, Kind, Role, Variable};
use pyo3::prelude::*;

use crate::calls::lock;

/// What a simulation and its models share.
#[derive(Default)]
pub struct Shared {
    /// The exception that stopped a model, which becomes the cause of the fault.
    pub exception: Mutex<Option<PyErr>>,
    /// The thread on which a model is running, which cannot wait for its simulation.
    pub inside: Mutex<Option<std::thread::ThreadId>>,
}

impl Shared {
    fn attach<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, String> {
        *lock(&self.inside) = Some(std::thread::current().id());
        let result = Python::attach(|py| {
            work(py).map_err(|error| {
                let words = error.to_string();
                *lock(&self.exception) = Some(error);
                words
            })
        });
        *lock(&self.inside) = None;
        result
    }
}

/// A `perilune.Model`, whose variables are its attributes.
struct PythonModel {
    object: Py<PyAny>,
    shared: Arc<Shared>,
}

/// The model, its default step, and each variable's name, Python type, and whether it is an output.
type Made = (Py<PyAny>, Option<f64>, Vec<(String, String, bool)>);

/// Has `factory` make a model and describe it.
pub fn make(
    factory: &Py<PyAny>,
    shared: &Arc<Shared>,
) -> Result<(Description, Box<dyn Cosimulation>), String> {
    let (object, default_step_s, variables) =
        shared.attach(|py| factory.bind(py).call0()?.extract::<Made>())?;
    let variable = |((name, kind, is_output), reference): ((String, String, bool), u32)| {
        let kind = match kind.as_str() {
            "bool" => Kind::Boolean,
            "str" => Kind::String,
            _ => Kind::Real,
        };
        Variable {
            name,
            reference,
            kind,
            role: if is_output { Role::Output { settable: true } } else { Role::Input },
        }
    };
    let variables = variables.into_iter().zip(0..).map(variable).collect();
    let description =
        Description { identifier: String::new(), guid: String::new(), default_step_s, variables };
    Ok((description, Box::new(PythonModel { object, shared: shared.clone() })))
}

impl Cosimulation for PythonModel {
    fn set(&mut self, variable: &Variable, value: f64) -> Result<(), String> {
        self.shared.attach(|py| match variable.kind {
            Kind::Boolean => self.object.setattr(py, variable.name.as_str(), value != 0.0),
            _ => self.object.setattr(py, variable.name.as_str(), value),
        })
    }

    fn set_text(&mut self, variable: &Variable, text: &str) -> Result<(), String> {
        self.shared.attach(|py| self.object.setattr(py, variable.name.as_str(), text))
    }

    fn get(&mut self, variable: &Variable) -> Result<f64, String> {
        self.shared.attach(|py| self.object.bind(py).getattr(variable.name.as_str())?.extract())
    }

    fn finish_initialising(&mut self) -> Result<(), String> {
        self.shared.attach(|py| self.object.call_method0(py, "start").map(drop))
    }

    fn step(&mut self, from_s: f64, length_s: f64) -> Result<ControlFlow<()>, String> {
        self.shared.attach(|py| {
            self.object.call_method1(py, "step", (from_s, length_s))?;
            let has_finished = self.object.bind(py).getattr("finished")?.is_truthy()?;
            Ok(if has_finished { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })
    }
}
