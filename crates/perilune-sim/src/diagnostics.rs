//! The three ways to say that something is wrong: errors, warnings and faults.

use std::fmt;

use bevy::{platform::collections::HashSet, prelude::*};
use serde::Serialize;

use crate::{Clock, PrimRef, SimAppExt};

/// Bad input: a scene that cannot load, or a command or query that cannot be honoured.
#[derive(Debug, thiserror::Error)]
pub enum SimError {
    /// From reading the scene.
    #[error(transparent)]
    Scene(#[from] perilune_scene::SceneError),
    /// From the kernels.
    #[error(transparent)]
    Sky(#[from] perilune_sky::SkyError),
    /// From an epoch, a duration or a rate.
    #[error(transparent)]
    Time(#[from] perilune_sky::TimeError),
    /// From the elevation models.
    #[error(transparent)]
    Terrain(#[from] perilune_terrain::TerrainError),
    /// From the frame tree.
    #[error(transparent)]
    Frame(#[from] perilune_frames::FrameError),
    /// Anything else, with its cause and remedy.
    #[error("{0}")]
    Invalid(String),
}

impl SimError {
    /// An error from a message that names the cause and the remedy.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::Invalid(message.to_string())
    }

    /// The same, after the file and the path of a prim.
    pub fn at(prim: &PrimRef, message: impl fmt::Display) -> Self {
        Self::new(format!("{}: {}: {message}", prim.scene.source, prim.path))
    }
}

/// The first error of the [`Adopt`](crate::Adopt) or [`Load`](crate::Load) under way.
#[derive(Resource, Default)]
pub struct Refusal(Option<SimError>);

impl Refusal {
    pub(crate) fn take(world: &mut World) -> Result<(), SimError> {
        world.resource_mut::<Self>().0.take().map_or(Ok(()), Err)
    }
}

/// Makes a system's error fail the load or spawn: `add_systems(Adopt, read_panels.pipe(refuse))`.
pub fn refuse(In(result): In<Result<(), SimError>>, mut refusal: ResMut<Refusal>) {
    if let Err(error) = result {
        refusal.0.get_or_insert(error);
    }
}

/// What could not be honoured in full, each said once.
#[derive(Resource, Default, Debug)]
pub struct Warnings {
    ordered: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    /// Adds a warning, unless it has been given already.
    pub fn push(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if self.seen.insert(warning.clone()) {
            self.ordered.push(warning);
        }
    }

    /// Every warning so far, oldest first.
    pub fn all(&self) -> &[String] {
        &self.ordered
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
