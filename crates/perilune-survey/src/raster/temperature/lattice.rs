//! The emitters that a tile's pixels share.
//!
//! Each place that a ray meets is moved to the nearest point of a lattice, which is coarser for a longer ray.
//! The lattices are fixed to the Moon, so no pixel depends on which others are mapped with it.

use std::collections::HashMap;

use glam::DVec3;
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::timeline::Leg;
use crate::{
    heat::{
        LANES, Lanes,
        emitters::Emitters,
        facet::Facet,
        sun::Beam,
        view::{self, Rays},
    },
    raster::{RasterError, job::Tally},
};

const RAYS: Rays = Rays { azimuths: 24, strata: 6 };
/// A ray's lattice has points at least this share of its length apart, and less than twice that.
const SPACING_SHARE: f64 = 1.0 / 32.0;
/// Nor are they closer than this many pixels.
const LEAST_SPACING_PX: f64 = 1.4;

/// A point of a square lattice on one face of a cube about the Moon.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node {
    /// The lattice's spacing is 2 to this power, in metres.
    level: i8,
    /// The face's axis, and whether it is the negative one.
    face: (u8, bool),
    steps: [i32; 2],
}

impl Node {
    fn nearest(up: DVec3, least_spacing_m: f64, radius_m: f64) -> Self {
        let (level, axis) = (least_spacing_m.log2().ceil().max(-8.0), up.abs().max_position());
        let scale = radius_m / level.exp2() / up[axis].abs();
        let steps = [1, 2].map(|next| (up[(axis + next) % 3] * scale).round() as i32);
        Self { level: level as i8, face: (axis as u8, up[axis] < 0.0), steps }
    }

    fn facet(self, terrain: &Terrain) -> Option<Facet> {
        let (spacing_m, axis, mut place) =
            (f64::from(self.level).exp2(), usize::from(self.face.0), DVec3::ZERO);
        place[axis] = if self.face.1 { -terrain.radius_m() } else { terrain.radius_m() };
        place[(axis + 1) % 3] = f64::from(self.steps[0]) * spacing_m;
        place[(axis + 2) % 3] = f64::from(self.steps[1]) * spacing_m;
        Facet::new(terrain, place.normalize(), spacing_m / 2.0)
    }
}

/// The nodes that a facet sees, each once, with their weights.
pub(super) fn nodes_seen(terrain: &Terrain, facet: &Facet) -> Vec<(Node, f32)> {
    let node = |glimpse: view::Glimpse| {
        let spacing_m = (SPACING_SHARE * glimpse.distance_m).max(LEAST_SPACING_PX * facet.side_m);
        (Node::nearest(glimpse.up, spacing_m, terrain.radius_m()), glimpse.weight as f32)
    };
    let mut nodes: Vec<_> = view::glimpses(terrain, facet, RAYS).into_iter().map(node).collect();
    nodes.sort_by_key(|(node, _)| *node);
    let merged = |same: &[(Node, f32)]| (same[0].0, same.iter().map(|(_, weight)| weight).sum());
    nodes.chunk_by(|a, b| a.0 == b.0).map(merged).collect()
}

/// What one pixel sees: the number of each emitter, and its weight.
pub(super) type View = Vec<(u32, f32)>;

/// Numbers the nodes as they are first seen.
#[derive(Default)]
pub(super) struct Census {
    numbers: HashMap<Node, u32>,
    nodes: Vec<Node>,
}

impl Census {
    pub fn view(&mut self, seen: &[(Node, f32)]) -> View {
        let mut number = |node: Node| {
            *self.numbers.entry(node).or_insert_with(|| {
                self.nodes.push(node);
                self.nodes.len() as u32 - 1
            })
        };
        seen.iter().map(|&(node, weight)| (number(node), weight)).collect()
    }
}

/// The emitters, and what left each at the steps that they last took.
pub(super) struct Lattice {
    emitters: Vec<Emitters>,
    /// Each emitter's steps lie together, so that a pixel's sum over emitters runs along vectors of time.
    leaving_w_m2: Vec<f32>,
    steps: usize,
}

impl Lattice {
    /// Spins up an emitter at each node over a year, whose steps are then the last taken.
    pub fn new(
        terrain: &Terrain,
        census: Census,
        albedo: f32,
        year: &[Beam],
        (tally, work): (&Tally<'_>, usize),
    ) -> Result<Self, RasterError> {
        let (nodes, steps) = (census.nodes, year.len());
        let groups = nodes.len().div_ceil(LANES);
        let mut leaving_w_m2 = vec![0.0; groups * LANES * steps];
        let spin_up = |(group, (nodes, series)): (usize, (&[Node], &mut [f32]))| {
            let facets: Vec<_> = nodes.iter().map(|node| node.facet(terrain)).collect();
            let (emitters, leaving) = Emitters::new(terrain, &facets, albedo, year);
            transpose(&leaving, series);
            tally.add(work * (group + 1) / groups - work * group / groups).and(Ok(emitters))
        };
        let each = nodes.par_chunks(LANES).zip(leaving_w_m2.par_chunks_mut(LANES * steps)).enumerate();
        let emitters = each.map(spin_up).collect::<Result<_, _>>()?;
        tally.add(if groups == 0 { work } else { 0 })?;
        Ok(Self { emitters, leaving_w_m2, steps })
    }

    /// Takes a step for each leg. There is at least one, and no more than a year has steps.
    pub fn advance(&mut self, legs: &[Leg]) {
        self.steps = legs.len();
        let each = self.emitters.par_iter_mut().zip(self.leaving_w_m2.par_chunks_mut(LANES * legs.len()));
        each.for_each(|(emitters, series)| {
            let step = |leg: &Leg| emitters.step(&leg.steps[leg.steps.len() - 1].beam, leg.duration_s);
            transpose(&legs.iter().map(step).collect::<Vec<_>>(), series);
        });
    }

    /// The irradiance from terrain at some pixels, at each of the steps last taken.
    #[inline(always)]
    pub fn irradiance_w_m2(&self, views: &[View]) -> Vec<Lanes> {
        let (mut all, mut sums) = (vec![[0.0; LANES]; self.steps], vec![0.0_f32; self.steps]);
        for (lane, view) in views.iter().enumerate() {
            sums.fill(0.0);
            // Four emitters a pass spare most of the loads and stores of the sums.
            for four in view.chunks(4) {
                let [(a, wa), (b, wb), (c, wc), (d, wd)] = std::array::from_fn(|index| {
                    let (number, weight) = four.get(index).copied().unwrap_or((four[0].0, 0.0));
                    (&self.leaving_w_m2[number as usize * self.steps..][..self.steps], weight)
                });
                for ((((sum, a), b), c), d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *sum = wa.mul_add(*a, wb.mul_add(*b, wc.mul_add(*c, wd.mul_add(*d, *sum))));
                }
            }
            for (lanes, sum) in all.iter_mut().zip(&sums) {
                lanes[lane] = *sum;
            }
        }
        all
    }
}

/// Lays out each lane's steps together.
fn transpose(steps: &[Lanes], series: &mut [f32]) {
    for (lane, series) in series.chunks_exact_mut(steps.len()).enumerate() {
        series.iter_mut().zip(steps).for_each(|(value, lanes)| *value = lanes[lane]);
    }
}
