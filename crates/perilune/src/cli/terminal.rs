//! The standard streams. Data goes to [`Stdout`] with `writeln!`, as `println!` panics on a closed pipe.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::Once,
};

use crate::{
    frames::text::printable,
    jobs::{Event, Monitor},
};
use indicatif::{ProgressBar, ProgressStyle};

use super::signals;

/// Standard output, which names itself in its errors.
pub struct Stdout;

impl Stdout {
    fn named(error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).map_err(Self::named)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(Self::named)
    }
}

/// Prints users' text on standard output, with its control characters spelt out.
pub fn print(text: &str) -> io::Result<()> {
    Stdout.write_all(printable(text).as_bytes())
}

/// Prints a line on standard error.
pub fn note(message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Prints each warning on standard error.
pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        note(format_args!("warning: {warning}"));
    }
}

/// A bar that shows only on a terminal, or a spinner for a job of unknown length.
pub struct Progress {
    bar: ProgressBar,
    unit: &'static str,
}

impl Progress {
    const STEPS: f64 = 10_000.0;

    /// For a job that counts in `unit`.
    pub fn counting(unit: &'static str) -> Self {
        Self { bar: ProgressBar::no_length(), unit }
    }

    /// For a job that always knows its length.
    pub fn of_share() -> Self {
        Self::counting("")
    }

    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), unit: "" }
    }

    /// Runs a job, printing its warnings and its script's lines above the bar, until it ends or a signal
    /// cancels it.
    pub fn follow<T>(self, job: impl FnOnce(&Monitor) -> T) -> T {
        let (bar, styled, suggested) = (self.bar.clone(), Once::new(), Once::new());
        // Until the first progress there is nothing to draw beneath a warning.
        bar.set_style(style(""));
        let monitor = Monitor::new(move |event| match event {
            Event::Progress { done, total, .. } => {
                styled.call_once(|| self.begin(total.is_some()));
                self.bar.set_position(total.map_or(done, |total| Self::STEPS * done / total) as u64);
            }
            Event::Warning(warning) => self.bar.suspend(|| {
                warn([&warning]);
                warning
                    .origin()
                    .into_iter()
                    .for_each(|site| suggested.call_once(|| super::dem::suggest_crop(*site)));
            }),
            // The files are still wanted when whoever reads the script's lines has gone.
            Event::Printed(line) => self.bar.suspend(|| _ = writeln!(Stdout, "{line}")),
            Event::Resuming { left, total, .. } => {
                note(format_args!("resuming: {left} of {total} cases are left"))
            }
            _ => {}
        });
        let result = job(&monitor.cancel_when(signals::poll));
        bar.finish_and_clear();
        result
    }

    fn begin(&self, has_length: bool) {
        if has_length {
            self.bar.set_style(style("{bar:32} {percent:>3}%  {eta} left"));
            self.bar.set_length(Self::STEPS as u64);
        } else {
            self.bar.set_style(style(&format!("{{spinner}} {{human_pos}} {} in {{elapsed}}", self.unit)));
        }
        self.bar.reset();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}
