//! Prims that fly a trajectory from an SPK or a CCSDS OEM, on celestial time.

mod authoring;
mod whereabouts;

use std::{f64::consts::FRAC_PI_2, sync::Arc};

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_frames::{BodyId, Motion, Pose, ReferenceFrame};
use perilune_sky::{Epoch, SkySample, trajectory::Trajectory};
use serde::Deserialize;

pub(crate) use self::whereabouts::Stance;
pub use self::whereabouts::Whereabouts;
use crate::{
    Adopt, Cause, Clock, Driven, Frames, Instant, Mission, PrimIndex, PrimRef, SignalId, Signals, SimAppExt,
    SimCommand, SimError, Site, Sky, Tick, TickSet, Visit, VisitSet, Warnings, refuse, settle_poses,
};

/// How much of a path is drawn, before and after the present.
const DRAWN_S: f64 = 15.0 * 86_400.0;
const QUANTITIES: [&str; 5] = ["altitude_m", "speed_mps", "latitude_deg", "longitude_deg", "in_span"];

/// The part of [`Adopt`] after which every new [`Spacecraft`] is in place.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Launch;

/// A prim with `perilune:trajectory:file` or `perilune:trajectory:object`.
#[derive(Component)]
pub struct Spacecraft {
    /// The frame that its path is drawn in.
    pub drawn_in: ReferenceFrame,
    trajectory: Arc<Trajectory>,
    attitude: Attitude,
    site: Site,
    signals: [SignalId; QUANTITIES.len()],
}

#[derive(Clone, Copy)]
enum Attitude {
    /// -Z along the velocity, and +Y away from the site's body.
    Orbit,
    /// +X to the equinox, and +Y to the ecliptic's north.
    Inertial,
}

impl Spacecraft {
    /// What it flies.
    pub fn trajectory(&self) -> &Arc<Trajectory> {
        &self.trajectory
    }

    /// Its path in [`drawn_in`](Self::drawn_in), for 15 days either side of `now`.
    pub fn drawn_path(&self, now: Epoch) -> Vec<(Epoch, DVec3)> {
        self.trajectory.path(self.drawn_in, now.plus_s(-DRAWN_S), now.plus_s(DRAWN_S))
    }

    /// Its motion about the site's body in ecliptic axes, and whether the trajectory covers the
    /// epoch. If not, it waits at the nearer end.
    fn inertial(&self, epoch: Epoch) -> (Motion, bool) {
        let state = |epoch| self.trajectory.state(self.site.body, epoch).ok();
        let (first, last) = self.trajectory.span();
        let nearer_end = if epoch.since_s(first) < last.since_s(epoch) { first } else { last };
        let flying = state(epoch);
        let (position_m, velocity) = flying.or_else(|| state(nearer_end)).unwrap_or_default();
        let (pose, angular_velocity) = match self.attitude {
            Attitude::Inertial => (Pose::new(position_m, DQuat::from_rotation_x(FRAC_PI_2)), DVec3::ZERO),
            Attitude::Orbit => (
                Pose::looking_to(position_m, velocity, position_m),
                position_m.cross(velocity) / position_m.length_squared().max(1.0),
            ),
        };
        match flying {
            Some(_) => (Motion { pose, velocity, angular_velocity }, true),
            None => (Motion::at_rest(pose), false),
        }
    }

    /// Takes a motion from the body's ecliptic axes to the site frame.
    fn to_site(&self, inertial: Motion, sky: &SkySample) -> Motion {
        let Motion { pose, angular_velocity, .. } = sky.body(self.site.body).unwrap_or_default();
        let spin = Motion { angular_velocity, ..Motion::at_rest(Pose::from_rotation(pose.rotation)) };
        inertial.relative_to(spin).relative_to(Motion::at_rest(self.site.pose))
    }

    /// Its motion in the site frame, per world second.
    fn driven(&self, sky: &SkySample, clock: &Clock) -> Driven {
        let Motion { pose, velocity, angular_velocity } = self.to_site(self.inertial(sky.epoch()).0, sky);
        let rate = clock.celestial.rate();
        Driven(Motion { pose, velocity: velocity * rate, angular_velocity: angular_velocity * rate })
    }
}

/// Chooses the frame that a spacecraft's path is drawn in.
#[derive(Clone, Debug, Deserialize)]
pub struct ShowTrajectory {
    /// The spacecraft.
    pub path: String,
    /// The body at the frame's origin, by name.
    pub body: String,
    /// Whether the frame turns with the body. By default it is inertial.
    #[serde(default)]
    pub fixed: bool,
}

impl SimCommand for ShowTrajectory {
    const NAME: &'static str = "ShowTrajectory";

    fn apply(self, world: &mut World) -> Result<(), SimError> {
        let frame = frame_of(self.body.parse().map_err(SimError::new)?, self.fixed);
        world.resource::<Frames>().index.get(frame)?;
        let entity = world.resource::<PrimIndex>().find(&self.path)?;
        let spacecraft = world.get_mut::<Spacecraft>(entity);
        spacecraft
            .ok_or_else(|| SimError::new(format!("{} has no perilune:trajectory:file", self.path)))?
            .drawn_in = frame;
        Ok(())
    }
}

fn frame_of(body: BodyId, fixed: bool) -> ReferenceFrame {
    if fixed { ReferenceFrame::BodyFixed { body } } else { ReferenceFrame::EclipticJ2000 { center: body } }
}

fn fly(mut fleet: Query<(&Spacecraft, &mut Driven)>, sky: Res<Sky>, clock: Res<Clock>) {
    for (spacecraft, mut driven) in &mut fleet {
        driven.set_if_neq(spacecraft.driven(&sky, &clock));
    }
}

fn publish(
    mut fleet: Query<(&PrimRef, &Spacecraft, &mut Driven)>,
    (mission, instant, clock): (Res<Mission>, Res<Instant>, Res<Clock>),
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
    mut commands: Commands,
) {
    for (prim, spacecraft, mut driven) in &mut fleet {
        let (inertial, flying) = spacecraft.inertial(instant.epoch());
        let at = mission.geodetic(spacecraft.to_site(inertial, &instant.sky).pose.translation);
        let [height_m, latitude, longitude] =
            at.map_or([0.0; 3], |at| [at.height_m, at.place.latitude_deg, at.place.longitude_deg]);
        let values = [height_m, inertial.velocity.length(), latitude, longitude, f64::from(flying)];
        for (signal, value) in spacecraft.signals.into_iter().zip(values) {
            signals.set(signal, value);
        }
        if !flying {
            let (first, last) = spacecraft.trajectory.span();
            let problem = format!(
                "its trajectory spans {first} to {last}, and leaves part of the run uncovered; there it waits at \
                 the nearer end, with in_span 0 and no radio contact"
            );
            warnings.push(SimError::at(prim, problem).to_string());
        }
        // A jump moves it at once, even while the clock is paused.
        if instant.cause == Cause::AfterJump {
            *driven = spacecraft.driven(&instant.sky, &clock);
            commands.queue(settle_poses);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(authoring::ATTRIBUTES)
        .add_command::<ShowTrajectory>()
        .add_systems(Adopt, authoring::adopt_spacecraft.pipe(refuse).in_set(Launch))
        .add_systems(Tick, fly.in_set(TickSet::Physics))
        .add_systems(Visit, publish.in_set(VisitSet::Sky));
}
