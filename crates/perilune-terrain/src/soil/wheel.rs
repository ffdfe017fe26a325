//! The forces on a rigid wheel in soil, after J. Y. Wong and A. R. Reece, *Prediction of rigid wheel
//! performance based on the analysis of soil-wheel stresses* (Journal of Terramechanics 4, 1967).
//!
//! Angles count forward from the bottom of the wheel, and the rim meets the soil at the entry angle.
//! Ahead of its peak the pressure is a plate's at the same depth, and behind the peak that profile is
//! stretched over the rest of the arc. The shear stress grows with how far the rim has slid over the soil
//! since it entered. Both are integrated over the arc by Gauss and Legendre's rule.

use std::f64::consts::TAU;

use super::{Soil, power};

/// The pressure peaks at this share of the entry angle, and further forward by this much for each unit of slip.
const PEAK: [f64; 2] = [0.4, 0.15];
/// The share of Rankine's passive pressure that a grouser's face bears, and by how much that grows with the
/// square of the slip. Both are fitted to NASA Glenn's slope tests, and so is the four times quicker rise of
/// that pressure than of the shear stress.
const GROUSER_GRIP: [f64; 2] = [0.13, 0.8];
/// Grousers that are closer together than twice their height share one wedge of soil.
const DENSEST_GROUSERS: f64 = 0.5;
/// A slipping wheel carries off a layer of this share of its grousers' height, and this share of its radius.
const DUG_LAYER: [f64; 2] = [0.25, 0.0125];
/// A wheel digs no deeper than this share of its radius, as the pit's walls fall back in.
const DEEPEST_PIT: f64 = 0.5;
/// The nodes and weights of four-point Gauss-Legendre quadrature on 0 to 1.
const GAUSS: [(f64, f64); 4] = [
    (0.069_431_844_202_973_71, 0.173_927_422_568_726_93),
    (0.330_009_478_207_571_87, 0.326_072_577_431_273_07),
    (0.669_990_521_792_428_1, 0.326_072_577_431_273_07),
    (0.930_568_155_797_026_3, 0.173_927_422_568_726_93),
];

/// A rigid cylindrical wheel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// The radius to the tips of the grousers.
    pub radius_m: f64,
    /// The width of the tread.
    pub width_m: f64,
    /// How many grousers it has: the ridges across its tread.
    pub grousers: u32,
    /// How far they stand out.
    pub grouser_height_m: f64,
}

impl Wheel {
    /// A smooth wheel.
    pub fn new(radius_m: f64, width_m: f64) -> Self {
        Self { radius_m, width_m, grousers: 0, grouser_height_m: 0.0 }
    }

    /// The same wheel with grousers, which its radius already includes.
    pub fn with_grousers(self, grousers: u32, grouser_height_m: f64) -> Self {
        Self { grousers, grouser_height_m: if grousers > 0 { grouser_height_m } else { 0.0 }, ..self }
    }

    /// How deep a pit the wheel settles into when its rim slides this many metres for each metre that it
    /// advances. The pit adds to the sinkage that the load gives.
    pub fn dug_depth_m(&self, slid_per_metre: f64) -> f64 {
        (self.dug_layer_m() * slid_per_metre).clamp(0.0, self.deepest_pit_m())
    }

    /// The thickness of soil that the rim carries away as it slides.
    #[doc(hidden)]
    pub fn dug_layer_m(&self) -> f64 {
        DUG_LAYER[0] * self.grouser_height_m + DUG_LAYER[1] * self.radius_m
    }

    /// The deepest that the wheel can dig.
    #[doc(hidden)]
    pub fn deepest_pit_m(&self) -> f64 {
        DEEPEST_PIT * self.radius_m
    }
}

/// How a wheel stands and slides in the soil.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// How far its lowest point is beneath the surface.
    pub sinkage_m: f64,
    /// How much faster the rim moves forward than the hub, over the rim's speed: `1 - v / (r ω)` when
    /// rolling forward. It is negative in a skid.
    pub slip: f64,
    /// How fast the hub moves sideways, over the rim's speed.
    pub side_slip: f64,
    /// Which side of the wheel presses on the soil: 1 for the front, -1 for the back, and between for a
    /// wheel that has not yet rolled far either way.
    pub direction: f64,
}

impl WheelState {
    /// A wheel that rolls forward.
    pub fn new(sinkage_m: f64, slip: f64, side_slip: f64) -> Self {
        Self { sinkage_m, slip, side_slip, direction: 1.0 }
    }
}

/// What the soil does to a wheel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WheelForces {
    /// Upward, square to the surface.
    pub load_n: f64,
    /// Forward, from the shear on the rim.
    pub thrust_n: f64,
    /// Against the travel, from pressing a rut and, in a skid, from bulldozing. It is never negative.
    pub resistance_n: f64,
    /// Against the side slip, from the shear on the rim and from bulldozing with the wheel's side.
    pub side_n: f64,
    /// What the axle must give to keep the wheel turning forward.
    pub torque_nm: f64,
    /// The greatest force that the soil could give along the rim, and across it.
    pub strength_n: [f64; 2],
    /// How quickly those two forces first rise with the distance slid.
    pub stiffness_n_m: [f64; 2],
    /// The length of the rut's floor that the wheel touches.
    pub contact_length_m: f64,
}

impl WheelForces {
    /// The drawbar pull: the force that is left for climbing and towing, when rolling forward.
    pub fn pull_n(&self) -> f64 {
        self.thrust_n - self.resistance_n
    }
}

/// One wheel in one soil, with all that does not depend on its motion worked out.
#[derive(Clone, Copy, Debug)]
pub struct WheelOnSoil {
    wheel: Wheel,
    modulus: f64,
    exponent: f64,
    shear_modulus_m: f64,
    /// The shear strength of the soil, and that which grousers add: under no pressure, and for each pascal.
    strength: [[f64; 2]; 2],
    /// Rankine's passive pressure on a wall: at the surface, and for each metre of depth.
    passive_pressure: [f64; 2],
}

impl WheelOnSoil {
    /// The law for this wheel and soil, under this gravity.
    pub fn new(wheel: Wheel, soil: &Soil, gravity_mps2: f64) -> Self {
        let friction = soil.friction_angle_deg.to_radians().tan();
        // This is tan(45° + φ/2), whose square is Rankine's passive coefficient.
        let wedge = friction + (1.0 + friction * friction).sqrt();
        let (surface_pa, passive) = (2.0 * soil.cohesion_pa * wedge, wedge * wedge);
        let faces = f64::from(wheel.grousers) * wheel.grouser_height_m / (TAU * wheel.radius_m);
        let grip = GROUSER_GRIP[0] * faces.min(DENSEST_GROUSERS);
        Self {
            wheel,
            modulus: soil.modulus(wheel.width_m),
            exponent: soil.exponent,
            shear_modulus_m: soil.shear_modulus_m,
            strength: [[soil.cohesion_pa, friction], [grip * surface_pa, grip * passive]],
            passive_pressure: [surface_pa, passive * soil.density_kg_m3 * gravity_mps2],
        }
    }

    /// The forces on the wheel. They are all zero if it is above the surface, and grow no further once
    /// it has sunk to its axle.
    pub fn forces(&self, state: WheelState) -> WheelForces {
        let Wheel { radius_m, width_m, .. } = self.wheel;
        let WheelState { slip, side_slip, direction, .. } = state;
        let sinkage_m = state.sinkage_m.min(radius_m);
        if sinkage_m <= 0.0 {
            return WheelForces::default();
        }
        let cos_entry = 1.0 - sinkage_m / radius_m;
        let (entry, sin_entry) = (cos_entry.acos(), (1.0 - cos_entry * cos_entry).sqrt());
        let peak = entry * (PEAK[0] + PEAK[1] * (slip * direction).clamp(-1.0, 1.0));
        let churning = 1.0 + GROUSER_GRIP[1] * (slip * slip).min(1.0);
        let (mut sum, mut strengths_n) = (WheelForces::default(), [0.0; 2]);
        for (share, weight) in GAUSS {
            let ahead = Angle::new(peak + share * (entry - peak));
            let depth_m = (radius_m * (ahead.cos - cos_entry)).max(0.0);
            let pressure_pa = self.modulus * power(depth_m, self.exponent);
            let [soil_pa, grouser_pa] = self.strength.map(|[base, gain]| base + gain * pressure_pa);
            let grouser_pa = grouser_pa * churning;
            for (angle, arc) in [(ahead, entry - peak), (Angle::new(peak * (1.0 - share)), peak)] {
                let area_m2 = weight * arc * radius_m * width_m;
                let (turned, advanced) = (entry - angle.radians, sin_entry - angle.sin);
                let along_m = radius_m * (direction * (turned - advanced) + slip * advanced);
                let across_m = radius_m * side_slip * turned;
                let slid_m = (along_m * along_m + across_m * across_m).sqrt().max(1e-12);
                let unused = (-slid_m / self.shear_modulus_m).exp();
                let soil_n_m = area_m2 * soil_pa * (1.0 - unused) / slid_m;
                let shear_n = along_m * (soil_n_m + area_m2 * grouser_pa * (1.0 - unused.powi(4)) / slid_m);
                sum.load_n += area_m2 * pressure_pa * angle.cos + shear_n * direction * angle.sin;
                sum.thrust_n += shear_n * angle.cos;
                sum.resistance_n += area_m2 * pressure_pa * angle.sin;
                sum.side_n += across_m * soil_n_m;
                sum.torque_nm += shear_n * radius_m;
                strengths_n = [strengths_n[0] + area_m2 * soil_pa, strengths_n[1] + area_m2 * grouser_pa];
            }
        }

        // A bow wave forms ahead of a skidding wheel, and beside one that slides sideways.
        let ([surface_pa, pa_per_m], contact_length_m) = (self.passive_pressure, radius_m * sin_entry);
        let bow_n = width_m * sinkage_m * (surface_pa + pa_per_m * sinkage_m / 2.0);
        let buried_side_m2 = radius_m * radius_m * (entry - sin_entry * cos_entry);
        let wall_n = buried_side_m2 * (surface_pa + pa_per_m * 0.4 * sinkage_m);
        let pushed = (side_slip * contact_length_m / (2.0 * self.shear_modulus_m)).abs();
        let [soil_n, grouser_n] = strengths_n;
        WheelForces {
            resistance_n: sum.resistance_n + bow_n * (-slip * direction).clamp(0.0, 1.0),
            side_n: sum.side_n + wall_n * (1.0 - (-pushed).exp()).copysign(side_slip),
            strength_n: [soil_n + grouser_n, soil_n + wall_n],
            stiffness_n_m: [soil_n + 4.0 * grouser_n, soil_n + wall_n].map(|n| n / self.shear_modulus_m),
            contact_length_m,
            ..sum
        }
    }

    /// The sinkage at which the wheel bears this load as it rolls with this slip, unless it would sink to
    /// its axle.
    pub fn sinkage_m(&self, load_n: f64, slip: f64) -> Option<f64> {
        let (radius_m, mut sinkage_m) = (self.wheel.radius_m, 0.1 * self.wheel.radius_m);
        // The load is close to a power of the sinkage, so this fixed point is close to Newton's step.
        for _ in 0..40 {
            let lacking = load_n / self.forces(WheelState::new(sinkage_m, slip, 0.0)).load_n.max(1e-12);
            if lacking > 1.0 && sinkage_m == radius_m {
                return None;
            }
            sinkage_m =
                (sinkage_m * lacking.clamp(0.01, 100.0).powf(self.load_exponent().recip())).min(radius_m);
            if (lacking - 1.0).abs() < 1e-7 {
                break;
            }
        }
        Some(sinkage_m)
    }

    /// The power of the sinkage that the load goes as, for a wheel that has not sunk far.
    #[doc(hidden)]
    pub fn load_exponent(&self) -> f64 {
        self.exponent + 0.5
    }
}

/// An angle of at most a quarter turn, with its sine and cosine.
#[derive(Clone, Copy)]
struct Angle {
    radians: f64,
    sin: f64,
    cos: f64,
}

impl Angle {
    /// Taylor's series are good to 5e-7 this far, and cost a fifth of what `sin_cos` does.
    fn new(radians: f64) -> Self {
        let square = radians * radians;
        let series =
            |divisors: [f64; 5]| divisors.iter().fold(1.0, |sum, each| 1.0 - sum * square * each.recip());
        Self {
            radians,
            sin: radians * series([110.0, 72.0, 42.0, 20.0, 6.0]),
            cos: series([90.0, 56.0, 30.0, 12.0, 2.0]),
        }
    }
}
