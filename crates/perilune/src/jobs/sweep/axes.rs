//! What a sweep runs over, each of which can be parsed from the text that a user types.

use std::{fmt, iter::StepBy, ops::Range, str::FromStr};

use perilune_frames::{Code, Diagnostic};
use perilune_scene::Override;
use perilune_sky::{Cadence, Epoch};

/// The epochs from a first up to and including a last, written `2027-01-01..2027-12-31`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EpochRange {
    pub(in crate::jobs) first: Epoch,
    pub(in crate::jobs) last: Epoch,
}

impl EpochRange {
    /// The range between two epochs, which must be in order.
    pub fn new(first: Epoch, last: Epoch) -> Result<Self, Diagnostic> {
        match first <= last {
            true => Ok(Self { first, last }),
            false => Err(Diagnostic::new(Code::InvalidValue, format!("{last} is before {first}"))),
        }
    }

    /// How many epochs it has, a step apart. It is a float, since a tiny step gives more than an integer holds.
    pub(crate) fn count(self, step: Cadence) -> f64 {
        let (span_s, step_s) = (self.last.since_s(self.first), step.nominal_s());
        if step.is_utc() {
            return step.count(self.first, span_s) as f64;
        }
        // A UTC day differs from 86,400 s of ET by microseconds, or by a leap second.
        ((span_s + (step_s / 2.0).min(1.0)) / step_s).floor() + 1.0
    }
}

impl FromStr for EpochRange {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (first, last) = text.split_once("..").ok_or_else(|| {
            Diagnostic::new(Code::Malformed, "expected FIRST..LAST, such as 2027-01-01..2027-12-31")
        })?;
        Self::new(first.parse()?, last.parse()?)
    }
}

/// The values that a sweep gives one attribute, written `/Prim.attribute=A,B,C`.
///
/// Commas inside brackets or quotes belong to a value, so `(0,2,0),(0,5,0)` is two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variation {
    pub(super) prim: String,
    pub(super) attribute: String,
    pub(super) values: Vec<String>,
}

impl Variation {
    /// The values of one attribute of the prim at this path, each spelt as in an [`Override`].
    pub fn new(prim: &str, attribute: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        let values = values.into_iter().map(|value| value.to_string()).collect();
        Self { prim: prim.to_owned(), attribute: attribute.to_owned(), values }
    }

    /// `/Prim.attribute`, as its column is headed.
    pub(super) fn name(&self) -> String {
        format!("{}.{}", self.prim, self.attribute)
    }

    pub(super) fn set_to(&self, value: &str) -> Override {
        Override { prim: self.prim.clone(), attribute: self.attribute.clone(), value: value.to_owned() }
    }
}

impl FromStr for Variation {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let all: Override = text.parse().map_err(|problem| Diagnostic::new(Code::Malformed, problem))?;
        let (mut depth, mut quoted) = (0, false);
        let values = all.value.split(|character| {
            match character {
                '"' => quoted = !quoted,
                '(' | '[' if !quoted => depth += 1,
                ')' | ']' if !quoted => depth -= 1,
                _ => {}
            }
            character == ',' && depth == 0 && !quoted
        });
        Ok(Self::new(&all.prim, &all.attribute, values.map(str::trim)))
    }
}

/// One of several equal parts of a sweep, written `1/4` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { number: 1, count: 1 };

    /// Part `number` of `count`, where `number` is from 1 to `count`.
    pub fn new(number: usize, count: usize) -> Result<Self, Diagnostic> {
        match (1..=count).contains(&number) {
            true => Ok(Self { number, count }),
            false => Err(Diagnostic::new(Code::InvalidValue, "expected I/N with I from 1 to N, such as 1/4")),
        }
    }

    /// Which of a sweep's cases are its own, counted from 0.
    pub(crate) fn indices(self, cases: usize) -> StepBy<Range<usize>> {
        (self.number - 1..cases).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        let [number, count] = [number, count].map(|text| text.trim().parse().unwrap_or(0));
        Self::new(number, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
