//! The solar system at one instant.

use std::{fmt, sync::Arc};

use glam::DVec3;
use perilune_frames::{BodyId, Motion, Pose};

use crate::{
    ASTRONOMICAL_UNIT_M, Disc, Epoch, Observation, SOLAR_CONSTANT_W_M2, SPEED_OF_LIGHT_MPS, SkyError,
    SunState,
    kernels::{Catalogue, State},
};

const SUN_GM_M3_S2: f64 = 1.327_124_4e20;

/// Every body's place and spin at one epoch. The Sun, the Earth and the Moon are found when the
/// sample is made, and the others when they are asked for.
#[derive(Clone)]
pub struct SkySample {
    epoch: Epoch,
    sun: State,
    earth: State,
    moon: Motion,
    catalogue: Arc<Catalogue>,
}

impl SkySample {
    pub(crate) fn new(catalogue: &Arc<Catalogue>, epoch: Epoch) -> Result<Self, SkyError> {
        let sun = catalogue.chains().barycentric(BodyId::SUN, epoch)?;
        let (earth, moon) = catalogue.chains().earth_and_moon(epoch)?;
        Ok(Self {
            epoch,
            sun,
            earth,
            moon: placed(catalogue.axes(BodyId::MOON, epoch)?, moon),
            catalogue: Arc::clone(catalogue),
        })
    }

    /// When it was taken.
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// A body's fixed frame in barycentric ecliptic J2000, with rates per celestial second. The
    /// Moon's is the mean-Earth frame. There is none for a body that the kernels lack at this epoch.
    pub fn body(&self, id: BodyId) -> Option<Motion> {
        self.try_body(id).ok()
    }

    /// A body's fixed frame in barycentric ecliptic J2000, with rates per celestial second, or else
    /// why the kernels cannot give it at this epoch.
    pub fn try_body(&self, id: BodyId) -> Result<Motion, SkyError> {
        if id == BodyId::MOON {
            return Ok(self.moon);
        }
        Ok(placed(self.catalogue.axes(id, self.epoch)?, self.state(id)?))
    }

    /// The Sun and the Earth from a point that is at rest in a body's fixed frame.
    pub fn observe(&self, on: BodyId, position_fixed_m: DVec3) -> Option<Observation> {
        let observer = self.body(on)? * Motion::at_rest(Pose::from_translation(position_fixed_m));
        let (sun, earth) = (self.disc(BodyId::SUN, &observer)?, self.disc(BodyId::EARTH, &observer)?);
        let (mut sun_clear, mut earth_clear, mut eclipser) = (1.0, 1.0, None::<(BodyId, Disc)>);
        let gap = |disc: &Disc| sun.direction.distance(disc.direction) - disc.angular_radius_rad;
        for id in self.catalogue.neighbours(on) {
            let Some(disc) = (if id == BodyId::EARTH { Some(earth) } else { self.disc(id, &observer) })
            else {
                continue;
            };
            sun_clear *= sun.share_clear_of(&disc);
            earth_clear *= earth.share_clear_of(&disc);
            if eclipser.is_none_or(|(_, nearest)| gap(&disc) < gap(&nearest)) {
                eclipser = Some((id, disc));
            }
        }
        Some(Observation {
            sun: SunState {
                direction: sun.direction,
                distance_m: sun.distance_m,
                angular_radius_rad: sun.angular_radius_rad,
                irradiance_w_m2: SOLAR_CONSTANT_W_M2 * (ASTRONOMICAL_UNIT_M / sun.distance_m).powi(2),
                unocculted: sun_clear,
            },
            earth,
            earth_unocculted: earth_clear * earth.share_clear_of(&sun),
            eclipser,
        })
    }

    /// A body's barycentric position and velocity in ecliptic J2000, without the cost of its spin.
    pub fn position_and_velocity(&self, id: BodyId) -> Option<(DVec3, DVec3)> {
        self.state(id).ok().map(|state| (state.position_m, state.velocity_mps))
    }

    fn state(&self, id: BodyId) -> Result<State, SkyError> {
        match id {
            BodyId::SUN => Ok(self.sun),
            BodyId::EARTH => Ok(self.earth),
            BodyId::MOON => {
                Ok(State { position_m: self.moon.pose.translation, velocity_mps: self.moon.velocity })
            }
            _ => self.catalogue.chains().barycentric(id, self.epoch),
        }
    }

    /// SPICE's `LT+S`: one step of light time, taken to the observer itself, then stellar aberration.
    fn disc(&self, id: BodyId, observer: &Motion) -> Option<Disc> {
        let target = self.state(id).ok()?;
        let geometric = target.position_m - observer.pose.translation;
        let delay_s = geometric.length() / SPEED_OF_LIGHT_MPS;
        // Over a light time the path is a parabola about the Sun, which spares a second look-up.
        let to_sun = self.sun.position_m - target.position_m;
        let pull =
            if id == BodyId::SUN { DVec3::ZERO } else { to_sun * (SUN_GM_M3_S2 / to_sun.length().powi(3)) };
        let retarded = geometric - target.velocity_mps * delay_s + pull * (delay_s * delay_s / 2.0);

        let disc = Disc::of_sphere(retarded, self.catalogue.body(id)?.radius_m);
        let sideways = (observer.velocity / SPEED_OF_LIGHT_MPS).reject_from_normalized(disc.direction);
        let apparent = disc.direction * (1.0 - sideways.length_squared()).sqrt() + sideways;
        Some(Disc { direction: observer.pose.rotation.conjugate() * apparent, ..disc })
    }
}

impl fmt::Debug for SkySample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkySample").field("epoch", &self.epoch).finish_non_exhaustive()
    }
}

fn placed(axes: Motion, state: State) -> Motion {
    Motion { pose: Pose::new(state.position_m, axes.pose.rotation), velocity: state.velocity_mps, ..axes }
}
