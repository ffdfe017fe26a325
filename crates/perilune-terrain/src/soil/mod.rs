//! Soil as wheels and pads meet it: one law for physics, routes and the planner.
//!
//! A [`Soil`] bears pressure by Bekker's law, and shear by Janosi and Hanamoto's. [`WheelOnSoil`] adds
//! both up over a rigid wheel's rim, as Wong and Reece do. [`SteadyState`] solves that for a vehicle on
//! a slope, and [`Tracks`] keeps the ruts that wheels have left.
//!
//! ```
//! use perilune_terrain::soil::{LoadedWheel, Soil, SteadyState, Wheel};
//!
//! let wheels = [LoadedWheel::new(Wheel::new(0.25, 0.2), 45.0); 4];
//! let climbing = |slope_deg| SteadyState::on_slope(&wheels, &Soil::LUNAR, 1.62, slope_deg);
//! assert!(climbing(10.0).is_some_and(|state| state.slip < 0.3));
//! assert!(climbing(35.0).is_none());
//! ```

mod map;
mod steady;
mod tracks;
mod wheel;

pub use map::{Patch, SoilMap};
pub use steady::{LoadedWheel, MOST_SLIP, SteadyState};
pub use tracks::{Imprint, Rut, Tracks};
pub use wheel::{Wheel, WheelForces, WheelOnSoil, WheelState};

/// The mechanical properties of a soil. Start from a shipped one, and change what differs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Soil {
    /// Bekker's `n`: the pressure under a plate of width `b` at depth `z` is `(kc / b + kphi) zⁿ`.
    pub exponent: f64,
    /// Bekker's `kc`, in N/m^(n+1). Some fits make it negative, which limits them to wide wheels.
    pub cohesive_modulus: f64,
    /// Bekker's `kphi`, in N/m^(n+2).
    pub frictional_modulus: f64,
    /// The shear strength under no pressure.
    pub cohesion_pa: f64,
    /// The angle whose tangent is the shear strength that each pascal of pressure adds.
    pub friction_angle_deg: f64,
    /// Janosi's `K`: the shear displacement that calls up 63% of the strength.
    pub shear_modulus_m: f64,
    /// The bulk density, which gives bulldozed soil its weight.
    pub density_kg_m3: f64,
    /// How many times greater both of Bekker's moduli are in a wheel's rut.
    pub rut_stiffening: f64,
    /// How many times greater the cohesion is in a wheel's rut, and smaller the shear modulus.
    pub rut_strengthening: f64,
}

impl Soil {
    /// The Moon's regolith: the Apollo rover's design values, from table 9.14 of the *Lunar Sourcebook*.
    pub const LUNAR: Self = Self {
        exponent: 1.0,
        cohesive_modulus: 1400.0,
        frictional_modulus: 820_000.0,
        cohesion_pa: 170.0,
        friction_angle_deg: 35.0,
        shear_modulus_m: 0.018,
        density_kg_m3: 1500.0,
        rut_stiffening: 2.0,
        rut_strengthening: 1.2,
    };

    /// NASA Glenn's simulant GRC-1, as the University of Wisconsin fitted it for Chrono.
    pub const GRC_1: Self = Self {
        exponent: 1.27,
        cohesive_modulus: -202_000.0,
        frictional_modulus: 2_990_000.0,
        cohesion_pa: 1587.0,
        friction_angle_deg: 21.0,
        shear_modulus_m: 0.0184,
        density_kg_m3: 1710.0,
        ..Self::LUNAR
    };

    /// NASA Glenn's simulant GRC-3, as the University of Wisconsin fitted it for Chrono.
    pub const GRC_3: Self = Self {
        exponent: 1.29,
        cohesive_modulus: -155_000.0,
        frictional_modulus: 3_660_000.0,
        cohesion_pa: 2044.0,
        friction_angle_deg: 25.0,
        shear_modulus_m: 0.0114,
        density_kg_m3: 1730.0,
        ..Self::LUNAR
    };

    /// The shipped soils, by the names that scenes give them.
    pub const NAMED: [(&'static str, Self); 3] =
        [("lunar", Self::LUNAR), ("grc-1", Self::GRC_1), ("grc-3", Self::GRC_3)];

    /// Bekker's `kc / b + kphi` for a plate or a wheel of this width. The law needs it to be positive.
    pub fn modulus(&self, width_m: f64) -> f64 {
        self.cohesive_modulus / width_m + self.frictional_modulus
    }

    /// The pressure under a plate of this width, or diameter, that has sunk this far.
    pub fn pressure_pa(&self, width_m: f64, sinkage_m: f64) -> f64 {
        self.modulus(width_m) * power(sinkage_m.max(0.0), self.exponent)
    }

    /// The greatest shear stress that the soil bears under a pressure, by Mohr and Coulomb's criterion.
    pub fn strength_pa(&self, pressure_pa: f64) -> f64 {
        self.cohesion_pa + pressure_pa * self.friction_angle_deg.to_radians().tan()
    }

    /// The soil under a wheel of which this share of the width, from 0 to 1, runs in an earlier rut.
    pub fn in_rut(&self, share: f64) -> Self {
        let [stiffer, stronger] =
            [self.rut_stiffening, self.rut_strengthening].map(|whole| 1.0 + share * (whole - 1.0));
        Self {
            cohesive_modulus: self.cohesive_modulus * stiffer,
            frictional_modulus: self.frictional_modulus * stiffer,
            cohesion_pa: self.cohesion_pa * stronger,
            shear_modulus_m: self.shear_modulus_m / stronger,
            ..*self
        }
    }

    /// The soil that lies `share` of the way from this one to another.
    fn blend(&self, other: &Self, share: f64) -> Self {
        let mix = |field: fn(&Self) -> f64| field(self) + share * (field(other) - field(self));
        Self {
            exponent: mix(|soil| soil.exponent),
            cohesive_modulus: mix(|soil| soil.cohesive_modulus),
            frictional_modulus: mix(|soil| soil.frictional_modulus),
            cohesion_pa: mix(|soil| soil.cohesion_pa),
            friction_angle_deg: mix(|soil| soil.friction_angle_deg),
            shear_modulus_m: mix(|soil| soil.shear_modulus_m),
            density_kg_m3: mix(|soil| soil.density_kg_m3),
            rut_stiffening: mix(|soil| soil.rut_stiffening),
            rut_strengthening: mix(|soil| soil.rut_strengthening),
        }
    }
}

/// The Moon's exponent is 1, and `powf` would be a fifth of the law's cost.
fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 1.0 { base } else { base.powf(exponent) }
}
