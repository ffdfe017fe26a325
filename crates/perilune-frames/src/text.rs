//! Users' text on its way in and out.

use std::{borrow::Cow, io, path::Path};

/// A file's text: UTF-8, or what its byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads a file and [`decode`]s it.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&std::fs::read(path)?).into_owned())
}

/// The candidate most like `name`, whatever its case.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let name = name.to_lowercase();
    let likeness = |candidate: &S| {
        let candidate = candidate.as_ref().to_lowercase();
        strsim::jaro_winkler(&name, &candidate) + strsim::normalized_damerau_levenshtein(&name, &candidate)
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(&candidate), candidate));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// The end of an error message, ``; did you mean `x`?``, or nothing if there are no candidates.
pub fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> String {
    nearest(name, candidates).map_or_else(String::new, |near| format!("; did you mean `{}`?", near.as_ref()))
}

/// A CSV cell that a spreadsheet shows as text and never runs as a formula. Numbers stay as they are.
pub fn spreadsheet_safe(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err() {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
