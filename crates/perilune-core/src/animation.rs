//! USD animation, on the world clock.

use bevy::prelude::*;
use perilune_scene::Scene;

use crate::{Clock, Placement, PrimRef, Stride, Tick, TickSet};

/// Marks a prim whose own transform has time samples, which write its [`Placement`] each tick.
#[derive(Component, Debug)]
pub struct Animated;

/// The stage's time code at a world time. World time zero is the stage's start.
pub fn time_code(scene: &Scene, world_s: f64) -> f64 {
    scene.start_time_code.unwrap_or(0.0) + world_s * scene.time_codes_per_second
}

fn keep_ticking(prims: Query<&PrimRef, With<Animated>>, clock: Res<Clock>, mut stride: ResMut<Stride>) {
    // One tick past the last sample brings the velocity back to zero.
    let playing = |prim: &PrimRef| {
        let earlier = time_code(&prim.scene, clock.world.seconds() - crate::TICK_S);
        prim.scene.animation_end(prim.id).is_none_or(|end| earlier < end)
    };
    if !clock.world.is_paused() && prims.iter().any(playing) {
        stride.limit(1);
    }
}

fn animate(mut prims: Query<(&PrimRef, &mut Placement), With<Animated>>, clock: Res<Clock>) {
    for (prim, mut placement) in &mut prims {
        let time_code = time_code(&prim.scene, clock.world.seconds());
        placement.set_if_neq(Placement(prim.scene.local_transform(prim.id, Some(time_code))));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Tick, (keep_ticking.in_set(TickSet::Plan), animate.in_set(TickSet::Animation)));
}
