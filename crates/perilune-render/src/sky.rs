//! The Sun, the stars and the other bodies, in the camera's space.

use glam::{DQuat, DVec3, Vec3};
use perilune_frames::{BodyId, Pose};
use perilune_sky::{ASTRONOMICAL_UNIT_M, Ephemeris, SOLAR_CONSTANT_W_M2, SkySample};

/// The tilt of the ecliptic J2000 frame from the star catalogue's.
const OBLIQUITY_RAD: f64 = 84_381.448 / 3600.0 * std::f64::consts::PI / 180.0;
/// A body smaller than this is below a pixel through any practical lens.
const SMALLEST_GLOBE_RAD: f64 = 2e-5;

/// What lies beyond the ground in a picture: the Sun, the stars and other bodies.
#[derive(Clone, Debug)]
pub struct Sky {
    /// The light that casts shadows.
    pub sun: Sun,
    /// Other bodies, nearest first.
    pub globes: Vec<Globe>,
    /// The centre and radius of the body that could hide the Sun.
    pub eclipser: Option<(DVec3, f64)>,
    /// From the star catalogue's axes to the camera's; without it there are no stars.
    pub star_axes: Option<DQuat>,
    /// Which way is up where there is no ground to say.
    pub up: DVec3,
}

/// The Sun as a picture has it: a shining ball in the camera's space.
#[derive(Clone, Copy, Debug)]
pub struct Sun {
    /// The Sun's apparent centre.
    pub centre_m: DVec3,
    /// The Sun's radius.
    pub radius_m: f64,
    /// The Sun's light in red, green and blue, where 1 is the Sun's at 1 au.
    pub irradiance: Vec3,
}

/// A body drawn as a smooth ball.
#[derive(Clone, Copy, Debug)]
pub struct Globe {
    /// The body that is drawn, which decides its colours.
    pub body: BodyId,
    /// The body's fixed frame, in the camera's space.
    pub pose: Pose,
    /// The body's radius.
    pub radius_m: f64,
}

impl Sky {
    /// The sky of one celestial sample, for a `camera` posed in the fixed frame of the body `on`.
    pub fn from_sample(sample: &SkySample, ephemeris: &Ephemeris, on: BodyId, camera: Pose) -> Option<Self> {
        let home = sample.body(on)?.pose;
        // The light is that of the ground beneath the camera, however far off the camera is.
        let ground_m = camera.translation.clamp_length_max(ephemeris.body(on)?.radius_m * 1.01);
        let seen = sample.observe(on, ground_m)?;
        let ball = |disc: perilune_sky::Disc| {
            let centre_m = camera.inverse_transform_point(ground_m + disc.direction * disc.distance_m);
            (centre_m, disc.distance_m * disc.angular_radius_rad.sin())
        };
        let (centre_m, radius_m) = ball(seen.sun.disc());
        let irradiance = Vec3::splat((seen.sun.irradiance_w_m2 / SOLAR_CONSTANT_W_M2) as f32);

        let eye_m = home.transform_point(camera.translation);
        let mut globes: Vec<Globe> = (ephemeris.bodies().iter())
            .filter(|body| body.id != on && body.id != BodyId::SUN)
            .filter_map(|body| {
                let distance_m = sample.position_and_velocity(body.id)?.0.distance(eye_m);
                (body.radius_m > SMALLEST_GLOBE_RAD * distance_m && distance_m > body.radius_m)
                    .then_some(())?;
                let pose = sample.body(body.id)?.pose.relative_to(home).relative_to(camera);
                Some(Globe { body: body.id, pose, radius_m: body.radius_m })
            })
            .collect();
        globes.sort_by(|a, b| a.pose.translation.length().total_cmp(&b.pose.translation.length()));

        Some(Self {
            sun: Sun { centre_m, radius_m, irradiance },
            globes,
            eclipser: seen.eclipser.map(|(_, disc)| ball(disc)),
            star_axes: Some(
                (home.rotation * camera.rotation).conjugate() * DQuat::from_rotation_x(-OBLIQUITY_RAD),
            ),
            up: camera.rotation.conjugate() * camera.translation.normalize_or(DVec3::Z),
        })
    }

    /// An empty sky with one distant light, `angle_deg` across, for a scene that has no site.
    pub fn lit_from(toward_light: DVec3, angle_deg: f64, colour: Vec3, up: DVec3) -> Self {
        let radius_m = ASTRONOMICAL_UNIT_M * (0.5 * angle_deg.clamp(0.01, 20.0)).to_radians();
        let sun = Sun { centre_m: toward_light * ASTRONOMICAL_UNIT_M, radius_m, irradiance: colour };
        Self { sun, globes: Vec::new(), eclipser: None, star_axes: None, up }
    }
}
