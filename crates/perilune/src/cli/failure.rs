//! How a command fails, and the exit status that says so.

use std::{error::Error, fmt::Display, io};

use crate::{
    Code, Diagnostic,
    jobs::{Status, Verdict},
};

use super::terminal;

/// What a subcommand returns.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command did not finish well. `?` makes any error an `Input`.
#[derive(Debug)]
pub enum Failure {
    /// Status 2: bad usage or input.
    Input(String),
    /// Status 1: a test or an assertion failed, a flight rule was broken, or the simulation faulted.
    Verdict(String),
    /// Status 130: Ctrl-C, or a signal to terminate.
    Interrupted,
    /// Status 0: whoever read the output, such as `head`, has had enough.
    ClosedPipe,
}

impl Failure {
    /// Bad usage or input.
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// Prints it, and gives its status.
    pub fn report(self) -> u8 {
        let (status, message) = match &self {
            Self::ClosedPipe => return 0,
            Self::Verdict(message) => (1, message.as_str()),
            Self::Input(message) => (2, message.as_str()),
            Self::Interrupted => (130, "interrupted"),
        };
        terminal::note(format_args!("error: {message}"));
        status
    }
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let any: &dyn Error = &error;
        if any.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            Self::ClosedPipe
        } else if any.downcast_ref::<Diagnostic>().is_some_and(|problem| problem.code() == Code::Cancelled) {
            Self::Interrupted
        } else {
            Self::input(error)
        }
    }
}

/// Fails unless all went well.
pub fn judge(verdict: Verdict) -> Outcome {
    match verdict.status {
        Status::Ok => Ok(()),
        Status::Failed => Err(Failure::Verdict(verdict.to_string())),
        _ => Err(Failure::input(verdict)),
    }
}
