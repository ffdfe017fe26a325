//! USD connections, which feed a model from the signals of other prims.

use bevy::prelude::*;
use perilune_core::{Clock, Connection, PrimRef, RuntimeFaults, Signals};
use perilune_frames::{Code, Diagnostic, text::did_you_mean};

use super::{Input, Kind, Model, Role, Source, Stage};

/// Every signal exists only once all the prims that came with a model have been adopted.
fn connect(prim: &PrimRef, model: &mut Model, signals: &Signals) -> Result<(), Diagnostic> {
    for attribute in prim.attribute_names() {
        if let Some(name) = attribute.strip_prefix("outputs:")
            && signals.require(&format!("{}.{name}", prim.path)).is_err()
        {
            let hint =
                did_you_mean(name, model.description.variables.iter().map(|variable| variable.usd_name()));
            return Err(prim.diagnostic(
                Code::UnknownName,
                format!("{attribute}: the model has no numeric variable `{name}`{hint}"),
            ));
        }
        let Some(variable) = attribute.strip_prefix("inputs:").and_then(|name| model.description.find(name))
        else {
            continue;
        };
        let Some(connection) = Connection::of(prim, attribute, signals)? else { continue };
        if variable.role != Role::Input || variable.kind == Kind::String {
            return Err(prim.diagnostic(
                Code::InvalidValue,
                format!("{attribute}: only a numeric input can be connected; give it a value"),
            ));
        }
        // A command may have replaced the connection in the tick that spawned the model.
        if model.inputs.iter().all(|input| input.variable.name != variable.name) {
            model.inputs.push(Input { variable: variable.clone(), source: Source::Connected(connection) });
        }
    }
    model.stage = Stage::Initialising;
    Ok(())
}

pub(super) fn connect_at_load(
    mut models: Query<(&PrimRef, &mut Model)>,
    signals: Res<Signals>,
) -> Result<(), Diagnostic> {
    models.iter_mut().try_for_each(|(prim, mut model)| connect(prim, &mut model, &signals))
}

pub(super) fn connect_spawned(
    mut models: Query<(&PrimRef, &mut Model)>,
    (signals, clock): (Res<Signals>, Res<Clock>),
    mut faults: ResMut<RuntimeFaults>,
) {
    for (prim, mut model) in models.iter_mut().filter(|(_, model)| model.stage == Stage::Unconnected) {
        if let Err(error) = connect(prim, &mut model, &signals) {
            model.stage = Stage::Stopped;
            faults.raise(&clock, &prim.path, error);
        }
    }
}
