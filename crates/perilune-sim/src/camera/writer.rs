//! The one writer of the camera's pose, its lens and the published orbital view.

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{ActiveCamera, FramePose, SimAppExt, Step, Stride, Tick, TickSet, Unload};
use perilune_frames::{BodyId, Diagnostic};
use perilune_scene::{Camera, CameraProjection};

use super::{
    CameraState,
    rig::{Rig, authored_camera},
    surroundings::Surroundings,
};

/// The film of the rigs: 36 mm wide, at 16:9.
const FILM_MM: [f64; 2] = [36.0, 20.25];
const NEAR_M: f64 = 0.05;

/// How the [`ActiveCamera`] projects. Its [`FramePose`] looks along -Z with +Y up: `camera.aim` is already in it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The authored camera's, or the rigs' own with the user's vertical field of view.
    pub camera: Camera,
    /// The authored prim that is looked through, if one is.
    pub prim: Option<Entity>,
}

/// Where the orbit rig is, as of the last pose written.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct OrbitalView {
    /// None while another rig has the camera.
    pub body: Option<BodyId>,
    /// The unit vector from the body's centre to the camera, in its `EclipticJ2000` frame.
    pub direction: DVec3,
    /// From the body's centre.
    pub distance_m: f64,
}

#[derive(Resource, Default)]
struct CameraEntity(Option<Entity>);

/// Lets a command change the state, and writes the outcome at once.
pub(super) fn steer(
    world: &mut World,
    change: impl FnOnce(&mut CameraState, &Surroundings) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut state = world.resource::<CameraState>().clone();
    let around = Surroundings::of(world);
    state.advance(&around, 0);
    change(&mut state, &around)?;
    commit(world, state, 0);
    Ok(())
}

pub(super) fn commit(world: &mut World, mut state: CameraState, ticks: u64) {
    let around = Surroundings::of(world);
    state.advance(&around, ticks);
    let (seen, lens) = (state.seen, lens(&around, &state.rig));
    let orbital = match (&state.rig, seen.pose.translation) {
        (Rig::Orbit(orbit), eye_m) => OrbitalView {
            body: Some(orbit.globe.id),
            direction: eye_m.normalize(),
            distance_m: eye_m.length(),
        },
        _ => OrbitalView::default(),
    };
    world.resource_mut::<OrbitalView>().set_if_neq(orbital);
    match world.get_resource_mut::<CameraState>() {
        Some(mut old) => *old = state,
        None => world.insert_resource(state),
    }
    let Some(camera) = world.resource::<CameraEntity>().0 else {
        world.resource_mut::<CameraEntity>().0 = Some(world.spawn((ActiveCamera, seen, lens)).id());
        return;
    };
    if let Some(mut old) = world.get_mut::<FramePose>(camera) {
        old.set_if_neq(seen);
    }
    if let Some(mut old) = world.get_mut::<Lens>(camera) {
        old.set_if_neq(lens);
    }
}

pub(super) fn lens(around: &Surroundings, rig: &Rig) -> Lens {
    if let Rig::Authored(path) = rig
        && let Some((prim, camera)) = authored_camera(around, path)
    {
        return Lens { camera: Camera { aim: DQuat::IDENTITY, ..camera }, prim: Some(prim) };
    }
    let fov_deg =
        if let Rig::Flight(flight) = rig { flight.fov_deg() } else { around.settings.field_of_view_deg };
    let camera = Camera {
        aim: DQuat::IDENTITY,
        projection: CameraProjection::Perspective,
        focal_length_mm: FILM_MM[1] / 2.0 / (fov_deg.to_radians() / 2.0).tan(),
        horizontal_aperture_mm: FILM_MM[0],
        vertical_aperture_mm: FILM_MM[1],
        near_m: NEAR_M,
        far_m: f64::INFINITY,
    };
    Lens { camera, prim: None }
}

/// A camera at rest is a function of the present alone, so idle ticks can be skipped.
fn keep_ticking(state: Res<CameraState>, mut stride: ResMut<Stride>) {
    if state.is_moving() {
        stride.limit(1);
    }
}

fn write(world: &mut World) {
    commit(world, world.resource::<CameraState>().clone(), world.resource::<Step>().total_ticks());
}

pub(super) fn plugin(app: &mut App) {
    app.init_scene_resource::<OrbitalView>()
        .init_scene_resource::<CameraEntity>()
        .add_systems(Tick, (keep_ticking.in_set(TickSet::Plan), write.in_set(TickSet::Camera)))
        .add_systems(Unload, |world: &mut World| _ = world.remove_resource::<CameraState>());
}
