//! Warnings, kept both typed and as text.

use std::{collections::HashSet, panic::AssertUnwindSafe};

use perilune_frames::{Code, Diagnostic};

/// Diagnostics in the order first raised, each only once, beside the text that each prints as.
#[derive(Debug, Default)]
pub(crate) struct Warnings {
    /// They never change once loading is over, so a panic cannot leave them half written.
    diagnostics: AssertUnwindSafe<Vec<Diagnostic>>,
    texts: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        let text = diagnostic.to_string();
        if self.seen.insert(text.clone()) {
            self.texts.push(text);
            self.diagnostics.push(diagnostic);
        }
    }

    pub(crate) fn add(&mut self, code: Code, text: impl std::fmt::Display) {
        self.push(Diagnostic::new(code, text));
    }

    /// Adds a warning that reads `kernel SOURCE`, and then `predicate`.
    pub(crate) fn of_kernel(&mut self, code: Code, source: &str, predicate: &str) {
        let diagnostic = Diagnostic::new(code, format!("it {predicate}")).in_file(source);
        self.push(diagnostic.worded(format!("kernel {source} {predicate}")));
    }

    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn texts(&self) -> &[String] {
        &self.texts
    }
}

impl Extend<Diagnostic> for Warnings {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}
