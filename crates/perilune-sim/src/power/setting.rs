//! Attributes with a range or a list of words.

use std::ops::RangeInclusive;

use crate::{PrimRef, SimError};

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
