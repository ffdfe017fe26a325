//! What a prim has done on its routes: its totals and its events.

use std::ops::Range;

use perilune_core::{Describe, History, Lane, Occurrence, Quantity, Unit};
use perilune_sky::Epoch;
use perilune_survey::report::Topic;

use super::{RouteState, Traverse};

/// How things stand at a node, and so until the next one.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub elapsed_s: f64,
    pub state: RouteState,
    /// The passage that it is staying at.
    pub halt: Option<usize>,
    pub speed_mps: f64,
    pub slip: f64,
    pub motor_w: f64,
}

#[derive(Default)]
pub(super) struct Log {
    last: Entry,
    /// Whether the last event is a halt that is still going on.
    is_halting: bool,
    distance_m: f64,
    motor_j: f64,
    worst_slip: f64,
    pub worst_tilt_deg: f64,
    driving_s: Vec<Range<f64>>,
    arrived_s: Option<f64>,
    stopped_s: Option<f64>,
    events: Vec<Occurrence>,
    /// As of the last instant, node or not: the speed, the odometer and the distance still to go.
    pub readings: [f64; 3],
}

impl Log {
    /// Ends the halt or the stage that is under way, as the route or the epoch is changed.
    pub fn break_off(&mut self, epoch: Epoch, elapsed_s: f64) {
        self.count_to(elapsed_s);
        self.end_halt(epoch);
        self.last = Entry { elapsed_s, ..Entry::default() };
    }

    /// Goes on from where a jump of the epoch has put it, which is nothing that it did.
    pub fn jump_to(&mut self, entry: Entry) {
        self.last = entry;
    }

    /// Adds the time since the last node, and what has happened at this one. `detail` names the place that
    /// it has come to, or says why it has stopped.
    pub fn note(&mut self, entry: Entry, epoch: Epoch, detail: impl Fn() -> String) {
        self.count_to(entry.elapsed_s);
        let before = std::mem::replace(&mut self.last, entry);
        if (before.state, before.halt) == (entry.state, entry.halt) {
            return;
        }
        self.end_halt(epoch);
        let (name, label, topic) = match entry.state {
            state if state == before.state && state != RouteState::Halted => return,
            RouteState::Waiting => return,
            RouteState::Driving if before.state == RouteState::Halted => return,
            RouteState::Driving => ("sets out", "Sets out".to_owned(), Topic::Other),
            RouteState::Halted => ("halt", format!("Halt at {}", detail()), Topic::Other),
            RouteState::Arrived => ("arrives", format!("Arrives at {}", detail()), Topic::Other),
            RouteState::Stuck => ("stuck", format!("Stuck, as {}", detail()), Topic::Alert),
            RouteState::Flat => ("out of power", format!("Stopped, as {}", detail()), Topic::Alert),
            RouteState::Off => ("leaves its route", "Leaves its route".to_owned(), Topic::Other),
        };
        let mut event = Occurrence::new(name, topic, epoch);
        self.is_halting = entry.state == RouteState::Halted;
        (event.label, event.is_open) = (label, self.is_halting);
        self.events.push(event);
        if entry.state == RouteState::Arrived {
            self.arrived_s = Some(entry.elapsed_s);
        } else if topic == Topic::Alert {
            self.stopped_s.get_or_insert(entry.elapsed_s);
        }
    }

    fn count_to(&mut self, elapsed_s: f64) {
        let Entry { elapsed_s: since_s, state, speed_mps, slip, motor_w, .. } = self.last;
        if state != RouteState::Driving || elapsed_s <= since_s {
            return;
        }
        self.distance_m += speed_mps * (elapsed_s - since_s);
        self.motor_j += motor_w * (elapsed_s - since_s);
        self.worst_slip = self.worst_slip.max(slip.abs());
        match self.driving_s.last_mut().filter(|span| span.end == since_s) {
            Some(span) => span.end = elapsed_s,
            None => self.driving_s.push(since_s..elapsed_s),
        }
    }

    fn end_halt(&mut self, epoch: Epoch) {
        if let Some(halt) = self.events.last_mut().filter(|_| std::mem::take(&mut self.is_halting)) {
            (halt.end, halt.is_open) = (Some(epoch), false);
        }
    }
}

impl Describe for Traverse {
    const KIND: &'static str = "Route";
    const TOPIC: Topic = Topic::Other;

    fn readings(&self) -> Vec<Quantity> {
        let [_, odometer_m, remaining_m] = self.log.readings;
        vec![
            Quantity::new("odometer_m", odometer_m, Unit::Metres).worded("", " driven"),
            Quantity::new("remaining_m", remaining_m, Unit::Metres).worded("", " to go"),
        ]
    }

    fn history(&self, _: f64) -> History {
        let log = &self.log;
        let driving_s = log.driving_s.iter().fold(0.0, |sum_s, span| sum_s + (span.end - span.start));
        let seconds = |name, words, value| Quantity::new(name, value, Unit::Seconds).worded(words, "");
        let totals = [
            Some(
                Quantity::new("route_m", log.distance_m, Unit::Metres)
                    .worded("", " driven")
                    .headline("Distance on route")
                    .column(),
            ),
            Some(seconds("driving_s", "moving for ", driving_s).column()),
            (log.motor_j > 0.0).then(|| {
                Quantity::new("wh_per_km", log.motor_j / 3.6 / log.distance_m, Unit::WattHoursPerKilometre)
                    .column()
            }),
            (log.worst_slip > 0.0).then(|| {
                Quantity::new("worst_slip", log.worst_slip, Unit::Share).worded("worst slip ", "").column()
            }),
            Some(
                Quantity::new("worst_tilt_deg", log.worst_tilt_deg, Unit::Degrees)
                    .worded("worst tilt ", "")
                    .column(),
            ),
            Some(Quantity::new("remaining_m", log.readings[2], Unit::Metres).worded("", " to go").column()),
            log.arrived_s.map(|arrived_s| seconds("arrived_s", "arrives after ", arrived_s)),
            log.stopped_s.map(|stopped_s| seconds("stopped_s", "stopped after ", stopped_s).alert()),
        ];
        let mut history = History::of_totals(totals.into_iter().flatten().collect::<Vec<_>>());
        history.lanes.push(Lane::new("Driving", Topic::Other, log.driving_s.clone()));
        history.events.clone_from(&log.events);
        history
    }
}
