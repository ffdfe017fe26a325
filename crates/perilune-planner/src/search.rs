//! The search over place, time and charge.
//!
//! It is a multi-criteria label-setting search, as Martins' is, with waiting. Labels are settled in order of
//! time, and one is dropped if an earlier label at its node would, by waiting there, be as well off in charge,
//! in darkness and in effort.
//!
//! A label drives on when it arrives, and again at each *tick* for as long as it can wait. So waiting makes no
//! labels, and ground that is lit and already reached costs almost nothing.

use std::{cmp::Reverse, collections::BinaryHeap};

use perilune_frames::Diagnostic;
use rayon::prelude::*;

use super::{
    HOLD_S,
    ground::Pixel,
    itinerary::{Itinerary, Waypoint},
    labels::{LEAST_SHARE, Label, Labels, Slack, Step},
    lattice::{Lattice, Node},
    model::Model,
};

/// These keep a search's memory and time in bounds.
const MOST_LIVE: usize = 1 << 21;
const MOST_WAITS: usize = 200_000_000;
/// A move between blocks is looked at in its middle and at its end, as a knight's move is.
const LOOKS: i32 = 2;

/// How a search ended.
pub(super) enum Ending {
    Found(Itinerary),
    NoRoute(Approach),
    TooLarge,
}

impl Ending {
    pub fn route(self) -> Option<Itinerary> {
        if let Self::Found(itinerary) = self { Some(itinerary) } else { None }
    }
}

/// The nearest that a search came to the first stop that it did not make.
#[derive(Clone, Copy, Debug)]
pub(super) struct Approach {
    pub stop: usize,
    pub distance_m: f32,
    pub time_s: f64,
}

impl Approach {
    pub fn at_start(model: &Model) -> Self {
        let distance_m = model.ground.distance_m(model.ground.terminals[0], model.ground.terminals[1]);
        Self { stop: 0, distance_m, time_s: model.start_s }
    }

    pub fn is_nearer_than(&self, other: &Self) -> bool {
        self.stop > other.stop || (self.stop == other.stop && self.distance_m < other.distance_m)
    }
}

/// The stop that the labels of one stage make for.
struct Goal {
    node: Node,
    pixel: Pixel,
    /// From it straight through the later stops.
    beyond_m: f64,
    /// Its stay and theirs.
    stays_s: f64,
}

/// What tells whether a label can still lead to the best route.
struct Bounds<'a> {
    model: Model<'a>,
    goals: Vec<Goal>,
    /// The cost and the last step of the best so far.
    best: Option<(f64, Step)>,
    /// No route that costs more is wanted.
    ceiling: f64,
}

impl Bounds<'_> {
    /// Whether driving straight through the remaining stops would be in time, and better than the best so far.
    fn allow(&self, label: &Label) -> bool {
        let (model, goal) = (&self.model, self.goals.get(usize::from(label.stage)));
        let left_m = goal.map_or(0.0, |goal| {
            f64::from(model.ground.distance_m(label.step.pixel, goal.pixel)) + goal.beyond_m
        });
        let left_s = left_m / model.request.speed_mps + goal.map_or(0.0, |goal| goal.stays_s);
        let least_cost = model.cost(&label.state) + model.cost_of(left_s, left_m);
        label.state.time_s + left_s <= model.start_s + model.request.duration_s
            && least_cost <= self.ceiling
            && self.best.is_none_or(|(cost, _)| least_cost < cost * (1.0 - 1e-6))
    }
}

pub(super) struct Search<'a> {
    model: Model<'a>,
    lattice: &'a Lattice,
    slack: Slack,
    bounds: Bounds<'a>,
    labels: Labels<'a>,
    settled: Vec<Step>,
    most_settled: usize,
    /// The labels that arrive before the next tick, by the bits of their times.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    next_tick_s: f64,
    approach: Approach,
}

impl<'a> Search<'a> {
    pub fn new(model: Model<'a>, lattice: &'a Lattice, slack: Slack) -> Self {
        let mut goals: Vec<Goal> = Vec::new();
        for (stop, terminal) in model.request.stops.iter().zip(&model.ground.terminals[1..]).rev() {
            let node = lattice.node_of(model.ground, *terminal);
            let (pixel, next) = (lattice.pixel(node), goals.last());
            let beyond_m = next
                .map_or(0.0, |next| next.beyond_m + f64::from(model.ground.distance_m(pixel, next.pixel)));
            let stays_s = stop.stay_s + next.map_or(0.0, |next| next.stays_s);
            goals.push(Goal { node, pixel, beyond_m, stays_s });
        }
        goals.reverse();
        Self {
            model,
            lattice,
            slack,
            bounds: Bounds { model, goals, best: None, ceiling: f64::INFINITY },
            labels: Labels::new(model, lattice.nodes()),
            settled: Vec::new(),
            most_settled: usize::MAX,
            queue: BinaryHeap::new(),
            next_tick_s: model.start_s,
            approach: Approach::at_start(&model),
        }
    }

    /// Gives up on whatever would cost more than `ceiling`, and on everything once it has settled so many labels.
    pub fn within(mut self, ceiling: f64, most_settled: usize) -> Self {
        (self.bounds.ceiling, self.most_settled) = (ceiling, most_settled);
        self
    }

    /// Searches with ticks at the multiples of `tick_s`. Before each, `prepare` is told its time.
    pub fn run(
        mut self,
        tick_s: f64,
        mut prepare: impl FnMut(f64) -> Result<(), Diagnostic>,
    ) -> Result<Ending, Diagnostic> {
        let node = self.lattice.node_of(self.model.ground, self.model.ground.terminals[0]);
        let step = Step { left_s: 0.0, parent: u32::MAX, pixel: self.lattice.pixel(node) };
        self.offer(Label::new(self.model.first_state(), step, node, 0));
        let mut waits = 0;
        while !self.labels.all.is_empty() {
            self.next_tick_s = ((self.next_tick_s / tick_s).floor() + 1.0) * tick_s;
            prepare(self.next_tick_s)?;
            let arriving = self
                .labels
                .all
                .iter()
                .zip(0..)
                .filter(|(label, _)| label.settled.is_none() && label.state.time_s < self.next_tick_s);
            self.queue =
                arriving.map(|(label, index)| Reverse((label.state.time_s.to_bits(), index))).collect();

            // Each label's moves are found against the same labels and offered in order, whatever the threads.
            let all = self.labels.all.par_iter().with_min_len(LEAST_SHARE);
            let waiting = all.filter(|label| label.settled.is_some() && !label.is_dropped);
            let moves: Vec<Label> =
                waiting.flat_map_iter(|label| self.moves(*label, label.state.time_s)).collect();
            moves.into_iter().for_each(|label| self.offer(label));
            self.settle_arrivals();

            waits += self.labels.all.len();
            if self.is_full() || waits > MOST_WAITS {
                return Ok(Ending::TooLarge);
            }
            self.labels.wait(self.next_tick_s, |label| {
                self.lattice.admits(label.node, label.state.time_s) && self.bounds.allow(label)
            });
        }
        Ok(self
            .bounds
            .best
            .map_or(Ending::NoRoute(self.approach), |(_, last)| Ending::Found(self.trace(last))))
    }

    fn is_full(&self) -> bool {
        self.settled.len() >= self.most_settled || self.labels.all.len() >= MOST_LIVE
    }

    fn settle_arrivals(&mut self) {
        let mut moves = Vec::new();
        while let Some(Reverse((_, index))) = self.queue.pop().filter(|_| !self.is_full()) {
            if self.labels.all[index as usize].is_dropped {
                continue;
            }
            self.labels.settle(index as usize, self.settled.len() as u32);
            let label = self.labels.all[index as usize];
            self.settled.push(label.step);
            let stop = usize::from(label.stage);
            let distance_m = self.model.ground.distance_m(label.step.pixel, self.bounds.goals[stop].pixel);
            let approach = Approach { stop, distance_m, time_s: label.state.time_s };
            if approach.is_nearer_than(&self.approach) {
                self.approach = approach;
            }
            moves.extend(self.moves(label, 0.0));
            moves.drain(..).for_each(|label| self.offer(label));
        }
    }

    /// The labels that a settled one can make by leaving now: its stay if it is at its stop, and its drives.
    fn moves(&self, label: Label, left_s: f64) -> impl Iterator<Item = Label> {
        let (model, from, stage) = (&self.model, label.step.pixel, label.stage);
        let step_to = move |pixel| Step { left_s, parent: label.settled.unwrap_or(u32::MAX), pixel };
        let stay = (label.node == self.bounds.goals[usize::from(stage)].node).then(|| {
            let until_s = label.state.time_s + model.request.stops[usize::from(stage)].stay_s;
            Some(Label::new(
                model.wait(label.state, from, until_s, &mut |_| {})?,
                step_to(from),
                label.node,
                stage + 1,
            ))
        });
        // There is nothing to gain by joining a label that is as well off already.
        let unmatched = self
            .lattice
            .neighbours(label.node)
            .filter(move |node| !self.labels.cover(stage, *node, &label.state, self.slack));
        let drives = unmatched.filter_map(move |node| {
            let to = self.lattice.pixel(node);
            Some(Label::new(
                model.drive(label.state, [from, to], LOOKS, &mut |_| {})?,
                step_to(to),
                node,
                stage,
            ))
        });
        stay.flatten().into_iter().chain(drives)
    }

    /// Keeps a new label, unless it cannot lead to a better route.
    fn offer(&mut self, label: Label) {
        let Label { state, step, .. } = label;
        if !self.lattice.admits(label.node, state.time_s) || !self.bounds.allow(&label) {
            return;
        }
        if usize::from(label.stage) == self.bounds.goals.len() {
            if self.model.wait(state, step.pixel, state.time_s + HOLD_S, &mut |_| {}).is_some() {
                self.bounds.best = Some((self.model.cost(&state), step));
            }
        } else if !self.labels.cover(label.stage, label.node, &state, self.slack) {
            if state.time_s < self.next_tick_s {
                self.queue.push(Reverse((state.time_s.to_bits(), self.labels.all.len() as u32)));
            }
            self.labels.add(label, self.slack);
        }
    }

    fn trace(&self, last: Step) -> Itinerary {
        let parent = |step: &Step| self.settled.get(step.parent as usize).copied();
        let mut steps: Vec<Step> = std::iter::successors(Some(last), parent).collect();
        steps.reverse();
        let mut stops = 0..;
        let waypoint = |[step, next]: &[Step; 2]| Waypoint {
            pixel: step.pixel,
            until_s: next.left_s,
            stop: (next.pixel == step.pixel).then(|| stops.next()).flatten(),
        };
        Itinerary(steps.array_windows().map(waypoint).collect())
    }
}
