//! What panels, loads and batteries show in summaries, reports, the HUD and sweeps.

use perilune_core::{Availability, Describe, History, Lane, Occurrence, Quantity, Unit};
use perilune_survey::report::Topic;

use super::{Battery, BatteryEventKind, Load, Panel};

impl Describe for Panel {
    const KIND: &'static str = "Panel";
    const TOPIC: Topic = Topic::Power;

    fn readings(&self) -> Vec<Quantity> {
        vec![Quantity::new("power_w", self.power_w(), Unit::Watts)]
    }

    fn history(&self, _: f64) -> History {
        History::of_totals([
            Quantity::new("energy_wh", self.energy_wh(), Unit::WattHours)
                .worded("", " made")
                .headline("Solar energy"),
            Quantity::new("peak_w", self.peak_w(), Unit::Watts).worded("", " at the most"),
        ])
    }
}

impl Describe for Load {
    const KIND: &'static str = "Load";
    const TOPIC: Topic = Topic::Power;

    fn readings(&self) -> Vec<Quantity> {
        vec![Quantity::new("load_w", self.power_w(), Unit::Watts)]
    }

    fn history(&self, _: f64) -> History {
        History::of_totals([
            Quantity::new("load_wh", self.energy_wh(), Unit::WattHours).worded("", " asked for")
        ])
    }
}

impl Describe for Battery {
    const KIND: &'static str = "Battery";
    const TOPIC: Topic = Topic::Power;

    fn readings(&self) -> Vec<Quantity> {
        vec![
            Quantity::new("net_w", self.net_w(), Unit::NetWatts),
            Quantity::new("stored_wh", self.stored_wh(), Unit::WattHours),
            Quantity::new("charge", self.charge(), Unit::Share),
        ]
    }

    fn history(&self, run_s: f64) -> History {
        let mut history = History::of_totals([
            Quantity::new("charge", self.charge(), Unit::Share).worded("charge ends at ", ""),
            (Quantity::new("lowest_charge", self.lowest_charge(), Unit::Share).worded("lowest ", ""))
                .headline("Lowest charge")
                .column(),
            Quantity::new("unmet_wh", self.unmet_wh(), Unit::WattHours).worded("", " of demand unmet"),
            Quantity::new("deepest_discharge_wh", self.deepest_discharge_wh(), Unit::WattHours)
                .worded("deepest discharge ", "")
                .column(),
        ]);
        let mut empty_s = Vec::new();
        for (index, event) in self.events().iter().enumerate() {
            let mut occurrence = Occurrence::new(event.kind.to_string(), Topic::Power, event.epoch);
            occurrence.label = format!("Battery {}", event.kind);
            if event.kind == BatteryEventKind::Empty {
                let next = self.events().get(index + 1);
                empty_s.push(event.elapsed_s..next.map_or(run_s, |next| next.elapsed_s));
                (occurrence.topic, occurrence.ending) = (Topic::Alert, None);
                (occurrence.end, occurrence.is_open) = (next.map(|next| next.epoch), next.is_none());
            }
            history.events.push(occurrence);
        }
        if let Some(first_s) = empty_s.first().map(|span| span.start) {
            history.totals.push(
                Quantity::new("first_empty_s", first_s, Unit::Seconds).worded("empty after ", "").alert(),
            );
        }
        let starts_s = [0.0].into_iter().chain(empty_s.iter().map(|span| span.end));
        let ends_s = empty_s.iter().map(|span| span.start).chain([run_s]);
        let charged_s =
            starts_s.zip(ends_s).map(|(start_s, end_s)| start_s..end_s).filter(|span| !span.is_empty());
        history.availabilities.push(Availability::new(
            ["Power", "not empty", "outage"],
            charged_s.collect(),
            run_s,
        ));
        history.lanes.push(Lane::new("Battery empty", Topic::Alert, empty_s));
        history
    }
}
