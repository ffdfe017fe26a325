//! bevy_egui gives each key the modifiers held at the end of its frame, so a quick Ctrl+S within a
//! slow frame would arrive as a plain S.

use bevy::{
    input::keyboard::{Key, KeyboardInput},
    prelude::*,
};
use bevy_egui::{
    EguiInput, EguiPreUpdateSet, egui::Event, helpers::bevy_to_egui_physical_key, input::ModifierKeysState,
};

/// Plays the frame's keys again, and gives each the modifiers that were held when it was struck.
fn restore_modifiers(
    mut strokes: MessageReader<KeyboardInput>,
    mut input: Single<&mut EguiInput>,
    at_end: Res<ModifierKeysState>,
    mut held: Local<ModifierKeysState>,
) {
    let mut events = input.events.iter_mut().filter_map(|event| match event {
        Event::Key { physical_key: Some(_), modifiers, .. } => Some(modifiers),
        _ => None,
    });
    for stroke in strokes.read() {
        match stroke.logical_key {
            Key::Control => held.ctrl = stroke.state.is_pressed(),
            Key::Shift => held.shift = stroke.state.is_pressed(),
            Key::Super | Key::Meta => held.win = stroke.state.is_pressed(),
            _ => {}
        }
        if let Some(modifiers) = bevy_to_egui_physical_key(&stroke.key_code).and_then(|_| events.next()) {
            *modifiers = held.to_egui_modifiers();
        }
    }
    *held = *at_end;
}

pub fn plugin(app: &mut App) {
    let moment = restore_modifiers.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass);
    app.add_systems(PreUpdate, moment);
}
