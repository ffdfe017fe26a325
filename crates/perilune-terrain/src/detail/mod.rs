//! Seeded craters, roughness and rocks below the data's resolution.
//!
//! The detail is a pure function of direction, so nothing is stored. Each size of feature has its
//! own square lattice, turned and shifted at random, on six conformal faces. A cell holds at most
//! one feature, wholly inside it, so a query costs one hash for each size, and sixteen sizes
//! share each vector instruction.

mod crater;
mod face;
mod lattice;
mod rock;
mod roughness;

pub(crate) use lattice::mix;

use std::ops::Range;

use glam::{DVec2, DVec3};
use perilune_frames::MOON_RADIUS_M;

use crate::{
    global,
    simd::{higher, lower, vectorised},
};
pub use crater::Crater;
use crater::Craters;
use face::Face;
use lattice::{LANES, Random};
pub use rock::Rock;
use rock::{Candidate, Rocks};
use roughness::Roughness;

/// The size of the smallest synthetic feature.
pub(crate) const FINEST_M: f64 = 0.07;

/// Neighbouring faces blend over this difference between direction cosines, about 5 km.
const SEAM: f64 = 0.004;

/// The soil at a point, with a hint for shading it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    /// The soil's height above the reference sphere.
    pub height_m: f64,
    /// From 0 on mature regolith to 1 on a young synthetic crater, which is brighter.
    pub freshness: f64,
}

#[derive(Debug)]
pub(crate) struct Detail {
    pub seed: i64,
    /// From large to small.
    craters: [Craters; 3],
    roughness: Roughness,
    rocks: Vec<Rocks>,
}

/// The feature sizes that a query wants.
#[derive(Clone, Copy)]
struct Band {
    /// Reciprocals of the samples' spacing and the data's resolution.
    per_spacing: f32,
    per_resolution: f32,
}

impl Band {
    #[inline]
    fn new(spacing_m: f64, resolution_m: f64) -> Self {
        Self { per_spacing: spacing_m.max(1e-9).recip() as f32, per_resolution: resolution_m.recip() as f32 }
    }

    /// How strongly a feature of this size shows: fully from 3 samples across to 3/4 of a pixel.
    #[inline(always)]
    fn weight(self, size_m: f32) -> f32 {
        let sampled = size_m * self.per_spacing * (1.0 / 1.5) - 1.0;
        let unmeasured = (1.0 - size_m * self.per_resolution) * 4.0;
        higher(0.0, lower(1.0, lower(sampled, unmeasured)))
    }

    /// Whether any of these craters can show.
    #[inline(always)]
    fn meets(self, craters: &Craters) -> bool {
        let sizes_m = &craters.bank.sizes_m;
        sizes_m[0] * self.per_spacing > 1.5 && sizes_m[LANES - 1] * self.per_resolution < 1.0
    }
}

/// Combines the lanes in a fixed order, by halves.
#[inline(always)]
fn reduce(mut lanes: [f32; LANES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = combine(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

impl Detail {
    pub fn new(seed: i64) -> Self {
        let mut random = Random::new(seed);
        let largest_m = 0.75 * global::PIXEL_M;
        let bank_ratio = f64::from(crater::SIZE_RATIO).powi(LANES as i32);
        let rock_sizes =
            std::iter::successors(Some(rock::LARGEST_M), |size_m| Some(size_m / rock::SIZE_RATIO));
        Self {
            seed,
            craters: [0, 1, 2].map(|bank| Craters::new(largest_m / bank_ratio.powi(bank), &mut random)),
            roughness: Roughness::new(largest_m, &mut random),
            rocks: rock_sizes
                .take_while(|size_m| *size_m > FINEST_M)
                .map(|size_m| Rocks::new(size_m, &mut random))
                .collect(),
        }
    }

    /// The craters and roughness along a unit vector, between the sizes that `spacing_m` and
    /// `resolution_m` set.
    pub fn soil(&self, up: DVec3, spacing_m: f64, resolution_m: f64) -> Surface {
        let band = Band::new(spacing_m, resolution_m);
        let (mut sum, mut total) = (Surface::default(), 0.0);
        let nearest = up.abs().max_element();
        for axis in 0..3 {
            let share = 1.0 - (nearest - up[axis].abs()) * (1.0 / SEAM);
            if share > 0.0 {
                let (face, weight) = (Face::towards(axis, up), share * share * (3.0 - 2.0 * share));
                let surface = self.soil_on_plane(face.project(up), band);
                sum.height_m += weight * surface.height_m * face.scale(up);
                sum.freshness = sum.freshness.max(weight * surface.freshness);
                total += weight * weight;
            }
        }
        Surface { height_m: sum.height_m / total.sqrt(), ..sum }
    }

    fn soil_on_plane(&self, point_m: DVec2, band: Band) -> Surface {
        vectorised(
            #[inline(always)]
            || {
                let (mut heights_m, mut freshness) = (self.roughness.at(point_m, band), [0.0; LANES]);
                for craters in self.craters.iter().filter(|craters| band.meets(craters)) {
                    let [more_m, fresher] = craters.at(point_m, band);
                    for lane in 0..LANES {
                        heights_m[lane] += more_m[lane];
                        freshness[lane] = higher(freshness[lane], fresher[lane]);
                    }
                }
                Surface {
                    height_m: reduce(heights_m, |a, b| a + b).into(),
                    freshness: reduce(freshness, higher).into(),
                }
            },
        )
    }

    /// The craters whose rims hold the point along a unit vector, largest first.
    pub fn craters_at(&self, up: DVec3, resolution_m: f64) -> Vec<Crater> {
        let (face, band) = (Face::nearest(up), Band::new(0.0, resolution_m));
        self.craters.iter().flat_map(|craters| craters.holding(face, up, band)).collect()
    }

    /// How far rocks stand above the soil along a unit vector, leaving out those under `smallest_m`.
    pub fn rock_height_m(&self, up: DVec3, smallest_m: f64, resolution_m: f64) -> f64 {
        let face = Face::nearest(up);
        let point_m = face.project(up);
        let heights_m =
            self.rocks.iter().take_while(|rocks| rocks.diameter_m > smallest_m).filter_map(|rocks| {
                let (candidate, height_m) = rocks.at(point_m)?;
                self.exists(rocks, &candidate, resolution_m).then_some(height_m)
            });
        heights_m.fold(0.0, f64::max) * face.scale(up)
    }

    /// The rocks whose centres lie within `within_m` of a unit vector. `resolution_m` gives the
    /// data's resolution wherever there is ground.
    pub fn rocks(
        &self,
        centre_up: DVec3,
        within_m: f64,
        diameters_m: Range<f64>,
        resolution_m: impl Fn(DVec3) -> Option<f64>,
    ) -> Vec<Rock> {
        let (mut found, chord) = (Vec::new(), within_m / MOON_RADIUS_M);
        let axes =
            (0..3).filter(|&axis| centre_up.abs().max_element() - centre_up[axis].abs() <= 2.0 * chord);
        for face in axes.map(|axis| Face::towards(axis, centre_up)) {
            let scale = face.scale(centre_up);
            let wanted = |rocks: &&Rocks| {
                let largest_m = rocks.diameter_m * scale;
                largest_m * 1.01 >= diameters_m.start && largest_m * 0.99 < diameters_m.end * rock::SIZE_RATIO
            };
            for rocks in self.rocks.iter().filter(wanted) {
                for candidate in rocks.around(face.project(centre_up), 1.01 * within_m / scale) {
                    let up = face.unproject(candidate.centre_m);
                    let [diameter_m, height_m] =
                        [candidate.diameter_m, candidate.height_m].map(|size| size * face.scale(up));
                    if diameters_m.contains(&diameter_m)
                        && up.distance_squared(centre_up) <= chord * chord
                        && Face::nearest(up) == face
                        && resolution_m(up)
                            .is_some_and(|resolution_m| self.exists(rocks, &candidate, resolution_m))
                    {
                        found.push(Rock { up, diameter_m, height_m, seed: candidate.seed });
                    }
                }
            }
        }
        found
    }

    fn exists(&self, rocks: &Rocks, candidate: &Candidate, resolution_m: f64) -> bool {
        let band = Band::new(0.0, resolution_m);
        let strews = |craters: &Craters| {
            vectorised(
                #[inline(always)]
                || {
                    let [_, mut shares] = craters.at(candidate.centre_m, band);
                    for (share, size_m) in shares.iter_mut().zip(craters.bank.sizes_m) {
                        *share = rocks.blockiness(size_m, *share);
                    }
                    reduce(shares, higher) > candidate.needs
                },
            )
        };
        let could = |craters: &&Craters| {
            band.meets(craters) && rocks.blockiness(craters.bank.sizes_m[0], 1.0) > candidate.needs
        };
        rocks.diameter_m < resolution_m
            && (candidate.needs < 0.0 || self.craters.iter().filter(could).any(strews))
    }
}
