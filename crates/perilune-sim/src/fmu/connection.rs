//! USD connections, which feed a model from the signals of other prims.

use bevy::prelude::*;
use perilune_frames::text::did_you_mean;

use super::{Input, Kind, Model, Role, Source, Stage, authoring::FILE};
use crate::{Clock, PrimRef, RuntimeFaults, SignalId, Signals, SimError};

/// What an attribute is connected to.
#[derive(Clone, Copy)]
pub(crate) struct Connection {
    pub signal: SignalId,
    pub is_from_model: bool,
}

impl Connection {
    /// The connection of an attribute, if it has one, to `</Prim.outputs:QUANTITY>`.
    pub(crate) fn of(prim: &PrimRef, attribute: &str, signals: &Signals) -> Result<Option<Self>, SimError> {
        let refusal = |problem: String| SimError::at(prim, format!("{attribute}: {problem}"));
        let target = match prim.connections(attribute) {
            [] => return Ok(None),
            [target] => target,
            _ => return Err(refusal("it has several connections; keep one".into())),
        };
        let (path, quantity) = target.split_once(".outputs:").ok_or_else(|| {
            refusal(format!("<{target}> is not an output; connect to </Prim.outputs:QUANTITY>"))
        })?;
        let signal = signals
            .find(&format!("{}.{quantity}", prim.resolve(path)))
            .map_err(|error| refusal(error.to_string()))?;
        let source = prim.scene.find(path).map(|id| prim.scene.prim(id));
        Ok(Some(Self {
            signal,
            is_from_model: source.is_some_and(|source| source.attribute_names().any(|name| name == FILE)),
        }))
    }
}

/// Every signal exists only once all the prims that came with a model have been adopted.
fn connect(prim: &PrimRef, model: &mut Model, signals: &Signals) -> Result<(), SimError> {
    for attribute in prim.attribute_names() {
        if let Some(name) = attribute.strip_prefix("outputs:")
            && signals.find(&format!("{}.{name}", prim.path)).is_err()
        {
            let hint =
                did_you_mean(name, model.description.variables.iter().map(|variable| variable.usd_name()));
            return Err(SimError::at(
                prim,
                format!("{attribute}: the model has no numeric variable `{name}`{hint}"),
            ));
        }
        let Some(variable) = attribute.strip_prefix("inputs:").and_then(|name| model.description.find(name))
        else {
            continue;
        };
        let Some(connection) = Connection::of(prim, attribute, signals)? else { continue };
        if variable.role != Role::Input || variable.kind == Kind::String {
            return Err(SimError::at(
                prim,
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
) -> Result<(), SimError> {
    models.iter_mut().try_for_each(|(prim, mut model)| connect(prim, &mut model, &signals))
}

pub(super) fn connect_spawned(
    mut models: Query<(&PrimRef, &mut Model)>,
    (signals, clock): (Res<Signals>, Res<Clock>),
    mut faults: ResMut<RuntimeFaults>,
) {
    for (prim, mut model) in models.iter_mut().filter(|(_, model)| model.stage == Stage::Unconnected) {
        if let Err(error) = connect(prim, &mut model, &signals) {
            model.stage = Stage::Failed;
            faults.raise(&clock, &prim.path, error);
        }
    }
}
