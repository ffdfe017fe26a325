//! A camera's detector, which turns radiance into counts, in the linear model of the EMVA 1288 standard.

use std::f64::consts::PI;

use perilune_core::{PrimRef, number_within};
use perilune_frames::{Diagnostic, random::Stream};
use serde::Serialize;

use crate::noise::seed_of;

/// The energy of a photon of 643 nm, the wavelength of the radiance layer.
const PHOTON_J: f64 = 6.626_070_15e-34 * 299_792_458.0 / 643e-9;
/// Above this many electrons a normal distribution stands in for Poisson's.
const FEW_ELECTRONS: f64 = 50.0;

/// The `perilune:detector:*` attributes of a `Camera` prim.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Detector {
    exposure_time_s: f64,
    f_number: f64,
    pixel_pitch_um: f64,
    bandwidth_nm: f64,
    quantum_efficiency: f64,
    read_noise_e: f64,
    full_well_e: f64,
    bits: u32,
    counts_per_electron: f64,
    #[serde(skip)]
    stream: Stream,
}

impl Detector {
    /// That of a camera's prim. With no prim, or no attributes, it suits sunlit soil.
    pub fn of(prim: Option<&PrimRef>) -> Result<Self, Diagnostic> {
        let usd = |name: &str, most: f64| {
            Ok::<_, Diagnostic>(
                prim.map(|it| number_within(it, name, 0.0..=most))
                    .transpose()?
                    .flatten()
                    .filter(|it| *it > 0.0),
            )
        };
        let own = |name: &str, least: f64, most: f64| {
            prim.map_or(Ok(None), |prim| {
                number_within(prim, &format!("perilune:detector:{name}"), least..=most)
            })
        };
        let (bits, full_well_e) =
            (own("bits", 1.0, 16.0)?.unwrap_or(12.0) as u32, own("fullWell", 1.0, 1e9)?.unwrap_or(20_000.0));
        Ok(Self {
            exposure_time_s: own("exposureTime", 0.0, 1e5)?.or(usd("exposure:time", 1e5)?).unwrap_or(0.002),
            f_number: own("fNumber", 0.5, 1e3)?.or(usd("fStop", 1e4)?).unwrap_or(8.0),
            pixel_pitch_um: own("pixelPitch", 0.1, 1e3)?.unwrap_or(5.5),
            bandwidth_nm: own("bandwidth", 0.1, 1e3)?.unwrap_or(100.0),
            quantum_efficiency: own("quantumEfficiency", 0.0, 1.0)?.unwrap_or(0.5),
            read_noise_e: own("readNoise", 0.0, 1e6)?.unwrap_or(10.0),
            counts_per_electron: own("gain", 0.0, 1e6)?.unwrap_or(1.0) * f64::from((1 << bits) - 1)
                / full_well_e,
            full_well_e,
            bits,
            stream: Stream::new(prim.map_or(Ok(0), seed_of)?, prim.map_or("", |prim| &prim.path)),
        })
    }

    /// Each pixel's count for its radiance in W/m²/sr/µm. Exposures with different numbers have different noise.
    pub fn expose(&self, radiances: &[f32], number: u64) -> Vec<u16> {
        // The camera equation on the axis: a pixel's irradiance is π L / 4N².
        let area_m2 = (self.pixel_pitch_um * 1e-6).powi(2);
        let energy_j =
            PI / (4.0 * self.f_number.powi(2)) * self.bandwidth_nm * 1e-3 * area_m2 * self.exposure_time_s;
        let (electrons, stream) = (self.quantum_efficiency * energy_j / PHOTON_J, self.stream.part(number));
        let count = |(radiance, pixel): (&f32, u64)| {
            let own = stream.part(pixel);
            let read = poisson(f64::from(*radiance) * electrons, own).min(self.full_well_e)
                + self.read_noise_e * own.normal(1);
            (read * self.counts_per_electron).round().min(f64::from((1 << self.bits) - 1)) as u16
        };
        radiances.iter().zip(0..).map(count).collect()
    }
}

/// A draw from Poisson's distribution, by inverting its cumulative sum.
fn poisson(mean: f64, stream: Stream) -> f64 {
    if mean > FEW_ELECTRONS {
        return (mean + mean.sqrt() * stream.normal(0)).round();
    }
    let (mut count, mut chance, mut left) = (0.0, (-mean).exp(), stream.uniform(0));
    while left > chance && chance > 0.0 {
        (count, left, chance) = (count + 1.0, left - chance, chance * mean / (count + 1.0));
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The photon transfer curve: in electrons, the variance is the mean plus the square of the read noise.
    #[test]
    fn counts_follow_the_camera_equation_and_the_photon_transfer_curve() -> Result<(), Diagnostic> {
        let usual = Detector { counts_per_electron: 1.0, bits: 16, ..Detector::of(None)? };
        // 0.5 x 0.002 s x π / 256 x 0.1 µm x (5.5 µm)² / 3.089e-19 J is 120.2 electrons for each unit.
        for (radiance, read_noise_e, mean_e) in [(20.0, 10.0, 2403.0), (0.05, 0.0, 6.01)] {
            let counts = Detector { read_noise_e, ..usual }.expose(&vec![radiance; 40_000], 0);
            let moment = |about: f64, power| {
                counts.iter().map(|it| (f64::from(*it) - about).powi(power)).sum::<f64>() / 4e4
            };
            assert!((moment(0.0, 1) / mean_e - 1.0).abs() < 0.01, "{}", moment(0.0, 1));
            assert!((moment(moment(0.0, 1), 2) / (mean_e + read_noise_e * read_noise_e) - 1.0).abs() < 0.03);
        }
        assert_eq!(
            Detector::of(None).map(|it| Detector { read_noise_e: 0.0, ..it })?.expose(&[0.0, 1e7], 0),
            [0, 4095]
        );
        Ok(())
    }
}
