//! The cases of a sweep: every combination of a site, an epoch and attribute values.

use std::str::FromStr;

use perilune_scene::Override;
use perilune_sky::Epoch;

use super::{Args, sites, sites::Candidate};
use crate::cli::{Failure, Outcome};

/// The table is held in memory.
const MOST_CASES: f64 = 1e6;

/// `FIRST..LAST`.
#[derive(Clone, Copy)]
pub struct EpochRange(Epoch, Epoch);

impl FromStr for EpochRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) =
            text.split_once("..").ok_or("expected FIRST..LAST, such as 2027-01-01..2027-12-31")?;
        let epoch = |text: &str| text.parse::<Epoch>().map_err(|error| error.to_string());
        let (first, last) = (epoch(first)?, epoch(last)?);
        if first <= last { Ok(Self(first, last)) } else { Err(format!("{last} is before {first}")) }
    }
}

/// One attribute's values.
#[derive(Clone)]
pub struct Variation(Vec<Override>);

impl FromStr for Variation {
    type Err = String;

    /// Commas inside brackets or quotes belong to a value: `(0,2,0),(0,5,0)` is two.
    fn from_str(text: &str) -> Result<Self, String> {
        let all: Override = text.parse()?;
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
        Ok(Self(values.map(|value| Override { value: value.trim().to_owned(), ..all.clone() }).collect()))
    }
}

/// One run of a sweep. What it does not give is the scene's own.
pub struct Case<'a> {
    pub site: Option<&'a Candidate>,
    pub epoch: Option<Epoch>,
    pub overrides: Vec<&'a Override>,
}

/// The cases, ordered by site, then epoch, then each attribute.
pub struct Plan {
    sites: Vec<Candidate>,
    epochs: Vec<Epoch>,
    variations: Vec<Variation>,
}

impl Plan {
    pub fn new(args: &Args) -> Outcome<Self> {
        if args.epochs.is_none() && args.sites.is_none() && args.vary.is_empty() {
            return Err(Failure::input("there is nothing to sweep over; give --epochs, --sites or --vary"));
        }
        if args.step <= 0.0 {
            return Err(Failure::input("--step must be longer than zero"));
        }
        let sites = args.sites.as_deref().map(sites::read).transpose()?.unwrap_or_default();
        let epoch_count = args.epochs.map_or(0.0, |EpochRange(first, last)| {
            // A UTC day differs from 86,400 s of ET by microseconds, or by a leap second.
            ((last.since_s(first) + (args.step / 2.0).min(1.0)) / args.step).floor() + 1.0
        });
        let values: f64 = args.vary.iter().map(|variation| variation.0.len() as f64).product();
        let count = sites.len().max(1) as f64 * epoch_count.max(1.0) * values;
        if count > MOST_CASES {
            return Err(Failure::input(format!(
                "{count} cases are more than the limit of {MOST_CASES}; split the sweep"
            )));
        }
        let epoch = |index| args.epochs.map(|range| range.0.plus_s(index as f64 * args.step));
        Ok(Self {
            sites,
            epochs: (0..epoch_count as usize).filter_map(epoch).collect(),
            variations: args.vary.clone(),
        })
    }

    pub fn len(&self) -> usize {
        let values: usize = self.variations.iter().map(|variation| variation.0.len()).product();
        self.sites.len().max(1) * self.epochs.len().max(1) * values
    }

    pub fn case(&self, index: usize) -> Case<'_> {
        let mut rest = index;
        let mut digit = |radix: usize| {
            let digit = rest % radix.max(1);
            rest /= radix.max(1);
            digit
        };
        let mut overrides: Vec<_> =
            self.variations.iter().rev().map(|values| &values.0[digit(values.0.len())]).collect();
        overrides.reverse();
        let epoch = self.epochs.get(digit(self.epochs.len())).copied();
        Case { site: self.sites.get(digit(self.sites.len())), epoch, overrides }
    }
}
