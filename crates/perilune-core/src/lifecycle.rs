//! A scene's life in the world: load, tick, unload.

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic};

use crate::{
    Assemblies, Cause, Clock, Frames, Instant, Mission, Run, SceneLoaded, SimAppExt, Sky, Tick, Unload,
    Warnings, agenda, attributes::with_misspellings, diagnostics::Refusal, prims, visit,
};

/// Adds the schedules, the clocks, poses, commands and signals.
pub fn plugin(app: &mut App) {
    app.init_scene_resource::<Assemblies>().add_plugins((
        (crate::schedule::plugin, crate::diagnostics::plugin, crate::commands::plugin, crate::run::plugin),
        (crate::clock::plugin, crate::clock_commands::plugin, crate::frames::plugin, crate::grids::plugin),
        (prims::plugin, crate::attributes::plugin, crate::animation::plugin),
        (crate::poses::plugin, crate::pose_source::plugin, crate::pose_queries::plugin),
        (
            agenda::plugin,
            visit::plugin,
            crate::signals::plugin,
            crate::telemetry::plugin,
            crate::recording::plugin,
        ),
        (crate::watch::plugin, crate::rules::plugin),
    ));
}

/// Marks an entity that goes when the scene does.
#[derive(Component, Default)]
pub struct SceneEntity;

/// How to reset each resource that belongs to a scene.
#[derive(Resource, Default)]
pub(crate) struct SceneResources(pub(crate) Vec<fn(&mut World)>);

/// Whether a mission is loaded. It serves as a run condition too.
pub fn is_loaded(world: &World) -> bool {
    world.contains_resource::<Mission>()
}

/// Refuses what needs a scene while none is loaded, as after a load that failed.
pub fn require_loaded(world: &World) -> Result<(), Diagnostic> {
    match is_loaded(world) {
        true => Ok(()),
        false => Err(Diagnostic::new(Code::Missing, "no scene is loaded; load one first")),
    }
}

/// Replaces the world's scene with the mission's, at world time zero. An error leaves none loaded.
pub fn load(world: &mut World, mission: Mission) -> Result<(), Diagnostic> {
    unload(world);
    populate(world, mission).map_err(|error| with_misspellings(world, error)).inspect_err(|_| unload(world))
}

fn populate(world: &mut World, mission: Mission) -> Result<(), Diagnostic> {
    let sky = mission.ephemeris.sample(mission.start)?;
    world.insert_resource(Clock::new(&mission)?);
    world.insert_resource(Frames::new(&mission, &sky)?);
    world.insert_resource(Sky(sky));
    world.insert_resource(Run::lasting(mission.duration_s));
    for warning in mission.diagnostics() {
        world.resource_mut::<Warnings>().add(warning);
    }
    let scene = mission.scene.clone();
    world.insert_resource(mission);
    prims::spawn_scene(world, &scene)?;
    world.run_schedule(SceneLoaded);
    Refusal::take(world)?;
    visit::visit_due(world);
    Ok(())
}

/// Runs one step: queued commands, scripts, and then one tick, or as many as can be skipped if
/// [`Run::skips_idle_ticks`].
pub fn tick(world: &mut World) {
    if is_loaded(world) && !world.resource::<Run>().has_ended() {
        world.run_schedule(Tick);
        if world.resource::<Run>().has_ended() {
            visit::visit_now(world, Cause::End);
        }
    }
}

/// Removes the scene and all that was made for it.
pub fn unload(world: &mut World) {
    if !is_loaded(world) {
        return;
    }
    world.run_schedule(Unload);
    let owned: Vec<Entity> = world.query_filtered::<Entity, With<SceneEntity>>().iter(world).collect();
    for entity in owned {
        // Its parent may have taken it already.
        let _ = world.try_despawn(entity);
    }
    for reset in world.resource::<SceneResources>().0.clone() {
        reset(world);
    }
    world.remove_resource::<Instant>();
    world.remove_resource::<Sky>();
    world.remove_resource::<Frames>();
    world.remove_resource::<Clock>();
    world.remove_resource::<Mission>();
}
