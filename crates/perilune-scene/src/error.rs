//! What stops a load, and what only deserves a word.

use std::collections::HashMap;
use std::fmt::{self, Display};

use perilune_frames::{Code, Diagnostic};

/// Why a scene could not be read or written.
///
/// It has no room for a [`Code`], so as a [`Diagnostic`] it is an invalid value if it names a prim,
/// and a malformed file if not. [`Scene::open`](crate::Scene::open) gives each cause its own code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {}{message}", .prim.as_ref().map_or_else(String::new, |prim| format!("{prim}: ")))]
pub struct SceneError {
    /// The file at fault.
    pub file: String,
    /// The path of the prim at fault, if one is.
    pub prim: Option<String>,
    /// What is wrong, and the remedy.
    pub message: String,
}

impl From<SceneError> for Diagnostic {
    fn from(error: SceneError) -> Self {
        let code = if error.prim.is_some() { Code::InvalidValue } else { Code::Malformed };
        Problem::new(code, error.message).placed(error.file, error.prim)
    }
}

/// The form that the functions of release 0.1 return. Every diagnostic of this crate carries it.
pub(crate) fn untyped(mut diagnostic: Diagnostic) -> SceneError {
    diagnostic.take_origin().unwrap_or_else(|| SceneError {
        file: diagnostic.place().file.clone().unwrap_or_default(),
        prim: diagnostic.place().prim.clone(),
        message: format!("{}; {}", diagnostic.message(), diagnostic.remedy()),
    })
}

/// What is wrong, before the file or the prim that it will be said of is known.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub code: Code,
    pub line: Option<usize>,
    /// `cause; remedy`.
    pub text: String,
}

impl Problem {
    pub fn new(code: Code, text: impl Display) -> Self {
        Self { code, line: None, text: text.to_string() }
    }

    pub fn unreadable(error: impl Display) -> Self {
        Self::new(Code::Unreadable, format!("it cannot be read: {error}"))
    }

    pub fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Puts `context: ` first, such as the name of the part of a file that is at fault.
    pub fn within(self, context: impl Display) -> Self {
        Self::new(self.code, format!("{context}: {self}"))
    }

    pub fn in_file(self, file: impl Display) -> Diagnostic {
        self.placed(file.to_string(), None)
    }

    pub fn at_prim(self, file: impl Display, path: &str) -> Diagnostic {
        self.placed(file.to_string(), Some(path.to_owned()))
    }

    fn placed(self, file: String, prim: Option<String>) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(self.code, &self.text).in_file(&file);
        if let Some(line) = self.line {
            diagnostic = diagnostic.on_line(line);
        }
        if let Some(path) = &prim {
            diagnostic = on_prim(diagnostic, path);
        }
        let error = SceneError { file, prim, message: self.to_string() };
        diagnostic.worded(&error).with_origin(error)
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        f.write_str(&self.text)
    }
}

/// A reader's complaint is that its file breaks the format, unless it gives another code.
impl From<String> for Problem {
    fn from(text: String) -> Self {
        Self::new(Code::Malformed, text)
    }
}

impl From<&str> for Problem {
    fn from(text: &str) -> Self {
        Self::new(Code::Malformed, text)
    }
}

/// Names the prim, and the attribute too: a message about one opens with its name in backticks.
fn on_prim(diagnostic: Diagnostic, path: &str) -> Diagnostic {
    let quoted = diagnostic.message().strip_prefix('`').and_then(|rest| rest.split_once('`'));
    match quoted.map(|(name, _)| name.to_owned()).filter(|name| !name.contains(' ')) {
        Some(attribute) => diagnostic.at_prim(path).at_attribute(attribute),
        None => diagnostic.at_prim(path),
    }
}

/// Collects warnings so that one cause gives one line, however many prims share it.
#[derive(Default)]
pub(crate) struct Warnings {
    groups: Vec<Group>,
    group_by_message: HashMap<String, usize>,
}

/// The prims, or else the files, that one message is said of.
struct Group {
    diagnostic: Diagnostic,
    message: String,
    subjects: Vec<String>,
}

impl Warnings {
    const SUBJECTS_SHOWN: usize = 8;

    /// Notes `message` about the prim at `path`.
    pub fn add(&mut self, code: Code, path: &str, message: impl Into<String>) {
        self.add_to_group(path.to_owned(), message.into(), |text| on_prim(Diagnostic::new(code, text), path));
    }

    /// Notes `message` about a whole file.
    pub fn add_for_file(&mut self, code: Code, file: impl Display, message: impl Into<String>) {
        self.add_to_group(file.to_string(), message.into(), |text| Diagnostic::new(code, text).in_file(file));
    }

    fn add_to_group(&mut self, subject: String, message: String, first: impl FnOnce(&str) -> Diagnostic) {
        let index = *self.group_by_message.entry(message).or_insert_with_key(|message| {
            self.groups.push(Group {
                diagnostic: first(message),
                message: message.clone(),
                subjects: Vec::new(),
            });
            self.groups.len() - 1
        });
        let subjects = &mut self.groups[index].subjects;
        if subjects.last() != Some(&subject) {
            subjects.push(subject);
        }
    }

    /// One diagnostic for each message, in the order they first arose. Its place is its first
    /// subject, and a prim's file is `scene_file`.
    pub fn into_diagnostics(self, scene_file: impl Display) -> Vec<Diagnostic> {
        let finish = |Group { diagnostic, message, subjects }| {
            let line = match subjects.split_at_checked(Self::SUBJECTS_SHOWN) {
                Some((shown, rest @ [_, ..])) => {
                    format!("{} and {} more: {message}", shown.join(", "), rest.len())
                }
                _ => format!("{}: {message}", subjects.join(", ")),
            };
            match diagnostic.place().file {
                Some(_) => diagnostic.worded(line),
                None => diagnostic.in_file(&scene_file).worded(line),
            }
        };
        self.groups.into_iter().map(finish).collect()
    }
}
