//! A trajectory and an attitude, as a pose in the site frame at any epoch.

use std::{f64::consts::FRAC_PI_2, sync::Arc};

use glam::{DQuat, DVec3};
use perilune_core::{CelestialMotion, Site};
use perilune_frames::{Motion, Pose};
use perilune_sky::{
    Epoch, SkySample,
    trajectory::{Trajectory, TrajectoryError},
};

#[derive(Clone, Copy)]
pub(super) enum Attitude {
    /// -Z along the velocity, and +Y away from the site's body.
    Orbit,
    /// +X to the equinox, and +Y to the ecliptic's north.
    Inertial,
}

pub(super) struct Flight {
    pub trajectory: Arc<Trajectory>,
    pub attitude: Attitude,
    pub site: Site,
}

impl Flight {
    /// Its motion about the site's body in ecliptic axes, and whether the trajectory covers the
    /// epoch. If not, it waits at the nearest epoch that is covered.
    pub fn inertial(&self, epoch: Epoch) -> Result<(Motion, bool), TrajectoryError> {
        let state = |epoch| self.trajectory.state(self.site.body, epoch);
        let ((position_m, velocity), is_covered) = match state(epoch) {
            Err(error) if error.is_gap() => (state(self.trajectory.nearest_covered(epoch))?, false),
            flying => (flying?, true),
        };
        let (pose, angular_velocity) = match self.attitude {
            Attitude::Inertial => (Pose::new(position_m, DQuat::from_rotation_x(FRAC_PI_2)), DVec3::ZERO),
            Attitude::Orbit => (
                Pose::looking_to(position_m, velocity, position_m),
                position_m.cross(velocity) / position_m.length_squared().max(1.0),
            ),
        };
        Ok((
            if is_covered { Motion { pose, velocity, angular_velocity } } else { Motion::at_rest(pose) },
            is_covered,
        ))
    }

    /// Takes a motion from the body's ecliptic axes to the site frame.
    pub fn to_site(&self, inertial: Motion, sky: &SkySample) -> Motion {
        let Motion { pose, angular_velocity, .. } = sky.body(self.site.body).unwrap_or_default();
        let spin = Motion { angular_velocity, ..Motion::at_rest(Pose::from_rotation(pose.rotation)) };
        inertial.relative_to(spin).relative_to(Motion::at_rest(self.site.pose))
    }
}

/// A state that cannot be evaluated is not covered here, and is a fault at the next instant visited.
impl CelestialMotion for Flight {
    fn motion(&self, sky: &SkySample) -> Motion {
        self.to_site(self.inertial(sky.epoch()).map_or(Motion::IDENTITY, |(motion, _)| motion), sky)
    }

    fn covers(&self, epoch: Epoch) -> bool {
        self.trajectory.state(self.site.body, epoch).is_ok()
    }
}
