//! A flat foot, which sinks as a plate does and leaves its print.

use glam::{DVec2, DVec3};

use super::{
    shear::Shear,
    spring::{SHEARING_DAMPING, SINKING_DAMPING, Spring, Surface, damping_n_s_m},
};
use crate::{screw::Screw, substeps::SUBSTEP_S};

/// A print springs back by this share of its depth once the load is off it.
const REBOUND: f64 = 0.125;
/// A pad is damped as if it were at least this deep, or it would overshoot in a soil that stiffens.
const DAMPED_DEPTH_M: f64 = 0.01;

/// One quarter of a pad's sole.
pub struct Pad {
    area_m2: f64,
    /// Of the whole pad, the narrower way.
    pub width_m: f64,
    /// The deepest that it has pressed the soil where it stands.
    print_m: f64,
    shear: Shear,
}

impl Pad {
    pub fn new(area_m2: f64, width_m: f64) -> Self {
        Self { area_m2, width_m, print_m: 0.0, shear: Shear::default() }
    }

    /// Adds the springs of a sole at this point and height, and gives its sinkage.
    pub(super) fn meet(
        &mut self,
        Surface { normal, soil, .. }: &Surface,
        (point_m, height_m): (DVec3, f64),
        (twist, mass_kg): (&Screw, f64),
        springs: &mut Vec<Spring>,
    ) -> f64 {
        self.print_m = self.print_m.max(-height_m);
        let lifted = (self.print_m + height_m) / (REBOUND * self.print_m);
        if height_m >= 0.0 || lifted >= 1.0 {
            self.shear = Shear::default();
            return -height_m;
        }
        let pressure_pa = soil.pressure_pa(self.width_m, self.print_m) * (1.0 - lifted);
        let depth_m = self.print_m.max(DAMPED_DEPTH_M);
        let stiffness_n_m = soil.exponent * self.area_m2 * soil.pressure_pa(self.width_m, depth_m) / depth_m;
        springs.push(Spring {
            gradient: Screw::push(*normal, point_m),
            force_n: pressure_pa * self.area_m2,
            rate: 0.0,
            damping_n_s_m: damping_n_s_m(stiffness_n_m, mass_kg, SINKING_DAMPING)
                + stiffness_n_m / REBOUND * SUBSTEP_S,
            bounds_n: [0.0, f64::INFINITY],
        });

        let along = DVec3::X.reject_from_normalized(*normal).normalize_or(DVec3::Z);
        let gradients = [along, normal.cross(along)].map(|direction| Screw::push(direction, point_m));
        self.shear.fit(soil.shear_modulus_m, 0.0);
        let (strength_n, shear_m) = (self.area_m2 * soil.strength_pa(pressure_pa), self.shear.displacement_m);
        let forces_n =
            shear_m.normalize_or_zero() * strength_n * (-shear_m.length() / soil.shear_modulus_m).exp_m1();
        let rates = shear_m * self.shear.yield_per_s(gradients.map(|gradient| gradient.dot(twist)).into());
        let damping_n_s_m = damping_n_s_m(strength_n / soil.shear_modulus_m, mass_kg, SHEARING_DAMPING);
        springs.extend([0, 1].map(|axis| Spring {
            gradient: gradients[axis],
            force_n: forces_n[axis],
            rate: rates[axis],
            damping_n_s_m,
            bounds_n: [-strength_n, strength_n],
        }));
        -height_m
    }

    /// Moves on by a substep, at these rates along its shear springs.
    pub(super) fn slide(&mut self, rates: [f64; 2]) {
        let sliding_mps = DVec2::from(rates);
        // Only a sole that the soil no longer holds leaves its print behind.
        if self.shear.yield_per_s(sliding_mps) > 0.0 {
            self.print_m /= 1.0 + sliding_mps.length() * SUBSTEP_S / self.width_m;
        }
        self.shear.slide(sliding_mps, 0.0);
    }

    pub(super) fn lift(&mut self) {
        *self = Self::new(self.area_m2, self.width_m);
    }
}
