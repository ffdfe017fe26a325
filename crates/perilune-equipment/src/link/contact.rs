//! One antenna and one target, over time.

use perilune_core::{Cause, Instant, MovementTracker, PrimIndex, PrimPoses, Tolerance};
use perilune_sky::Epoch;

use super::sight::{Ends, Scenery, Sight, Sightline, Target};

/// How closely the ends of a window are found.
const RESOLUTION_S: f64 = 1e-3;
/// A contact or a gap shorter than this can be missed.
const SHORTEST_S: f64 = 1.0;

/// A stretch of a run in which a target was in sight. The run's ends, and jumps, close it too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactWindow {
    /// When it began, in celestial seconds run.
    pub from_s: f64,
    /// When it ended, in celestial seconds run.
    pub to_s: f64,
    /// The epoch at which it began.
    pub from: Epoch,
    /// The epoch at which it ended.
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
    sight: Sight,
    windows: usize,
}

impl Link {
    pub(super) fn new(name: String, sightline: Sightline, ends: Ends, elapsed_s: f64) -> Self {
        let node = Node { elapsed_s, ends, sight: Sight::default(), windows: 0 };
        Self { name, sightline, sight: Sight::default(), windows: Vec::new(), node }
    }

    pub(super) fn sight(&self) -> Sight {
        self.sight
    }

    pub(super) fn is_to_station(&self) -> bool {
        matches!(self.node.ends.target, Target::Station(_))
    }

    pub(super) fn windows(&self) -> &[ContactWindow] {
        &self.windows
    }

    /// Takes up a target that was removed and has come back as another entity.
    pub(super) fn find_again(&mut self, index: &PrimIndex, poses: &PrimPoses) {
        if let Target::Prim(mount) = &mut self.node.ends.target
            && let Some(entity) = index.get(&self.name).filter(|entity| *entity != mount.entity())
        {
            *mount = MovementTracker::new(entity, poses, Tolerance::Aimed, 0);
        }
    }

    pub(super) fn has_moved(&self, poses: &PrimPoses, tick: u64) -> bool {
        self.node.ends.need_sample(poses, tick)
    }

    pub(super) fn visit(&mut self, instant: &Instant, tick: u64, scenery: &Scenery, on_node: bool) {
        let ends = self.node.ends.resampled(&scenery.poses, instant.share, tick);
        self.sight = self.sightline.look(&ends, scenery, &instant.sky);
        self.windows.truncate(self.node.windows);
        let (mut is_open, now_s) =
            (self.node.sight.clear && instant.cause != Cause::AfterJump, instant.elapsed_s);
        let mut edges_s = Vec::new();
        if instant.cause == Cause::AfterJump {
            edges_s.extend(self.sight.clear.then_some(now_s));
        } else {
            let (from, to) = ((self.node.elapsed_s, self.node.sight), (now_s, self.sight));
            self.find_edges(from, to, (instant, scenery), &mut edges_s);
        }
        for edge_s in edges_s {
            let edge = instant.epoch().plus_s(edge_s - now_s);
            match self.windows.last_mut().filter(|_| is_open) {
                Some(open) => (open.to_s, open.to) = (edge_s, edge),
                None => {
                    self.windows.push(ContactWindow { from_s: edge_s, to_s: edge_s, from: edge, to: edge })
                }
            }
            is_open = !is_open;
        }
        if let Some(open) = self.windows.last_mut().filter(|_| is_open) {
            (open.to_s, open.to) = (now_s, instant.epoch());
        }
        if on_node {
            self.node = Node { elapsed_s: now_s, ends, sight: self.sight, windows: self.windows.len() };
        }
    }

    /// Adds, in order, each time between two samples at which the sight opens or closes.
    fn find_edges(&mut self, from: Sample, to: Sample, around: (&Instant, &Scenery), edges_s: &mut Vec<f64>) {
        let ((instant, scenery), length_s) = (around, to.0 - from.0);
        let changes = from.1.clear != to.1.clear;
        let is_halved = if changes {
            length_s > RESOLUTION_S
        } else {
            length_s > SHORTEST_S && from.1.may_change_before(&to.1)
        };
        let middle_s = (from.0 + to.0) / 2.0;
        let epoch = instant.epoch().plus_s(middle_s - instant.elapsed_s);
        if is_halved && let Ok(sky) = scenery.mission.ephemeris.sample(epoch) {
            let middle = (middle_s, self.sightline.look(&self.node.ends, scenery, &sky));
            self.find_edges(from, middle, around, edges_s);
            self.find_edges(middle, to, around, edges_s);
        } else if changes {
            edges_s.push(to.0);
        }
    }
}

/// Celestial seconds run, and the sight then.
type Sample = (f64, Sight);
