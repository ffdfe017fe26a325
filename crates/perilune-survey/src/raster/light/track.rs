//! Where the Sun and the Earth are at each epoch, and their tracks across a patch's sky.

use glam::{DVec3, Vec3};
use perilune_frames::{BodyId, MOON_RADIUS_M};
use perilune_sky::{Disc, Ephemeris, Epoch};
use rayon::prelude::*;

use crate::raster::{RasterError, tile::Plane};

/// A body's apparent place from the Moon's centre, in the Moon's axes.
#[derive(Clone, Copy)]
struct Sighting {
    position_m: Vec3,
    radius_deg: f32,
    unocculted: f32,
}

/// The Sun and the Earth at every epoch of a map. Eclipses are those seen at one place.
pub(in crate::raster) struct Almanac(Vec<[Sighting; 2]>);

/// A disc in a patch's sky at one epoch.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// In steps of the skyline, from 0 to below their count.
    pub azimuth: f32,
    pub elevation_deg: f32,
    pub radius_deg: f32,
    pub unocculted: f32,
}

impl Pass {
    /// The azimuth of a strip that is `across` radii to the right, plus a whole turn to keep it positive.
    #[inline]
    pub fn azimuth_of_strip(&self, across: f32, azimuths: usize) -> f32 {
        let spread =
            self.radius_deg / self.elevation_deg.to_radians().cos().max(0.1) * azimuths as f32 / 360.0;
        self.azimuth + across * spread + azimuths as f32
    }
}

impl Almanac {
    pub fn new(
        ephemeris: &Ephemeris,
        eye_fixed_m: DVec3,
        start: Epoch,
        every_s: f64,
        epochs: usize,
    ) -> Result<Self, RasterError> {
        let sighting = |disc: Disc, unocculted: f64| Sighting {
            position_m: (eye_fixed_m + disc.direction * disc.distance_m).as_vec3(),
            radius_deg: disc.angular_radius_rad.to_degrees() as f32,
            unocculted: unocculted as f32,
        };
        let sightings = (0..epochs).into_par_iter().with_min_len(4096).map(|index| {
            let sample = ephemeris.sample(start.plus_s(index as f64 * every_s))?;
            let seen = sample.observe(BodyId::MOON, eye_fixed_m).ok_or(RasterError::NoSky)?;
            Ok([sighting(seen.sun.disc(), seen.sun.unocculted), sighting(seen.earth, seen.earth_unocculted)])
        });
        sightings.collect::<Result<_, _>>().map(Self)
    }

    pub fn epochs(&self) -> usize {
        self.0.len()
    }

    /// Every epoch's pass of the Sun, which is body 0, or of the Earth.
    pub(super) fn track(&self, body: usize, plane: Plane, azimuths: usize) -> Vec<Pass> {
        (0..self.0.len()).map(|epoch| self.pass(epoch, body, plane, azimuths)).collect()
    }

    #[inline]
    pub(super) fn pass(&self, epoch: usize, body: usize, plane: Plane, azimuths: usize) -> Pass {
        let [right, forward, up] = [plane.right, plane.forward, plane.up].map(|axis| axis.as_vec3());
        let (Sighting { position_m, radius_deg, unocculted }, turn) = (self.0[epoch][body], azimuths as f32);
        let (x, y, z) =
            (position_m.dot(right), position_m.dot(forward), position_m.dot(up) - MOON_RADIUS_M as f32);
        let azimuth = x.atan2(y) * (turn / std::f32::consts::TAU);
        let azimuth = if azimuth < 0.0 { (azimuth + turn).min(turn.next_down()) } else { azimuth };
        Pass {
            azimuth,
            elevation_deg: (z / (x * x + y * y).sqrt()).atan().to_degrees(),
            radius_deg,
            unocculted,
        }
    }
}
