//! The live labels of a search, listed by node, and the test of whether one makes another needless.

use rayon::prelude::*;

use super::{
    ground::Pixel,
    lattice::Node,
    model::{Model, State},
};

/// Fewer labels than this are not worth sharing among threads.
pub(super) const LEAST_SHARE: usize = 2048;

/// How much better off a later label must be, to be kept. It is a share: of the battery's capacity, of the
/// longest darkness allowed, and of the effort so far.
#[derive(Clone, Copy)]
pub(super) struct Slack(pub f32);

/// A label, as far as tracing the route back needs it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// When it left its parent's pixel, or began its stay there. It is 0 if it did so on arriving.
    pub left_s: f64,
    /// Its parent's place among the settled steps, which for the first is past their end.
    pub parent: u32,
    pub pixel: Pixel,
}

/// One way to be at a node with so many stops made. It is on its way there, or else settled and waiting.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub state: State,
    pub step: Step,
    pub node: Node,
    /// How many stops it has made.
    pub stage: u16,
    pub is_dropped: bool,
    /// Its own place among the settled steps.
    pub settled: Option<u32>,
    /// The next label at the same node and stage, counted from 1.
    next: u32,
}

impl Label {
    pub fn new(state: State, step: Step, node: Node, stage: u16) -> Self {
        Self { state, step, node, stage, is_dropped: false, settled: None, next: 0 }
    }
}

pub(super) struct Labels<'a> {
    pub all: Vec<Label>,
    model: Model<'a>,
    nodes: usize,
    /// For each stage that has been reached and each node, its first label, counted from 1.
    heads: Vec<Vec<u32>>,
}

impl<'a> Labels<'a> {
    pub fn new(model: Model<'a>, nodes: usize) -> Self {
        Self { all: Vec::new(), model, nodes, heads: vec![Vec::new(); model.request.stops.len()] }
    }

    /// Adds a label at the end, and drops those at its node that it covers.
    pub fn add(&mut self, label: Label, slack: Slack) {
        self.all.push(label);
        self.link(self.all.len() - 1, slack);
    }

    /// Whether some label at a node covers a state.
    pub fn cover(&self, stage: u16, node: Node, state: &State, slack: Slack) -> bool {
        let at = |number: u32| self.all.get(number.checked_sub(1)? as usize);
        let first = self.heads[usize::from(stage)].get(node as usize).and_then(|head| at(*head));
        std::iter::successors(first, |label| at(label.next))
            .any(|rival| !rival.is_dropped && self.covers(rival, state, slack))
    }

    /// Brings those that have arrived to a time. It forgets those that cannot wait so long, those that are then
    /// not worth keeping, and those that others then cover.
    pub fn wait(&mut self, until_s: f64, is_worth_keeping: impl Fn(&Label) -> bool + Sync) {
        let (model, all) = (&self.model, self.all.par_iter_mut().with_min_len(LEAST_SHARE));
        all.filter(|label| !label.is_dropped).for_each(|label| {
            let waited = model.wait(label.state, label.step.pixel, until_s, &mut |_| {});
            label.state = waited.unwrap_or(label.state);
            label.is_dropped = waited.is_none() || !is_worth_keeping(label);
        });
        self.all.iter().for_each(|label| self.heads[usize::from(label.stage)][label.node as usize] = 0);
        // The list is compacted in place. Of equals the older is kept, whose route has fewer detours.
        let mut kept = 0;
        for index in 0..self.all.len() {
            let label = self.all[index];
            if !label.is_dropped && !self.cover(label.stage, label.node, &label.state, Slack(0.0)) {
                self.all[kept] = label;
                self.link(kept, Slack(0.0));
                kept += 1;
            }
        }
        self.all.truncate(kept);
    }

    /// Marks a label as arrived. It forgets those that have been waiting at its node and are now no better off,
    /// which keeps the node's list short: nothing will be asked of an earlier time again.
    pub fn settle(&mut self, index: usize, place: u32) {
        self.all[index].settled = Some(place);
        let Label { state, step, node, stage, .. } = self.all[index];
        let (mut next, mut kept) = (self.heads[usize::from(stage)][node as usize], None::<usize>);
        while let Some(at) = next.checked_sub(1).map(|at| at as usize) {
            let rival = self.all[at];
            let is_outdone = || {
                let waited = self.model.wait(rival.state, step.pixel, state.time_s, &mut |_| {});
                waited.is_none_or(|waited| self.is_as_well_off(&state, &waited, Slack(0.0)))
            };
            next = rival.next;
            if rival.is_dropped || (at != index && rival.settled.is_some() && is_outdone()) {
                self.all[at].is_dropped = true;
                *kept.map_or(&mut self.heads[usize::from(stage)][node as usize], |kept| {
                    &mut self.all[kept].next
                }) = next;
            } else {
                kept = Some(at);
            }
        }
    }

    fn link(&mut self, index: usize, slack: Slack) {
        let label = self.all[index];
        let heads = &mut self.heads[usize::from(label.stage)];
        if heads.is_empty() {
            *heads = vec![0; self.nodes];
        }
        let mut next = std::mem::replace(&mut heads[label.node as usize], index as u32 + 1);
        self.all[index].next = next;
        while let Some(rival) = next.checked_sub(1).map(|at| at as usize) {
            let Label { state, is_dropped, settled, .. } = self.all[rival];
            // One that is on its way must arrive, and so move on, before it can stand in for one that has.
            let is_due = settled.is_none() || label.settled.is_some();
            self.all[rival].is_dropped = is_dropped || (is_due && self.covers(&label, &state, slack));
            next = self.all[rival].next;
        }
    }

    /// Whether a label, by waiting where it is, would be as well off as `state` is at its time.
    #[inline]
    fn covers(&self, label: &Label, state: &State, slack: Slack) -> bool {
        label.state.time_s <= state.time_s
            && label.state.effort <= state.effort * (1.0 + slack.0)
            && self
                .model
                .wait(label.state, label.step.pixel, state.time_s, &mut |_| {})
                .is_some_and(|waited| self.is_as_well_off(&waited, state, slack))
    }

    #[inline]
    fn is_as_well_off(&self, own: &State, other: &State, Slack(slack): Slack) -> bool {
        let (limits, battery) = (self.model.limits, self.model.request.rover.battery);
        // The least charge is below 0 in a search for how large the battery must be.
        let capacity_wh = battery.map_or(0.0, |battery| battery.capacity_wh - limits.floor_wh.min(0.0));
        own.effort <= other.effort * (1.0 + slack)
            && (limits.floor_wh.is_infinite() || own.stored_wh + slack * capacity_wh >= other.stored_wh)
            && (limits.max_dark_s.is_infinite() || own.dark_s <= other.dark_s + slack * limits.max_dark_s)
    }
}
