//! Whether tabulated states support the interpolation that their file asks for.
//!
//! The error between two states is estimated as the next term of Newton's series: how far the
//! position moves when one more state is taken in. That shows a step that is too long, a hole, an
//! unmarked manoeuvre, velocities that do not match the positions, and crowded states, whose
//! rounding a polynomial magnifies by up to the cube of the ratio of the steps. Only crowding can be
//! cured, by choosing other states for that one interval.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::DVec3;
use perilune_frames::Code;

use super::interpolation::{Interpolation, MOST_TERMS, Sample};
use crate::{
    Epoch,
    kernels::{STATE_WORDS, Table},
    warnings::Warnings,
};

/// A larger error draws a warning.
const TOLERATED_M: f64 = 100.0;
/// A smaller error leaves the file's own interpolation alone, however its states are spaced.
const NEGLIGIBLE_M: f64 = 0.01;
/// States are crowded if they are nearer each other than this share of the interval that they serve.
const CROWDED: f64 = 0.2;
/// Other states replace the file's choice only if their error is at most this share of its.
const WORTHWHILE: f64 = 0.25;
/// Within so short an interval a straight line is exact, and rounding would spoil a curve's velocity.
const INSTANT_S: f64 = 0.01;
/// Where in an interval the error is taken. At the very middle, errors of opposite sign can cancel.
const PROBE: f64 = 0.4;
const CUBIC: Interpolation = Interpolation::Hermite { samples: 2 };

/// The states that serve one interval in place of those that the file's method would take.
#[derive(Debug)]
pub(super) struct Stencil {
    interpolation: Interpolation,
    samples: Vec<Sample>,
}

impl Stencil {
    pub(super) fn state(&self, et_s: f64) -> (DVec3, DVec3) {
        self.interpolation.through(&self.samples, et_s)
    }
}

/// What is wrong with the intervals of one trajectory, gathered into a warning of each kind.
#[derive(Default)]
pub(super) struct Findings {
    doubtful: Tally,
    thinned: Tally,
}

#[derive(Default)]
struct Tally {
    count: usize,
    worst_m: f64,
    worst_span_et_s: (f64, f64),
}

impl Findings {
    /// Examines the intervals of an OEM's segment that reach into a span. Returns a stencil for each
    /// that needs one, with the time at which the interval begins.
    pub(super) fn thin(
        &mut self,
        all: &[Sample],
        method: Interpolation,
        span_et_s: (f64, f64),
    ) -> Vec<(f64, Stencil)> {
        let mut stencils = Vec::new();
        let used =
            Interval::each(all).filter(|it| it.end().et_s > span_et_s.0 && it.start().et_s < span_et_s.1);
        for interval in used {
            let window = &all[method.window(all.len(), interval.after)];
            let extent_s = window[window.len() - 1].et_s - window[0].et_s;
            if interval.length_s() < INSTANT_S.min(extent_s / 100.0) {
                let samples = vec![*interval.start(), *interval.end()];
                stencils.push((
                    samples[0].et_s,
                    Stencil { interpolation: Interpolation::Lagrange { samples: 2 }, samples },
                ));
                continue;
            }
            let mut error_m = interval.declared_error_m(method);
            let is_crowded =
                window.array_windows().any(|[one, next]| next.et_s - one.et_s < interval.least_spacing_s());
            if error_m > NEGLIGIBLE_M && is_crowded {
                let [one_sided, spread] =
                    [false, true].map(|skips| interval.uncrowded(method, window.len(), skips));
                let (stencil, left_m) = if spread.1 < one_sided.1 { spread } else { one_sided };
                if left_m < WORTHWHILE * error_m {
                    let at_s = interval.probe_et_s();
                    self.thinned
                        .note(&interval, stencil.state(at_s).0.distance(method.through(window, at_s).0));
                    stencils.push((interval.start().et_s, stencil));
                    error_m = left_m;
                }
            }
            self.doubtful.note(&interval, error_m);
        }
        stencils
    }

    /// Examines an SPK's table, at the times for which it has priority. An SPK is never thinned, so
    /// that it always gives what SPICE gives.
    pub(super) fn examine(&mut self, table: &Table<'_>, has_priority: impl Fn(f64) -> bool) {
        let sample = |(state, &et_s): (&[f64; STATE_WORDS], &f64)| Sample {
            et_s,
            position_m: DVec3::from_slice(state) * 1e3,
            velocity_mps: DVec3::from_slice(&state[3..]) * 1e3,
        };
        let all: Vec<Sample> =
            table.states.as_chunks().0.iter().zip(&table.epochs_et_s).map(sample).collect();
        let method = match table.is_hermite {
            true => Interpolation::Hermite { samples: table.window.clamp(2, MOST_TERMS / 2) },
            false => Interpolation::Lagrange { samples: table.window.max(2) },
        };
        for interval in Interval::each(&all) {
            let error_m = interval.declared_error_m(method);
            if error_m > TOLERATED_M && has_priority(interval.probe_et_s()) {
                self.doubtful.note(&interval, error_m);
            }
        }
    }

    pub(super) fn warn(&self, warnings: &mut Warnings) {
        if let Some(place) = self.thinned.describe() {
            warnings.add(Code::Doubtful, format!(
                "some states are too close together for its interpolation, which would be {place}, so others are \
                 used there; remove the crowded states, or begin a new segment at them"
            ));
        }
        if let Some(place) = self.doubtful.describe() {
            warnings.add(Code::Doubtful, format!(
                "its states do not support its interpolation, which may be {place}; write them at a shorter and \
                 more even step, and begin a new segment at each manoeuvre or gap"
            ));
        }
    }
}

impl Tally {
    fn note(&mut self, interval: &Interval<'_>, error_m: f64) {
        self.count += usize::from(error_m > TOLERATED_M);
        if error_m > self.worst_m {
            (self.worst_m, self.worst_span_et_s) = (error_m, (interval.start().et_s, interval.end().et_s));
        }
    }

    fn describe(&self) -> Option<String> {
        let (from, to) = (Epoch::from_et_s(self.worst_span_et_s.0), Epoch::from_et_s(self.worst_span_et_s.1));
        let others = match self.count.checked_sub(1)? {
            0 => String::new(),
            1 => format!(" (and over {TOLERATED_M} m in one other interval)"),
            count => format!(" (and over {TOLERATED_M} m in {count} other intervals)"),
        };
        let decimals = usize::from(self.worst_m < 1e4);
        Some(format!("{:.decimals$} km off between {from} and {to}{others}", self.worst_m / 1e3))
    }
}

/// The time between the sample numbered `after` and the one before it.
struct Interval<'a> {
    all: &'a [Sample],
    after: usize,
}

impl<'a> Interval<'a> {
    fn each(all: &'a [Sample]) -> impl Iterator<Item = Self> {
        (1..all.len()).map(move |after| Self { all, after })
    }

    fn start(&self) -> &'a Sample {
        &self.all[self.after - 1]
    }

    fn end(&self) -> &'a Sample {
        &self.all[self.after]
    }

    fn length_s(&self) -> f64 {
        self.end().et_s - self.start().et_s
    }

    fn least_spacing_s(&self) -> f64 {
        CROWDED * self.length_s()
    }

    fn probe_et_s(&self) -> f64 {
        self.start().et_s + PROBE * self.length_s()
    }

    fn declared_error_m(&self, method: Interpolation) -> f64 {
        let window = method.window(self.all.len(), self.after);
        let earlier = self.spaced(self.all[..=window.start].iter().rev(), true).next();
        let later = self.spaced(self.all[window.end - 1..].iter(), true).next();
        self.error_m(method, &self.all[window], [earlier, later])
    }

    /// Up to `size` states that are not crowded, and their error. A crowded state is passed over if
    /// `skips`. Otherwise it ends the search on its side, since it often marks a manoeuvre.
    fn uncrowded(&self, method: Interpolation, size: usize, skips: bool) -> (Stencil, f64) {
        let mut earlier = self.spaced(self.all[..self.after].iter().rev(), skips).peekable();
        let mut later = self.spaced(self.all[self.after..].iter(), skips).peekable();
        let mut samples = vec![*self.start(), *self.end()];
        while samples.len() < size {
            let reach_s =
                |next: Option<&&Sample>| next.map_or(f64::MAX, |next| (next.et_s - self.probe_et_s()).abs());
            let nearer =
                if reach_s(earlier.peek()) < reach_s(later.peek()) { earlier.next() } else { later.next() };
            let Some(nearer) = nearer else { break };
            samples.push(*nearer);
        }
        // Their velocities make up for a lack of states.
        let interpolation = if samples.len() <= size / 2 {
            Interpolation::Hermite { samples: samples.len() }
        } else {
            method
        };
        let error_m = self.error_m(interpolation, &samples, [earlier.next(), later.next()]);
        (Stencil { interpolation, samples }, error_m)
    }

    /// The states after the first of `outward` that are not crowded against the last one taken.
    fn spaced(
        &self,
        mut outward: impl Iterator<Item = &'a Sample>,
        skips: bool,
    ) -> impl Iterator<Item = &'a Sample> {
        let (least_s, mut last) = (self.least_spacing_s(), outward.next());
        std::iter::from_fn(move || {
            let from_s = last?.et_s;
            let is_clear = |sample: &&Sample| (sample.et_s - from_s).abs() >= least_s;
            last = if skips { outward.find(is_clear) } else { outward.next().filter(is_clear) };
            last
        })
    }

    /// The error of the polynomial through `nodes`, given the next state on each side of them.
    fn error_m(&self, method: Interpolation, nodes: &[Sample], beyond: [Option<&Sample>; 2]) -> f64 {
        let at_s = self.probe_et_s();
        let position_m = method.position_and_slope(nodes.iter(), at_s).0;
        let away_m = |other: (DVec3, DVec3)| {
            Some(other.0.distance(position_m)).filter(|it| it.is_finite()).unwrap_or(f64::MAX)
        };
        let from_cubic_m = || away_m(CUBIC.position_and_slope([self.start(), self.end()].into_iter(), at_s));
        let is_hermite = matches!(method, Interpolation::Hermite { .. });

        // The lesser side counts, since a manoeuvre just beyond the nodes does them no harm.
        let next_terms = beyond
            .into_iter()
            .flatten()
            .map(|next| away_m(method.position_and_slope(nodes.iter().chain([next]), at_s)));
        let error_m = next_terms.reduce(f64::min).unwrap_or_else(|| match nodes {
            [_, _] if is_hermite => {
                // A cubic's error on a circular arc.
                let speed_mps = self.start().velocity_mps.length().max(self.end().velocity_mps.length());
                speed_mps * self.length_s() * self.turn_rad().powi(3) / 384.0
            }
            [_, _] | [_, _, _] if !is_hermite => from_cubic_m(),
            _ => {
                // With no state to add, the last term stands in for the next.
                let reach_s = |node: &Sample| (node.et_s - at_s).abs();
                let farthest_s = nodes.iter().map(reach_s).fold(0.0, f64::max);
                away_m(
                    method.position_and_slope(nodes.iter().filter(|node| reach_s(node) < farthest_s), at_s),
                )
            }
        });
        // Positions a whole orbit apart look smooth, and only the velocities tell.
        if !is_hermite && self.turn_rad() > FRAC_PI_2 { error_m.max(from_cubic_m()) } else { error_m }
    }

    /// The angle from the first velocity to the chord, and on to the second.
    fn turn_rad(&self) -> f64 {
        let chord_m = self.end().position_m - self.start().position_m;
        let least_speed_mps = self.start().velocity_mps.length().min(self.end().velocity_mps.length());
        // A chord far shorter than the distance flown means that the path has come round.
        if chord_m.length() < 0.5 * least_speed_mps * self.length_s() {
            return PI;
        }
        // With no velocity or no chord there is no angle, and `max` makes that 0.
        let angle_rad = |sample: &Sample| sample.velocity_mps.angle_between(chord_m).max(0.0);
        angle_rad(self.start()) + angle_rad(self.end())
    }
}
