//! Where `--site` and `--mast` put the eye.

use glam::DVec3;
use perilune_frames::{Geodetic, LatLon};
use perilune_terrain::Terrain;

use super::{Failure, Outcome, terminal};

/// Beyond the Moon's sphere of influence.
const TALLEST_MAST_M: f64 = 1e8;

/// An eye above the ground.
pub struct Standpoint {
    /// The ground's height above the reference sphere.
    pub ground_m: f64,
    /// The eye, in the body-fixed frame.
    pub eye_m: DVec3,
}

impl Standpoint {
    /// Places the eye, and warns if the elevation models miss the site.
    pub fn new(terrain: &Terrain, site: LatLon, mast_m: f64) -> Outcome<Self> {
        if !(0.0..=TALLEST_MAST_M).contains(&mast_m) {
            return Err(Failure::input(format!(
                "--mast {mast_m} is outside 0 to {TALLEST_MAST_M} m above the ground"
            )));
        }
        let ground_m = terrain.height(site).ok_or_else(|| {
            Failure::input(format!("no --dem covers {site}; move --site, or use --base global or sphere"))
        })?;
        terminal::warn(terrain.coverage_warning(site));
        let eye_m = Geodetic { place: site, height_m: ground_m + mast_m }.position(terrain.radius_m());
        Ok(Self { ground_m, eye_m })
    }
}
