//! Columns of regolith, stepped side by side so that each fills one lane of a vector.
//!
//! A step is backward Euler on finite volumes, with the properties of the step's start. The Thomas
//! algorithm eliminates the layers from the bottom up, which leaves one quartic for the surface. Newton's
//! method solves that, so a step of any length is stable, even from night into full Sun.

use std::sync::LazyLock;

use super::{EMISSIVITY, GEOTHERMAL_W_M2, STEFAN_BOLTZMANN};
use crate::simd::{higher, lower};

/// The nodes of a column. The first is the surface, and the last lies below the reach of the seasons.
const NODES: usize = 16;
const FIRST_SPACING_M: f64 = 0.003;
const SPACING_GROWTH: f64 = 1.38;
/// The depth over which the loose top gives way to packed ground: Hayne's H, which is from 0.06 to 0.07 m.
const SCALE_HEIGHT_M: f64 = 0.067;
/// Radiation across pores multiplies conductivity by 1 + 2.7 (T / 350)³, which is 1 + 4 `PORES` T³.
const PORES: f32 = 2.7 / (4.0 * 350.0 * 350.0 * 350.0);
const EMISSION: f32 = (EMISSIVITY * STEFAN_BOLTZMANN) as f32;
/// The fit of specific heat holds down to here.
const COLDEST_K: f32 = 10.0;
/// How often a cycle is run before the deep layers are taken to have settled.
const CYCLES: usize = 3;

struct Layers {
    /// The mass that each node stands for.
    mass_kg_m2: [f32; NODES],
    /// From each node to the one above it, through the grains' contacts alone.
    conductance_w_m2_k: [f32; NODES],
}

static LAYERS: LazyLock<Layers> = LazyLock::new(|| {
    let depth_m =
        |node: usize| FIRST_SPACING_M * (SPACING_GROWTH.powi(node as i32) - 1.0) / (SPACING_GROWTH - 1.0);
    let looseness = |z_m: f64| (-z_m / SCALE_HEIGHT_M).exp();
    // The integrals over depth of density, 1800 - 700 exp(-z / H), and of 1 / (3.4e-3 - 2.66e-3 exp(-z / H)).
    let mass = |z_m: f64| 1800.0 * z_m + 700.0 * SCALE_HEIGHT_M * looseness(z_m);
    let resistance = |z_m: f64| (z_m + SCALE_HEIGHT_M * (3.4e-3 - 2.66e-3 * looseness(z_m)).ln()) / 3.4e-3;
    let top_m = |node: usize| (depth_m(node.saturating_sub(1)) + depth_m(node)) / 2.0;
    Layers {
        mass_kg_m2: std::array::from_fn(|node| (mass(top_m(node + 1)) - mass(top_m(node))) as f32),
        conductance_w_m2_k: std::array::from_fn(|node| match node {
            0 => 0.0,
            _ => (resistance(depth_m(node)) - resistance(depth_m(node - 1))).recip() as f32,
        }),
    }
});

/// The temperatures in `N` columns of regolith. No column affects another.
#[derive(Clone, Copy, Debug)]
pub struct Columns<const N: usize> {
    kelvin: [[f32; N]; NODES],
}

impl<const N: usize> Columns<N> {
    /// Columns that have absorbed this cycle of fluxes for ever, as they are at its end. The fluxes are
    /// `step_s` apart, and there is at least one.
    ///
    /// Deep layers would take decades to settle. But in a repeating cycle the mean flux at every depth is
    /// the geothermal one, which fixes the mean of Kirchhoff's transform of the temperature there. So after
    /// each pass every layer is moved to that mean.
    #[inline(always)]
    pub fn settled(cycle_w_m2: &[[f32; N]], step_s: f32) -> Self {
        let share = 1.0 / cycle_w_m2.len() as f32;
        let mut columns = Self { kelvin: [first_guess_k(cycle_w_m2); NODES] };
        for _ in 0..CYCLES {
            let mut means = [[0.0; N]; NODES];
            for absorbed_w_m2 in cycle_w_m2 {
                columns.step(absorbed_w_m2, step_s);
                for (means, kelvin) in means.iter_mut().zip(&columns.kelvin) {
                    for lane in 0..N {
                        means[lane] += share * kirchhoff(kelvin[lane]);
                    }
                }
            }
            let mut rise = 0.0;
            for node in 1..NODES {
                rise += GEOTHERMAL_W_M2 as f32 / LAYERS.conductance_w_m2_k[node];
                for (lane, kelvin) in columns.kelvin[node].iter_mut().enumerate() {
                    *kelvin = from_kirchhoff(kirchhoff(*kelvin) + means[0][lane] + rise - means[node][lane]);
                }
            }
        }
        columns
    }

    /// The temperature of each column's surface.
    #[inline(always)]
    pub fn surface_k(&self) -> &[f32; N] {
        &self.kelvin[0]
    }

    /// Goes on by `step_s`, which is positive, to a time when the surfaces absorb these fluxes. It is
    /// many times quicker within [`vectorised`](crate::simd::vectorised), which has fused multiply-adds.
    #[inline(always)]
    pub fn step(&mut self, absorbed_w_m2: &[f32; N], step_s: f32) {
        let layers = &*LAYERS;
        // The flux that rises into a node is `rising - uptake * its change`. Until the last loop, each node
        // holds its next temperature less a share of the next temperature of the node above.
        let (mut rising, mut uptake) = ([GEOTHERMAL_W_M2 as f32; N], [0.0; N]);
        let mut shares = [[0.0; N]; NODES];
        for node in (1..NODES).rev() {
            let (mass_rate, contacts) = (layers.mass_kg_m2[node] / step_s, layers.conductance_w_m2_k[node]);
            for lane in 0..N {
                let (above, here) = (self.kelvin[node - 1][lane], self.kelvin[node][lane]);
                // The mean of the conductivity over the temperatures between the two nodes.
                let cubes = (above + here) * above.mul_add(above, here * here);
                let conductance = cubes.mul_add(contacts * PORES, contacts);
                let (flux, held) =
                    (conductance * (here - above), mass_rate.mul_add(specific_heat(here), uptake[lane]));
                let inverse = 1.0 / (held + conductance);
                let (offset, share) = ((rising[lane] - flux) * inverse, conductance * inverse);
                (rising[lane], uptake[lane]) = (conductance.mul_add(offset, flux), held * share);
                (self.kelvin[node][lane], shares[node][lane]) = (here + share.mul_add(-above, offset), share);
            }
        }
        let mass_rate = layers.mass_kg_m2[0] / step_s;
        for lane in 0..N {
            let before = self.kelvin[0][lane];
            let held = mass_rate.mul_add(specific_heat(before), uptake[lane]);
            self.kelvin[0][lane] = balance_k(held, absorbed_w_m2[lane] + rising[lane] + held * before);
        }
        for (node, shares) in shares.iter().enumerate().skip(1) {
            for (lane, share) in shares.iter().enumerate() {
                self.kelvin[node][lane] = share.mul_add(self.kelvin[node - 1][lane], self.kelvin[node][lane]);
            }
        }
    }
}

/// In J/kg/K.
#[inline(always)]
fn specific_heat(kelvin: f32) -> f32 {
    let t = higher(COLDEST_K, kelvin);
    t.mul_add(8.9093e-9, -1.234e-5).mul_add(t, 2.3616e-3).mul_add(t, 2.7431).mul_add(t, -3.6125)
}

/// The integral of the conductivity's factor for temperature. Flux is linear in its gradient.
#[inline(always)]
fn kirchhoff(kelvin: f32) -> f32 {
    kelvin + PORES * (kelvin * kelvin) * (kelvin * kelvin)
}

#[inline(always)]
fn from_kirchhoff(transformed: f32) -> f32 {
    balance_k(EMISSION / PORES, higher(COLDEST_K, transformed) * (EMISSION / PORES))
}

/// The temperature at which emission and `held` times the temperature add up to `supply`.
#[inline(always)]
fn balance_k(held: f32, supply: f32) -> f32 {
    // Either term alone gives a bound within 40% above the root, and Newton's method falls from there.
    let mut kelvin = lower((supply * (1.0 / EMISSION)).sqrt().sqrt(), supply / held);
    for _ in 0..4 {
        let emitted_per_k = EMISSION * kelvin * kelvin * kelvin;
        kelvin = (supply + 3.0 * emitted_per_k * kelvin) / (held + 4.0 * emitted_per_k);
    }
    kelvin
}

/// Near the mean temperature: that of a surface which stores nothing, but is lent a little of the mean flux.
#[inline(always)]
fn first_guess_k<const N: usize>(cycle_w_m2: &[[f32; N]]) -> [f32; N] {
    const LENT: f32 = 0.03;
    let (share, mut mean_w_m2, mut mean) = (1.0 / cycle_w_m2.len() as f32, [0.0; N], [0.0; N]);
    for absorbed_w_m2 in cycle_w_m2 {
        for lane in 0..N {
            mean_w_m2[lane] += share * absorbed_w_m2[lane];
        }
    }
    for absorbed_w_m2 in cycle_w_m2 {
        for lane in 0..N {
            let flux = absorbed_w_m2[lane] + LENT * (mean_w_m2[lane] - absorbed_w_m2[lane]);
            mean[lane] += share * kirchhoff(((flux + GEOTHERMAL_W_M2 as f32) / EMISSION).sqrt().sqrt());
        }
    }
    mean.map(from_kirchhoff)
}
