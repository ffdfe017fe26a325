//! New values for attributes. They are read as a scene loads, so they wait in the edits until those are saved and opened.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_core::{Mission, TypedCommand};
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_scene::Override;
use serde::Deserialize;

use super::{
    Edits,
    history::{Edit, commit},
};
use crate::Simulation;

/// By a prim's path and an attribute's name, the type and the value as usda spells them.
pub(super) type Attributes = BTreeMap<(String, String), (String, String)>;

/// Adds a value to the edits, if the scene still loads with it.
#[derive(Clone, Debug, Deserialize)]
pub struct SetAttribute {
    /// The prim.
    pub path: String,
    /// The attribute.
    pub name: String,
    /// Its value, spelt as in an [`Override`].
    pub value: String,
}

impl TypedCommand for SetAttribute {
    const NAME: &'static str = "SetAttribute";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (Self { path, name, value }, mission) = (self, world.resource::<Mission>());
        let mut options = mission.options.clone();
        if options.scene.overrides.iter().any(|held| held.prim == path && held.attribute == name) {
            let problem = format!(
                "{} holds {path}.{name}, and would hide the edit; open the scene without it",
                Setting::Overrides
            );
            return Err(Diagnostic::new(Code::Conflict, problem));
        }
        let earlier =
            world.resource::<Edits>().attributes.iter().map(|((path, name), (_, value))| (path, name, value));
        let all = earlier.chain([(&path, &name, &value)]);
        options.scene.overrides.extend(all.map(|(path, name, value)| Override {
            prim: path.clone(),
            attribute: name.clone(),
            value: value.clone(),
        }));
        let trial = Simulation::start(mission.reopen(&options)?, |_| {})?;
        let scene = &trial.mission().scene;
        let spelt = scene
            .find(&path)
            .and_then(|id| scene.prim(id).spelling(&name))
            .map(|(kind, value)| (kind.to_owned(), value));
        let spelt = spelt.ok_or_else(|| {
            Diagnostic::new(
                Code::Unsupported,
                format!("{name} is not a flag, numbers or text; change it in the scene's file"),
            )
        })?;
        commit(world, &Edit::Attribute((path, name), Some(spelt)))
    }
}

impl Edits {
    /// The value that has been set for an attribute, and is not yet in effect.
    #[doc(hidden)]
    pub fn attribute(&self, path: &str, name: &str) -> Option<&str> {
        self.attributes.get(&(path.to_owned(), name.to_owned())).map(|(_, value)| value.as_str())
    }

    /// The paths and the names of the attributes that have been set.
    #[doc(hidden)]
    pub fn attribute_names(&self) -> impl Iterator<Item = &(String, String)> {
        self.attributes.keys()
    }

    /// Each attribute's prim, and its line in a layer.
    pub(super) fn attribute_lines(&self) -> Vec<(String, String)> {
        self.attributes
            .iter()
            .map(|((path, name), (kind, value))| (path.clone(), format!("{kind} {name} = {value}")))
            .collect()
    }
}
