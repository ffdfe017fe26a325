//! The heat balance of one lump: a blanket, a radiator and legs, between the Sun, the ground and space.

use glam::DVec3;
use perilune_survey::GroundHeat;
use perilune_terrain::heat::{EMISSIVITY, STEFAN_BOLTZMANN};

/// Louvres go from shut to open over this many kelvins.
const LOUVRE_RANGE_K: f64 = 10.0;
/// A step is cut into parts that each change the temperature by no more than about this.
const WIDEST_CHANGE_K: f64 = 2.0;
/// But no part is shorter than this share of the step, which bounds the work.
const LEAST_PART: f64 = 1e-3;

/// How a surface takes light, and how it takes and gives infrared.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub absorptivity: f64,
    pub emissivity: f64,
}

/// What a node is made of.
#[derive(Clone, Copy)]
pub(super) struct Lump {
    pub capacity_j_k: f64,
    /// The blanket's outside, which is taken for a sphere.
    pub area_m2: f64,
    pub finish: Finish,
    /// The effective emittance through the blanket.
    pub insulation: f64,
    /// To the ground's surface.
    pub conductance_w_k: f64,
    pub radiator: Radiator,
    /// What is released within it and needs no battery.
    pub dissipation_w: f64,
}

/// A flat plate at the lump's own temperature.
#[derive(Clone, Copy)]
pub(super) struct Radiator {
    pub area_m2: f64,
    pub finish: Finish,
    /// In the axes of the prim's rigid pose.
    pub normal: DVec3,
    /// Below this, louvres cover it as well as the blanket would.
    pub shut_below_k: Option<f64>,
}

/// What a lump's surroundings are to it. Each surface would settle where a black body emits its sink's flux.
#[derive(Clone, Copy)]
pub(super) struct Sinks {
    blanket_w_m2: f64,
    radiator_w_m2: f64,
    ground_k: f64,
}

/// The Sun and the ground at a lump. Directions are unit, in the prim's axes.
pub(super) struct Exposure {
    /// On a surface that faces the Sun, less what terrain and eclipses hide.
    pub sun_w_m2: f64,
    pub to_sun: DVec3,
    pub ground: GroundHeat,
    pub ground_normal: DVec3,
}

impl Sinks {
    pub fn mean(self, other: Self) -> Self {
        Self {
            blanket_w_m2: (self.blanket_w_m2 + other.blanket_w_m2) / 2.0,
            radiator_w_m2: (self.radiator_w_m2 + other.radiator_w_m2) / 2.0,
            ground_k: (self.ground_k + other.ground_k) / 2.0,
        }
    }
}

impl Lump {
    pub fn sinks(&self, exposure: &Exposure) -> Sinks {
        let GroundHeat { ground_k, reflected_w_m2, terrain_w_m2, .. } = exposure.ground;
        let infrared_w_m2 =
            EMISSIVITY * STEFAN_BOLTZMANN * ground_k.powi(4) + (1.0 - EMISSIVITY) * terrain_w_m2;
        // The ground is a plane that fills `ground_view`, and terrain stands in the rest.
        let sink_w_m2 = |finish: Finish, sun_share: f64, ground_view: f64| {
            let light_w_m2 = sun_share * exposure.sun_w_m2 + ground_view * reflected_w_m2;
            finish.absorptivity / finish.emissivity * light_w_m2
                + ground_view * infrared_w_m2
                + (1.0 - ground_view) * terrain_w_m2
        };
        let Radiator { finish, normal, .. } = self.radiator;
        let (sun_share, ground_view) =
            (normal.dot(exposure.to_sun).max(0.0), (1.0 - normal.dot(exposure.ground_normal)) / 2.0);
        Sinks {
            blanket_w_m2: sink_w_m2(self.finish, 0.25, 0.5),
            radiator_w_m2: sink_w_m2(finish, sun_share, ground_view),
            ground_k,
        }
    }

    /// The heat that it loses at a temperature.
    pub fn loss_w(&self, kelvin: f64, sinks: Sinks) -> f64 {
        let (black_w_m2, radiator) = (STEFAN_BOLTZMANN * kelvin.powi(4), &self.radiator);
        // The blanket's outside stores no heat, so the two emittances are in series.
        let through = self.insulation * self.finish.emissivity / (self.insulation + self.finish.emissivity);
        let open =
            radiator.shut_below_k.map_or(1.0, |shut_k| ((kelvin - shut_k) / LOUVRE_RANGE_K).clamp(0.0, 1.0));
        (self.area_m2 + (1.0 - open) * radiator.area_m2) * through * (black_w_m2 - sinks.blanket_w_m2)
            + open * radiator.area_m2 * radiator.finish.emissivity * (black_w_m2 - sinks.radiator_w_m2)
            + self.conductance_w_k * (kelvin - sinks.ground_k)
    }

    /// Its temperature after `span_s` in which `heating_w` comes from loads. Each part of the span is an
    /// exponential Euler step, which is exact for a loss that is linear and stable for any mass.
    pub fn after(&self, mut kelvin: f64, heating_w: f64, sinks: Sinks, span_s: f64) -> f64 {
        let mut left_s = span_s;
        while left_s > 0.0 {
            let net_w = heating_w + self.dissipation_w - self.loss_w(kelvin, sinks);
            let change_k = |step_s: f64| net_w * self.response_k_w(kelvin, sinks, step_s);
            let mut step_s = left_s;
            if change_k(step_s).abs() > WIDEST_CHANGE_K {
                step_s = (WIDEST_CHANGE_K * self.capacity_j_k / net_w.abs())
                    .clamp((LEAST_PART * span_s).min(left_s), left_s);
            }
            // A part that was lengthened must not overshoot, as the loss is far from linear over it.
            let widest_k = WIDEST_CHANGE_K.max(0.1 * kelvin);
            kelvin = (kelvin + change_k(step_s).clamp(-widest_k, widest_k)).max(0.0);
            left_s -= step_s;
        }
        kelvin
    }

    /// The heating that would bring it to `target_k` in `span_s`.
    pub fn heating_to_w(&self, target_k: f64, kelvin: f64, sinks: Sinks, span_s: f64) -> f64 {
        (target_k - kelvin) / self.response_k_w(kelvin, sinks, span_s) + self.loss_w(kelvin, sinks)
            - self.dissipation_w
    }

    /// How far a watt more warms it in `span_s`.
    fn response_k_w(&self, kelvin: f64, sinks: Sinks, span_s: f64) -> f64 {
        const PROBE_K: f64 = 0.01;
        let slope_w_k = (self.loss_w(kelvin + PROBE_K, sinks) - self.loss_w(kelvin, sinks)) / PROBE_K;
        let slope_w_k = slope_w_k.max(1e-12);
        -(-slope_w_k * span_s / self.capacity_j_k).exp_m1() / slope_w_k
    }
}
