//! Models from Modelica and other tools, as FMI 2 co-simulation units (FMUs).
//!
//! A model meets the simulation only at its communication points. At each it finishes the step
//! begun at the last, publishes its outputs, and then reads the inputs that it will hold through
//! the next. No model sees another's future, so loops need no solving.

mod archive;
mod authoring;
mod connection;
mod description;
mod hosted;
mod instance;

use bevy::prelude::*;
use perilune_core::{
    Adopt, AdoptSet, AppExt, Clock, Connection, Describe, GridId, History, Instant, PrimIndex, PrimRef,
    Quantity, Run, RuntimeFaults, SceneLoaded, SignalId, Signals, SimAppExt, Tick, TickSet, TypedCommand,
    Unit, Visit, VisitSet, Warnings, refuse,
};
use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use perilune_survey::report::Topic;
use serde::Deserialize;
use serde_json::Value;

#[doc(hidden)]
pub use self::authoring::check_named_by;
pub use self::{
    description::{Description, Kind, Role, Variable},
    hosted::{Cosimulation, HostedModels},
};

/// A prim with `perilune:fmu:file`, or with one of the [`HostedModels`].
#[derive(Component)]
pub struct Model {
    instance: Box<dyn Cosimulation>,
    description: Description,
    grid: GridId,
    step_s: f64,
    stage: Stage,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unconnected,
    Initialising,
    Running {
        time_s: f64,
    },
    /// After a fault, or once it has asked to end, its outputs hold for good.
    Stopped,
}

struct Input {
    variable: Variable,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Value(f64),
    Connected(Connection),
}

struct Output {
    variable: Variable,
    signal: SignalId,
    value: f64,
}

impl Model {
    /// What it recorded at its last communication point, by name.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, f64)> {
        self.outputs.iter().map(|output| (output.variable.name.as_str(), output.value))
    }

    /// Sets the inputs, except those whose signal is `awaited`.
    fn read_inputs(&mut self, signals: &Signals, awaited: &[SignalId]) -> Result<(), String> {
        for Input { variable, source } in &self.inputs {
            match *source {
                Source::Value(value) => self.instance.set(variable, value)?,
                Source::Connected(Connection { signal, .. }) if awaited.contains(&signal) => {}
                Source::Connected(Connection { signal, .. }) => {
                    self.instance.set(variable, signals.get(signal))?
                }
            }
        }
        Ok(())
    }

    fn awaits(&self, awaited: &[SignalId]) -> bool {
        self.inputs
            .iter()
            .any(|input| matches!(input.source, Source::Connected(from) if awaited.contains(&from.signal)))
    }

    fn start(&mut self, signals: &mut Signals, awaited: &[SignalId]) -> Result<(), String> {
        self.read_inputs(signals, awaited)?;
        self.instance.finish_initialising()?;
        self.stage = Stage::Running { time_s: 0.0 };
        self.publish(signals)
    }

    fn step(&mut self, from_s: f64, signals: &mut Signals) -> Result<(), String> {
        let flow = self.instance.step(from_s, self.step_s)?;
        // Summed, not counted: some FMUs insist that a step starts exactly where the last one ended.
        self.stage =
            if flow.is_break() { Stage::Stopped } else { Stage::Running { time_s: from_s + self.step_s } };
        self.publish(signals)
    }

    /// Publishes every output, or none.
    fn publish(&mut self, signals: &mut Signals) -> Result<(), String> {
        let mut values = Vec::with_capacity(self.outputs.len());
        for Output { variable, .. } in &self.outputs {
            match self.instance.get(variable)? {
                value if value.is_finite() => values.push(value),
                value => {
                    return Err(format!(
                        "its output `{}` is {value}; try a shorter perilune:fmu:step",
                        variable.name
                    ));
                }
            }
        }
        for (output, value) in self.outputs.iter_mut().zip(values) {
            output.value = value;
            signals.set(output.signal, value);
        }
        Ok(())
    }
}

impl Describe for Model {
    const KIND: &'static str = "Model";
    const TOPIC: Topic = Topic::Other;

    fn readings(&self) -> Vec<Quantity> {
        self.outputs()
            .map(|(name, value)| Quantity::new(name, value, Unit::Unknown).worded(format!("{name} "), ""))
            .collect()
    }

    fn history(&self, _: f64) -> History {
        let last =
            |(name, value)| Quantity::new(name, value, Unit::Unknown).worded(format!("{name} ends at "), "");
        History::of_totals(self.outputs().map(last).collect::<Vec<_>>())
    }
}

/// Where what goes wrong in a model is told.
#[derive(bevy::ecs::system::SystemParam)]
struct Reports<'w> {
    instant: Res<'w, Instant>,
    clock: Res<'w, Clock>,
    faults: ResMut<'w, RuntimeFaults>,
    warnings: ResMut<'w, Warnings>,
    run: ResMut<'w, Run>,
}

impl Reports<'_> {
    fn note(&mut self, prim: &PrimRef, model: &mut Model, outcome: Result<(), String>) {
        let epoch = self.instant.epoch();
        if let Some(warning) = model.instance.take_warning() {
            self.warnings.add(prim.diagnostic(Code::Doubtful, format!("at {epoch}, {warning}")));
        }
        if let Err(problem) = outcome {
            model.stage = Stage::Stopped;
            self.faults.raise(&self.clock, &prim.path, format!("the model failed at {epoch}: {problem}"));
        } else if model.stage == Stage::Stopped {
            self.run.stop_at(self.instant.elapsed_s);
            let news = format!("the model asked to end the run at {epoch}, and its outputs hold from there");
            self.warnings.add(prim.diagnostic(Code::Doubtful, news));
        }
    }
}

fn step_models(
    mut models: Query<(&PrimRef, &mut Model)>,
    mut signals: ResMut<Signals>,
    mut reports: Reports,
) {
    let mut starting = Vec::new();
    for (prim, mut model) in &mut models {
        match model.stage {
            _ if !reports.instant.is_due(model.grid) => {}
            Stage::Running { time_s } => {
                let outcome = model.step(time_s, &mut signals);
                reports.note(prim, &mut model, outcome);
            }
            Stage::Initialising => starting.push((prim, model)),
            Stage::Unconnected | Stage::Stopped => {}
        }
    }
    // Each starts after those that feed it. In a loop, the first keeps its own start values for them.
    starting.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    while !starting.is_empty() {
        let awaited: Vec<_> =
            starting.iter().flat_map(|(_, model)| &model.outputs).map(|output| output.signal).collect();
        let (prim, mut model) =
            starting.remove(starting.iter().position(|(_, model)| !model.awaits(&awaited)).unwrap_or(0));
        let outcome = model.start(&mut signals, &awaited);
        reports.note(prim, &mut model, outcome);
    }
}

fn feed_models(mut models: Query<(&PrimRef, &mut Model)>, signals: Res<Signals>, mut reports: Reports) {
    for (prim, mut model) in &mut models {
        if reports.instant.is_due(model.grid) && matches!(model.stage, Stage::Running { .. }) {
            let outcome = model.read_inputs(&signals, &[]);
            reports.note(prim, &mut model, outcome);
        }
    }
}

/// Gives a model's input or tunable parameter a value, from its next communication point on.
#[derive(Clone, Debug, Deserialize)]
pub struct SetModelInput {
    /// The model.
    pub path: String,
    /// The variable. This replaces its connection, if it has one.
    pub name: String,
    /// A number, or true or false.
    pub value: Value,
}

impl TypedCommand for SetModelInput {
    const NAME: &'static str = "SetModelInput";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let Self { path, name, value } = self;
        let value = value.as_f64().or(value.as_bool().map(f64::from));
        let value = value.ok_or_else(|| {
            Diagnostic::new(Code::InvalidValue, "`value` must be a finite number, true or false")
        })?;
        let entity = world.resource::<PrimIndex>().require(&path)?;
        let not_a_model =
            || Diagnostic::new(Code::WrongKind, format!("{path} is not a model; give it perilune:fmu:file"));
        let mut model = world.get_mut::<Model>(entity).ok_or_else(not_a_model)?;
        let is_input = |variable: &&Variable| variable.role == Role::Input && variable.kind != Kind::String;
        let Some(variable) = model.description.find(&name).filter(is_input).cloned() else {
            let inputs = model.description.variables.iter().filter(is_input).map(|variable| &variable.name);
            return Err(Diagnostic::new(
                Code::UnknownName,
                format!("{path} has no input `{name}`{}", did_you_mean(&name, inputs)),
            ));
        };
        model.inputs.retain(|input| input.variable.name != variable.name);
        model.inputs.push(Input { variable, source: Source::Value(value) });
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(authoring::ATTRIBUTES)
        .init_resource::<HostedModels>()
        .add_command::<SetModelInput>()
        .add_results::<Model>()
        .add_systems(Adopt, authoring::adopt_models.pipe(refuse).in_set(AdoptSet::Models))
        .add_systems(SceneLoaded, connection::connect_at_load.pipe(refuse))
        .add_systems(Tick, connection::connect_spawned.in_set(TickSet::Plan))
        .add_systems(
            Visit,
            (step_models.in_set(VisitSet::ModelOutputs), feed_models.in_set(VisitSet::ModelInputs)),
        );
}
