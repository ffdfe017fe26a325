//! Turns the mouse and the keyboard into commands.

pub(super) mod actions;
pub(super) mod chords;
mod keys;
pub(super) mod piloting;
mod pointer;

use bevy::prelude::*;
use bevy_egui::egui;
pub(super) use keys::SHORTCUTS;
use perilune_sim::SimAppExt;

/// Events are taken one by one and in order, so a whole drag may fall inside one slow frame.
pub(super) fn handle(world: &mut World, ctx: &egui::Context) {
    let events = ctx.input(|input| input.events.clone());
    for event in &events {
        pointer::hear(world, ctx, event);
        keys::hear(world, ctx, event);
    }
    pointer::flush(world);
    keys::hold(world, ctx);
}

/// Forgets what is held, whose release will not be heard, and stops what it drives.
pub(super) fn let_go(world: &mut World) {
    world.insert_resource(keys::Held::default());
    world.insert_resource(pointer::Gesture::default());
    piloting::steer(world, 0.0, 0.0, false);
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<keys::Held>()
        .init_scene_resource::<pointer::Gesture>()
        .init_scene_resource::<piloting::Pilot>();
}
