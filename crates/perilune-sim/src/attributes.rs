//! The `perilune:*` properties: reading those with a range or a list of words, and warning of those
//! that nothing reads, which are nearly always misspelt.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use perilune_frames::text::did_you_mean;

use crate::{Adopt, PrimRef, SimAppExt, SimError, Warnings};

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

fn warn_of_unknown(
    prims: Query<&PrimRef, Added<PrimRef>>,
    known: Res<KnownProperties>,
    mut warnings: ResMut<Warnings>,
) {
    for prim in &prims {
        let attributes = prim.attribute_names().map(|name| (name, "an attribute", &known.attributes));
        let relationships =
            prim.relationship_names().map(|name| (name, "a relationship", &known.relationships));
        for (name, kind, names) in attributes.chain(relationships) {
            if name.starts_with("perilune:") && !names.contains(&name) {
                let problem = format!("`{name}` is not {kind}, and is ignored{}", did_you_mean(name, names));
                warnings.push(SimError::at(prim, problem).to_string());
            }
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(perilune_scene::ATTRIBUTES).add_systems(Adopt, warn_of_unknown);
}
