//! Why a script stopped.

use std::fmt;

use perilune_frames::{Code, Diagnostic};

/// The most of a source line that an error quotes.
const QUOTED_CHARS: usize = 160;

/// A line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The script or module.
    pub file: String,
    /// The line's number, counted from 1.
    pub line: usize,
    /// What the line says.
    pub text: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A failed assertion, or a script that cannot be read, compiled or run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    /// Whether an assertion failed. Otherwise the script itself is at fault.
    pub is_assertion: bool,
    /// What went wrong. Further lines give what was expected and what was found.
    pub message: String,
    /// The line at fault, and then the calls that led there, innermost first.
    pub trace: Vec<Place>,
}

impl ScriptError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { is_assertion: false, message: message.to_string(), trace: Vec::new() }
    }

    /// The status that a process should end with: 1 for a failed assertion, and 2 for a bad script.
    pub fn exit_status(&self) -> u8 {
        if self.is_assertion { 1 } else { 2 }
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((place, callers)) = self.trace.split_first() else {
            return f.write_str(&self.message);
        };
        let quoted: String = place.text.trim().chars().take(QUOTED_CHARS).collect();
        write!(f, "{place}: {}\n{:>5} | {quoted}", self.message, place.line)?;
        callers.iter().try_for_each(|caller| write!(f, "\n  called from {caller}"))
    }
}

impl std::error::Error for ScriptError {}

/// The code is [`Code::Assertion`] or [`Code::Script`], and the place is the innermost line of the trace.
impl From<ScriptError> for Diagnostic {
    fn from(error: ScriptError) -> Self {
        let diagnostic = match error.is_assertion {
            // The rest is the script's own text and values, in which a semicolon starts no remedy.
            true => Self::new(Code::Assertion, error.message.replace("; ", ", ")),
            false => Self::new(Code::Script, &error.message),
        };
        let diagnostic = match error.trace.first() {
            Some(place) => diagnostic.in_file(&place.file).on_line(place.line),
            None => diagnostic,
        };
        diagnostic.worded(&error).with_origin(error)
    }
}
