//! Values that change with time, interpolated as Pixar's OpenUSD does.

use std::sync::Arc;

use glam::DQuat;

use super::quaternion::orientation;
use super::spline::{Extrapolation, Spline};
use crate::value::{Precision, Value};

/// A value at one time code; none where the sample is blocked.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub time_code: f64,
    pub value: Option<Value>,
}

/// An attribute's animation in its own layer's time. Instances share it.
#[derive(Clone, Debug)]
pub(crate) enum Curve {
    /// In order of time. Two at one time make a jump.
    Samples(Arc<[Sample]>),
    Spline(Arc<Spline>),
}

/// From a layer's time codes to the stage's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    pub offset: f64,
    pub scale: f64,
}

impl Timing {
    pub const UNCHANGED: Self = Self { offset: 0.0, scale: 1.0 };
}

/// A curve placed in the stage's time.
#[derive(Clone, Debug)]
pub(crate) struct Animation {
    pub curve: Curve,
    pub timing: Timing,
}

impl Animation {
    pub fn samples(&self) -> &[Sample] {
        match &self.curve {
            Curve::Samples(samples) => samples,
            Curve::Spline(_) => &[],
        }
    }

    pub fn is_spline(&self) -> bool {
        matches!(self.curve, Curve::Spline(_))
    }

    /// The stage's time code of its last change; none if it goes on for ever.
    pub fn end(&self) -> Option<f64> {
        let last = match &self.curve {
            Curve::Samples(samples) => samples.last().map(|sample| sample.time_code),
            Curve::Spline(spline) if matches!(spline.after, Extrapolation::Held | Extrapolation::Blocked) => {
                spline.knots.last().map(|knot| knot.time_code)
            }
            Curve::Spline(_) => return None,
        };
        Some(last.map_or(f64::NEG_INFINITY, |last| self.timing.offset + self.timing.scale * last))
    }

    /// Whether its times, and a spline's knots, are finite.
    pub fn is_finite(&self) -> bool {
        match &self.curve {
            Curve::Samples(samples) => samples.iter().all(|sample| sample.time_code.is_finite()),
            Curve::Spline(spline) => spline.is_finite(),
        }
    }

    /// An op's numbers at `time_code`, rounded to the attribute's type; none while it is blocked.
    /// Four numbers are a quaternion.
    pub fn evaluate<'a>(
        &'a self,
        time_code: f64,
        precision: Precision,
        buffer: &'a mut [f64; 16],
    ) -> Option<&'a [f64]> {
        let time_code = (time_code - self.timing.offset) / self.timing.scale;
        let samples = match &self.curve {
            Curve::Samples(samples) => samples,
            Curve::Spline(spline) => {
                buffer[0] = precision.round(spline.evaluate(time_code)?);
                return Some(&buffer[..1]);
            }
        };
        let (earlier, later) =
            samples.split_at(samples.partition_point(|sample| sample.time_code <= time_code));
        let before = earlier.last().or(later.first())?;
        let from = before.value.as_ref()?.numbers()?;
        // Outside the samples, on one, and up to a blocked one, the value is held.
        let after = later.first().filter(|_| before.time_code < time_code);
        let Some((after, to)) = after.and_then(|after| Some((after, after.value.as_ref()?.numbers()?)))
        else {
            return Some(from);
        };

        let share = (time_code - before.time_code) / (after.time_code - before.time_code);
        if let (Ok(from), Ok(to)) = (from.try_into(), to.try_into()) {
            buffer[..4].copy_from_slice(&slerp(from, to, share, precision));
        } else {
            // Pixar rounds each term of a vector, but only the sum of a scalar.
            let term = |number| if from.len() > 1 { precision.round(number) } else { number };
            for ((slot, from), to) in buffer.iter_mut().zip(from).zip(to) {
                *slot = precision.round(term((1.0 - share) * from) + term(share * to));
            }
        }
        buffer.get(..from.len())
    }
}

/// Turns at a steady rate, the short way round. Quaternions have their real part first.
///
/// Each step is rounded as in Pixar's OpenUSD, since an `orient` magnifies the last bit of its real
/// part. Below half a degree Pixar's result is not a unit quaternion, and this one is exact instead.
fn slerp(from: [f64; 4], to: [f64; 4], share: f64, precision: Precision) -> [f64; 4] {
    let typed = |number| precision.round(number);
    let working =
        |number| if precision == Precision::Double { number } else { Precision::Float.round(number) };
    let product = |index: usize| working(from[index] * to[index]);
    let cos = working(typed(working(working(product(1) + product(2)) + product(3))) + product(0));
    if 1.0 - cos.abs() > 1e-5 {
        let angle = typed(cos.abs().acos());
        let weight = |share: f64| typed((share * angle).sin() / typed(angle.sin()));
        let (from_weight, to_weight) = (weight(1.0 - share), weight(share).copysign(cos));
        return std::array::from_fn(|index| {
            typed(typed(from_weight * from[index]) + typed(to_weight * to[index]))
        });
    }
    let (from, to) = (orientation(from), orientation(to));
    let turn = from.inverse() * to;
    let turned =
        from * DQuat::from_scaled_axis(if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() * share);
    [turned.w, turned.x, turned.y, turned.z]
}
