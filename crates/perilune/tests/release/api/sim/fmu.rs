//! `perilune::sim::fmu` in release 0.1.

use std::fmt::Debug;

use bevy::{ecs::component::Mutable, prelude::Component};
use perilune::sim::{SimCommand, fmu::*};
use serde_json::Value;

literals! {
    Description { identifier: String, guid: String, default_step_s: Option<f64>, variables: Vec<Variable> }
    Variable { name: String, reference: u32, kind: Kind, role: Role }
    SetModelInput { path: String, name: String, value: Value }
}

enums! {
    Kind { Real, Integer, Boolean, String }
    Role { Input, Parameter, Output { settable: bool }, Internal }
}

traits! {
    Description, Variable: Clone, Debug;
    SetModelInput: Clone, Debug, SimCommand;
    Model: Component<Mutability = Mutable>;
    Kind, Role: Copy, Debug, Eq;
}

members! {
    Description {
        parse: fn(&str) -> Result<Description, String>,
        find: for<'a> fn(&'a Description, &str) -> Option<&'a Variable>,
    }
    Variable { usd_name: fn(&Variable) -> String }
}

fn model_outputs(model: &Model) -> impl Iterator<Item = (&str, f64)> {
    Model::outputs(model)
}
