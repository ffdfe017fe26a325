//! Each feature's results, as the report's figures, lanes and lists.

use perilune_sim::results::{PrimResults, Quantity, Role};
use perilune_survey::report::{Entry, Figure, Lane, Listing, Report, Topic};

/// Of each kind of feature. The timeline and the plots show the rest.
const MOST_FIGURES: usize = 4;

/// Adds results that come in order of kind.
pub(super) fn add(report: &mut Report, results: &[PrimResults]) {
    for of_one_kind in results.chunk_by(|a, b| a.kind == b.kind) {
        report.figures.extend(of_one_kind.iter().filter_map(figure).take(MOST_FIGURES));
    }
    for PrimResults { prim, history, .. } in results {
        report.lanes.extend(history.lanes.iter().map(|lane| Lane {
            prim: prim.clone(),
            label: lane.label.clone(),
            topic: lane.topic,
            partly_s: lane.spans_s.clone(),
            wholly_s: lane.spans_s.clone(),
        }));
        if !(history.availabilities.is_empty() && history.events.is_empty()) {
            let entries = history.events.iter().map(|event| Entry {
                name: event.label.clone(),
                topic: event.topic,
                start: event.start,
                end: event.end.or(event.is_open.then_some(report.end)),
            });
            report.listings.push(Listing { prim: prim.clone(), entries: entries.collect() });
        }
    }
}

/// The feature's headline, with its alerts and then its other totals beneath.
fn figure(results: &PrimResults) -> Option<Figure> {
    let (headlines, mut details): (Vec<Quantity>, Vec<Quantity>) =
        results.history.quantities().partition(|total| total.role != Role::Detail);
    let headline = headlines.first()?;
    let Role::Headline(label) = headline.role else { return None };
    details.retain(|detail| detail.is_alert || detail.value != 0.0);
    details.sort_by_key(|detail| !detail.is_alert);
    let phrases: Vec<_> = details.iter().map(|detail| detail.phrase_with(&detail.short_figure())).collect();
    let note = match results.history.availabilities.first() {
        Some(unbroken) if phrases.is_empty() => format!("no {}", unbroken.gap),
        _ => phrases.join(", "),
    };
    let topic = if details.iter().any(|detail| detail.is_alert) { Topic::Alert } else { results.topic };
    Some(Figure {
        topic,
        label: label.to_owned(),
        prim: results.prim.clone(),
        value: headline.short_figure(),
        note,
    })
}
