//! The three ways to say that something is wrong: errors, warnings and faults.

use std::fmt;

use bevy::{platform::collections::HashSet, prelude::*};
use perilune_frames::{Code, Diagnostic};
use serde::Serialize;

use crate::{Clock, SimAppExt};

/// The first error of the [`Adopt`](crate::Adopt) or [`SceneLoaded`](crate::SceneLoaded) under way.
#[derive(Resource, Default)]
pub struct Refusal(Option<Diagnostic>);

impl Refusal {
    pub(crate) fn take(world: &mut World) -> Result<(), Diagnostic> {
        world.resource_mut::<Self>().0.take().map_or(Ok(()), Err)
    }
}

/// Makes a system's error fail the load or spawn: `add_systems(Adopt, read_panels.pipe(refuse))`.
pub fn refuse(In(result): In<Result<(), Diagnostic>>, mut refusal: ResMut<Refusal>) {
    if let Err(error) = result {
        refusal.0.get_or_insert(error);
    }
}

/// What could not be honoured in full, each said once.
#[derive(Resource, Default, Debug)]
pub struct Warnings {
    diagnostics: Vec<Diagnostic>,
    lines: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    /// Adds a warning, unless it has been given already.
    pub fn add(&mut self, warning: Diagnostic) {
        let line = warning.to_string();
        if self.seen.insert(line.clone()) {
            self.diagnostics.push(warning);
            self.lines.push(line);
        }
    }

    /// Adds a warning that is text alone, unless it has been given already.
    pub fn push(&mut self, warning: impl Into<String>) {
        self.add(Diagnostic::new(Code::Other, warning.into()));
    }

    /// Every warning so far, oldest first.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every warning so far as it is printed, oldest first.
    pub fn all(&self) -> &[String] {
        &self.lines
    }
}

/// A bad state met while running.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuntimeFault {
    /// The path of the prim at fault, or empty if it is none's.
    pub prim: String,
    /// The world tick at which it was met.
    pub tick: u64,
    /// What went wrong.
    pub message: String,
}

impl fmt::Display for RuntimeFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.prim.is_empty() { String::new() } else { format!(" in {}", self.prim) };
        write!(f, "fault{place} at tick {}: {}", self.tick, self.message)
    }
}

impl From<&RuntimeFault> for Diagnostic {
    fn from(fault: &RuntimeFault) -> Self {
        let diagnostic = Self::new(Code::Fault, &fault.message).worded(fault);
        if fault.prim.is_empty() { diagnostic } else { diagnostic.at_prim(&fault.prim) }
    }
}

/// The faults so far. While there is one, physics holds.
#[derive(Resource, Default, Debug)]
pub struct RuntimeFaults(Vec<RuntimeFault>);

impl RuntimeFaults {
    /// Records a fault at the clock's tick. A prim keeps only its first.
    pub fn raise(&mut self, clock: &Clock, prim: &str, message: impl fmt::Display) {
        if self.0.iter().all(|fault| fault.prim != prim) {
            let (prim, message) = (prim.to_owned(), message.to_string());
            self.0.push(RuntimeFault { prim, tick: clock.world.ticks(), message });
        }
    }

    /// Every fault, oldest first.
    pub fn all(&self) -> &[RuntimeFault] {
        &self.0
    }

    /// Whether all is well.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Refusal>()
        .init_scene_resource::<Warnings>()
        .init_scene_resource::<RuntimeFaults>()
        .add_query("faults", |world, ()| Ok(world.resource::<RuntimeFaults>().all().to_vec()))
        .add_query("warnings", |world, ()| Ok(world.resource::<Warnings>().all().to_vec()));
}
