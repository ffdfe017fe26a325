//! Turns Rhai's errors into ones that give the file, the line and the remedy.

use std::sync::Arc;

use perilune_frames::text::{did_you_mean, is_invisible};
use rhai::EvalAltResult;

use crate::{
    Place, ScriptError, limits,
    lockstep::{Session, lock},
    modules::{LIBRARY_PREFIX, Sources},
};

/// The most lines that an error names.
const TRACE_LENGTH: usize = 8;

pub(crate) struct Explainer {
    /// The name of the script that was started.
    pub main: String,
    pub sources: Sources,
    pub functions: Vec<String>,
    pub session: Arc<Session>,
}

impl Explainer {
    pub fn explain(&self, error: &EvalAltResult) -> ScriptError {
        let mut explained =
            self.session.halt_reason().unwrap_or_else(|| ScriptError::new(self.describe(error)));
        explained.trace.extend(self.trace(error).into_iter().rev());
        explained.trace.dedup();
        // The line to mend is the user's, and not the library's that it called.
        if let Some(own) = explained.trace.iter().position(|place| !place.file.starts_with(LIBRARY_PREFIX)) {
            explained.trace.drain(..own);
        }
        explained.trace.truncate(TRACE_LENGTH);
        if matches!(error.unwrap_inner(), EvalAltResult::ErrorParsing(..))
            && let Some(cause) = explained.trace.first().and_then(|place| self.unseen_cause(place))
        {
            explained.message = format!("{}; {cause}", explained.message);
        }
        if explained.trace.is_empty() && !explained.message.contains(&self.main) {
            explained.message = format!("{}: {}", self.main, explained.message);
        }
        explained
    }

    /// A cause of a syntax error that the user's editor would not show.
    fn unseen_cause(&self, place: &Place) -> Option<String> {
        self.sources.encoding_problem(&place.file).or_else(|| {
            let code = u32::from(place.text.chars().find(|&character| is_invisible(character))?);
            Some(format!("the line holds the invisible character U+{code:04X}; retype it"))
        })
    }

    /// The lines that an error came through, outermost first.
    fn trace<'a>(&'a self, mut error: &'a EvalAltResult) -> Vec<Place> {
        let (mut file, mut trace) = (self.main.as_str(), Vec::new());
        loop {
            trace.extend(self.sources.place(file, error.position()));
            let (EvalAltResult::ErrorInFunctionCall(_, within, inner, _)
            | EvalAltResult::ErrorInModule(within, inner, _)) = error
            else {
                return trace;
            };
            (file, error) = (if within.is_empty() { file } else { within }, inner);
        }
    }

    fn describe(&self, error: &EvalAltResult) -> String {
        match error.unwrap_inner() {
            EvalAltResult::ErrorParsing(problem, _) => format!("syntax error: {problem}"),
            EvalAltResult::ErrorFunctionNotFound(call, _) => self.describe_call(call),
            EvalAltResult::ErrorPropertyNotFound(key, _) => {
                format!(
                    "the map has no field `{key}`{}",
                    did_you_mean(key, lock(&self.session.known_keys).iter())
                )
            }
            EvalAltResult::ErrorStackOverflow(_) => {
                format!("calls are nested more than {} deep; a recursion needs an end", limits::CALL_DEPTH)
            }
            EvalAltResult::ErrorDataTooLarge(..) => format!(
                "a value has grown too large; one may hold {} elements and {} bytes of text",
                limits::ELEMENTS,
                limits::STRING_BYTES
            ),
            other => message_of(other),
        }
    }

    /// `call` is a name and the types that it was given, such as `wiat (i64)`.
    fn describe_call(&self, call: &str) -> String {
        let (path, given) = call.split_once(' ').unwrap_or((call, "()"));
        let given = given.replace("&str | ImmutableString | String", "string");
        let name = path.rsplit("::").next().unwrap_or(path);
        let defined = self.sources.functions();
        if let Some((_, parameters)) = defined.iter().find(|(defined, _)| defined == name) {
            return format!(
                "`{path}` cannot be called here with {given}; it is defined as {name}({parameters})"
            );
        }
        if self.functions.iter().any(|known| known == name) || !name.starts_with(char::is_alphabetic) {
            return format!("`{name}` does not take {given}");
        }
        let known = self.functions.iter().chain(defined.iter().map(|(name, _)| name));
        format!("there is no function `{path}` that takes {given}{}", did_you_mean(name, known))
    }
}

/// What an error says, without its position.
pub(crate) fn message_of(error: &EvalAltResult) -> String {
    match error.unwrap_inner() {
        EvalAltResult::ErrorRuntime(thrown, _) if !thrown.is_unit() => thrown.to_string(),
        other => {
            let (text, position) = (other.to_string(), format!(" ({})", other.position()));
            text.strip_suffix(&position).unwrap_or(&text).to_owned()
        }
    }
}
