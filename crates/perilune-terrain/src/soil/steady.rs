//! A vehicle that drives straight up or down a slope at a steady speed.

use super::{Soil, Wheel, WheelOnSoil, WheelState};

/// A vehicle whose wheels slip more than this is digging in, and counts as stuck.
pub const MOST_SLIP: f64 = 0.9;
/// One whose hubs go over twice as fast as its rims is sliding away.
const MOST_SKID: f64 = -1.0;
const BISECTIONS: usize = 24;

/// A wheel, and the share of its vehicle that it carries.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LoadedWheel {
    /// Its size and its grousers.
    pub wheel: Wheel,
    /// The mass that it carries, with its own.
    pub mass_kg: f64,
    /// The share of its width, from 0 to 1, that runs in the rut of a wheel ahead.
    pub rut_share: f64,
}

impl LoadedWheel {
    /// A wheel that carries this mass over fresh soil.
    pub fn new(wheel: Wheel, mass_kg: f64) -> Self {
        Self { wheel, mass_kg, rut_share: 0.0 }
    }
}

/// How a vehicle goes along a slope with all its rims at one speed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SteadyState {
    /// One less the vehicle's speed over its rims'. It is negative where the wheels hold it back.
    pub slip: f64,
    /// How deep the deepest wheel runs, with what its slip digs away.
    pub sinkage_m: f64,
    /// The greatest torque that any axle gives or holds.
    pub torque_nm: f64,
    /// The work that the axles do for each metre along the slope. Braking gives none back.
    pub shaft_j_per_m: f64,
}

impl SteadyState {
    /// The state in which these wheels climb a slope, or descend a negative one. There is none if they would
    /// slip more than [`MOST_SLIP`], slide away, or sink to their axles. It takes about 50 µs a wheel.
    pub fn on_slope(wheels: &[LoadedWheel], soil: &Soil, gravity_mps2: f64, slope_deg: f64) -> Option<Self> {
        let (sin, cos) = slope_deg.to_radians().sin_cos();
        let law = |loaded: &LoadedWheel| {
            WheelOnSoil::new(loaded.wheel, &soil.in_rut(loaded.rut_share), gravity_mps2)
        };
        let laws: Vec<_> = wheels.iter().map(law).collect();
        // The state at a slip, and the pull that is to spare there.
        let attempt = |slip: f64| {
            let (mut state, mut spare_n) = (Self { slip, ..Self::default() }, 0.0);
            for (LoadedWheel { wheel, mass_kg, .. }, law) in wheels.iter().zip(&laws) {
                let sinkage_m = law.sinkage_m(mass_kg * gravity_mps2 * cos, slip)?;
                let forces = law.forces(WheelState::new(sinkage_m, slip, 0.0));
                spare_n += forces.pull_n() - mass_kg * gravity_mps2 * sin;
                state.sinkage_m = state.sinkage_m.max(sinkage_m + wheel.dug_depth_m(slip / (1.0 - slip)));
                state.torque_nm = state.torque_nm.max(forces.torque_nm.abs());
                state.shaft_j_per_m += forces.torque_nm.max(0.0) / (wheel.radius_m * (1.0 - slip));
            }
            Some((state, spare_n))
        };
        let (mut least, mut most) = (MOST_SKID, MOST_SLIP);
        if attempt(least)?.1 > 0.0 || attempt(most)?.1 <= 0.0 {
            return None;
        }
        for _ in 0..BISECTIONS {
            let middle = least.midpoint(most);
            *(if attempt(middle)?.1 < 0.0 { &mut least } else { &mut most }) = middle;
        }
        attempt(least.midpoint(most)).map(|(state, _)| state)
    }
}
