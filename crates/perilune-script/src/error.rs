//! Why a script stopped.

use std::fmt;

/// The most of a source line that an error quotes.
const QUOTED_CHARS: usize = 160;

/// A line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The script or module.
    pub file: String,
    /// Counted from 1.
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
    /// Where, and then the calls that led there, innermost first.
    pub trace: Vec<Place>,
}

impl ScriptError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { is_assertion: false, message: message.to_string(), trace: Vec::new() }
    }

    /// 1 for a failed assertion, and 2 for a bad script.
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
