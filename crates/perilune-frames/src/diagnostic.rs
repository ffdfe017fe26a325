//! A problem as data: a code, a place, a message and a remedy.

use std::{any::Any, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// The kind of a [`Diagnostic`], for programs to act on. Messages may be reworded; codes stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// A file is missing or cannot be read.
    Unreadable,
    /// A file cannot be written, or writing it would destroy an input.
    Unwritable,
    /// A file or a piece of text does not follow its format.
    Malformed,
    /// The input is valid, but uses something that Perilune does not implement.
    Unsupported,
    /// A value has the wrong type or lies outside its range.
    InvalidValue,
    /// Nothing has this name: no prim, attribute, command, function or signal.
    UnknownName,
    /// The prim exists, but is not the kind of thing that was asked about.
    WrongKind,
    /// Something that the request needs was not given, such as a site or a duration.
    Missing,
    /// Two inputs disagree, or the request cannot be met in the present state.
    Conflict,
    /// The kernels, a trajectory or the terrain do not reach this time or place.
    NotCovered,
    /// A stated limit on size, count or time was passed.
    Limit,
    /// Something was authored that has no effect on the result.
    Ignored,
    /// A result was computed, but it may not mean what it seems to.
    Doubtful,
    /// A script cannot be compiled, or stopped with an error.
    Script,
    /// An assertion, a snapshot or a picture comparison failed.
    Assertion,
    /// The simulation met a state that it cannot go on from.
    Fault,
    /// The graphics device or the window failed.
    Graphics,
    /// The caller asked for the job to stop.
    Cancelled,
    /// A problem that was reported as text alone, such as by a plugin.
    Other,
}

impl Code {
    /// What to do about a problem of this kind, when its message knows no better.
    fn general_remedy(self) -> &'static str {
        match self {
            Self::Unreadable => "check the path and its permissions",
            Self::Unwritable => "choose another name, in a folder that can be written to",
            Self::Malformed => "mend it, or export it again",
            Self::Unsupported => "convert it to something that is supported, or leave it out",
            Self::InvalidValue => "give a value of the right type and range",
            Self::UnknownName => "check the spelling",
            Self::WrongKind => "name a prim of the right kind",
            Self::Missing => "supply what is missing",
            Self::Conflict => "change or remove one of the two",
            Self::NotCovered => "choose a time or place that is covered, or add data that cover it",
            Self::Limit => "make the job smaller, or split it",
            Self::Ignored => "remove it, or accept that it has no effect",
            Self::Doubtful => "check the input before relying on the result",
            Self::Script => "mend the script at that line",
            Self::Assertion => "mend the scene, or the expectation",
            Self::Fault => "look at the prim's state before the fault",
            Self::Graphics => "check the graphics driver",
            Self::Cancelled => "run the job again",
            Self::Other => "read the message",
        }
    }
}

/// Where a [`Diagnostic`] arose. Each part is there only if it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The file at fault.
    pub file: Option<String>,
    /// The line of that file, counted from 1.
    pub line: Option<usize>,
    /// The path of the prim at fault.
    pub prim: Option<String>,
    /// The attribute of that prim.
    pub attribute: Option<String>,
}

/// Writes `file:line: prim.attribute: `, less the parts that are unknown.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        match (&self.prim, &self.attribute) {
            (Some(prim), Some(attribute)) => write!(f, "{prim}.{attribute}: "),
            (Some(name), None) | (None, Some(name)) => write!(f, "{name}: "),
            (None, None) => Ok(()),
        }
    }
}

/// An error or a warning, with a [`Code`], a [`Place`], a message and a remedy.
///
/// It prints as `place: message; remedy`, and serialises as those four fields and that `text`.
///
/// ```
/// use perilune_frames::{Code, Diagnostic};
///
/// let problem = Diagnostic::new(Code::InvalidValue, "its area is -1; give it one above 0")
///     .in_file("site.usda")
///     .at_prim("/Site/Panel");
/// assert_eq!((problem.message(), problem.remedy()), ("its area is -1", "give it one above 0"));
/// assert_eq!(problem.to_string(), "site.usda: /Site/Panel: its area is -1; give it one above 0");
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    code: Code,
    place: Place,
    message: String,
    remedy: Option<String>,
    notes: Vec<String>,
    /// What is printed instead, where a sentence reads better than `place: message; remedy`.
    wording: Option<String>,
    origin: Option<Arc<dyn Any + Send + Sync>>,
}

impl Diagnostic {
    /// Makes a diagnostic from text of the form `cause; remedy`, in which the remedy is optional.
    /// A semicolon between backticks or brackets is part of what is quoted, and divides nothing.
    pub fn new(code: Code, text: impl fmt::Display) -> Self {
        let text = text.to_string();
        let (message, remedy) = match remedy_start(&text) {
            Some(at) => (text[..at].to_owned(), Some(text[at + 2..].to_owned())),
            None => (text, None),
        };
        let place = Place::default();
        Self(Box::new(Parts { code, place, message, remedy, notes: Vec::new(), wording: None, origin: None }))
    }

    /// Names the file at fault.
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.place.file = Some(file.to_string());
        self
    }

    /// Names the line of the file at fault, counted from 1.
    pub fn on_line(mut self, line: usize) -> Self {
        self.0.place.line = Some(line);
        self
    }

    /// Names the prim at fault.
    pub fn at_prim(mut self, path: impl fmt::Display) -> Self {
        self.0.place.prim = Some(path.to_string());
        self
    }

    /// Names the attribute at fault.
    pub fn at_attribute(mut self, name: impl fmt::Display) -> Self {
        self.0.place.attribute = Some(name.to_string());
        self
    }

    /// Sets the whole line that is printed, for a problem whose sentence already names its place.
    pub fn worded(mut self, line: impl fmt::Display) -> Self {
        self.0.wording = Some(line.to_string());
        self
    }

    /// Prints `context: ` first, such as the name of the command that was refused.
    pub fn during(mut self, context: impl fmt::Display) -> Self {
        self.0.wording = Some(format!("{context}: {}", self.headline()));
        self.0.origin = None;
        self
    }

    /// Adds a line that is printed beneath the message, after `note:`.
    pub fn with_note(mut self, note: impl fmt::Display) -> Self {
        self.0.notes.push(note.to_string());
        self.0.origin = None;
        self
    }

    /// The kind of problem.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// Where the problem arose.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// What is wrong, without the place or the remedy.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about the problem: advice of its own, or else the usual advice for its code.
    pub fn remedy(&self) -> &str {
        self.0.remedy.as_deref().unwrap_or(self.0.code.general_remedy())
    }

    /// Keeps the error that this was made from, for the functions that promise to return that type.
    #[doc(hidden)]
    pub fn with_origin(mut self, error: impl Any + Send + Sync) -> Self {
        self.0.origin = Some(Arc::new(error));
        self
    }

    /// What [`with_origin`](Self::with_origin) kept, if it is an `E`.
    #[doc(hidden)]
    pub fn origin<E: Any>(&self) -> Option<&E> {
        self.0.origin.as_ref()?.downcast_ref()
    }

    /// Takes back the error that [`with_origin`](Self::with_origin) kept, if it is an `E`.
    #[doc(hidden)]
    pub fn take_origin<E: Any + Send + Sync>(&mut self) -> Option<E> {
        Arc::into_inner(self.0.origin.take_if(|origin| origin.is::<E>())?.downcast().ok()?)
    }

    fn headline(&self) -> String {
        let Parts { place, message, remedy, wording, .. } = &*self.0;
        match (wording, remedy) {
            (Some(wording), _) => wording.clone(),
            (None, Some(remedy)) => format!("{place}{message}; {remedy}"),
            (None, None) => format!("{place}{message}"),
        }
    }
}

/// Finds the first `; ` that is not inside backticks or brackets.
fn remedy_start(text: &str) -> Option<usize> {
    let (mut is_quoted, mut depth) = (false, 0_usize);
    text.bytes().enumerate().position(|(at, byte)| {
        match byte {
            b'`' => is_quoted = !is_quoted,
            b'(' if !is_quoted => depth += 1,
            b')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        byte == b';' && !is_quoted && depth == 0 && text[at..].starts_with("; ")
    })
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        self.0.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}

impl PartialEq for Diagnostic {
    fn eq(&self, other: &Self) -> bool {
        (self.code(), self.place(), self.to_string()) == (other.code(), other.place(), other.to_string())
    }
}

impl std::error::Error for Diagnostic {}

// The origin is never changed in place, and a type that comes to hold a diagnostic must keep these.
impl std::panic::UnwindSafe for Diagnostic {}
impl std::panic::RefUnwindSafe for Diagnostic {}

impl Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;

        let mut fields = serializer.serialize_struct("Diagnostic", 5)?;
        fields.serialize_field("code", &self.code())?;
        fields.serialize_field("place", self.place())?;
        fields.serialize_field("message", self.message())?;
        fields.serialize_field("remedy", self.remedy())?;
        fields.serialize_field("text", &self.to_string())?;
        fields.end()
    }
}

impl From<crate::FrameError> for Diagnostic {
    fn from(error: crate::FrameError) -> Self {
        Self::new(Code::UnknownName, &error).with_origin(error)
    }
}
