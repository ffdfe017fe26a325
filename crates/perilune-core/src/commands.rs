//! The one door for change: typed commands, applied between ticks.

use std::collections::BTreeMap;

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, text::did_you_mean};
use serde::de::{self, DeserializeOwned};
use serde_json::{Map, Value};

use crate::{SimAppExt, SimError, Tick, TickSet, require_loaded};

/// A change that a script, the HUD or a key asks for: a struct with named fields, or `struct X {}`.
pub trait SimCommand: DeserializeOwned + Send + Sync + 'static {
    /// What scripts call it.
    const NAME: &'static str;

    /// Checks the command and makes the change. An error leaves the world as it was.
    fn apply(self, world: &mut World) -> Result<(), SimError>;

    /// Applies the command, and keeps the code and place of a [`TypedCommand`]'s refusal.
    #[doc(hidden)]
    fn apply_typed(self, world: &mut World) -> Result<(), Diagnostic> {
        Ok(self.apply(world)?)
    }
}

/// A [`SimCommand`] that is refused with a [`Diagnostic`], as all of Perilune's own are.
pub trait TypedCommand: DeserializeOwned + Send + Sync + 'static {
    /// What scripts call it.
    const NAME: &'static str;
    /// Whether it is refused while no scene is loaded.
    const NEEDS_SCENE: bool = true;

    /// Checks the command and makes the change. An error leaves the world as it was.
    fn execute(self, world: &mut World) -> Result<(), Diagnostic>;
}

impl<C: TypedCommand> SimCommand for C {
    const NAME: &'static str = <C as TypedCommand>::NAME;

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        Ok(self.apply_typed(world)?)
    }

    fn apply_typed(self, world: &mut World) -> Result<(), Diagnostic> {
        if C::NEEDS_SCENE {
            require_loaded(world)?;
        }
        self.execute(world)
    }
}

type Pending = Box<dyn FnOnce(&mut World) -> Result<(), SimError> + Send + Sync>;

/// Commands that wait for the next tick boundary, and the errors of those already tried.
#[derive(Resource, Default)]
pub struct CommandQueue {
    pending: Vec<(&'static str, Pending)>,
    errors: Vec<SimError>,
}

impl CommandQueue {
    /// Queues a command.
    pub fn send<C: SimCommand>(&mut self, command: C) {
        self.pending.push((C::NAME, Box::new(|world| command.apply(world))));
    }

    /// The names of the commands that wait.
    pub fn pending(&self) -> impl Iterator<Item = &'static str> {
        self.pending.iter().map(|(name, _)| *name)
    }

    /// Why queued commands were refused, since this was last asked.
    pub fn take_errors(&mut self) -> Vec<SimError> {
        std::mem::take(&mut self.errors)
    }
}

#[derive(Clone, Copy)]
struct Registered {
    fields: &'static [&'static str],
    apply: fn(&mut World, Map<String, Value>) -> Result<(), Diagnostic>,
}

/// Every command that can be sent by name.
#[derive(Resource, Default)]
pub struct CommandRegistry(BTreeMap<&'static str, Registered>);

impl CommandRegistry {
    pub(crate) fn add<C: SimCommand>(&mut self) {
        let mut fields: &[&str] = &[];
        let _always_fails = C::deserialize(FieldNames(&mut fields));
        let apply = |world: &mut World, fields| from_fields::<C>(fields)?.apply_typed(world);
        self.0.insert(C::NAME, Registered { fields, apply });
    }

    /// Each command's name and fields, the latter in the order declared.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        self.0.iter().map(|(name, command)| (*name, command.fields))
    }
}

/// serde says what is wrong with a value but not whose it is, so the field being read is noted.
fn from_fields<C: SimCommand>(fields: Map<String, Value>) -> Result<C, Diagnostic> {
    let (mut fields, mut reading) = (fields.into_iter(), None);
    let noted = std::iter::from_fn(|| {
        let field = fields.next();
        reading = field.as_ref().map(|(name, _)| name.clone());
        field
    });
    C::deserialize(de::value::MapDeserializer::new(noted)).map_err(|error: serde_json::Error| match reading {
        Some(name) => Diagnostic::new(Code::InvalidValue, format!("`{name}`: {error}")),
        None => Diagnostic::new(Code::Missing, error),
    })
}

/// Applies a command given by name, at once. Call it only between ticks, or from [`TickSet::Scripts`].
pub fn apply_named(world: &mut World, name: &str, fields: Map<String, Value>) -> Result<(), Diagnostic> {
    let registry = &world.resource::<CommandRegistry>().0;
    let Some(command) = registry.get(name).copied() else {
        return Err(Diagnostic::new(
            Code::UnknownName,
            format!("`{name}` is not a command{}", did_you_mean(name, registry.keys())),
        ));
    };
    if let Some(unknown) = fields.keys().find(|field| !command.fields.contains(&field.as_str())) {
        let hint = did_you_mean(unknown, command.fields);
        return Err(Diagnostic::new(Code::UnknownName, format!("{name} has no field `{unknown}`{hint}")));
    }
    (command.apply)(world, fields).map_err(|error| error.during(name))
}

fn apply_queued(world: &mut World) {
    for (name, command) in std::mem::take(&mut world.resource_mut::<CommandQueue>().pending) {
        if let Err(error) = command(world) {
            world.resource_mut::<CommandQueue>().errors.push(SimError::new(format!("{name}: {error}")));
        }
    }
}

/// A deserializer that only notes which fields a struct asks for, so that they are declared once.
struct FieldNames<'a>(&'a mut &'static [&'static str]);

impl<'de> de::Deserializer<'de> for FieldNames<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: de::Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only field names are read"))
    }

    fn deserialize_struct<V: de::Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<CommandQueue>().add_systems(Tick, apply_queued.in_set(TickSet::Commands));
}
