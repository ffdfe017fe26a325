//! Exposure, as a pure function of the frame, so that it never lags and sequences do not flicker.
//!
//! Sunlit polar soil is a hundred times darker than a white panel that faces the Sun, and ten
//! thousand times brighter than soil in earthshine. No one exposure holds them all, so each kind of
//! light has its own gain, as in a dodged print.

use glam::{DVec3, Vec3};
use perilune_frames::BodyId;
use perilune_sky::Disc;

use crate::{
    Frame, GroundView,
    measure::{Drawing, Quantity},
};

/// The Sun's illuminance at 1 au, above any air.
const SUNLIGHT_LUX: f64 = 133_000.0;
/// The illuminance that a lamp needs to look like daylight once the camera is in the dark.
const DARK_ADAPTED_LUX: f64 = 60.0;
/// What average sunlit soil is exposed to.
const SOIL_KEY: f64 = 0.21;
const SOIL_ALBEDO: f64 = 0.14;
/// What full earthshine is exposed to, as a share of daylight.
const NIGHT_KEY: f64 = 0.055;
/// The Earth's geometric albedo in red light, roughly. Clouds change it from day to day.
const EARTH_ALBEDO: f64 = 0.35;

/// The gain of each kind of light.
pub(crate) struct Exposure {
    pub sunlight: f64,
    /// Multiplies `sunlight` on objects.
    pub objects: f64,
    /// Multiplies the light scattered into shadows, which a camera that is itself in one opens up for.
    pub shade: f64,
    pub globes: f64,
    pub per_lux: f64,
    pub stars: f64,
    pub glare: f64,
    /// The body that lights the night, and its exposed irradiance.
    pub shine: Option<(Disc, Vec3)>,
}

fn ramp(from: f64, to: f64, value: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Exposure {
    pub fn of(frame: &Frame, drawing: Drawing) -> Self {
        let chosen = f64::from(frame.look.exposure_ev).exp2();
        let sun = Disc::of_sphere(frame.sky.sun.centre_m, frame.sky.sun.radius_m);
        if matches!(drawing.quantity, Quantity::Radiance(_)) {
            // Every light counts as its share of the Sun's at 1 au.
            let reflected = |disc: &Disc| {
                frame.sky.sun.irradiance * (EARTH_ALBEDO * disc.angular_radius_rad.sin().powi(2)) as f32
            };
            let shine = earthshine(frame, &sun).map(|(disc, lit)| (disc, reflected(&disc) * lit as f32));
            let (per_lux, globes) = (SUNLIGHT_LUX.recip(), frame.sky.sun.irradiance.x.into());
            return Self {
                sunlight: 1.0,
                objects: 1.0,
                shade: 1.0,
                globes,
                per_lux,
                stars: 0.0,
                glare: 0.0,
                shine,
            };
        }
        let Some(view) = &frame.ground else {
            let (sunlight, per_lux) = (1.3 * chosen, chosen / DARK_ADAPTED_LUX);
            return Self {
                sunlight,
                objects: 1.0,
                shade: 1.0,
                globes: chosen,
                per_lux,
                stars: 0.0,
                glare: 0.0,
                shine: None,
            };
        };
        // 0 on the ground, and 1 where the body is a small disc.
        let remoteness =
            1.0 - (view.ground.terrain().radius_m() / view.camera.translation.length()).min(1.0).powi(2);
        let sun_height = sun.direction.dot(frame.sky.up);
        let incidence = (0.85 * sun_height.max(0.0) + 0.15) * (1.0 - remoteness) + 0.27 * remoteness;
        // Soil is brightest with the Sun behind the camera; this takes out about half of that change.
        let phase_rad = (drawing.turn * sun.direction).angle_between(DVec3::Z);
        let reflectance = SOIL_ALBEDO * incidence.powf(0.8) * (0.3 + 0.42 * (-phase_rad / 0.8).exp());
        let sunlight = SOIL_KEY / reflectance;

        let clear = frame
            .sky
            .eclipser
            .map_or(1.0, |(centre_m, radius_m)| sun.share_clear_of(&Disc::of_sphere(centre_m, radius_m)));
        let skyline_clear = share_above_skyline(view, &sun);
        let sun_seen = clear * skyline_clear;
        let night =
            ramp(-0.025, -0.08, sun_height + remoteness.sqrt()).max(0.15 * ramp(0.0, -0.8, sun_height));
        Self {
            sunlight: sunlight * chosen,
            shade: 3.0 - 2.0 * skyline_clear,
            objects: 1.36 * (sunlight / 4.0).powf(0.15) / sunlight,
            globes: 1.8 * chosen,
            per_lux: chosen * (2.0 / SUNLIGHT_LUX).powf(sun_seen) * DARK_ADAPTED_LUX.powf(sun_seen - 1.0),
            stars: chosen * (0.55 + 2.0 * night + 0.5 * (1.0 - sun_seen)),
            glare: sun_seen * chosen,
            shine: earthshine(frame, &sun).filter(|_| night > 0.0).map(|(disc, lit)| {
                (disc, Vec3::new(0.62, 0.8, 1.15) * (night * sunlight * chosen * NIGHT_KEY * lit) as f32)
            }),
        }
    }
}

/// How much of the Sun the camera itself sees.
fn share_above_skyline(view: &GroundView, sun: &Disc) -> f64 {
    let eye_m = view.camera.translation;
    let axes = perilune_frames::LatLon::from_direction(eye_m).local_axes();
    let bearing = perilune_frames::AzEl::from_local(axes.conjugate() * view.camera.rotation * sun.direction);
    let skyline_deg = view.ground.terrain().horizon_elevation_deg(eye_m, bearing.azimuth_deg);
    let radius_deg = sun.angular_radius_rad.to_degrees();
    ramp(-radius_deg, radius_deg, bearing.elevation_deg - skyline_deg.max(-90.0))
}

/// The Earth as a light, and its share of a full Earth's brightness, which follows its phase as a matt sphere's does.
fn earthshine(frame: &Frame, sun: &Disc) -> Option<(Disc, f64)> {
    let earth = frame.sky.globes.iter().find(|globe| globe.body == BodyId::EARTH)?;
    let ground_m = frame.ground.as_ref().map(|view| {
        view.camera.inverse_transform_point(
            view.camera.translation.clamp_length_max(1.01 * view.ground.terrain().radius_m()),
        )
    })?;
    let disc = Disc::of_sphere(earth.pose.translation - ground_m, earth.radius_m);
    let phase_rad = sun.direction.angle_between(-disc.direction);
    let lit = (phase_rad.sin() + (std::f64::consts::PI - phase_rad) * phase_rad.cos()) / std::f64::consts::PI;
    Some((disc, lit.max(0.0)))
}
