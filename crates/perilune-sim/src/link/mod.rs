//! Placeholder.

use bevy::app::App;

pub(crate) fn plugin(_app: &mut App) {}
