//! The one model of a sensor's errors.

use glam::DVec3;
use perilune_core::{PrimRef, number_within};
use perilune_frames::{Diagnostic, random::Stream};

const SEED: &str = "perilune:sensor:seed";
/// Past this an error's size was mistyped.
const LARGEST: f64 = 1e9;

/// A reading is the truth, plus a constant bias, a random walk and white noise, then rounded and clipped.
#[derive(Clone, Copy)]
pub struct Noise {
    stream: Stream,
    /// The standard deviations of a sample's white noise, of each axis's bias, and of the walk's step.
    pub white: f64,
    bias: f64,
    step: f64,
    resolution: f64,
    saturation: f64,
}

/// The `perilune:sensor:seed` on a prim or nearest above it.
pub(crate) fn seed_of(prim: &PrimRef) -> Result<u64, Diagnostic> {
    let mut seeds =
        prim.scene.ancestry(prim.id).filter_map(|id| prim.scene.prim(id).number(SEED).transpose());
    Ok(seeds.next().transpose()?.unwrap_or(0.0) as i64 as u64)
}

impl Noise {
    /// Reads the attributes that start with `prefix`, such as `perilune:lidar:` or `perilune:imu:gyro`.
    pub fn read(prim: &PrimRef, prefix: &str, rate_hz: f64) -> Result<Self, Diagnostic> {
        let amount = |word: &str| {
            let word = if prefix.ends_with(':') { word.to_lowercase() } else { word.to_owned() };
            Ok::<_, Diagnostic>(
                number_within(prim, &format!("{prefix}{word}"), 0.0..=LARGEST)?.unwrap_or(0.0),
            )
        };
        Ok(Self {
            stream: Stream::new(seed_of(prim)?, &format!("{}.{prefix}", prim.path)),
            white: amount("Noise")?,
            bias: amount("Bias")?,
            step: amount("Drift")? / rate_hz.sqrt(),
            resolution: amount("Resolution")?,
            saturation: Some(amount("Saturation")?).filter(|most| *most > 0.0).unwrap_or(f64::INFINITY),
        })
    }

    /// The bias and the drift that an axis has at a sample.
    pub fn offset(&self, axis: u64, count: u64) -> f64 {
        let stream = self.stream.part(axis);
        let bias = if self.bias > 0.0 { self.bias * stream.normal(0) } else { 0.0 };
        if self.step > 0.0 { bias + self.step * stream.part(1).walk(count) } else { bias }
    }

    /// An element's white noise, in deviations.
    pub fn draw(&self, element: u64, count: u64) -> f64 {
        self.stream.part(element).part(2).normal(count)
    }

    /// The reading of one of a sample's many elements, such as a ray, whose white noise has this deviation.
    pub fn finish(&self, value: f64, deviation: f64, element: u64, count: u64) -> f64 {
        let value = if deviation > 0.0 { value + deviation * self.draw(element, count) } else { value };
        let value =
            if self.resolution > 0.0 { (value / self.resolution).round() * self.resolution } else { value };
        value.clamp(-self.saturation, self.saturation)
    }

    pub fn apply(&self, value: f64, axis: u64, count: u64) -> f64 {
        self.finish(value + self.offset(axis, count), self.white, axis, count)
    }

    pub fn apply_to_vector(&self, vector: DVec3, count: u64) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.apply(vector[axis], axis as u64, count)))
    }

    /// The variance of a sample's white noise and rounding.
    pub fn variance(&self) -> f64 {
        self.white * self.white + self.resolution * self.resolution / 12.0
    }
}
