//! What stops a load, and what only deserves a word.

use std::collections::HashMap;
use std::fmt::Display;

/// Why a scene could not be read or written.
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

impl SceneError {
    pub(crate) fn in_file(file: impl Display, message: impl Display) -> Self {
        Self { file: file.to_string(), prim: None, message: message.to_string() }
    }
}

/// Collects warnings so that one cause gives one line, however many prims share it.
#[derive(Default)]
pub(crate) struct Warnings {
    subjects_by_message: HashMap<String, (usize, Vec<String>)>,
}

impl Warnings {
    const SUBJECTS_SHOWN: usize = 8;

    /// Notes `message` about `subject`, which is a prim's path or a file.
    pub fn add(&mut self, subject: impl Display, message: impl Into<String>) {
        let rank = self.subjects_by_message.len();
        let (_, subjects) = self.subjects_by_message.entry(message.into()).or_insert((rank, Vec::new()));
        let subject = subject.to_string();
        if subjects.last() != Some(&subject) {
            subjects.push(subject);
        }
    }

    /// One line for each message, in the order they first arose.
    pub fn into_lines(self) -> Vec<String> {
        let mut entries: Vec<_> = self.subjects_by_message.into_iter().collect();
        entries.sort_by_key(|(_, (rank, _))| *rank);
        let line = |(message, (_, subjects)): (String, (usize, Vec<String>))| match subjects
            .split_at_checked(Self::SUBJECTS_SHOWN)
        {
            Some((shown, rest @ [_, ..])) => {
                format!("{} and {} more: {message}", shown.join(", "), rest.len())
            }
            _ => format!("{}: {message}", subjects.join(", ")),
        };
        entries.into_iter().map(line).collect()
    }
}
