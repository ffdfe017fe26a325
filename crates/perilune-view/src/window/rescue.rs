//! Saves the user's edits when the window fails, as it does if the graphics device is lost.
//!
//! By then the world is gone and nothing can be asked, so a copy of the edits is kept outside it.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;
use perilune_sim::edit::{EditLayer, Edits};

use super::{Level, ViewerOptions, editor};

/// The user's unsaved edits. Clones share them, and outlive the app.
#[derive(Resource, Clone, Default)]
pub struct Rescue(Arc<Mutex<Option<(u64, EditLayer)>>>);

impl Rescue {
    /// Writes the edits that were unsaved, if there were any, and says where they went.
    pub fn save(&self, options: &ViewerOptions) {
        let Some((_, layer)) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
        match layer.save_apart() {
            Ok(path) => {
                (options.report)(
                    Level::Warning,
                    &format!("your unsaved edits have been saved in {}", path.display()),
                );
            }
            Err(error) => (options.report)(Level::Error, &format!("your unsaved edits are lost: {error}")),
        }
    }
}

/// Copies the edits if they have changed.
pub(super) fn keep(world: &World) {
    let (state, rescue) = (world.resource::<Edits>().state(), world.resource::<Rescue>());
    let mut kept = rescue.0.lock().unwrap_or_else(PoisonError::into_inner);
    if !editor::is_unsaved(world) {
        *kept = None;
    } else if kept.as_ref().is_none_or(|(kept_state, _)| *kept_state != state) {
        *kept = Some((state, EditLayer::of(world)));
    }
}
