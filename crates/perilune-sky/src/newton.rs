//! Newton's form of the interpolating polynomial, for Lagrange's problem and for Hermite's.

use glam::DVec3;

/// Enough for the 32 terms that a file may ask for, and one more state to estimate their error.
const MOST_TERMS: usize = 34;

/// A time, a value and a slope. The slope counts only where a node is given twice in a row.
pub(crate) type Node = (f64, DVec3, DVec3);
/// A node's time, and the divided difference of all the nodes up to it.
pub(crate) type Term = (f64, DVec3);

/// Finds the terms of the polynomial through the nodes, and lends them to `then`.
#[inline]
pub(crate) fn fit<T>(nodes: impl Iterator<Item = Node>, then: impl FnOnce(&[Term]) -> T) -> T {
    let (mut terms, mut slopes, mut count) = ([(0.0, DVec3::ZERO); MOST_TERMS], [DVec3::ZERO; MOST_TERMS], 0);
    for (time_s, value, slope) in nodes.take(MOST_TERMS) {
        (terms[count], slopes[count]) = ((time_s, value), slope);
        count += 1;
    }
    for order in 1..count {
        for index in (order..count).rev() {
            let (time_s, value) = terms[index];
            let span_s = time_s - terms[index - order].0;
            terms[index].1 =
                if span_s == 0.0 { slopes[index] } else { (value - terms[index - 1].1) / span_s };
        }
    }
    then(&terms[..count])
}

/// A polynomial's value and slope at a time, by Horner's rule.
#[inline]
pub(crate) fn value_and_slope(terms: &[Term], at_s: f64) -> (DVec3, DVec3) {
    terms.iter().rfold((DVec3::ZERO, DVec3::ZERO), |(value, slope), &(time_s, difference)| {
        let since_s = at_s - time_s;
        (difference + value * since_s, value + slope * since_s)
    })
}
