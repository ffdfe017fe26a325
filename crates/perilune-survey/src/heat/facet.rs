//! A small plane of ground, and the profile of the terrain along a ray from it.

use glam::DVec3;
use perilune_frames::LatLon;
use perilune_terrain::Terrain;

/// Among synthetic craters, a facet is this wide.
const SYNTHETIC_SIDE_M: f64 = 1.0;
/// Each point of a profile is this many times as far as the last. That is far coarser than a skyline's
/// rays, and enough for sums over hundreds of them.
const STEP_GROWTH: f64 = 1.22;
/// How often the step about the highest point is halved, to find the crest.
const HALVINGS: usize = 4;
/// Synthetic detail smaller than this share of its distance is left out.
const DETAIL_SHARE: f64 = 0.1;

/// The ground about one place. Its vectors are unit, in body-fixed axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    pub east: DVec3,
    pub north: DVec3,
    pub up: DVec3,
    pub normal: DVec3,
    /// The length over which its slope is taken, and to the first point of its profiles.
    pub side_m: f64,
    height_m: f64,
}

/// One point of a profile.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub distance_m: f64,
    /// Of its elevation.
    pub tangent: f64,
}

impl Facet {
    /// The ground along a unit vector, as finely as it is known.
    pub fn finest(terrain: &Terrain, up: DVec3) -> Option<Self> {
        let side_m =
            if terrain.is_synthetic() { SYNTHETIC_SIDE_M } else { terrain.measured_resolution_m(up) };
        Self::new(terrain, up, side_m)
    }

    /// The ground along a unit vector, with its slope over `side_m`. Beside an edge the slope is one-sided.
    pub fn new(terrain: &Terrain, up: DVec3, side_m: f64) -> Option<Self> {
        let [east, north, _] = LatLon::from_direction(up).east_north_up();
        let (half_m, radius_m) = (side_m / 2.0, terrain.radius_m());
        let height_m = terrain.height_filtered(up, half_m)?;
        let rise = |axis: DVec3| {
            let at = |offset_m: f64| {
                terrain.height_filtered((up + axis * (offset_m / radius_m)).normalize(), half_m)
            };
            match (at(-half_m), at(half_m)) {
                (Some(back_m), Some(on_m)) => (on_m - back_m) / side_m,
                (back_m, on_m) => (on_m.unwrap_or(height_m) - back_m.unwrap_or(height_m)) / half_m,
            }
        };
        let normal = (up - east * rise(east) - north * rise(north)).normalize();
        Some(Self { east, north, up, normal, side_m, height_m })
    }

    /// The level direction at an azimuth from north.
    pub(super) fn heading(&self, azimuth_rad: f64) -> DVec3 {
        let (sin, cos) = azimuth_rad.sin_cos();
        self.east * sin + self.north * cos
    }

    /// The tangent of the elevation of its own plane along a heading.
    pub(super) fn slope_along(&self, heading: DVec3) -> f64 {
        -self.normal.dot(heading) / self.normal.dot(self.up)
    }

    /// The unit vector of the place at a distance along a heading. The distance is a stereographic one.
    pub(super) fn place_at(&self, terrain: &Terrain, heading: DVec3, distance_m: f64) -> DVec3 {
        let t = distance_m / (2.0 * terrain.radius_m());
        (self.up * (1.0 - t * t) + heading * (2.0 * t)) * (1.0 + t * t).recip()
    }

    /// Fills `profile` with the ground along a heading, nearest first, as far as the skyline. Returns the
    /// tangent of the skyline's elevation, or of the facet's own plane if that is higher. It stops early at
    /// ground that is higher than `enough`.
    pub(super) fn trace(
        &self,
        terrain: &Terrain,
        heading: DVec3,
        enough: f64,
        profile: &mut Vec<Point>,
    ) -> f64 {
        let (radius_m, highest_m) = (terrain.radius_m(), terrain.height_range_m().1);
        let tangent_of = |height_m: f64, distance_m: f64| {
            let t = distance_m / (2.0 * radius_m);
            let rise_m = (height_m - self.height_m) - t * t * (2.0 * radius_m + height_m + self.height_m);
            rise_m / (2.0 * (radius_m + height_m) * t)
        };
        let point = |distance_m: f64| {
            let place = self.place_at(terrain, heading, distance_m);
            let height_m = terrain.height_filtered(place, DETAIL_SHARE * distance_m)?;
            Some(Point { distance_m, tangent: tangent_of(height_m, distance_m) })
        };
        profile.clear();
        let (mut best, mut crest) = (self.slope_along(heading), None);
        let mut distance_m = self.side_m;
        while best < enough && distance_m < radius_m && tangent_of(highest_m, distance_m) > best {
            if let Some(here) = point(distance_m) {
                profile.push(here);
                if here.tangent > best {
                    (best, crest) = (here.tangent, Some(here));
                }
            }
            distance_m *= STEP_GROWTH;
        }
        let Some(mut crest) = crest else {
            profile.clear();
            return best;
        };
        let mut reach_m = crest.distance_m * (STEP_GROWTH - 1.0);
        for _ in (0..HALVINGS).filter(|_| best < enough) {
            reach_m /= 2.0;
            let beside = [reach_m, -reach_m].map(|offset_m| crest.distance_m + offset_m);
            let beyond_the_facet = beside.into_iter().filter(|distance_m| *distance_m > self.side_m);
            let higher = beyond_the_facet.filter_map(point).find(|other| other.tangent > crest.tangent);
            crest = higher.unwrap_or(crest);
        }
        profile.retain(|point| point.distance_m < crest.distance_m);
        profile.push(crest);
        crest.tangent
    }
}
