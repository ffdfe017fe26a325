//! Models from their USD attributes.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use perilune_core::{Agenda, Clock, PrimRef, Signals, TimeBase, choice, number_within};
use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use perilune_scene::{Asset, Prim, Scene};

use super::{
    Cosimulation, Description, HostedModels, Kind, Model, Output, Role, Stage, Variable, archive::Unpacked,
    instance::Instance,
};

const FILE: &str = "perilune:fmu:file";
const STEP: &str = "perilune:fmu:step";
const CLOCK: &str = "perilune:fmu:clock";
pub(super) const ATTRIBUTES: &[&str] = &[FILE, STEP, CLOCK];
const STEPS_S: RangeInclusive<f64> = 1e-5..=1e9;

pub(super) fn adopt_models(
    mut commands: Commands,
    prims: Query<(Entity, &PrimRef), Added<PrimRef>>,
    (clock, hosted): (Res<Clock>, Res<HostedModels>),
    (mut agenda, mut signals): (ResMut<Agenda>, ResMut<Signals>),
) -> Result<(), Diagnostic> {
    let is_model = |prim: &PrimRef| {
        hosted.0.contains_key(&*prim.path) || prim.attribute_names().any(|name| ATTRIBUTES.contains(&name))
    };
    for (entity, prim) in prims.iter().filter(|(_, prim)| is_model(prim)) {
        let (description, source) = match hosted.0.get(&*prim.path) {
            Some(factory) => {
                let (description, model) = factory().map_err(|problem| refusal(prim, None, problem))?;
                (description, Implementation::Hosted(model))
            }
            None => {
                let (file, files) = unpack(prim)?;
                (files.description.clone(), Implementation::Fmu(file, files))
            }
        };

        // All that can be refused without running the FMU's code comes first.
        let base = choice(prim, CLOCK, [("world", TimeBase::World), ("celestial", TimeBase::Celestial)])?;
        let suggested_s = description.default_step_s.filter(|step_s| STEPS_S.contains(step_s));
        let step_s = number_within(prim, STEP, STEPS_S)?.or(suggested_s);
        let step_s = step_s.ok_or_else(|| {
            prim.diagnostic(Code::Missing, format!("`double {STEP}` is missing; give it in seconds"))
        })?;
        let settings = settings(prim, &description)?;

        let (mut instance, file): (Box<dyn Cosimulation>, _) = match source {
            Implementation::Hosted(model) => (model, None),
            Implementation::Fmu(file, files) => {
                let instance = Instance::new(files, &prim.path);
                (Box::new(instance.map_err(|problem| refusal(prim, Some(&file), problem))?), Some(file))
            }
        };
        let applied = settings.into_iter().try_for_each(|(variable, setting)| match setting {
            Setting::Number(value) => instance.set(variable, value),
            Setting::Text(text) => instance.set_text(variable, text),
        });
        applied
            .and_then(|()| instance.begin_initialising())
            .map_err(|problem| refusal(prim, file.as_ref(), problem))?;

        let asked_for =
            prim.attribute_names().filter_map(|name| description.find(name.strip_prefix("outputs:")?));
        let is_output = |variable: &&Variable| matches!(variable.role, Role::Output { .. });
        let recorded = description
            .variables
            .iter()
            .filter(is_output)
            .chain(asked_for.filter(|variable| !is_output(variable)));
        let outputs = recorded
            .filter(|variable| variable.kind != Kind::String)
            .map(|variable| Output {
                variable: variable.clone(),
                signal: signals.add_stepwise(&prim.path, &variable.usd_name()),
                value: 0.0,
            })
            .collect();
        let (grid, stage) = (agenda.every(&clock, base, step_s), Stage::Unconnected);
        commands.entity(entity).insert(Model {
            instance,
            description,
            grid,
            step_s,
            stage,
            inputs: Vec::new(),
            outputs,
        });
    }
    Ok(())
}

enum Implementation {
    Hosted(Box<dyn Cosimulation>),
    Fmu(Asset, Unpacked),
}

fn refusal(prim: &PrimRef, fmu: Option<&Asset>, problem: impl std::fmt::Display) -> Diagnostic {
    match fmu {
        Some(file) => prim.attribute_diagnostic(Code::Unreadable, FILE, format!("FMU {file}: {problem}")),
        None => prim.diagnostic(Code::InvalidValue, format!("its model cannot be used: {problem}")),
    }
}

fn unpack(prim: &PrimRef) -> Result<(Asset, Unpacked), Diagnostic> {
    let missing = || prim.diagnostic(Code::Missing, format!("`asset {FILE}` is missing; name the FMU"));
    let file = prim.asset(FILE)?.ok_or_else(missing)?;
    let packaged =
        "an FMU is native code, and is loaded only from a file of its own; unpack it, and name that file";
    let path = file.path().ok_or_else(|| refusal(prim, Some(&file), packaged))?;
    let files = Unpacked::new(path).map_err(|problem| refusal(prim, Some(&file), problem))?;
    Ok((file, files))
}

enum Setting<'a> {
    Number(f64),
    Text(&'a str),
}

/// The values of a prim's `inputs:*`: parameters, start values, and inputs that stay as they are.
fn settings<'a>(
    prim: &'a PrimRef,
    description: &'a Description,
) -> Result<Vec<(&'a Variable, Setting<'a>)>, Diagnostic> {
    let is_settable =
        |variable: &&Variable| !matches!(variable.role, Role::Internal | Role::Output { settable: false });
    let mut settings = Vec::new();
    for attribute in prim.attribute_names() {
        let Some(name) = attribute.strip_prefix("inputs:") else { continue };
        let variable = description.find(name).filter(is_settable).ok_or_else(|| {
            let hint =
                did_you_mean(name, description.variables.iter().filter(is_settable).map(Variable::usd_name));
            prim.diagnostic(
                Code::UnknownName,
                format!("{attribute}: the model has no input or parameter `{name}`{hint}"),
            )
        })?;
        let setting = match variable.kind {
            Kind::String => prim.text(attribute)?.map(Setting::Text),
            Kind::Boolean => prim.flag(attribute)?.map(|flag| Setting::Number(f64::from(flag))),
            Kind::Real | Kind::Integer => prim.number(attribute)?.map(Setting::Number),
        };
        settings.extend(setting.map(|setting| (variable, setting)));
    }
    Ok(settings)
}

/// Refuses an asset with an FMU that the scene does not name, so that a script brings no native code.
#[doc(hidden)]
pub fn check_named_by(scene: &Scene, asset: &Scene) -> Result<(), Diagnostic> {
    let file = |prim: &Prim| prim.asset(FILE).ok()??.path()?.canonicalize().ok();
    for prim in &asset.prims {
        let Some(wanted) = file(prim) else { continue };
        if !scene.prims.iter().filter_map(file).any(|named| named == wanted) {
            let problem =
                "its FMU is native code, and the scene does not name it; reference this asset in the scene";
            return Err(prim.error(problem).into());
        }
    }
    Ok(())
}
