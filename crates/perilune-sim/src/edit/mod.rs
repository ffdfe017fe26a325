//! Changing a loaded scene: spawning, removing and moving prims, undoing that, and saving it.
//!
//! Each command makes one reversible edit. A saved layer is worked out from how
//! the world then differs from the scene, and not from the history.

mod attributes;
mod entities;
mod history;
mod placing;
mod recorder;
mod resting;
mod saving;
mod spawning;
mod subtree;
mod transform;

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::SimAppExt;
use perilune_frames::{Code, Diagnostic};

pub use history::{Edits, Redo, Undo};
pub use recorder::{export_motion, record_motion};
pub use saving::{SaveEdits, layer_path, save};
pub use spawning::{RemoveEntity, ShapeName, SpawnEntity};
pub use transform::TransformEntity;
#[doc(hidden)]
pub use {
    attributes::SetAttribute,
    recorder::write_motion,
    saving::{EditLayer, save_layer},
};

/// The furthest from the site that a prim can be put.
const FURTHEST_M: f64 = 1e13;

fn checked_position(position_m: [f64; 3]) -> Result<DVec3, Diagnostic> {
    let position = Some(DVec3::from(position_m)).filter(|position| position.length() <= FURTHEST_M);
    position.ok_or_else(|| {
        Diagnostic::new(
            Code::InvalidValue,
            format!("position_m is {position_m:?}; it must be within {FURTHEST_M:e} m"),
        )
    })
}

fn checked_rotation(rotation: [f64; 4]) -> Result<DQuat, Diagnostic> {
    let unit = glam::DVec4::from(rotation).try_normalize().map(DQuat::from_vec4);
    unit.ok_or_else(|| {
        Diagnostic::new(
            Code::InvalidValue,
            format!("rotation is {rotation:?}; it must be a quaternion [x, y, z, w], not zero"),
        )
    })
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((entities::plugin, recorder::plugin))
        .init_scene_resource::<Edits>()
        .init_scene_resource::<spawning::LoadedAssets>()
        .add_command::<SpawnEntity>()
        .add_command::<RemoveEntity>()
        .add_command::<TransformEntity>()
        .add_command::<Undo>()
        .add_command::<Redo>()
        .add_command::<SaveEdits>();
}
