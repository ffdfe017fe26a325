//! Users' text on its way in and out.

use std::{borrow::Cow, io, path::Path};

/// A file's text: UTF-8, or what its byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// What to tell the user, if [`decode`] has to put U+FFFD for some of these bytes.
pub fn encoding_problem(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    is_malformed.then(|| {
        let line =
            text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count() + 1;
        format!("the file is not UTF-8, first on line {line}; save it as UTF-8")
    })
}

/// Whether an editor shows it as a plain space or as nothing, though it is neither.
pub fn is_invisible(character: char) -> bool {
    let is_format = matches!(
        character,
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
    );
    is_format || ((character.is_whitespace() || character.is_control()) && !character.is_ascii_whitespace())
}

/// Reads a file and [`decode`]s it.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&crate::inputs::read(path)?).into_owned())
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

/// Whether `name` is not `intended`, but differs from it only in case and by two keystrokes at most.
pub fn is_misspelling(name: &str, intended: &str) -> bool {
    name != intended
        && name.len().abs_diff(intended.len()) <= 2
        && strsim::osa_distance(&name.to_lowercase(), &intended.to_lowercase()) <= 2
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

/// The text with its control characters spelt out, so that a terminal shows them and obeys none.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\t' => line.push(character),
            _ if character.is_control() => line.extend(character.escape_default()),
            _ => line.push(character),
        }
    }
    line
}
