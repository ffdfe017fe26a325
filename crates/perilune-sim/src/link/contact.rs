//! One antenna and one target, over time.

use perilune_sky::Epoch;

use super::sight::{Ends, Scenery, Sight, Sightline, Target};
use crate::{
    Cause, Instant, PrimIndex,
    spacecraft::{Stance, Whereabouts},
};

/// How closely the ends of a window are found.
const RESOLUTION_S: f64 = 1e-3;

/// A stretch of a run in which a target was in sight. The run's ends, and jumps, close it too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactWindow {
    /// Its start, in celestial seconds run.
    pub from_s: f64,
    /// Its end.
    pub to_s: f64,
    /// Its start as an epoch.
    pub from: Epoch,
    /// Its end as an epoch.
    pub to: Epoch,
}

/// An antenna's windows, summed up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactTally {
    /// The share of the run in contact, from 0 to 1.
    pub share: f64,
    /// The longest blackout, in celestial seconds.
    pub longest_gap_s: f64,
}

pub(super) struct Link {
    pub name: String,
    sightline: Sightline,
    sight: Sight,
    windows: Vec<ContactWindow>,
    node: Node,
}

/// How things stood at the last node.
#[derive(Clone, Copy)]
struct Node {
    elapsed_s: f64,
    ends: Ends,
    clear: bool,
    windows: usize,
}

impl Link {
    pub(super) fn new(name: String, sightline: Sightline, ends: Ends, elapsed_s: f64) -> Self {
        let node = Node { elapsed_s, ends, clear: false, windows: 0 };
        Self { name, sightline, sight: Sight::default(), windows: Vec::new(), node }
    }

    pub(super) fn sight(&self) -> Sight {
        self.sight
    }

    pub(super) fn windows(&self) -> &[ContactWindow] {
        &self.windows
    }

    /// Takes up a target that was removed and has come back as another entity.
    pub(super) fn find_again(&mut self, index: &PrimIndex, whereabouts: &Whereabouts) {
        if let Target::Prim(stance) = &mut self.node.ends.target
            && let Some(entity) = index.get(&self.name).filter(|entity| *entity != stance.entity())
        {
            *stance = Stance::new(entity, whereabouts);
        }
    }

    pub(super) fn has_moved(&self, whereabouts: &Whereabouts, tick: u64) -> bool {
        self.node.ends.are_left(whereabouts, tick)
    }

    pub(super) fn visit(&mut self, instant: &Instant, tick: u64, scenery: &Scenery, on_node: bool) {
        let ends = self.node.ends.renewed(&scenery.whereabouts, instant.share, tick);
        self.sight = self.sightline.look(&ends, scenery, &instant.sky);
        self.windows.truncate(self.node.windows);
        let (was_clear, now_s) = (self.node.clear && instant.cause != Cause::AfterJump, instant.elapsed_s);
        let edge_s = if was_clear == self.sight.clear { now_s } else { self.find_edge_s(instant, scenery) };
        let edge = instant.epoch().plus_s(edge_s - now_s);
        match self.windows.last_mut().filter(|_| was_clear) {
            Some(open) => (open.to_s, open.to) = (edge_s, edge),
            None if self.sight.clear => {
                self.windows.push(ContactWindow {
                    from_s: edge_s,
                    to_s: now_s,
                    from: edge,
                    to: instant.epoch(),
                });
            }
            None => {}
        }
        if on_node {
            self.node = Node { elapsed_s: now_s, ends, clear: self.sight.clear, windows: self.windows.len() };
        }
    }

    /// When, since the last node, the sight became what it is now.
    fn find_edge_s(&mut self, instant: &Instant, scenery: &Scenery) -> f64 {
        let (mut before_s, mut after_s) = (self.node.elapsed_s, instant.elapsed_s);
        while after_s - before_s > RESOLUTION_S {
            let middle_s = (before_s + after_s) / 2.0;
            let Ok(sky) =
                scenery.mission.ephemeris.sample(instant.epoch().plus_s(middle_s - instant.elapsed_s))
            else {
                break;
            };
            match self.sightline.look(&self.node.ends, scenery, &sky).clear == self.node.clear {
                true => before_s = middle_s,
                false => after_s = middle_s,
            }
        }
        after_s
    }
}
