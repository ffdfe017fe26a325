//! A rocket engine on a body, and how scripts throttle and read it.

use std::sync::Arc;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{PrimIndex, SignalId, TypedCommand};
use perilune_frames::{Code, Diagnostic};
use serde::Deserialize;
use serde_json::{Value, json};

use super::tank::Tank;
use crate::{state::Physics, target::family};

/// A prim with `perilune:thruster:maxForce`.
#[derive(Component)]
pub(crate) struct Thruster {
    /// The prim of the body that it is on, and where it pushes and which way in that body's frame.
    pub body: Entity,
    pub mount_m: DVec3,
    pub direction: DVec3,
    pub most_force_n: f64,
    pub least_level: f64,
    /// None if it has no tank, and burns nothing.
    pub isp_s: Option<f64>,
    /// By their paths, which a tank keeps if it is removed and comes back.
    pub tanks: Vec<Arc<str>>,
    pub level: f64,
    /// What it gave in the last tick.
    pub force_n: f64,
    pub signal: SignalId,
}

/// Sets how hard a thruster fires, until told otherwise.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Throttle {
    /// The path of a thruster, or of a prim above several, which then all fire alike.
    pub path: String,
    /// The share of the greatest force, from 0 for off to 1. A level above 0 but below the thruster's
    /// `minThrottle` gives that least level.
    pub level: f64,
}

impl Throttle {
    /// The command that sets the thrusters at and beneath `path` to a `level` from 0 to 1.
    pub fn new(path: impl Into<String>, level: f64) -> Self {
        Self { path: path.into(), level }
    }
}

impl TypedCommand for Throttle {
    const NAME: &'static str = "Throttle";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        if !(0.0..=1.0).contains(&self.level) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("`level` is {}; give a share from 0 to 1", self.level),
            ));
        }
        let mut found = false;
        for prim in family(world, world.resource::<PrimIndex>().require(&self.path)?) {
            if let Some(mut thruster) = world.get_mut::<Thruster>(prim) {
                thruster.level = if self.level > 0.0 { self.level.max(thruster.least_level) } else { 0.0 };
                found = true;
            }
        }
        if let Some(dynamics) =
            world.resource_mut::<Physics>().0.as_mut().filter(|_| found && self.level > 0.0)
        {
            dynamics.rest.wake();
        }
        found.then_some(()).ok_or_else(|| not_a_thruster(&self.path))
    }
}

fn not_a_thruster(path: &str) -> Diagnostic {
    let problem = format!("{path} is not a thruster; give it perilune:thruster:maxForce");
    Diagnostic::new(Code::WrongKind, &problem).at_prim(path).worded(problem)
}

pub(crate) fn query(world: &mut World, (path,): (String,)) -> Result<Value, Diagnostic> {
    let index = world.resource::<PrimIndex>();
    let thruster = world.get::<Thruster>(index.require(&path)?).ok_or_else(|| not_a_thruster(&path))?;
    let tanks = thruster.tanks.iter().filter_map(|tank| world.get::<Tank>(index.get(tank)?));
    Ok(json!({
        "level": thruster.level,
        "force_n": thruster.force_n,
        "max_force_n": thruster.most_force_n,
        "min_throttle": thruster.least_level,
        "propellant_kg": tanks.fold(0.0, |sum_kg, tank| sum_kg + tank.propellant_kg),
        "position_m": thruster.mount_m.to_array(),
        "direction": thruster.direction.to_array(),
    }))
}
