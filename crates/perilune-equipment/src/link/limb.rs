//! Whether any of the Earth shows past the mountains on the Moon's limb, as seen from orbit.
//!
//! An eye in orbit is somewhere new at every look, and a whole skyline across the Earth's disc takes twenty
//! rays. But one height that stands in the way of a point of the disc is enough to rule that point out.

use glam::DVec3;
use perilune_frames::{AzEl, LatLon};
use perilune_sky::Disc;
use perilune_terrain::Terrain;

/// The points of the disc's upper edge are this far apart, as a probe's rays are.
const SPACING_DEG: f64 = 0.1;
/// How many heights are tried on each side of where a line of sight passes lowest, and how far apart.
const TRIES: (i32, f64) = (12, 4000.0);

/// Whether any of a disc clears the skyline of `eye_m`, and about how far its top does.
pub(super) fn past_limb(terrain: &Terrain, eye_m: DVec3, disc: &Disc) -> (bool, f64) {
    let axes = LatLon::from_direction(eye_m).local_axes();
    let (centre, radius_deg) =
        (AzEl::from_local(axes.conjugate() * disc.direction), disc.angular_radius_rad.to_degrees());
    let above_deg =
        |point: AzEl| point.elevation_deg - terrain.horizon_elevation_deg(eye_m, point.azimuth_deg);
    let edge = |step: i32| {
        let aside_deg = f64::from(step) * SPACING_DEG;
        AzEl {
            azimuth_deg: centre.azimuth_deg + aside_deg / centre.elevation_deg.to_radians().cos(),
            elevation_deg: centre.elevation_deg + (radius_deg * radius_deg - aside_deg * aside_deg).sqrt(),
        }
    };
    let is_plainly_hidden = |point: &AzEl| {
        let direction = axes * point.to_local();
        let lowest_m = eye_m - direction * eye_m.dot(direction);
        (0..=TRIES.0).flat_map(|step| [step, -step]).any(|step| {
            let (up, radius_m) = (lowest_m + direction * (f64::from(step) * TRIES.1)).normalize_and_length();
            terrain.height_along(up).is_some_and(|ground_m| radius_m < terrain.radius_m() + ground_m)
        })
    };
    let top_deg = above_deg(edge(0));
    let mut others = (1..=(radius_deg / SPACING_DEG) as i32).flat_map(|step| [step, -step]).map(edge);
    (
        top_deg > 0.0 || others.any(|point| !is_plainly_hidden(&point) && above_deg(point) > 0.0),
        top_deg.to_radians(),
    )
}
