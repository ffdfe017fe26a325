//! The `perilune:*` properties: reading those with a range or a list of words, and warning of those
//! that nothing reads, which are nearly always misspelt.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use perilune_frames::text::{did_you_mean, is_misspelling};

use crate::{Adopt, Mission, PrimRef, SimAppExt, SimError, Warnings, prims::Seed};

const NAMESPACE: &str = "perilune";
/// The most misspellings that an error lists.
const MOST_NOTES: usize = 8;

#[derive(Resource, Default)]
pub(crate) struct KnownProperties {
    pub attributes: Vec<&'static str>,
    pub relationships: Vec<&'static str>,
}

/// A number, if it is authored, or an error that gives its range.
pub(crate) fn number_within(
    prim: &PrimRef,
    name: &str,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>, SimError> {
    match prim.number(name)? {
        Some(number) if !range.contains(&number) => {
            let problem =
                format!("{name} is {number}; give it a value from {} to {}", range.start(), range.end());
            Err(SimError::at(prim, problem))
        }
        number => Ok(number),
    }
}

/// What a token stands for, in any case. The first choice is the default.
pub(crate) fn choice<T, const N: usize>(
    prim: &PrimRef,
    name: &str,
    choices: [(&str, T); N],
) -> Result<T, SimError> {
    let (given, words) = (prim.text(name)?, choices.each_ref().map(|(word, _)| *word));
    let chosen = choices
        .into_iter()
        .find(|(word, _)| given.is_none_or(|given| given.trim().eq_ignore_ascii_case(word)));
    chosen.map(|(_, meaning)| meaning).ok_or_else(|| {
        SimError::at(prim, format!("{name} is `{}`; use {}", given.unwrap_or_default(), words.join(" or ")))
    })
}

impl KnownProperties {
    /// A warning for each of a prim's properties that is in our namespace, or nearly, and that nothing reads.
    pub fn misspelt(&self, prim: &PrimRef) -> Vec<String> {
        let attributes = prim.attribute_names().map(|name| (name, "an attribute", &self.attributes));
        let relationships =
            prim.relationship_names().map(|name| (name, "a relationship", &self.relationships));
        let unknown = attributes
            .chain(relationships)
            .filter(|(name, _, names)| is_meant_for_us(name) && !names.contains(name));
        unknown
            .map(|(name, kind, names)| {
                let problem = format!("`{name}` is not {kind}, and is ignored{}", did_you_mean(name, names));
                SimError::at(prim, problem).to_string()
            })
            .collect()
    }
}

fn is_meant_for_us(name: &str) -> bool {
    name.split_once(':')
        .is_some_and(|(namespace, _)| namespace == NAMESPACE || is_misspelling(namespace, NAMESPACE))
}

fn warn_of_unknown(
    prims: Query<&PrimRef, Added<PrimRef>>,
    known: Res<KnownProperties>,
    mut warnings: ResMut<Warnings>,
) {
    for warning in prims.iter().flat_map(|prim| known.misspelt(prim)) {
        warnings.push(warning);
    }
}

/// Adds the mission's misspelt properties to an error that stops it before its warnings are shown.
pub(crate) fn with_misspellings(world: &World, error: SimError) -> SimError {
    let Some(mission) = world.get_resource::<Mission>() else { return error };
    let known = world.resource::<KnownProperties>();
    let misspelt =
        Seed::all(&mission.scene, 0.0, |path| path.into()).flat_map(|seed| known.misspelt(&seed.prim));
    let notes: Vec<_> = misspelt.take(MOST_NOTES).collect();
    if notes.is_empty() {
        error
    } else {
        SimError::new(format!("{error}\n  note: {}", notes.join("\n  note: ")))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(perilune_scene::ATTRIBUTES).add_systems(Adopt, warn_of_unknown);
}
