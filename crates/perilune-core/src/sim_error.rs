//! The error type of release 0.1, and what it still returns. Everything else uses [`Diagnostic`].

use std::fmt;

use bevy::prelude::Entity;
use perilune_frames::{Code, Diagnostic};
use perilune_scene::Asset;

use crate::{Mission, MissionOptions, PrimIndex, PrimRef, SignalId, Signals};

/// Bad input: a scene that cannot load, or a command or query that cannot be honoured.
///
/// It converts to and from a [`Diagnostic`], which also has a code, a place and a remedy.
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

    /// An error whose message follows the file and the path of the prim at fault.
    pub fn at(prim: &PrimRef, message: impl fmt::Display) -> Self {
        Self::new(format!("{}: {}: {message}", prim.scene.source, prim.path))
    }
}

impl From<SimError> for Diagnostic {
    fn from(error: SimError) -> Self {
        match error {
            SimError::Scene(error) => error.into(),
            SimError::Sky(error) => error.into(),
            SimError::Time(error) => error.into(),
            SimError::Terrain(error) => error.into(),
            SimError::Frame(error) => error.into(),
            SimError::Invalid(text) => Self::new(Code::Other, text),
        }
    }
}

/// A diagnostic that was made from one of the other variants' errors gives that variant back.
impl From<Diagnostic> for SimError {
    fn from(mut diagnostic: Diagnostic) -> Self {
        (diagnostic.take_origin().map(Self::Scene))
            .or_else(|| diagnostic.take_origin().map(Self::Sky))
            .or_else(|| diagnostic.take_origin().map(Self::Time))
            .or_else(|| diagnostic.take_origin().map(Self::Terrain))
            .or_else(|| diagnostic.take_origin().map(Self::Frame))
            .unwrap_or_else(|| Self::new(diagnostic))
    }
}

impl Mission {
    /// Reads a scene and all that it needs, as [`Mission::open`] does, but fails with a [`SimError`].
    pub fn load(source: &Asset, options: &MissionOptions) -> Result<Self, SimError> {
        Ok(Self::open(source, options)?)
    }

    /// Reads the scene afresh, as [`Mission::reopen`] does, but fails with a [`SimError`].
    pub fn reload(&self, options: &MissionOptions) -> Result<Self, SimError> {
        Ok(self.reopen(options)?)
    }
}

impl PrimIndex {
    /// The entity of the prim at `path`, or a [`SimError`] that offers the nearest path.
    pub fn find(&self, path: &str) -> Result<Entity, SimError> {
        Ok(self.require(path)?)
    }
}

impl Signals {
    /// The signal of this name, or a [`SimError`] that offers the nearest name.
    pub fn find(&self, name: &str) -> Result<SignalId, SimError> {
        Ok(self.require(name)?)
    }
}
