//! The terrain that a facet sees, as a weighted sample of places.
//!
//! In each azimuth, terrain fills the angle from the facet's own plane up to the skyline. That angle is cut
//! into strata, each with its exact view factor and one ray. Under a low Sun only the top of a wall is lit,
//! so the strata crowd toward the skyline.

use std::f64::consts::TAU;

use glam::DVec3;
use perilune_terrain::Terrain;

use super::facet::{Facet, Point};

/// Steps of the golden ratio spread each azimuth's rays evenly between those of its neighbours.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// An azimuth with less than this view factor, were all like it, is passed over. In full Sun it would
/// send a tenth of the geothermal flux.
const LEAST_VIEW: f64 = 2e-6;

/// How many rays sample a view.
#[derive(Clone, Copy)]
pub(crate) struct Rays {
    pub azimuths: usize,
    pub strata: usize,
}

/// A place that a ray met.
#[derive(Clone, Copy)]
pub(crate) struct Glimpse {
    pub up: DVec3,
    pub distance_m: f64,
    /// The irradiance at the facet for each W/m² that leaves this place.
    pub weight: f64,
}

/// The places that a facet sees.
///
/// The weights allow for every further bounce, by taking those places to see as much terrain as the facet
/// does, and terrain as bright. All that they absorb leaves them again, so a view factor f gains 1 / (1 - f).
/// That is exact in a spherical bowl (Ingersoll, Svitek and Murray 1992).
pub(crate) fn glimpses(terrain: &Terrain, facet: &Facet, rays: Rays) -> Vec<Glimpse> {
    let (mut glimpses, mut profile) = (Vec::new(), Vec::new());
    let edges: Vec<f64> = (0..=rays.strata).map(|edge| (edge as f64 / rays.strata as f64).cbrt()).collect();
    for azimuth in 0..rays.azimuths {
        let heading = facet.heading((azimuth as f64 + 0.5) * TAU / rays.azimuths as f64);
        let skyline_rad = facet.trace(terrain, heading, f64::INFINITY, &mut profile).atan();
        let plane_rad = facet.slope_along(heading).atan();
        let span_rad = skyline_rad - plane_rad;
        // The integral over elevation of the cosine from the normal, times that of the elevation.
        let (outward, upward) = (facet.normal.dot(heading), facet.normal.dot(facet.up));
        let view_to = |share: f64| {
            let elevation_rad = plane_rad + share * span_rad;
            let (sin, cos) = elevation_rad.sin_cos();
            outward * (elevation_rad + sin * cos) + upward * sin * sin
        };
        let mut below = view_to(0.0);
        if profile.is_empty() || view_to(1.0) - below < LEAST_VIEW {
            continue;
        }
        let jitter = (0.5 + azimuth as f64 * GOLDEN).fract();
        for &[low, high] in edges.array_windows() {
            // The view factor grows as the square of the angle above the plane.
            let share = (low * low + jitter * (high * high - low * low)).sqrt();
            let distance_m = first_meeting_m(&profile, (plane_rad + share * span_rad).tan());
            let (up, above) = (facet.place_at(terrain, heading, distance_m), view_to(high));
            glimpses.push(Glimpse { up, distance_m, weight: (above - below) / rays.azimuths as f64 });
            below = above;
        }
    }
    let view_factor: f64 = glimpses.iter().map(|glimpse| glimpse.weight).sum();
    glimpses.iter_mut().for_each(|glimpse| glimpse.weight /= 1.0 - view_factor);
    glimpses
}

/// How far a ray of this tangent goes before it meets a profile, whose last point is its highest.
fn first_meeting_m(profile: &[Point], tangent: f64) -> f64 {
    let above_m = |point: &Point| (point.tangent - tangent) * point.distance_m;
    match profile.iter().position(|point| point.tangent >= tangent) {
        Some(0) => profile[0].distance_m,
        Some(index) => {
            let (near, far) = (&profile[index - 1], &profile[index]);
            near.distance_m
                + (far.distance_m - near.distance_m) * above_m(near) / (above_m(near) - above_m(far))
        }
        None => profile.last().map_or(0.0, |crest| crest.distance_m),
    }
}
