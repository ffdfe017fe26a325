//! The ruts that wheels have left, which pictures show and following wheels feel.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;

use super::Wheel;

/// A wheel leaves an imprint each time that it has gone, or sunk, these shares of its radius.
const SPACING: [f64; 2] = [0.5, 0.04];
const IMPRINTS_PER_RUT: usize = 32;
/// The oldest ruts go beyond this many, which take 8 MB and are 63,000 radii long.
const MOST_RUTS: usize = 4096;

/// One cross-section of a rut.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Imprint {
    /// Its middle, on the undisturbed surface, in the site frame.
    pub position_m: DVec3,
    /// The unit vector along the wheel's axle.
    pub across: DVec3,
    /// How far its floor is beneath the surface.
    pub depth_m: f64,
    /// How far the wheel's rim had turned, which places the marks of its grousers.
    pub rolled_m: f64,
}

impl Imprint {
    /// The cross-section left by a wheel whose axle lies along `across`.
    pub fn new(position_m: DVec3, across: DVec3, depth_m: f64, rolled_m: f64) -> Self {
        Self { position_m, across, depth_m, rolled_m }
    }
}

/// An unbroken length of one wheel's track.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rut {
    /// The wheel that left it.
    pub wheel: Wheel,
    /// Its cross-sections, oldest first. There are always two or more.
    pub imprints: Vec<Imprint>,
    /// No imprint is further than this from the first.
    pub reach_m: f64,
}

impl Rut {
    fn starting(wheel: Wheel, imprint: Imprint) -> Self {
        Self { wheel, imprints: vec![imprint; 2], reach_m: 0.0 }
    }

    /// The share of a width about `point_m` that lies in the rut.
    fn overlap(&self, point_m: DVec3, width_m: f64) -> f64 {
        let touching_m = self.wheel.width_m.midpoint(width_m);
        if self.imprints[0].position_m.distance(point_m) > self.reach_m + touching_m {
            return 0.0;
        }
        let aside_m = self.imprints.array_windows().filter_map(|[from, to]| {
            let (along, offset) = (to.position_m - from.position_m, point_m - from.position_m);
            let share = offset.dot(along) / along.length_squared();
            // A little beyond each end covers the outside of a bend.
            (-0.1..=1.1).contains(&share).then(|| (offset - along * share).length())
        });
        let shared_m = touching_m - aside_m.fold(f64::INFINITY, f64::min);
        shared_m.clamp(0.0, self.wheel.width_m.min(width_m)) / width_m
    }
}

/// The tracks of every wheel. Their memory is bounded: once it is full, the oldest are forgotten.
#[derive(Clone, Debug, Default)]
pub struct Tracks {
    finished: VecDeque<Rut>,
    /// By wheel. The last imprint of each goes along with its wheel.
    growing: BTreeMap<u64, Rut>,
}

impl Tracks {
    /// Brings a wheel's track up to where the wheel is, and says whether that left a new imprint behind.
    /// `id` is any number that no other wheel has.
    pub fn press(&mut self, id: u64, wheel: Wheel, imprint: Imprint) -> bool {
        let rut = self.growing.entry(id).or_insert_with(|| Rut::starting(wheel, imprint));
        rut.reach_m = rut.reach_m.max(rut.imprints[0].position_m.distance(imprint.position_m));
        let [.., fixed, moving] = &mut rut.imprints[..] else { return false };
        *moving = imprint;
        let [spacing_m, step_m] = SPACING.map(|share| share * wheel.radius_m);
        if fixed.position_m.distance(imprint.position_m) < spacing_m
            && (fixed.depth_m - imprint.depth_m).abs() < step_m
        {
            return false;
        }
        if rut.imprints.len() < IMPRINTS_PER_RUT {
            rut.imprints.push(imprint);
        } else {
            self.lift(id);
            self.growing.insert(id, Rut::starting(wheel, imprint));
        }
        true
    }

    /// Ends a wheel's track, as the wheel leaves the soil.
    pub fn lift(&mut self, id: u64) {
        self.finished.extend(self.growing.remove(&id));
        if self.finished.len() > MOST_RUTS {
            self.finished.pop_front();
        }
    }

    /// The share of a width about a point of the surface, from 0 to 1, that lies in some rut.
    pub fn overlap(&self, point_m: DVec3, width_m: f64) -> f64 {
        self.ruts().map(|rut| rut.overlap(point_m, width_m)).fold(0.0, f64::max)
    }

    /// Every rut that is kept, oldest first.
    pub fn ruts(&self) -> impl Iterator<Item = &Rut> {
        self.finished.iter().chain(self.growing.values())
    }
}
