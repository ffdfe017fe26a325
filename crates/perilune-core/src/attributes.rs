//! The `perilune:*` properties: reading those with a range or a list of words, and warning of those
//! that nothing reads, which are nearly always misspelt.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use perilune_frames::{
    Code, Diagnostic,
    text::{did_you_mean, is_misspelling},
};

use crate::{Adopt, Mission, PrimRef, PrimSpawn, SimAppExt, Warnings};

const NAMESPACE: &str = "perilune";
/// The most misspellings that an error lists.
const MOST_NOTES: usize = 8;

/// The `perilune:*` properties that the plugins read.
#[derive(Resource, Default)]
pub struct KnownProperties {
    pub(crate) attributes: Vec<&'static str>,
    pub(crate) relationships: Vec<&'static str>,
}

/// A number, if it is authored, or an error that gives its range.
pub fn number_within(
    prim: &PrimRef,
    name: &str,
    range: RangeInclusive<f64>,
) -> Result<Option<f64>, Diagnostic> {
    match prim.number(name)? {
        Some(number) if !range.contains(&number) => {
            let problem =
                format!("{name} is {number}; give it a value from {} to {}", range.start(), range.end());
            Err(prim.attribute_diagnostic(Code::InvalidValue, name, problem))
        }
        number => Ok(number),
    }
}

/// A number that must be authored, or an error that says so or gives its range.
pub fn required_within(prim: &PrimRef, name: &str, range: RangeInclusive<f64>) -> Result<f64, Diagnostic> {
    number_within(prim, name, range)?.ok_or_else(|| {
        prim.attribute_diagnostic(Code::Missing, name, format!("`double {name}` is missing; give it a value"))
    })
}

/// What a token stands for, in any case. The first choice is the default.
pub fn choice<T, const N: usize>(
    prim: &PrimRef,
    name: &str,
    choices: [(&str, T); N],
) -> Result<T, Diagnostic> {
    let (given, words) = (prim.text(name)?, choices.each_ref().map(|(word, _)| *word));
    let chosen = choices
        .into_iter()
        .find(|(word, _)| given.is_none_or(|given| given.trim().eq_ignore_ascii_case(word)));
    chosen.map(|(_, meaning)| meaning).ok_or_else(|| {
        prim.attribute_diagnostic(
            Code::InvalidValue,
            name,
            format!("{name} is `{}`; use {}", given.unwrap_or_default(), words.join(" or ")),
        )
    })
}

impl KnownProperties {
    /// The name of each property, and whether it is a relationship.
    pub fn names(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let attributes = self.attributes.iter().map(|&name| (name, false));
        attributes.chain(self.relationships.iter().map(|&name| (name, true)))
    }

    /// A warning for each of a prim's properties that is in our namespace, or nearly, and that nothing reads.
    pub fn misspelt(&self, prim: &PrimRef) -> Vec<Diagnostic> {
        let attributes = prim.attribute_names().map(|name| (name, "an attribute", &self.attributes));
        let relationships =
            prim.relationship_names().map(|name| (name, "a relationship", &self.relationships));
        let unknown = attributes
            .chain(relationships)
            .filter(|(name, _, names)| is_meant_for_us(name) && !names.contains(name));
        unknown
            .map(|(name, kind, names)| {
                let problem = format!("`{name}` is not {kind}, and is ignored{}", did_you_mean(name, names));
                prim.attribute_diagnostic(Code::Ignored, name, problem)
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
        warnings.add(warning);
    }
}

/// Adds the mission's misspelt properties to an error that stops it before its warnings are shown.
pub fn with_misspellings(world: &World, error: Diagnostic) -> Diagnostic {
    let Some(mission) = world.get_resource::<Mission>() else { return error };
    let known = world.resource::<KnownProperties>();
    let misspelt =
        PrimSpawn::all(&mission.scene, 0.0, |path| path.into()).flat_map(|spawn| known.misspelt(&spawn.prim));
    misspelt.take(MOST_NOTES).fold(error, Diagnostic::with_note)
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(perilune_scene::ATTRIBUTES).add_systems(Adopt, warn_of_unknown);
}
