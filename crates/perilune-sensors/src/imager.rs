//! A camera as a sensor: colour and depth at a rate, alone or as a stereo pair.
//!
//! Drawing belongs to a crate above this one, which lends a [`Darkroom`]. A picture is drawn only when someone asks.

use bevy::prelude::*;
use perilune_core::{PrimRef, number_within};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::{CameraProjection, Content, Intrinsics};
use serde::Serialize;

use crate::{
    noise::Noise,
    sampling::{Adoption, Moment, Sensor, Stamped, Surroundings, find, if_flagged},
};

const LARGEST_SIDE: f64 = 8192.0;

/// A `Camera` prim with `perilune:imager`.
pub struct Imager {
    /// Its width and height in pixels.
    pub size: UVec2,
    /// Whether it gives depth as well as colour.
    pub has_depth: bool,
    /// How far to the right its second eye is, if it is a stereo pair.
    pub baseline_m: Option<f64>,
    /// The same for both eyes.
    pub intrinsics: Intrinsics,
    noise: Noise,
    depth_noise_per_metre: f64,
}

/// Which of an imager's pictures is wanted.
#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// Whether it is the right eye's.
    pub is_right: bool,
    /// Whether it is depth, and not colour.
    pub is_depth: bool,
}

/// A picture, row by row from the top.
pub enum Pixels {
    /// Red, green and blue, in sRGB.
    Colour(Vec<u8>),
    /// Metres along the camera's axis, and 0 for the sky.
    Depth(Vec<f32>),
}

/// Draws what the `Camera` prim at a path sees: at this size, from so many metres to its right, and in depth or not.
#[derive(Resource, Clone, Copy)]
#[allow(clippy::type_complexity, reason = "it is named here")]
pub struct Darkroom(pub fn(&mut World, &str, UVec2, f64, bool) -> Result<Pixels, Diagnostic>);

impl Sensor for Imager {
    type Sample = ();
    const FAMILY: &'static str = "imager";

    fn usual_rate_hz(prim: &PrimRef, _: Entity, _: &Surroundings) -> Result<Option<f64>, Diagnostic> {
        if_flagged::<Self>(prim, 10.0)
    }

    fn read(
        Adoption { prim, rate_hz, .. }: Adoption,
        _: &mut dyn FnMut(&str, &str),
    ) -> Result<Self, Diagnostic> {
        let camera = match &prim.content {
            Content::Camera(camera) if camera.projection == CameraProjection::Perspective => camera,
            _ => {
                return Err(prim.diagnostic(
                    Code::WrongKind,
                    "perilune:imager needs a perspective Camera; move it to one",
                ));
            }
        };
        let number = |name: &str, range| number_within(prim, &format!("perilune:imager:{name}"), range);
        let width = number("width", 1.0..=LARGEST_SIDE)?.unwrap_or(640.0);
        let shaped = (width * camera.vertical_aperture_mm / camera.horizontal_aperture_mm)
            .round()
            .clamp(1.0, LARGEST_SIDE);
        let size = UVec2::new(width as u32, number("height", 1.0..=LARGEST_SIDE)?.unwrap_or(shaped) as u32);
        Ok(Self {
            size,
            has_depth: prim.flag("perilune:imager:depth")? == Some(true),
            baseline_m: number("baseline", 0.0..=1000.0)?.filter(|baseline_m| *baseline_m > 0.0),
            intrinsics: Intrinsics::of(prim, camera, size)?,
            noise: Noise::read(prim, "perilune:imager:", rate_hz)?,
            depth_noise_per_metre: number("depthNoisePerMetre", 0.0..=1.0)?.unwrap_or(0.0),
        })
    }

    fn measure(&self, _: &Moment, _: Option<&()>, _: &Surroundings) {}
}

/// Draws one picture of the imager at `path` as things now stand, with the noise of its latest sample.
pub fn take_image(world: &mut World, path: &str, exposure: Exposure) -> Result<(UVec2, Pixels), Diagnostic> {
    let (_, held) = find::<Imager>(world, path)?;
    let (Imager { size, baseline_m, noise, depth_noise_per_metre, .. }, count) = (&held.sensor, held.count);
    let (size, noise, per_metre) = (*size, *noise, *depth_noise_per_metre);
    let no_pair = || {
        Diagnostic::new(Code::Missing, format!("{path} has no right eye; give it a perilune:imager:baseline"))
    };
    let offset_m = if exposure.is_right { baseline_m.ok_or_else(no_pair)? } else { 0.0 };
    let darkroom = world.get_resource::<Darkroom>().copied().ok_or_else(|| {
        Diagnostic::new(
            Code::Unsupported,
            format!("{path} is a camera, and this build cannot draw; install it with its default features"),
        )
    })?;
    let (eye, mut pixels) =
        (u64::from(exposure.is_right), darkroom.0(world, path, size, offset_m, exposure.is_depth)?);
    let elements = ((2 * eye + u64::from(exposure.is_depth)) << 32)..;
    match &mut pixels {
        Pixels::Colour(bytes) => {
            let offset = noise.offset(eye, count);
            for (byte, element) in bytes.iter_mut().zip(elements) {
                *byte = (255.0 * noise.finish(f64::from(*byte) / 255.0 + offset, noise.white, element, count))
                    .round() as u8;
            }
        }
        Pixels::Depth(depths_m) if per_metre > 0.0 => {
            for (depth_m, element) in depths_m.iter_mut().zip(elements) {
                *depth_m *= (1.0 + per_metre * noise.draw(element, count)).max(0.0) as f32;
            }
        }
        Pixels::Depth(_) => {}
    }
    Ok((size, pixels))
}

#[derive(Serialize)]
pub(crate) struct Calibration {
    width: u32,
    height: u32,
    baseline_m: Option<f64>,
    #[serde(flatten)]
    intrinsics: Intrinsics,
}

pub(crate) fn query(world: &mut World, (path,): (String,)) -> Result<Stamped<Calibration>, Diagnostic> {
    let (_, held) = find::<Imager>(world, &path)?;
    let Imager { size, baseline_m, intrinsics, .. } = held.sensor;
    Ok(Stamped {
        world_s: held.world_s,
        sample: Calibration { width: size.x, height: size.y, baseline_m, intrinsics },
    })
}
