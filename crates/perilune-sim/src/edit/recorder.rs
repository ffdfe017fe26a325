//! Recording how prims move in a run, for export as time-sampled USD.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use perilune_core::{
    Clock, Driven, Mission, OnGround, PrimIndex, PrimRef, SimAppExt, SimError, SitePose, Stride, TICK_S,
    Tick, TickSet, Warnings, time_code,
};
use perilune_frames::Diagnostic;
use perilune_scene::Recording;

use super::{placing::Edited, saving::differences};

/// About 350 MB of text. Past it, samples are taken half as often.
const MOST_SAMPLES: usize = 1 << 20;

#[derive(Resource, Default)]
struct Recorder {
    /// Ticks between samples, or 0 while nothing is recorded.
    interval: u64,
    /// When the last were taken.
    tick: Option<u64>,
    recording: Recording,
}

/// The prims that USD alone would put elsewhere. The rest follow these, or their own animation.
type Recorded = Or<(With<Driven>, With<OnGround>, With<Edited>)>;

/// Records the motion from now on, a sample every so many world seconds but at most one a tick.
pub fn record_motion(world: &mut World, every_s: f64) {
    world.insert_resource(Recorder { interval: ((every_s / TICK_S).round() as u64).max(1), ..default() });
    let _ = world.run_system_cached(sample);
}

/// Writes the scene with its edits and the recorded motion as a usda file, for other programs to play.
pub fn export_motion(world: &mut World, destination: &Path) -> Result<(), SimError> {
    Ok(write_motion(world, destination)?)
}

/// Does what [`export_motion`] does, and fails with a [`Diagnostic`].
#[doc(hidden)]
pub fn write_motion(world: &mut World, destination: &Path) -> Result<(), Diagnostic> {
    let _ = world.run_system_cached(sample);
    let (index, recording) = (world.resource::<PrimIndex>(), &world.resource::<Recorder>().recording);
    let is_present = |path: &str| index.get(path).is_some();
    for warning in world.resource::<Mission>().scene.save_layer(
        &differences(world),
        recording,
        is_present,
        destination,
    )? {
        world.resource_mut::<Warnings>().add(warning);
    }
    Ok(())
}

fn sample(
    prims: Query<(&PrimRef, &SitePose), Recorded>,
    clock: Res<Clock>,
    mission: Res<Mission>,
    recorder: ResMut<Recorder>,
) {
    let (recorder, now_s) = (recorder.into_inner(), clock.world.seconds());
    let earlier_s = recorder.tick.replace(clock.world.ticks()).map(|tick| tick as f64 * TICK_S);
    for (prim, pose) in &prims {
        // Until its first edit, a prim of the scene stood as authored.
        if let Some(earlier_s) = earlier_s
            && Arc::ptr_eq(&prim.scene, &mission.scene)
            && !recorder.recording.contains(&prim.path)
        {
            let authored = prim.scene.site_transform(prim.id, Some(time_code(&prim.scene, earlier_s)));
            recorder.recording.add(&prim.path, earlier_s, authored);
        }
        recorder.recording.add(&prim.path, now_s, pose.affine());
    }
    if recorder.recording.sample_count() > MOST_SAMPLES {
        recorder.interval = recorder.interval.saturating_mul(2);
        recorder.recording.thin();
    }
}

fn is_due(recorder: Res<Recorder>, clock: Res<Clock>) -> bool {
    recorder.tick.is_some_and(|tick| {
        recorder.interval > 0 && clock.world.ticks() >= tick.saturating_add(recorder.interval)
    })
}

/// A trajectory goes on through skipped ticks.
fn bound_skip(prims: Query<&SitePose, With<Driven>>, recorder: Res<Recorder>, mut stride: ResMut<Stride>) {
    if recorder.interval > 0 && prims.iter().any(|pose| pose.now.velocity != glam::DVec3::ZERO) {
        stride.limit(recorder.interval);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_scene_resource::<Recorder>().add_systems(
        Tick,
        (bound_skip.in_set(TickSet::Plan), sample.run_if(is_due).in_set(TickSet::Instruments)),
    );
}
