//! The viewer: a mission that runs in real time, with a HUD and an editor over it.
//!
//! [`open`] makes the window. Everything in it is a [`ViewerPlugin`], which ticks and reloads the
//! simulation, and [`interact`], which reads an egui context's input and draws on it. Neither needs a
//! display. They change the simulation only through its [`CommandQueue`], so a run that is watched
//! gives the same numbers as one that is not.

mod benchmark;
mod capture;
mod closing;
mod editor;
mod hud;
mod input;
mod instruments;
mod launch;
mod notices;
mod pace;
mod reload;
mod rescue;
mod stage;

use std::{fmt::Debug, path::PathBuf, time::Duration};

use bevy::prelude::*;
use bevy_egui::egui;
use perilune_scene::Asset;
use perilune_script::ScriptError;
use perilune_sim::{CommandQueue, RuntimeFault, SimCommand, is_loaded};

use crate::DrawSettings;
pub use benchmark::Measurements;
#[doc(hidden)]
pub use launch::open_with;
pub use launch::{WindowError, open};
pub use notices::Level;
pub use pace::advance;
#[doc(hidden)]
pub use rescue::Rescue;
pub use stage::begin;
#[doc(hidden)]
pub use stage::restart;

/// How the viewer runs.
#[derive(Resource, Clone, Debug)]
pub struct ViewerOptions {
    /// The window's width and height, in pixels before the desktop's scaling.
    pub size: UVec2,
    /// [`DrawSettings::resolution_scale`] at the start. By default it suits the adapter.
    pub resolution_scale: Option<f32>,
    /// Runs in place of the scene's script.
    pub script: Option<Asset>,
    /// Whether the window closes where a headless run would end. Otherwise the clock runs on.
    pub ends_with_run: bool,
    /// Saves the window here and closes it, once the run has ended if it is to, and all has loaded.
    pub screenshot: Option<PathBuf>,
    /// Measures this many frames of one tick each, and closes the window.
    pub benchmark_frames: Option<u32>,
    /// A frame stops ticking after this long, so a scene too heavy for real time runs slowly and the
    /// window still answers.
    pub tick_budget: Duration,
    /// Hears every message, and every command that the user's input sends.
    pub report: fn(Level, &str),
    /// Asked each frame. Turning true has the effect of the window's close button.
    pub is_interrupted: fn() -> bool,
}

impl Default for ViewerOptions {
    fn default() -> Self {
        Self {
            size: UVec2::new(1280, 720),
            resolution_scale: None,
            script: None,
            ends_with_run: false,
            screenshot: None,
            benchmark_frames: None,
            tick_budget: Duration::from_millis(50),
            report: |_, _| {},
            is_interrupted: || false,
        }
    }
}

/// How things stood when the window closed.
#[derive(Clone, Debug, Default)]
pub struct Closed {
    /// The simulation's faults.
    pub faults: Vec<RuntimeFault>,
    /// What stopped the main script.
    pub script_error: Option<ScriptError>,
    /// Why the screenshot that was asked for could not be written.
    pub screenshot_error: Option<String>,
    /// The benchmark's figures.
    pub measurements: Option<Measurements>,
}

/// The viewer's state, for an app that has the simulation's and the scripts' plugins. Call [`begin`]
/// once, and then [`advance`] and [`interact`] for each frame. It asks to close with an `AppExit`.
pub struct ViewerPlugin(pub ViewerOptions);

impl Plugin for ViewerPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.0.clone())
            .init_resource::<DrawSettings>()
            .init_resource::<Rescue>()
            .add_plugins((
                notices::plugin,
                pace::plugin,
                reload::plugin,
                closing::plugin,
                input::plugin,
                hud::plugin,
                editor::plugin,
                instruments::plugin,
            ));
    }
}

/// Acts on one frame's input, and draws the HUD. Call it inside the context's pass.
pub fn interact(world: &mut World, ctx: &egui::Context) {
    hud::prepare(ctx);
    if is_loaded(world) {
        if closing::is_asking(world) {
            input::let_go(world);
        } else {
            input::handle(world, ctx);
        }
        hud::show(world, ctx);
    }
    closing::show(world, ctx);
}

/// Queues a command for the next tick boundary.
fn send(world: &mut World, command: impl SimCommand + Debug) {
    (world.resource::<ViewerOptions>().report)(Level::Command, &format!("{command:?}"));
    world.resource_mut::<CommandQueue>().send(command);
}
