//! Lanes of spans on one time axis.

use std::ops::Range;

use minijinja::{Value, context};
use perilune_sky::format_duration;

use super::{
    Lane, Report,
    axis::{Scale, tenths, time_axis},
};

const ACROSS: Range<f64> = 150.0..1030.0;
/// Neither a span nor a gap is drawn narrower, so that a short shadow shows.
const THINNEST: f64 = 0.8;
/// With more spans than this in a lane, the thinnest are drawn as they are and have no tooltips.
const MOST_WIDENED: usize = 200;

pub(super) fn chart(report: &Report) -> Value {
    let (scale, ticks) = time_axis(report, ACROSS, 10.0);
    let lane = |lane: &Lane| {
        let total_s: f64 = lane.partly_s.iter().map(|span| span.end - span.start).sum();
        context! {
            prim => lane.prim,
            label => lane.label,
            topic => lane.topic,
            share => format!("{:.1}%", 100.0 * total_s / scale.values.end + 0.0),
            partly => bars(report, &scale, &lane.partly_s),
            wholly => bars(report, &scale, &lane.wholly_s),
        }
    };
    context! { left => ACROSS.start, right => ACROSS.end, ticks, lanes => report.lanes.iter().map(lane).collect::<Vec<_>>() }
}

pub(super) fn bars(report: &Report, scale: &Scale, spans_s: &[Range<f64>]) -> Vec<Value> {
    let few = spans_s.len() <= MOST_WIDENED;
    let bar = |(index, span): (usize, &Range<f64>)| {
        let (x, mut end) = (scale.at(span.start), scale.at(span.end));
        if few {
            let next = spans_s.get(index + 1).filter(|next| next.start > span.end);
            end = next.map_or(end, |next| end.min(scale.at(next.start) - THINNEST)).max(x + THINNEST);
        }
        let from = if report.epoch_jumped {
            format_duration(span.start)
        } else {
            report.start.plus_s(span.start).to_string()
        };
        let tip = few.then(|| format!("{} from {from}", format_duration(span.end - span.start)));
        (end > x).then(|| context! { x, width => tenths(end - x), tip })
    };
    spans_s.iter().enumerate().filter_map(bar).collect()
}
