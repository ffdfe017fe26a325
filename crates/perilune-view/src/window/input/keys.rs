//! Keys that act once, and keys that act while they are held.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_egui::egui::{self, Event, Key};
use perilune_core::Pace;
use perilune_sim::camera::{self, CameraInputSettings, MoveCamera};

use super::{actions, piloting, pointer};
use crate::window::{
    capture, closing,
    editor::{self, Tool},
    hud::{self, Sheet},
    instruments::flight,
    reload::Reload,
    send,
};

const SHIFT_SPEED: f64 = 5.0;
const ZOOM_NOTCHES_PER_S: f64 = 12.0;
/// The camera moves at its set speed up to this clearance, and in proportion above it.
const SLOWEST_CLEARANCE_M: f64 = 5.0;

/// A key that acts when it is pressed.
pub struct Shortcut {
    pub key: Key,
    /// Whether Ctrl is held, or Cmd on a Mac.
    pub command: bool,
    /// The heading that the help lists it under.
    pub group: &'static str,
    pub does: &'static str,
    act: fn(&mut World),
}

const fn plain(key: Key, group: &'static str, does: &'static str, act: fn(&mut World)) -> Shortcut {
    Shortcut { key, command: false, group, does, act }
}

const fn ctrl(key: Key, group: &'static str, does: &'static str, act: fn(&mut World)) -> Shortcut {
    Shortcut { key, command: true, group, does, act }
}

pub const SHORTCUTS: &[Shortcut] = &[
    plain(Key::O, "Camera", "orbit, or back to the ground", actions::switch_mode),
    plain(Key::F, "Camera", "frame the site from orbit", actions::frame_site),
    plain(Key::Home, "Camera", "the scene's starting view", actions::go_home),
    plain(Key::C, "Camera", "next of the scene's cameras", actions::next_camera),
    plain(Key::K, "Camera", "add this view to a path", flight::add_view),
    plain(Key::P, "Camera", "play that path", flight::play),
    plain(Key::Space, "Time", "pause or resume", actions::switch_pause),
    plain(Key::Comma, "Time", "ten times slower", actions::slower),
    plain(Key::Period, "Time", "ten times faster", actions::faster),
    plain(Key::V, "Vehicles", "follow and steer the next one", piloting::take_next),
    plain(Key::J, "Vehicles", "jump, on foot", piloting::jump),
    plain(Key::F2, "Editing", "open or close the editor", editor::switch),
    plain(Key::Num1, "Editing", "move", |world| editor::choose(world, Tool::Move)),
    plain(Key::Num2, "Editing", "turn", |world| editor::choose(world, Tool::Turn)),
    plain(Key::Num3, "Editing", "scale", |world| editor::choose(world, Tool::Scale)),
    plain(Key::G, "Editing", "snap to the ground", editor::snap_to_ground),
    plain(Key::Delete, "Editing", "remove", editor::remove),
    plain(Key::Escape, "Editing", "cancel the drag, or deselect", |world| {
        if !hud::close_sheet(world) {
            editor::cancel(world);
        }
    }),
    ctrl(Key::Z, "Editing", "undo", editor::undo),
    ctrl(Key::Y, "Editing", "redo", editor::redo),
    ctrl(Key::S, "Editing", "save the edits", editor::save),
    plain(Key::F1, "Window", "this help", |world| hud::switch_sheet(world, Sheet::Help)),
    plain(Key::F3, "Window", "plots, overlays and maps", |world| {
        hud::switch_sheet(world, Sheet::Instruments)
    }),
    plain(Key::H, "Window", "hide or show the HUD", hud::switch),
    plain(Key::F11, "Window", "full screen", actions::switch_full_screen),
    plain(Key::F12, "Window", "save a screenshot", capture::save_here),
    ctrl(Key::R, "Window", "reload the scene", |world| world.resource_mut::<Reload>().request(false)),
    ctrl(Key::Q, "Window", "close", closing::request),
];

/// The keys that are down, by their place on the keyboard, so that WASD is a cross on any layout.
#[derive(Resource, Default)]
pub(super) struct Held(HashSet<Key>);

impl Held {
    fn axis(&self, positive: Key, negative: Key) -> f64 {
        f64::from(self.0.contains(&positive)) - f64::from(self.0.contains(&negative))
    }
}

pub(super) fn hear(world: &mut World, ctx: &egui::Context, event: &Event) {
    let &Event::Key { key, physical_key, pressed, modifiers, .. } = event else { return };
    let (place, mut held) = (physical_key.unwrap_or(key), world.resource_mut::<Held>());
    if !pressed {
        held.0.remove(&place);
        return;
    }
    // A plain key that repeats acts once, and a chord is never held for moving.
    if ctx.egui_wants_keyboard_input() || !(modifiers.command || held.0.insert(place)) {
        return;
    }
    let key = if key == Key::Z && modifiers.command && modifiers.shift { Key::Y } else { key };
    if let Some(shortcut) =
        SHORTCUTS.iter().find(|known| (known.key, known.command) == (key, modifiers.command))
    {
        (shortcut.act)(world);
    }
}

pub(super) fn hold(world: &mut World, ctx: &egui::Context) {
    let (focused, modifiers) = ctx.input(|input| (input.focused, input.modifiers));
    // The release of a key goes to whichever window has the focus by then.
    if !focused {
        world.resource_mut::<Held>().0.clear();
    }
    let held = world.resource::<Held>();
    let axis = |positive, negative| if modifiers.command { 0.0 } else { held.axis(positive, negative) };
    let [forward, right, up] = [axis(Key::W, Key::S), axis(Key::D, Key::A), axis(Key::E, Key::Q)];
    let (ahead, left) = (axis(Key::ArrowUp, Key::ArrowDown), axis(Key::ArrowLeft, Key::ArrowRight));
    let nearer = axis(Key::PageDown, Key::PageUp);
    let seconds = world.resource::<Pace>().frame_s() * if modifiers.shift { SHIFT_SPEED } else { 1.0 };

    if [forward, right, up] != [0.0; 3] {
        let height = (camera::view(world).clearance_m / SLOWEST_CLEARANCE_M).max(1.0);
        let step_m = world.resource::<CameraInputSettings>().move_speed_mps * height * seconds;
        // Climbing in proportion to the height must not go through the ground in one slow frame.
        let up_m = up * step_m.min(0.5 * height * SLOWEST_CLEARANCE_M);
        send(world, MoveCamera { forward_m: forward * step_m, right_m: right * step_m, up_m });
    }
    if nearer != 0.0 {
        pointer::zoom(world, nearer * ZOOM_NOTCHES_PER_S * seconds);
    }
    piloting::steer(world, ahead, left, modifiers.shift);
}
