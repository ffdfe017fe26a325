//! The cases of a sweep: every combination of a site, an epoch, attribute values and a sample.

use std::path::Path;

use perilune_frames::{Code, Diagnostic, LatLon, Setting};
use perilune_scene::Override;
use perilune_sky::{Cadence, Epoch};

use super::{
    axes::{EpochRange, Variation},
    sampling::{Draw, Sampling},
    sites::{self, Candidate},
};

/// The table is held in memory.
const MOST_CASES: f64 = 1e6;

/// One run of a sweep. What it does not give is the scene's own.
pub(super) struct Case<'a> {
    pub site: Option<&'a Candidate>,
    pub epoch: Option<Epoch>,
    pub overrides: Vec<Override>,
    pub draw: Option<Draw<'a>>,
}

impl Case<'_> {
    /// Where it stands, unless that is the scene's own site.
    pub fn place(&self) -> Result<Option<LatLon>, Diagnostic> {
        let target = self.site.map(|site| site.place.clone()).transpose()?;
        Ok(self.draw.and_then(|draw| draw.touchdown(target)).or(target))
    }

    /// The heading and the cell of each thing that the sweep varies.
    pub fn labels(&self) -> Vec<(String, String)> {
        let mut cells = self.group_labels();
        if let Some(place) = self.place().transpose() {
            let angles = place.map(|place| [place.latitude_deg, place.longitude_deg]);
            let [latitude, longitude] =
                angles.map(|angles| angles.map(|angle| angle.to_string())).unwrap_or_default();
            let after_name = usize::from(self.site.is_some());
            let angles = [("latitude_deg".into(), latitude), ("longitude_deg".into(), longitude)];
            cells.splice(after_name..after_name, angles);
        }
        cells.extend(self.draw.into_iter().flat_map(Draw::labels));
        cells
    }

    /// The labels that it shares with the other samples of its site, epoch and values.
    pub fn group_labels(&self) -> Vec<(String, String)> {
        let mut cells = Vec::from_iter(self.site.map(|site| ("site".to_owned(), site.name.clone())));
        cells.extend(self.epoch.map(|epoch| ("utc".into(), epoch.to_string())));
        cells.extend(
            self.overrides.iter().map(|set| (format!("{}.{}", set.prim, set.attribute), set.value.clone())),
        );
        cells
    }
}

/// The cases, ordered by site, then epoch, then each attribute, then sample.
pub(super) struct Plan {
    pub sites: Vec<Candidate>,
    pub epochs: Vec<Epoch>,
    pub variations: Vec<Variation>,
    /// It needs the scene, and so is added once the plan is known to be sound.
    pub sampling: Option<Sampling>,
}

impl Plan {
    pub fn new(
        sites: Option<&Path>,
        epochs: Option<EpochRange>,
        step: Cadence,
        variations: &[Variation],
        samples: Option<usize>,
    ) -> Result<Self, Diagnostic> {
        if epochs.is_none() && sites.is_none() && variations.is_empty() && samples.is_none() {
            let (epochs, sites, vary) = (Setting::Epochs, Setting::Sites, Setting::Vary);
            let (disperse, errors, clones) = (Setting::Disperse, Setting::DemError, Setting::Clones);
            let problem = format!(
                "there is nothing to sweep over; give {epochs}, {sites} or {vary}, or sample with {disperse}, {errors} or {clones}"
            );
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
        let count = sites.len().max(1) as f64 * epoch_count.max(1.0) * values * samples.unwrap_or(1) as f64;
        if count > MOST_CASES {
            let fewer = samples.map_or_else(String::new, |_| format!(", or lower {}", Setting::Samples));
            let problem =
                format!("{count} cases are more than the limit of {MOST_CASES}; split the sweep{fewer}");
            return Err(Diagnostic::new(Code::Limit, problem));
        }
        let epoch = |index| epochs.map(|range| step.epoch(range.first, index));
        Ok(Self {
            sites,
            epochs: (0..epoch_count as u64).filter_map(epoch).collect(),
            variations: variations.to_vec(),
            sampling: None,
        })
    }

    pub fn len(&self) -> usize {
        let values: usize = self.variations.iter().map(|variation| variation.values.len()).product();
        self.sites.len().max(1)
            * self.epochs.len().max(1)
            * values
            * self.sampling.as_ref().map_or(1, |it| it.count)
    }

    pub fn case(&self, index: usize) -> Case<'_> {
        let mut rest = index;
        let mut digit = |radix: usize| {
            let digit = rest % radix.max(1);
            rest /= radix.max(1);
            digit
        };
        let draw = self.sampling.as_ref().map(|sampling| sampling.draw(digit(sampling.count)));
        let chosen = |varied: &Variation| varied.set_to(&varied.values[digit(varied.values.len())]);
        let mut overrides: Vec<_> = self.variations.iter().rev().map(chosen).collect();
        overrides.reverse();
        let epoch = self.epochs.get(digit(self.epochs.len())).copied();
        Case { site: self.sites.get(digit(self.sites.len())), epoch, overrides, draw }
    }
}
