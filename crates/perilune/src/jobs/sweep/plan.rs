//! The cases of a sweep: every combination of a site, an epoch and attribute values.

use std::path::Path;

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_scene::Override;
use perilune_sky::{Cadence, Epoch};

use super::{
    axes::{EpochRange, Variation},
    sites::{self, Candidate},
};

/// The table is held in memory.
const MOST_CASES: f64 = 1e6;

/// One run of a sweep. What it does not give is the scene's own.
pub(super) struct Case<'a> {
    pub site: Option<&'a Candidate>,
    pub epoch: Option<Epoch>,
    pub overrides: Vec<Override>,
}

impl Case<'_> {
    /// The heading and the cell of each thing that the sweep varies.
    pub fn labels(&self) -> Vec<(String, String)> {
        let mut cells = Vec::new();
        if let Some(site) = self.site {
            let angles = site.place.as_ref().map(|place| [place.latitude_deg, place.longitude_deg]);
            let [latitude, longitude] =
                angles.map(|angles| angles.map(|angle| angle.to_string())).unwrap_or_default();
            cells.push(("site".into(), site.name.clone()));
            cells.extend([("latitude_deg".into(), latitude), ("longitude_deg".into(), longitude)]);
        }
        cells.extend(self.epoch.map(|epoch| ("utc".into(), epoch.to_string())));
        cells.extend(
            self.overrides.iter().map(|set| (format!("{}.{}", set.prim, set.attribute), set.value.clone())),
        );
        cells
    }
}

/// The cases, ordered by site, then epoch, then each attribute.
pub(super) struct Plan {
    pub sites: Vec<Candidate>,
    pub epochs: Vec<Epoch>,
    pub variations: Vec<Variation>,
}

impl Plan {
    pub fn new(
        sites: Option<&Path>,
        epochs: Option<EpochRange>,
        step: Cadence,
        variations: &[Variation],
    ) -> Result<Self, Diagnostic> {
        if epochs.is_none() && sites.is_none() && variations.is_empty() {
            let (epochs, sites, vary) = (Setting::Epochs, Setting::Sites, Setting::Vary);
            let problem = format!("there is nothing to sweep over; give {epochs}, {sites} or {vary}");
            return Err(Diagnostic::new(Code::Missing, problem));
        }
        if !(f64::MIN_POSITIVE..f64::INFINITY).contains(&step.nominal_s()) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("{} must be longer than zero", Setting::Step),
            ));
        }
        if let Some(empty) = variations.iter().find(|variation| variation.values.is_empty()) {
            return Err(Diagnostic::new(Code::Missing, format!("{} has no values to take", empty.name())));
        }
        let sites = sites.map(sites::read).transpose()?.unwrap_or_default();
        let epoch_count = epochs.map_or(0.0, |range| range.count(step));
        let values: f64 = variations.iter().map(|variation| variation.values.len() as f64).product();
        let count = sites.len().max(1) as f64 * epoch_count.max(1.0) * values;
        if count > MOST_CASES {
            let problem = format!("{count} cases are more than the limit of {MOST_CASES}; split the sweep");
            return Err(Diagnostic::new(Code::Limit, problem));
        }
        let epoch = |index| epochs.map(|range| step.epoch(range.first, index));
        Ok(Self {
            sites,
            epochs: (0..epoch_count as u64).filter_map(epoch).collect(),
            variations: variations.to_vec(),
        })
    }

    pub fn len(&self) -> usize {
        let values: usize = self.variations.iter().map(|variation| variation.values.len()).product();
        self.sites.len().max(1) * self.epochs.len().max(1) * values
    }

    pub fn case(&self, index: usize) -> Case<'_> {
        let mut rest = index;
        let mut digit = |radix: usize| {
            let digit = rest % radix.max(1);
            rest /= radix.max(1);
            digit
        };
        let chosen = |varied: &Variation| varied.set_to(&varied.values[digit(varied.values.len())]);
        let mut overrides: Vec<_> = self.variations.iter().rev().map(chosen).collect();
        overrides.reverse();
        let epoch = self.epochs.get(digit(self.epochs.len())).copied();
        Case { site: self.sites.get(digit(self.sites.len())), epoch, overrides }
    }
}
