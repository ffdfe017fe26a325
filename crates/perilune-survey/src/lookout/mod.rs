//! One eye above the ground.

mod passing;
mod rays;
mod ridge;

use std::{fmt, sync::Arc};

use glam::{DMat3, DVec2, DVec3};
use perilune_frames::{AzEl, BodyId, Diagnostic, LatLon};
use perilune_sky::{Disc, Observation, SkySample, SunState};
use perilune_terrain::Terrain;

use self::{
    passing::{Detail, Passing},
    rays::Rays,
    ridge::Ridge,
};
use crate::SkyReading;

/// From farther than this many radii, the eye's own body is a smooth disc and no longer a skyline.
const DISTANT_RADII: f64 = 4.0;
const WARNING_AZIMUTHS: usize = 72;

/// An eye that is fixed to a body, and the skyline around it.
///
/// It is cheap to make. The skyline is a ray every 0.1 degree joined by straight lines; a ray is
/// cast when the Sun or the Earth first comes near it, and is then kept.
pub struct Lookout {
    body: BodyId,
    /// From the body's fixed axes to the eye's local ones.
    to_local: DMat3,
    rays: Rays,
    distant_body: Option<Disc>,
}

impl Lookout {
    /// An eye at a position in the fixed frame of the body that `terrain` covers.
    pub fn new(terrain: Arc<Terrain>, body: BodyId, eye_fixed_m: DVec3) -> Self {
        let [east, north, up] = LatLon::from_direction(eye_fixed_m).east_north_up();
        let distant = eye_fixed_m.length() > DISTANT_RADII * terrain.radius_m();
        Self {
            body,
            to_local: DMat3::from_cols(east, up, -north).transpose(),
            distant_body: distant.then(|| Disc::of_sphere(-eye_fixed_m, terrain.radius_m())),
            rays: Rays::new(terrain, eye_fixed_m),
        }
    }

    /// An eye on the move, a `share` of the way between two eyes that are a few metres apart. Its skyline
    /// is interpolated between theirs, so any number of eyes on that stretch share the same few rays.
    pub fn passing(ends: [Arc<Self>; 2], share: f64, eye_fixed_m: DVec3) -> Self {
        let mut lookout = Self::new(ends[0].rays.terrain.clone(), ends[0].body, eye_fixed_m);
        lookout.rays.passing = Some(Passing::new(ends, share, lookout.to_local));
        lookout
    }

    /// Where the eye is, in its body's fixed frame.
    pub fn eye_fixed_m(&self) -> DVec3 {
        self.rays.eye_fixed_m
    }

    /// The body that the eye is fixed to.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// The Sun and the Earth as this eye sees them at a sample. There is no reading if the sample lacks this body.
    pub fn read(&self, sample: &SkySample) -> Option<SkyReading> {
        let seen = self.observe(sample)?;
        let (sun, earth) = (self.az_el(seen.sun.direction), self.az_el(seen.earth.direction));
        let earth_above_ground =
            if self.body == BodyId::EARTH { 1.0 } else { self.share_above_ground(&seen.earth, earth) };
        Some(SkyReading {
            sun_az_deg: sun.azimuth_deg,
            sun_el_deg: sun.elevation_deg,
            sun_distance_m: seen.sun.distance_m,
            sun_visible: self.sun_visible(&seen, sun),
            earth_az_deg: earth.azimuth_deg,
            earth_el_deg: earth.elevation_deg,
            earth_distance_m: seen.earth.distance_m,
            earth_visible: earth_above_ground * seen.earth_unocculted,
        })
    }

    /// The Sun, and the share of its disc that terrain and other bodies leave clear.
    pub fn sunlight(&self, sample: &SkySample) -> Option<(SunState, f64)> {
        let seen = self.observe(sample)?;
        Some((seen.sun, self.sun_visible(&seen, self.az_el(seen.sun.direction))))
    }

    /// The skyline's elevation at an azimuth.
    pub fn horizon_deg(&self, azimuth_deg: f64) -> f64 {
        match &self.rays.passing {
            Some(passing) => passing.elevation_deg(azimuth_deg, Detail::COARSE),
            None => self.rays.between(azimuth_deg, 1),
        }
    }

    /// A caution, if ground that is only roughly known sets part of the skyline.
    pub fn warning(&self) -> Option<String> {
        self.diagnostic().map(|warning| warning.to_string())
    }

    /// A typed warning, if the eye is underground or roughly known ground sets part of its skyline.
    pub fn diagnostic(&self) -> Option<Diagnostic> {
        let eye_m = self.eye_fixed_m();
        self.rays.terrain.skyline(eye_m, WARNING_AZIMUTHS).diagnostic_at(LatLon::from_direction(eye_m))
    }

    /// How far the Earth's centre stands above the skyline, in the radii of its disc, from -1 to 1.
    pub fn earth_clearance_radii(&self, sample: &SkySample) -> Option<f64> {
        let earth = self.observe(sample)?.earth;
        let radius_deg = earth.angular_radius_rad.to_degrees();
        Some(self.clearance_deg(&earth, radius_deg) / radius_deg)
    }

    pub(crate) fn observe(&self, sample: &SkySample) -> Option<Observation> {
        sample.observe(self.body, self.eye_fixed_m())
    }

    /// The angle from a disc's centre to the nearest point of the skyline, negative below it. It
    /// stops at `limit_deg`, so that rays farther away need not be cast.
    pub(crate) fn clearance_deg(&self, disc: &Disc, limit_deg: f64) -> f64 {
        match &self.distant_body {
            Some(body) => (disc.separation_rad(body) - body.angular_radius_rad).to_degrees(),
            None => Ridge::around(&self.rays, self.az_el(disc.direction), limit_deg).clearance() * limit_deg,
        }
    }

    /// How far a body-fixed direction is above the skyline at its own azimuth. It takes two rays.
    #[doc(hidden)]
    pub fn height_over_skyline_deg(&self, direction_fixed: DVec3) -> f64 {
        let AzEl { azimuth_deg, elevation_deg } = self.az_el(direction_fixed);
        elevation_deg - self.horizon_deg(azimuth_deg)
    }

    /// The share of a disc that stands above the skyline.
    pub(crate) fn share_of(&self, disc: &Disc) -> f64 {
        self.share_above_ground(disc, self.az_el(disc.direction))
    }

    fn az_el(&self, direction_fixed: DVec3) -> AzEl {
        AzEl::from_local(self.to_local * direction_fixed)
    }

    fn share_above_ground(&self, disc: &Disc, centre: AzEl) -> f64 {
        match &self.distant_body {
            Some(body) => disc.share_clear_of(body),
            None => Ridge::around(&self.rays, centre, disc.angular_radius_rad.to_degrees()).share_above(),
        }
    }

    fn sun_visible(&self, seen: &Observation, centre: AzEl) -> f64 {
        let sun = &seen.sun;
        if sun.unocculted == 0.0 {
            return 0.0;
        }
        let above_ground = self.share_above_ground(&sun.disc(), centre);
        let both_cut_it =
            sun.unocculted < 1.0 && above_ground > 0.0 && above_ground < 1.0 && self.distant_body.is_none();
        let Some((_, eclipser)) = seen.eclipser.filter(|_| both_cut_it) else {
            return above_ground * sun.unocculted;
        };
        // Near the poles an eclipse and a ridge often share the disc, and may hide the same part of it.
        let toward = self.to_local * sun.direction;
        let right = toward.cross(DVec3::Y).normalize_or(DVec3::X);
        let offset = self.to_local * eclipser.direction;
        let cover = DVec2::new(offset.dot(right), offset.dot(right.cross(toward))) / sun.angular_radius_rad;
        let ridge = Ridge::around(&self.rays, centre, sun.angular_radius_rad.to_degrees());
        above_ground
            * ridge.share_of_open_sky_outside(cover, eclipser.angular_radius_rad / sun.angular_radius_rad)
    }
}

impl fmt::Debug for Lookout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lookout")
            .field("body", &self.body)
            .field("eye_fixed_m", &self.eye_fixed_m())
            .finish_non_exhaustive()
    }
}
