//! How a command fails, and the exit status that says so.

use std::{error::Error, fmt::Display, io, path::Path, process::ExitCode};

use super::terminal;

/// What a subcommand returns.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command did not finish well. `?` makes any error an `Input`.
#[derive(Debug)]
pub enum Failure {
    /// Status 2: bad usage or input.
    Input(String),
    /// Status 1: a test or an assertion failed, or the simulation faulted.
    Verdict(String),
    /// Status 130: Ctrl-C.
    Interrupted,
    /// Status 0: whoever read the output, such as `head`, has had enough.
    ClosedPipe,
}

impl Failure {
    /// Bad usage or input.
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// For `map_err`: says which file could not be written.
    pub fn writing<E: Into<Self>>(path: &Path) -> impl Fn(E) -> Self {
        move |error| match error.into() {
            Self::Input(cause) => Self::input(format!("cannot write {}: {cause}", path.display())),
            other => other,
        }
    }

    /// Prints it, and gives its status.
    pub fn report(self) -> ExitCode {
        let (status, message) = match &self {
            Self::ClosedPipe => return ExitCode::SUCCESS,
            Self::Verdict(message) => (1, message.as_str()),
            Self::Input(message) => (2, message.as_str()),
            Self::Interrupted => (130, "interrupted"),
        };
        terminal::note(format_args!("error: {message}"));
        ExitCode::from(status)
    }
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        let any: &dyn Error = &error;
        let io_error = match any.downcast_ref::<csv::Error>().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(inner)) => Some(inner),
            _ => any.downcast_ref::<io::Error>(),
        };
        match io_error.map(io::Error::kind) {
            Some(io::ErrorKind::BrokenPipe) => Self::ClosedPipe,
            _ => Self::input(error),
        }
    }
}
