//! The names and signatures of release 0.1 whose work is now done elsewhere.
//!
//! These fail with a [`SimError`], where the code beneath them has a typed diagnostic.
#![allow(non_upper_case_globals, reason = "a constant stands in for a renamed unit struct")]

use std::sync::Arc;

use bevy::prelude::*;
use perilune_core::{GridProjection, Mission, Refusal, SceneLoaded, SimError};
use perilune_scene::{Asset, LoadOptions, Scene};
use serde_json::{Map, Value};

/// The schedule that runs once for each scene.
#[deprecated(note = "renamed to `SceneLoaded`")]
pub type Load = SceneLoaded;
/// The schedule that runs once for each scene.
#[deprecated(note = "renamed to `SceneLoaded`")]
pub const Load: SceneLoaded = SceneLoaded;

/// The systems that project poses onto big_space.
#[deprecated(note = "renamed to `GridProjection`")]
pub type Projection = GridProjection;
/// The systems that project poses onto big_space.
#[deprecated(note = "renamed to `GridProjection`")]
pub const Projection: GridProjection = GridProjection;

/// Brings the [`Signals`](crate::Signals) up to the present.
#[deprecated(note = "renamed to `refresh_signals`")]
pub fn glance(world: &mut World) {
    perilune_core::refresh_signals(world);
}

/// Replaces the world's scene with the mission's, at world time zero. An error leaves none loaded.
pub fn load(world: &mut World, mission: Mission) -> Result<(), SimError> {
    Ok(perilune_core::load(world, mission)?)
}

/// A shipped mission by name, such as `malapert`.
pub fn builtin_scene(name: &str) -> Result<Asset, SimError> {
    Ok(perilune_core::builtin_scene(name)?)
}

/// Reads a scene that may name built-in files. A missing one with a shipped mission's name offers that.
pub fn read_scene(source: &Asset, options: &LoadOptions) -> Result<Scene, SimError> {
    Ok(perilune_core::read_scene(source, options)?)
}

/// Applies a command given by name, at once. Call it only between ticks, or from
/// [`TickSet::Scripts`](crate::TickSet).
pub fn apply_named(world: &mut World, name: &str, fields: Map<String, Value>) -> Result<(), SimError> {
    // Every refusal of a named command was text alone, and programs may match on that.
    perilune_core::apply_named(world, name, fields).map_err(SimError::new)
}

/// Answers a query given by name. Call it only between ticks, or from [`TickSet::Scripts`](crate::TickSet).
pub fn query_named(world: &mut World, name: &str, arguments: Vec<Value>) -> Result<Value, SimError> {
    Ok(perilune_core::query_named(world, name, arguments)?)
}

/// Makes a system's error fail the load or spawn: `add_systems(Adopt, read_panels.pipe(refuse))`.
pub fn refuse(In(result): In<Result<(), SimError>>, refusal: ResMut<Refusal>) {
    perilune_core::refuse(In(result.map_err(Into::into)), refusal);
}

/// The warnings that [`diagnose`](crate::diagnose) gives of a scene, as they are printed.
pub fn review(scene: &Arc<Scene>) -> Vec<String> {
    crate::diagnose(scene).iter().map(ToString::to_string).collect()
}
