//! Prims that move on celestial time, such as a spacecraft on its trajectory or a rover on its route.

use std::sync::Arc;

use bevy::prelude::*;
use perilune_frames::{Motion, Pose};
use perilune_sky::{Epoch, SkySample};

use crate::{Cause, Clock, Driven, Instant, Sky, Tick, TickSet, Visit, VisitSet, settle_poses};

/// A motion that is a pure function of the epoch, and so is the same at any clock rate.
pub trait CelestialMotion: Send + Sync + 'static {
    /// The motion in the site frame at the sample's epoch, with velocities per celestial second.
    fn motion(&self, sky: &SkySample) -> Motion;

    /// Whether its data reach this epoch. Where they do not, the motion is only a place to wait.
    fn covers(&self, epoch: Epoch) -> bool;

    /// The same motion as a [`GroundMotion`], if it keeps to the ground.
    #[doc(hidden)]
    fn on_ground(&self) -> Option<&dyn GroundMotion> {
        None
    }
}

/// The motion of a vehicle on a route, or of one of its bodies. The way is cut into short stages, each of
/// which ends at an [appointment](crate::Agenda::appoint), so instruments need no finer grid than at rest.
pub trait GroundMotion {
    /// The prim that follows the route.
    fn vehicle(&self) -> Entity;

    /// The pose in the site frame.
    fn pose(&self, epoch: Epoch) -> Pose;

    /// The stage that is being driven, or that begins at the epoch. There is none at rest.
    fn stage(&self, epoch: Epoch) -> Option<Stage>;
}

/// A few metres of a route, which are driven at one speed.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The poses in the site frame at which it begins and ends.
    pub ends: [Pose; 2],
    /// How much of it lies behind, from 0 to 1.
    pub share: f64,
}

/// Makes a prim, and all that it carries, follow a [`CelestialMotion`].
#[derive(Component, Clone)]
pub struct PoseSource(pub(crate) Arc<dyn CelestialMotion>);

impl PoseSource {
    /// The components that put a prim on `motion` from the present epoch on.
    pub fn starting(motion: Arc<dyn CelestialMotion>, sky: &SkySample, clock: &Clock) -> impl Bundle + use<> {
        let source = Self(motion);
        (source.driven(sky, clock), source)
    }

    /// The prim whose route this is, if it is a route.
    #[doc(hidden)]
    pub fn vehicle(&self) -> Option<Entity> {
        self.0.on_ground().map(GroundMotion::vehicle)
    }

    fn driven(&self, sky: &SkySample, clock: &Clock) -> Driven {
        let (Motion { pose, velocity, angular_velocity }, rate) =
            (self.0.motion(sky), clock.celestial.rate());
        Driven(Motion { pose, velocity: velocity * rate, angular_velocity: angular_velocity * rate })
    }
}

fn follow(mut prims: Query<(&PoseSource, &mut Driven)>, sky: Res<Sky>, clock: Res<Clock>) {
    for (source, mut driven) in &mut prims {
        driven.set_if_neq(source.driven(&sky, &clock));
    }
}

/// A jump of the epoch moves them at once, even while the clock is paused.
fn follow_jump(
    mut prims: Query<(&PoseSource, &mut Driven)>,
    (instant, clock): (Res<Instant>, Res<Clock>),
    mut commands: Commands,
) {
    if instant.cause == Cause::AfterJump && !prims.is_empty() {
        for (source, mut driven) in &mut prims {
            *driven = source.driven(&instant.sky, &clock);
        }
        commands.queue(settle_poses);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Tick, follow.in_set(TickSet::Physics))
        .add_systems(Visit, follow_jump.in_set(VisitSet::Sky));
}
