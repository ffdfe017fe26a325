//! Heat in the ground: conduction through layered regolith, by the model of Hayne et al. 2017,
//! "Global regolith thermophysical properties of the Moon from the Diviner Lunar Radiometer Experiment".
//!
//! Density and conductivity rise with depth, and conductivity and specific heat with temperature. This
//! module knows nothing of the sky: [`Columns`] are told what their surfaces absorb.

mod columns;

pub use columns::Columns;

/// The Stefan-Boltzmann constant, in W/m²/K⁴.
pub const STEFAN_BOLTZMANN: f64 = 5.670_374_419e-8;
/// The regolith's emissivity in the infrared.
pub const EMISSIVITY: f64 = 0.95;
/// The heat that rises from the Moon's interior.
pub const GEOTHERMAL_W_M2: f64 = 0.018;

/// The share of a beam that the ground reflects, which grows as the beam comes in more obliquely.
#[inline(always)]
pub fn albedo(normal_albedo: f32, incidence_rad: f32) -> f32 {
    let of_right_angle = incidence_rad * std::f32::consts::FRAC_2_PI;
    let squared = of_right_angle * of_right_angle;
    let fourth = squared * squared;
    // 0.06 (i / 45°)³ + 0.25 (i / 90°)⁸
    crate::simd::lower(1.0, normal_albedo + 0.48 * squared * of_right_angle + 0.25 * fourth * fourth)
}
