//! Which column a rule names.

use perilune_frames::{
    Code, Diagnostic,
    text::{did_you_mean, nearest},
};

use super::{LIMITS, Limit};
use crate::{PrimRef, Signals};

/// The column that a prim's rule names: by its whole name, as one of the prim's own, or by a path from it. A
/// bare name that the prim does not record is left for a script to.
pub(super) fn column_from(prim: &PrimRef, name: &str, signals: &Signals) -> String {
    let own = format!("{}.{name}", prim.path);
    match name {
        _ if name.starts_with('/') => prim.resolve(name),
        _ if signals.named(&own).is_some() => own,
        _ if name.contains(['/', '.']) => format!("{}/{name}", prim.path),
        _ => name.to_owned(),
    }
}

/// The problem of a rule on no column, with the nearest.
pub(super) fn no_column(limit: &Limit, author: Option<&PrimRef>, signals: &Signals) -> Diagnostic {
    let (name, mut columns) = (limit.column(), Vec::from_iter(signals.names()));
    // A bare name is more like a quantity than like any whole column.
    if let Some(near) = nearest(name, signals.names().iter().map(|column| quantity(column)))
        .filter(|_| !name.contains(['/', '.']))
    {
        columns.retain(|column| quantity(column) == near);
    }
    let from = author.filter(|_| !name.starts_with('/')).map_or("", |prim| &prim.path);
    let hint = match did_you_mean(&format!("{from}{name}"), columns) {
        none if none.is_empty() => {
            "; add a probe, a battery or a body to the scene, or leave out the rule".to_owned()
        }
        hint => hint,
    };
    let problem = format!("the rule `{limit}` is on no column, as nothing records `{name}`{hint}");
    match author {
        Some(prim) => prim.diagnostic(Code::UnknownName, problem).at_attribute(LIMITS),
        None => Diagnostic::new(Code::UnknownName, problem),
    }
}

fn quantity(column: &str) -> &str {
    column.split_once('.').map_or(column, |(_, quantity)| quantity)
}
