//! What passes between a footing and the solver: the ground beneath it, and the ground's forces on it.

use glam::DVec3;
use perilune_terrain::soil::Soil;

use crate::{screw::Screw, substeps::SUBSTEP_S};

/// The damping of the sinkage and of the shear, as shares of the critical. Soil does not bounce.
pub(super) const SINKING_DAMPING: f64 = 1.0;
pub(super) const SHEARING_DAMPING: f64 = 0.7;

/// The ground near a footing, which holds for one tick.
#[derive(Clone, Copy)]
pub struct Surface {
    pub point_m: DVec3,
    pub normal: DVec3,
    pub soil: Soil,
}

/// One force of the soil through a substep: `force_n - damping (v - rate)`, within bounds, where `v` is the
/// rate along the gradient as the substep ends.
pub struct Spring {
    pub gradient: Screw,
    pub force_n: f64,
    /// The rate at which the force stays as it is.
    pub rate: f64,
    pub damping_n_s_m: f64,
    pub bounds_n: [f64; 2],
}

/// The damping that stands for a spring in an implicit Euler step, with a damper of this share of the critical.
pub(super) fn damping_n_s_m(stiffness_n_m: f64, mass_kg: f64, share: f64) -> f64 {
    (stiffness_n_m * SUBSTEP_S + 2.0 * share * (stiffness_n_m * mass_kg).sqrt()).max(1e-12)
}
