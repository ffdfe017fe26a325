//! The real window: its display, its adapter and its Bevy app.

use std::panic::{self, AssertUnwindSafe};

use bevy::{
    app::{PanicHandlerPlugin, TerminalCtrlCHandlerPlugin},
    asset::AssetEventSystems,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    ecs::schedule::SingleThreadedExecutor,
    log::LogPlugin,
    prelude::*,
    render::{RenderApp, renderer::RenderAdapterInfo},
    window::{ExitCondition, PresentMode, PrimaryWindow, WindowCloseRequested},
    winit::WinitSettings,
};
use bevy_egui::{EguiContext, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass, PrimaryEguiContext};
use perilune_render::Renderer;
use perilune_script::ScriptPlugin;
use perilune_sim::{
    Mission, Run, SimError, SimulationPlugin, TICK_S, camera, is_loaded, results::RuleResult,
};

use super::{
    Closed, Level, Rescue, ViewerOptions, ViewerPlugin, benchmark, capture, closing, editor, input::chords,
    notices, stage,
};
use crate::{DrawPlugin, DrawSettings, Gpu, PhotographPlugin, RenderError, WorldView};

/// A software adapter draws about this many pixels of the scene, which keeps it usable.
const SOFTWARE_PIXELS: f32 = 100_000.0;

/// Why there is no window.
#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    /// There is no display, or it cannot be reached.
    #[error(
        "cannot open a window: {0}\nRun this on a desktop (under Wayland, with XWayland), over `ssh -X`, \
         or under `xvfb-run`. `perilune render` and `perilune run` need no display."
    )]
    NoDisplay(String),
    /// There is no graphics adapter, or the size is beyond it.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The scene or its script cannot start.
    #[error(transparent)]
    Mission(#[from] SimError),
    /// The window was lost.
    #[error(
        "the window failed, as it does when the graphics device is lost; open it again, with RUST_LOG=warn to see why"
    )]
    Failed,
}

/// Runs a mission in a window until that closes. Call it once, on the main thread.
pub fn open(mission: Mission, options: ViewerOptions) -> Result<Closed, WindowError> {
    open_with(mission, options, |_| {}).map(|(closed, _)| closed)
}

/// Runs a mission in a window as [`open`] does, in an app to which `extend` has added plugins. It also tells how
/// the flight rules had fared when the window closed.
pub fn open_with(
    mission: Mission,
    options: ViewerOptions,
    extend: impl FnOnce(&mut App),
) -> Result<(Closed, Vec<RuleResult>), WindowError> {
    Renderer::check_size(options.size)?;
    stage::rehearse(&mission, &options).map_err(SimError::from)?;
    let mut app = connect(&options)?;
    app.add_plugins((SimulationPlugin, ScriptPlugin, DrawPlugin, PhotographPlugin, EguiPlugin::default()))
        .add_plugins((ViewerPlugin(options.clone()), chords::plugin, capture::plugin, benchmark::plugin))
        // Otherwise a glyph is missing from the frame that first uses it.
        .configure_sets(PostUpdate, EguiPostUpdateSet::PostProcessOutput.before(AssetEventSystems))
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Startup, choose_resolution)
        .add_systems(Update, (hear_close_button, run_frame, name_window.run_if(is_loaded)).chain())
        .add_systems(EguiPrimaryContextPass, interact);
    extend(&mut app);
    leave_thread_pool(app.world_mut());
    // On macOS only the pool's executor hands the making of a surface to the main thread.
    if let Some(render_app) = app.get_sub_app_mut(RenderApp).filter(|_| !cfg!(target_os = "macos")) {
        leave_thread_pool(render_app.world_mut());
    }

    let world = app.world_mut();
    world.spawn((WorldView, Tonemapping::None, DebandDither::Disabled));
    if let Err(error) = camera::load_settings(world) {
        notices::post(world, Level::Warning, error);
    }
    stage::begin(world, mission)?;
    let closed = world.resource::<closing::ExitReport>().clone();
    let rescue = world.resource::<Rescue>().clone();
    // wgpu reports some losses of the device with a panic.
    match panic::catch_unwind(AssertUnwindSafe(|| app.run())) {
        Ok(AppExit::Success) => Ok(closed.take()),
        Ok(AppExit::Error(_)) | Err(_) => {
            rescue.save(&options);
            Err(WindowError::Failed)
        }
    }
}

/// A frame is many short systems, for which a thread pool costs more than it saves. The main thread
/// would also take on pooled render systems while it waits for the last frame.
fn leave_thread_pool(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

/// An app with a window and a render world.
fn connect(options: &ViewerOptions) -> Result<App, WindowError> {
    let uses_x11 = cfg!(all(unix, not(target_os = "macos")));
    let display = std::env::var("DISPLAY").unwrap_or_default();
    if uses_x11 && display.is_empty() {
        return Err(WindowError::NoDisplay("there is no display, as DISPLAY is not set".into()));
    }
    // Bevy panics where it finds no adapter.
    Gpu::headless()?;

    let is_timed = options.benchmark_frames.is_some();
    let window = Window {
        title: "Perilune".into(),
        name: Some("perilune".into()),
        resolution: options.size.into(),
        present_mode: if is_timed { PresentMode::AutoNoVsync } else { PresentMode::AutoVsync },
        ..default()
    };
    let windows = WindowPlugin {
        primary_window: Some(window),
        exit_condition: ExitCondition::OnPrimaryClosed,
        close_when_requested: false,
        ..default()
    };
    let plugins = (DefaultPlugins.set(windows))
        .set(LogPlugin { level: bevy::log::Level::ERROR, filter: String::new(), ..default() })
        .disable::<PanicHandlerPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
        .disable::<TransformPlugin>();
    let mut app = App::new();
    // It also panics, with no other way to ask, on a display that is unreachable or lacks a library.
    quietly(|| _ = app.add_plugins(plugins)).map_err(|cause| {
        WindowError::NoDisplay(format!("the display `{display}` cannot be used ({cause})"))
    })?;
    if is_timed {
        app.insert_resource(WinitSettings::continuous());
    }
    Ok(app)
}

/// Gives a panic's message in place of printing it.
fn quietly(work: impl FnOnce()) -> Result<(), String> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    outcome.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map_or("", String::as_str);
        // What comes before this is a place in winit's source.
        message
            .rsplit("error: ")
            .next()
            .unwrap_or(message)
            .trim_end_matches([' ', '}', ')'])
            .replace('(', ": ")
    })
}

fn choose_resolution(world: &mut World) {
    let options = world.resource::<ViewerOptions>();
    let is_software = format!("{:?}", world.resource::<RenderAdapterInfo>().device_type) == "Cpu";
    let affordable = (SOFTWARE_PIXELS / options.size.as_vec2().element_product()).sqrt().clamp(0.1, 1.0);
    let (given, chosen) = (options.resolution_scale, if is_software { affordable } else { 1.0 });
    world.resource_mut::<DrawSettings>().resolution_scale = given.unwrap_or(chosen);
    if given.is_none() && chosen < 1.0 {
        let advice = "There is no GPU, so the scene is drawn coarsely. Settings has the resolution.";
        notices::post(world, Level::Note, advice);
    }
}

fn hear_close_button(mut requests: MessageReader<WindowCloseRequested>, mut commands: Commands) {
    if requests.read().count() > 0 {
        commands.queue(closing::request);
    }
}

fn run_frame(world: &mut World) {
    let options = world.resource::<ViewerOptions>();
    let (is_timed, is_interrupted) = (options.benchmark_frames.is_some(), options.is_interrupted);
    // Only the end of such a run is looked at, so the way there is not drawn.
    if options.ends_with_run && options.screenshot.is_some() {
        while is_loaded(world)
            && !world.resource::<Run>().has_ended()
            && closing::stall(world).is_none()
            && !is_interrupted()
        {
            super::advance(world, 1.0);
        }
    }
    let wall_s = if is_timed { TICK_S } else { world.resource::<Time<Real>>().delta_secs_f64() };
    super::advance(world, wall_s);
}

fn name_window(world: &mut World, windows: &mut QueryState<&mut Window, With<PrimaryWindow>>) {
    let mark = if editor::is_unsaved(world) { "*" } else { "" };
    let title = format!("{mark}{} - Perilune", stage::name(world.resource()));
    for mut window in windows.iter_mut(world).filter(|window| window.title != title) {
        window.title.clone_from(&title);
    }
}

fn interact(world: &mut World, contexts: &mut QueryState<&mut EguiContext, With<PrimaryEguiContext>>) {
    if let Ok(ctx) = contexts.single_mut(world).map(|mut context| context.get_mut().clone()) {
        super::interact(world, &ctx);
    }
}
