//! Sun sensors and star trackers. Both look along their prim's up, past the same skyline as probes.

use std::f64::consts::TAU;

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{PrimRef, number_within};
use perilune_frames::{Code, Diagnostic};
use serde::Serialize;

use crate::{
    noise::Noise,
    sampling::{Adoption, Moment, Sensor, Surroundings, if_flagged},
};

/// The tilt of the ecliptic of J2000 to the equator, as SPICE has it.
const OBLIQUITY_DEG: f64 = 84_381.448 / 3600.0;
/// A Sun sensor needs this share of the disc.
const LEAST_DISC: f64 = 0.5;
/// The points on the edge of a star tracker's field that must all clear the skyline.
const EDGE_POINTS: u32 = 8;

/// Half of the angle that `name` gives, in radians.
fn half_field_rad(at: &Adoption, name: &str, usual_deg: f64) -> Result<f64, Diagnostic> {
    if at.around.mission.site.is_none() {
        let problem = "this sensor needs a site; set perilune:site:latitude and :longitude";
        return Err(at.prim.diagnostic(Code::Missing, problem));
    }
    Ok(number_within(at.prim, name, 0.0..=360.0)?.unwrap_or(usual_deg).to_radians() / 2.0)
}

/// A small turn about each of the sensor's axes.
fn error(noise: &Noise, count: u64) -> DQuat {
    DQuat::from_scaled_axis(noise.apply_to_vector(DVec3::ZERO, count).map(f64::to_radians))
}

/// A prim with `perilune:sunSensor`.
pub struct SunSensor {
    pub(crate) half_field_rad: f64,
    noise: Noise,
}

/// One sample of a [`SunSensor`].
#[derive(Clone, Copy, Serialize)]
pub struct SunSample {
    /// The unit vector toward the Sun in the prim's axes, unless the Sun is hidden or outside the field.
    pub direction: Option<[f64; 3]>,
}

impl Sensor for SunSensor {
    type Sample = SunSample;
    const FAMILY: &'static str = "sunSensor";

    fn usual_rate_hz(prim: &PrimRef, _: Entity, _: &Surroundings) -> Result<Option<f64>, Diagnostic> {
        if_flagged::<Self>(prim, 1.0)
    }

    fn read(at: Adoption, add: &mut dyn FnMut(&str, &str)) -> Result<Self, Diagnostic> {
        ["sun_valid", "sun_x", "sun_y", "sun_z"].iter().for_each(|quantity| add(&at.prim.path, quantity));
        let half_field_rad = half_field_rad(&at, "perilune:sunSensor:fov", 180.0)?;
        Ok(Self { half_field_rad, noise: Noise::read(at.prim, "perilune:sunSensor:", at.rate_hz)? })
    }

    fn measure(&self, at: &Moment, _: Option<&SunSample>, around: &Surroundings) -> SunSample {
        let direction = || {
            let (sun, visible) = around.mission.lookout(at.pose.translation)?.sunlight(&at.sky)?;
            let own = (around.mission.site?.pose * at.pose).rotation.conjugate() * sun.direction;
            let is_seen = visible >= LEAST_DISC && own.angle_between(DVec3::Y) <= self.half_field_rad;
            // Its errors are in the two angles that it reads: from its axis, and around it.
            let [from_axis, around] = [(own.angle_between(DVec3::Y), 0), (own.x.atan2(own.z), 1)]
                .map(|(angle, axis)| self.noise.apply(angle.to_degrees(), axis, at.count).to_radians());
            is_seen.then(|| [from_axis.sin() * around.sin(), from_axis.cos(), from_axis.sin() * around.cos()])
        };
        SunSample { direction: direction() }
    }

    fn columns(sample: &SunSample) -> Vec<f64> {
        [&[f64::from(sample.direction.is_some())][..], &sample.direction.unwrap_or([f64::NAN; 3])].concat()
    }
}

/// A prim with `perilune:starTracker`.
pub struct StarTracker {
    pub(crate) half_field_rad: f64,
    sun_exclusion_rad: f64,
    noise: Noise,
}

/// One sample of a [`StarTracker`].
#[derive(Clone, Copy, Serialize)]
pub struct StarSample {
    /// The rotation from the prim's axes to those of J2000, as x, y, z and w, unless it is blind.
    pub rotation: Option<[f64; 4]>,
    /// What blinds it: `sun`, `earth` or `ground`.
    pub blinded_by: Option<&'static str>,
}

impl Sensor for StarTracker {
    type Sample = StarSample;
    const FAMILY: &'static str = "starTracker";

    fn usual_rate_hz(prim: &PrimRef, _: Entity, _: &Surroundings) -> Result<Option<f64>, Diagnostic> {
        if_flagged::<Self>(prim, 1.0)
    }

    fn read(at: Adoption, add: &mut dyn FnMut(&str, &str)) -> Result<Self, Diagnostic> {
        ["stars_valid", "stars_qx", "stars_qy", "stars_qz", "stars_qw"]
            .iter()
            .for_each(|it| add(&at.prim.path, it));
        let exclusion_deg = number_within(at.prim, "perilune:starTracker:sunExclusion", 0.0..=180.0)?;
        Ok(Self {
            half_field_rad: half_field_rad(&at, "perilune:starTracker:fov", 20.0)?,
            sun_exclusion_rad: exclusion_deg.unwrap_or(30.0).to_radians(),
            noise: Noise::read(at.prim, "perilune:starTracker:", at.rate_hz)?,
        })
    }

    fn measure(&self, at: &Moment, _: Option<&StarSample>, around: &Surroundings) -> StarSample {
        let look = || {
            let (site, lookout) = (around.mission.site?, around.mission.lookout(at.pose.translation)?);
            let (seen, visible) = (at.sky.observe(site.body, lookout.eye_fixed_m())?, lookout.read(&at.sky)?);
            let to_fixed = (site.pose * at.pose).rotation;
            let edge = (0..EDGE_POINTS).map(|point| {
                let around = DQuat::from_rotation_y(TAU * f64::from(point) / f64::from(EDGE_POINTS));
                to_fixed * around * DQuat::from_rotation_x(self.half_field_rad) * DVec3::Y
            });
            let off_axis = |direction: DVec3| direction.angle_between(to_fixed * DVec3::Y);
            let causes = [
                (
                    "ground",
                    edge.chain([to_fixed * DVec3::Y]).any(|it| lookout.height_over_skyline_deg(it) < 0.0),
                ),
                ("sun", visible.sun_visible > 0.0 && off_axis(seen.sun.direction) < self.sun_exclusion_rad),
                (
                    "earth",
                    visible.earth_visible > 0.0
                        && off_axis(seen.earth.direction)
                            < self.half_field_rad + seen.earth.angular_radius_rad,
                ),
            ];
            let blinded_by = causes.into_iter().find(|(_, blinds)| *blinds).map(|(cause, _)| cause);
            let to_stars =
                DQuat::from_rotation_x(OBLIQUITY_DEG.to_radians()) * at.sky.body(site.body)?.pose.rotation;
            let rotation = (to_stars * to_fixed * error(&self.noise, at.count)).to_array();
            Some(StarSample { rotation: blinded_by.is_none().then_some(rotation), blinded_by })
        };
        look().unwrap_or(StarSample { rotation: None, blinded_by: None })
    }

    fn columns(sample: &StarSample) -> Vec<f64> {
        [&[f64::from(sample.rotation.is_some())][..], &sample.rotation.unwrap_or([f64::NAN; 4])].concat()
    }
}
