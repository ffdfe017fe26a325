//! Which soil lies where.

use glam::DVec3;

use super::Soil;

/// A patch's soil turns into that around it over this distance, so that no wheel meets a step.
const EDGE_M: f64 = 0.5;

/// A disc of other soil, such as a crater's loose floor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// Its centre in the site frame, whose height does not matter.
    pub centre_m: DVec3,
    /// Its radius.
    pub radius_m: f64,
    /// What it is made of.
    pub soil: Soil,
}

impl Patch {
    /// A disc of `soil` about a point of the site frame.
    pub fn new(centre_m: DVec3, radius_m: f64, soil: Soil) -> Self {
        Self { centre_m, radius_m, soil }
    }
}

/// A site's soil, and the patches of other soil in it. Where patches overlap, the smallest wins.
#[derive(Clone, Debug, PartialEq)]
pub struct SoilMap {
    base: Soil,
    /// Largest first.
    patches: Vec<Patch>,
}

impl SoilMap {
    /// Ground of `base`, except in the patches.
    pub fn new(base: Soil, mut patches: Vec<Patch>) -> Self {
        patches.sort_by(|a, b| b.radius_m.total_cmp(&a.radius_m));
        Self { base, patches }
    }

    /// The soil outside every patch.
    pub fn base(&self) -> &Soil {
        &self.base
    }

    /// The patches, largest first.
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    /// The soil beneath a point of the site frame.
    pub fn at(&self, point_m: DVec3) -> Soil {
        self.patches.iter().fold(self.base, |soil, patch| {
            let inside_m = patch.radius_m - (point_m - patch.centre_m).with_y(0.0).length();
            match inside_m / EDGE_M.min(patch.radius_m) + 0.5 {
                ..=0.0 => soil,
                1.0.. => patch.soil,
                share => soil.blend(&patch.soil, share),
            }
        })
    }
}
