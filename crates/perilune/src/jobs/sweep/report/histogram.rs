//! How many cases have each value of a figure.

use std::ops::Range;

use minijinja::{Value, context};
use perilune_survey::report::drawing::{Scale, round_step, tenths};

use super::{CaseRecord, Spread, Unit};
use crate::jobs::verdict::Status;

const ACROSS: Range<f64> = 44.0..524.0;
const UP: Range<f64> = 142.0..22.0;

/// Bars with round edges, each split into the cases that kept the rules and those that did not.
pub(super) fn chart(spread: &Spread, cases: &[CaseRecord]) -> Value {
    let unit = Unit::of(spread);
    let (least, greatest) = (spread.min * unit.factor, spread.max * unit.factor);
    // Rounding the step up leaves about the square root of the number of cases.
    let step = round_step((greatest - least) / (1.8 * (spread.cases as f64).sqrt()).clamp(10.0, 50.0));
    let first = (least / step).floor();
    let mut counts = vec![[0_u32; 2]; ((greatest / step).ceil() - first).clamp(1.0, 100.0) as usize];
    for case in cases {
        if let Some(value) = case.figures.get(&spread.figure) {
            let bin = ((value * unit.factor / step - first) as usize).min(counts.len() - 1);
            counts[bin][usize::from(case.status != Status::Ok)] += 1;
        }
    }
    let edge = |bin: usize| (first + bin as f64) * step;
    let tallest = counts.iter().map(|[kept, failed]| kept + failed).fold(4, u32::max);
    let across = Scale { values: edge(0)..edge(counts.len()), chart: ACROSS };
    let up = Scale { values: 0.0..f64::from(tallest), chart: UP };
    let bar = |(bin, &[kept, failed]): (usize, &[u32; 2])| {
        let [left, right] = [bin, bin + 1].map(|bin| across.at(edge(bin)));
        let [from, to] = [bin, bin + 1].map(|bin| unit.words(edge(bin) / unit.factor));
        // One case in a tail must still show.
        let height =
            |count: u32| if count == 0 { 0.0 } else { tenths(UP.start - up.at(count.into())).max(1.5) };
        (kept + failed > 0).then(|| {
            context! {
                x => left + 0.5, width => tenths(right - left - 1.0), kept => height(kept), failed => height(failed),
                tip => format!("{from} to {to}: {} of the cases", kept + failed),
            }
        })
    };
    let most_ticks = if unit.decimals.is_some_and(|decimals| decimals > 3) { 4.0 } else { 7.0 };
    context! {
        bars => counts.iter().enumerate().filter_map(bar).collect::<Vec<_>>(),
        across => across.ticks(most_ticks, unit.symbol),
        up => up.ticks(4.0, ""),
        marks => [spread.p5, spread.p50, spread.p95].map(|value| across.at(value * unit.factor)),
        left => ACROSS.start, right => ACROSS.end, bottom => UP.start,
    }
}
