//! How far a footing has sheared the soil beneath it.

use glam::DVec2;

use crate::substeps::SUBSTEP_S;

/// After this many shear moduli the soil has given 95% of its strength, and further sliding stores nothing.
const YIELD: f64 = 3.0;

/// The mean shear displacement under a footing, along it and across it.
#[derive(Clone, Copy, Default)]
pub(super) struct Shear {
    pub displacement_m: DVec2,
    modulus_m: f64,
    most_m: f64,
}

impl Shear {
    /// Readies it for a substep in soil of this shear modulus, where rolling keeps up to `rolling_m`.
    pub fn fit(&mut self, modulus_m: f64, rolling_m: f64) {
        (self.modulus_m, self.most_m) = (modulus_m, rolling_m.max(YIELD * modulus_m));
    }

    /// The share of the displacement that yielding takes away in a second, at this sliding velocity.
    pub fn yield_per_s(&self, sliding_mps: DVec2) -> f64 {
        let squared_m2 = self.displacement_m.length_squared();
        let is_yielding = squared_m2 > 0.998 * self.most_m * self.most_m;
        if is_yielding { sliding_mps.dot(self.displacement_m).max(0.0) / squared_m2 } else { 0.0 }
    }

    /// Slides for a substep, while rolling brings in this share of fresh soil each second.
    pub fn slide(&mut self, sliding_mps: DVec2, renewal_per_s: f64) {
        let mut step_m = sliding_mps * SUBSTEP_S;
        if step_m.dot(self.displacement_m) < 0.0 {
            // Soil unloads as stiffly as it first loaded, and not back along the flat top of its curve.
            let (direction, length_m) = self.displacement_m.normalize_and_length();
            let back_m = -step_m.dot(direction) * (length_m / self.modulus_m).min(YIELD).exp_m1();
            step_m -= direction * back_m.min(length_m);
        }
        let displacement_m = (self.displacement_m + step_m) / (1.0 + renewal_per_s * SUBSTEP_S);
        self.displacement_m = displacement_m.clamp_length_max(self.most_m);
    }
}
